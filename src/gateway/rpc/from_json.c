/* JSON into protobuf's wire format, so that a method reads one encoding. */
#include <stdlib.h>

#include "wire/base64.h"
#include "gateway/json.h"
#include "gateway/rpc/message.h"

#define MAX_DEPTH 100

/* A size is padded to this, so that it can be filled in once its content is written. */
#define PADDED_SIZE 5

typedef struct transcoder
{
	px_job *job;
	const char *const *hex_fields;
	px_buffer out;
	int depth;
} transcoder;

typedef const ProtobufCFieldDescriptor *field_type;

static void put_fields(transcoder *self, const ProtobufCMessageDescriptor *descriptor,
					   const json_t *object);

static PX_NORETURN void
refuse_value(transcoder *self, field_type field, const char *wanted)
{
	px_refuse(self->job, PX_BAD_REQUEST, "\"%s\" is not %s", px_json_name_of(field).text, wanted);
}

static void
put_tag(transcoder *self, field_type field, ProtobufCWireType wire_type)
{
	px_put_varint(&self->out, (uint64_t) field->id << 3 | wire_type);
}

static px_text
read_string(transcoder *self, field_type field, const json_t *value)
{
	if (!json_is_string(value))
		refuse_value(self, field, "a string");
	return (px_text){json_string_value(value), json_string_length(value)};
}

static double
read_double(transcoder *self, field_type field, const json_t *value)
{
	const char *text = json_string_value(value);
	char *end = NULL;
	double number = text ? strtod(text, &end) : json_number_value(value);

	if (text ? end == text || *end != '\0' : !json_is_number(value))
		refuse_value(self, field, "a number");
	return number;
}

/* A whole number of so many bits, as a number or in a string. */
static uint64_t
read_integer(transcoder *self, field_type field, const json_t *value, int bits, bool is_signed)
{
	const char *text = json_string_value(value);
	double real = json_real_value(value);
	bool is_whole =
		json_is_real(value) && real > -0x1p63 && real < 0x1p63 && real == (int64_t) real;
	int64_t number = is_whole ? (int64_t) real : json_integer_value(value);
	bool is_negative = text ? *text == '-' : number < 0;
	uint64_t magnitude = px_magnitude(number);

	if (text ? !px_text_to_number(px_text_of(text + is_negative), &magnitude)
			 : !is_whole && !json_is_integer(value))
		refuse_value(self, field, "a whole number");
	if ((is_negative && !is_signed) ||
		magnitude > (UINT64_MAX >> (64 - bits + is_signed)) + is_negative)
		refuse_value(self, field, "within the range of its type");
	return is_negative ? -magnitude : magnitude;
}

static void
put_varint(transcoder *self, field_type field, uint64_t number)
{
	put_tag(self, field, PROTOBUF_C_WIRE_TYPE_VARINT);
	px_put_varint(&self->out, number);
}

static void
put_fixed(transcoder *self, field_type field, uint64_t number, int bits)
{
	put_tag(self, field, bits == 32 ? PROTOBUF_C_WIRE_TYPE_32BIT : PROTOBUF_C_WIRE_TYPE_64BIT);
	px_put_fixed(&self->out, number, bits / 8);
}

static void
put_enum(transcoder *self, field_type field, const json_t *value)
{
	const ProtobufCEnumValue *known;

	if (!json_is_string(value))
		put_varint(self, field, read_integer(self, field, value, 32, true));
	else if ((known = protobuf_c_enum_descriptor_get_value_by_name(
				  field->descriptor, json_string_value(value))) != NULL)
		put_varint(self, field, known->value);
}

static bool
is_in_hex(const transcoder *self, field_type field)
{
	for (const char *const *name = self->hex_fields; name && *name; name++)
		if (strcmp(*name, field->name) == 0)
			return true;
	return false;
}

