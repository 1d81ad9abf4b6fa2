/*
 * Messages of any proto3 schema, in protobuf and in its standard mapping to JSON.  Maps, floats and
 * the well-known types are not mapped, as no schema here has them.
 */
#ifndef PX_GATEWAY_MESSAGE_H
#define PX_GATEWAY_MESSAGE_H

#include "wire/protobuf.h"
#include "gateway/json.h"

/* Refuses a string that is not valid UTF-8, or has a NUL, which would hide the rest of it. */
extern void *px_unpack_request(px_job *job, const ProtobufCMessageDescriptor *descriptor,
							   px_bytes bytes);

/* An empty message in the job's arena. */
extern void *px_new_message(px_job *job, const ProtobufCMessageDescriptor *descriptor);

/* Appends to a repeated field that only this has filled. */
#define PX_APPEND(job, message, field, item) \
	do \
	{ \
		(message)->field = px_reserve(&(job)->arena, (message)->field, (message)->n_##field + 1, \
									  sizeof(__typeof__(*(message)->field))); \
		(message)->field[(message)->n_##field++] = (item); \
	} while (0)

/* In both of these, NULL is an empty message. */
extern void px_put_as_protobuf(px_buffer *out, const ProtobufCMessage *message);

/* to_json.c */
extern void px_put_as_json(px_buffer *out, const ProtobufCMessage *message);

/*
 * from_json.c: unknown names, of fields and of an enum's values, are skipped.  "hex_fields" names
 * the bytes that are in hex and not in base64, as OTLP's ids are; it is NULL, or ends with one.
 * The object is released.
 */
extern px_bytes px_protobuf_of_json(px_job *job, const ProtobufCMessageDescriptor *descriptor,
									json_t *object, const char *const *hex_fields);

/* A field's name in JSON, as maxNodes for max_nodes. */
typedef struct px_json_name
{
	char text[64];
} px_json_name;

extern px_json_name px_json_name_of(const ProtobufCFieldDescriptor *field);

#endif
