/* Reads the schema language, as far as the engine has a use for it. */
#include "gateway/graphql/introspection.h"
#include "gateway/graphql/parser.h"

typedef struct schema_loader
{
	gql_parser parser;
	gql_schema *schema;
	px_text source;
	const gql_binding *bindings;
} schema_loader;

/* Reads what follows the name in one entry of a list of definitions. */
typedef void (*entry_parser)(gql_parser *parser, gql_field *entry);

static const char *const scalar_names[] = {
	[GQL_TYPE_BOOLEAN] = "Boolean", [GQL_TYPE_INT] = "Int",		  [GQL_TYPE_LONG] = "Long",
	[GQL_TYPE_FLOAT] = "Float",		[GQL_TYPE_STRING] = "String", [GQL_TYPE_ID] = "ID",
};

static const char *
parse_description(gql_lexer *lexer)
{
	return lexer->kind == GQL_TOKEN_STRING ? gql_take(lexer) : NULL;
}

static gql_field *
add_entry(gql_parser *parser, gql_field **list, const char *description)
{
	gql_field *entry = gql_alloc(parser->job, gql_field);

	entry->description = description;
	entry->at = parser->lexer.at;
	entry->name = gql_take_name(&parser->lexer);
	if (gql_find_field(*list, entry->name))
		gql_refuse(parser->job, entry->at, "\"%s\" is defined twice.", entry->name);
	while (*list)
		list = &(*list)->next;
	return *list = entry;
}

static gql_field *
parse_entries(gql_parser *parser, entry_parser parse_rest, const char *closer)
{
	gql_field *list = NULL;

	do
	{
		gql_field *entry = add_entry(parser, &list, parse_description(&parser->lexer));

		if (parse_rest)
			parse_rest(parser, entry);
	} while (!gql_accept(&parser->lexer, closer));
	return list;
}

static gql_field *
parse_argument_definitions(gql_parser *parser)
{
	if (!gql_accept(&parser->lexer, "("))
		return NULL;
	return parse_entries(parser, gql_parse_input_type, ")");
}

static void
parse_output_type(gql_parser *parser, gql_field *field)
{
	field->arguments = parse_argument_definitions(parser);
	gql_expect(&parser->lexer, ":");
	field->type = gql_parse_type(parser);
}

static void
parse_directive(gql_parser *parser, gql_field *directive)
{
	directive->arguments = parse_argument_definitions(parser);
	directive->locations.kind = GQL_LIST;
	gql_expect(&parser->lexer, "on");
	do
		gql_append(parser->job, &directive->locations, gql_scalar(gql_take_name(&parser->lexer)));
	while (gql_accept(&parser->lexer, "|"));
}

static gql_type_kind
scalar_kind(const char *name)
{
	for (gql_type_kind kind = GQL_TYPE_BOOLEAN; kind <= GQL_TYPE_ID; kind++)
	{
		if (strcmp(name, scalar_names[kind]) == 0)
			return kind;
	}
	return GQL_TYPE_UNKNOWN;
}

static gql_type *
define_type(gql_parser *parser, const char *description)
{
	const char *at = parser->lexer.at;
	gql_type *type = gql_parse_named_type(parser);

	if (type->kind != GQL_TYPE_UNKNOWN)
		gql_refuse(parser->job, at, "\"%s\" is defined twice.", type->name);
	type->description = description;
	return type;
}

static void
parse_type(gql_parser *parser, const char *description, gql_type_kind kind, entry_parser parse_rest)
{
	gql_type *type = define_type(parser, description);

	type->kind = kind;
	gql_expect(&parser->lexer, "{");
	type->fields = parse_entries(parser, parse_rest, "}");
}

static void
parse_definition(gql_parser *parser, gql_schema *schema)
{
	gql_lexer *lexer = &parser->lexer;
	const char *description = parse_description(lexer);

	if (gql_accept(lexer, "type"))
		parse_type(parser, description, GQL_TYPE_OBJECT, parse_output_type);
	else if (gql_accept(lexer, "input"))
		parse_type(parser, description, GQL_TYPE_INPUT, gql_parse_input_type);
	else if (gql_accept(lexer, "enum"))
		parse_type(parser, description, GQL_TYPE_ENUM, NULL);
	else if (gql_accept(lexer, "scalar"))
	{
		gql_type *type = define_type(parser, description);

		type->kind = scalar_kind(type->name);
	}
	else if (gql_accept(lexer, "directive"))
	{
		gql_expect(lexer, "@");
		parse_directive(parser, add_entry(parser, &schema->directives, description));
	}
	else
		gql_refuse_token(lexer, "a type, input, enum, scalar or directive");
}

