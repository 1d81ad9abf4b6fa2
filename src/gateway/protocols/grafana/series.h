/* Weights over time, a line for each group. */
#ifndef PX_GATEWAY_GRAFANA_SERIES_H
#define PX_GATEWAY_GRAFANA_SERIES_H

#include "gateway/protocols/grafana/question.h"

typedef struct px_bucket
{
	int64_t start_ms;
	int64_t weight;
	int64_t recordings;
	bool is_mean;
} px_bucket;

typedef struct px_line
{
	json_t *labels; /* those of the store */
	px_bucket *buckets;
	size_t n_buckets;
} px_line;

typedef struct px_lines
{
	px_line *items; /* the largest sum first */
	size_t count;
	int64_t bucket_ms;
	bool is_in_hours; /* the buckets are not those asked for */
} px_lines;

/*
 * Buckets are laid from the start of the range.  Where only rollups are left, the question's range
 * and the buckets become whole hours.
 */
extern px_lines px_select_lines(px_question *question, int64_t bucket_ms, char **group_by,
								size_t count);

/* The bucket's weight, or that of one of its recordings, which is what a level's is already. */
extern double px_bucket_value(const px_bucket *bucket, bool wants_average);

/* Those of the keys that have a value, from the type's labels or else from the store's. */
extern json_t *px_pick_labels(char **keys, size_t count, const json_t *of_type,
							  const json_t *stored);

/* In order of name. */
extern Querier__Label **px_label_pairs(px_job *job, json_t *labels, size_t *count);

extern const void *px_answer_series(px_call *call);

#endif
