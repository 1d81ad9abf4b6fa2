/* The gateway's own parsers. */
#include "fuzz.h"
#include "wire/base64.h"
#include "gateway/graphql/graphql.h"
#include "gateway/http/multipart.h"

/* It has every construct that the engine knows, which the gateway's schema has not. */
static const char schema_source[] =
	"scalar Long\n"
	"enum Color { RED \"Of grass.\" GREEN }\n"
	"input Box { size: Int! color: Color = RED tags: [String!] inner: Box }\n"
	"\"A link.\" type Node { id: ID! must: Int! may: Int next: Node kids: [Node!] loose: [Node] }\n"
	"type Query {\n"
	"  echo(s: String, i: Int, l: Long, f: Float, b: Boolean, id: ID, c: Color, box: Box,\n"
	"       grid: [[Int!]], n: Int! = 7): String\n"
	"  cast(s: String, i: Int, l: Long, f: Float, b: Boolean, id: ID, c: Color): Scalars\n"
	"  need(s: String!): String\n"
	"  node: Node  sure: Node!  nodes(count: Int!): [Node!]!  fail: Int\n"
	"}\n"
	"type Scalars { s: String i: Int l: Long f: Float b: Boolean id: ID c: Color }\n"
	"type Mutation { count: Int  fail: Int! }\n";

static gql_value
echo(gql_call *call)
{
	return gql_scalar(gql_member_text(call->arguments, "s"));
}

static gql_value
cast(gql_call *call)
{
	return call->arguments;
}

/* A list of two nodes.  The first leads back to itself and to the list; the second is faulty. */
static gql_value
nodes(gql_call *call)
{
	gql_value list = gql_new(call->job, GQL_LIST, 2);

	list.items[0] = gql_object(call->job, gql_named("next", list), gql_named("id", gql_scalar("1")),
							   gql_named("must", gql_scalar("-5")), gql_named("kids", list),
							   gql_named("loose", list));
	list.items[0].items[0] = gql_named("next", list.items[0]);
	list.items[1] = gql_object(call->job, gql_named("may", gql_scalar("2147483648")));
	return list;
}

static gql_value
node(gql_call *call)
{
	return nodes(call).items[0];
}

static gql_value
count(gql_call *call)
{
	assert_false(*(const bool *) call->context);
	return gql_scalar("1");
}

static gql_value
always_fail(gql_call *call)
{
	return gql_fail(call, "no luck");
}

static const gql_schema *
load_schema(void)
{
	static const gql_binding bindings[] = {
		{"Query", "echo", echo},		{"Query", "cast", cast},
		{"Query", "need", echo},		{"Query", "node", node},
		{"Query", "sure", node},		{"Query", "nodes", nodes},
		{"Query", "fail", always_fail}, {"Mutation", "fail", always_fail},
		{"Mutation", "count", count},	{NULL},
	};
	static const gql_schema *schema;
	static test_host *owner;

	if (owner == NULL)
	{
		owner = test_host_create();
		schema = gql_load_schema(&owner->arena, px_text_of(schema_source), bindings);
	}
	return schema;
}

/* Whatever the request, the response is JSON with data or errors. */
static void
check_response(gql_response response)
{
	json_error_t error;
	json_t *json =
		json_loadb(response.body.data, response.body.size,
				   JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);

	if (json == NULL)
		fail_msg("%s in %.*s", error.text, (int) response.body.size, response.body.data);
	assert_int_equal(json_object_get(json, "data") != NULL, response.outcome == GQL_ANSWERED);
	assert_true(json_is_object(json_object_get(json, "data")) ||
				json_array_size(json_object_get(json, "errors")) > 0);
	json_decref(json);
}

/* The input is the query, and then on lines of their own the variables and the operation's name. */
void
fuzz_graphql(fuzz_case *run)
{
	test_host *test = run->test;
	px_bytes rest = run->input;
	px_bytes query = fuzz_take_until(&rest, TEST_BYTES("\n--variables\n"));
	px_bytes variables = fuzz_take_until(&rest, TEST_BYTES("\n--operation\n"));
	json_t *json = json_loadb((const char *) variables.data, variables.size, 0, NULL);
	gql_request request = {
		.query = px_as_text(test_exact_copy(test, query)),
		.operation_name = rest.size > 0 ? px_text_copy(&test->arena, px_as_text(rest)).data : NULL,
		.variables = json_is_object(json) ? json : NULL,
		.is_read_only = fuzz_one_in(run, 4),
		.context = &request.is_read_only,
	};

	if (test_fails(test, check_response(gql_run(&test->arena, load_schema(), &request))))
		assert_true(fuzz_met_limit(test));
	json_decref(json);
}

static void
check_base64(test_host *test, px_bytes content)
{
	px_buffer encoded = {&test->arena};
	uint8_t *decoded = px_alloc(&test->arena, content.size * 3 / 4, 1);
	size_t size;

	if (px_decode_base64(px_as_text(content), decoded, &size))
		assert_true(size <= content.size * 3 / 4);
	px_put_base64(&encoded, content);
	decoded = px_alloc(&test->arena, encoded.size * 3 / 4, 1);
	assert_true(px_decode_base64(px_buffer_text(&encoded), decoded, &size));
	assert_true(px_text_equal(px_as_text((px_bytes){decoded, size}), px_as_text(content)));
}

/* Parts lie in the body one after another, and none holds a delimiter. */
static void
check_parts(test_host *test, px_text content_type, px_bytes body)
{
	const uint8_t *read_to = body.data;
	px_multipart reader;
	px_form_part part;

	px_multipart_open(&reader, &test->host, content_type, body);
	while (px_multipart_next(&reader, &part))
	{
		assert_true(part.name.size == 0 ||
					((const uint8_t *) part.name.data > read_to &&
					 (const uint8_t *) part.name.data + part.name.size < part.content.data));
		assert_true(part.content.data > read_to);
		read_to = part.content.data + part.content.size;
		assert_true(read_to < body.data + body.size);
		assert_null(memmem(part.content.data, part.content.size, reader.delimiter,
						   strlen(reader.delimiter)));
		check_base64(test, test_exact_copy(test, part.content));
	}
}

/* The input's first line is the Content-Type. */
void
fuzz_multipart(fuzz_case *run)
{
	test_host *test = run->test;
	px_bytes body = run->input;
	px_bytes content_type = test_exact_copy(test, fuzz_take_until(&body, TEST_BYTES("\n")));

	if (test_fails(test, check_parts(test, px_as_text(content_type), body)))
		assert_true(fuzz_met_limit(test) || test->code == PX_MALFORMED);
}
