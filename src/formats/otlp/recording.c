/*
 * A Profile has one sample type, so a converted pprof is several with equal samples.  Those are put
 * side by side again, and then the rules of pprof say what the values mean and how many samples
 * they stand for.
 */
#include "formats/otlp/recording.h"

#include "core/base/sort.h"
#include "formats/otlp/contexts.h"
#include "formats/otlp/events.h"
#include "formats/otlp/stacks.h"
#include "formats/pprof/contents.h"

#define MAX_TYPES 16

/* A profile, with a row for each of its values or timestamps. */
typedef struct column
{
	const otlp_profile *profile;
	px_sample *rows;
	uint32_t count;
} column;

typedef struct reader
{
	px_arena *arena;
	px_builder *builder;
	const otlp_choice *choice;
	otlp_stacks *stacks;
	otlp_contexts contexts;
	otlp_sample_reader samples;
	px_map readings;	/* the moments and resources at which each series was read */
	int64_t *starts_us; /* these two by chosen profile */
	int64_t *ends_us;
} reader;

static void
add_rows(reader *from, column *into, const otlp_sample *sample)
{
	const otlp_numbers *values = sample->values;
	const otlp_numbers *times = sample->times_ns;
	uint32_t count = times->count > 0 ? times->count : values->count;
	px_sample row = {
		.time_us = from->builder->summary.has_times ? into->profile->started_us : 0,
		.weight = 1,
		.stack = px_otlp_stack(from->stacks, sample->stack),
	};

	row.context = px_otlp_context(&from->contexts, into->profile, sample);
	px_spend(from->arena->host, count, PX_PRICE_ENTRY);
	px_check_ceiling(from->arena->host, "number of samples", (uint64_t) into->count + count,
					 PX_MAX_ROWS);
	into->rows = px_reserve(from->arena, into->rows, into->count + count, sizeof(px_sample));
	for (uint32_t i = 0; i < count; i++)
	{
		px_poll(from->arena->host);
		if (times->count > 0)
			row.time_us = (int64_t) (times->items[i] / 1000);
		if (values->count > 0)
			row.weight = (int64_t) values->items[i];
		into->rows[into->count++] = row;
	}
}

/* A level may start with its process, and was then taken at its end. */
static void
note_range(reader *from, uint32_t place, const column *read)
{
	const otlp_profile *profile = read->profile;
	int64_t start_us = profile->started_us;
	int64_t end_us = start_us + profile->duration_us;

	if (start_us == 0 && profile->has_times)
	{
		start_us = INT64_MAX;
		for (uint32_t i = 0; i < read->count; i++)
		{
			start_us = read->rows[i].time_us < start_us ? read->rows[i].time_us : start_us;
			end_us = read->rows[i].time_us > end_us ? read->rows[i].time_us : end_us;
		}
	}
	from->starts_us[place] = px_event_nature(profile->type.key) == PX_LEVEL ? end_us : start_us;
	from->ends_us[place] = end_us;
}

static column
read_column(reader *from, uint32_t place)
{
	column read = {&from->choice->request->profiles[from->choice->profiles[place]]};
	px_cursor samples = read.profile->bytes;
	px_cursor bytes;

	px_spend(from->arena->host, 8, PX_PRICE_ROW);
	while (px_otlp_next_part(&samples, OTLP_SAMPLES_FIELD, &bytes))
	{
		otlp_sample sample = px_otlp_read_sample(&from->samples, bytes, from->choice->layout);

		add_rows(from, &read, &sample);
	}
	note_range(from, place, &read);
	return read;
}

static bool
are_of_one_pprof(const column *columns, uint32_t count, const column *next)
{
	const otlp_profile *a = columns[0].profile;
	const otlp_profile *b = next->profile;

	if (count == MAX_TYPES || a->resource != b->resource || a->has_times || b->has_times ||
		a->started_us != b->started_us || a->duration_us != b->duration_us ||
		a->period != b->period || columns[0].count != next->count)
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (px_text_equal(columns[i].profile->type.key, b->type.key))
			return false;
	for (uint32_t i = 0; i < next->count; i++)
		if (columns[0].rows[i].stack != next->rows[i].stack ||
			columns[0].rows[i].context != next->rows[i].context)
			return false;
	return true;
}

static pprof_contents
side_by_side(reader *from, px_arena *scratch, const column *columns, uint32_t count)
{
	const otlp_profile *first = columns[0].profile;
	pprof_contents file = {
		scratch,
		from->builder,
		px_alloc(scratch, count, sizeof(pprof_type)),
		count,
		px_alloc(scratch, columns[0].count, sizeof(pprof_row)),
		px_alloc(scratch, (size_t) columns[0].count * count, sizeof(int64_t)),
		columns[0].count,
		first->period_type.key,
		px_otlp_period_ns(first),
		first->duration_us,
	};

	for (uint32_t type = 0; type < count; type++)
	{
		file.types[type] = (pprof_type){px_otlp_describe_event(columns[type].profile, count == 1)};
		for (uint32_t i = 0; i < file.row_count; i++)
		{
			const px_sample *row = &columns[type].rows[i];

			px_poll(scratch->host);
			file.rows[i] = (pprof_row){row->stack, row->context};
			file.values[(size_t) i * count + type] = row->weight;
		}
	}
	return file;
}

