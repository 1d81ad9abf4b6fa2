/* Peels wrappers until none is left: a gzipped recording often travels in a zip. */
#include "formats/unwrap.h"

#include <zstd_errors.h>

#include "core/base/zstd_context.h"
#include "wire/inflate.h"
#include "formats/zip.h"

/* An archive can contain itself. */
#define MAX_WRAPPERS 4

static bool
is_gzip(px_bytes bytes)
{
	return px_text_starts_with(px_as_text(bytes), PX_TEXT("\x1F\x8B"));
}

static px_bytes
rest_of(const px_cursor *cursor)
{
	return (px_bytes){cursor->at, px_left(cursor)};
}

/* Tools that write whole blocks pad a file with zeros, which gzip also ignores. */
static bool
is_padding(px_bytes bytes)
{
	return bytes.size == 0 ||
		   (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

static void
read_gzip(px_buffer *out, px_bytes bytes)
{
	px_input input = {out->arena->host, "malformed gzip data", PX_MALFORMED, bytes};
	px_cursor cursor = px_cursor_of(&input);

	px_inflate(out, &cursor, PX_GZIP_MEMBERS);
	if (!is_padding(rest_of(&cursor)))
		px_expect_end(&cursor);
}

/*
 * A frame is decompressed in one piece of "out", which serves as its window.  "zstd --long=31" in a
 * pipe asks for a window of 2 GB, however little it is given.
 */
static void
read_zstd_frame(px_buffer *out, ZSTD_DCtx *zstd, px_cursor *cursor)
{
	px_host *host = out->arena->host;
	size_t allowed = host->limits.max_input_size - out->size;
	uint64_t bound = px_zstd_frame_bound(rest_of(cursor));
	ZSTD_outBuffer to = {NULL, bound < allowed ? bound : allowed};

	if (!px_zstd_is_frame(rest_of(cursor)))
		px_malformed(cursor->input, cursor->at, "no zstd frame starts");
	if (bound == ZSTD_CONTENTSIZE_ERROR)
		px_malformed(cursor->input, cursor->at, "the frame is damaged or cut short");
	to.dst = px_buffer_room(out, to.size + 1);

	/* zstd asks for one block at a time. */
	for (size_t wanted = 1; wanted != 0;)
	{
		ZSTD_inBuffer from = {cursor->at, px_left(cursor) < wanted ? px_left(cursor) : wanted};

		px_poll(host);
		wanted = ZSTD_decompressStream(zstd, &to, &from);
		px_read_bytes(cursor, from.pos);
		if (ZSTD_getErrorCode(wanted) == ZSTD_error_dstSize_tooSmall && bound > allowed)
			px_check_input_size(host, (uint64_t) host->limits.max_input_size + 1);
		if (ZSTD_isError(wanted))
			px_malformed(cursor->input, cursor->at, "zstd reports \"%s\"",
						 ZSTD_getErrorName(wanted));
		if (wanted != 0 && from.pos == 0)
			px_malformed(cursor->input, cursor->at, "the data is cut short");
	}
	px_spend(host, to.pos, PX_PRICE_BYTE);
	out->size += to.pos;
}

static void
read_zstd(px_buffer *out, px_bytes bytes)
{
	px_input input = {out->arena->host, "malformed zstd data", PX_MALFORMED, bytes};
	px_cursor cursor = px_cursor_of(&input);
	px_arena scratch = {input.host};
	ZSTD_DCtx *zstd = px_zstd_decompressor(&scratch);

	px_zstd_use_output_as_window(zstd);
	while (px_left(&cursor) > 0)
		read_zstd_frame(out, zstd, &cursor);
	px_arena_reset(&scratch);
}

px_bytes
px_unwrap(px_arena *arena, px_bytes bytes)
{
	px_buffer outer = {arena};

	for (int wrappers = 1;; wrappers++)
	{
		px_buffer inner = {arena};

		px_check_input_size(arena->host, bytes.size);
		if (!is_gzip(bytes) && !px_is_zip(bytes) && !px_zstd_is_frame(bytes))
			return bytes;
		px_check_ceiling(arena->host, "number of nested archives", wrappers, MAX_WRAPPERS);

		/* A block of a few bytes can have the decompressor build all its tables anew. */
		px_spend(arena->host, bytes.size, PX_PRICE_ENTRY);
		if (is_gzip(bytes))
			read_gzip(&inner, bytes);
		else if (px_is_zip(bytes))
			px_read_zip(&inner, bytes);
		else
			read_zstd(&inner, bytes);

		/* What doubling left over would count against the memory limit. */
		inner.data = px_resize(arena, inner.data, inner.size, 1);
		px_buffer_free(&outer);
		outer = inner;
		bytes = px_buffer_bytes(&outer);
	}
}
