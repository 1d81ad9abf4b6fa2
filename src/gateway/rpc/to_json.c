/* A message as JSON: names in camel case, 64 bits in a string, and no field that has its default.
 */
#include "wire/base64.h"
#include "wire/json.h"
#include "gateway/rpc/message.h"

static size_t
size_of_item(ProtobufCType type)
{
	switch (type)
	{
		case PROTOBUF_C_TYPE_INT64:
		case PROTOBUF_C_TYPE_UINT64:
		case PROTOBUF_C_TYPE_DOUBLE:
			return sizeof(int64_t);
		case PROTOBUF_C_TYPE_STRING:
		case PROTOBUF_C_TYPE_MESSAGE:
			return sizeof(void *);
		case PROTOBUF_C_TYPE_BYTES:
			return sizeof(ProtobufCBinaryData);
		default:
			return sizeof(int32_t);
	}
}

static bool
is_default(ProtobufCType type, const void *item)
{
	static const uint8_t zeros[sizeof(ProtobufCBinaryData)];

	if (type == PROTOBUF_C_TYPE_STRING)
		return **(const char *const *) item == '\0';
	return memcmp(item, zeros, size_of_item(type)) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the schema, which is not recursive */
static void
put_item(px_buffer *out, const ProtobufCFieldDescriptor *field, const void *item)
{
	const ProtobufCBinaryData *bytes = item;

	switch (field->type)
	{
		case PROTOBUF_C_TYPE_INT32:
			px_put_format(out, "%" PRId32, *(const int32_t *) item);
			break;
		case PROTOBUF_C_TYPE_INT64:
			px_put_format(out, "\"%" PRId64 "\"", *(const int64_t *) item);
			break;
		case PROTOBUF_C_TYPE_UINT64:
			px_put_format(out, "\"%" PRIu64 "\"", *(const uint64_t *) item);
			break;
		case PROTOBUF_C_TYPE_DOUBLE:
			px_put_format(out, "%.17g", *(const double *) item);
			break;
		case PROTOBUF_C_TYPE_BOOL:
			px_put_text(out, px_text_of(*(const protobuf_c_boolean *) item ? "true" : "false"));
			break;
		case PROTOBUF_C_TYPE_STRING:
			px_put_json_string(out, px_text_of(*(const char *const *) item));
			break;
		case PROTOBUF_C_TYPE_BYTES:
			px_put_byte(out, '"');
			px_put_base64(out, (px_bytes){bytes->data, bytes->len});
			px_put_byte(out, '"');
			break;
		case PROTOBUF_C_TYPE_MESSAGE:
			px_put_as_json(out, *(const ProtobufCMessage *const *) item);
			break;
		default:
			px_refuse((px_job *) out->arena->host, PX_INTERNAL, "the type of %s has no JSON",
					  field->name);
	}
}

static void
put_items(px_buffer *out, const ProtobufCFieldDescriptor *field, const char *items, size_t count)
{
	px_put_byte(out, '[');
	for (size_t i = 0; i < count; i++)
	{
		px_put_json_comma(out);
		put_item(out, field, items + i * size_of_item(field->type));
	}
	px_put_byte(out, ']');
}

void
px_put_as_json(px_buffer *out, const ProtobufCMessage *message)
{
	const char *separator = "";

	px_put_byte(out, '{');
	for (unsigned i = 0; message && i < message->descriptor->n_fields; i++)
	{
		const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
		const void *member = (const char *) message + field->offset;
		const size_t *count = (const void *) ((const char *) message + field->quantifier_offset);
		bool is_repeated = field->label == PROTOBUF_C_LABEL_REPEATED;

		if (is_repeated ? *count == 0 : is_default(field->type, member))
			continue;
		px_put_format(out, "%s\"%s\":", separator, px_json_name_of(field).text);
		separator = ",";
		if (is_repeated)
			put_items(out, field, *(const char *const *) member, *count);
		else
			put_item(out, field, member);
	}
	px_put_byte(out, '}');
}
/* NOLINTEND(misc-no-recursion) */
