/* Writing text from outside, such as a frame's or a file's name, so that it stays text. */
#ifndef PX_CLI_ESCAPE_H
#define PX_CLI_ESCAPE_H

#include "core/base/buffer.h"

extern void px_choose_locale(void);
extern bool px_locale_is_utf8(void);

/* Writes \xNN or \uNNNN for what a terminal would obey or garble.  Returns the columns taken. */
extern size_t px_put_printable(px_buffer *buffer, px_text text);

/* The same, but line feeds are kept. */
extern void px_put_printable_lines(px_buffer *buffer, px_text text);

/* With quotes where RFC 4180 needs them, and an apostrophe before what would be a formula. */
extern void px_put_csv_text(px_buffer *buffer, px_text text);

#endif
