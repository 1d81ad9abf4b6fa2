/* Trying a pattern on the stacks of thin values.  The dictionary remembers the verdicts. */
#ifndef PX_THIN_MATCH_H
#define PX_THIN_MATCH_H

#include "core/thin.h"
#include "core/views/match.h"

typedef struct px_dictionary_matcher px_dictionary_matcher;

/* It is good until the next call for this dictionary. */
extern px_dictionary_matcher *px_dictionary_matcher_for(px_dictionary *dictionary,
														const px_pattern *pattern,
														px_granularity granularity);

/* The pattern sees the names of this stack alone. */
extern bool px_dictionary_stack_matches(px_dictionary_matcher *matcher, uint32_t place);

#endif
