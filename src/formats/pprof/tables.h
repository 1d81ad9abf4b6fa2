/*
 * A pprof Profile message, taken apart.  Its fields come in any order and refer to each other, so
 * the records are only listed here, and are decoded once all of them are known.
 */
#ifndef PX_PPROF_TABLES_H
#define PX_PPROF_TABLES_H

#include "wire/protobuf.h"
#include "proto/pprof.pb-c.h"

typedef enum pprof_field
{
	PPROF_SAMPLE_TYPES = 1,
	PPROF_SAMPLES,
	PPROF_MAPPINGS,
	PPROF_LOCATIONS,
	PPROF_FUNCTIONS,
	PPROF_STRINGS,
	PPROF_DROP_FRAMES,
	PPROF_KEEP_FRAMES,
	PPROF_STARTED,
	PPROF_DURATION,
	PPROF_PERIOD_TYPE,
	PPROF_PERIOD,
	PPROF_COMMENTS,
	PPROF_DEFAULT_TYPE,
	PPROF_DOC_URL,
	PPROF_FIELD_END
} pprof_field;

/* Every occurrence of one field. */
typedef struct pprof_table
{
	px_bytes *records;
	uint32_t count;
	int64_t number; /* of a field that is a number: the last one given, or 0 */
} pprof_table;

typedef struct pprof_tables
{
	px_arena *arena;
	px_cursor file;
	pprof_table fields[PPROF_FIELD_END];
	uint64_t *comments; /* places among the strings */
	uint32_t comment_count;
	px_text *texts; /* the strings that have been asked for, made valid */
} pprof_tables;

/* The format has no magic number: this looks at whether the first fields could be a Profile's. */
extern bool px_pprof_detect(px_bytes bytes);

extern void px_pprof_read_tables(pprof_tables *tables, px_arena *arena, const px_input *input);

/* A string of the table.  "record" is what refers to it, for the error if there is none. */
extern px_text px_pprof_text(pprof_tables *tables, uint64_t index, const uint8_t *record);

PX_INLINE px_cursor
px_pprof_record(const pprof_tables *tables, pprof_field field, uint32_t place)
{
	px_bytes record = tables->fields[field].records[place];

	return (px_cursor){record.data, record.data + record.size, tables->file.input_end,
					   tables->file.input};
}

#endif
