/* The formats that are recognised only to be refused. */
#include "formats/foreign.h"

#include <stdio.h>

#include "formats/lines.h"
#include "wire/protobuf.h"

#define PERF_DATA_HINT \
	"Convert it with the tool that recorded it: \"perf script -i perf.data > perf.txt\", " \
	"\"hiperf report --proto -i perf.data -o perf.proto\", or \"simpleperf report-sample " \
	"--protobuf --show-callchain -i perf.data -o perf.trace\"."
#define PICTURE_HINT \
	"Upload the recording that it was drawn from. With async-profiler, record with \"-o jfr\"; " \
	"\"jfrconv -o collapsed\" recovers the stacks from its pages."
#define RECOMPRESS_HINT(command) \
	"Unpack it with \"" command "\". Recordings can be wrapped in gzip, zip or zstd."
#define LEGACY_PPROF_HINT \
	"Convert it with \"go tool pprof -proto -output profile.pb.gz [BINARY] FILE\"."
#define STACK_DUMP_HINT "Fetch /debug/pprof/goroutine again, without the parameter \"debug\"."
#define NETTRACE_HINT "Convert it with \"dotnet-trace convert --format Speedscope FILE\"."
#define INSTRUMENTS_HINT "Collapse a Time Profiler's table with \"inferno-collapse-xctrace FILE\"."
#define PERFETTO_HINT \
	"Convert its heap profiles to pprof with \"traceconv profile FILE\", or its CPU samples " \
	"with \"traceconv profile --perf FILE\"."
#define NO_PROFILE_HINT "Upload what a profiler has written."
#define UTF32_HINT "Convert it with \"iconv -f UTF-32 -t UTF-8\"."

#define START(literal) \
	{ \
		literal, sizeof(literal) - 1 \
	}
#define MAX_HEADING_SIZE 256
#define TAR_MAGIC_OFFSET 257

#define PERFETTO_PACKET PX_TAG(1, LENGTH_PREFIXED)
#define PERFETTO_SEQUENCE_ID PX_TAG(10, VARINT)
#define PERFETTO_FIELDS_TO_DETECT 256

typedef struct foreign_format
{
	px_text start;
	const char *name;
	const char *hint;
} foreign_format;

