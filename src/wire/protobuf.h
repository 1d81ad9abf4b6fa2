/* protobuf-c on an arena, and a reader of the wire format for the records that are too hot for it.
 */
#ifndef PX_WIRE_PROTOBUF_H
#define PX_WIRE_PROTOBUF_H

#include <protobuf-c/protobuf-c.h>

#include "core/base/buffer.h"
#include "core/base/cursor.h"

#define PX_TAG(field, wire_type) ((field) << 3 | PROTOBUF_C_WIRE_TYPE_##wire_type)

/* The schema must not be recursive, since protobuf-c has no limit on depth. */
extern void *px_unpack_message(px_arena *arena, const ProtobufCMessageDescriptor *descriptor,
							   px_cursor bytes);

/* Appends the message as a field of another. */
extern void px_put_message(px_buffer *out, uint32_t field, const ProtobufCMessage *message);

/* A bytes field as valid text, which may replace what "scratch" held. */
extern px_text px_message_text(px_buffer *scratch, ProtobufCBinaryData field);

/*
 * Returns where a field that the caller does not read ends.  A number up to "last_known" is one
 * that the caller would have read, had it had the right wire type.
 */
extern const uint8_t *px_skip_field(px_cursor message, uint64_t tag, uint64_t last_known);

/*
 * For detection, which must not fail: a field that is cut short ends with the bytes.  Returns its
 * tag, or 0 if there is none.  "content" is empty unless the field has a length.
 */
extern uint64_t px_pass_field(px_bytes *message, px_bytes *content);

PX_INLINE uint64_t
px_read_tag(px_cursor *message)
{
	return px_read_short_varint_of(message, PX_VARINT_LEB128);
}

PX_INLINE px_cursor
px_read_delimited(px_cursor *message)
{
	return px_read_part(message, px_read_short_varint_of(message, PX_VARINT_LEB128));
}

#endif
