/*
 * The text of "perf script".  A sample lasts until the next heading, so blank lines matter only in
 * a text that has no headings.  A line that is not understood is an error, lest weight be lost.
 */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/lines.h"
#include "formats/perf/events.h"
#include "formats/perf/stacks.h"

#define MALFORMED "malformed output of perf script"
#define HINT "Run \"perf script\" with its default fields, and save only its standard output."

/* --header stands between two of these, and repeats a command line that may have line breaks. */
#define HEADER_RULE "# ========"

/* "perf record --off-cpu" dates its sums at the end of time. */
#define OFF_CPU_TIME_US INT64_C(18446744069000000)

#define MAX_LINE_SIZE (1 << 20)

typedef struct reader
{
	px_arena *arena;
	px_builder *builder;
	px_lines lines;
	perf_events events;
	perf_stacks stacks;
	px_buffer command;
	perf_heading first;	  /* the other headings must have the fields that it has */
	perf_heading heading; /* of the open sample */
	bool has_headings;
	bool has_sample;
	bool is_open;
	bool is_in_record; /* one that is no sample, such as PERF_RECORD_MMAP */
	bool lacks_ids;
	bool has_libraries;
} reader;

static PX_NORETURN void
fail_line(const reader *from, px_text line, const char *fault)
{
	px_fail(from->arena->host, PX_MALFORMED, MALFORMED, HINT, "Line %zu, \"%s\", %s.",
			from->lines.number, px_quote(from->arena, px_trim_start(line)), fault);
}

/* The name of a thread may start as a comment does. */
static bool
is_comment(px_text line)
{
	perf_heading heading;

	if (!px_text_starts_with(line, PX_TEXT("# ")))
		return px_text_is(line, "#");
	heading = px_perf_read_heading(line, false);
	return !heading.has_id || heading.time_us == PX_NO_TIME ||
		   heading.command.size > PERF_MAX_COMMAND_SIZE;
}

/* The next line that is no comment.  "events" may be NULL. */
static bool
next_line(px_lines *lines, perf_events *events, px_text *line)
{
	bool is_in_header = false;

	while (px_next_line(lines, line))
	{
		if (events)
		{
			px_poll(events->builder->arena->host);
			px_spend(events->builder->arena->host, 1, PX_PRICE_LOOKUP);
			px_spend(events->builder->arena->host, is_in_header ? line->size : 0,
					 PX_PRICE_PARSED_BYTE);
		}
		if (px_text_is(*line, HEADER_RULE))
			is_in_header = !is_in_header;
		else if (is_comment(*line))
		{
			if (events && line->size <= MAX_LINE_SIZE)
				px_perf_read_comment(events, *line);
		}
		else if (!is_in_header || px_perf_read_heading(*line, false).time_us != PX_NO_TIME)
			return true;
	}
	return false;
}

static uint32_t
context_of(reader *from, const perf_heading *heading)
{
	px_pair labels[2];
	px_context context = {heading->tid, px_repair(&from->command, heading->command), labels};

	if (heading->cpu.size > 0 && heading->cpu.data[0] != '-')
		labels[context.label_count++] = (px_pair){PX_TEXT("cpu"), heading->cpu};
	if (heading->pid.size > 0)
		labels[context.label_count++] = (px_pair){PX_TEXT("pid"), heading->pid};
	return px_builder_context(from->builder, &context);
}

static int64_t
note_time(px_summary *summary, int64_t time_us)
{
	if (!summary->has_times)
		return 0;
	if (time_us >= OFF_CPU_TIME_US)
		time_us = summary->ended_us == PX_NO_TIME ? 0 : summary->ended_us;
	px_recording_cover(summary, time_us);
	return time_us;
}

