/*
 * A schema's description of itself.  It is made once, as values like any resolver's, except that
 * they refer to each other in cycles.  Nothing is ever deprecated, so no argument changes them.
 */
#include "gateway/graphql/introspection.h"

#include "gateway/graphql/parser.h"

const char gql_prelude[] =
	"{ __typename: String! }"
	"{ __schema: __Schema!  __type(name: String!): __Type }"
	"directive @include(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT "
	"directive @skip(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT "
	"directive @deprecated(reason: String = \"No longer supported\")"
	"  on FIELD_DEFINITION | ARGUMENT_DEFINITION | INPUT_FIELD_DEFINITION | ENUM_VALUE "
	"directive @specifiedBy(url: String!) on SCALAR "
	"type __Schema {"
	"  description: String  types: [__Type!]!  queryType: __Type!  mutationType: __Type"
	"  subscriptionType: __Type  directives: [__Directive!]! }"
	"type __Type {"
	"  kind: __TypeKind!  name: String  description: String  specifiedByURL: String"
	"  fields(includeDeprecated: Boolean = false): [__Field!]"
	"  interfaces: [__Type!]  possibleTypes: [__Type!]"
	"  enumValues(includeDeprecated: Boolean = false): [__EnumValue!]"
	"  inputFields(includeDeprecated: Boolean = false): [__InputValue!]"
	"  ofType: __Type  isOneOf: Boolean }"
	"enum __TypeKind { SCALAR OBJECT INTERFACE UNION ENUM INPUT_OBJECT LIST NON_NULL }"
	"type __Field {"
	"  name: String!  description: String"
	"  args(includeDeprecated: Boolean = false): [__InputValue!]!"
	"  type: __Type!  isDeprecated: Boolean!  deprecationReason: String }"
	"type __InputValue {"
	"  name: String!  description: String  type: __Type!  defaultValue: String"
	"  isDeprecated: Boolean!  deprecationReason: String }"
	"type __EnumValue {"
	"  name: String!  description: String  isDeprecated: Boolean!  deprecationReason: String }"
	"type __Directive {"
	"  name: String!  description: String  isRepeatable: Boolean!"
	"  locations: [__DirectiveLocation!]!"
	"  args(includeDeprecated: Boolean = false): [__InputValue!]! }"
	"enum __DirectiveLocation {"
	"  QUERY MUTATION SUBSCRIPTION FIELD FRAGMENT_DEFINITION FRAGMENT_SPREAD INLINE_FRAGMENT"
	"  VARIABLE_DEFINITION SCHEMA SCALAR OBJECT FIELD_DEFINITION ARGUMENT_DEFINITION INTERFACE"
	"  UNION ENUM ENUM_VALUE INPUT_OBJECT INPUT_FIELD_DEFINITION }";

static gql_value
resolve_typename(gql_call *call)
{
	return gql_scalar(call->parent_type);
}

static gql_value
resolve_schema(gql_call *call)
{
	return call->schema->introspected;
}

static gql_value
resolve_type(gql_call *call)
{
	const gql_type *type = gql_find_type(call->schema, gql_member_text(call->arguments, "name"));

	return type ? type->introspected : gql_scalar(NULL);
}

static gql_value
describe_reference(gql_job *job, const gql_type *type)
{
	gql_value of;

	if (type == NULL)
		return gql_scalar(NULL);
	if (type->of == NULL)
		return type->introspected;
	of = describe_reference(job, type->of);
	return gql_object(
		job, gql_named("kind", gql_scalar(type->kind == GQL_TYPE_LIST ? "LIST" : "NON_NULL")),
		gql_named("ofType", of));
}

/* One shape serves as __Field, __InputValue, __EnumValue and __Directive. */
static gql_value
describe_fields(gql_job *job, const gql_field *fields)
{
	gql_value list = {GQL_LIST};

	for (const gql_field *field = fields; field; field = field->next)
		gql_append(job, &list,
				   gql_object(job, gql_named("name", gql_scalar(field->name)),
							  gql_named("description", gql_scalar(field->description)),
							  gql_named("type", describe_reference(job, field->type)),
							  gql_named("args", describe_fields(job, field->arguments)),
							  gql_named("defaultValue", gql_scalar(field->default_text)),
							  gql_named("locations", field->locations),
							  gql_named("isDeprecated", gql_scalar("false")),
							  gql_named("isRepeatable", gql_scalar("false"))));
	return list;
}

#define TYPE_MEMBERS 6

static void
describe_type(gql_job *job, const gql_type *type)
{
	const char *kind = "SCALAR";
	const char *fields_name = "fields";
	gql_value *members = type->introspected.items;
	gql_value null = {GQL_NULL};

	if (type->kind == GQL_TYPE_OBJECT)
		kind = "OBJECT";
	else if (type->kind == GQL_TYPE_ENUM)
	{
		kind = "ENUM";
		fields_name = "enumValues";
	}
	else if (type->kind == GQL_TYPE_INPUT)
	{
		kind = "INPUT_OBJECT";
		fields_name = "inputFields";
	}
	members[0] = gql_named("kind", gql_scalar(kind));
	members[1] = gql_named("name", gql_scalar(type->name));
	members[2] = gql_named("description", gql_scalar(type->description));
	members[3] = gql_named(fields_name, type->fields ? describe_fields(job, type->fields) : null);
	members[4] =
		gql_named("interfaces", type->kind == GQL_TYPE_OBJECT ? (gql_value){GQL_LIST} : null);
	members[5] = gql_named("isOneOf", type->kind == GQL_TYPE_INPUT ? gql_scalar("false") : null);
}

void
gql_introspect(gql_schema *schema)
{
	gql_job *job = schema->job;
	gql_value types = {GQL_LIST};

	/* Each type has its place before any is filled in, since they refer to each other. */
	for (gql_type *type = schema->types; type; type = type->next)
	{
		type->introspected = gql_new(job, GQL_OBJECT, TYPE_MEMBERS);
		gql_append(job, &types, type->introspected);
	}
	for (const gql_type *type = schema->types; type; type = type->next)
		describe_type(job, type);
	schema->introspected =
		gql_object(job, gql_named("types", types),
				   gql_named("queryType", describe_reference(job, schema->query)),
				   gql_named("mutationType", describe_reference(job, schema->mutation)),
				   gql_named("directives", describe_fields(job, schema->directives)));

	gql_find_field(schema->object_meta_fields, "__typename")->resolve = resolve_typename;
	gql_find_field(schema->query_meta_fields, "__schema")->resolve = resolve_schema;
	gql_find_field(schema->query_meta_fields, "__type")->resolve = resolve_type;
}
