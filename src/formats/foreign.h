/* Files that people bring by mistake. */
#ifndef PX_FOREIGN_H
#define PX_FOREIGN_H

#include "core/base/text.h"

#define PX_UNKNOWN_FORMAT "input is not a recording in a known format"
#define PX_COLLAPSE_HINT(command) "Collapse it with \"" command "\"."
#define PX_SPEEDSCOPE_HINT "Open it in speedscope, and upload the file that \"Export\" saves."

extern PX_NORETURN void px_refuse_format(px_host *host, const char *name, const char *hint);

/* If the bytes are in a known format that is not read, fails with its name and what to do. */
extern void px_refuse_foreign(px_host *host, px_bytes bytes);

#endif
