/* Which events an export has, and what each is called and means. */
#ifndef PX_PPROF_EVENTS_H
#define PX_PPROF_EVENTS_H

#include "core/views/selection.h"

typedef struct pprof_event
{
	px_selection selection;
	px_series series; /* what identifies the one series that it becomes when it is read back */
} pprof_event;

typedef struct pprof_events
{
	pprof_event *items;
	uint32_t count;
	uint32_t chief; /* the default one */
} pprof_events;

extern pprof_event px_pprof_event_of(px_selection selection);

/* Each kind, and then by name each event that has no part in one. */
extern pprof_events px_pprof_all_events(px_profile *profile);

#endif
