/*
 * What a binary says of its code, as spans of addresses that may overlap: symbols, the scopes of
 * functions and of inlined calls, and lines.  Strings belong to libelf and libdw.
 */
#ifndef PX_CLI_CODE_MAP_H
#define PX_CLI_CODE_MAP_H

#include "formats/symbols/form.h"

/* A function, or a call that was inlined into its parent. */
typedef struct px_code_scope
{
	const char *name; /* may be NULL */
	const char *call_file;
	uint32_t call_line;
	uint32_t start_line;
	uint32_t parent; /* PX_NONE for a function */
	uint32_t unit;
	uint16_t depth; /* from 1 */
	bool is_linkage_name;
} px_code_scope;

typedef struct px_span
{
	uint64_t start;
	uint64_t end;
	const char *text; /* a symbol's name, or a line's file */
	uint32_t number;  /* a symbol's rank among its aliases, a scope's number, or a line */
	uint32_t unit;
} px_span;

typedef struct px_spans
{
	px_span *items;
	uint32_t count;
} px_spans;

typedef struct px_code_map
{
	px_arena *arena;
	px_segment segments[PX_MAX_SEGMENTS];
	uint32_t segment_count;
	px_code_scope *scopes;
	uint32_t scope_count;
	px_spans symbols;
	px_spans scope_spans;	  /* by unit, and a parent's before its children's */
	px_spans lines;			  /* by unit */
	const char *missing_file; /* the first .dwo file that was not found */
} px_code_map;

/* Returns false for one that is not of code, such as a function that the linker has dropped. */
extern bool px_add_span(px_code_map *map, px_spans *spans, px_span span);

/* As stored symbols, in the map's arena.  "data" is NULL if no address has a name. */
extern px_bytes px_write_code_map(px_code_map *map);

#endif
