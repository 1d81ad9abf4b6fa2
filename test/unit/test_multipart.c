/* The gateway's readers of multipart bodies and of base64. */
#include "support/bytes.h"
#include "support/random.h"

#include "wire/base64.h"
#include "gateway/http/multipart.h"

#define TYPE "multipart/form-data; boundary=xy"
#define NAMED(name) "\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n"
#define TWO_PARTS "--xy" NAMED("a") "one\r\n--xy" NAMED("b") "two\r\n--xy--"

/* Each part as [NAME=CONTENT]. */
static px_text
read_form(test_host *test, const char *content_type, px_bytes body)
{
	px_buffer shown = {&test->arena};
	px_multipart reader;
	px_form_part part;

	px_multipart_open(&reader, &test->host, px_text_of(content_type), test_exact_copy(test, body));
	while (px_multipart_next(&reader, &part))
	{
		px_put_format(&shown, "[%.*s=", (int) part.name.size, part.name.data);
		px_put(&shown, part.content.data, part.content.size);
		px_put_byte(&shown, ']');
	}
	return px_buffer_text(&shown);
}

#define assert_form(type, body, parts) \
	assert_text_equal(test, read_form(test, type, TEST_BYTES(body)), parts)

static void
reads_every_spelling(void **state)
{
	test_host *test = *state;

	assert_form(TYPE, TWO_PARTS, "[a=one][b=two]");
	assert_form(TYPE, "preamble\r\n" TWO_PARTS "\r\nepilogue", "[a=one][b=two]");
	assert_form("multipart/form-data;charset=x;BOUNDARY=\"xy\"", TWO_PARTS, "[a=one][b=two]");
	assert_form(TYPE, "--xy--", "");
	assert_form(TYPE, "--xy \t" NAMED("a") "\r\n--xy--", "[a=]");
	assert_form(TYPE, "--xy\r\n\r\nno --xy\n--xy\r\n\r\n--xy--", "[=no --xy\n--xy\r\n]");
	assert_form(TYPE,
				"--xy\r\nX: y; name=no\r\n"
				"content-disposition: form-data; filename=\"\\\"; name=no\"; name=yes\r\n"
				"\r\n.\r\n--xy--",
				"[yes=.]");
}

static void
needs_a_boundary(void **state)
{
	test_host *test = *state;
	const char *too_long = test_format(test, "x; boundary=%071d", 0);

	assert_fails(test, read_form(test, "x", TEST_BYTES(TWO_PARTS)), PX_MALFORMED, "1 to 70");
	assert_fails(test, read_form(test, too_long, TEST_BYTES(TWO_PARTS)), PX_MALFORMED, "1 to 70");
	assert_fails(test, read_form(test, "x; boundary=z", TEST_BYTES(TWO_PARTS)), PX_MALFORMED,
				 "At byte 0, there is no boundary");
}

static void
refuses_a_body_cut_anywhere(void **state)
{
	test_host *test = *state;

	for (px_bytes cut = TEST_BYTES(TWO_PARTS); cut.size-- > 0;)
		assert_fails(test, read_form(test, TYPE, cut), PX_MALFORMED, "malformed multipart body");
}

static void
survives_damage(void **state)
{
	static const char alphabet[] = "-xy\r\n\"\\;=: "; /* its NUL too */
	test_host *test = *state;
	test_random random = {1};
	volatile int accepted = 0;

	for (volatile int round = 0; round < 20000; round++)
	{
		uint8_t body[] = TWO_PARTS;
		px_bytes bytes = {body, sizeof(body) - 1};

		for (uint32_t left = 1 + test_random_below(&random, 4); left > 0; left--)
			body[test_random_below(&random, bytes.size)] =
				alphabet[test_random_below(&random, sizeof(alphabet))];
		if (!test_fails(test, assert_true(read_form(test, TYPE, bytes).size < bytes.size)))
			accepted++;
		px_arena_reset(&test->arena);
	}
	assert_in_range(accepted, 1000, 19000);
}

static const char *
decode(test_host *test, const char *text)
{
	uint8_t *out = px_alloc(&test->arena, strlen(text) * 3 / 4, 1);
	size_t size;

	if (!px_decode_base64(px_text_of(text), out, &size))
		return "refused";
	return px_text_copy(&test->arena, (px_text){(const char *) out, size}).data;
}

static void
decodes_base64(void **state)
{
	static const char *const cases[][2] = {
		{"", ""},
		{"YQ==", "a"},
		{"YQ", "a"},
		{"YWI=", "ab"},
		{"YWJj", "abc"},
		{"Pj4+Pz8/", ">>>???"},
		{"Pj4-Pz8_", ">>>???"},
		{"YWJjZ", "refused"},
		{"Y=Q=", "refused"},
		{"YW Jj", "refused"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(decode(*state, cases[i][0]), cases[i][1]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(reads_every_spelling),
		host_test(needs_a_boundary),
		host_test(refuses_a_body_cut_anywhere),
		host_test(survives_damage),
		host_test(decodes_base64),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
