/* What lets a client ask a schema about itself. */
#ifndef GQL_INTROSPECTION_H
#define GQL_INTROSPECTION_H

#include "gateway/graphql/schema.h"

/* Definitions that every schema starts with, and then the making of "introspected". */
extern const char gql_prelude[];
extern void gql_introspect(gql_schema *schema);

#endif
