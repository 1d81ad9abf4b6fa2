/* The samples of an export: one for each stack and set of labels that any of its events has. */
#ifndef PX_PPROF_EXPORT_ROWS_H
#define PX_PPROF_EXPORT_ROWS_H

#include "core/tree.h"
#include "core/views/selected_stacks.h"

typedef struct pprof_export_row
{
	uint32_t node;
	const px_context *context; /* one that has its labels; NULL if no sample has any */
} pprof_export_row;

typedef struct pprof_rows
{
	px_profile *profile;
	px_tree tree;
	px_map numbers; /* of the rows, by node and set of labels */
	pprof_export_row *items;
	uint32_t *label_sets; /* by context; NULL if no sample has a label */
} pprof_rows;

extern void px_pprof_rows_init(pprof_rows *rows, px_profile *profile);

/* Add the rows of every event first.  Then this gives an event's amounts in each. */
extern void px_pprof_add_rows(pprof_rows *rows, const px_selection *selection);
extern px_amounts *px_pprof_weigh_rows(pprof_rows *rows, const px_selection *selection);

#endif
