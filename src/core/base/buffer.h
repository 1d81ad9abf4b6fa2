/* A growing run of bytes, and the ways in which numbers and text are appended to it. */
#ifndef PX_BUFFER_H
#define PX_BUFFER_H

#include "core/base/text.h"

/* Starts as {arena}. */
typedef struct px_buffer
{
	px_arena *arena;
	uint8_t *data;
	size_t size;
} px_buffer;

/* Room for "size" more bytes, which the caller fills and then adds to buffer->size. */
PX_INLINE uint8_t *
px_buffer_room(px_buffer *buffer, size_t size)
{
	buffer->data = px_reserve(buffer->arena, buffer->data, buffer->size + size, 1);
	return buffer->data + buffer->size;
}

PX_INLINE void
px_put(px_buffer *buffer, const void *data, size_t size)
{
	if (size == 0)
		return;
	memcpy(px_buffer_room(buffer, size), data, size);
	buffer->size += size;
}

PX_INLINE void
px_put_byte(px_buffer *buffer, uint8_t byte)
{
	px_put(buffer, &byte, 1);
}

PX_INLINE void
px_put_text(px_buffer *buffer, px_text text)
{
	px_put(buffer, text.data, text.size);
}

PX_INLINE px_bytes
px_buffer_bytes(const px_buffer *buffer)
{
	return (px_bytes){buffer->data ? buffer->data : (const uint8_t *) "", buffer->size};
}

PX_INLINE px_text
px_buffer_text(const px_buffer *buffer)
{
	return px_as_text(px_buffer_bytes(buffer));
}

extern void px_buffer_free(px_buffer *buffer);
extern void px_put_format(px_buffer *buffer, const char *format, ...) PX_PRINTF(2, 3);

/* Puts a NUL after the buffer's contents, and does not count it. */
extern const char *px_buffer_string(px_buffer *buffer);

/* The low "width" bytes, least significant first. */
extern void px_put_fixed(px_buffer *buffer, uint64_t value, int width);
extern void px_put_varint(px_buffer *buffer, uint64_t value);

/* A varint size, then the bytes. */
extern void px_put_sized(px_buffer *buffer, px_text text);

/* These write U+FFFD for NUL, for a surrogate, and for each maximal invalid part of UTF-8. */
extern void px_put_code_point(px_buffer *buffer, uint32_t code_point);
extern void px_put_repaired(px_buffer *buffer, px_text text);

/* The text itself if it is valid, or else a repaired copy that replaces what "scratch" held. */
extern px_text px_repair(px_buffer *scratch, px_text text);

#endif
