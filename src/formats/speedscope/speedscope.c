/*
 * What a speedscope file means.  It has a unit but no event, so that is told from its writer:
 *
 *	py-spy			samples threads that run, so its times are CPU time, and do not follow a clock
 *	rbspy			samples whether or not a thread runs
 *	dotnet-trace	does too, and ends a stack in CPU_TIME if managed code was running
 *	others			events follow the wall clock, and samples are CPU time as in collapsed stacks
 */
#include "formats/format.h"

#include <math.h>

#include "core/recording.h"
#include "formats/frame_type.h"
#include "formats/speedscope/document.h"
#include "formats/speedscope/threads.h"

#define DOTNET_RUNNING PX_TEXT("CPU_TIME")
#define DOTNET_OUTSIDE PX_TEXT("UNMANAGED_CODE_TIME")

/* Counts that have fractions are kept in millionths. */
#define FINE_SCALE 1e6
#define FINE_UNIT PX_TEXT("count/1000000")

typedef struct reader
{
	speedscope_document file;
	const px_count_meaning *meaning;
	bool is_py_spy;
	bool is_dotnet;
	bool is_wall;
	bool has_fractions;
	uint32_t *frames;	 /* the builder's for each of the file's; PX_NONE until used */
	uint32_t running;	 /* DOTNET_RUNNING in the file's texts, or PX_NONE */
	uint32_t dotnet_cpu; /* its series */
} reader;

/* How the values of one profile become samples. */
typedef struct measure
{
	uint32_t series;
	uint32_t context;
	double scale;
	bool is_time;
	bool counts_samples;
} measure;

static px_text
text_of(const reader *from, uint32_t id)
{
	return px_dict_get(&from->file.texts, id);
}

static uint32_t
parent_of(const px_outline *outline, uint32_t node)
{
	return ((const reader *) outline)->file.calls.nodes[node].parent;
}

/* Outermost frames that have ids and the command line, and would keep runs from merging. */
static bool
is_heading(const reader *from, px_text name)
{
	if (from->is_py_spy)
		return px_text_starts_with(name, PX_TEXT("process "));
	return from->is_dotnet && (px_text_starts_with(name, PX_TEXT("Process64 ")) ||
							   px_text_starts_with(name, PX_TEXT("Process32 ")) ||
							   px_text_starts_with(name, PX_TEXT("Thread (")) ||
							   px_text_is(name, "Threads") || px_text_is(name, "(Non-Activities)"));
}

/* .NET's names are as in "System.Linq!System.Linq.Enumerable.Sum()". */
static uint32_t
add_frame(const reader *from, const speedscope_frame *written)
{
	px_builder *builder = from->file.outline.builder;
	px_text name = text_of(from, written->name);
	px_text path = text_of(from, written->file);
	px_text module = px_text_after_last(px_text_after_last(path, '/'), '\\');
	px_frame frame = {.type = px_source_frame_type(path)};

	px_spend(builder->arena->host, name.size + path.size, PX_PRICE_SCANNED_BYTE);
	if (from->is_dotnet && px_text_before(name, '!').size < name.size)
	{
		module = px_text_before(name, '!');
		frame.type = PX_FRAME_MANAGED;
	}
	else if (from->is_dotnet && px_text_equal(name, DOTNET_OUTSIDE))
		frame.type = PX_FRAME_MARKER;
	else if (frame.type == PX_FRAME_UNKNOWN)
		frame.type = px_named_frame_type(name);
	frame.name = px_builder_name(builder, name.size > 0 ? name : PX_TEXT("[unknown]"));
	frame.file = px_builder_name(builder, path);
	frame.module = px_builder_name(builder, module);
	return px_builder_frame(builder, &frame);
}

static uint32_t
place_node(px_outline *outline, uint32_t node, uint32_t caller)
{
	reader *from = (reader *) outline;
	const speedscope_frame *written;
	uint32_t place;

	if (node == PX_ROOT)
		return caller;
	place = from->file.calls.nodes[node].frame;
	written = &from->file.frames[place];
	if (written->name == from->running ||
		(caller == PX_ROOT && is_heading(from, text_of(from, written->name))))
		return caller;
	if (from->frames[place] == PX_NONE)
		from->frames[place] = add_frame(from, written);
	return px_tree_child(&outline->builder->tree, caller, from->frames[place], written->line);
}

static void
survey(reader *from)
{
	const speedscope_document *file = &from->file;
	px_summary *summary = &file->outline.builder->summary;
	px_text exporter = text_of(from, file->exporter);

	from->running = px_dict_find(&file->texts, DOTNET_RUNNING);
	from->is_dotnet =
		from->running != PX_NONE || px_dict_find(&file->texts, DOTNET_OUTSIDE) != PX_NONE;
	from->is_py_spy = px_text_starts_with(exporter, PX_TEXT("py-spy"));
	from->is_wall = from->is_dotnet || px_text_starts_with(exporter, PX_TEXT("rbspy"));
	summary->has_times = !from->is_py_spy;
	for (size_t i = 0; i < file->profile_count; i++)
	{
		const speedscope_profile *profile = &file->profiles[i];
		px_text unit = text_of(from, profile->unit);
		bool is_time = px_unit_nanoseconds(unit) != 0;
		bool is_count = !is_time && !px_text_is(unit, "bytes");

		px_poll(file->outline.walk.arena->host);
		if (is_count && unit.size > 0 && !px_text_is(unit, "none"))
			px_json_fail(&file->outline.walk, "The \"unit\" of profile %zu is not known.", i + 1);
		from->is_wall |= is_time && profile->is_evented;
		summary->has_times &= is_time;
		for (size_t row = profile->first; is_count && row < profile->first + profile->count; row++)
			from->has_fractions |= file->values[row] != floor(file->values[row]);
	}
}

