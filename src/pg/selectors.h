/* A selector as an argument, and trying it on a row of the store and on that row's samples. */
#ifndef PX_PG_SELECTORS_H
#define PX_PG_SELECTORS_H

#include "utils/jsonb.h"

#include "core/profile.h"
#include "pg/host.h"
#include "wire/selector.h"

typedef struct px_compiled_selector
{
	px_selector parsed;
	text **expressions; /* by condition; NULL for one that compares */
} px_compiled_selector;

/* The keys that stand for columns of profiles, in the order of a function's arguments. */
enum
{
	PX_SERVICE_COLUMN,
	PX_INSTANCE_COLUMN,
	PX_ID_COLUMN,
	PX_TASK_COLUMN,
	PX_KEY_COLUMNS
};

/* What a row says of all its samples. */
typedef struct px_upload
{
	px_text columns[PX_KEY_COLUMNS]; /* "data" is NULL where the row cannot tell, as in a rollup */
	Jsonb *labels;
} px_upload;

/*
 * A function that tries a selector on a row starts with these arguments: selector, service,
 * instance, profile_id, task_id, labels, and perhaps profile.
 */
#define PX_PROFILE_ARGUMENT 6

/* Of the first argument; NULL has no condition.  It is kept in fn_extra while it stays the same. */
extern const px_compiled_selector *px_selector_argument(FunctionCallInfo fcinfo);
extern px_upload px_upload_arguments(FunctionCallInfo fcinfo);

/* False if the key is left to the samples. */
extern bool px_upload_value(const px_upload *upload, px_text key, px_text *value);

/* Whether the conditions that the row settles all hold. */
extern bool px_upload_passes(const px_compiled_selector *selector, const px_upload *upload);

/*
 * How much of a recording is selected.  One that has a selector's keys on its samples counts as
 * having measured them, even if none of them has the value asked for.
 */
typedef struct px_verdict
{
	bool counts;
	bool has_match;
	const bool *contexts; /* which of them pass; NULL if the verdict is on the whole */
} px_verdict;

/* Opens the argument "profile" only if it must, and then sets "*profile". */
extern px_verdict px_judge_recording(FunctionCallInfo fcinfo, const px_upload *upload,
									 px_scope *scope, px_profile **profile);

/* Whether any sample of the profile has a value for this key. */
extern bool px_samples_have_key(px_profile *profile, px_text key);

#endif
