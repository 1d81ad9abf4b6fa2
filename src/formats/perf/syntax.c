/*
 * A command may hold anything, as "pool 1 [io] 7" and "a: b" do.  So a heading is read outwards
 * from its time, or else its event, and the command is what is left.  Numbers that could be either
 * of two fields are told apart by the width to which perf pads them.
 */
#include "formats/perf/syntax.h"

#include "formats/lines.h"

#define ID_WIDTH 5
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 16

#define MICROSECOND_DIGITS 6
#define MAX_SECONDS UINT64_C(99999999999)

/* A heading's fields lie within this many bytes, however long what follows them is. */
#define MAX_FIELDS_SIZE 1024

/* A word, and the width of the column in which it is right-aligned. */
typedef struct word
{
	px_text text;
	size_t width;
} word;

static word
take_first_word(px_text *text)
{
	px_text start = px_trim_start(*text);
	size_t padding = text->size - start.size;
	size_t size = 0;

	while (size < start.size && !px_is_space(start.data[size]))
		size++;
	*text = px_text_from(start, size);
	return (word){{start.data, size}, size + padding - (padding > 0)};
}

/* The text must end in no space, and is left so. */
static word
take_last_word(px_text *text)
{
	size_t start = text->size;
	px_text whole = *text;

	while (start > 0 && !px_is_space(whole.data[start - 1]))
		start--;
	*text = px_trim_end((px_text){whole.data, start});
	return (word){px_text_from(whole, start), whole.size - text->size - (text->size > 0)};
}

static bool
is_hex_digit(char c)
{
	return px_is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool
is_address(px_text text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!is_hex_digit(text.data[i]))
			return false;
	return text.size > 0 && text.size <= ADDRESS_WIDTH;
}

static bool
read_integer(px_text text, int64_t *number)
{
	uint64_t magnitude;

	if (!px_text_to_number(text, &magnitude) || magnitude > INT64_MAX)
		return false;
	*number = (int64_t) magnitude;
	return true;
}

static bool
read_id(px_text text, int64_t *id)
{
	*id = PX_NO_THREAD;
	return px_text_is(text, "-1") || read_integer(text, id);
}

static bool
ends_in_colon(px_text text)
{
	return text.size > 1 && text.data[text.size - 1] == ':';
}

/* As in "2868.093018:". */
static bool
read_time(px_text text, int64_t *time_us)
{
	px_text whole = px_text_before(text, '.');
	px_text fraction;
	uint64_t seconds;
	uint64_t ignored;

	if (!ends_in_colon(text) || whole.size == text.size)
		return false;
	fraction = (px_text){whole.data + whole.size + 1, text.size - whole.size - 2};
	if (!px_text_to_number(whole, &seconds) || seconds > MAX_SECONDS ||
		!px_text_to_number(fraction, &ignored))
		return false;
	*time_us = (int64_t) seconds;
	for (size_t i = 0; i < MICROSECOND_DIGITS; i++)
		*time_us = 10 * *time_us + (i < fraction.size ? fraction.data[i] - '0' : 0);
	return true;
}

static bool
is_cpu(px_text text)
{
	int64_t cpu;

	return text.size >= strlen("[000]") && text.data[0] == '[' && text.data[text.size - 1] == ']' &&
		   (px_text_is(text, "[-01]") ||
			read_integer((px_text){text.data + 1, text.size - 2}, &cpu));
}

static bool
is_id(px_text text)
{
	int64_t id;

	return read_id(px_text_before(text, '/'), &id) && read_id(px_text_after_last(text, '/'), &id);
}

/* -F +misc prints letters such as K and U, for the mode of the processor. */
static px_text
without_mode(px_text fields)
{
	px_text before = fields;
	px_text mode = take_last_word(&before).text;
	px_text rest = before;
	px_text previous;

	if (mode.size != 1 || !strchr("KUHGg", mode.data[0]))
		return fields;
	previous = take_last_word(&rest).text;
	return is_cpu(previous) || is_id(previous) ? before : fields;
}

/* -F +tod prints a local time without its zone, as in "2024-03-01 10:00:00.000001". */
static px_text
without_time_of_day(px_text fields)
{
	px_text before = fields;
	px_text time = take_last_word(&before).text;
	px_text date;

	if (time.size <= strlen("00:00:00.") || time.data[2] != ':' || time.data[5] != ':')
		return fields;
	date = take_last_word(&before).text;
	return date.size == strlen("0000-00-00") && date.data[4] == '-' ? before : fields;
}

