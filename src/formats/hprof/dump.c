/* The header and the top-level records: a tag, a time, a length and a body. */
#include "formats/hprof/dump.h"

#define SPECIMENS_OF_A_CLASS 8
#define SPECIMENS_OF_PRIMITIVE_ARRAYS 1024

typedef enum record_tag
{
	RECORD_STRING = 0x01,
	RECORD_LOAD_CLASS = 0x02,
	RECORD_HEAP_DUMP = 0x0C,
	RECORD_SEGMENT = 0x1C,
	RECORD_END_OF_SEGMENTS = 0x2C,
} record_tag;

/* A JDK writes 1.0.1 or 1.0.2, and Android 1.0.3. */
static void
read_header(hprof_dump *dump, px_cursor *cursor)
{
	const uint8_t *start = cursor->at;
	px_text version;
	uint32_t id_size;

	if (!px_text_equal(px_as_text(px_read_bytes(cursor, HPROF_MAGIC.size)), HPROF_MAGIC))
		px_malformed(cursor->input, start, "the header does not start with \"JAVA PROFILE\"");
	version = px_as_text(px_read_bytes(cursor, sizeof("1.0.1")));
	if (!px_text_equal(version, PX_TEXT("1.0.1\0")) &&
		!px_text_equal(version, PX_TEXT("1.0.2\0")) && !px_text_equal(version, PX_TEXT("1.0.3\0")))
		px_fail(dump->arena->host, PX_UNSUPPORTED, "this version of HPROF is not supported",
				"Dump the heap with \"jcmd PID GC.heap_dump FILE\" or \"am dumpheap PID FILE\".",
				"Only the binary versions 1.0.1, 1.0.2 and 1.0.3 are read.");
	id_size = hprof_read_u4(cursor);
	if (id_size != 4 && id_size != 8)
		px_malformed(cursor->input, cursor->at - 4, "the size of an id is %u, and not 4 or 8",
					 id_size);
	dump->id_size = id_size;
	dump->time_ms = px_read_big_endian(cursor, 8);
}

static void
read_string(hprof_dump *dump, px_cursor body)
{
	uint32_t number = dump->string_numbers.count;

	px_map_add(&dump->string_numbers, hprof_read_id(&body, dump->id_size), 0, number);
	dump->strings = px_reserve(dump->arena, dump->strings, number + 1, sizeof(px_text));
	dump->strings[number] = px_as_text(px_read_bytes(&body, px_left(&body)));
}

static void
read_load_class(hprof_dump *dump, px_cursor body)
{
	uint32_t number = dump->class_name_numbers.count;

	hprof_read_u4(&body); /* the serial numbers of the class and, below, of a trace */
	px_map_add(&dump->class_name_numbers, hprof_read_id(&body, dump->id_size), 0, number);
	hprof_read_u4(&body);
	dump->class_name_ids =
		px_reserve(dump->arena, dump->class_name_ids, number + 1, sizeof(uint64_t));
	dump->class_name_ids[number] = hprof_read_id(&body, dump->id_size);
}

PX_INLINE void
keep_specimen(hprof_dump *dump, const hprof_item *item)
{
	uint32_t fresh = dump->specimen_classes.count;
	uint32_t class = px_map_add(&dump->specimen_classes, item->class_id, 0, fresh);

	if (px_unlikely(class == fresh))
	{
		dump->specimens_of =
			px_reserve(dump->arena, dump->specimens_of, fresh + 1, sizeof(uint32_t));
		dump->specimens_of[class] = 0;
	}
	if (dump->specimens_of[class] >= (item->kind == HPROF_IS_PRIMITIVE_ARRAY
										  ? SPECIMENS_OF_PRIMITIVE_ARRAYS
										  : SPECIMENS_OF_A_CLASS))
		return;
	dump->specimens_of[class]++;
	dump->specimens =
		px_reserve(dump->arena, dump->specimens, dump->specimen_count + 1, sizeof(hprof_item));
	dump->specimens[dump->specimen_count++] = *item;
}

/* ART lets a class overrun its segment.  Returns the size that the segment turns out to have. */
static size_t
read_segment(hprof_dump *dump, px_cursor cursor, size_t declared_size)
{
	px_arena *arena = dump->arena;
	int id_size = dump->id_size;
	const uint8_t *start = cursor.at;
	const uint8_t *end = start + px_check_count(&cursor, declared_size);
	uint64_t referring_bytes = 0;

	while (cursor.at < end)
	{
		hprof_item item = hprof_read_item(&cursor, id_size);

		px_poll(arena->host);
		px_spend(arena->host, 1, PX_PRICE_LOOKUP);
		if (item.kind == HPROF_IS_CLASS)
			px_spend(arena->host, item.body.size, PX_PRICE_PARSED_BYTE);
		dump->root_count += item.kind == HPROF_IS_ROOT;
		if (!hprof_is_object(&item) || !hprof_add_id(&dump->ids, item.id))
			continue;
		if (item.kind != HPROF_IS_PRIMITIVE_ARRAY)
			referring_bytes += id_size + item.body.size;
		if (item.kind == HPROF_IS_CLASS)
		{
			dump->classes =
				px_reserve(arena, dump->classes, dump->class_count + 1, sizeof(hprof_class_place));
			dump->classes[dump->class_count++] = (hprof_class_place){item.id, item.body};
		}
		else
			keep_specimen(dump, &item);
	}
	dump->most_references += referring_bytes / id_size;
	dump->segments = px_reserve(arena, dump->segments, dump->segment_count + 1, sizeof(px_bytes));
	dump->segments[dump->segment_count++] = (px_bytes){start, cursor.at - start};
	return cursor.at - start;
}

hprof_dump *
px_hprof_scan(px_arena *arena, const px_input *input)
{
	hprof_dump *dump = px_alloc(arena, 1, sizeof(hprof_dump));
	px_cursor cursor = px_cursor_of(input);
	bool awaits_end = false;

	*dump = (hprof_dump){arena, cursor};
	px_map_init(&dump->string_numbers, arena);
	px_map_init(&dump->class_name_numbers, arena);
	px_map_init(&dump->specimen_classes, arena);
	px_hprof_ids_init(&dump->ids, arena);
	read_header(dump, &cursor);
	while (px_left(&cursor) > 0)
	{
		uint8_t tag = px_read_byte(&cursor);
		size_t size;
		px_cursor body;

		px_poll(arena->host);
		px_spend(arena->host, 1, PX_PRICE_LOOKUP);
		hprof_read_u4(&cursor); /* the time since the header's */
		size = hprof_read_u4(&cursor);
		if (tag == RECORD_HEAP_DUMP || tag == RECORD_SEGMENT)
			size = read_segment(dump, cursor, size);
		body = px_read_part(&cursor, size);
		if (tag == RECORD_STRING)
			read_string(dump, body);
		else if (tag == RECORD_LOAD_CLASS)
			read_load_class(dump, body);
		else if (tag == RECORD_SEGMENT || tag == RECORD_END_OF_SEGMENTS)
			awaits_end = tag == RECORD_SEGMENT;
	}
	if (dump->segment_count == 0)
		px_malformed(input, cursor.at, "the file ends without having had a heap dump");
	if (awaits_end)
		px_malformed(input, cursor.at, "the file ends before its heap dump does");
	dump->object_count = px_hprof_number_ids(&dump->ids);
	return dump;
}
