/*
 * Stored form 1, which release 0.1.0 wrote, differs from form 2 thus:
 *
 *	- Each series has one section, of type PX_SECTION_STACKS, with both its stacks and their
 *	  weights.  The columns are: climb; descent; samples; weight; nodes.
 *	- Frames have no build ids.
 *	- The summary does not say what its series mean.  See form1_meanings.h.
 */
#ifndef PX_FORM1_H
#define PX_FORM1_H

#include "core/model.h"
#include "core/stored/container.h"

/* The section that the value would have in form 2, with a table of stacks for each series. */
extern px_cursor px_form1_section(const px_container *container, const px_summary *summary,
								  px_section_type type, uint32_t number);

#endif