static void
read_thread(px_text fields, bool lacks_ids, perf_heading *heading)
{
	px_text before = fields = without_mode(without_time_of_day(px_trim_end(fields)));
	word last = take_last_word(&before);

	if (is_cpu(last.text))
	{
		heading->cpu = (px_text){last.text.data + 1, last.text.size - 2};
		while (heading->cpu.size > 1 && heading->cpu.data[0] == '0')
			heading->cpu = px_text_from(heading->cpu, 1);
		fields = before;
		last = take_last_word(&before);
	}
	if (is_id(last.text) && (!lacks_ids || last.width >= ID_WIDTH))
	{
		heading->has_id = read_id(px_text_after_last(last.text, '/'), &heading->tid);
		if (px_text_before(last.text, '/').size < last.text.size)
			heading->pid = px_text_before(last.text, '/');
		fields = before;
	}
	heading->command = px_trim_start(fields);
}

static void
read_after_time(px_text rest, perf_heading *heading)
{
	word next;

	heading->rest = rest;
	next = take_first_word(&rest);
	if (next.width < ADDRESS_WIDTH && read_integer(next.text, &heading->period))
	{
		heading->rest = rest;
		next = take_first_word(&rest);
	}
	else if (read_integer(next.text, &heading->period))
	{
		next = take_first_word(&rest);
		if (!ends_in_colon(next.text))
			heading->period = -1;
	}
	if (ends_in_colon(next.text) && !px_text_starts_with(next.text, PX_TEXT("PERF_RECORD_")))
	{
		heading->event = (px_text){next.text.data, next.text.size - 1};
		heading->rest = rest;
	}
}

static px_text
up_to(px_text line, px_text part)
{
	return (px_text){line.data, part.data - line.data};
}

static bool
is_padded_address(word candidate)
{
	return candidate.width >= ADDRESS_WIDTH && is_address(candidate.text);
}

/* Returns the fields before the event.  A word of the command may end in a colon, too. */
static px_text
find_event(px_text line, perf_heading *heading)
{
	px_text rest = line;
	px_text previous = PX_EMPTY_TEXT;

	while (rest.size > 0 && line.size - rest.size < MAX_FIELDS_SIZE)
	{
		px_text before = rest;
		word next = take_first_word(&rest);
		px_text after = rest;

		if (ends_in_colon(next.text) && (rest.size == 0 || is_id(previous) || is_cpu(previous) ||
										 is_padded_address(take_first_word(&after))))
		{
			heading->event = (px_text){next.text.data, next.text.size - 1};
			heading->rest = rest;
			return up_to(line, before);
		}
		if (is_padded_address(next))
		{
			heading->rest = before;
			return up_to(line, before);
		}
		previous = next.text;
	}
	return line;
}

/* Whether what looks like a time, as in "redis 6.2: io", has a true one after it. */
static bool
is_in_command(px_text line, px_text time)
{
	px_text start = px_trim_start(line);
	px_text rest = px_text_from(line, up_to(line, time).size + time.size);
	px_text previous = PX_EMPTY_TEXT;
	int64_t time_us;

	if (start.size - rest.size > PERF_MAX_COMMAND_SIZE ||
		px_text_after_last(time, '.').size > MICROSECOND_DIGITS)
		return false;
	while (rest.size > 0 && line.size - rest.size < MAX_FIELDS_SIZE)
	{
		px_text next = take_first_word(&rest).text;

		if ((is_id(previous) || is_cpu(previous)) && read_time(next, &time_us))
			return true;
		previous = next;
	}
	return false;
}

perf_heading
px_perf_read_heading(px_text line, bool lacks_ids)
{
	perf_heading heading = {
		PX_EMPTY_TEXT,		   PX_EMPTY_TEXT, PX_EMPTY_TEXT,		  PX_NO_THREAD,
		.time_us = PX_NO_TIME, .period = -1,  .event = PX_EMPTY_TEXT, .rest = PX_EMPTY_TEXT,
	};
	px_text rest = line;
	px_text fields;
	word last;

	while (rest.size > 0 && line.size - rest.size < MAX_FIELDS_SIZE)
	{
		px_text next = take_first_word(&rest).text;

		if (read_time(next, &heading.time_us) && !is_in_command(line, next))
		{
			read_thread(up_to(line, next), lacks_ids, &heading);
			read_after_time(rest, &heading);
			return heading;
		}
	}
	fields = rest = find_event(line, &heading);
	last = take_last_word(&rest);
	if (last.width >= PERIOD_WIDTH && last.width != ADDRESS_WIDTH &&
		read_integer(last.text, &heading.period))
		fields = rest;

	/* With neither a time nor an event, only its padding shows that a number is an id. */
	read_thread(fields, lacks_ids || heading.event.size == 0, &heading);
	return heading;
}

