/* zlib on an arena. */
#include "wire/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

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

void
px_inflate(px_buffer *out, px_cursor *cursor, px_deflate_framing framing)
{
	z_stream stream = {.zalloc = allocate, .zfree = release, .opaque = out->arena};

	/* This cannot fail, since the allocator does not return when it does. */
	inflateInit2(&stream, framing == PX_GZIP_MEMBERS ? GZIP_WINDOW_BITS : -MAX_WBITS);
	do
	{
		inflateReset(&stream);
		inflate_stream(out, cursor, &stream);
	} while (framing == PX_GZIP_MEMBERS && px_left(cursor) > 0 && *cursor->at == 0x1F);
	inflateEnd(&stream);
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
