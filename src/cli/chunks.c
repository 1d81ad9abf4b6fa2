/* The rule is the store's, in sql/store/chunks.sql. */
#include "cli/chunks.h"

#include <stdlib.h>

#include "cli/program.h"

/* Moves past the next five numbers of an array's text. */
static bool
read_outline(char **at, px_chunk_outline *outline)
{
	int64_t *fields[] = {&outline->offset_us, &outline->duration_us, &outline->events,
						 &outline->start_ns, &outline->start_ticks};

	for (size_t i = 0; i < px_lengthof(fields); i++)
	{
		*at += strspn(*at, "{},");
		if (**at == '\0')
			return false;
		*fields[i] = strtoll(*at, at, 10);
	}
	return true;
}

px_repeats
px_tally_chunks(px_chunk_tally *tally, px_text chunks)
{
	px_buffer text = {&px_program_arena};
	px_buffer counted = {&px_program_arena};
	bool has_repeats = false;
	bool has_news = false;
	px_chunk_outline chunk;
	char *at;

	if (tally->parts == NULL)
		px_dict_init(&tally->starts, &px_program_arena);
	px_put_text(&text, chunks);
	px_put_byte(&text, '\0');
	for (at = (char *) text.data; read_outline(&at, &chunk);)
	{
		int64_t start[] = {chunk.start_ns, chunk.start_ticks};
		uint32_t fresh = tally->starts.strings.count;
		uint32_t id = px_dict_add_record(&tally->starts, start, sizeof(start));
		px_counted_part part = id == fresh ? (px_counted_part){0} : tally->parts[id];

		tally->parts = px_reserve(&px_program_arena, tally->parts, tally->starts.strings.count,
								  sizeof(px_counted_part));
		has_repeats |= id != fresh;
		if (id == fresh || chunk.events > part.events)
		{
			tally->parts[id] = (px_counted_part){chunk.events, chunk.duration_us};
			has_news = true;
		}
		else
			part = (px_counted_part){INT64_MAX, INT64_MAX};
		px_put_format(&counted, "%c{%" PRId64 ",%" PRId64 "}", counted.size > 0 ? ',' : '{',
					  part.events, part.duration_us);
	}
	px_put_byte(&counted, '}');
	px_buffer_free(&text);
	return (px_repeats){has_repeats ? px_buffer_string(&counted) : NULL, has_news};
}
