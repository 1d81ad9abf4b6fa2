/* zstd for the pieces that gain from it. */
#include "core/stored/pack.h"

#define PIECE_SIZE ((size_t) 1 << 20)
#define ZSTD_LEVEL 1

/* Decoding a frame has a fixed cost, which a merge of many small values would pay for nothing. */
#define MIN_SAVED_BYTES 256

#define TIGHT_ZSTD_LEVEL 6
#define TIGHT_MIN_SAVED_BYTES 16

static void
pack_piece(px_packer *packer, px_buffer *out, const uint8_t *piece, size_t size)
{
	size_t min_saved = packer->is_tight ? TIGHT_MIN_SAVED_BYTES : MIN_SAVED_BYTES;
	int level = packer->is_tight ? TIGHT_ZSTD_LEVEL : ZSTD_LEVEL;

	if (size > min_saved)
	{
		size_t room = ZSTD_compressBound(size);
		size_t frame_size;

		if (packer->zstd == NULL)
			packer->zstd = px_zstd_compressor(packer->arena);
		packer->frame = px_reserve(packer->arena, packer->frame, room, 1);
		frame_size = ZSTD_compressCCtx(packer->zstd, packer->frame, room, piece, size, level);
		if (!ZSTD_isError(frame_size) && frame_size + min_saved <= size)
		{
			px_put_varint(out, frame_size);
			px_put(out, packer->frame, frame_size);
			return;
		}
	}
	px_put_varint(out, 0);
	px_put(out, piece, size);
}

void
px_pack(px_packer *packer, px_buffer *out, px_bytes bytes)
{
	for (size_t done = 0; done < bytes.size; done += PIECE_SIZE)
	{
		size_t left = bytes.size - done;

		px_poll(packer->arena->host);
		pack_piece(packer, out, bytes.data + done, left < PIECE_SIZE ? left : PIECE_SIZE);
	}
}

static void
unpack_piece(px_unpacker *unpacker, px_cursor *cursor, px_buffer *out, size_t size)
{
	px_bytes frame = px_read_bytes(cursor, px_read_varint(cursor));

	if (frame.size == 0)
	{
		px_put(out, px_read_bytes(cursor, size).data, size);
		return;
	}
	if (unpacker->zstd == NULL)
		unpacker->zstd = px_zstd_decompressor(unpacker->arena);
	if (!px_zstd_is_frame(frame) ||
		ZSTD_findFrameCompressedSize(frame.data, frame.size) != frame.size ||
		ZSTD_decompressDCtx(unpacker->zstd, px_buffer_room(out, size), size, frame.data,
							frame.size) != size)
		px_malformed(cursor->input, frame.data, "a compressed piece does not give its %zu bytes",
					 size);
	out->size += size;
}

void
px_unpack(px_unpacker *unpacker, px_cursor *cursor, px_buffer *out, size_t size)
{
	for (size_t done = 0; done < size; done += PIECE_SIZE)
	{
		px_poll(unpacker->arena->host);
		unpack_piece(unpacker, cursor, out, size - done < PIECE_SIZE ? size - done : PIECE_SIZE);
	}
}
