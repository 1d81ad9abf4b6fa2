/* The chunk header, and the chunk's clock. */
#include "formats/jfr/chunk.h"

#include <stdio.h>

#include "core/base/times.h"

#define FLAG_VARINTS 1

static void
check_version(px_host *host, px_cursor *header)
{
	unsigned major = px_read_big_endian(header, 2);
	unsigned minor = px_read_big_endian(header, 2);
	const char *hint = major == 0 ? "Record with JDK 11 or later, OpenJDK 8u262 or later, or "
									"async-profiler. JDK Mission Control still opens this file."
								  : "Upgrade profilex.";
	char message[64];

	if (major == 1 || major == 2)
		return;
	snprintf(message, sizeof(message), "JFR version %u.%u is not supported", major, minor);
	px_fail(host, PX_UNSUPPORTED, message, hint, "Versions 1.0 to 2.1 are read.%s",
			major == 0 ? " Version 0.9 is another format, from JRockit and Oracle JDK 7 and 8."
					   : "");
}

static void
start_clock(jfr_clock *clock, px_cursor *header)
{
	clock->start_ticks = (int64_t) px_read_big_endian(header, 8);
	clock->ticks_per_second = (int64_t) px_read_big_endian(header, 8);
	if (clock->ticks_per_second <= 0)
		px_malformed(header->input, header->at - 8, "the clock runs at %" PRId64 " ticks a second",
					 clock->ticks_per_second);
	clock->whole_ns = PX_NS_PER_SECOND / clock->ticks_per_second;
	clock->fraction_ns = ((__uint128_t) (PX_NS_PER_SECOND % clock->ticks_per_second) << 64) /
						 clock->ticks_per_second;
	clock->fixed_point_bound = INT64_MAX / (clock->whole_ns + 1);
}

bool
px_jfr_open_chunk(jfr_chunk *chunk, px_cursor *input)
{
	px_cursor header = *input;
	uint64_t size;

	if (px_left(input) < 8 ||
		!px_text_equal(px_as_text(px_read_bytes(&header, 4)), PX_TEXT(JFR_MAGIC)))
		return false;
	check_version(input->input->host, &header);
	if (px_left(input) < JFR_HEADER_SIZE)
		return false;

	/* async-profiler leaves the size at 1 GiB and the offsets at 0 until it closes a chunk. */
	size = px_read_big_endian(&header, 8);
	chunk->last_checkpoint = px_read_big_endian(&header, 8);
	chunk->metadata = px_read_big_endian(&header, 8);
	if (size > px_left(input) || chunk->last_checkpoint == 0 || chunk->metadata == 0)
		return false;
	if (chunk->last_checkpoint < JFR_HEADER_SIZE || chunk->last_checkpoint >= size ||
		chunk->metadata < JFR_HEADER_SIZE || chunk->metadata >= size)
		px_malformed(input->input, input->at, "a chunk's header points outside the chunk");

	chunk->clock.start_ns = (int64_t) px_read_big_endian(&header, 8);
	chunk->duration_ns = (int64_t) px_read_big_endian(&header, 8);
	start_clock(&chunk->clock, &header);

	/* The JDK rewrites the header at each flush, so a killed JVM's chunk is whole up to its size.
	 */
	chunk->is_finished = px_read_byte(&header) == 0;
	if (!(px_read_big_endian(&header, 3) & FLAG_VARINTS))
		px_fail(input->input->host, PX_UNSUPPORTED,
				"JFR recording with uncompressed integers is not supported",
				"Record without the option compressedintegers=false.",
				"The chunk at byte %zu has integers of fixed width.",
				(size_t) (input->at - input->input->bytes.data));
	chunk->bytes = px_read_part(input, size);
	return true;
}

uint64_t
px_jfr_offset_after(const jfr_chunk *chunk, int64_t events)
{
	px_cursor records = jfr_cursor_at(chunk, JFR_HEADER_SIZE);

	while (events > 0 && px_left(&records) > 0)
	{
		uint64_t type_id;

		px_poll(chunk->arena->host);
		jfr_read_record(&records, &type_id);
		events -= type_id > JFR_CHECKPOINT_RECORD;
	}
	return jfr_offset_of(chunk, &records);
}

static __int128_t
exact_ns(const jfr_clock *clock, __int128_t ticks)
{
	return ticks * PX_NS_PER_SECOND / clock->ticks_per_second;
}

static int64_t
saturate(__int128_t value)
{
	return value > INT64_MAX ? INT64_MAX : value < INT64_MIN ? INT64_MIN : (int64_t) value;
}

int64_t
px_jfr_duration_ns(const jfr_chunk *chunk, int64_t ticks)
{
	__int128_t ns;

	if ((uint64_t) ticks < chunk->clock.fixed_point_bound)
		return jfr_near_ns(&chunk->clock, ticks);
	ns = exact_ns(&chunk->clock, ticks);
	if (ns != saturate(ns))
		px_fail_overflow(chunk->arena->host);
	return (int64_t) ns;
}

/* JMC's writer has produced absurd times.  Such a sample keeps its weight, at the end of time. */
int64_t
px_jfr_far_time_ns(const jfr_clock *clock, int64_t ticks)
{
	return saturate(clock->start_ns + exact_ns(clock, (__int128_t) ticks - clock->start_ticks));
}

int64_t
px_jfr_end_ns(const jfr_chunk *chunk)
{
	return saturate((__int128_t) chunk->clock.start_ns +
					(chunk->duration_ns > 0 ? chunk->duration_ns : 0));
}
