/* The server as the core's host: memory contexts, ereport and CHECK_FOR_INTERRUPTS. */
#ifndef PX_PG_HOST_H
#define PX_PG_HOST_H

#include "fmgr.h"

#include "core/base/arena.h"
#include "pg/compat.h"

/* An arena whose blocks are in a memory context, so that an error frees them. */
typedef struct px_scope
{
	px_host host;
	px_arena arena;
	MemoryContext context;
} px_scope;

/* Where the state of the aggregate that makes this call lives.  Fails for any other caller. */
extern MemoryContext px_aggregate_context(FunctionCallInfo fcinfo);

/* For an aggregate: it lives as long as "context" does, and has no limit on work. */
extern px_scope *px_scope_in(MemoryContext context);

/* A scope in a child context of its own, for the work of one call. */
extern px_scope *px_scope_begin(void);
extern void px_scope_end(px_scope *scope);

/* For stored values, which have ceilings of their own: no setting may stop a restore. */
extern void px_scope_lift_limits(px_scope *scope);

/* A function that the server calls. */
#define PX_FUNCTION(name) \
	PG_FUNCTION_INFO_V1(name); \
	Datum name(PG_FUNCTION_ARGS)

#endif
