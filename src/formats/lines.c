/* Splitting and trimming, for the readers of text and for telling its formats apart. */
#include "formats/lines.h"

#include "core/base/buffer.h"

#define MAX_QUOTED_BYTES 60

static px_text
first_bytes(px_text text, size_t size)
{
	return (px_text){text.data, text.size < size ? text.size : size};
}

/* A CR alone ends lines only in a text that has no LF. */
px_lines
px_lines_of(px_text text)
{
	px_text start = first_bytes(text, PX_BYTES_TO_DETECT);
	bool has_only_returns = px_text_before(start, '\n').size == start.size &&
							px_text_before(start, '\r').size + 1 < start.size;

	return (px_lines){text, has_only_returns ? '\r' : '\n'};
}

px_lines
px_first_lines(px_text text)
{
	return px_lines_of(first_bytes(text, PX_BYTES_TO_DETECT));
}

bool
px_next_line(px_lines *lines, px_text *line)
{
	if (lines->rest.size == 0)
		return false;
	*line = px_text_before(lines->rest, lines->separator);
	lines->rest = px_text_from(lines->rest, line->size + (line->size < lines->rest.size));
	lines->number++;
	px_take_prefix(line, PX_BYTE_ORDER_MARK);
	*line = px_trim_end(*line);
	return true;
}

px_text
px_text_body(px_text text)
{
	px_lines lines = px_first_lines(text);
	px_text line;

	while (px_next_line(&lines, &line))
	{
		line = px_trim_start(line);
		if (line.size > 0 && line.data[0] != '#' && !px_text_starts_with(line, PX_TEXT("//")))
			return px_text_from(text, line.data - text.data);
	}
	return px_text_from(text, text.size);
}

bool
px_starts_as_text(px_text bytes)
{
	bytes = first_bytes(bytes, 1024);
	for (size_t i = 0; i < bytes.size; i++)
		if ((uint8_t) bytes.data[i] < ' ' && !px_is_space(bytes.data[i]) && bytes.data[i] != '\033')
			return false;
	return true;
}

const char *
px_quote(px_arena *arena, px_text text)
{
	px_buffer quoted = {arena};

	px_put_repaired(&quoted, first_bytes(text, MAX_QUOTED_BYTES + 4));
	quoted.size = px_utf8_cut(px_buffer_text(&quoted), MAX_QUOTED_BYTES).size;
	for (size_t i = 0; i < quoted.size; i++)
		if (quoted.data[i] < ' ')
			quoted.data[i] = ' ';
	if (text.size > MAX_QUOTED_BYTES)
		px_put_text(&quoted, PX_TEXT("..."));
	return px_buffer_string(&quoted);
}
