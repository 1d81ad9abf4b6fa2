/* From a stored value to the formats that other tools read.  Results belong to the profile's arena.
 */
#ifndef PX_EXPORT_H
#define PX_EXPORT_H

#include "core/views/selection.h"

/* Gzipped.  The first writes the selected series as one event, and the second everything. */
extern px_bytes px_export_pprof(const px_selection *selection);
extern px_bytes px_export_whole_pprof(px_profile *profile);

/* One line for each stack of functions whose value is not 0, in preorder. */
extern px_text px_export_collapsed(const px_selection *selection);

#endif
