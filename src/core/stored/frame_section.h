/*
 * The distinct frames, in order of their fields.
 *
 *	varint count; columns: name less the one before; module, the same in zigzag form; file, the
 *	same; start line; twice the type, plus one if inlined, plus 128 if it has a build id
 *	columns, by frame that has a build id: that name; the offset
 */
#ifndef PX_FRAME_SECTION_H
#define PX_FRAME_SECTION_H

#include "core/base/dict.h"
#include "core/model.h"
#include "core/stored/pack.h"

typedef struct px_frames
{
	px_frame *items;
	uint32_t count;
} px_frames;

/* "frames" holds px_frame records.  Returns each one's number in the section. */
extern uint32_t *px_write_frames(px_packer *packer, px_buffer *out, const px_strings *frames,
								 const uint32_t *name_ranks);
extern px_frames px_read_frames(px_unpacker *unpacker, px_cursor cursor, uint32_t name_count);

#endif
