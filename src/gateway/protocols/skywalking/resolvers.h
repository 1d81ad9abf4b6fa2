/* The root fields of schema.graphql.  A resolver fails as any handler does, through its job. */
#ifndef PX_SKYWALKING_RESOLVERS_H
#define PX_SKYWALKING_RESOLVERS_H

#include "gateway/database.h"
#include "gateway/graphql/graphql.h"
#include "gateway/json.h"
#include "gateway/protocols/skywalking/ids.h"

/* resolvers_tasks.c */
extern gql_value px_resolve_create_task(gql_call *call);
extern gql_value px_resolve_task_list(gql_call *call);
extern gql_value px_resolve_task_progress(gql_call *call);
extern gql_value px_resolve_analysis(gql_call *call);

/* resolvers_lookups.c */
extern gql_value px_resolve_version(gql_call *call);
extern gql_value px_resolve_time(gql_call *call);
extern gql_value px_resolve_health(gql_call *call);
extern gql_value px_resolve_layers(gql_call *call);
extern gql_value px_resolve_services(gql_call *call);
extern gql_value px_resolve_service(gql_call *call);
extern gql_value px_resolve_instances(gql_call *call);
extern gql_value px_resolve_instance(gql_call *call);

/* What those share, in resolvers.c. */

typedef gql_value (*px_row_reader)(gql_call *call, const PGresult *rows, int row);

/* A member of an object, whose value is a scalar or null. */
extern gql_value px_scalar_member(const char *name, const char *text);

/* The list of what "read" makes of each row. */
extern gql_value px_read_rows(gql_call *call, const PGresult *rows, px_row_reader read);

/* A Duration as a tstzrange, and null as NULL. */
extern px_parameter px_duration_parameter(px_job *job, gql_value duration);

#endif
