/* Unwraps the bytes, picks their reader, and writes what it built. */
#include "formats/parse.h"

#include "core/recording.h"
#include "core/write.h"
#include "formats/foreign.h"
#include "formats/format.h"
#include "formats/json/detect.h"
#include "formats/lines.h"
#include "formats/lookalikes.h"
#include "formats/unwrap.h"
#include "formats/utf16.h"

/* In the order in which they are tried.  Those from "alloc" on have no magic number. */
static const px_format *const formats[] = {
	&px_jfr_format,		   &px_hiperf_format,	   &px_simpleperf_format, &px_hprof_format,
	&px_alloc_format,	   &px_otlp_format,		   &px_pprof_format,	  &px_perf_script_format,
	&px_cpuprofile_format, &px_heapprofile_format, &px_speedscope_format, &px_collapsed_format,
	&px_lines_format,
};

static const char *
list_formats(px_arena *arena)
{
	px_buffer list = {arena};

	for (size_t i = 0; i < px_lengthof(formats); i++)
		px_put_format(&list, "%s %s", i == 0 ? "The formats are" : ",", formats[i]->name);
	px_put(&list, ".", 2);
	return (const char *) list.data;
}

static const px_format *
format_named(px_arena *arena, px_text name)
{
	for (size_t i = 0; i < px_lengthof(formats); i++)
		if (px_text_equal_any_case(name, px_text_of(formats[i]->name)))
			return formats[i];
	px_fail(arena->host, PX_BAD_ARGUMENT, "unknown profile format", list_formats(arena),
			"There is no format \"%s\".", px_text_copy(arena, name).data);
}

static PX_NORETURN void
fail_unknown(px_arena *arena, px_text text)
{
	px_lines lines = px_first_lines(px_text_body(text));
	px_text line;

	if (!px_next_line(&lines, &line))
		px_fail(arena->host, PX_MALFORMED, PX_UNKNOWN_FORMAT, list_formats(arena),
				"It has only blank lines and comments, with no line of data.");
	if (!px_starts_as_text(text))
		px_fail(arena->host, PX_MALFORMED, PX_UNKNOWN_FORMAT, list_formats(arena),
				"At byte 0, it is binary data of another kind, or is damaged.");
	px_fail(arena->host, PX_MALFORMED, PX_UNKNOWN_FORMAT, list_formats(arena),
			"It is text that starts with \"%s\", at line %zu.", px_quote(arena, line),
			lines.number);
}

static const px_format *
detect_format(px_arena *arena, px_bytes bytes)
{
	const px_format *format = px_detect_json(arena, bytes);

	for (size_t i = 0; format == NULL && i < px_lengthof(formats); i++)
		if (formats[i]->detect && formats[i]->detect(bytes))
			format = formats[i];
	if (format == NULL || format == &px_collapsed_format)
		px_refuse_lookalikes(arena, px_as_text(bytes));
	if (format == NULL)
		fail_unknown(arena, px_as_text(bytes));
	return format;
}

/* Replaces the data by what its reader is to see. */
static const px_format *
open_file(px_arena *reading, px_bytes *data, const px_text *format_name)
{
	const px_format *format = format_name ? format_named(reading, *format_name) : NULL;

	*data = px_unwrap(reading, *data);
	px_refuse_foreign(reading->host, *data);
	*data = px_utf16_to_utf8(reading, *data);
	if (data->size == 0)
		px_fail(reading->host, PX_MALFORMED, "recording is empty", NULL, "The input has no bytes.");
	px_spend(reading->host, data->size, PX_PRICE_SCANNED_BYTE);
	return format ? format : detect_format(reading, *data);
}

/* Empties "reading" as soon as it can. */
static px_bytes
read_file(px_arena *arena, px_arena *reading, const px_format *format, px_bytes data,
		  const px_parse_options *options)
{
	px_arena building = {arena->host};
	px_builder *builder = px_builder_create(&building, true);
	px_bytes value;

	builder->summary.format = px_text_of(format->name);
	px_recording_finish(builder, format->read(builder, reading, data, options));
	px_arena_reset(reading);
	if (options->started_us)
		px_recording_move(arena->host, &builder->summary, *options->started_us);
	value = px_write_profile(arena, builder);
	px_arena_reset(&building);
	return value;
}

px_bytes
px_parse(px_arena *arena, px_bytes data, const px_parse_options *options)
{
	px_arena reading = {arena->host};
	px_parse_options unwrapped = *options;
	const px_format *format;

	px_earn_work(arena->host, data.size + options->jfr_labels.size, PX_RECORDING_RATE);
	format = open_file(&reading, &data, options->format);
	unwrapped.jfr_labels = px_unwrap(&reading, options->jfr_labels);
	if (unwrapped.jfr_labels.size > 0 && format != &px_jfr_format)
		px_fail(arena->host, PX_BAD_ARGUMENT, "jfr_labels is only for a JFR recording",
				"Leave it out.", "The recording has the format %s.", format->name);
	px_spend(arena->host, unwrapped.jfr_labels.size, PX_PRICE_SCANNED_BYTE);
	return read_file(arena, &reading, format, data, &unwrapped);
}

void
px_parse_all(px_host *host, px_bytes data, const px_text *format_name, const px_part_taker *taker)
{
	px_arena arena = {host};
	px_arena reading = {host};
	px_part whole = {PX_EMPTY_TEXT, PX_EMPTY_TEXT, .profile_count = 1};
	const px_format *format;

	px_earn_work(host, data.size, PX_RECORDING_RATE);
	format = open_file(&reading, &data, format_name);
	if (format->split)
		format->split(taker, &reading, data);
	else
	{
		whole.value = read_file(&arena, &reading, format, data, &(px_parse_options){0});
		taker->take(taker->argument, &whole);
	}
	px_arena_reset(&reading);
	px_arena_reset(&arena);
}
