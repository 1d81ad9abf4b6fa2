/* The writers of collapsed stacks whose text shows that it does not count samples of the CPU. */
#ifndef PX_COLLAPSED_WRITERS_H
#define PX_COLLAPSED_WRITERS_H

#include "formats/parse_options.h"

/* What the caller has "said" comes first. */
extern px_count_meaning px_collapsed_meaning(px_host *host, px_text text, px_count_meaning said);

#endif
