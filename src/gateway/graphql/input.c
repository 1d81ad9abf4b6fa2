/* One walk serves literals and JSON, and takes the arguments of a field as an input object. */
#include "gateway/graphql/input.h"

#include "gateway/graphql/parser.h"

typedef enum input_mode
{
	CHECKING_LITERAL, /* variables have no values yet */
	READING_LITERAL,
	READING_JSON, /* which writes an enum value as a string */
} input_mode;

typedef struct input_reader
{
	gql_job *job;
	input_mode mode;
	gql_variable *variables;
} input_reader;

static bool coerce(const input_reader *reader, const gql_field *input, const gql_type *type,
				   gql_value *value);

static bool
report_mismatch(const input_reader *reader, const gql_field *input, const gql_type *type,
				const gql_value *value)
{
	const char *found = value->kind == GQL_LIST ? "a list" : "an object";
	const char *quote = value->kind == GQL_STRING ? "\"" : "";

	if (value->kind < GQL_LIST)
		found = value->kind == GQL_NULL ? "null" : value->text;
	return gql_error(reader->job, value->at,
					 "Expected a value of type \"%s\" for \"%s\", found %s%.100s%s.", type->name,
					 input->name, quote, found, quote);
}

static bool
leaf_takes_kind(const input_reader *reader, const gql_type *type, gql_kind kind)
{
	switch (type->kind)
	{
		case GQL_TYPE_BOOLEAN:
			return kind == GQL_BOOLEAN;
		case GQL_TYPE_INT:
		case GQL_TYPE_LONG:
			return kind == GQL_INT;
		case GQL_TYPE_FLOAT:
			return kind == GQL_INT || kind == GQL_FLOAT;
		case GQL_TYPE_STRING:
			return kind == GQL_STRING;
		case GQL_TYPE_ID:
			return kind == GQL_STRING || kind == GQL_INT;
		case GQL_TYPE_ENUM:
			return kind == (reader->mode == READING_JSON ? GQL_STRING : GQL_ENUM);
		default:
			return false;
	}
}

static bool
is_subtype(const gql_type *type, const gql_type *wanted)
{
	if (type->kind == GQL_TYPE_NON_NULL)
		return is_subtype(type->of, wanted->kind == GQL_TYPE_NON_NULL ? wanted->of : wanted);
	if (type->kind == GQL_TYPE_LIST)
		return wanted->kind == GQL_TYPE_LIST && is_subtype(type->of, wanted->of);
	return type == wanted;
}

static bool
check_variable(const input_reader *reader, const gql_field *input, const gql_type *type,
			   const gql_value *use)
{
	gql_variable *variable = gql_find_variable(reader->job, reader->variables, use->text);
	const gql_field *declared;
	bool has_default;

	if (variable == NULL)
		return gql_error(reader->job, use->at, "Variable \"$%s\" is not defined.", use->text);
	variable->is_used = true;
	declared = &variable->definition;

	/* A default, of the variable or of its place, lets it stand where null may not. */
	has_default =
		declared->default_value.kind != GQL_NULL || (type == input->type && input->default_text);
	if (is_subtype(declared->type,
				   type->kind == GQL_TYPE_NON_NULL && has_default ? type->of : type))
		return true;
	return gql_error(reader->job, use->at,
					 "Variable \"$%s\" has the type \"%s\", where \"%s\" is expected.", use->text,
					 declared->type->name, type->name);
}

/* The variable that a value names, if values are being read. */
static const gql_variable *
bound_variable(const input_reader *reader, const gql_value *value)
{
	if (value->kind != GQL_VARIABLE || reader->mode != READING_LITERAL)
		return NULL;
	return gql_find_variable(reader->job, reader->variables, value->text);
}

/* A value that is no list stands for a list of one. */
static bool
coerce_list(const input_reader *reader, const gql_field *input, const gql_type *item_type,
			gql_value *value)
{
	const gql_value *items = value->kind == GQL_LIST ? value->items : value;
	uint32_t count = value->kind == GQL_LIST ? value->count : 1;
	gql_value list = {GQL_LIST};
	bool is_valid = true;

	for (uint32_t i = 0; i < count; i++)
	{
		gql_value item = items[i];

		is_valid &= coerce(reader, input, item_type, &item);
		gql_append(reader->job, &list, item);
	}
	*value = list;
	return is_valid;
}

/* "what" and "owner" are for messages, as in: argument "a" of "f". */
static bool
coerce_members(const input_reader *reader, gql_field *inputs, const char *what, const char *owner,
			   gql_value *object)
{
	gql_job *job = reader->job;
	gql_value result = {GQL_OBJECT};
	uint32_t earlier_errors = job->error_count;

	for (uint32_t i = 0; i < object->count; i++)
	{
		gql_value member = object->items[i];
		const gql_field *input = gql_find_field(inputs, member.name);
		const gql_variable *variable = bound_variable(reader, &member);

		gql_spend(job, 1);
		if (input == NULL)
			gql_error(job, member.at, "Unknown %s \"%s\" of \"%s\".", what, member.name, owner);
		else if (gql_member(result, member.name).name)
			gql_error(job, member.at, "The %s \"%s\" is given twice.", what, member.name);
		else if (variable == NULL || variable->has_value)
		{
			coerce(reader, input, input->type, &member);
			gql_append(job, &result, gql_named(input->name, member));
		}
	}

	for (const gql_field *input = inputs; input; input = input->next)
	{
		gql_value value = input->default_value;

		if (gql_member(result, input->name).name)
			continue;
		if (input->default_text)
		{
			coerce(&(input_reader){job, READING_LITERAL}, input, input->type, &value);
			gql_append(job, &result, gql_named(input->name, value));
		}
		else if (input->type->kind == GQL_TYPE_NON_NULL)
			gql_error(job, object->at, "The %s \"%s\" of \"%s\" is required.", what, input->name,
					  owner);
	}
	*object = result;
	return job->error_count == earlier_errors;
}

