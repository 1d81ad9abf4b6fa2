/*
 * The Sample and Frame messages of proto/hiperf.proto, decoded by hand.  They are nearly all of a
 * report, and protobuf-c would allocate each frame.
 */
#ifndef PX_HIPERF_SAMPLE_H
#define PX_HIPERF_SAMPLE_H

#include "wire/protobuf.h"

/* Absent is not zero: the defaults would make a frame the first function of the first file. */
#define HIPERF_NO_FILE UINT64_MAX
#define HIPERF_NO_FUNCTION (-1)

typedef struct hiperf_frame
{
	uint64_t address_in_file;
	uint64_t file_id;
	int32_t function;
} hiperf_frame;

/* Starts as {0}, and is reused from one sample to the next. */
typedef struct hiperf_sample
{
	uint64_t time_ns;
	uint64_t weight;
	uint32_t tid;
	uint32_t event;
	px_bytes *frames; /* leaf first, still encoded */
	size_t frame_count;
} hiperf_sample;

extern void px_hiperf_read_sample(px_arena *arena, px_cursor message, hiperf_sample *sample);
extern hiperf_frame px_hiperf_read_frame(px_cursor message);

#endif
