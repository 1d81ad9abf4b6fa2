/*
 * zlib on an arena.  libdeflate is over twice as fast, but can be neither cancelled nor resumed,
 * and does not say what is wrong.  So it gets the small files, which are the ones that come in
 * numbers.
 */
#include "wire/inflate.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MAX_SMALL_OUTPUT (16 * PX_INFLATE_STEP)
#define MAX_DEFLATE_RATIO 1032

static void *
allocate(void *arena, unsigned count, unsigned size)
{
	return px_alloc(arena, count, size);
}

static void
release(void *arena, void *block)
{
	px_free(arena, block);
}

uint8_t *
px_inflate_room(px_buffer *out)
{
	px_poll(out->arena->host);
	px_check_input_size(out->arena->host, out->size);
	return px_buffer_room(out, PX_INFLATE_STEP);
}

static void
inflate_stream(px_buffer *out, px_cursor *cursor, z_stream *stream)
{
	int status;

	do
	{
		stream->next_in = cursor->at;
		stream->avail_in = px_left(cursor) < PX_INFLATE_STEP ? px_left(cursor) : PX_INFLATE_STEP;
		stream->next_out = px_inflate_room(out);
		stream->avail_out = PX_INFLATE_STEP;
		status = inflate(stream, Z_NO_FLUSH);
		px_read_bytes(cursor, stream->next_in - cursor->at);
		px_spend(out->arena->host, PX_INFLATE_STEP - stream->avail_out, PX_PRICE_BYTE);
		out->size += PX_INFLATE_STEP - stream->avail_out;
	} while (status == Z_OK);

	if (status == Z_BUF_ERROR)
		px_malformed(cursor->input, cursor->at, "the data is cut short");
	if (status != Z_STREAM_END)
		px_malformed(cursor->input, cursor->at, "zlib reports \"%s\"",
					 stream->msg ? stream->msg : zError(status));
}

/* A gzip member ends in its inflated size.  Unless that is all there is, nothing is changed. */
static bool
inflate_small_member(px_buffer *out, px_cursor *cursor)
{
	px_host *host = out->arena->host;
	size_t size = px_left(cursor);
	size_t inflated_size;
	size_t used = 0;
	uint8_t *room;
	struct libdeflate_decompressor *decompressor;
	bool is_whole;

	if (size < sizeof(uint64_t) || size > PX_INFLATE_STEP)
		return false;
	inflated_size = px_load_word(cursor->end - sizeof(uint64_t)) >> 32;
	if (inflated_size > MAX_SMALL_OUTPUT || inflated_size > size * MAX_DEFLATE_RATIO ||
		out->size + inflated_size > host->limits.max_input_size)
		return false;
	px_poll(host);
	px_spend(host, inflated_size, PX_PRICE_BYTE);
	room = px_buffer_room(out, inflated_size);

	/* It takes its 11 kB from malloc, so nothing that can fail comes before they are freed. */
	decompressor = libdeflate_alloc_decompressor();
	is_whole = decompressor != NULL &&
			   libdeflate_gzip_decompress_ex(decompressor, cursor->at, size, room, inflated_size,
											 &used, NULL) == LIBDEFLATE_SUCCESS &&
			   used == size;
	libdeflate_free_decompressor(decompressor);
	if (is_whole)
	{
		px_read_bytes(cursor, size);
		out->size += inflated_size;
	}
	return is_whole;
}

void
px_inflate(px_buffer *out, px_cursor *cursor, px_deflate_framing framing)
{
	z_stream stream = {.zalloc = allocate, .zfree = release, .opaque = out->arena};

	if (framing == PX_GZIP_MEMBERS && inflate_small_member(out, cursor))
		return;

	/* This cannot fail, since the allocator does not return when it does. */
	inflateInit2(&stream, framing == PX_GZIP_MEMBERS ? GZIP_WINDOW_BITS : -MAX_WBITS);
	do
	{
		inflateReset(&stream);
		inflate_stream(out, cursor, &stream);
	} while (framing == PX_GZIP_MEMBERS && px_left(cursor) > 0 && *cursor->at == 0x1F);
	inflateEnd(&stream);
}

px_buffer
px_gunzip(px_arena *arena, const px_input *input)
{
	px_cursor cursor = px_cursor_of(input);
	px_buffer inflated = {arena};

	px_inflate(&inflated, &cursor, PX_GZIP_MEMBERS);
	px_expect_end(&cursor);
	inflated.data = px_resize(arena, inflated.data, inflated.size, 1);
	return inflated;
}

void
px_put_gzipped(px_buffer *out, px_bytes bytes)
{
	z_stream stream = {bytes.data, .zalloc = allocate, .zfree = release, .opaque = out->arena};
	int status;

	px_spend(out->arena->host, bytes.size, PX_PRICE_ITEM);
	deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
				 Z_DEFAULT_STRATEGY);
	do
	{
		size_t left = bytes.data + bytes.size - stream.next_in;

		px_poll(out->arena->host);
		stream.avail_in = left < PX_INFLATE_STEP ? left : PX_INFLATE_STEP;
		stream.next_out = px_buffer_room(out, PX_INFLATE_STEP);
		stream.avail_out = PX_INFLATE_STEP;
		status = deflate(&stream, left <= PX_INFLATE_STEP ? Z_FINISH : Z_NO_FLUSH);
		out->size += PX_INFLATE_STEP - stream.avail_out;
	} while (status == Z_OK);
	deflateEnd(&stream);
}
