/*
 * The Function, Location and Line messages of proto/pprof.proto, decoded by hand.  They are most of
 * a small profile, and protobuf-c would allocate each of them.
 */
#ifndef PX_PPROF_RECORDS_H
#define PX_PPROF_RECORDS_H

#include "wire/protobuf.h"

typedef struct pprof_function
{
	uint64_t id;
	uint64_t name_text;
	uint64_t symbol_text;
	uint64_t path_text;
	int64_t start_line;
} pprof_function;

typedef struct pprof_line
{
	uint64_t function_id;
	int64_t line;
} pprof_line;

/* The lines of all locations.  Starts as {arena}. */
typedef struct pprof_lines
{
	px_arena *arena;
	pprof_line *items;
	uint32_t count;
} pprof_lines;

typedef struct pprof_location
{
	uint64_t id;
	uint64_t mapping_id;
	uint64_t address;
	uint32_t first_line; /* innermost first */
	uint32_t line_count;
} pprof_location;

extern pprof_function px_pprof_read_function(px_cursor message);
extern pprof_location px_pprof_read_location(px_cursor message, pprof_lines *lines);

#endif
