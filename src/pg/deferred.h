/*
 * The cast from stored_profile to profile.  Of a thin value it makes an expanded object, which is
 * written whole only if the server asks for its bytes, as it does to store, sort, copy or send it.
 * So nothing of the type profile is ever thin on disk, and yet our own functions can read it thin.
 */
#ifndef PX_PG_DEFERRED_H
#define PX_PG_DEFERRED_H

#include "core/profile.h"
#include "pg/source.h"

extern bool px_is_thin_datum(Datum stored);

/* Any value but a thin one is returned as it is. */
extern Datum px_as_profile(Datum stored);

extern bool px_is_deferred(Datum profile);
extern px_profile *px_open_deferred(px_scope *scope, Datum profile, px_extent extent);

#endif
