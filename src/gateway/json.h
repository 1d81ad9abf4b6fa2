/* jansson inside a job, whose arena holds every value and every string made here. */
#ifndef PX_GATEWAY_JSON_H
#define PX_GATEWAY_JSON_H

#include <jansson.h>

#include "gateway/job.h"

/* Refuses anything but an object.  "what" names it for the client, as in "the body". */
extern json_t *px_parse_json_object(px_job *job, px_bytes bytes, const char *what);

/* NULL if it is absent or null, or if "object" is NULL.  Refuses a value of another type. */
extern json_t *px_json_member(px_job *job, const json_t *object, const char *key, json_type type);

/* A member in base64; no bytes if it is absent. */
extern px_bytes px_json_bytes_member(px_job *job, const json_t *object, const char *key);

/* An object's keys, in byte order. */
extern char **px_sorted_keys(px_job *job, json_t *object);

/* Compact, with a NUL after it. */
extern px_text px_json_text(px_job *job, const json_t *value);

#endif
