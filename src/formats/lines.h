/* Text as editors save it: with any line ends, byte order marks, blank lines and comments. */
#ifndef PX_LINES_H
#define PX_LINES_H

#include "core/base/text.h"

/* As much as is looked at to tell a text's format. */
#define PX_BYTES_TO_DETECT ((size_t) 1 << 20)

typedef struct px_lines
{
	px_text rest;
	char separator;
	size_t number; /* of the last line taken, from 1 */
} px_lines;

extern px_lines px_lines_of(px_text text);

/* Those of the first PX_BYTES_TO_DETECT. */
extern px_lines px_first_lines(px_text text);

/* The line keeps its indentation, and loses a byte order mark and the space at its end. */
extern bool px_next_line(px_lines *lines, px_text *line);

/* What follows the blank lines, the comments with "#" or "//" and the indentation at the start. */
extern px_text px_text_body(px_text text);

/* Whether the first kilobyte has none of the control characters that binary data has. */
extern bool px_starts_as_text(px_text bytes);

/* The start of any text, fit for a message. */
extern const char *px_quote(px_arena *arena, px_text text);

#endif
