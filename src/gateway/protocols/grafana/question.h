/* From a request's type, selector and times, to the arguments of the select_ functions. */
#ifndef PX_GATEWAY_GRAFANA_QUESTION_H
#define PX_GATEWAY_GRAFANA_QUESTION_H

#include "gateway/caller.h"
#include "gateway/database.h"
#include "gateway/protocols/grafana/types.h"
#include "gateway/rpc/message.h"
#include "gateway/rpc/unary.h"
#include "proto/gateway/pyroscope_query.pb-c.h"

#define PX_HOUR_MS INT64_C(3600000)

/* In Unix milliseconds. */
typedef struct px_range
{
	int64_t from_ms;
	int64_t until_ms; /* not included */
} px_range;

/* Pyroscope has labels for a series' type, which the store has not. */
typedef struct px_matchers
{
	const char *of_type; /* NULL if there is no such condition */
	const char *of_store;
} px_matchers;

typedef struct px_question
{
	px_job *job;
	const char *selector; /* without the caller's limit */
	px_range asked;
	px_range range; /* what is read, which for a series begins a step earlier */
	json_t *events; /* {event or kind: measure or null}; several if recorders name it differently */
	json_t *type_labels;
	const char *only_unit; /* NULL unless the store has the events in other units too */
	const char *left_out;  /* those, in words */
	bool has_other_units;  /* it may have, and would answer in them with no error */
	bool is_empty;		   /* nothing can match */
	bool tells_range;	   /* the answer can say which time it covers */
} px_question;

/* A request's range includes its end. */
extern px_range px_read_range(px_job *job, int64_t start_ms, int64_t end_ms);

/* As in 2024-01-31 23:59, in UTC. */
extern void px_put_minute(px_buffer *out, int64_t time_ms);

/* As a tstzrange. */
extern const char *px_range_text(px_job *job, px_range range);

/* All of the selectors must hold. */
extern px_matchers px_read_matchers(px_job *job, char *const *selectors, size_t count);

extern bool px_type_matches(px_job *job, px_matchers matchers, const char *id);

extern px_question px_ask(px_job *job, const char *type_id, char *selector, px_range range);

/* For a series, which reads a range other than the one asked for. */
extern px_question px_ask_beyond(px_job *job, const char *type_id, char *selector, px_range asked,
								 px_range range);

#define PX_EXPIRED "P0002"
#define PX_UNANSWERABLE "22023"

/* Returns false if "run" fails with this SQLSTATE.  Any other failure stands. */
extern bool px_run_unless(px_job *job, const char *sqlstate, void (*run)(void *), void *subject);

extern px_range px_hours_around(px_range range);

/* Whether an answer for the wider range may pass for one of the range. */
extern bool px_is_near(px_range range, px_range wider);

/*
 * Calls "run" for the question's range.  If that needs what has expired, the range is widened to
 * whole hours, provided that they are near to it or that the answer tells its range.
 */
extern void px_run_for_total(px_question *question, void (*run)(void *), void *subject);

#endif
