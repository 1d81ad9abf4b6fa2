/* Parting the series of a profile that cannot be added to one another. */
#ifndef PX_UNITS_H
#define PX_UNITS_H

#include "core/builder.h"
#include "core/profile.h"

/* The series that have this unit, where all that have a time count as "nanoseconds". */
extern px_builder *px_only_unit(px_profile *profile, px_text unit);

#endif
