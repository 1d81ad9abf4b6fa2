/* A JFR recording is a run of chunks and nothing else, so recordings can be joined with cat. */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/jfr/events.h"
#include "formats/jfr/pools.h"

#define UNFINISHED "JFR recording is unfinished"
#define UNFINISHED_HINT "Stop the recording before the program ends or the file is copied."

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

static void
report_tail(px_builder *builder, const px_cursor *rest, bool all_are_finished)
{
	px_host *host = builder->arena->host;

	builder->summary.complete = px_left(rest) == 0 && all_are_finished;
	if (px_left(rest) > 0)
		px_warn(host, UNFINISHED, UNFINISHED_HINT,
				"At byte %zu, no finished chunk starts; the last %zu bytes were not read.",
				rest->input->bytes.size - px_left(rest), px_left(rest));
	else if (!all_are_finished)
		px_warn(host, UNFINISHED, UNFINISHED_HINT,
				"A chunk was never closed, and was read up to its last flush.");
}

/* The outline's offset is still from 1970. */
static px_chunk_outline
read_chunk(jfr_recording *recording, jfr_chunk *chunk, int64_t counted_events)
{
	px_chunk_outline outline = {px_microseconds(chunk->clock.start_ns),
								.start_ns = chunk->clock.start_ns,
								.start_ticks = chunk->clock.start_ticks};

	chunk->counted_bytes = px_jfr_offset_after(chunk, counted_events);
	px_jfr_read_metadata(chunk);
	px_jfr_index_pools(chunk);
	outline.events = px_jfr_read_events(recording, chunk);
	outline.duration_us = px_microseconds(px_jfr_end_ns(chunk)) - outline.offset_us;
	return outline;
}

static void
cover_the_rest(px_arena *arena, coverage *covered, const px_chunk_outline *outline,
			   px_counted_part counted)
{
	int64_t skipped_us = counted.duration_us > 0 ? counted.duration_us : 0;

	if (skipped_us > outline->duration_us)
		skipped_us = outline->duration_us;
	if (counted.events <= outline->events)
		cover(arena, covered, outline->offset_us + skipped_us,
			  outline->offset_us + outline->duration_us);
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
	px_input input = {arena->host, "malformed JFR recording", PX_MALFORMED, bytes};
	px_cursor rest = px_cursor_of(&input);
	px_arena chunk_arena = {arena->host};
	jfr_recording recording = {builder};
	coverage covered = {0};
	bool all_are_finished = true;
	size_t count = 0;
	int64_t duration_us;

	if (!detect_jfr(bytes))
		px_malformed(&input, bytes.data, "the magic number is wrong");
	if (options->jfr_labels.size > 0)
		recording.label_file = px_jfr_read_label_file(arena, options->jfr_labels);
	px_jfr_leaks_init(&recording.leaks, arena);
	for (;; count++)
	{
		jfr_chunk chunk = {.arena = &chunk_arena};
		px_counted_part counted =
			count < options->counted_count ? options->counted[count] : (px_counted_part){0};
		px_chunk_outline outline;

		if (!px_jfr_open_chunk(&chunk, &rest))
			break;
		outline = read_chunk(&recording, &chunk, counted.events);
		cover_the_rest(arena, &covered, &outline, counted);
		if (options->outlines)
			px_put(options->outlines, &outline, sizeof(outline));
		all_are_finished &= chunk.is_finished;
		px_arena_reset(&chunk_arena);
	}
	if (count == 0)
		px_fail(arena->host, PX_MALFORMED, UNFINISHED, UNFINISHED_HINT,
				"At byte 0, the first chunk is cut short or was never closed, and without its end "
				"nothing in it has a name.");
	px_jfr_finish_events(&recording);
	report_tail(builder, &rest, all_are_finished);
	duration_us = settle_range(arena, &covered, &builder->summary);
	if (options->outlines)
		settle_offsets(options->outlines, builder->summary.started_us);
	return duration_us;
}

const px_format px_jfr_format = {"jfr", detect_jfr, read_jfr};