/* The prelude starts with two lists of fields that belong to no type. */
static void
parse_sources(schema_loader *loader)
{
	gql_parser *parser = &loader->parser;
	gql_schema *schema = loader->schema;

	gql_start_lexer(&parser->lexer, parser->job, px_text_of(gql_prelude));
	gql_expect(&parser->lexer, "{");
	schema->object_meta_fields = parse_entries(parser, parse_output_type, "}");
	gql_expect(&parser->lexer, "{");
	schema->query_meta_fields = parse_entries(parser, parse_output_type, "}");
	while (parser->lexer.kind != GQL_TOKEN_END)
		parse_definition(parser, schema);

	gql_start_lexer(&parser->lexer, parser->job, loader->source);
	while (parser->lexer.kind != GQL_TOKEN_END)
		parse_definition(parser, schema);
}

static void
check_fields(gql_job *job, const gql_field *fields, gql_type_kind forbidden)
{
	for (const gql_field *field = fields; field; field = field->next)
	{
		if (field->type && gql_unwrap(field->type)->kind == forbidden)
			gql_refuse(job, field->at, "\"%s\" cannot have the type \"%s\".", field->name,
					   field->type->name);
		check_fields(job, field->arguments, GQL_TYPE_OBJECT);
	}
}

static void
check_type(gql_job *job, gql_type *type)
{
	/* A standard scalar is part of a schema only if something uses it. */
	if (type->kind == GQL_TYPE_UNKNOWN)
		type->kind = scalar_kind(type->name);
	if (type->kind == GQL_TYPE_UNKNOWN)
		gql_refuse(job, type->at, "Unknown type \"%s\".", type->name);
	check_fields(job, type->fields,
				 type->kind == GQL_TYPE_OBJECT ? GQL_TYPE_INPUT : GQL_TYPE_OBJECT);
}

static void
bind_resolver(gql_schema *schema, const gql_binding *binding)
{
	gql_type *type = gql_find_type(schema, binding->type);
	gql_field *field = type ? gql_find_field(type->fields, binding->field) : NULL;

	if (field == NULL)
		gql_refuse(schema->job, NULL, "There is no field \"%s.%s\" to resolve.", binding->type,
				   binding->field);
	field->resolve = binding->resolve;
}

static const gql_type *
find_root(const gql_schema *schema, const char *name)
{
	const gql_type *type = gql_find_type(schema, name);

	for (const gql_field *field = type ? type->fields : NULL; field; field = field->next)
	{
		if (field->resolve == NULL)
			gql_refuse(schema->job, field->at, "\"%s.%s\" has no resolver.", name, field->name);
	}
	return type;
}

static void
load(void *argument)
{
	schema_loader *loader = argument;
	gql_job *job = loader->parser.job;
	gql_schema *schema = gql_alloc(job, gql_schema);

	schema->job = job;
	loader->parser.schema = loader->schema = schema;
	loader->parser.type_tail = &schema->types;
	parse_sources(loader);
	for (gql_type *type = schema->types; type; type = type->next)
		check_type(job, type);
	for (const gql_binding *binding = loader->bindings; binding->type; binding++)
		bind_resolver(schema, binding);
	schema->query = find_root(schema, "Query");
	schema->mutation = find_root(schema, "Mutation");
	if (schema->query == NULL)
		gql_refuse(job, NULL, "The schema has no type \"Query\".");
	gql_introspect(schema);
}

const gql_schema *
gql_load_schema(px_arena *arena, px_text source, const gql_binding *bindings)
{
	gql_job *job = gql_create_job(arena);
	schema_loader loader = {{.job = job, .forbids_variables = true}, NULL, source, bindings};

	if (!gql_attempt(job, load, &loader))
		px_fail(arena->host, PX_MALFORMED, "invalid GraphQL schema", NULL, "%s",
				px_buffer_string(&job->errors));
	return loader.schema;
}
