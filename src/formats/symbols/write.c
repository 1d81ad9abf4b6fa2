/* Ranges gather in a piece, which is written out when it is full. */
#include "formats/symbols/write.h"

#include "core/stored/column.h"
#include "core/stored/name_table.h"

/* A query decodes all of a piece to use one range, and templates have long names. */
#define USUAL_PIECE_RANGES 256
#define USUAL_PIECE_NAME_BYTES (64 * 1024)

typedef struct range
{
	uint64_t size;
	uint32_t place; /* plus 1; 0 for a gap */
} range;

struct px_symbol_writer
{
	px_arena *arena;
	px_packer packer;
	px_buffer segments;
	px_buffer index;
	px_buffer pieces;
	uint32_t piece_count;
	uint64_t written_end;

	/* The piece in hand. */
	px_arena scratch;
	px_dict names;
	px_dict places; /* of their columns, with the caller's number plus 1 */
	range ranges[USUAL_PIECE_RANGES];
	uint32_t range_count;
	uint64_t start;
	uint64_t end;
};

static void
start_piece(px_symbol_writer *writer)
{
	px_arena_reset(&writer->scratch);
	px_dict_init(&writer->names, &writer->scratch);
	px_dict_init(&writer->places, &writer->scratch);
	writer->range_count = 0;
}

px_symbol_writer *
px_symbol_writer_create(px_arena *arena, const px_segment *segments, uint32_t segment_count)
{
	px_symbol_writer *writer = px_alloc(arena, 1, sizeof(px_symbol_writer));

	*writer =
		(px_symbol_writer){arena, {arena}, {arena}, {arena}, {arena}, .scratch = {arena->host}};
	px_put_varint(&writer->segments, segment_count);
	for (uint32_t i = 0; i < segment_count; i++)
	{
		px_put_varint(&writer->segments, segments[i].offset);
		px_put_varint(&writer->segments, segments[i].address);
		px_put_varint(&writer->segments, segments[i].size);
	}
	start_piece(writer);
	return writer;
}

static void
write_places(px_symbol_writer *writer, const uint32_t *name_ranks)
{
	for (int field = 0; field < PX_PLACE_COLUMNS; field++)
	{
		px_column_writer column;

		px_column_start(&column, &writer->packer, PX_COLUMN_PLANES);
		for (uint32_t i = 0; i < writer->places.strings.count; i++)
		{
			uint32_t value = ((const uint32_t *) px_dict_get(&writer->places, i).data)[field];

			if (field == PX_PLACE_FUNCTION || field == PX_PLACE_FILE)
				value = name_ranks[value];
			else if (field == PX_PLACE_CALLER && value != 0)
				value = i + 1 - value;
			px_column_put(&column, value);
		}
		px_column_finish(&column, &writer->pieces);
	}
}

static void
write_ranges(px_symbol_writer *writer)
{
	px_column_writer sizes;
	px_column_writer places;
	int64_t previous = 0;

	px_column_start(&sizes, &writer->packer, PX_COLUMN_PLANES);
	px_column_start(&places, &writer->packer, PX_COLUMN_PLANES);
	for (uint32_t i = 0; i < writer->range_count; i++)
	{
		px_column_put(&sizes, writer->ranges[i].size);
		px_column_put(&places, px_zigzag(writer->ranges[i].place - previous));
		previous = writer->ranges[i].place;
	}
	px_column_finish(&sizes, &writer->pieces);
	px_column_finish(&places, &writer->pieces);
}

static void
write_piece(px_symbol_writer *writer)
{
	size_t size_before = writer->pieces.size;
	uint32_t *name_ranks = px_write_names(&writer->packer, &writer->pieces, &writer->names.strings);

	px_put_varint(&writer->pieces, writer->places.strings.count);
	px_put_varint(&writer->pieces, writer->range_count);
	write_places(writer, name_ranks);
	write_ranges(writer);
	px_free(writer->arena, name_ranks);

	px_put_varint(&writer->index, writer->start - writer->written_end);
	px_put_varint(&writer->index, writer->end - writer->start);
	px_put_varint(&writer->index, writer->pieces.size - size_before);
	writer->written_end = writer->end;
	writer->piece_count++;
}

/* Returns the number of the innermost, plus 1. */
static uint32_t
add_places(px_symbol_writer *writer, const px_calls *calls)
{
	uint32_t caller = 0;

	for (const px_place *place = calls->places; place < calls->places + calls->count; place++)
	{
		uint32_t fields[PX_PLACE_COLUMNS] = {
			[PX_PLACE_CALLER] = caller,
			[PX_PLACE_FUNCTION] = px_dict_add(&writer->names, place->function),
			[PX_PLACE_FILE] = px_dict_add(&writer->names, place->file),
			[PX_PLACE_LINE] = place->line,
			[PX_PLACE_START_LINE] = place->start_line,
		};

		caller = px_dict_add_record(&writer->places, fields, sizeof(fields)) + 1;
	}
	return caller;
}

static void
extend_piece(px_symbol_writer *writer, uint64_t end, uint32_t place)
{
	if (end == writer->end)
		return;
	if (writer->range_count == 0 || writer->ranges[writer->range_count - 1].place != place)
		writer->ranges[writer->range_count++] = (range){0, place};
	writer->ranges[writer->range_count - 1].size += end - writer->end;
	writer->end = end;
}

void
px_put_symbol_range(px_symbol_writer *writer, uint64_t start, uint64_t end, const px_calls *calls)
{
	px_assert(writer->end <= start && start < end && calls->count > 0);
	if (writer->range_count + 2 > USUAL_PIECE_RANGES ||
		writer->names.strings.bytes.size > USUAL_PIECE_NAME_BYTES)
	{
		write_piece(writer);
		start_piece(writer);
	}
	if (writer->range_count == 0)
		writer->start = writer->end = start;
	extend_piece(writer, start, 0);
	extend_piece(writer, end, add_places(writer, calls));
}

px_bytes
px_symbol_writer_finish(px_symbol_writer *writer)
{
	px_buffer out = {writer->arena};
	px_buffer *index = &writer->segments;

	if (writer->range_count > 0)
		write_piece(writer);
	px_arena_reset(&writer->scratch);
	px_put_varint(index, writer->piece_count);
	px_put_text(index, px_buffer_text(&writer->index));

	px_put_text(&out, PX_SYMBOLS_MAGIC);
	px_put_byte(&out, PX_SYMBOLS_VERSION);
	px_put_fixed(&out, index->size, 4);
	px_put_text(&out, px_buffer_text(index));
	px_put_text(&out, px_buffer_text(&writer->pieces));
	px_buffer_free(&writer->pieces);
	return px_buffer_bytes(&out);
}
