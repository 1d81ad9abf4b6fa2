/* zstd contexts whose memory belongs to an arena, so that they need no cleanup. */
#ifndef PX_ZSTD_CONTEXT_H
#define PX_ZSTD_CONTEXT_H

#include <zstd.h>

#include "core/base/text.h"

extern ZSTD_CCtx *px_zstd_compressor(px_arena *arena);
extern ZSTD_DCtx *px_zstd_decompressor(px_arena *arena);

/*
 * Whether a frame of today's format, or a skippable one, starts here.  Check before decoding: the
 * library also takes its formats from before 1.0, with older code that calls malloc.
 */
extern bool px_zstd_is_frame(px_bytes bytes);

/* Any window is then accepted and none allocated, but each frame needs one output buffer. */
extern void px_zstd_use_output_as_window(ZSTD_DCtx *decompressor);

/* The most that the first frame can hold, or ZSTD_CONTENTSIZE_ERROR. */
extern uint64_t px_zstd_frame_bound(px_bytes bytes);

#endif
