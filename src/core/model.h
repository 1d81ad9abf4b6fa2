/*
 * The parts of a profile, as the builder takes them and a stored value gives them back.
 *
 * A profile holds series.  A series is the stacks of one event, each with a number of samples and
 * a weight, and perhaps also the single samples that those add up.  A stack is a path of frames,
 * each with a line.
 */
#ifndef PX_MODEL_H
#define PX_MODEL_H

#include "core/event.h"

#define PX_NO_TIME INT64_MIN
#define PX_NO_THREAD INT64_C(-1)
#define PX_NO_STACK_NAME PX_TEXT("[no stack]")
#define PX_TRUNCATED_NAME PX_TEXT("[truncated]")

/* Microseconds from 1970, from 4000 BC to AD 20000: well inside what timestamptz holds. */
#define PX_MIN_TIME_US INT64_C(-188000000000000000)
#define PX_MAX_TIME_US INT64_C(569000000000000000)

/* Ceilings of the stored form, in all the series of a value together. */
#define PX_MAX_SERIES UINT16_MAX
#define PX_MAX_STACKS (UINT32_C(1) << 24)
#define PX_MAX_ROWS (UINT32_C(1) << 26)

/* The numbers are stored. */
typedef enum px_frame_type
{
	PX_FRAME_UNKNOWN,
	PX_FRAME_MANAGED, /* Java, or another language that runs on a virtual machine */
	PX_FRAME_NATIVE,
	PX_FRAME_CPP,
	PX_FRAME_KERNEL,
	PX_FRAME_CLASS,	 /* the leaf that names the class allocated or waited for */
	PX_FRAME_MARKER, /* stands in for frames, as [no stack] does */
} px_frame_type;

#define PX_FRAME_TYPE_COUNT (PX_FRAME_MARKER + 1)

/* Names are numbers in the profile's table of names; an absent one is the empty name. */
typedef struct px_frame
{
	uint32_t name;
	uint32_t module; /* the library, or the package */
	uint32_t file;
	uint32_t start_line;
	uint16_t type; /* a px_frame_type */
	uint16_t is_inlined;

	/* Of a frame that is named after its address, so that symbols can be found for it later. */
	uint32_t build_id; /* of its module, as the recorder wrote it; 0 if unknown */
	uint64_t offset;   /* in the module's file; 0 without a build id */
} px_frame;

typedef struct px_pair
{
	px_text key;
	px_text value;
} px_pair;

/* Where a sample ran: its thread and its labels. */
typedef struct px_context
{
	int64_t thread_id;
	px_text thread_name; /* empty if there is none */
	px_pair *labels;	 /* in byte order of key, each key once */
	uint32_t label_count;
} px_context;

/* One row of the per-sample columns, which may stand for several samples. */
typedef struct px_sample
{
	int64_t time_us;
	int64_t samples;
	int64_t weight;
	uint32_t stack; /* to the builder a node of its tree; from a value, a place in the series */
	uint32_t context;
} px_sample;

/*
 * An event's name gives what the recorder wrote, and a kind the best estimate of what happened.
 * Where the two differ, a reader feeds a series for each.  The numbers are stored.
 */
typedef enum px_role
{
	PX_FOR_NAME_AND_KIND,
	PX_FOR_NAME_ONLY,
	PX_FOR_KIND_ONLY,
} px_role;

typedef struct px_series
{
	/* What keeps series apart, in their sort order.  See px_series_splits_by_period. */
	px_text event;
	px_text unit;
	px_kind kind;
	bool stands_for_kind; /* its recording had no better event for the kind */
	px_role role;
	px_nature nature;
	int64_t period_ns; /* the time that a weight of 1 stands for; 0 if unknown */

	int64_t samples;
	int64_t weight;

	/* A recording counts in one series of each of its events, and in one of each of its kinds. */
	int64_t recordings;
	int64_t duration_us;
	int64_t kind_recordings;
	int64_t kind_duration_us;

	uint32_t stack_count;
	uint32_t node_count; /* of its table of stacks, which other series may share */
	uint32_t row_count;
} px_series;

typedef struct px_summary
{
	px_text format;		   /* empty after a merge of several formats */
	px_text default_event; /* empty if there is none */
	int64_t started_us;	   /* both ends may be PX_NO_TIME */
	int64_t ended_us;
	int64_t shift_us; /* added to every sample's time, so that moving a recording is cheap */
	int64_t lost;
	bool has_samples;
	bool has_times; /* these two say what the single samples know */
	bool has_threads;
	bool complete;
	px_pair *metadata; /* in byte order of key, each key once */
	uint32_t metadata_count;
	px_series *series;
	uint32_t series_count;
} px_summary;

/* Whether the period is part of the series' identity.  Elsewhere unlike periods become unknown. */
extern bool px_series_splits_by_period(const px_series *series);

/* The time that a weight of 1 stands for; 0 if it is unknown. */
extern int64_t px_series_ns_per_weight(const px_series *series);

/* What a user calls the unit of its weights as they are: "samples", "cycles", or as written. */
extern px_text px_series_unit_name(const px_series *series);

/* The stored order.  Series that differ only in period are neighbours in it. */
extern int px_series_compare(const px_series *a, const px_series *b);

/* Whether two series have one name and unit.  Such series are neighbours too. */
extern bool px_series_same_event(const px_series *a, const px_series *b);

/*
 * Whether the series belongs to an event as a user names it: a kind, a name in any letter case, or
 * NULL for any.  No other series has a say, so a merge keeps just what its parts would.
 */
extern bool px_series_belongs_to(const px_series *series, const px_text *event);

/* Adds the recordings and durations of "other", by name and by kind. */
extern void px_series_add_recordings(px_host *host, px_series *series, const px_series *other);

PX_INLINE bool
px_counts_under_name(const px_series *series)
{
	return series->role != PX_FOR_KIND_ONLY;
}

/* A heap is a level: a change between two readings is none. */
PX_INLINE bool
px_counts_under_kind(const px_series *series)
{
	return series->stands_for_kind && series->role != PX_FOR_NAME_ONLY &&
		   (series->kind != PX_KIND_HEAP || series->nature == PX_LEVEL);
}

/* Rounds down, so that the order of times is kept across 1970. */
PX_INLINE int64_t
px_microseconds(int64_t nanoseconds)
{
	return nanoseconds / 1000 - (nanoseconds % 1000 < 0);
}

#endif
