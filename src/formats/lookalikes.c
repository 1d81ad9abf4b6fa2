/* These are rules of thumb on the first lines, so naming the format "collapsed" overrules them. */
#include "formats/lookalikes.h"

#include "formats/foreign.h"
#include "formats/lines.h"

#define LINES_TO_JUDGE 100
#define MAX_JUDGED_SIZE 4096

#define OVERRULE_HINT "If it is collapsed stacks after all, name the format \"collapsed\"."
#define PERF_HINT "Upload what \"perf script\" prints instead."
#define FLAMEGRAPH_HINT(tool) "Collapse it with FlameGraph's \"stackcollapse-" tool "\"."

/* Patterns for a line, which must come before any stack. */
static const struct
{
	const char *pattern;
	const char *name;
	const char *hint;
} marks[] = {
	{"# callgrind format", "callgrind profile", PX_SPEEDSCOPE_HINT},
	{"events: %", "callgrind profile", PX_SPEEDSCOPE_HINT},
	{"time_unit: %", "Massif profile", "Record with heaptrack, and run \"heaptrack_print -F\"."},
	{"heap_v2/%", "jemalloc heap profile", PX_COLLAPSE_HINT("jeprof --collapsed BINARY FILE")},
	{"v8-version,%", "log of V8's --prof", "Record with \"node --cpu-prof\" instead."},
	{"# Overhead  %", "table of perf report", PERF_HINT},
	{"# Children  %", "table of perf report", PERF_HINT},
	{"Performance counter stats for %", "table of perf stat",
	 "Record with \"perf record -g\". " PERF_HINT},
	{"Full thread dump %", "Java thread dump", FLAMEGRAPH_HINT("jstack.pl")},
	{"Attaching % probe%...", "output of bpftrace", FLAMEGRAPH_HINT("bpftrace.pl")},
	{"Analysis of sampling %", "report of macOS's sample", FLAMEGRAPH_HINT("sample.awk")},
	{"%\t%\tSymbol Name%", "table of Instruments", PX_SPEEDSCOPE_HINT},
	{"*version", "Android method trace", "Record with simpleperf instead."},
	{"--- Execution profile ---", "text report of async-profiler", "Record with \"-o jfr\"."},
};

/* How Prometheus's conventions end the name of a metric. */
static const char *const metric_endings[] = {"_total", "_seconds", "_bytes", "_ratio",
											 "_count", "_sum",	   "_info"};

typedef struct tally
{
	size_t lines;
	size_t stacks; /* with several frames */
	size_t metrics;
	size_t named_as_metrics;
	size_t dated;
	size_t wordy;
} tally;

static bool
has_byte(px_text text, char byte)
{
	return px_text_before(text, byte).size < text.size;
}

/* In the shape, 0 stands for any digit. */
static bool
has_shape(px_text text, px_text shape)
{
	for (size_t start = 0; start + shape.size <= text.size; start++)
	{
		size_t i = 0;

		while (i < shape.size && (shape.data[i] == '0' ? px_is_digit(text.data[start + i])
													   : shape.data[i] == text.data[start + i]))
			i++;
		if (i == shape.size)
			return true;
	}
	return false;
}

static bool
is_dated(px_text text)
{
	return has_shape(text, PX_TEXT("00:00:00")) || has_shape(text, PX_TEXT("0000-00-00 ")) ||
		   has_shape(text, PX_TEXT("0000/00/00 "));
}

/* A sentence, a row of a table, or "key: 1".  A function's name has spaces only with brackets. */
static bool
is_wordy(px_text line)
{
	px_text name =
		px_trim_end((px_text){line.data, line.size - px_text_after_last(line, ' ').size});
	size_t spaces = 0;

	for (size_t i = 0; i < name.size; i++)
		spaces += name.data[i] == ' ' && name.data[i + 1] != ' ';
	if (px_text_ends_with(name, PX_TEXT(":")) || px_text_ends_with(name, PX_TEXT(" =")))
		return true;
	return spaces >= 2 && !has_byte(name, '(') && !has_byte(name, '<');
}

static bool
is_named_as_metric(px_text line)
{
	px_text name = px_text_before(px_text_before(line, ' '), '{');

	for (size_t i = 0; i < px_lengthof(metric_endings); i++)
		if (px_text_ends_with(name, px_text_of(metric_endings[i])))
			return true;
	return false;
}

static void
count_line(px_host *host, tally *seen, px_text line)
{
	px_text root = px_text_before(line, ';');

	if (px_text_matches(host, line, PX_TEXT("# TYPE % %")) ||
		px_text_matches(host, line, PX_TEXT("# HELP % %")))
		seen->metrics += LINES_TO_JUDGE;
	if (line.data[0] == '#')
		return;
	seen->lines++;
	seen->stacks += root.size < line.size;
	seen->metrics += px_text_matches(host, root, PX_TEXT("%{%=\"%\"%} %"));
	seen->named_as_metrics += is_named_as_metric(line);
	seen->dated += is_dated(root);
	seen->wordy += px_is_digit(line.data[line.size - 1]) && is_wordy(line);
}

static void
refuse_marked(px_host *host, px_text line)
{
	for (size_t i = 0; i < px_lengthof(marks); i++)
		if (px_text_matches(host, line, px_text_of(marks[i].pattern)))
			px_refuse_format(host, marks[i].name, marks[i].hint);
}

void
px_refuse_lookalikes(px_arena *arena, px_text text)
{
	px_lines lines = px_first_lines(text);
	bool has_semicolon = has_byte(lines.rest, ';');
	const char *likeness = NULL;
	tally seen = {0};
	px_text line;

	for (size_t judged = 0; judged < LINES_TO_JUDGE && px_next_line(&lines, &line);)
	{
		line = px_trim_start(line);
		if (line.size == 0)
			continue;
		judged++;
		line.size = line.size < MAX_JUDGED_SIZE ? line.size : MAX_JUDGED_SIZE;
		count_line(arena->host, &seen, line);
		if (seen.stacks == 0)
			refuse_marked(arena->host, line);
	}

	/* A function may have such a name too, but in a profile without callers few will. */
	if (2 * seen.metrics > seen.lines ||
		(seen.named_as_metrics > 1 && 3 * seen.named_as_metrics >= seen.lines && !has_semicolon))
		likeness = "metrics for Prometheus";
	else if (2 * seen.dated > seen.lines)
		likeness = "a log, with a time on most lines";
	else if (2 * seen.wordy > seen.lines && !has_semicolon)
		likeness = "sentences or a table, and has no frames joined by semicolons";
	if (likeness && px_starts_as_text(text))
		px_fail(arena->host, PX_MALFORMED, PX_UNKNOWN_FORMAT, OVERRULE_HINT, "It looks like %s.",
				likeness);
}
