/* The first pass over a heap dump: it checks every record, and notes where things are. */
#ifndef PX_HPROF_DUMP_H
#define PX_HPROF_DUMP_H

#include "formats/hprof/ids.h"
#include "formats/hprof/records.h"

#define HPROF_MAGIC PX_TEXT("JAVA PROFILE ")

typedef struct hprof_class_place
{
	uint64_t id;
	px_bytes body;
} hprof_class_place;

/* Records may come in any order.  Wherever an id repeats, the first one counts. */
typedef struct hprof_dump
{
	px_arena *arena;
	px_cursor file;
	int id_size;
	uint64_t time_ms;

	px_text *strings; /* in modified UTF-8 */
	px_map string_numbers;
	uint64_t *class_name_ids;
	px_map class_name_numbers; /* by the id of the class */

	px_bytes *segments; /* of whole sub-records */
	uint32_t segment_count;
	hprof_class_place *classes;
	uint32_t class_count;
	hprof_ids ids;
	uint32_t object_count;
	uint32_t root_count;
	uint64_t most_references; /* that instances and arrays have room for, and classes too */

	/* The first few instances of each class, and the first arrays, which show the JVM's layout. */
	hprof_item *specimens;
	uint32_t specimen_count;
	px_map specimen_classes; /* to their places in "specimens_of" */
	uint32_t *specimens_of;
} hprof_dump;

extern hprof_dump *px_hprof_scan(px_arena *arena, const px_input *input);

/* Empty if the dump lacks it. */
PX_INLINE px_text
hprof_string(const hprof_dump *dump, uint64_t id)
{
	uint32_t number = px_map_get(&dump->string_numbers, id, 0);

	return number == PX_NONE ? PX_TEXT("") : dump->strings[number];
}

#endif