/* The thread 0 is each processor's idle task, which also serves interrupts. */
static void
close_sample(reader *from)
{
	const perf_heading *heading = &from->heading;
	px_sample sample = {.samples = 1, .weight = heading->period >= 0 ? heading->period : 1};
	perf_frame frame;
	bool is_idle;

	if (!from->is_open)
		return;
	if (from->stacks.depth == 0 && px_perf_read_only_frame(heading->rest, &frame))
		px_perf_add_frame(&from->stacks, &frame);
	is_idle = (heading->has_id ? heading->tid == 0 : px_text_is(heading->command, "swapper")) &&
			  px_perf_is_halted(&from->stacks);
	px_spend(from->arena->host, 1, PX_PRICE_ROW);
	sample.time_us = note_time(&from->builder->summary, heading->time_us);
	sample.context = context_of(from, heading);
	sample.stack = px_perf_take_stack(&from->stacks);
	px_builder_add_sample(from->builder, px_perf_series(&from->events, heading, is_idle), &sample);
	from->is_open = false;
}

static void
open_sample(reader *from, const perf_heading *heading)
{
	px_summary *summary = &from->builder->summary;

	if (heading->event.size == 0 && from->events.described_count > 1)
		px_fail(
			from->arena->host, PX_MALFORMED, MALFORMED, HINT,
			"The header has %u events, and the sample on line %zu does not say which is its own.",
			from->events.described_count, from->lines.number);
	if (!from->has_sample)
	{
		from->first = *heading;
		summary->has_times = heading->time_us != PX_NO_TIME;
		summary->has_threads = heading->has_id || heading->command.size > 0;
	}
	from->heading = *heading;
	from->lacks_ids |= !heading->has_id;
	from->has_sample = from->is_open = true;
	from->is_in_record = false;
}

static bool
is_like(const perf_heading *heading, const perf_heading *first)
{
	if (first->time_us != PX_NO_TIME)
		return heading->time_us != PX_NO_TIME;
	return (heading->event.size > 0 || first->event.size == 0) &&
		   (heading->has_id || !first->has_id);
}

/* What the options --show-*-events add. */
static bool
read_record(reader *from, px_text text)
{
	px_summary *summary = &from->builder->summary;
	uint64_t count;

	text = px_trim_start(text);
	if (!px_take_prefix(&text, "PERF_RECORD_"))
		return false;
	if (px_take_prefix(&text, "LOST lost ") && px_text_to_number(text, &count) &&
		count <= INT64_MAX)
		summary->lost = px_add(from->arena->host, summary->lost, (int64_t) count);
	close_sample(from);
	from->is_in_record = true;
	return true;
}

static void
read_frame_line(reader *from, px_text line)
{
	perf_frame frame;

	if (from->is_in_record)
		return;
	if (!px_perf_read_frame(line, &frame))
		fail_line(from, line, "does not start with an address");
	if (from->has_libraries && frame.library.size == 0 && !frame.is_inlined &&
		from->lines.rest.size == 0)
		fail_line(from, line, "is cut short");
	from->has_libraries = frame.library.size > 0;
	if (!from->is_open)
	{
		perf_heading none = px_perf_read_heading(PX_EMPTY_TEXT, true);

		open_sample(from, &none);
	}
	px_perf_add_frame(&from->stacks, &frame);
}

/* A command is padded to 16 columns, so one of 14 letters is indented as a source line is. */
static bool
read_source_line(reader *from, px_text line, const perf_heading *heading)
{
	perf_frame frame;

	if (!from->is_open || !px_text_starts_with(line, PX_TEXT("  ")) ||
		heading->time_us != PX_NO_TIME || heading->rest.size > 0 || line.data[2] == ' ')
		return false;
	if (from->stacks.depth == 0 && px_perf_read_only_frame(from->heading.rest, &frame))
		px_perf_add_frame(&from->stacks, &frame);
	if (from->stacks.depth > 0)
		px_perf_add_source(&from->stacks, line);
	return from->stacks.depth > 0;
}

/* A frame whose tab an editor has made spaces of, or has dropped. */
static bool
is_spaced_frame(const reader *from, px_text line, const perf_heading *heading)
{
	bool is_timed = from->first.time_us != PX_NO_TIME;
	perf_frame frame;

	if (!from->is_open || heading->time_us != PX_NO_TIME || !px_perf_read_frame(line, &frame))
		return false;
	if (frame.library.size > 0)
		return is_timed ||
			   (line.data[0] == ' ' && from->has_headings && from->heading.rest.size == 0);
	return line.data[0] == ' ' && !is_like(heading, &from->first);
}

