/* The one way in for a profile's bytes. */
#ifndef PX_PG_TYPE_H
#define PX_PG_TYPE_H

#include "core/base/text.h"

/* Validates bytes that are in the stored form, and parses any others as a recording. */
extern Datum px_accept_profile(px_bytes bytes);

/* For a value that the core has just written.  A build with assertions validates it. */
extern Datum px_written_datum(px_bytes value);

#endif
