/*
 * Collapsed stacks: a line is "root;child;leaf COUNT".  There is no escaping.  In the format
 * "lines", which is Pyroscope's, a line is one sample and has no count.
 *
 * A line without a count is an error.  Other readers skip it, but then any text file would load,
 * and a count that is spelled in another way would lose its weight in silence.
 */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/collapsed/counts.h"
#include "formats/collapsed/writers.h"
#include "formats/lines.h"
#include "formats/named_stacks.h"

#define MALFORMED "malformed collapsed stacks"
#define LINE_HINT \
	"Each line must be frames joined by semicolons, then a space and a count, as in " \
	"\"main;run 1200\". A comment starts with \"#\"."
#define TWO_COUNTS_HINT \
	"Parse the two files that it was made from, and compare them with diff. If the names do end " \
	"in numbers, put a tab before the count."

#define MAX_QUOTED_BYTES 40

typedef struct reader
{
	px_host *host;
	px_builder *builder;
	bool has_counts;
	px_tally tally;
	px_buffer repaired;
	size_t line_number;
	size_t lines_with_two_counts;

	/* The first line of each sort, or 0. */
	size_t repaired_line;
	size_t hash_line;
	size_t one_count_line;
} reader;

/* Files that were joined with cat have a byte order mark on later lines too. */
static px_text
trimmed(px_text line)
{
	px_take_prefix(&line, PX_BYTE_ORDER_MARK);
	return px_trim(line);
}

/* Frames have spaces and may end in digits, so only the last word can be the count. */
static px_text
last_word(px_text line)
{
	size_t start = line.size;

	while (start > 0 && !px_is_space(line.data[start - 1]))
		start--;
	return px_text_from(line, start);
}

static bool
ends_in_count(px_text line)
{
	px_count count;

	return px_read_count(last_word(line), &count) != PX_NOT_A_COUNT;
}

/* A private method of JavaScript starts with # too, so what looks like a whole stack is one. */
static bool
is_skipped(const reader *from, px_text line)
{
	size_t root_size;

	if (line.size == 0 || line.data[0] != '#')
		return line.size == 0;
	root_size = px_text_before(line, ';').size;
	return root_size + 1 >= line.size || px_is_space(line.data[1]) ||
		   px_is_space(line.data[root_size + 1]) || (from->has_counts && !ends_in_count(line));
}

static void
note_line(const reader *from, size_t *first)
{
	if (*first == 0)
		*first = from->line_number;
}

static PX_NORETURN void
fail_without_count(const reader *from, px_text word)
{
	bool is_long = word.size > MAX_QUOTED_BYTES;

	if (is_long)
		word = px_text_from(word, word.size - MAX_QUOTED_BYTES);
	while (px_utf8_next(word) < 0)
		word = px_text_from(word, 1);
	px_fail(from->host, PX_MALFORMED, MALFORMED, LINE_HINT,
			"Line %zu ends in \"%s%.*s\", which is not a count.", from->line_number,
			is_long ? "..." : "", (int) word.size, word.data);
}

/* Whether the text is the "; 32]" of a Rust array type, or starts with it. */
static bool
is_array_length(px_text text)
{
	size_t end = 1;

	if (text.size < 2 || (text.data[1] != ' ' && !px_is_digit(text.data[1])))
		return false;
	while (end < text.size && text.data[end] != ';' && text.data[end] != '[' &&
		   text.data[end] != ']')
		end++;
	return end < text.size && text.data[end] == ']';
}

/* A semicolon ends a frame, except inside the brackets of Rust's [u8; 32]. */
static px_text
first_frame(px_text stack)
{
	size_t size = px_text_before(stack, ';').size;
	size_t open_brackets = 0;

	for (size_t seen = 0; is_array_length(px_text_from(stack, size));)
	{
		for (; seen < size; seen++)
			if (stack.data[seen] == '[')
				open_brackets++;
			else if (stack.data[seen] == ']' && open_brackets > 0)
				open_brackets--;
		if (open_brackets == 0)
			break;
		size += 1 + px_text_before(px_text_from(stack, size + 1), ';').size;
	}
	return (px_text){stack.data, size};
}

static uint32_t
node_of(reader *from, px_text stack)
{
	px_builder *builder = from->builder;
	uint32_t node = PX_ROOT;

	if (stack.size == 0)
		return px_builder_no_stack(builder);
	for (size_t depth = 1;; depth++)
	{
		px_text name = first_frame(stack);

		px_poll(from->host);
		px_check_stack_depth(from->host, depth);
		node = px_tree_child(&builder->tree, node, px_named_frame(builder, name), 0);
		if (name.size == stack.size)
			return node;
		stack = px_text_from(stack, name.size + 1);
	}
}

/* One name may end in a number.  If all do, those are the first counts of difffolded.pl. */
static void
note_second_count(reader *from, px_text stack, char count_separator)
{
	size_t word_size = last_word(stack).size;
	bool has_name = word_size < stack.size;

	if (!ends_in_count(stack) ||
		(has_name && count_separator == '\t' && stack.data[stack.size - word_size - 1] == ' '))
		note_line(from, &from->one_count_line);
	else
		from->lines_with_two_counts += has_name;
}

