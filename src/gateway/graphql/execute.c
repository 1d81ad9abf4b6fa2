/*
 * Runs a request, and writes the response as it goes.  Root fields run one after another.
 *
 * Each write_ function returns false after an error.  The nearest value that may be null then takes
 * back what was written of it.
 */
#include <stdarg.h>
#include <stdio.h>

#include "wire/json.h"
#include "gateway/graphql/input.h"
#include "gateway/graphql/plan.h"

typedef struct executor
{
	gql_job *job;
	const gql_schema *schema;
	const gql_request *request;
	const gql_node *operation;
	gql_outcome outcome;
	px_buffer body;
	bool has_data;
} executor;

static bool write_value(executor *e, const gql_plan *plan, const gql_type *type, gql_value value);

gql_value
gql_fail(gql_call *call, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	call->has_failed = true;
	gql_error(call->job, call->at, "%s", message);
	return gql_scalar(NULL);
}

static bool
write_null(executor *e, const gql_type *type)
{
	if (type->kind == GQL_TYPE_NON_NULL)
		return false;
	px_put_text(&e->body, PX_TEXT("null"));
	return true;
}

static bool
write_field(executor *e, const gql_plan *plan, const gql_type *parent_type, gql_value parent)
{
	const gql_node *node = plan->nodes[0];
	const gql_field *field = node->field;
	gql_call call;
	gql_value value;

	if (field->resolve == NULL)
		return write_value(e, plan, field->type, gql_member(parent, field->name));

	call = (gql_call){.job = e->job,
					  .arena = e->job->arena,
					  .schema = e->schema,
					  .parent_type = parent_type->name,
					  .context = e->request->context,
					  .at = node->at};
	if (!gql_coerce_arguments(e->job, e->operation->variables, node, field, &call.arguments))
		return write_null(e, field->type);
	value = e->request->invoke ? e->request->invoke(&call, field->resolve) : field->resolve(&call);
	return call.has_failed ? write_null(e, field->type) : write_value(e, plan, field->type, value);
}

static bool
write_object(executor *e, const gql_plan *fields, const gql_type *type, gql_value object)
{
	gql_path path = {e->job->path};
	bool is_whole = true;

	e->job->path = &path;
	px_put_byte(&e->body, '{');
	for (const gql_plan *plan = fields; plan && is_whole; plan = plan->next)
	{
		/* A key is a name, which has nothing to escape. */
		path.key = plan->nodes[0]->key;
		px_put_text(&e->body, plan == fields ? PX_TEXT("\"") : PX_TEXT(",\""));
		px_put_text(&e->body, px_text_of(path.key));
		px_put_text(&e->body, PX_TEXT("\":"));
		is_whole = write_field(e, plan, type, object);
	}
	px_put_byte(&e->body, '}');
	e->job->path = path.parent;
	return is_whole;
}

static bool
write_list(executor *e, const gql_plan *plan, const gql_type *item_type, gql_value list)
{
	gql_path path = {e->job->path};
	bool is_whole = true;

	e->job->path = &path;
	px_put_byte(&e->body, '[');
	for (; path.index < list.count && is_whole; path.index++)
	{
		if (path.index > 0)
			px_put_byte(&e->body, ',');
		is_whole = write_value(e, plan, item_type, list.items[path.index]);
	}
	px_put_byte(&e->body, ']');
	e->job->path = path.parent;
	return is_whole;
}

static bool
fits(const gql_type *type, gql_value value)
{
	if (type->kind == GQL_TYPE_LIST)
		return value.kind == GQL_LIST;
	if (type->kind == GQL_TYPE_OBJECT)
		return value.kind == GQL_OBJECT;
	return value.kind != GQL_NULL && value.kind < GQL_LIST && gql_leaf_admits(type, value.text);
}

static bool
write_non_null(executor *e, const gql_plan *plan, const gql_type *type, gql_value value)
{
	if (!fits(type, value))
		return gql_error(e->job, plan->nodes[0]->at,
						 "The result of \"%s\" is not a value of type \"%s\".",
						 plan->nodes[0]->name, type->name);
	switch (type->kind)
	{
		case GQL_TYPE_LIST:
			return write_list(e, plan, type->of, value);
		case GQL_TYPE_OBJECT:
			return write_object(e, plan->children, type, value);
		case GQL_TYPE_STRING:
		case GQL_TYPE_ID:
		case GQL_TYPE_ENUM:
			px_put_json_string(&e->body, px_text_of(value.text));
			return true;
		default:
			px_put_text(&e->body, px_text_of(value.text));
			return true;
	}
}

static bool
write_value(executor *e, const gql_plan *plan, const gql_type *type, gql_value value)
{
	size_t start = e->body.size;

	gql_spend(e->job, 1);
	if (type->kind == GQL_TYPE_NON_NULL)
		return write_non_null(e, plan, type->of, value);
	if (value.kind != GQL_NULL && write_non_null(e, plan, type, value))
		return true;
	e->body.size = start;
	return write_null(e, type);
}

static const gql_node *
choose_operation(const gql_document *document, const char *name)
{
	const gql_node *operation = document->operations;

	if (name == NULL && operation->next)
		gql_refuse(document->job, NULL, "The query has several operations, and none is chosen.");
	if (name && (operation = gql_find_node(document->job, document->operations, name)) == NULL)
		gql_refuse(document->job, NULL, "Unknown operation \"%s\".", name);
	return operation;
}

static void
write_data(void *argument)
{
	executor *e = argument;
	gql_document document = gql_parse_query(e->job, e->schema, e->request->query);
	const gql_plan *fields;

	if (!gql_validate(&document))
		return;
	e->operation = choose_operation(&document, e->request->operation_name);
	if (e->operation->kind == GQL_NODE_MUTATION && e->request->is_read_only)
	{
		e->outcome = GQL_NOT_READ_ONLY;
		gql_refuse(e->job, e->operation->at, "This request cannot run a mutation.");
	}
	if (!gql_bind_variables(e->job, e->operation->variables, e->request->variables))
		return;
	fields = gql_plan_operation(e->job, e->operation);
	if (e->job->error_count > 0)
		return;

	e->outcome = GQL_ANSWERED;
	px_put_text(&e->body, PX_TEXT("{\"data\":"));
	e->has_data =
		write_object(e, fields, gql_root_type(e->schema, e->operation), (gql_value){GQL_OBJECT});
}

/* There is data, or an error, or both. */
static void
write_errors(executor *e)
{
	if (!e->has_data)
	{
		e->body.size = 0;
		px_put_text(&e->body,
					e->outcome == GQL_ANSWERED ? PX_TEXT("{\"data\":null") : PX_TEXT("{"));
	}
	if (e->job->error_count > 0)
	{
		px_put_format(&e->body, "%s\"errors\":[", e->outcome == GQL_ANSWERED ? "," : "");
		px_put_text(&e->body, px_buffer_text(&e->job->errors));
		px_put_byte(&e->body, ']');
	}
	px_put_byte(&e->body, '}');
}

gql_response
gql_run(px_arena *arena, const gql_schema *schema, const gql_request *request)
{
	executor e = {gql_create_job(arena), schema, request, .outcome = GQL_INVALID, .body = {arena}};

	gql_attempt(e.job, write_data, &e);
	write_errors(&e);
	return (gql_response){e.outcome, px_buffer_text(&e.body)};
}