static void
put_bytes(transcoder *self, field_type field, px_text text)
{
	size_t size;

	if (!is_in_hex(self, field))
	{
		if (!px_decode_base64(text, px_buffer_room(&self->out, text.size / 4 * 3 + 3), &size))
			refuse_value(self, field, "base64");
		self->out.size += size;
		return;
	}
	if (text.size % 2 != 0 || strspn(text.data, "0123456789abcdefABCDEF") != text.size)
		refuse_value(self, field, "pairs of hex digits");
	for (size_t i = 0; i < text.size; i += 2)
		px_put_byte(&self->out, strtol((char[]){text.data[i], text.data[i + 1], '\0'}, NULL, 16));
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_DEPTH */
static void
put_delimited(transcoder *self, field_type field, const json_t *value)
{
	size_t start;
	size_t size;

	put_tag(self, field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
	px_put_fixed(&self->out, 0, PADDED_SIZE);
	start = self->out.size;
	if (field->type == PROTOBUF_C_TYPE_STRING)
		px_put_text(&self->out, read_string(self, field, value));
	else if (field->type == PROTOBUF_C_TYPE_BYTES)
		put_bytes(self, field, read_string(self, field, value));
	else if (json_is_object(value))
		put_fields(self, field->descriptor, value);
	else
		refuse_value(self, field, "a JSON object");
	size = self->out.size - start;
	for (int i = 0; i < PADDED_SIZE; i++, size >>= 7)
		self->out.data[start - PADDED_SIZE + i] = (size & 0x7F) | (i < PADDED_SIZE - 1 ? 0x80 : 0);
}

static void
put_value(transcoder *self, field_type field, const json_t *value)
{
	ProtobufCType type = field->type;
	union
	{
		double real;
		uint64_t bits;
	} number;

	switch (type)
	{
		case PROTOBUF_C_TYPE_INT32:
		case PROTOBUF_C_TYPE_UINT32:
			put_varint(self, field,
					   read_integer(self, field, value, 32, type == PROTOBUF_C_TYPE_INT32));
			break;
		case PROTOBUF_C_TYPE_INT64:
		case PROTOBUF_C_TYPE_UINT64:
			put_varint(self, field,
					   read_integer(self, field, value, 64, type == PROTOBUF_C_TYPE_INT64));
			break;
		case PROTOBUF_C_TYPE_FIXED32:
			put_fixed(self, field, read_integer(self, field, value, 32, false), 32);
			break;
		case PROTOBUF_C_TYPE_FIXED64:
			put_fixed(self, field, read_integer(self, field, value, 64, false), 64);
			break;
		case PROTOBUF_C_TYPE_DOUBLE:
			number.real = read_double(self, field, value);
			put_fixed(self, field, number.bits, 64);
			break;
		case PROTOBUF_C_TYPE_BOOL:
			if (!json_is_boolean(value))
				refuse_value(self, field, "true or false");
			put_varint(self, field, json_is_true(value));
			break;
		case PROTOBUF_C_TYPE_ENUM:
			put_enum(self, field, value);
			break;
		case PROTOBUF_C_TYPE_STRING:
		case PROTOBUF_C_TYPE_BYTES:
		case PROTOBUF_C_TYPE_MESSAGE:
			put_delimited(self, field, value);
			break;
		default:
			px_refuse(self->job, PX_INTERNAL, "the type of %s has no JSON", field->name);
	}
}

static void
put_fields(transcoder *self, const ProtobufCMessageDescriptor *descriptor, const json_t *object)
{
	px_check_ceiling(&self->job->host, "depth of a message", ++self->depth, MAX_DEPTH);
	for (unsigned i = 0; i < descriptor->n_fields; i++)
	{
		field_type field = &descriptor->fields[i];
		const json_t *as_written = json_object_get(object, field->name);
		const json_t *in_camel_case = json_object_get(object, px_json_name_of(field).text);
		const json_t *value = as_written ? as_written : in_camel_case;

		if (in_camel_case && in_camel_case != value)
			px_refuse(self->job, PX_BAD_REQUEST, "\"%s\" is given in both of its spellings",
					  field->name);
		if (value == NULL || json_is_null(value))
			continue;
		if (field->label != PROTOBUF_C_LABEL_REPEATED)
			put_value(self, field, value);
		else if (!json_is_array(value))
			refuse_value(self, field, "an array");
		for (size_t item = 0; item < json_array_size(value); item++)
			put_value(self, field, json_array_get(value, item));
	}
	self->depth--;
}
/* NOLINTEND(misc-no-recursion) */

px_bytes
px_protobuf_of_json(px_job *job, const ProtobufCMessageDescriptor *descriptor, json_t *object,
					const char *const *hex_fields)
{
	transcoder self = {job, hex_fields, {&job->arena}};

	put_fields(&self, descriptor, object);
	json_decref(object);
	return px_buffer_bytes(&self.out);
}
