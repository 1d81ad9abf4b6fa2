/* The types of a schema.  Lists are linked, and keep the order of the source. */
#ifndef GQL_SCHEMA_H
#define GQL_SCHEMA_H

#include "gateway/graphql/job.h"

typedef enum gql_type_kind
{
	GQL_TYPE_UNKNOWN, /* named, but not defined */
	GQL_TYPE_BOOLEAN,
	GQL_TYPE_INT,
	GQL_TYPE_LONG,
	GQL_TYPE_FLOAT,
	GQL_TYPE_STRING,
	GQL_TYPE_ID,
	GQL_TYPE_ENUM,
	GQL_TYPE_OBJECT,
	GQL_TYPE_INPUT,
	GQL_TYPE_LIST,
	GQL_TYPE_NON_NULL,
} gql_type_kind;

typedef struct gql_field gql_field;

typedef struct gql_type
{
	struct gql_type *next;
	gql_type_kind kind;
	const char *name; /* as it is written, such as [ID!] */
	const char *description;
	const char *at;
	const struct gql_type *of; /* what a list or a non-null type wraps */
	gql_field *fields;		   /* or the values of an enum */
	gql_value introspected;	   /* its __Type */
} gql_type;

/* The definition of a field, an argument, an enum value or a directive. */
struct gql_field
{
	gql_field *next;
	const char *name;
	const char *description;
	const char *at;
	const gql_type *type;
	gql_field *arguments;
	gql_value default_value;
	const char *default_text; /* NULL if there is no default */
	gql_value locations;	  /* where a directive may stand */
	gql_resolver resolve;
};

struct gql_schema
{
	gql_job *job; /* that loaded it */
	gql_type *types;
	gql_field *directives;
	const gql_type *query;
	const gql_type *mutation; /* may be NULL */
	gql_field *object_meta_fields;
	gql_field *query_meta_fields;
	gql_value introspected; /* its __Schema */
};

/* These return NULL for a name that is not there. */
extern gql_type *gql_find_type(const gql_schema *schema, const char *name);
extern gql_field *gql_find_field(gql_field *fields, const char *name);

/* What a query can select in an object: its own fields, and those of introspection. */
extern const gql_field *gql_find_selectable(const gql_schema *schema, const gql_type *type,
											const char *name);

/* The named type inside any lists and non-null types. */
extern const gql_type *gql_unwrap(const gql_type *type);

/* Whether a scalar or an enum has a value with this text. */
extern bool gql_leaf_admits(const gql_type *type, const char *text);

#endif
