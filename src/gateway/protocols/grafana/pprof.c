/* The file is the store's own, in which functions and locations are numbered from 1. */
#include "gateway/protocols/grafana/pprof.h"

#include "wire/inflate.h"

static int64_t
add_text(px_job *job, Exported__Profile *profile, const json_t *labels, const char *key)
{
	PX_APPEND(job, profile, string_table, (char *) json_string_value(json_object_get(labels, key)));
	return (int64_t) profile->n_string_table - 1;
}

static Exported__Profile *
unpack(px_job *job, px_bytes gzipped)
{
	px_input input = {&job->host, "malformed export", PX_MALFORMED, gzipped};
	px_cursor cursor = px_cursor_of(&input);
	px_buffer inflated = {&job->arena};

	if (gzipped.data)
		px_inflate(&inflated, &cursor, PX_GZIP_MEMBERS);
	input.bytes = px_buffer_bytes(&inflated);
	return px_unpack_message(&job->arena, &exported__profile__descriptor, px_cursor_of(&input));
}

/* The weights are the last type, which may follow a count.  The comments describe the types. */
Exported__Profile *
px_read_export(const px_question *question, px_bytes gzipped)
{
	px_job *job = question->job;
	Exported__Profile *profile = unpack(job, gzipped);
	Exported__ValueType *type = px_new_message(job, &exported__value_type__descriptor);

	for (size_t i = 0; i < profile->n_sample; i++)
	{
		profile->sample[i]->value += profile->sample[i]->n_value - 1;
		profile->sample[i]->n_value = 1;
	}
	if (profile->n_string_table == 0)
		PX_APPEND(job, profile, string_table, "");
	type->type = add_text(job, profile, question->type_labels, "__type__");
	type->unit = add_text(job, profile, question->type_labels, "__unit__");
	profile->n_sample_type = profile->n_comment = 0;
	profile->default_sample_type = 0;
	PX_APPEND(job, profile, sample_type, type);
	return profile;
}

static size_t
place_of(px_job *job, uint64_t id, size_t count)
{
	if (id - 1 >= count)
		px_refuse(job, PX_INTERNAL, "the exported profile refers to what it lacks");
	return id - 1;
}

static bool
starts_at(px_job *job, const Exported__Profile *profile, const Exported__Sample *sample,
		  const Querier__StackSelector *selector)
{
	size_t depth = 0;

	for (size_t i = sample->n_location_id; i-- > 0 && depth < selector->n_call_site;)
	{
		const Exported__Location *location =
			profile->location[place_of(job, sample->location_id[i], profile->n_location)];

		if (location->n_line == 0)
			return false;
		for (size_t j = location->n_line; j-- > 0 && depth < selector->n_call_site; depth++)
		{
			const Exported__Function *function =
				profile
					->function[place_of(job, location->line[j]->function_id, profile->n_function)];
			const char *name =
				profile->string_table[place_of(job, function->name + 1, profile->n_string_table)];

			if (strcmp(name, selector->call_site[depth]->name) != 0)
				return false;
		}
	}
	return depth == selector->n_call_site;
}

/* A copy, since the same location may also be a caller. */
static uint64_t
add_without_line(px_job *job, Exported__Profile *profile, const Exported__Location *leaf)
{
	Exported__Location *copy = px_new_message(job, &exported__location__descriptor);

	copy->id = profile->n_location + 1;
	copy->mapping_id = leaf->mapping_id;
	for (size_t i = 0; i < leaf->n_line; i++)
	{
		Exported__Line *line = px_new_message(job, &exported__line__descriptor);

		line->function_id = leaf->line[i]->function_id;
		line->line = i > 0 ? leaf->line[i]->line : 0;
		PX_APPEND(job, copy, line, line);
	}
	PX_APPEND(job, profile, location, copy);
	return copy->id;
}

static void
cut_for_go(px_job *job, Exported__Profile *profile, const Querier__GoPgo *cut)
{
	size_t location_count = profile->n_location;
	uint64_t *copies = px_alloc_zeroed(&job->arena, location_count, sizeof(uint64_t));

	for (size_t i = 0; i < profile->n_sample; i++)
	{
		Exported__Sample *sample = profile->sample[i];
		size_t leaf;

		if (cut->keep_locations > 0 && sample->n_location_id > cut->keep_locations)
			sample->n_location_id = cut->keep_locations;
		if (!cut->aggregate_callees || sample->n_location_id == 0)
			continue;
		leaf = place_of(job, sample->location_id[0], location_count);
		if (copies[leaf] == 0 && profile->location[leaf]->n_line > 0)
			copies[leaf] = add_without_line(job, profile, profile->location[leaf]);
		if (copies[leaf] != 0)
			sample->location_id[0] = copies[leaf];
	}
}

void
px_select_stacks(px_job *job, Exported__Profile *profile, const Querier__StackSelector *selector)
{
	size_t kept = 0;

	if (selector == NULL)
		return;
	if (selector->go_pgo)
	{
		cut_for_go(job, profile, selector->go_pgo);
		return;
	}
	for (size_t i = 0; i < profile->n_sample; i++)
		if (starts_at(job, profile, profile->sample[i], selector))
			profile->sample[kept++] = profile->sample[i];
	profile->n_sample = kept;
}
