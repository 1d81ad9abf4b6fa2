/* Selectors, and their regular expressions. */
#include "fuzz.h"
#include "wire/selector.h"

/* No part of an expression gets out of the group that is anchored, or changes how it is read. */
static void
check_expression(test_host *test, px_text expression)
{
	px_text written = px_translate_regex(&test->arena, expression);
	bool is_in_class = false;
	int depth = 0;

	assert_true(px_utf8_is_valid(written));
	assert_true(px_text_starts_with(written, PX_TEXT("^(?:")));
	for (size_t i = 1; i < written.size - 1; i++)
	{
		char c = written.data[i];

		if (c == '\\')
			assert_false(px_is_digit(written.data[++i]));
		else if (is_in_class && c == '[')
			i = (const char *) memchr(&written.data[i], ']', written.size - i) - written.data;
		else if (c == (is_in_class ? ']' : '['))
			is_in_class = !is_in_class;
		else if (!is_in_class)
			depth += (c == '(') - (c == ')');
		assert_int_equal(depth == 0, i == written.size - 2);
	}
	assert_int_equal(written.data[written.size - 1], '$');
}

/* What is written reads back as the same conditions. */
static void
check_selector(test_host *test, px_text text)
{
	px_selector first = px_parse_selector(&test->arena, text);
	px_buffer written = {&test->arena};
	px_selector second;

	px_put_selector(&written, first);
	if (written.size > PX_MAX_SELECTOR_BYTES)
		return;
	if (test_fails(test, second = px_parse_selector(&test->arena, px_buffer_text(&written))))
	{
		assert_true(fuzz_met_limit(test));
		return;
	}
	assert_int_equal(first.count, second.count);
	for (uint32_t i = 0; i < first.count; i++)
	{
		assert_true(px_text_equal(first.conditions[i].key, second.conditions[i].key));
		assert_int_equal(first.conditions[i].test, second.conditions[i].test);
		assert_true(px_text_equal(first.conditions[i].value, second.conditions[i].value));
	}
}

/* The input is tried as either. */
void
fuzz_selector(fuzz_case *run)
{
	test_host *test = run->test;
	px_text text = px_as_text(run->input);

	if (test_fails(test, check_selector(test, text)))
		assert_true(fuzz_met_limit(test) || test->code == PX_BAD_ARGUMENT);
	if (px_utf8_is_valid(text) && test_fails(test, check_expression(test, text)))
		assert_true(fuzz_met_limit(test) || test->code == PX_BAD_ARGUMENT);
}
