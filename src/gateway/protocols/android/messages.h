/*
 * The store takes and gives messages as JSON, under the names of their fields.  A uint64 is there
 * as the int64 of the same bits, and bytes are text.
 */
#ifndef PX_ANDROID_MESSAGES_H
#define PX_ANDROID_MESSAGES_H

#include "wire/protobuf.h"
#include "gateway/database.h"
#include "proto/gateway/android.pb-c.h"

/* As JSON in "arena", with its text made valid.  NULL is an empty message. */
extern px_parameter px_message_parameter(px_arena *arena, const void *message);

/* Appends a field of a message of this type: for a repeated field, one item. */
extern void px_put_json_field(px_job *job, px_buffer *out, const ProtobufCMessageDescriptor *type,
							  const char *name, px_bytes json);

/* The last value of a length-prefixed field, in place.  It is empty if there is none. */
extern px_cursor px_find_field(px_cursor message, uint64_t number);

#endif