/* Leaves the stack in "line". */
static px_count
take_count(reader *from, px_text *line)
{
	px_text word = last_word(*line);
	px_count count;
	px_count_reading reading = px_read_count(word, &count);

	if (reading == PX_NOT_A_COUNT)
		fail_without_count(from, word);
	if (reading == PX_COUNT_OUT_OF_RANGE)
		px_fail(from->host, PX_OVERFLOW, "count is out of range", NULL,
				"The count on line %zu does not fit 64 bits.", from->line_number);
	*line = px_trim_end((px_text){line->data, line->size - word.size});
	if (from->one_count_line == 0 && line->size > 0)
		note_second_count(from, *line, word.data[-1]);
	return count;
}

static void
read_line(reader *from, px_text line)
{
	px_text stack;
	px_count count = {1};

	if (is_skipped(from, line))
		return;
	if (line.data[0] == '#')
		note_line(from, &from->hash_line);
	stack = px_repair(&from->repaired, line);
	if (stack.data != line.data)
		note_line(from, &from->repaired_line);
	if (from->has_counts)
		count = take_count(from, &stack);
	px_tally_add(&from->tally, node_of(from, stack), count);
}

/*
 * A CR alone ends a line if what precedes it is a whole one.  A file that has only such line ends
 * would otherwise load as one long stack.
 */
static px_text
before_carriage_return(const reader *from, px_text line)
{
	px_text part = px_text_before(line, '\r');

	if (part.size == line.size || !from->has_counts || is_skipped(from, trimmed(part)) ||
		ends_in_count(trimmed(part)))
		return part;
	return line;
}

static void
read_lines(reader *from, px_text text)
{
	while (text.size > 0)
	{
		px_text line = px_text_before(text, '\n');

		text = px_text_from(text, line.size + (line.size < text.size));
		line = px_trim_end(line);
		do
		{
			px_text part;

			px_poll(from->host);
			px_spend(from->host, 1, PX_PRICE_LOOKUP);
			from->line_number++;
			part = before_carriage_return(from, line);
			read_line(from, trimmed(part));
			line = px_text_from(line, part.size + (part.size < line.size));
		} while (line.size > 0);
	}
}

/* Any text that has a semicolon, or a line that ends in a digit: the reader names what is wrong. */
static bool
detect_collapsed(px_bytes bytes)
{
	size_t size = bytes.size < PX_BYTES_TO_DETECT ? bytes.size : PX_BYTES_TO_DETECT;
	char last = '\0';

	for (size_t i = 0; i < size; i++)
	{
		char c = (char) bytes.data[i];

		if (bytes.data[i] < '\t')
			return false;
		if (c == ';' || ((c == '\n' || c == '\r') && px_is_digit(last)))
			return true;
		if (!px_is_space(c))
			last = c;
	}
	return px_is_digit(last);
}

static void
check_lines(const reader *from)
{
	if (from->tally.stacks == NULL)
		px_fail(from->host, PX_MALFORMED, MALFORMED, from->has_counts ? LINE_HINT : NULL,
				"The text ends at line %zu without a stack.", from->line_number);
	if (from->one_count_line == 0 && from->lines_with_two_counts > 1)
		px_fail(from->host, PX_MALFORMED, "collapsed stacks have two counts on every line",
				TWO_COUNTS_HINT, "All %zu stacks end in two counts, as difffolded.pl writes them.",
				from->lines_with_two_counts);
	if (from->one_count_line == 0 && from->lines_with_two_counts == 1)
		px_warn(from->host, "collapsed stack may have two counts", TWO_COUNTS_HINT,
				"The first was taken for the end of a name.");
	if (from->repaired_line != 0)
		px_warn(from->host, "collapsed stacks are not valid UTF-8",
				"Convert the file, as with \"iconv -f WINDOWS-1252 -t UTF-8\".",
				"Invalid bytes, first met on line %zu, have become U+FFFD.", from->repaired_line);
	if (from->hash_line != 0)
		px_warn(from->host, "line that starts with \"#\" was read as a stack",
				"To make it a comment, put a space after the \"#\".",
				"Line %zu has frames joined by semicolons.", from->hash_line);
}

static int64_t
read_text(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options,
		  bool has_counts)
{
	reader from = {arena->host, builder, has_counts, .repaired = {arena}};
	int64_t duration_us = options->counts.duration_us;

	builder->summary.has_samples = false;
	builder->summary.has_times = builder->summary.has_threads = false;
	px_tally_init(&from.tally, arena);
	read_lines(&from, px_as_text(bytes));
	check_lines(&from);
	px_tally_finish(&from.tally, builder, options);
	if (duration_us > 0)
		px_recording_set_duration(builder, duration_us);
	return duration_us;
}

static int64_t
read_collapsed(px_builder *builder, px_arena *arena, px_bytes bytes,
			   const px_parse_options *options)
{
	px_parse_options known = *options;

	known.counts = px_collapsed_meaning(arena->host, px_as_text(bytes), options->counts);
	return read_text(builder, arena, bytes, &known, true);
}

static int64_t
read_uncounted(px_builder *builder, px_arena *arena, px_bytes bytes,
			   const px_parse_options *options)
{
	return read_text(builder, arena, bytes, options, false);
}

const px_format px_collapsed_format = {"collapsed", detect_collapsed, read_collapsed};

/* Any text would pass for this one. */
const px_format px_lines_format = {"lines", NULL, read_uncounted};
