/* Both conversions follow protobuf-c's descriptors.  They recurse only as deep as the schema. */
#include "gateway/protocols/android/messages.h"

#include "wire/json.h"
#include "gateway/json.h"

#define MEMBER(type, message, offset) ((type const *) ((const char *) (message) + (offset)))

static void put_object(px_buffer *out, const ProtobufCMessage *message);

static void
put_string(px_buffer *out, ProtobufCBinaryData field)
{
	px_buffer scratch = {out->arena};

	px_put_json_string(out, px_message_text(&scratch, field));
	px_buffer_free(&scratch);
}

/* Writes values[index]. */
static void
put_value(px_buffer *out, ProtobufCType type, const void *values, size_t index)
{
	if (type == PROTOBUF_C_TYPE_MESSAGE)
		put_object(out, MEMBER(ProtobufCMessage *, values, 0)[index]);
	else if (type == PROTOBUF_C_TYPE_BYTES)
		put_string(out, MEMBER(ProtobufCBinaryData, values, 0)[index]);
	else if (type == PROTOBUF_C_TYPE_BOOL)
		px_put_text(out,
					px_text_of(MEMBER(protobuf_c_boolean, values, 0)[index] ? "true" : "false"));
	else if (type == PROTOBUF_C_TYPE_INT32)
		px_put_format(out, "%" PRId32, MEMBER(int32_t, values, 0)[index]);
	else
		px_put_format(out, "%" PRId64, MEMBER(int64_t, values, 0)[index]);
}

static size_t
count_values(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
	if (field->label == PROTOBUF_C_LABEL_REPEATED)
		return *MEMBER(size_t, message, field->quantifier_offset);
	if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
		return *MEMBER(uint32_t, message, field->quantifier_offset) == field->id;
	if (field->type == PROTOBUF_C_TYPE_MESSAGE)
		return *MEMBER(void *, message, field->offset) != NULL;
	return *MEMBER(protobuf_c_boolean, message, field->quantifier_offset) != 0;
}

static void
put_member(px_buffer *out, const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
	px_put_byte(out, '"');
	px_put_text(out, px_text_of(field->name));
	px_put_text(out, PX_TEXT("\":"));
	if (field->label != PROTOBUF_C_LABEL_REPEATED)
	{
		put_value(out, field->type, MEMBER(void, message, field->offset), 0);
		return;
	}
	for (size_t i = 0; i < count_values(message, field); i++)
	{
		px_put_byte(out, i == 0 ? '[' : ',');
		put_value(out, field->type, *MEMBER(void *, message, field->offset), i);
	}
	px_put_byte(out, ']');
}

static void
put_object(px_buffer *out, const ProtobufCMessage *message)
{
	size_t written = 0;

	px_put_byte(out, '{');
	for (size_t i = 0; message && i < message->descriptor->n_fields; i++)
	{
		const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

		if (count_values(message, field) == 0)
			continue;
		if (written++ > 0)
			px_put_byte(out, ',');
		put_member(out, message, field);
	}
	px_put_byte(out, '}');
}

px_parameter
px_message_parameter(px_arena *arena, const void *message)
{
	px_buffer json = {arena};

	put_object(&json, message);
	return (px_parameter){.text = px_buffer_string(&json)};
}

static void put_field(px_job *job, px_buffer *out, const ProtobufCMessageDescriptor *type,
					  const char *name, json_t *value);

/* What follows the size of a length-prefixed field. */
static void
put_contents(px_job *job, px_buffer *out, const ProtobufCFieldDescriptor *field, json_t *value)
{
	const char *name;
	json_t *member;

	px_put(out, json_string_value(value), json_string_length(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		px_put_varint(out, json_integer_value(json_array_get(value, i)));
	json_object_foreach(value, name, member) put_field(job, out, field->descriptor, name, member);
}

static void
put_length_prefixed(px_job *job, px_buffer *out, const ProtobufCFieldDescriptor *field,
					json_t *value)
{
	px_buffer contents = {out->arena};

	put_contents(job, &contents, field, value);
	px_put_varint(out, PX_TAG(field->id, LENGTH_PREFIXED));
	px_put_sized(out, px_buffer_text(&contents));
	px_buffer_free(&contents);
}

/* Like the clients' own proto3, this leaves out a number that is 0 and a string that is empty. */
static void
put_field(px_job *job, px_buffer *out, const ProtobufCMessageDescriptor *type, const char *name,
		  json_t *value)
{
	const ProtobufCFieldDescriptor *field =
		type ? protobuf_c_message_descriptor_get_field_by_name(type, name) : NULL;
	int64_t number = json_is_true(value) ? 1 : json_integer_value(value);

	if (field == NULL)
		px_refuse(job, PX_INTERNAL, "the store gave the unknown field \"%s\"", name);
	if (number != 0)
	{
		px_put_varint(out, PX_TAG(field->id, VARINT));
		px_put_varint(out, number);
	}
	else if (json_is_array(value) && field->type == PROTOBUF_C_TYPE_MESSAGE)
	{
		for (size_t i = 0; i < json_array_size(value); i++)
			put_length_prefixed(job, out, field, json_array_get(value, i));
	}
	else if (json_is_object(value) || json_array_size(value) > 0 || json_string_length(value) > 0)
		put_length_prefixed(job, out, field, value);
}

void
px_put_json_field(px_job *job, px_buffer *out, const ProtobufCMessageDescriptor *type,
				  const char *name, px_bytes json)
{
	json_error_t error;
	json_t *value = json_loadb((const char *) json.data, json.size, JSON_DECODE_ANY, &error);

	if (value == NULL)
		px_refuse(job, PX_INTERNAL, "the store gave JSON that cannot be read: %s", error.text);
	put_field(job, out, type, name, value);
	json_decref(value);
}

px_cursor
px_find_field(px_cursor message, uint64_t number)
{
	px_cursor found = px_read_part(&message, 0);

	while (px_left(&message) > 0)
	{
		uint64_t tag = px_read_tag(&message);

		if (tag == PX_TAG(number, LENGTH_PREFIXED))
			found = px_read_delimited(&message);
		else
			message.at = px_skip_field(message, tag, 0);
	}
	return found;
}
