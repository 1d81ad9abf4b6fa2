/* Messages in protobuf. */
#include "gateway/rpc/message.h"

#include <ctype.h>

/* NOLINTBEGIN(misc-no-recursion): as deep as the schema, which is not recursive */
static void
check_strings(px_job *job, const ProtobufCMessageDescriptor *descriptor, px_cursor message)
{
	while (px_left(&message) > 0)
	{
		uint64_t tag = px_read_tag(&message);
		const ProtobufCFieldDescriptor *field =
			protobuf_c_message_descriptor_get_field(descriptor, tag >> 3);
		px_cursor value;

		if (field == NULL || (tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
		{
			message.at = px_skip_field(message, tag, 0);
			continue;
		}
		value = px_read_delimited(&message);
		if (field->type == PROTOBUF_C_TYPE_MESSAGE)
			check_strings(job, field->descriptor, value);
		else if (field->type == PROTOBUF_C_TYPE_STRING &&
				 !px_utf8_is_valid((px_text){(const char *) value.at, px_left(&value)}))
			px_refuse(job, PX_BAD_REQUEST, "the %s of a %s is not valid UTF-8", field->name,
					  descriptor->short_name);
	}
}
/* NOLINTEND(misc-no-recursion) */

void *
px_unpack_request(px_job *job, const ProtobufCMessageDescriptor *descriptor, px_bytes bytes)
{
	px_input input = {&job->host, "malformed request", PX_MALFORMED, bytes};

	check_strings(job, descriptor, px_cursor_of(&input));
	return px_unpack_message(&job->arena, descriptor, px_cursor_of(&input));
}

void *
px_new_message(px_job *job, const ProtobufCMessageDescriptor *descriptor)
{
	void *message = px_alloc(&job->arena, 1, descriptor->sizeof_message);

	protobuf_c_message_init(descriptor, message);
	return message;
}

void
px_put_as_protobuf(px_buffer *out, const ProtobufCMessage *message)
{
	if (message)
		out->size += protobuf_c_message_pack(
			message, px_buffer_room(out, protobuf_c_message_get_packed_size(message)));
}

px_json_name
px_json_name_of(const ProtobufCFieldDescriptor *field)
{
	px_json_name name = {""};
	size_t size = 0;

	for (const char *at = field->name; *at && size < sizeof(name.text) - 1; at++)
		if (*at != '_')
			name.text[size++] = at > field->name && at[-1] == '_' ? toupper(*at) : *at;
	return name;
}
