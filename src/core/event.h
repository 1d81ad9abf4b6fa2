/* What is known about an event from its name and unit alone. */
#ifndef PX_EVENT_H
#define PX_EVENT_H

#include "core/base/text.h"

/* The numbers are stored. */
typedef enum px_kind
{
	PX_KIND_CPU,
	PX_KIND_WALL,
	PX_KIND_ALLOC,
	PX_KIND_HEAP,
	PX_KIND_LOCK,
	PX_KIND_OTHER,
	PX_KIND_WAIT,
	PX_KIND_IO,
} px_kind;

#define PX_KIND_COUNT (PX_KIND_IO + 1)

/* The order in which kinds are listed, and tried when no event is given. */
extern const px_kind px_kinds_in_order[PX_KIND_COUNT];

/* What several recordings of an event give.  The numbers are stored. */
typedef enum px_nature
{
	PX_FLOW,		  /* their sum: what happened while each was recorded */
	PX_LEVEL,		  /* their mean: what there was at one moment */
	PX_RUNNING_TOTAL, /* their increase: what has happened since the process began */
} px_nature;

/* An event's claim to stand for a kind.  In each recording, the claim of lowest rank wins. */
typedef struct px_claim
{
	px_kind kind;
	uint32_t rank;
	bool is_shared; /* events of this rank stand together, as the two TLAB events do */
} px_claim;

extern const char *px_kind_name(px_kind kind);
extern px_claim px_event_claim(px_text name, bool is_only_event);

/* A level or a flow.  Only its reader can know that an event is a running total. */
extern px_nature px_event_nature(px_text name);

/* Whether the name, in any letter case, is one of those that have a kind. */
extern bool px_event_is_well_known(px_text name);

/* perf's two clocks and its cycle counter, in any of their spellings. */
extern bool px_event_is_perf_clock(px_text name);
extern bool px_event_is_perf_cycles(px_text name);

extern bool px_event_counts_samples(px_text name, px_text unit);

/* The nanoseconds in one unit; 0 if the unit is not a time. */
extern int64_t px_unit_nanoseconds(px_text unit);

/* Fractions are kept in a unit such as "count/1000", which is one of 1000 parts of "count". */
#define PX_MAX_UNIT_PARTS 1000000000
extern int64_t px_unit_parts(px_text unit);
extern px_text px_whole_unit(px_text unit);

#endif
