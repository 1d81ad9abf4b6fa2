/* Units and bounds of time. */
#ifndef PX_TIMES_H
#define PX_TIMES_H

#include <stdint.h>

#define PX_NS_PER_MS 1000000
#define PX_NS_PER_SECOND 1000000000

/* From 1970 to the first year of five digits, in which no sound clock dates a recording. */
#define PX_YEAR_10000_SECONDS INT64_C(253402300800)
#define PX_YEAR_10000_MS (PX_YEAR_10000_SECONDS * 1000)
#define PX_YEAR_10000_US (PX_YEAR_10000_MS * 1000)

#endif