/* Replaces the value, and leaves its items as they were.  "type" is that of "input", or inside it.
 */
static bool
coerce(const input_reader *reader, const gql_field *input, const gql_type *type, gql_value *value)
{
	const gql_variable *variable = bound_variable(reader, value);
	const gql_type *nullable = type->kind == GQL_TYPE_NON_NULL ? type->of : type;
	const char *at = value->at;

	gql_spend(reader->job, 1);
	if (variable)
	{
		*value = variable->value;
		value->at = at;
	}
	if (value->kind == GQL_NULL)
		return type == nullable || report_mismatch(reader, input, type, value);
	if (variable)
		return true;
	if (value->kind == GQL_VARIABLE)
		return check_variable(reader, input, type, value);
	if (nullable->kind == GQL_TYPE_LIST)
		return coerce_list(reader, input, nullable->of, value);
	if (nullable->kind == GQL_TYPE_INPUT && value->kind == GQL_OBJECT)
		return coerce_members(reader, nullable->fields, "field", nullable->name, value);
	if (leaf_takes_kind(reader, nullable, value->kind) && gql_leaf_admits(nullable, value->text))
		return true;
	return report_mismatch(reader, input, type, value);
}

bool
gql_check_default(gql_job *job, const gql_field *input)
{
	gql_value value = input->default_value;

	return input->default_text == NULL ||
		   coerce(&(input_reader){job, CHECKING_LITERAL}, input, input->type, &value);
}

bool
gql_check_arguments(gql_job *job, gql_variable *variables, const gql_node *node,
					const gql_field *definition)
{
	gql_value arguments = node->arguments;

	return coerce_members(&(input_reader){job, CHECKING_LITERAL, variables}, definition->arguments,
						  "argument", node->name, &arguments);
}

bool
gql_coerce_arguments(gql_job *job, gql_variable *variables, const gql_node *node,
					 const gql_field *definition, gql_value *arguments)
{
	*arguments = node->arguments;
	return coerce_members(&(input_reader){job, READING_LITERAL, variables}, definition->arguments,
						  "argument", node->name, arguments);
}

/* JSON does not tell 1.0 from 1, and %g writes both as the latter. */
static gql_value
from_json_number(gql_job *job, const json_t *json)
{
	px_buffer buffer = {job->arena};
	const char *text;

	if (json_is_integer(json))
		px_put_format(&buffer, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
	else
		px_put_format(&buffer, "%.17g", json_real_value(json));
	text = px_buffer_string(&buffer);
	return (gql_value){strpbrk(text, ".e") ? GQL_FLOAT : GQL_INT, .text = text};
}

static gql_value
from_json(gql_job *job, json_t *json, const char *at, int depth)
{
	gql_value value = {GQL_NULL};

	gql_check_depth(job, at, depth);
	gql_spend(job, 1);
	if (json_is_object(json))
	{
		value.kind = GQL_OBJECT;
		for (void *i = json_object_iter(json); i; i = json_object_iter_next(json, i))
			gql_append(job, &value,
					   gql_named(json_object_iter_key(i),
								 from_json(job, json_object_iter_value(i), at, depth + 1)));
	}
	else if (json_is_array(json))
	{
		value.kind = GQL_LIST;
		for (size_t i = 0; i < json_array_size(json); i++)
			gql_append(job, &value, from_json(job, json_array_get(json, i), at, depth + 1));
	}
	else if (json_is_number(json))
		value = from_json_number(job, json);
	else if (json_is_string(json))
		value = gql_scalar(json_string_value(json));
	else if (json_is_boolean(json))
		value = (gql_value){GQL_BOOLEAN, .text = json_is_true(json) ? "true" : "false"};
	value.at = at;
	return value;
}

bool
gql_bind_variables(gql_job *job, gql_variable *variables, json_t *given)
{
	bool is_valid = true;

	for (gql_variable *variable = variables; variable; variable = variable->next)
	{
		const gql_field *input = &variable->definition;
		json_t *json = json_object_get(given, input->name);
		input_reader reader = {job, json ? READING_JSON : READING_LITERAL};

		variable->has_value = json || input->default_text;
		variable->value = json ? from_json(job, json, input->at, 0) : input->default_value;
		if (variable->has_value)
			is_valid &= coerce(&reader, input, input->type, &variable->value);
		else if (input->type->kind == GQL_TYPE_NON_NULL)
			is_valid = gql_error(job, input->at, "Variable \"$%s\" of type \"%s\" is required.",
								 input->name, input->type->name);
	}
	return is_valid;
}