static const foreign_format binary_formats[] = {
	{START("PERFILE2"), "raw perf.data", PERF_DATA_HINT},
	{START("2ELIFREP"), "raw perf.data", PERF_DATA_HINT},
	{START("\xFD\x37zXZ"), "xz compression", RECOMPRESS_HINT("xz -d")},
	{START("BZh91AY&SY"), "bzip2 compression", RECOMPRESS_HINT("bzip2 -d")},
	{START("\x04\x22\x4D\x18"), "LZ4 compression", RECOMPRESS_HINT("lz4 -d")},
	{START("\x89PXP"), "parsing a stored profile", "Cast the bytes to profilex.profile instead."},
	{START("\xFF\xFE\0\0"), "UTF-32 text", UTF32_HINT},
	{START("\0\0\xFE\xFF"), "UTF-32 text", UTF32_HINT},
	{START("7z\xBC\xAF\x27\x1C"), "7z compression", RECOMPRESS_HINT("7z x")},
	{START("Nettrace\x14\0"), "nettrace of .NET", NETTRACE_HINT},
	{START("Nettrace\0\0"), "nettrace of .NET", NETTRACE_HINT},
	{START("\x14\0\0\0!FastSerialization"), "netperf trace of .NET", NETTRACE_HINT},
	{START("gmon\1\0"), "gmon.out of gprof", "It has no stacks. Record with \"perf record -g\"."},
	{START("\xFB\xA9\x03"), "pstats file of Python's cProfile",
	 PX_COLLAPSE_HINT("flameprof --format=log FILE")},
	{START("\xFB\x29\x03"), "pstats file of Python's cProfile",
	 PX_COLLAPSE_HINT("flameprof --format=log FILE")},
	{START("\4\b{"), "stackprof dump",
	 "Convert it with \"stackprof --json FILE\". " PX_SPEEDSCOPE_HINT},
	{START("\177ELF"), "ELF program or core dump", NO_PROFILE_HINT},
	{START("\x89PNG"), "PNG picture", PICTURE_HINT},

	/* The words 0 and 3, of either size and in either byte order. */
	{START("\0\0\0\0\3\0\0\0"), "legacy pprof CPU profile", LEGACY_PPROF_HINT},
	{START("\0\0\0\0\0\0\0\3"), "legacy pprof CPU profile", LEGACY_PPROF_HINT},
	{START("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), "legacy pprof CPU profile", LEGACY_PPROF_HINT},
	{START("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3"), "legacy pprof CPU profile", LEGACY_PPROF_HINT},
};

/* Patterns for the whole first line.  Some of these would pass for collapsed stacks. */
static const foreign_format headed_formats[] = {
	{START("heap profile:%:%"), "legacy pprof heap profile", LEGACY_PPROF_HINT},
	{START("--- heapz%"), "legacy pprof heap profile", LEGACY_PPROF_HINT},
	{START("--- contentionz%"), "legacy pprof lock profile", LEGACY_PPROF_HINT},
	{START("--- contention:%"), "legacy pprof lock profile", LEGACY_PPROF_HINT},
	{START("--- mutex:%"), "legacy pprof lock profile", LEGACY_PPROF_HINT},
	{START("--- threadz%"), "legacy pprof thread profile", LEGACY_PPROF_HINT},
	{START("--- Thread%"), "legacy pprof thread profile", LEGACY_PPROF_HINT},
	{START("--- symbol%"), "legacy pprof symbolized profile", LEGACY_PPROF_HINT},
	{START("% profile: total %"), "legacy pprof count profile", LEGACY_PPROF_HINT},
	{START("goroutine % [%]:"), "Go stack dump", STACK_DUMP_HINT},
};

/* These may follow white space, an XML declaration and comments, and have any letter case. */
static const foreign_format markup_formats[] = {
	{START("<!doctype html"), "HTML flame graph", PICTURE_HINT},
	{START("<html"), "HTML flame graph", PICTURE_HINT},
	{START("<svg"), "SVG flame graph", PICTURE_HINT},
	{START("<!doctype svg"), "SVG flame graph", PICTURE_HINT},
	{START("<trace-query-result"), "XML export of Instruments", INSTRUMENTS_HINT},
	{START("<trace-toc"), "XML export of Instruments", INSTRUMENTS_HINT},
};

static const foreign_format other_xml = {START("<?xml"), "XML", NO_PROFILE_HINT};
static const foreign_format tar = {START("ustar"), "tar archive", RECOMPRESS_HINT("tar -xf")};

void
px_refuse_format(px_host *host, const char *name, const char *hint)
{
	char message[128];

	snprintf(message, sizeof(message), "%s is not supported", name);
	px_fail(host, PX_UNSUPPORTED, message, hint, "The input was recognised by its first bytes.");
}

static PX_NORETURN void
refuse(px_host *host, const foreign_format *format)
{
	px_refuse_format(host, format->name, format->hint);
}

/* The first line, if it could be a heading: it is text, and not a stack. */
static px_text
heading_of(px_text text)
{
	text.size = text.size < MAX_HEADING_SIZE ? text.size : MAX_HEADING_SIZE;
	text = px_text_before(px_text_before(text, '\n'), '\r');
	if (!px_utf8_is_valid(text) || px_text_before(text, ';').size < text.size)
		return PX_EMPTY_TEXT;
	return text;
}

/* A frame may be named like a tag, but a line of markup does not end in a count. */
static bool
starts_with_stack(px_text text)
{
	px_text line = px_trim_end(px_text_before(px_text_before(text, '\n'), '\r'));

	return line.size > 0 && px_is_digit(line.data[line.size - 1]);
}

static bool
starts_in_any_case(px_text text, px_text start)
{
	return text.size >= start.size &&
		   px_text_equal_any_case((px_text){text.data, start.size}, start);
}

static void
refuse_markup(px_host *host, px_text text)
{
	px_text root = {text.data, text.size < PX_BYTES_TO_DETECT ? text.size : PX_BYTES_TO_DETECT};

	if (!px_text_starts_with(text, PX_TEXT("<")) || starts_with_stack(text))
		return;
	while (
		(px_text_starts_with(root, PX_TEXT("<?")) || px_text_starts_with(root, PX_TEXT("<!--"))) &&
		px_text_before(root, '>').size < root.size)
		root = px_trim_start(px_text_from(root, px_text_before(root, '>').size + 1));
	for (size_t i = 0; i < px_lengthof(markup_formats); i++)
		if (starts_in_any_case(root, markup_formats[i].start))
			refuse(host, &markup_formats[i]);
	if (starts_in_any_case(text, other_xml.start))
		refuse(host, &other_xml);
}

static bool
is_tar(px_text bytes)
{
	return bytes.size > TAR_MAGIC_OFFSET && bytes.data[TAR_MAGIC_OFFSET - 1] == '\0' &&
		   px_text_starts_with(px_text_from(bytes, TAR_MAGIC_OFFSET), tar.start);
}

/* A list of packets, most with the id of their sequence.  No field 1 of pprof or OTLP has that. */
static bool
is_perfetto(px_bytes bytes)
{
	px_bytes packet = {bytes.data, 0};
	px_bytes content;

	if (px_starts_as_text(px_as_text(bytes)))
		return false;
	for (int i = 0; i < PERFETTO_FIELDS_TO_DETECT; i++)
	{
		uint64_t tag;

		if (packet.size == 0 && px_pass_field(&bytes, &packet) != PERFETTO_PACKET)
			return false;
		tag = px_pass_field(&packet, &content);
		if (tag == 0)
			return false;
		if (tag == PERFETTO_SEQUENCE_ID)
			return bytes.size == 0 || bytes.data[0] == PERFETTO_PACKET;
	}
	return false;
}

void
px_refuse_foreign(px_host *host, px_bytes bytes)
{
	px_text body = px_text_body(px_as_text(bytes));
	px_text heading = heading_of(body);

	for (size_t i = 0; i < px_lengthof(binary_formats); i++)
		if (px_text_starts_with(px_as_text(bytes), binary_formats[i].start))
			refuse(host, &binary_formats[i]);
	if (is_tar(px_as_text(bytes)))
		refuse(host, &tar);
	if (is_perfetto(bytes))
		px_refuse_format(host, "Perfetto trace", PERFETTO_HINT);
	for (size_t i = 0; i < px_lengthof(headed_formats); i++)
		if (px_text_matches(host, heading, headed_formats[i].start))
			refuse(host, &headed_formats[i]);
	refuse_markup(host, body);
}
