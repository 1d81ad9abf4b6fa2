/* Looking up types and fields, and what the leaves admit. */
#include "gateway/graphql/schema.h"

gql_type *
gql_find_type(const gql_schema *schema, const char *name)
{
	gql_type *type = schema->types;

	while (type && strcmp(type->name, name) != 0)
		type = type->next;
	return type;
}

gql_field *
gql_find_field(gql_field *fields, const char *name)
{
	while (fields && strcmp(fields->name, name) != 0)
		fields = fields->next;
	return fields;
}

const gql_field *
gql_find_selectable(const gql_schema *schema, const gql_type *type, const char *name)
{
	const gql_field *field = gql_find_field(type->fields, name);

	if (field == NULL && type == schema->query)
		field = gql_find_field(schema->query_meta_fields, name);
	return field ? field : gql_find_field(schema->object_meta_fields, name);
}

const gql_type *
gql_unwrap(const gql_type *type)
{
	while (type->of)
		type = type->of;
	return type;
}

/* Takes only what JSON would: no plus sign, no space and no leading zero. */
static bool
is_integer(const char *text, int64_t largest)
{
	bool is_negative = *text == '-';
	px_text digits = px_text_of(text + is_negative);
	uint64_t magnitude;

	return px_text_to_number(digits, &magnitude) && (digits.data[0] != '0' || digits.size == 1) &&
		   magnitude <= (uint64_t) largest + is_negative;
}

static bool
is_number(const char *text)
{
	json_t *json = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
	bool result = json_is_number(json);

	json_decref(json);
	return result;
}

bool
gql_leaf_admits(const gql_type *type, const char *text)
{
	switch (type->kind)
	{
		case GQL_TYPE_BOOLEAN:
			return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
		case GQL_TYPE_INT:
			return is_integer(text, INT32_MAX);
		case GQL_TYPE_LONG:
			return is_integer(text, INT64_MAX);
		case GQL_TYPE_FLOAT:
			return is_number(text);
		case GQL_TYPE_ENUM:
			return gql_find_field(type->fields, text) != NULL;
		default:
			return true;
	}
}