static void
find_meanings(pprof_contents *file, const column *columns)
{
	px_sender_word word = {PX_SINCE_LAST_UPLOAD};
	bool looks_at_tree = px_text_is(file->period_type, "block");

	for (uint32_t type = 0; type < file->type_count; type++)
		if (px_otlp_may_be_running_total(columns[type].profile))
			word.counting = columns[type].profile->counting;
	if (looks_at_tree || word.counting == PX_COUNTING_UNSAID)
		px_spend(file->arena->host, file->builder->tree.count, PX_PRICE_ITEM);
	px_pprof_find_meanings(file, &word);
	px_pprof_find_counts(file);
}

/* Levels and running totals do not add up, so each reading of one counts as a recording. */
static uint32_t
series_of(reader *from, px_series key, const otlp_profile *profile)
{
	px_builder *builder = from->builder;
	uint32_t series;
	px_series *made;

	if (key.kind != PX_KIND_OTHER && profile->is_outranked)
		key.role = PX_FOR_NAME_ONLY;
	key.stands_for_kind = key.kind != PX_KIND_OTHER && key.role != PX_FOR_NAME_ONLY;
	series = px_builder_series(builder, &key);
	made = &builder->states[series].series;
	if (key.nature != PX_FLOW)
	{
		uint32_t fresh = from->readings.count;
		uint32_t reading = px_map_add(&from->readings, profile->started_us + profile->duration_us,
									  profile->resource, fresh);

		/* No resource has this number. */
		fresh = from->readings.count;
		made->recordings +=
			px_map_add(&from->readings, (uint64_t) reading << 32 | series, PX_NONE, fresh) == fresh;
	}
	return series;
}

static void
add_columns(reader *from, column *columns, uint32_t count)
{
	px_arena scratch = {from->arena->host};
	pprof_contents file = side_by_side(from, &scratch, columns, count);
	px_summary *summary = &from->builder->summary;

	find_meanings(&file, columns);
	if (summary->default_event.size == 0)
		summary->default_event =
			px_text_copy(from->builder->arena, file.types[count - 1].series.event);
	for (uint32_t type = 0; type < count; type++)
	{
		uint32_t series = series_of(from, file.types[type].series, columns[type].profile);
		px_sample *rows = columns[type].rows;
		uint32_t kept = 0;

		for (uint32_t i = 0; i < columns[type].count; i++)
		{
			px_poll(scratch.host);
			rows[kept] = rows[i];
			rows[kept].samples = px_pprof_samples(&file, i, type);
			kept += rows[kept].weight != 0 || rows[kept].samples != 0;
			if (kept == PX_SAMPLE_BATCH || i + 1 == columns[type].count)
			{
				px_builder_add_samples(from->builder, series, rows, kept);
				kept = 0;
			}
		}
		px_free(from->arena, rows);
	}
	px_arena_reset(&scratch);
}

/* Returns the time that any profile covers: processes run side by side, and chunks in turn. */
static int64_t
set_range(reader *from)
{
	px_summary *summary = &from->builder->summary;
	px_sort_item *items = px_alloc(from->arena, from->choice->count, sizeof(px_sort_item));
	int64_t covered_us = 0;
	uint32_t count = 0;

	for (uint32_t i = 0; i < from->choice->count; i++)
		if (from->ends_us[i] > 0)
			items[count++] = (px_sort_item){(uint64_t) from->starts_us[i], i};
	px_sort(from->arena, items, count, NULL, NULL);
	if (count > 0)
		summary->started_us = summary->ended_us = from->starts_us[items[0].id];
	for (uint32_t i = 0; i < count; i++)
	{
		int64_t start_us = from->starts_us[items[i].id];
		int64_t end_us = from->ends_us[items[i].id];

		if (end_us < summary->ended_us)
			continue;
		covered_us += end_us - (start_us > summary->ended_us ? start_us : summary->ended_us);
		summary->ended_us = end_us;
	}
	return covered_us;
}

int64_t
px_otlp_read_recording(px_builder *builder, const otlp_choice *choice)
{
	px_arena arena = {builder->arena->host};
	reader from = {&arena, builder, choice,
				   px_otlp_stacks_create(&arena, &choice->request->dictionary, builder)};
	column columns[MAX_TYPES];
	uint32_t count = 0;
	int64_t duration_us;

	px_otlp_contexts_init(&from.contexts, &arena, choice->request, builder, choice->keeps_resource);
	px_otlp_sample_reader_init(&from.samples, &arena);
	px_map_init(&from.readings, &arena);
	from.starts_us = px_alloc(&arena, choice->count, sizeof(int64_t));
	from.ends_us = px_alloc(&arena, choice->count, sizeof(int64_t));
	builder->summary.has_times = builder->summary.has_threads = false;
	for (uint32_t i = 0; i < choice->count; i++)
		builder->summary.has_times |= choice->request->profiles[choice->profiles[i]].has_times;

	for (uint32_t i = 0; i < choice->count; i++)
	{
		column next = read_column(&from, i);

		if (count > 0 && !are_of_one_pprof(columns, count, &next))
		{
			add_columns(&from, columns, count);
			count = 0;
		}
		columns[count++] = next;
	}
	if (count > 0)
		add_columns(&from, columns, count);
	duration_us = set_range(&from);
	px_arena_reset(&arena);
	return duration_us;
}
