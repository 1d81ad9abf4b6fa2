/*
 * A pprof profile: each sample type is an event, and each sample a stack with labels and a value
 * for every type.  Samples have neither times nor threads.
 *
 * drop_frames and keep_frames are ignored.  They change no total, and they are regular expressions,
 * which are never taken from an upload.
 */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/pprof/locations.h"
#include "formats/pprof/notes.h"
#include "formats/pprof/type_names.h"

typedef struct reader
{
	px_arena *arena;
	px_builder *builder;
	pprof_contents file;
	pprof_tables tables;
	pprof_locations *locations;
	uint32_t unlabelled; /* the context; PX_NONE until it is used */
} reader;

/* Its name and its unit. */
static px_pair
read_type(reader *from, pprof_field field, uint32_t place)
{
	px_cursor bytes = px_pprof_record(&from->tables, field, place);
	const Pprof__ValueType *type =
		px_unpack_message(from->arena, &pprof__value_type__descriptor, bytes);
	px_text name = px_pprof_text(&from->tables, type->name_text, bytes.at);
	px_text unit = px_pprof_text(&from->tables, type->unit_text, bytes.at);

	return (px_pair){name.size > 0 ? name : PX_TEXT("samples"),
					 unit.size > 0 ? unit : PX_TEXT("count")};
}

static void
read_period(reader *from)
{
	uint32_t type_count = from->tables.fields[PPROF_PERIOD_TYPE].count;
	int64_t period = from->tables.fields[PPROF_PERIOD].number;
	px_pair type = {PX_EMPTY_TEXT, PX_EMPTY_TEXT};

	if (type_count > 0)
		type = read_type(from, PPROF_PERIOD_TYPE, type_count - 1);
	from->file.period_type = type.key;
	if (period > 0 && !__builtin_mul_overflow(period, px_unit_nanoseconds(type.value), &period))
		from->file.period_ns = period;
}

static void
read_types(reader *from)
{
	uint32_t count = from->tables.fields[PPROF_SAMPLE_TYPES].count;
	pprof_type_names names;

	if (count == 0)
		px_malformed(from->tables.file.input, from->tables.file.end,
					 "the profile ends without a sample type");
	px_check_ceiling(from->arena->host, "number of event series", count, PX_MAX_SERIES);
	px_pprof_type_names_init(&names, from->arena);
	from->file.types = px_alloc(from->arena, count, sizeof(pprof_type));
	from->file.type_count = count;
	for (uint32_t i = 0; i < count; i++)
	{
		px_pair type = read_type(from, PPROF_SAMPLE_TYPES, i);

		from->file.types[i] = (pprof_type){
			px_describe_event(px_pprof_distinct_name(&names, type.key), type.value, 0, count == 1)};
	}
}

static px_text
default_event(reader *from)
{
	const pprof_contents *file = &from->file;
	px_text named = px_pprof_text(&from->tables, from->tables.fields[PPROF_DEFAULT_TYPE].number,
								  from->tables.file.at);

	for (uint32_t i = 0; i < file->type_count; i++)
		if (px_text_equal(file->types[i].series.event, named))
			return named;
	return file->types[file->type_count - 1].series.event;
}

/* As in pprof, a label with no string, no number and no unit is no label. */
static uint32_t
labelled_context(reader *from, px_arena *scratch, const Pprof__Sample *record, const uint8_t *start)
{
	px_pair *labels = px_alloc(scratch, record->n_labels, sizeof(px_pair));
	uint32_t count = 0;

	for (size_t i = 0; i < record->n_labels; i++)
	{
		const Pprof__Label *label = record->labels[i];
		px_text key = px_pprof_text(&from->tables, label->key_text, start);
		px_buffer number = {scratch};

		px_poll(scratch->host);
		if (label->value_text != 0)
			labels[count++] =
				(px_pair){key, px_pprof_text(&from->tables, label->value_text, start)};
		else if (label->number != 0 || label->unit_text != 0)
		{
			px_put_format(&number, "%" PRId64, label->number);
			labels[count++] = (px_pair){key, px_buffer_text(&number)};
		}
	}
	count = px_order_labels(scratch, labels, count);
	return px_builder_context(from->builder,
							  &(px_context){PX_NO_THREAD, PX_EMPTY_TEXT, labels, count});
}

static uint32_t
unlabelled_context(reader *from)
{
	if (from->unlabelled == PX_NONE)
		from->unlabelled =
			px_builder_context(from->builder, &(px_context){PX_NO_THREAD, PX_EMPTY_TEXT});
	return from->unlabelled;
}