static measure
measure_of(reader *from, const speedscope_profile *profile)
{
	px_builder *builder = from->file.outline.builder;
	px_text unit = text_of(from, profile->unit);
	px_text event = from->is_wall ? PX_TEXT("wall") : PX_TEXT("cpu");
	px_text thread = text_of(from, profile->name);
	px_buffer repaired = {from->file.outline.walk.arena};
	measure by = {.scale = (double) px_unit_nanoseconds(unit)};

	by.is_time = by.scale != 0;
	if (by.is_time)
		unit = PX_TEXT("nanoseconds");
	else if (px_text_is(unit, "bytes"))
	{
		event = unit;
		by.scale = 1;
	}
	else
	{
		by.counts_samples = !from->has_fractions;
		by.scale = by.counts_samples ? 1 : FINE_SCALE;
		unit = by.counts_samples ? PX_TEXT("samples") : FINE_UNIT;
	}
	if (from->meaning->event && from->meaning->event->size > 0 && !from->is_dotnet)
		event = px_repair(&repaired, *from->meaning->event);
	px_spend(builder->arena->host, PX_PRICE_ROW + thread.size + event.size, PX_PRICE_BYTE);
	by.series = px_recording_series(
		builder, event, unit,
		by.counts_samples && from->meaning->period_ns > 0 ? from->meaning->period_ns : 0, true);
	by.context = px_speedscope_thread(builder, thread);
	if (from->is_dotnet)
		from->dotnet_cpu = px_recording_series(builder, PX_TEXT("cpu"), unit, 0, false);
	px_buffer_free(&repaired);
	return by;
}

static int64_t
scaled(const reader *from, const measure *by, double value)
{
	return px_json_round(&from->file.outline.walk, value * by->scale);
}

/* "moment" is in the unit of the weight.  Only time can be part of the recording's range. */
static int64_t
note_moment(reader *from, int64_t moment)
{
	px_summary *summary = &from->file.outline.builder->summary;
	int64_t time_us = px_microseconds(moment);

	if (!summary->has_times)
		return 0;
	px_recording_cover(summary, time_us);
	return time_us;
}

static void
add_sample(reader *from, const measure *by, uint32_t node, int64_t moment, int64_t weight)
{
	speedscope_document *file = &from->file;
	px_sample sample = {note_moment(from, moment), by->counts_samples ? weight : 1, weight,
						.context = by->context};

	px_spend(file->outline.walk.arena->host, 1, PX_PRICE_ENTRY);
	sample.stack = px_outline_stack(&file->outline, node);
	px_builder_add_sample(file->outline.builder, by->series, &sample);
	if (node != PX_ROOT && file->frames[file->calls.nodes[node].frame].name == from->running)
		px_builder_add_sample(file->outline.builder, from->dotnet_cpu, &sample);
}

/* Samples lie end to end.  Frames that events leave open last until the profile's end. */
static void
add_profile(reader *from, const speedscope_profile *profile)
{
	const speedscope_document *file = &from->file;
	px_host *host = file->outline.walk.arena->host;
	measure by = measure_of(from, profile);
	int64_t moment = scaled(from, &by, profile->start);
	size_t end = profile->first + profile->count;

	note_moment(from, moment);
	for (size_t row = profile->first; row < end; row++)
	{
		int64_t weight = scaled(from, &by, file->values[row]);

		px_poll(host);
		if (profile->is_evented)
		{
			moment = weight;
			weight =
				scaled(from, &by, row + 1 < end ? file->values[row + 1] : profile->end) - moment;
			if (weight < 0 || file->stacks[row] == PX_ROOT)
				weight = 0;
		}
		if (weight > 0 || (by.is_time && !profile->is_evented))
			add_sample(from, &by, file->stacks[row], moment, weight);
		moment = px_add(host, moment, weight);
	}
	note_moment(from, moment);
	if (profile->end > profile->start)
		note_moment(from, scaled(from, &by, profile->end));
}

static int64_t
read_speedscope(px_builder *builder, px_arena *arena, px_bytes bytes,
				const px_parse_options *options)
{
	px_summary *summary = &builder->summary;
	reader from = {.meaning = &options->counts};
	px_outline *outline = &from.file.outline;

	px_speedscope_read(&from.file, arena, bytes);
	outline->builder = builder;
	outline->parent_of = parent_of;
	outline->place = place_node;
	px_outline_start(outline, from.file.calls.count);
	from.frames = px_alloc_unset(arena, from.file.frame_count);
	survey(&from);
	for (size_t i = 0; i < from.file.profile_count; i++)
		add_profile(&from, &from.file.profiles[i]);
	if (summary->started_us == PX_NO_TIME && options->counts.duration_us > 0)
		px_recording_set_duration(builder, options->counts.duration_us);
	return summary->ended_us - summary->started_us;
}

const px_format px_speedscope_format = {"speedscope", NULL, read_speedscope};
