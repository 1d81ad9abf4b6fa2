/* JSON goes by names, and those are the same from 1.9 on.  1.8 has two lists in the singular. */
#include "gateway/protocols/otlp/from_json.h"

#include "gateway/rpc/message.h"
#include "proto/gateway/otlp.pb-c.h"

/*
 * A resource with no profiles and an empty attribute, whose key is given by its index.  Only 1.10
 * has that field, so the extension need not work the layout out from the samples.
 */
static const uint8_t mark_of_1_10[] = {
	PX_TAG(1, LENGTH_PREFIXED), 6, PX_TAG(1, LENGTH_PREFIXED), 4,
	PX_TAG(1, LENGTH_PREFIXED), 2, PX_TAG(3, VARINT),		   0};

static json_t *
member(const json_t *object, const char *in_camel_case, const char *as_declared)
{
	json_t *value = json_object_get(object, in_camel_case);

	return value ? value : json_object_get(object, as_declared);
}

static void
rename_list(json_t *object, const char *old_name, const char *name)
{
	json_t *list = json_object_get(object, old_name);

	if (list && json_object_get(object, name) == NULL)
		json_object_set(object, name, list);
}

static void
update_profiles(px_job *job, const json_t *profiles, bool has_dictionary)
{
	for (size_t i = 0; i < json_array_size(profiles); i++)
	{
		json_t *profile = json_array_get(profiles, i);

		if (!has_dictionary || json_is_array(member(profile, "sampleType", "sample_type")) ||
			member(profile, "locationIndices", "location_indices"))
			px_refuse(job, PX_BAD_REQUEST,
					  "OTLP layout %s is not supported: Layouts 1.8 to 1.11 are read.",
					  has_dictionary ? "1.7" : "1.6 or older");
		rename_list(profile, "sample", "samples");
	}
}

px_bytes
px_otlp_of_json(px_job *job, px_bytes json)
{
	static const char *const ids[] = {"trace_id", "span_id", NULL};
	json_t *request = px_parse_json_object(job, json, "the body");
	const json_t *dictionary = json_object_get(request, "dictionary");
	const json_t *resources = member(request, "resourceProfiles", "resource_profiles");
	const json_t *locations = member(dictionary, "locationTable", "location_table");
	px_buffer out = {&job->arena};

	for (size_t i = 0; i < json_array_size(resources); i++)
	{
		const json_t *scopes =
			member(json_array_get(resources, i), "scopeProfiles", "scope_profiles");

		for (size_t j = 0; j < json_array_size(scopes); j++)
			update_profiles(job, json_object_get(json_array_get(scopes, j), "profiles"),
							dictionary != NULL);
	}
	for (size_t i = 0; i < json_array_size(locations); i++)
		rename_list(json_array_get(locations, i), "line", "lines");
	px_put_text(&out,
				px_as_text(px_protobuf_of_json(job, &otlp__request__descriptor, request, ids)));
	px_put(&out, mark_of_1_10, sizeof(mark_of_1_10));
	return px_buffer_bytes(&out);
}