static void
read_unindented_line(reader *from, px_text line)
{
	perf_heading heading = px_perf_read_heading(line, from->lacks_ids);

	px_spend(from->arena->host, 1, PX_PRICE_ENTRY);
	px_spend(from->arena->host, line.size, PX_PRICE_PARSED_BYTE);
	if (read_record(from, line) || read_record(from, heading.rest))
		return;
	if (px_perf_is_trailer(line) && from->is_open && heading.time_us == PX_NO_TIME)
		return;
	if (is_spaced_frame(from, line, &heading))
		read_frame_line(from, line);
	else if (!read_source_line(from, line, &heading))
	{
		if (from->has_sample && !from->has_headings)
			fail_line(from, line, "starts a sample, but the frames above it have no such line");
		if (from->has_sample && !is_like(&heading, &from->first))
			fail_line(from, line, "is neither a sample nor a frame");
		close_sample(from);
		open_sample(from, &heading);
		from->has_headings = true;
	}
}

static int64_t
read_script(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	reader from = {arena, builder, px_lines_of(px_as_text(bytes)), .command = {arena}};
	px_text line;

	px_perf_events_init(&from.events, arena, builder);
	px_perf_stacks_init(&from.stacks, arena, builder);
	while (next_line(&from.lines, &from.events, &line))
	{
		px_check_ceiling(arena->host, "size of a line in bytes", line.size, MAX_LINE_SIZE);
		if (line.size == 0 && !from.has_headings)
			close_sample(&from);
		else if (line.size > 0 && line.data[0] == '\t')
		{
			px_spend(arena->host, 1, PX_PRICE_LOOKUP);
			read_frame_line(&from, line);
		}
		else if (line.size > 0)
			read_unindented_line(&from, line);
	}
	close_sample(&from);
	if (!from.has_sample)
		px_fail(arena->host, PX_MALFORMED, MALFORMED, HINT,
				"The text ends at line %zu without a sample.", from.lines.number);
	return builder->summary.ended_us - builder->summary.started_us;
}

static bool
is_frame_line(px_text line)
{
	perf_frame frame;

	return px_is_space(line.data[0]) && px_perf_read_frame(line, &frame) &&
		   (frame.library.size > 0 ||
			(line.data[0] == '\t' && frame.address.data + frame.address.size == line.data + 17));
}

/* Without call chains.  A name alone could be a table's, so perf's time or columns must show too.
 */
static bool
ends_in_frame(px_text line, const perf_heading *heading)
{
	px_text command = heading->command;
	perf_frame frame;

	if (!px_perf_read_only_frame(heading->rest, &frame))
		return false;
	return frame.library.size > 0 ||
		   (frame.symbol.size > 0 &&
			(heading->time_us != PX_NO_TIME ||
			 (line.data[0] == ' ' &&
			  command.data + command.size - line.data == PERF_MAX_COMMAND_SIZE + 1)));
}

/* A first line with too few fields to be sure of must be followed by a frame. */
static bool
detect_script(px_bytes bytes)
{
	px_lines lines = px_first_lines(px_as_text(bytes));
	int seen = 0;
	px_text line;

	while (seen < 2 && next_line(&lines, NULL, &line))
	{
		perf_heading heading;

		if (line.size == 0)
			continue;
		heading = px_perf_read_heading(line, false);
		if (is_frame_line(line) || ends_in_frame(line, &heading) ||
			(heading.has_id && heading.time_us != PX_NO_TIME &&
			 (heading.event.size > 0 ||
			  px_text_starts_with(heading.rest, PX_TEXT(" PERF_RECORD_")))))
			return true;
		seen++;
	}
	return false;
}

const px_format px_perf_script_format = {"perf-script", detect_script, read_script};
