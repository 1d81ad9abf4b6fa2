/* JSON that can stand inside an HTML script element. */
#ifndef PX_WIRE_JSON_H
#define PX_WIRE_JSON_H

#include "core/base/buffer.h"

/* Escapes all that HTML could read as markup, and all that is not printable ASCII. */
extern void px_put_json_string(px_buffer *buffer, px_text text);

/* The comma before an array's item, unless it is the first. */
PX_INLINE void
px_put_json_comma(px_buffer *buffer)
{
	if (buffer->data[buffer->size - 1] != '[')
		px_put_byte(buffer, ',');
}

#endif
