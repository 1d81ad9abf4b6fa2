/* Two binary searches: for the piece, and in it for the range. */
#include "formats/symbols/read.h"

#include "core/stored/column.h"
#include "core/stored/name_table.h"

/* Decoded pieces are forgotten once the host uses this part of its memory. */
#define KEPT_SHARE 4

typedef struct piece
{
	uint64_t start;
	uint64_t end;
	size_t offset; /* of its bytes */
	size_t size;

	px_strings names;
	uint32_t (*places)[PX_PLACE_COLUMNS]; /* with the caller's number plus 1 */
	uint64_t *range_starts;				  /* NULL until it is decoded */
	uint32_t *range_places;				  /* plus 1; 0 for a gap */
	uint32_t range_count;
} piece;

struct px_symbols
{
	px_arena *arena;
	px_source source;
	px_unpacker unpacker;
	px_segment *segments;
	uint32_t segment_count;
	piece *pieces;
	uint64_t *piece_starts; /* apart, so that a search stays in the cache */
	uint32_t piece_count;
	uint32_t *decoded; /* the numbers of those pieces */
	uint32_t decoded_count;
};

/* A range, and the piece that has it.  "place" is 0 if nothing is known of the address. */
typedef struct finding
{
	const piece *piece;
	uint32_t place;
	uint64_t start;
} finding;

static px_input
fetch(const px_symbols *symbols, size_t offset, uint64_t size)
{
	const px_source *source = &symbols->source;
	px_input input = {symbols->arena->host,
					  source->was_validated ? "stored symbols are damaged" : "malformed symbols",
					  source->was_validated ? PX_DAMAGED : PX_MALFORMED, source->head};

	if (size > source->size - offset)
		px_cut_short(&input, input.bytes.data, offset + size, source->size);
	input.offset = offset;
	input.bytes = offset + size <= source->head.size ? (px_bytes){source->head.data + offset, size}
													 : source->fetch(source, offset, size);
	return input;
}

static uint64_t
read_end(px_cursor *cursor, uint64_t start)
{
	uint64_t end = start + px_read_varint(cursor);

	if (end < start)
		px_malformed(cursor->input, cursor->at, "an address does not fit 64 bits");
	return end;
}

static void
read_segments(px_symbols *symbols, px_cursor *cursor)
{
	uint64_t count = px_read_varint(cursor);

	if (count > PX_MAX_SEGMENTS)
		px_malformed(cursor->input, cursor->at, "there are too many segments");
	symbols->segment_count = count;
	symbols->segments = px_alloc(symbols->arena, count, sizeof(px_segment));
	for (px_segment *segment = symbols->segments; count-- > 0; segment++)
	{
		segment->offset = px_read_varint(cursor);
		segment->address = px_read_varint(cursor);
		segment->size = read_end(cursor, segment->address) - segment->address;
	}
}

static void
read_index(px_symbols *symbols, px_cursor cursor)
{
	size_t offset = PX_SYMBOLS_HEAD_SIZE + px_left(&cursor);
	uint64_t end = 0;

	read_segments(symbols, &cursor);
	symbols->piece_count = px_check_count(&cursor, px_read_varint(&cursor));

	/* Or an index alone could ask for much memory. */
	if (symbols->piece_count > (symbols->source.size - offset) / (2 * PX_PLACE_COLUMNS))
		px_malformed(cursor.input, cursor.at, "there are too many pieces");
	symbols->pieces = px_alloc_zeroed(symbols->arena, symbols->piece_count, sizeof(piece));
	symbols->piece_starts = px_alloc(symbols->arena, symbols->piece_count, sizeof(uint64_t));
	symbols->decoded = px_alloc(symbols->arena, symbols->piece_count, sizeof(uint32_t));
	for (piece *part = symbols->pieces; part < symbols->pieces + symbols->piece_count; part++)
	{
		px_poll(symbols->arena->host);
		symbols->piece_starts[part - symbols->pieces] = part->start = read_end(&cursor, end);
		part->end = end = read_end(&cursor, part->start);
		part->offset = offset;
		part->size = px_read_varint(&cursor);
		if (part->size > symbols->source.size - offset)
			px_malformed(cursor.input, cursor.at, "a piece passes the end");
		offset += part->size;
	}
	px_expect_end(&cursor);
	if (offset != symbols->source.size)
		px_malformed(cursor.input, cursor.at, "bytes follow the last piece");
}

