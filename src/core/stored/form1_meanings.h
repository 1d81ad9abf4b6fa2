/* What the series of stored form 1 mean, which that form does not say. */
#ifndef PX_FORM1_MEANINGS_H
#define PX_FORM1_MEANINGS_H

#include "core/model.h"

/* Marks the levels, and counts the recordings of each kind.  Nothing is a running total. */
extern void px_infer_meanings(px_host *host, px_summary *summary);

#endif
