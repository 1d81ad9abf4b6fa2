/* Reading a JFR recording as a profile, chunk by chunk, and the time that its chunks cover. */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/jfr/events.h"
#include "formats/jfr/file.h"
#include "formats/jfr/pools.h"

/* The times that the chunks cover: each start is a key, and its id finds the end. */
typedef struct coverage
{
	px_sort_item *starts;
	int64_t *ends_us;
	uint32_t count;
} coverage;

static void
cover(px_arena *arena, coverage *covered, int64_t start_us, int64_t end_us)
{
	uint32_t id = covered->count++;

	covered->starts = px_reserve(arena, covered->starts, id + 1, sizeof(px_sort_item));
	covered->ends_us = px_reserve(arena, covered->ends_us, id + 1, sizeof(int64_t));
	covered->starts[id] = (px_sort_item){px_signed_key(start_us), id};
	covered->ends_us[id] = end_us;
}

/* Sets the range, and returns the time in it that is covered: chunks can overlap or leave gaps. */
static int64_t
settle_range(px_arena *arena, coverage *covered, px_summary *summary)
{
	int64_t duration_us = 0;

	if (covered->count == 0)
		return 0;
	px_sort(arena, covered->starts, covered->count, NULL, NULL);
	summary->started_us = summary->ended_us = px_key_value(covered->starts[0].key);
	for (uint32_t i = 0; i < covered->count; i++)
	{
		int64_t start_us = px_key_value(covered->starts[i].key);
		int64_t end_us = covered->ends_us[covered->starts[i].id];

		if (end_us <= summary->ended_us)
			continue;
		duration_us += end_us - (start_us > summary->ended_us ? start_us : summary->ended_us);
		summary->ended_us = end_us;
	}
	return duration_us;
}

/* The outline's offset is still from 1970. */
static px_chunk_outline
read_chunk(jfr_recording *recording, jfr_chunk *chunk, px_counted_part counted)
{
	px_chunk_outline outline = {px_microseconds(chunk->clock.start_ns),
								.start_ns = chunk->clock.start_ns,
								.start_ticks = chunk->clock.start_ticks};

	outline.duration_us = px_microseconds(px_jfr_end_ns(chunk)) - outline.offset_us;
	chunk->counted_bytes = px_jfr_offset_after(chunk, counted.events);
	chunk->counted_until_us = outline.offset_us;
	if (counted.duration_us > 0)
		chunk->counted_until_us +=
			counted.duration_us < outline.duration_us ? counted.duration_us : outline.duration_us;
	px_jfr_read_metadata(chunk);
	px_jfr_index_pools(chunk);
	outline.events = px_jfr_read_events(recording, chunk);
	return outline;
}

static void
settle_offsets(const px_buffer *outlines, int64_t started_us)
{
	px_chunk_outline *chunks = (px_chunk_outline *) outlines->data;

	for (size_t i = 0; started_us != PX_NO_TIME && i < outlines->size / sizeof(*chunks); i++)
		chunks[i].offset_us -= started_us;
}

static bool
detect_jfr(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), PX_TEXT(JFR_MAGIC));
}

static int64_t
read_jfr(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	jfr_file file;
	px_arena chunk_arena = {arena->host};
	jfr_recording recording = {builder};
	coverage covered = {0};
	int64_t duration_us;

	px_jfr_open_file(&file, arena, bytes);
	if (options->jfr_labels.size > 0)
		recording.label_file = px_jfr_read_label_file(arena, options->jfr_labels);
	px_jfr_leaks_init(&recording.leaks, arena);
	for (size_t count = 0;; count++)
	{
		jfr_chunk chunk = {.arena = &chunk_arena};
		px_counted_part counted =
			count < options->counted_count ? options->counted[count] : (px_counted_part){0};
		px_chunk_outline outline;

		if (!px_jfr_next_chunk(&file, &chunk))
			break;
		outline = read_chunk(&recording, &chunk, counted);
		if (counted.events <= outline.events)
			cover(arena, &covered, chunk.counted_until_us, outline.offset_us + outline.duration_us);
		if (options->outlines)
			px_put(options->outlines, &outline, sizeof(outline));
		px_arena_reset(&chunk_arena);
	}
	px_jfr_finish_events(&recording);
	px_jfr_warn_if_unfinished(&file);
	builder->summary.complete = px_jfr_is_complete(&file);
	duration_us = settle_range(arena, &covered, &builder->summary);
	if (options->outlines)
		settle_offsets(options->outlines, builder->summary.started_us);
	return duration_us;
}

const px_format px_jfr_format = {"jfr", detect_jfr, read_jfr};