px_symbols *
px_symbols_open(px_arena *arena, const px_source *source)
{
	px_symbols *symbols = px_alloc(arena, 1, sizeof(px_symbols));
	px_input input;
	px_cursor cursor;
	int version;

	*symbols = (px_symbols){arena, *source, {arena}};
	input = fetch(symbols, 0, PX_SYMBOLS_HEAD_SIZE);
	cursor = px_cursor_of(&input);
	if (!px_text_equal(px_as_text(px_read_bytes(&cursor, PX_SYMBOLS_MAGIC.size)), PX_SYMBOLS_MAGIC))
		px_malformed(&input, input.bytes.data, "this is not what \"profilex symbols\" writes");
	version = px_read_byte(&cursor);
	if (version != PX_SYMBOLS_VERSION)
		px_fail(arena->host, PX_UNSUPPORTED, "symbols are of an unknown version",
				"Use the release of profilex that wrote them.", "The version is %d.", version);
	input = fetch(symbols, PX_SYMBOLS_HEAD_SIZE, px_read_little_endian(&cursor, 4));
	read_index(symbols, px_cursor_of(&input));
	return symbols;
}

static void
read_places(px_symbols *symbols, piece *part, px_cursor *cursor, uint32_t count)
{
	uint16_t *depths = px_alloc(symbols->arena, count + 1, sizeof(uint16_t));
	px_column_reader columns[PX_PLACE_COLUMNS];

	part->places = px_alloc(symbols->arena, count, sizeof(*part->places));
	for (int field = 0; field < PX_PLACE_COLUMNS; field++)
		px_column_open(&columns[field], &symbols->unpacker, cursor);
	depths[0] = 0;
	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t *place = part->places[i];
		uint32_t back =
			px_column_get_below(&columns[PX_PLACE_CALLER], i + 1, "a caller is unknown");

		place[PX_PLACE_CALLER] = back != 0 ? i + 1 - back : 0;
		for (int field = PX_PLACE_FUNCTION; field <= PX_PLACE_FILE; field++)
			place[field] =
				px_column_get_below(&columns[field], part->names.count, "a name does not exist");
		for (int field = PX_PLACE_LINE; field <= PX_PLACE_START_LINE; field++)
			place[field] =
				px_column_get_below(&columns[field], UINT32_C(1) << 31, "a line is too large");
		depths[i + 1] = depths[place[PX_PLACE_CALLER]] + 1;
		if (depths[i + 1] > PX_MAX_INLINED_DEPTH)
			px_column_fail(&columns[PX_PLACE_CALLER], "calls are inlined too deeply");
		if (px_string(&part->names, place[PX_PLACE_FUNCTION]).size == 0)
			px_column_fail(&columns[PX_PLACE_FUNCTION], "a function has no name");
	}
	for (int field = 0; field < PX_PLACE_COLUMNS; field++)
		px_column_close(&columns[field]);
	px_free(symbols->arena, depths);
}

static void
read_ranges(px_symbols *symbols, piece *part, px_cursor *cursor, uint32_t place_count)
{
	uint64_t *starts = px_alloc(symbols->arena, part->range_count, sizeof(uint64_t));
	uint64_t address = part->start;
	uint64_t place = 0;
	px_column_reader sizes;
	px_column_reader places;

	part->range_places = px_alloc(symbols->arena, part->range_count, sizeof(uint32_t));
	px_column_open(&sizes, &symbols->unpacker, cursor);
	px_column_open(&places, &symbols->unpacker, cursor);
	for (uint32_t i = 0; i < part->range_count; i++)
	{
		uint64_t size = px_column_get(&sizes);

		place += px_unzigzag(px_column_get(&places));
		if (size == 0 || size > part->end - address || place > place_count)
			px_column_fail(&sizes, "a range is empty, passes its piece, or has no such place");
		starts[i] = address;
		part->range_places[i] = place;
		address += size;
	}
	if (address != part->end)
		px_column_fail(&sizes, "the ranges do not fill their piece");
	px_column_close(&sizes);
	px_column_close(&places);
	part->range_starts = starts;
}

