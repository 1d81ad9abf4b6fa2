/* Unwraps the bytes, picks their reader, and writes what it built. */
#include "formats/parse.h"

#include "core/recording.h"
#include "core/write.h"
#include "formats/foreign.h"
#include "formats/format.h"
#include "formats/unwrap.h"
#include "formats/utf16.h"

/* In the order in which they are tried.  Those from "alloc" on have no magic number. */
static const px_format *const formats[] = {
	&px_jfr_format,	  &px_hiperf_format, &px_simpleperf_format, &px_hprof_format,
	&px_alloc_format, &px_pprof_format,	 &px_collapsed_format,	&px_lines_format,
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

static const px_format *
detect_format(px_arena *arena, px_bytes bytes)
{
	px_buffer start = {arena};

	for (size_t i = 0; i < px_lengthof(formats); i++)
		if (formats[i]->detect && formats[i]->detect(bytes))
			return formats[i];
	for (size_t i = 0; i < bytes.size && i < 8; i++)
		px_put_format(&start, " %02x", bytes.data[i]);
	px_put_byte(&start, '\0');
	px_fail(arena->host, PX_MALFORMED, "input is not a recording in a known format",
			list_formats(arena), "At byte 0, no format starts with%s.", (const char *) start.data);
}

px_bytes
px_parse(px_arena *arena, px_bytes data, const px_parse_options *options)
{
	px_arena building = {arena->host};
	px_arena reading = {arena->host};
	const px_format *format = options->format ? format_named(&reading, *options->format) : NULL;
	px_builder *builder = px_builder_create(&building, true);
	px_parse_options unwrapped = *options;
	px_bytes value;

	px_earn_work(arena->host, data.size + options->jfr_labels.size, PX_RECORDING_RATE);
	data = px_unwrap(&reading, data);
	unwrapped.jfr_labels = px_unwrap(&reading, options->jfr_labels);
	px_refuse_foreign(arena->host, data);
	data = px_utf16_to_utf8(&reading, data);
	if (data.size == 0)
		px_fail(arena->host, PX_MALFORMED, "recording is empty", NULL, "The input has no bytes.");
	if (format == NULL)
		format = detect_format(&reading, data);
	if (unwrapped.jfr_labels.size > 0 && format != &px_jfr_format)
		px_fail(arena->host, PX_BAD_ARGUMENT, "jfr_labels is only for a JFR recording",
				"Leave it out.", "The recording has the format %s.", format->name);

	px_spend(arena->host, data.size + unwrapped.jfr_labels.size, PX_PRICE_SCANNED_BYTE);
	builder->summary.format = px_text_of(format->name);
	px_recording_finish(builder, format->read(builder, &reading, data, &unwrapped));
	px_arena_reset(&reading);
	if (options->started_us)
		px_recording_move(arena->host, &builder->summary, *options->started_us);
	value = px_write_profile(arena, builder);
	px_arena_reset(&building);
	return value;
}
