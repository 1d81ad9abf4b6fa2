/*
 * The stored symbols of one build: for each address of its code, the function, file and line, and
 * the calls through which that was inlined.
 *
 *	"PXSY"; a byte for the version; four bytes, the size of the index
 *	index:	varint count of segments; for each, varints: offset in the file, address, size
 *			varint count of pieces; for each, varints: the gap since the piece before, the addresses
 *			that it spans, its size
 *	piece:	a table of names; varint count of places; varint count of ranges
 *			columns, by place: how far back its caller is, or 0; function; file; line; first line
 *			columns, by range: size; its place plus 1, or 0 for a gap, less that of the range before
 *
 * A piece stands alone, so a query fetches and decodes only those that its addresses fall in.
 */
#ifndef PX_SYMBOLS_FORM_H
#define PX_SYMBOLS_FORM_H

#include "core/base/text.h"

#define PX_SYMBOLS_MAGIC PX_TEXT("PXSY")
#define PX_SYMBOLS_VERSION 1
#define PX_SYMBOLS_HEAD_SIZE 9

#define PX_MAX_SEGMENTS 256
#define PX_MAX_INLINED_DEPTH 256
#define PX_MAX_PIECE_RANGES 1024
#define PX_MAX_PIECE_PLACES (PX_MAX_PIECE_RANGES * PX_MAX_INLINED_DEPTH)

enum
{
	PX_PLACE_CALLER,
	PX_PLACE_FUNCTION,
	PX_PLACE_FILE,
	PX_PLACE_LINE,
	PX_PLACE_START_LINE,
	PX_PLACE_COLUMNS
};

/* A part of the file that is loaded as code.  Recorders give offsets, and DWARF addresses. */
typedef struct px_segment
{
	uint64_t offset;
	uint64_t address;
	uint64_t size;
} px_segment;

/* A line in a function.  A line of 0 and an empty file are unknown. */
typedef struct px_place
{
	px_text function;
	px_text file;
	uint32_t line;
	uint32_t start_line;
} px_place;

/* What an address stands for: the function that was compiled, then those inlined into it. */
typedef struct px_calls
{
	uint32_t count;
	px_place places[PX_MAX_INLINED_DEPTH];
} px_calls;

#endif
