/*
 * One chunk of a JFR recording.  A chunk stands alone: it declares its own types, has its own
 * constant pools and ids, and runs on its own clock.
 */
#ifndef PX_JFR_CHUNK_H
#define PX_JFR_CHUNK_H

#include "core/base/cursor.h"
#include "core/base/map.h"
#include "core/base/times.h"

#define JFR_MAGIC "FLR\0"
#define JFR_HEADER_SIZE 68
#define JFR_METADATA_RECORD 0
#define JFR_CHECKPOINT_RECORD 1

typedef struct jfr_clock
{
	int64_t start_ns;
	int64_t start_ticks;
	int64_t ticks_per_second;

	/* Nanoseconds per tick in 64.64 fixed point, which serves for tick counts below the bound. */
	uint64_t whole_ns;
	uint64_t fraction_ns;
	uint64_t fixed_point_bound;
} jfr_clock;

typedef struct jfr_chunk
{
	px_arena *arena; /* emptied after each chunk */
	px_cursor bytes; /* all of the chunk, header included */
	uint64_t last_checkpoint;
	uint64_t metadata;
	jfr_clock clock;
	int64_t duration_ns;
	bool is_finished;
	uint64_t counted_bytes;	  /* events up to here have been counted, and only explain later ones */
	int64_t counted_until_us; /* and so has the time up to here */

	/* See metadata.h and pools.h. */
	struct jfr_type *types;
	uint32_t type_count;
	px_map type_by_id;
	px_map pool_offsets;
	struct jfr_annotation *annotations;
	size_t annotation_count;
	int32_t utc_offset_s;
} jfr_chunk;

/*
 * Reads the header at the cursor and moves past the chunk.  Returns false, without moving, if no
 * usable chunk starts there.
 */
extern bool px_jfr_open_chunk(jfr_chunk *chunk, px_cursor *input);

/* The offset at which this many events have passed, or else the chunk's end. */
extern uint64_t px_jfr_offset_after(const jfr_chunk *chunk, int64_t events);

/* Ticks become nanoseconds exactly, truncated toward zero for each event. */
extern int64_t px_jfr_duration_ns(const jfr_chunk *chunk, int64_t ticks);
extern int64_t px_jfr_far_time_ns(const jfr_clock *clock, int64_t ticks);
extern int64_t px_jfr_end_ns(const jfr_chunk *chunk);

/* Pays for bytes that are read by following a reference, which many may do to one long value. */
PX_INLINE void
px_jfr_spend(const jfr_chunk *chunk, size_t bytes)
{
	px_poll(chunk->arena->host);
	px_spend(chunk->arena->host, bytes + 1, PX_PRICE_PARSED_BYTE);
}

PX_INLINE uint64_t
jfr_read_varint(px_cursor *cursor)
{
	return px_read_varint_of(cursor, PX_VARINT_NINE_BYTES);
}

PX_INLINE uint64_t
jfr_read_short_varint(px_cursor *cursor)
{
	return px_read_short_varint_of(cursor, PX_VARINT_NINE_BYTES);
}

PX_INLINE px_cursor
jfr_cursor_at(const jfr_chunk *chunk, uint64_t offset)
{
	px_cursor cursor = chunk->bytes;

	px_read_bytes(&cursor, offset);
	return cursor;
}

PX_INLINE uint32_t
jfr_offset_of(const jfr_chunk *chunk, const px_cursor *cursor)
{
	return cursor->at - chunk->bytes.at;
}

/* Moves past a record, and returns a cursor over its body. */
PX_INLINE px_cursor
jfr_read_record(px_cursor *records, uint64_t *type_id)
{
	px_cursor record = *records;
	uint64_t size = jfr_read_short_varint(&record);

	px_read_bytes(records, size);
	if (px_unlikely(records->at <= record.at))
		px_malformed(records->input, records->at - size,
					 "a record has the impossible size %" PRIu64, size);
	record.end = records->at;
	*type_id = jfr_read_short_varint(&record);
	return record;
}

/* The fixed-point product is at most one short, and the remainder tells if it is. */
PX_INLINE int64_t
jfr_near_ns(const jfr_clock *clock, uint64_t ticks)
{
	uint64_t ns =
		ticks * clock->whole_ns + (uint64_t) ((__uint128_t) ticks * clock->fraction_ns >> 64);
	uint64_t rate = clock->ticks_per_second;

	return (int64_t) (ns + (ticks * PX_NS_PER_SECOND - ns * rate >= rate));
}

PX_INLINE int64_t
jfr_time_ns(const jfr_clock *clock, int64_t ticks)
{
	uint64_t elapsed = (uint64_t) ticks - (uint64_t) clock->start_ticks;
	int64_t ns;

	if (px_unlikely(ticks < clock->start_ticks || elapsed >= clock->fixed_point_bound ||
					__builtin_add_overflow(clock->start_ns, jfr_near_ns(clock, elapsed), &ns)))
		return px_jfr_far_time_ns(clock, ticks);
	return ns;
}

#endif
