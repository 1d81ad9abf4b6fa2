/*
 * A HIPERF_PB_ report: the magic, a u16 version, then records, each a u32 size and a message, up
 * to a size of 0.  Threads are renamed after their samples have begun, so one pass reads the
 * tables and a second the samples.
 *
 * Android's SIMPLEPERF has the same framing and field numbers, with its tables after the samples.
 */
#include "formats/format.h"

#include <stdio.h>

#include "core/recording.h"
#include "formats/hiperf/off_cpu.h"
#include "formats/hiperf/stacks.h"

#define VERSION 1

typedef struct dialect
{
	const char *magic;
	const char *malformed;
	const char *unsupported;
	const char *conversion_hint;
	const char *subject_key; /* the metadata key for what Info says was recorded */
} dialect;

static const dialect hiperf = {
	"HIPERF_PB_",
	"malformed hiperf report",
	"hiperf report's version is not supported",
	"Convert the recording again with \"hiperf report --proto\" of OpenHarmony 3 to 6.",
	"workload_cmd",
};

static const dialect simpleperf = {
	"SIMPLEPERF",
	"malformed simpleperf report",
	"simpleperf report's version is not supported",
	"Convert the recording again with \"simpleperf report-sample --protobuf --show-callchain\".",
	"app_package",
};

enum
{
	SAMPLE_FIELD = 1,
	TOTALS_FIELD,
	FILE_FIELD,
	THREAD_FIELD,
	INFO_FIELD,
	SWITCH_FIELD, /* simpleperf's alone */
};

typedef struct thread
{
	px_text name;
	bool has_pid;
	uint32_t pid;
	uint32_t context; /* PX_NONE until its first sample */
} thread;

typedef struct report
{
	px_arena *arena;
	px_builder *builder;
	hiperf_symbols *symbols;
	px_bytes *samples;
	size_t sample_count;
	const Hiperf__Info *info;
	px_map series_of_event;
	thread *threads;
	px_map thread_of_tid;
	hiperf_switches switches;
	uint32_t switch_series;
	px_buffer scratch;
} report;

static thread *
find_thread(report *from, uint32_t tid)
{
	uint32_t fresh = from->thread_of_tid.count;
	uint32_t place = px_map_add(&from->thread_of_tid, tid, 0, fresh);

	if (place == fresh)
	{
		from->threads = px_reserve(from->arena, from->threads, fresh + 1, sizeof(thread));
		from->threads[fresh] = (thread){.context = PX_NONE};
	}
	return &from->threads[place];
}

/* A thread is announced many times, at first often without a name.  The last name counts. */
static void
read_thread(report *from, px_cursor message)
{
	px_arena scratch = {from->arena->host};
	const Hiperf__Thread *record =
		px_unpack_message(&scratch, &hiperf__thread__descriptor, message);
	thread *known = find_thread(from, record->tid);

	if (record->name.len > 0)
	{
		px_free(from->arena, (char *) known->name.data);
		known->name = px_text_copy(from->arena, px_message_text(&from->scratch, record->name));
	}
	if (record->has_pid)
	{
		known->has_pid = true;
		known->pid = record->pid;
	}
	px_arena_reset(&scratch);
}

static int64_t
to_signed(px_host *host, uint64_t count)
{
	if (count > INT64_MAX)
		px_fail_overflow(host);
	return (int64_t) count;
}

static void
read_totals(report *from, px_cursor message)
{
	px_arena scratch = {from->arena->host};
	const Hiperf__Totals *totals =
		px_unpack_message(&scratch, &hiperf__totals__descriptor, message);
	px_summary *summary = &from->builder->summary;

	summary->lost = px_add(scratch.host, summary->lost, to_signed(scratch.host, totals->lost));
	px_arena_reset(&scratch);
}

static void
read_record(report *from, px_cursor record)
{
	while (px_left(&record) > 0)
	{
		uint64_t tag = px_read_tag(&record);

		px_poll(from->arena->host);
		if (tag == PX_TAG(SAMPLE_FIELD, LENGTH_PREFIXED))
		{
			px_cursor sample = px_read_delimited(&record);

			from->samples =
				px_reserve(from->arena, from->samples, from->sample_count + 1, sizeof(px_bytes));
			from->samples[from->sample_count++] = (px_bytes){sample.at, px_left(&sample)};
		}
		else if (tag == PX_TAG(TOTALS_FIELD, LENGTH_PREFIXED))
			read_totals(from, px_read_delimited(&record));
		else if (tag == PX_TAG(FILE_FIELD, LENGTH_PREFIXED))
			px_hiperf_add_file(from->symbols,
							   px_unpack_message(from->arena, &hiperf__file__descriptor,
												 px_read_delimited(&record)));
		else if (tag == PX_TAG(THREAD_FIELD, LENGTH_PREFIXED))
			read_thread(from, px_read_delimited(&record));
		else if (tag == PX_TAG(INFO_FIELD, LENGTH_PREFIXED))
			from->info = px_unpack_message(from->arena, &hiperf__info__descriptor,
										   px_read_delimited(&record));
		else if (tag == PX_TAG(SWITCH_FIELD, LENGTH_PREFIXED))
			px_hiperf_read_switch(&from->switches, px_read_delimited(&record));
		else
			record.at = px_skip_field(record, tag, INFO_FIELD);
	}
}

