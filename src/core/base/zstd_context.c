/* The allocator hooks are in zstd's "static linking" section, though the shared library has them.
 */
#define ZSTD_STATIC_LINKING_ONLY

#include "core/base/zstd_context.h"

#include "core/base/cursor.h"

static void *
allocate(void *arena, size_t size)
{
	return px_alloc(arena, size, 1);
}

static void
release(void *arena, void *block)
{
	px_free(arena, block);
}

ZSTD_CCtx *
px_zstd_compressor(px_arena *arena)
{
	return ZSTD_createCCtx_advanced((ZSTD_customMem){allocate, release, arena});
}

ZSTD_DCtx *
px_zstd_decompressor(px_arena *arena)
{
	return ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, arena});
}

void
px_zstd_use_output_as_window(ZSTD_DCtx *decompressor)
{
	ZSTD_DCtx_setParameter(decompressor, ZSTD_d_stableOutBuffer, 1);
	ZSTD_DCtx_setParameter(decompressor, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
}

uint64_t
px_zstd_frame_bound(px_bytes bytes)
{
	size_t size = ZSTD_findFrameCompressedSize(bytes.data, bytes.size);

	return ZSTD_isError(size) ? ZSTD_CONTENTSIZE_ERROR : ZSTD_decompressBound(bytes.data, size);
}

bool
px_zstd_is_frame(px_bytes bytes)
{
	uint32_t magic = bytes.size >= 8 ? (uint32_t) px_load_word(bytes.data) : 0;

	return magic == ZSTD_MAGICNUMBER ||
		   (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}
