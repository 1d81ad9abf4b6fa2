/*
 * Compression of a run of bytes whose size the reader already knows.  The run is cut into pieces
 * of at most a megabyte, so that the work can be cancelled.  Each piece is a varint and data: 0
 * and the bytes themselves, or the size of a zstd frame and the frame.
 */
#ifndef PX_PACK_H
#define PX_PACK_H

#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/base/zstd_context.h"

/* Both start as {arena}. */
typedef struct px_packer
{
	px_arena *arena;
	ZSTD_CCtx *zstd;
	uint8_t *frame;
	bool is_tight; /* slower, for what is written once and kept for long */
} px_packer;

typedef struct px_unpacker
{
	px_arena *arena;
	ZSTD_DCtx *zstd;
} px_unpacker;

extern void px_pack(px_packer *packer, px_buffer *out, px_bytes bytes);

/* Appends "size" bytes to "out". */
extern void px_unpack(px_unpacker *unpacker, px_cursor *cursor, px_buffer *out, size_t size);

#endif