static px_text
without_offset(px_text text)
{
	size_t size = text.size;

	while (size > 0 && is_hex_digit(text.data[size - 1]))
		size--;
	if (size < text.size && px_text_ends_with((px_text){text.data, size}, PX_TEXT("+0x")))
		text.size = size - strlen("+0x");
	return text;
}

/* Both a symbol and a path may have parentheses and spaces. */
static px_text
take_library(px_text *text)
{
	size_t depth = 0;

	if (!px_text_ends_with(*text, PX_TEXT(")")))
		return PX_EMPTY_TEXT;
	for (size_t at = text->size; at-- > 1;)
		if (text->data[at] == ')')
			depth++;
		else if (text->data[at] == '(' && --depth == 0)
		{
			px_text library = {text->data + at + 1, text->size - at - 2};

			if (text->data[at - 1] != ' ')
				break;
			text->size = at;
			return library;
		}
	return PX_EMPTY_TEXT;
}

bool
px_perf_read_frame(px_text line, perf_frame *frame)
{
	frame->address = take_first_word(&line).text;
	if (!is_address(frame->address))
		return false;
	frame->library = without_offset(take_library(&line));
	frame->symbol = without_offset(px_trim(line));
	frame->is_inlined = px_text_is(frame->library, "inlined");
	if (frame->is_inlined)
		frame->library = PX_EMPTY_TEXT;
	return true;
}

/* Registers, and the instruction. */
static bool
starts_with_machine_state(px_text text)
{
	return px_text_starts_with(text, PX_TEXT(" ABI:")) ||
		   px_text_starts_with(text, PX_TEXT(" ilen: ")) ||
		   px_text_starts_with(text, PX_TEXT(" insn: "));
}

bool
px_perf_is_trailer(px_text line)
{
	int64_t number;

	if (px_take_prefix(&line, "|"))
		return read_integer(px_text_before(line, ' '), &number);
	return starts_with_machine_state(line);
}

/* Other fields, such as branches and the sizes of pages, are known only by following the library.
 */
static px_text
without_later_fields(px_text frame)
{
	bool is_in_library = false;
	size_t depth = 0;

	if (px_text_ends_with(frame, PX_TEXT(")")))
		return frame;
	for (size_t at = 0; at < frame.size; at++)
	{
		px_text rest = px_text_from(frame, at);

		if (starts_with_machine_state(rest))
			return (px_text){frame.data, at};
		if (depth == 0)
			is_in_library |= px_text_starts_with(rest, PX_TEXT(" (/")) ||
							 px_text_starts_with(rest, PX_TEXT(" (["));
		if (frame.data[at] == '(')
			depth++;
		else if (frame.data[at] == ')' && depth > 0 && --depth == 0 && is_in_library)
			return (px_text){frame.data, at + 1};
	}
	return frame;
}

/* Before it may stand what a tracepoint says, or the address of the data. */
bool
px_perf_read_only_frame(px_text rest, perf_frame *frame)
{
	px_text found = PX_EMPTY_TEXT;

	for (px_text left = rest; left.size > 0 && rest.size - left.size < MAX_FIELDS_SIZE;)
	{
		px_text before = left;
		word next = take_first_word(&left);

		if (is_padded_address(next) || (before.size == rest.size && is_address(next.text) &&
										px_text_ends_with(rest, PX_TEXT(")"))))
			found = before;
	}
	return px_perf_read_frame(without_later_fields(found), frame);
}

void
px_perf_read_source(px_text line, px_text *file, uint32_t *number, bool *is_inlined)
{
	px_text digits;
	int64_t value;

	*is_inlined = px_text_ends_with(line, PX_TEXT(" (inlined)"));
	line = px_trim_start(line);
	digits = px_text_after_last(line, ':');
	*file = PX_EMPTY_TEXT;
	*number = 0;
	if (digits.size < line.size && read_integer(px_text_before(digits, ' '), &value) && value > 0 &&
		value <= INT32_MAX)
	{
		*file = (px_text){line.data, line.size - digits.size - 1};
		*number = (uint32_t) value;
	}
}
