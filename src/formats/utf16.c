/* iconv, in steps that can be cancelled. */
#include "formats/utf16.h"

#include <errno.h>
#include <iconv.h>

#include "core/base/buffer.h"
#include "core/base/cursor.h"

#define STEP_BYTES ((size_t) 1 << 20)

/* The converter's memory is not the host's, so nothing may fail while it is open. */
static void
convert_step(px_buffer *out, px_cursor *rest, const char *encoding)
{
	size_t from_left = px_left(rest) < STEP_BYTES ? px_left(rest) : STEP_BYTES;
	size_t to_left = 2 * from_left;
	char *from = (char *) rest->at;
	char *to = (char *) px_buffer_room(out, to_left);
	iconv_t converter = iconv_open("UTF-8", encoding);

	if ((intptr_t) converter == -1)
		px_fail(out->arena->host, PX_UNSUPPORTED, "UTF-16 text is not supported on this system",
				"Save the file as UTF-8.", "iconv reports \"%s\".", strerror(errno));
	iconv(converter, &from, &from_left, &to, &to_left);
	iconv_close(converter);

	/* It stops before a character that is cut or invalid, where the next step then starts. */
	if (from == (char *) rest->at)
		px_malformed(rest->input, rest->at, "a character is invalid or cut short");
	rest->at = (uint8_t *) from;
	out->size = (uint8_t *) to - out->data;
}

px_bytes
px_utf16_to_utf8(px_arena *arena, px_bytes bytes)
{
	px_input input = {arena->host, "malformed UTF-16 text", PX_MALFORMED, bytes};
	px_cursor rest = px_cursor_of(&input);
	bool is_big_endian = px_text_starts_with(px_as_text(bytes), PX_TEXT("\xFE\xFF"));
	px_buffer text = {arena};

	if (!is_big_endian && !px_text_starts_with(px_as_text(bytes), PX_TEXT("\xFF\xFE")))
		return bytes;
	px_spend(arena->host, bytes.size, PX_PRICE_SCANNED_BYTE);
	px_read_bytes(&rest, 2);
	while (px_left(&rest) > 0)
	{
		px_poll(arena->host);
		convert_step(&text, &rest, is_big_endian ? "UTF-16BE" : "UTF-16LE");
	}
	return px_buffer_bytes(&text);
}
