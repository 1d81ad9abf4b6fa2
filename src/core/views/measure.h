/* Deciding which weights may be added, and in what unit. */
#ifndef PX_MEASURE_H
#define PX_MEASURE_H

#include "core/views/selected_series.h"

/* The two arguments of "%.*s" for a name in a message. */
#define PX_QUOTED(text) (int) px_utf8_cut(text, 200).size, (text).data

/* The selections that one event is resolved for. */
typedef struct px_side_list
{
	px_selection *first;
	px_selection *end;
} px_side_list;

/* Whether the default measure can add its series. */
extern bool px_can_add(px_selection *selection);

/* Settles each side's measure and the factors of its series, or fails. */
extern void px_apply_measure(px_side_list sides, px_measure measure);

/* Whether px_apply_measure would succeed for this selection alone. */
extern bool px_can_measure(px_selection *selection, px_measure measure);

/* For a caller whose user can choose no measure, and so is not warned of unlike periods. */
extern void px_add_in_finest_unit(px_selection *selection);

/* Brings the sides of a comparison to one unit, or fails.  Shares can be compared without this. */
extern void px_align_units(px_selection *sides, uint32_t count);

/* The unit of a selection's weights, or of aligned sides'.  Empty if nothing gives one. */
extern px_text px_selection_unit(const px_selection *sides, uint32_t count);

#endif
