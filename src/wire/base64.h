/* Base64 as JSON for protobuf has it: either alphabet is read, with or without padding. */
#ifndef PX_WIRE_BASE64_H
#define PX_WIRE_BASE64_H

#include "core/base/buffer.h"

/* "out" needs room for three quarters of the text's size.  Returns false if it is not base64. */
extern bool px_decode_base64(px_text text, uint8_t *out, size_t *size);

/* In the standard alphabet, with padding. */
extern void px_put_base64(px_buffer *out, px_bytes bytes);

#endif
