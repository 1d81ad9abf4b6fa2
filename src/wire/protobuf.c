/* Unpacking and packing messages, and skipping fields. */
#include "wire/protobuf.h"

static void *
allocate(void *argument, size_t size)
{
	px_arena *arena = argument;

	px_poll(arena->host);
	return px_alloc(arena, size, 1);
}

static void
release(void *arena, void *block)
{
	px_free(arena, block);
}

void *
px_unpack_message(px_arena *arena, const ProtobufCMessageDescriptor *descriptor, px_cursor bytes)
{
	ProtobufCAllocator allocator = {allocate, release, arena};
	void *message;

	px_spend(arena->host, px_left(&bytes), PX_PRICE_PARSED_BYTE);
	message = protobuf_c_message_unpack(descriptor, &allocator, px_left(&bytes), bytes.at);
	if (message == NULL)
		px_malformed(bytes.input, bytes.at, "the %s message cannot be decoded",
					 descriptor->short_name);
	return message;
}

void
px_put_message(px_buffer *out, uint32_t field, const ProtobufCMessage *message)
{
	size_t size = protobuf_c_message_get_packed_size(message);

	px_put_varint(out, PX_TAG(field, LENGTH_PREFIXED));
	px_put_varint(out, size);
	protobuf_c_message_pack(message, px_buffer_room(out, size));
	out->size += size;
}

px_text
px_message_text(px_buffer *scratch, ProtobufCBinaryData field)
{
	return field.len > 0 ? px_repair(scratch, (px_text){(const char *) field.data, field.len})
						 : PX_EMPTY_TEXT;
}

const uint8_t *
px_skip_field(px_cursor message, uint64_t tag, uint64_t last_known)
{
	uint64_t number = tag >> 3;
	int wire_type = tag & 7;

	px_poll(message.input->host);
	if (number > last_known && wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
		px_read_varint(&message);
	else if (number > last_known && wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
		px_read_delimited(&message);
	else if (number > last_known && wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
		px_read_bytes(&message, 8);
	else if (number > last_known && wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
		px_read_bytes(&message, 4);
	else
		px_malformed(message.input, message.at, "field %" PRIu64 " cannot have wire type %d",
					 number, wire_type);
	return message.at;
}
