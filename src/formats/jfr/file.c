/* Going from chunk to chunk, and telling what an unfinished recording lacks. */
#include "formats/jfr/file.h"

#include "core/base/dict.h"

#define UNFINISHED "JFR recording is unfinished"
#define UNFINISHED_HINT "Stop the recording before the program ends or the file is copied."

typedef struct longest_state
{
	px_text records;
	uint32_t place;
} longest_state;

/* A chunk is known by its start, if it states one. */
static void
find_repeats(jfr_file *file, px_arena *arena)
{
	px_cursor rest = file->rest;
	longest_state *states = NULL;
	jfr_chunk chunk;
	px_dict starts;

	px_dict_init(&starts, arena);
	for (uint32_t place = 0; px_jfr_open_chunk(&chunk, &rest); place++)
	{
		int64_t start[] = {chunk.clock.start_ns, chunk.clock.start_ticks};
		longest_state state = {{(const char *) chunk.bytes.at + JFR_HEADER_SIZE,
								px_left(&chunk.bytes) - JFR_HEADER_SIZE},
							   place};
		uint32_t fresh = starts.strings.count;
		uint32_t id = px_dict_add_record(&starts, start, sizeof(start));

		px_poll(arena->host);
		file->is_repeat = px_reserve(arena, file->is_repeat, place + 1, sizeof(bool));
		file->is_repeat[place] = false;
		states = px_reserve(arena, states, starts.strings.count, sizeof(longest_state));
		if (id == fresh || chunk.clock.start_ns == 0)
			states[id] = state;
		else if (px_text_starts_with(states[id].records, state.records))
			file->is_repeat[place] = true;
		else if (px_text_starts_with(state.records, states[id].records))
		{
			file->is_repeat[states[id].place] = true;
			states[id] = state;
		}
	}
}

void
px_jfr_open_file(jfr_file *file, px_arena *arena, px_bytes bytes)
{
	*file = (jfr_file){{arena->host, "malformed JFR recording", PX_MALFORMED, bytes}};
	file->rest = px_cursor_of(&file->input);
	if (!px_text_starts_with(px_as_text(bytes), PX_TEXT(JFR_MAGIC)))
		px_malformed(&file->input, bytes.data, "the magic number is wrong");
	find_repeats(file, arena);
}

bool
px_jfr_next_chunk(jfr_file *file, jfr_chunk *chunk)
{
	while (px_jfr_open_chunk(chunk, &file->rest))
	{
		px_poll(file->input.host);
		if (file->is_repeat[file->passed++])
			continue;
		file->has_open_chunk |= !chunk->is_finished;
		return true;
	}
	if (px_left(&file->rest) == file->input.bytes.size)
		px_fail(file->input.host, PX_MALFORMED, UNFINISHED, UNFINISHED_HINT,
				"At byte 0, the first chunk is cut short or was never closed, and without its end "
				"nothing in it has a name.");
	return false;
}

bool
px_jfr_is_complete(const jfr_file *file)
{
	return px_left(&file->rest) == 0 && !file->has_open_chunk;
}

void
px_jfr_warn_if_unfinished(const jfr_file *file)
{
	size_t left = px_left(&file->rest);

	if (left > 0)
		px_warn(file->input.host, UNFINISHED, UNFINISHED_HINT,
				"At byte %zu, no finished chunk starts; the last %zu bytes were not read.",
				file->input.bytes.size - left, left);
	else if (file->has_open_chunk)
		px_warn(file->input.host, UNFINISHED, UNFINISHED_HINT,
				"A chunk was never closed, and was read up to its last flush.");
}
