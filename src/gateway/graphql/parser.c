/* Values and types, by recursive descent. */
#include "gateway/graphql/parser.h"

void
gql_descend(gql_parser *parser)
{
	gql_check_depth(parser->job, parser->lexer.at, ++parser->depth);
}

void
gql_append(gql_job *job, gql_value *container, gql_value item)
{
	container->items =
		px_reserve(job->arena, container->items, container->count + 1, sizeof(gql_value));
	container->items[container->count++] = item;
}

static gql_value
parse_member(gql_parser *parser)
{
	const char *name = gql_take_name(&parser->lexer);

	gql_expect(&parser->lexer, ":");
	return gql_named(name, gql_parse_value(parser));
}

static void
parse_items(gql_parser *parser, gql_value *container, const char *closer)
{
	gql_descend(parser);
	while (!gql_accept(&parser->lexer, closer))
		gql_append(parser->job, container,
				   container->kind == GQL_LIST ? gql_parse_value(parser) : parse_member(parser));
	parser->depth--;
}

static gql_kind
scalar_kind(const gql_lexer *lexer)
{
	switch (lexer->kind)
	{
		case GQL_TOKEN_INT:
			return GQL_INT;
		case GQL_TOKEN_FLOAT:
			return GQL_FLOAT;
		case GQL_TOKEN_STRING:
			return GQL_STRING;
		case GQL_TOKEN_NAME:
			if (gql_sees(lexer, "true") || gql_sees(lexer, "false"))
				return GQL_BOOLEAN;
			return gql_sees(lexer, "null") ? GQL_NULL : GQL_ENUM;
		default:
			gql_refuse_token(lexer, "a value");
	}
}

gql_value
gql_parse_value(gql_parser *parser)
{
	gql_lexer *lexer = &parser->lexer;
	gql_value value = {.at = lexer->at};

	if (gql_accept(lexer, "["))
	{
		value.kind = GQL_LIST;
		parse_items(parser, &value, "]");
	}
	else if (gql_accept(lexer, "{"))
	{
		value.kind = GQL_OBJECT;
		parse_items(parser, &value, "}");
	}
	else if (!parser->forbids_variables && gql_accept(lexer, "$"))
	{
		value.kind = GQL_VARIABLE;
		value.text = gql_take_name(lexer);
	}
	else
	{
		value.kind = scalar_kind(lexer);
		value.text = gql_take(lexer);
	}
	return value;
}

gql_value
gql_parse_arguments(gql_parser *parser)
{
	gql_value arguments = {GQL_OBJECT};

	if (gql_accept(&parser->lexer, "("))
	{
		gql_append(parser->job, &arguments, parse_member(parser));
		parse_items(parser, &arguments, ")");
	}
	return arguments;
}

gql_type *
gql_parse_named_type(gql_parser *parser)
{
	const char *at = parser->lexer.at;
	const char *name = gql_take_name(&parser->lexer);
	gql_type *type = gql_find_type(parser->schema, name);

	if (type)
		return type;
	type = gql_alloc(parser->job, gql_type);
	*type = (gql_type){.kind = GQL_TYPE_UNKNOWN, .name = name, .at = at};
	if (parser->type_tail)
	{
		*parser->type_tail = type;
		parser->type_tail = &type->next;
	}
	return type;
}

static const gql_type *
wrap(gql_job *job, gql_type_kind kind, const gql_type *of)
{
	gql_type *type = gql_alloc(job, gql_type);
	px_buffer name = {job->arena};

	px_put_format(&name, kind == GQL_TYPE_LIST ? "[%s]" : "%s!", of->name);
	*type = (gql_type){.kind = kind, .name = px_buffer_string(&name), .of = of};
	return type;
}

const gql_type *
gql_parse_type(gql_parser *parser)
{
	const gql_type *type;

	if (gql_accept(&parser->lexer, "["))
	{
		gql_descend(parser);
		type = wrap(parser->job, GQL_TYPE_LIST, gql_parse_type(parser));
		gql_expect(&parser->lexer, "]");
		parser->depth--;
	}
	else
		type = gql_parse_named_type(parser);
	return gql_accept(&parser->lexer, "!") ? wrap(parser->job, GQL_TYPE_NON_NULL, type) : type;
}

void
gql_parse_input_type(gql_parser *parser, gql_field *input)
{
	px_text source;

	gql_expect(&parser->lexer, ":");
	input->type = gql_parse_type(parser);
	if (!gql_accept(&parser->lexer, "="))
		return;
	input->default_value = gql_parse_value(parser);
	source.data = input->default_value.at;
	source.size = parser->lexer.previous_end - source.data;
	input->default_text = px_text_copy(parser->job->arena, source).data;
}
