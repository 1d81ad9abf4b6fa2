/* Inflating, in steps that can be cancelled and that stop at the limit on input size. */
#ifndef PX_WIRE_INFLATE_H
#define PX_WIRE_INFLATE_H

#include "core/base/buffer.h"
#include "core/base/cursor.h"

#define PX_INFLATE_STEP ((size_t) 1 << 18)

typedef enum px_deflate_framing
{
	PX_RAW_DEFLATE,
	PX_GZIP_MEMBERS, /* one or more, as "cat a.gz b.gz" makes */
} px_deflate_framing;

/* Appends to "out", and moves the cursor past what was read. */
extern void px_inflate(px_buffer *out, px_cursor *cursor, px_deflate_framing framing);

/* All of an input that is gzip, in a block that has no room to spare. */
extern px_buffer px_gunzip(px_arena *arena, const px_input *input);

/* The other way: appends one gzip member. */
extern void px_put_gzipped(px_buffer *out, px_bytes bytes);

/* Room for the next PX_INFLATE_STEP bytes of any decompressor's output, if the limit allows. */
extern uint8_t *px_inflate_room(px_buffer *out);

#endif
