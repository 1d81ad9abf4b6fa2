/* Writing and checking the summary.  Each reader mirrors the writer above it. */
#include "core/stored/summary_section.h"

#include "core/stored/form1_meanings.h"
#include "core/tree.h"

enum
{
	FLAG_COMPLETE = 1,
	FLAG_HAS_RANGE = 2,
	FLAG_HAS_SAMPLES = 4,
	FLAG_HAS_TIMES = 8,
	FLAG_HAS_THREADS = 16,
	FLAG_HAS_MEANINGS = 32, /* clear only in form 1 */
	ALL_FLAGS = 63
};

static int64_t
read_signed(px_cursor *cursor, int64_t least, int64_t greatest)
{
	const uint8_t *start = cursor->at;
	int64_t value = px_unzigzag(px_read_varint(cursor));

	if (value < least || value > greatest)
		px_malformed(cursor->input, start, "the summary's number %" PRId64 " is out of range",
					 value);
	return value;
}

static void
put_signed(px_buffer *out, int64_t value)
{
	px_put_varint(out, px_zigzag(value));
}

static px_text
read_text(px_cursor *cursor)
{
	px_bytes bytes = px_read_bytes(cursor, px_read_varint(cursor));

	if (!px_utf8_is_valid(px_as_text(bytes)))
		px_malformed(cursor->input, bytes.data, "text is not valid UTF-8");
	return px_as_text(bytes);
}

static void
write_series(px_buffer *out, const px_series *series)
{
	px_put_sized(out, series->event);
	px_put_sized(out, series->unit);
	put_signed(out, series->kind);
	put_signed(out, series->stands_for_kind);
	put_signed(out, series->period_ns);
	put_signed(out, series->samples);
	put_signed(out, series->weight);
	put_signed(out, series->recordings);
	put_signed(out, series->duration_us);
	put_signed(out, series->stack_count);
	put_signed(out, series->node_count);
	put_signed(out, series->row_count);
}

/* "room" has what the ceilings leave for this series and those after it. */
static void
read_series(px_cursor *cursor, px_series *series, px_series *room)
{
	series->event = read_text(cursor);
	series->unit = read_text(cursor);
	series->kind = read_signed(cursor, 0, PX_KIND_COUNT - 1);
	series->stands_for_kind = read_signed(cursor, 0, 1);
	series->period_ns = read_signed(cursor, 0, INT64_MAX);
	series->samples = read_signed(cursor, INT64_MIN, INT64_MAX);
	series->weight = read_signed(cursor, INT64_MIN, INT64_MAX);
	series->recordings = read_signed(cursor, 0, INT64_MAX);
	series->duration_us = read_signed(cursor, 0, INT64_MAX);
	room->stack_count -= series->stack_count = read_signed(cursor, 0, room->stack_count);
	room->node_count -= series->node_count = read_signed(cursor, 0, room->node_count);
	room->row_count -= series->row_count = read_signed(cursor, 0, room->row_count);
}

static void
write_meaning(px_buffer *out, const px_series *series)
{
	put_signed(out, series->role);
	put_signed(out, series->nature);
	put_signed(out, series->kind_recordings);
	put_signed(out, series->kind_duration_us);
}

static void
read_meaning(px_cursor *cursor, px_series *series)
{
	series->role = read_signed(cursor, 0, PX_FOR_KIND_ONLY);
	series->nature = read_signed(cursor, 0, PX_RUNNING_TOTAL);
	series->kind_recordings = read_signed(cursor, 0, INT64_MAX);
	series->kind_duration_us = read_signed(cursor, 0, INT64_MAX);
}