static void
read_tables(report *from, px_cursor file, const dialect *writer)
{
	px_text magic = px_text_of(writer->magic);
	uint64_t version;

	if (!px_text_equal(px_as_text(px_read_bytes(&file, magic.size)), magic))
		px_malformed(file.input, file.input->bytes.data, "the magic number is wrong");
	version = px_read_little_endian(&file, 2);
	if (version != VERSION)
		px_fail(from->arena->host, PX_UNSUPPORTED, writer->unsupported, writer->conversion_hint,
				"The report has version %" PRIu64 "; only version %d is read.", version, VERSION);
	for (uint64_t size; (size = px_read_little_endian(&file, 4)) != 0;)
		read_record(from, px_read_part(&file, size));
	px_expect_end(&file);
}

static uint32_t
series_of(report *from, uint32_t event)
{
	uint32_t series = px_map_get(&from->series_of_event, event, 0);
	size_t event_count = from->info ? from->info->n_events : 0;
	px_text name = PX_EMPTY_TEXT;

	if (series != PX_NONE)
		return series;
	if (event < event_count)
		name = px_message_text(&from->scratch, from->info->events[event]);
	if (name.size == 0)
	{
		from->scratch.size = 0;
		px_put_format(&from->scratch, "event %u", event);
		name = px_buffer_text(&from->scratch);
	}
	series = px_recording_series(from->builder, name,
								 px_event_is_perf_clock(name) ? PX_TEXT("nanoseconds")
															  : PX_TEXT("count"),
								 0, event_count == 1);
	if (px_text_equal(name, HIPERF_SWITCH_EVENT))
		from->switch_series = series;
	return px_map_add(&from->series_of_event, event, 0, series);
}

static uint32_t
context_of(report *from, uint32_t tid)
{
	thread *known = find_thread(from, tid);
	char pid[16];
	char fallback[16] = "swapper";
	px_pair label = {PX_TEXT("pid")};

	if (known->context != PX_NONE)
		return known->context;
	label.value = (px_text){pid, snprintf(pid, sizeof(pid), "%u", known->pid)};
	if (tid != 0)
		snprintf(fallback, sizeof(fallback), "tid %u", tid);
	known->context = px_builder_context(
		from->builder, &(px_context){tid, known->name.size > 0 ? known->name : px_text_of(fallback),
									 &label, known->has_pid});
	return known->context;
}

/* Times count from about when the device booted, and are not always in order. */
static void
read_samples(report *from, px_cursor file)
{
	px_summary *summary = &from->builder->summary;
	hiperf_stacks stacks = {from->arena, from->builder, from->symbols, file};
	hiperf_sample record = {0};

	for (size_t i = 0; i < from->sample_count; i++)
	{
		px_sample sample = {.samples = 1};
		uint32_t series;

		px_poll(from->arena->host);
		px_hiperf_read_sample(from->arena, px_cursor_over(file, from->samples[i]), &record);
		sample.time_us = (int64_t) (record.time_ns / 1000);
		sample.weight = to_signed(from->arena->host, record.weight);
		sample.stack = px_hiperf_stack(&stacks, &record);
		sample.context = context_of(from, record.tid);
		series = series_of(from, record.event);
		px_builder_add_sample(from->builder, series, &sample);
		if (series == from->switch_series)
			px_hiperf_note_departure(&from->switches, record.time_ns, record.tid, &sample);
		px_recording_cover(summary, sample.time_us);
	}
}

static int64_t
read_report(px_builder *builder, px_arena *arena, px_bytes bytes, const dialect *writer)
{
	px_input input = {arena->host, writer->malformed, PX_MALFORMED, bytes};
	report from = {arena,
				   builder,
				   px_hiperf_symbols_create(arena, builder),
				   .switches = {arena},
				   .switch_series = PX_NONE,
				   .scratch = {arena}};

	px_map_init(&from.series_of_event, arena);
	px_map_init(&from.thread_of_tid, arena);
	read_tables(&from, px_cursor_of(&input), writer);
	read_samples(&from, px_cursor_of(&input));
	px_hiperf_add_waits(&from.switches, builder);
	if (from.info)
		px_builder_metadata(builder, px_text_of(writer->subject_key),
							px_message_text(&from.scratch, from.info->workload));
	return builder->summary.ended_us - builder->summary.started_us;
}

static bool
detect_hiperf(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), px_text_of(hiperf.magic));
}

static int64_t
read_hiperf(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	return read_report(builder, arena, bytes, &hiperf);
}

static bool
detect_simpleperf(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), px_text_of(simpleperf.magic));
}

static int64_t
read_simpleperf(px_builder *builder, px_arena *arena, px_bytes bytes,
				const px_parse_options *options)
{
	return read_report(builder, arena, bytes, &simpleperf);
}

const px_format px_hiperf_format = {"hiperf", detect_hiperf, read_hiperf};
const px_format px_simpleperf_format = {"simpleperf", detect_simpleperf, read_simpleperf};
