/*
 * The outer layout of a stored value.  docs/internals/stored-form.md describes each section.
 *
 *	 0	magic		4 bytes, 89 'P' 'X' 'P'
 *	 4	version		u16
 *	 6	is thin		u16, zero in any value that leaves the server
 *	 8	count		u32, of sections
 *	12	directory	for each section: type u16, number u16, size u32
 *		sections	end to end, in the order of the directory
 *
 * Integers are little-endian.  The directory is in order of type and number, with no repeats.  So
 * the summary comes first, and a query fetches only what it reads.
 *
 * Names, frames and stacks say nothing of what was measured.  The other sections say nothing of the
 * code, and only the weights refer to a table of stacks.
 */
#ifndef PX_CONTAINER_H
#define PX_CONTAINER_H

#include "core/base/buffer.h"
#include "core/base/cursor.h"

#define PX_FORMAT_VERSION 2
#define PX_HEADER_SIZE 12

/* So that a row with a value can always be dumped as text. */
#define PX_MAX_STORED_BYTES ((size_t) 256 << 20)

typedef enum px_section_type
{
	PX_SECTION_SUMMARY = 1,
	PX_SECTION_NAMES = 2,
	PX_SECTION_FRAMES = 3,
	PX_SECTION_STACKS = 4, /* one for each table, of which there are no more than series */
	PX_SECTION_CONTEXTS = 5,
	PX_SECTION_SAMPLES = 6,	   /* one for each series */
	PX_SECTION_WEIGHTS = 7,	   /* one for each series */
	PX_SECTION_DICTIONARY = 8, /* the last of a thin value */
} px_section_type;

typedef struct px_section
{
	uint16_t type;
	uint16_t number;
	uint32_t offset;
	uint32_t size;
} px_section;

/* A stored value, of which only the start may be in memory. */
typedef struct px_source
{
	size_t size;
	px_bytes head;

	/* Returns exactly the bytes asked for.  Not called if the head is the whole. */
	px_bytes (*fetch)(const struct px_source *source, size_t offset, size_t size);
	void *handle;

	/* It was validated on its way in, so a fault in it is damage and not bad input. */
	bool was_validated;
	bool is_thin; /* or else a thin value is refused */
} px_source;

typedef struct px_container
{
	px_arena *arena;
	px_source source;
	uint16_t version;
	px_section *sections;
	uint32_t section_count;
} px_container;

/* Starts as {{arena}, {arena}}.  Sections are written into "body", one after another. */
typedef struct px_container_writer
{
	px_buffer directory;
	px_buffer body;
	size_t section_start;
	bool is_thin;
} px_container_writer;

extern bool px_has_stored_magic(px_bytes bytes);

/* Of the first PX_HEADER_SIZE bytes of a stored value. */
extern bool px_has_thin_header(px_bytes bytes);

extern void px_container_open(px_container *container, px_arena *arena, const px_source *source);

/* Fetches a section, which must be there. */
extern px_cursor px_container_section(const px_container *container, px_section_type type,
									  uint32_t number);

/* Declares that what was written to the body since the last call is this section. */
extern void px_container_end_section(px_container_writer *writer, px_section_type type,
									 uint32_t number);
extern px_bytes px_container_finish(px_container_writer *writer, uint16_t version);

/* Appends the contexts and the samples that another value has. */
extern void px_container_copy_samples(px_container_writer *writer, const px_container *from);

/* A copy of the value in its own version, with new content in the section of this type. */
extern px_bytes px_container_replace(const px_container *container, px_section_type type,
									 px_bytes content);

PX_INLINE px_source
px_source_of(px_bytes bytes)
{
	return (px_source){.size = bytes.size, .head = bytes};
}

#endif
