/* What the server and the client do alike with libgrpc. */
#ifndef PX_GATEWAY_LIBRARY_H
#define PX_GATEWAY_LIBRARY_H

#include <grpc/grpc.h>

#include "core/base/buffer.h"

/*
 * libgrpc 1.51 gathers a whole message, and inflates it, before it looks at the size.  So its own
 * limit saves nothing, it must not inflate, and a quota bounds what it holds.  "compression" is
 * the one algorithm that the other end may use, and that we then undo ourselves.
 */
#define PX_MEMORY_SETTINGS(quota, compression) \
	px_quota_setting(quota), \
		px_grpc_setting(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, \
						1 << GRPC_COMPRESS_NONE | 1 << (compression)), \
		px_grpc_setting(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, false), \
		px_grpc_setting(GRPC_ARG_ENABLE_CHANNELZ, false)

/* Each is matched by a grpc_shutdown_blocking. */
extern void px_start_libgrpc(void);

/* Of --max-memory. */
extern grpc_resource_quota *px_create_quota(void);

extern grpc_arg px_grpc_setting(const char *key, int value);
extern grpc_arg px_quota_setting(grpc_resource_quota *quota);

extern void px_start_batch(grpc_call *handle, const grpc_op *ops, size_t count, void *tag);

extern grpc_byte_buffer *px_byte_buffer_of(px_bytes bytes);

/* Into an empty buffer, which takes no more room than it needs.  False if it cannot be read. */
extern bool px_read_byte_buffer(px_buffer *out, grpc_byte_buffer *message);

PX_INLINE px_text
px_text_of_slice(const grpc_slice *slice)
{
	return (px_text){(const char *) GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice)};
}

#endif