void
px_write_summary(px_buffer *out, const px_summary *summary)
{
	bool has_range = summary->started_us != PX_NO_TIME;

	put_signed(out, summary->complete * FLAG_COMPLETE | has_range * FLAG_HAS_RANGE |
						summary->has_samples * FLAG_HAS_SAMPLES |
						summary->has_times * FLAG_HAS_TIMES |
						summary->has_threads * FLAG_HAS_THREADS | FLAG_HAS_MEANINGS);
	px_put_sized(out, summary->format);
	px_put_sized(out, summary->default_event);
	if (has_range)
	{
		put_signed(out, summary->started_us);
		put_signed(out, summary->ended_us);
	}
	put_signed(out, summary->shift_us);
	put_signed(out, summary->lost);
	put_signed(out, summary->metadata_count);
	for (uint32_t i = 0; i < summary->metadata_count; i++)
	{
		px_put_sized(out, summary->metadata[i].key);
		px_put_sized(out, summary->metadata[i].value);
	}
	put_signed(out, summary->series_count);
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		write_series(out, &summary->series[i]);
		write_meaning(out, &summary->series[i]);
	}
}

static void
read_metadata(px_arena *arena, px_cursor *cursor, px_summary *summary)
{
	summary->metadata_count = px_check_count(cursor, read_signed(cursor, 0, UINT16_MAX));
	summary->metadata = px_alloc(arena, summary->metadata_count, sizeof(px_pair));
	for (uint32_t i = 0; i < summary->metadata_count; i++)
	{
		px_pair *pair = &summary->metadata[i];

		px_poll(arena->host);
		pair->key = read_text(cursor);
		pair->value = read_text(cursor);
		if (i > 0 && px_text_compare(pair[-1].key, pair->key) >= 0)
			px_malformed(cursor->input, cursor->at, "the metadata is out of order");
	}
}

static void
read_all_series(px_arena *arena, px_cursor *cursor, px_summary *summary, bool has_meanings)
{
	px_series room = {.stack_count = PX_MAX_STACKS,
					  .node_count = PX_MAX_NODES,
					  .row_count = summary->has_samples ? PX_MAX_ROWS : 0};

	summary->series_count = px_check_count(cursor, read_signed(cursor, 0, PX_MAX_SERIES));
	summary->series = px_alloc_zeroed(arena, summary->series_count, sizeof(px_series));
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		px_series *series = &summary->series[i];

		px_poll(arena->host);
		read_series(cursor, series, &room);
		if (has_meanings)
			read_meaning(cursor, series);
		if (i > 0 && px_series_compare(series - 1, series) >= 0)
			px_malformed(cursor->input, cursor->at, "the series are out of order");
	}
}

void
px_read_summary(px_arena *arena, px_cursor cursor, px_summary *summary)
{
	const int64_t span_us = PX_MAX_TIME_US - PX_MIN_TIME_US;
	int64_t flags = read_signed(&cursor, 0, ALL_FLAGS);

	summary->has_samples = flags & FLAG_HAS_SAMPLES;
	summary->has_times = summary->has_samples && (flags & FLAG_HAS_TIMES);
	summary->has_threads = summary->has_samples && (flags & FLAG_HAS_THREADS);
	summary->complete = flags & FLAG_COMPLETE;
	summary->format = read_text(&cursor);
	summary->default_event = read_text(&cursor);
	summary->started_us = summary->ended_us = PX_NO_TIME;
	if (flags & FLAG_HAS_RANGE)
	{
		summary->started_us = read_signed(&cursor, PX_MIN_TIME_US, PX_MAX_TIME_US);
		summary->ended_us = read_signed(&cursor, summary->started_us, PX_MAX_TIME_US);
	}
	summary->shift_us = read_signed(&cursor, -span_us, span_us);
	summary->lost = read_signed(&cursor, 0, INT64_MAX);
	read_metadata(arena, &cursor, summary);
	read_all_series(arena, &cursor, summary, flags & FLAG_HAS_MEANINGS);
	if (!(flags & FLAG_HAS_MEANINGS))
		px_infer_meanings(arena->host, summary);
	px_expect_end(&cursor);
}
