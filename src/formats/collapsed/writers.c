/*
 *	Austin 3	starts with comments such as "# austin: 3.3.0" and "# mode: wall"
 *	rbspy		samples whether or not a thread runs, and spells frames "name - file:line"
 */
#include "formats/collapsed/writers.h"

#include "formats/lines.h"

#define MAX_JUDGED_SIZE 4096

#define NAME(literal) \
	{ \
		literal, sizeof(literal) - 1 \
	}

typedef struct measure
{
	px_text event;
	px_text unit;
} measure;

/* Each event is named as its mode is.  "memory" is the change in resident size. */
static const measure austin_modes[] = {
	{NAME("wall"), NAME("microseconds")},
	{NAME("cpu"), NAME("microseconds")},
	{NAME("memory"), NAME("bytes")},
};

static const measure rbspy_samples = {NAME("wall"), NAME("count")};

static const measure *
austin_measure(px_host *host, px_text mode)
{
	for (size_t i = 0; i < px_lengthof(austin_modes); i++)
		if (px_text_equal(mode, austin_modes[i].event))
			return &austin_modes[i];
	px_fail(host, PX_UNSUPPORTED, "Austin's output with several metrics is not supported",
			"Record without \"--full\".", "Its mode is not wall, cpu or memory.");
}

static bool
is_rbspy_frame(px_host *host, px_text frame)
{
	px_text line_number = px_text_before(px_text_after_last(frame, ':'), ' ');
	uint64_t number;

	if (frame.size > MAX_JUDGED_SIZE)
		return false;
	return px_text_matches(host, frame, PX_TEXT("% [c function] - %")) ||
		   (px_text_matches(host, frame, PX_TEXT("% - %:%")) &&
			px_text_to_number(line_number, &number));
}

/* The root alone may be a thread with such a name. */
static bool
is_rbspy_stack(px_host *host, px_text line)
{
	return is_rbspy_frame(host, px_text_before(line, ';')) &&
		   is_rbspy_frame(host, px_text_after_last(line, ';'));
}

static const measure *
find_measure(px_host *host, px_text text)
{
	px_lines lines = px_first_lines(text);
	bool is_austin = false;
	px_text line;

	while (px_next_line(&lines, &line))
	{
		line = px_trim_start(line);
		is_austin |= px_text_starts_with(line, PX_TEXT("# austin: "));
		if (is_austin && px_take_prefix(&line, "# mode: "))
			return austin_measure(host, line);
		if (line.size > 0 && line.data[0] != '#')
			return is_rbspy_stack(host, line) ? &rbspy_samples : NULL;
	}
	return NULL;
}

px_count_meaning
px_collapsed_meaning(px_host *host, px_text text, px_count_meaning said)
{
	const measure *shown = find_measure(host, text);

	if (shown && said.event == NULL)
		said.event = &shown->event;
	if (shown && said.unit == NULL)
		said.unit = &shown->unit;
	return said;
}