static void
read_sample(reader *from, px_cursor bytes)
{
	pprof_contents *file = &from->file;
	px_arena scratch = {from->arena->host};
	const Pprof__Sample *record = px_unpack_message(&scratch, &pprof__sample__descriptor, bytes);
	pprof_row *row = &file->rows[file->row_count];
	size_t first_value = (size_t) file->row_count++ * file->type_count;

	if (record->n_values != file->type_count)
		px_malformed(bytes.input, bytes.at, "a sample has %zu values for %u sample types",
					 record->n_values, file->type_count);
	row->node =
		px_pprof_stack(from->locations, record->location_ids, record->n_location_ids, bytes.at);
	row->context = record->n_labels > 0 ? labelled_context(from, &scratch, record, bytes.at)
										: unlabelled_context(from);

	/* Each value goes to the columns of another series. */
	px_spend(from->arena->host, file->type_count, PX_PRICE_ROW);
	file->values =
		px_reserve(from->arena, file->values, first_value + file->type_count, sizeof(int64_t));
	memcpy(&file->values[first_value], record->values, file->type_count * sizeof(int64_t));
	px_arena_reset(&scratch);
}

static void
add_type(const pprof_contents *file, uint32_t type)
{
	uint32_t series = px_builder_series(file->builder, &file->types[type].series);
	px_sample batch[PX_SAMPLE_BATCH];
	uint32_t count = 0;

	for (uint32_t row = 0; row < file->row_count; row++)
	{
		px_poll(file->arena->host);
		batch[count] = (px_sample){.samples = px_pprof_samples(file, row, type),
								   .weight = px_pprof_value(file, row, type),
								   .stack = file->rows[row].node,
								   .context = file->rows[row].context};
		count += batch[count].weight != 0 || batch[count].samples != 0;
		if (count == PX_SAMPLE_BATCH)
		{
			px_builder_add_samples(file->builder, series, batch, count);
			count = 0;
		}
	}
	px_builder_add_samples(file->builder, series, batch, count);
}

/* Returns the duration.  Either figure may be missing or nonsense. */
static int64_t
read_range(reader *from, int64_t stated_duration_us)
{
	px_summary *summary = &from->builder->summary;
	int64_t started_ns = from->tables.fields[PPROF_STARTED].number;
	int64_t duration_ns = from->tables.fields[PPROF_DURATION].number;
	int64_t duration_us;

	from->file.duration_us = duration_ns > 0 ? px_microseconds(duration_ns) : 0;
	duration_us = from->file.duration_us > 0 ? from->file.duration_us : stated_duration_us;
	px_check_ceiling(from->arena->host, "duration in microseconds", duration_us,
					 PX_MAX_TIME_US / 2);
	if (started_ns != 0 || duration_us > 0)
	{
		summary->started_us = px_microseconds(started_ns);
		summary->ended_us = summary->started_us + duration_us;
	}
	return duration_us;
}

static int64_t
read_pprof(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	px_input input = {arena->host, "malformed pprof profile", PX_MALFORMED, bytes};
	reader from = {arena, builder, {arena, builder}, .unlabelled = PX_NONE};
	const pprof_table *samples = &from.tables.fields[PPROF_SAMPLES];
	int64_t duration_us;

	builder->summary.has_times = builder->summary.has_threads = false;
	px_pprof_read_tables(&from.tables, arena, &input);
	read_types(&from);
	read_period(&from);
	duration_us = read_range(&from, options->counts.duration_us);
	builder->summary.default_event = px_text_copy(builder->arena, default_event(&from));
	from.locations = px_pprof_read_locations(&from.tables, builder);
	from.file.rows = px_alloc(arena, samples->count, sizeof(pprof_row));
	for (uint32_t i = 0; i < samples->count; i++)
		read_sample(&from, px_pprof_record(&from.tables, PPROF_SAMPLES, i));

	px_pprof_find_meanings(&from.file, &options->sender);
	px_pprof_find_counts(&from.file);
	px_pprof_read_notes(&from.file, &from.tables);
	for (uint32_t type = 0; type < from.file.type_count; type++)
	{
		px_series *series = &from.file.types[type].series;

		if (options->adds_totals && series->nature == PX_RUNNING_TOTAL)
			series->nature = PX_FLOW;
		add_type(&from.file, type);
	}
	return duration_us;
}

const px_format px_pprof_format = {"pprof", px_pprof_detect, read_pprof};