static void
decode(px_symbols *symbols, piece *part)
{
	px_input input = fetch(symbols, part->offset, part->size);
	px_cursor cursor = px_cursor_of(&input);
	uint64_t place_count;
	uint64_t range_count;

	px_poll(input.host);
	part->names = px_read_names(&symbols->unpacker, &cursor);
	place_count = px_read_varint(&cursor);
	range_count = px_read_varint(&cursor);
	if (place_count > PX_MAX_PIECE_PLACES || range_count > PX_MAX_PIECE_RANGES)
		px_malformed(&input, cursor.at, "a piece is too large");
	px_spend(input.host, place_count + range_count, PX_PRICE_ITEM);
	part->range_count = range_count;
	read_places(symbols, part, &cursor, place_count);
	read_ranges(symbols, part, &cursor, place_count);
	px_expect_end(&cursor);
	symbols->decoded[symbols->decoded_count++] = part - symbols->pieces;
}

static void
forget_pieces(px_symbols *symbols)
{
	while (symbols->decoded_count > 0)
	{
		piece *part = &symbols->pieces[symbols->decoded[--symbols->decoded_count]];

		px_buffer_free(&part->names.bytes);
		px_free(symbols->arena, part->names.starts);
		px_free(symbols->arena, part->places);
		px_free(symbols->arena, part->range_starts);
		px_free(symbols->arena, part->range_places);
		part->range_starts = NULL;
	}
}

uint64_t
px_symbols_validate(px_symbols *symbols)
{
	uint64_t named = 0;

	for (piece *part = symbols->pieces; part < symbols->pieces + symbols->piece_count; part++)
	{
		forget_pieces(symbols);
		decode(symbols, part);
		for (uint32_t i = 0; i < part->range_count; i++)
			named += part->range_places[i] != 0;
	}
	return named;
}

/* The last of some ascending starts that is not after the address, or else the first. */
static uint32_t
last_start(const uint64_t *starts, uint32_t count, uint64_t address)
{
	uint32_t found = 0;

	for (; count > 1; count -= count / 2)
		found += starts[found + count / 2] <= address ? count / 2 : 0;
	return found;
}

static finding
find(px_symbols *symbols, uint64_t address)
{
	uint32_t number = last_start(symbols->piece_starts, symbols->piece_count, address);
	piece *part = &symbols->pieces[number];
	uint32_t range;

	if (symbols->piece_count == 0 || address < part->start || address >= part->end)
		return (finding){0};
	if (part->range_starts == NULL)
		decode(symbols, part);
	range = last_start(part->range_starts, part->range_count, address);
	return (finding){part, part->range_places[range], part->range_starts[range]};
}

/* A recorder that states no mapping gives the address itself, which shows if no code lies there. */
static uint64_t
address_of(const px_symbols *symbols, uint64_t offset)
{
	for (uint32_t i = 0; i < symbols->segment_count; i++)
		if (offset - symbols->segments[i].offset < symbols->segments[i].size)
			return offset - symbols->segments[i].offset + symbols->segments[i].address;
	return offset;
}

static void
list_calls(finding found, px_calls *calls)
{
	uint32_t depth = 0;

	for (uint32_t at = found.place; at != 0; at = found.piece->places[at - 1][PX_PLACE_CALLER])
		depth++;
	calls->count = depth;
	for (uint32_t at = found.place; at != 0; at = found.piece->places[at - 1][PX_PLACE_CALLER])
	{
		const uint32_t *place = found.piece->places[at - 1];

		calls->places[--depth] = (px_place){
			px_string(&found.piece->names, place[PX_PLACE_FUNCTION]),
			px_string(&found.piece->names, place[PX_PLACE_FILE]),
			place[PX_PLACE_LINE],
			place[PX_PLACE_START_LINE],
		};
	}
}

/*
 * Most recorders move a caller's address back into the call, and some leave the return address,
 * which may be on the next line.  Only the latter can start a range, as that starts an instruction.
 * But a function's own start is taken at its word: some recorders give no more than that.
 */
bool
px_find_calls(px_symbols *symbols, uint64_t offset, bool is_caller, px_calls *calls)
{
	px_host *host = symbols->arena->host;
	uint64_t address = address_of(symbols, offset);
	px_text function;
	finding found;

	if (host->memory_used > host->limits.max_memory / KEPT_SHARE)
		forget_pieces(symbols);
	found = find(symbols, address);
	list_calls(found, calls);
	if (address == 0 || (found.place != 0 && found.start != address))
		return true;
	if (!is_caller)
		return false;
	function = found.place != 0 ? calls->places[0].function : PX_EMPTY_TEXT;
	list_calls(find(symbols, address - 1), calls);
	if (found.place != 0 &&
		(calls->count == 0 || !px_text_equal(calls->places[0].function, function)))
		list_calls(found, calls);
	return false;
}
