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

static px_bytes
pass_bytes(px_bytes *bytes, uint64_t size)
{
	px_bytes passed = {bytes->data, size < bytes->size ? size : bytes->size};

	*bytes = (px_bytes){bytes->data + passed.size, bytes->size - passed.size};
	return passed;
}

static uint64_t
pass_varint(px_bytes *bytes)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && bytes->size > 0; shift += 7)
	{
		uint8_t byte = pass_bytes(bytes, 1).data[0];

		value |= (uint64_t) (byte & 0x7F) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

uint64_t
px_pass_field(px_bytes *message, px_bytes *content)
{
	uint64_t tag = pass_varint(message);
	int wire_type = tag & 7;

	*content = (px_bytes){message->data, 0};
	if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
		pass_varint(message);
	else if (wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
		*content = pass_bytes(message, pass_varint(message));
	else if (wire_type == PROTOBUF_C_WIRE_TYPE_64BIT || wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
		pass_bytes(message, wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4);
	else
		return 0;
	return tag >> 3 != 0 ? tag : 0;
}
