/* Reading what clients send as JSON. */
#include "gateway/json.h"

#include <stdlib.h>

#include "wire/base64.h"

json_t *
px_parse_json_object(px_job *job, px_bytes bytes, const char *what)
{
	json_error_t error;
	json_t *value = json_loadb(bytes.data ? (const char *) bytes.data : "", bytes.size, 0, &error);

	if (value == NULL)
		px_refuse(job, PX_BAD_REQUEST, "%s is not valid JSON: at byte %d, %s", what, error.position,
				  error.text);
	if (!json_is_object(value))
		px_refuse(job, PX_BAD_REQUEST, "%s is not a JSON object", what);
	return value;
}

json_t *
px_json_member(px_job *job, const json_t *object, const char *key, json_type type)
{
	json_t *member = json_object_get(object, key);

	if (object && !json_is_object(object))
		px_refuse(job, PX_BAD_REQUEST, "what should hold \"%s\" is not a JSON object", key);
	if (member == NULL || json_is_null(member))
		return NULL;
	if (json_typeof(member) != type)
		px_refuse(job, PX_BAD_REQUEST, "\"%s\" has the wrong JSON type", key);
	return member;
}

px_bytes
px_json_bytes_member(px_job *job, const json_t *object, const char *key)
{
	const json_t *member = px_json_member(job, object, key, JSON_STRING);
	px_text text = {json_string_value(member), json_string_length(member)};
	uint8_t *data = px_alloc(&job->arena, text.size / 4 + 1, 3);
	size_t size;

	if (!px_decode_base64(text, data, &size))
		px_refuse(job, PX_BAD_REQUEST, "\"%s\" is not base64", key);
	return (px_bytes){data, size};
}

static int
compare_keys(const void *a, const void *b)
{
	return strcmp(*(char *const *) a, *(char *const *) b);
}

char **
px_sorted_keys(px_job *job, json_t *object)
{
	char **keys = px_alloc(&job->arena, json_object_size(object), sizeof(char *));
	size_t count = 0;

	for (void *i = json_object_iter(object); i; i = json_object_iter_next(object, i))
		keys[count++] = (char *) json_object_iter_key(i);
	qsort(keys, count, sizeof(char *), compare_keys);
	return keys;
}

px_text
px_json_text(px_job *job, const json_t *value)
{
	const char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	if (text == NULL)
		px_refuse(job, PX_INTERNAL, "a value could not be written as JSON");
	return px_text_of(text);
}
