/* Keys come in any order, so the document is walked until one is met that only one format has. */
#include "formats/json/detect.h"

#include "formats/foreign.h"
#include "formats/json/walk.h"
#include "formats/lines.h"

#define SNAPSHOT_HINT \
	"Record a sampling heap profile instead, with \"node --heap-prof\" or with \"Allocation " \
	"sampling\" in Chrome's DevTools."

enum
{
	DOCUMENT = PX_JSON_TOP + 1,
	ELEMENT,
	HEAD,

	/* These decide. */
	CPUPROFILE,
	HEAPPROFILE,
	SPEEDSCOPE,
	CHROME_TRACE,
	GECKO,
	HEAP_SNAPSHOT,
	OLD_CPUPROFILE,
	STACKPROF,
	OTLP,
	V8_LOG,
	SAFARI,
	UNDECIDED,
};

static const px_json_rule rules[] = {
	{PX_JSON_TOP, NULL, PX_JSON_ANY, DOCUMENT},
	{DOCUMENT, "profile", PX_JSON_ANY, DOCUMENT},
	{DOCUMENT, "nodes", PX_JSON_ANY, ELEMENT},
	{DOCUMENT, "timeDeltas", PX_JSON_ANY, CPUPROFILE},
	{DOCUMENT, "head", PX_JSON_ANY, HEAD},
	{DOCUMENT, "profiles", PX_JSON_ANY, ELEMENT},
	{DOCUMENT, "traceEvents", PX_JSON_ANY, CHROME_TRACE},
	{DOCUMENT, "snapshot", PX_JSON_ANY, HEAP_SNAPSHOT},
	{DOCUMENT, "libs", PX_JSON_ANY, GECKO},
	{DOCUMENT, "threads", PX_JSON_ANY, ELEMENT},
	{DOCUMENT, "gc_samples", PX_JSON_ANY, STACKPROF},
	{DOCUMENT, "resourceProfiles", PX_JSON_ANY, OTLP},
	{DOCUMENT, "ticks", PX_JSON_ANY, V8_LOG},
	{DOCUMENT, "recording", PX_JSON_ANY, ELEMENT},
	{DOCUMENT, NULL, PX_JSON_ANY, ELEMENT},
	{ELEMENT, NULL, PX_JSON_ANY, ELEMENT},
	{ELEMENT, "callFrame", PX_JSON_ANY, CPUPROFILE},
	{ELEMENT, "unit", PX_JSON_ANY, SPEEDSCOPE},
	{ELEMENT, "ph", PX_JSON_ANY, CHROME_TRACE},
	{ELEMENT, "stackTable", PX_JSON_ANY, GECKO},
	{ELEMENT, "sampleStackTraces", PX_JSON_ANY, SAFARI},
	{HEAD, "selfSize", PX_JSON_ANY, HEAPPROFILE},
	{HEAD, "hitCount", PX_JSON_ANY, OLD_CPUPROFILE},
};

static const struct
{
	const px_format *format;
	const char *foreign_name;
	const char *hint;
} verdicts[UNDECIDED] = {
	[CPUPROFILE] = {&px_cpuprofile_format},
	[HEAPPROFILE] = {&px_heapprofile_format},
	[SPEEDSCOPE] = {&px_speedscope_format},
	[CHROME_TRACE] = {NULL, "Chrome trace",
					  PX_SPEEDSCOPE_HINT " With py-spy or dotnet-trace, ask for that format."},
	[GECKO] = {NULL, "Gecko profile of the Firefox Profiler",
			   PX_SPEEDSCOPE_HINT " If it came from perf, upload what \"perf script\" prints."},
	[HEAP_SNAPSHOT] = {NULL, "V8 heap snapshot", SNAPSHOT_HINT},
	[OLD_CPUPROFILE] = {NULL, "V8 CPU profile in the old layout", PX_SPEEDSCOPE_HINT},
	[V8_LOG] = {NULL, "log of V8's --prof", PX_SPEEDSCOPE_HINT},
	[SAFARI] = {NULL, "timeline of Safari", PX_SPEEDSCOPE_HINT},
	[STACKPROF] = {NULL, "stackprof profile", PX_SPEEDSCOPE_HINT},
	[OTLP] =
		{NULL, "OTLP as a JSON file",
		 "Post each request to the gateway's /v1development/profiles, or save it as protobuf."},
};

typedef struct detector
{
	px_json_walk walk;
	int verdict;
} detector;

static void
take(px_json_walk *walk, const px_json_value *value)
{
	if (value->place >= CPUPROFILE)
	{
		((detector *) walk)->verdict = value->place;
		walk->is_done = true;
	}
}

/* What follows the first value does not matter: a log has one on each line. */
static void
finish(px_json_walk *walk, int place)
{
	walk->is_done = place == DOCUMENT;
}

/* Collapsed stacks may start with "{main}" or "[unknown]", and protobuf with a line end and
 * anything. */
static bool
starts_like_json(px_text text)
{
	px_text next;

	text = px_text_body(text);
	text.size = text.size < PX_BYTES_TO_DETECT ? text.size : PX_BYTES_TO_DETECT;
	if (text.size == 0 || !px_starts_as_text(text))
		return false;
	next = px_trim_start(px_text_from(text, 1));
	return next.size > 0 && ((text.data[0] == '{' && next.data[0] == '"') ||
							 (text.data[0] == '[' && next.data[0] == '{'));
}

const px_format *
px_detect_json(px_arena *arena, px_bytes bytes)
{
	detector found = {{arena, "malformed JSON", rules, px_lengthof(rules), take, finish},
					  UNDECIDED};

	if (!starts_like_json(px_as_text(bytes)))
		return NULL;
	px_walk_json(&found.walk, bytes);
	if (found.verdict == UNDECIDED)
		px_fail(arena->host, PX_MALFORMED, PX_UNKNOWN_FORMAT,
				"The JSON formats are V8's .cpuprofile and .heapprofile, and speedscope's.",
				"It is JSON, but has the keys of no profile.");
	if (verdicts[found.verdict].format == NULL)
		px_refuse_format(arena->host, verdicts[found.verdict].foreign_name,
						 verdicts[found.verdict].hint);
	return verdicts[found.verdict].format;
}
