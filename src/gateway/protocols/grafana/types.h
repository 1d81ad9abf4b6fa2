/*
 * Profile types: Pyroscope's IDs, name:sample_type:sample_unit:period_type:period_unit, and the
 * kinds and events that they stand for.
 */
#ifndef PX_GATEWAY_GRAFANA_TYPES_H
#define PX_GATEWAY_GRAFANA_TYPES_H

#include "gateway/json.h"

#define PX_TYPE_LABEL "__profile_type__"

typedef struct px_profile_type
{
	const char *id;
	const char *kind;	 /* NULL if it stands for an event, by name */
	const char *measure; /* NULL for the default */

	/* It is listed for this event, in any letter case; with NULL, for every event of the kind. */
	const char *event;

	const char *count; /* the choice to ask for in place of the kind, as in count(alloc) */
} px_profile_type;

/*
 * What is within the selector and the range, as {ID: {event: {service: true}}}.  The selector is
 * one for the store.
 */
extern json_t *px_list_types(px_job *job, const char *selector, const char *during);

/* Whether any of a question's events that has no measure is there in a unit not the type's. */
extern bool px_has_other_units(px_job *job, const char *selector, const char *during,
							   const char *id, json_t *events);

/* Refuses what has not the form of an ID.  Without a kind or a count, only the ID is set. */
extern px_profile_type px_find_type(px_job *job, const char *id);

/* The measure for a type that has no kind, once px_list_types has told its event. */
extern const char *px_measure_of_event(const char *id, const char *event);

/* The labels that every series of a type has, such as __name__, as an object. */
extern json_t *px_labels_of_type(px_job *job, const char *id);

extern bool px_is_label_of_type(px_text key);

#endif
