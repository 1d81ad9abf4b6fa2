/*
 * The store knows which services have a type, and which labels a service has.  So a condition on
 * the type narrows a list of labels to those services.
 */
#include "gateway/protocols/grafana/labels.h"

#include "gateway/protocols/grafana/series.h"

#define SERVICE_LABEL "service_name"
#define MAX_SETS 100000

typedef struct menu
{
	px_job *job;
	px_matchers matchers;
	const char *during; /* NULL for all time */
} menu;

/* Some releases of Grafana send no times. */
static menu
open_menu(px_job *job, char *const *matchers, size_t count, int64_t start_ms, int64_t end_ms)
{
	bool has_range = start_ms != 0 || end_ms != 0;

	return (menu){job, px_read_matchers(job, matchers, count),
				  has_range ? px_range_text(job, px_read_range(job, start_ms, end_ms)) : NULL};
}

static void
add_keys(json_t *set, json_t *object)
{
	for (void *i = json_object_iter(object); i; i = json_object_iter_next(object, i))
		json_object_set_new(set, json_object_iter_key(i), json_true());
}

/* The types that match, as {ID: {service: true}}. */
static json_t *
list_types(const menu *self)
{
	json_t *all = px_list_types(self->job, self->matchers.of_store, self->during);
	json_t *types = json_object();
	const char *id;
	json_t *events;

	json_object_foreach(all, id, events)
	{
		json_t *services = json_object();

		if (!px_type_matches(self->job, self->matchers, id))
			continue;
		for (void *i = json_object_iter(events); i; i = json_object_iter_next(events, i))
			add_keys(services, json_object_iter_value(i));
		json_object_set_new(types, id, services);
	}
	return types;
}

/* The values of one of the store's keys, or for NULL the keys, as a set. */
static json_t *
list_stored(const menu *self, const char *key)
{
	px_query query = {
		"SELECT DISTINCT CASE WHEN $3::text IS NULL THEN key ELSE value END AS name"
		" FROM profilex.select_labels($1, $2, $3, exact => true)",
		{px_limited_selector(self->job, self->matchers.of_store), {self->during}, {key}}};
	json_t *names = json_object();
	const PGresult *rows;

	if (self->matchers.of_type)
	{
		json_t *types = list_types(self);
		json_t *services = json_object();

		for (void *i = json_object_iter(types); i; i = json_object_iter_next(types, i))
			add_keys(services, json_object_iter_value(i));
		query.sql =
			"SELECT DISTINCT CASE WHEN $3::text IS NULL THEN key ELSE value END AS name"
			" FROM json_object_keys($4) service, profilex.select_labels("
			" profilex.selector_and($1, profilex.selector('service_name', service)), $2, $3,"
			" exact => true)";
		query.parameters[3].text = px_json_text(self->job, services).data;
	}
	rows = px_execute(self->job, &query);
	for (int row = 0; row < PQntuples(rows); row++)
		json_object_set_new(names, px_get_text(rows, row, "name"), json_true());
	return names;
}

static const char *
text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static Querier__Names *
names_of(px_job *job, json_t *set)
{
	Querier__Names *answer = px_new_message(job, &querier__names__descriptor);

	answer->names = px_sorted_keys(job, set);
	answer->n_names = json_object_size(set);
	return answer;
}

const void *
px_answer_types(px_call *call)
{
	const Querier__TypesRequest *request = call->request;
	px_job *job = call->job;
	menu self = open_menu(job, NULL, 0, request->start, request->end);
	const Querier__Names *ids = names_of(job, list_types(&self));
	Querier__Types *answer = px_new_message(job, &querier__types__descriptor);

	for (size_t i = 0; i < ids->n_names; i++)
	{
		Querier__Type *type = px_new_message(job, &querier__type__descriptor);
		const json_t *parts = px_labels_of_type(job, ids->names[i]);

		type->id = ids->names[i];
		type->name = (char *) text_at(parts, "__name__");
		type->sample_type = (char *) text_at(parts, "__type__");
		type->sample_unit = (char *) text_at(parts, "__unit__");
		type->period_type = (char *) text_at(parts, "__period_type__");
		type->period_unit = (char *) text_at(parts, "__period_unit__");
		PX_APPEND(job, answer, profile_types, type);
	}
	return answer;
}

static json_t *
list_keys(const menu *self)
{
	json_t *keys = list_stored(self, NULL);

	if (json_object_size(keys) > 0)
		add_keys(keys, px_labels_of_type(self->job, "::::"));
	return keys;
}

/* A client that does not say otherwise would write a name without quotes, however odd. */
const void *
px_answer_names(px_call *call)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
	const Querier__NamesRequest *request = call->request;
	menu self =
		open_menu(call->job, request->matchers, request->n_matchers, request->start, request->end);
	bool takes_any = strstr(call->accept.data, "allow-utf8-labelnames=true") != NULL;
	Querier__Names *answer = names_of(call->job, list_keys(&self));
	size_t count = 0;

	for (size_t i = 0; i < answer->n_names; i++)
	{
		char *name = answer->names[i];

		if (takes_any || (name[strspn(name, plain)] == '\0' && !px_is_digit(*name)))
			answer->names[count++] = name;
	}
	answer->n_names = count;
	return answer;
}

const void *
px_answer_values(px_call *call)
{
	const Querier__ValuesRequest *request = call->request;
	px_job *job = call->job;
	menu self =
		open_menu(job, request->matchers, request->n_matchers, request->start, request->end);
	json_t *values = json_object();
	json_t *types;

	if (*request->name == '\0')
		px_refuse(job, PX_BAD_REQUEST, "the request names no label");
	if (!px_is_label_of_type(px_text_of(request->name)))
		return names_of(job, list_stored(&self, request->name));
	types = list_types(&self);
	for (void *i = json_object_iter(types); i; i = json_object_iter_next(types, i))
		json_object_set_new(values,
							text_at(px_labels_of_type(job, json_object_iter_key(i)), request->name),
							json_true());
	json_object_del(values, "");
	return names_of(job, values);
}

/* "sets" has the labels that are wanted, under their own text. */
static void
add_set(px_job *job, json_t *sets, const Querier__Names *wanted, const char *id, json_t *stored)
{
	json_t *of_type = px_labels_of_type(job, id);
	json_t *labels = px_pick_labels(wanted->names, wanted->n_names, of_type, stored);

	json_object_set_new(sets, px_json_text(job, labels).data, labels);
	json_decref(of_type);
	px_check_ceiling(&job->host, "number of series", json_object_size(sets), MAX_SETS);
}

/* Only the recordings tell which labels come together. */
static void
add_recorded_sets(const menu *self, json_t *sets, const Querier__Names *wanted, const char *id,
				  px_range range)
{
	px_question question = px_ask(self->job, id, (char *) self->matchers.of_store, range);
	px_lines lines =
		px_select_lines(&question, range.until_ms - range.from_ms, wanted->names, wanted->n_names);

	for (size_t i = 0; i < lines.count; i++)
		add_set(self->job, sets, wanted, id, lines.items[i].labels);
}

static bool
needs_recordings(const Querier__Names *wanted)
{
	for (size_t i = 0; i < wanted->n_names; i++)
		if (strcmp(wanted->names[i], SERVICE_LABEL) != 0 &&
			!px_is_label_of_type(px_text_of(wanted->names[i])))
			return true;
	return false;
}

const void *
px_answer_sets(px_call *call)
{
	const Querier__SetsRequest *request = call->request;
	px_job *job = call->job;
	menu self =
		open_menu(job, request->matchers, request->n_matchers, request->start, request->end);
	Querier__Names named = {.n_names = request->n_label_names, .names = request->label_names};
	const Querier__Names *wanted = named.n_names > 0 ? &named : names_of(job, list_keys(&self));
	Querier__Sets *answer = px_new_message(job, &querier__sets__descriptor);
	json_t *types = list_types(&self);
	json_t *sets = json_object();
	const char *id;
	json_t *services;
	char **order;

	json_object_foreach(types, id, services)
	{
		if (needs_recordings(wanted))
			add_recorded_sets(&self, sets, wanted, id,
							  px_read_range(job, request->start, request->end));
		else
			for (void *i = json_object_iter(services); i; i = json_object_iter_next(services, i))
				add_set(job, sets, wanted, id,
						json_pack("{s:s}", SERVICE_LABEL, json_object_iter_key(i)));
	}
	order = px_sorted_keys(job, sets);
	for (size_t i = 0; i < json_object_size(sets); i++)
	{
		Querier__Labels *set = px_new_message(job, &querier__labels__descriptor);

		set->labels = px_label_pairs(job, json_object_get(sets, order[i]), &set->n_labels);
		PX_APPEND(job, answer, labels_set, set);
	}
	return answer;
}

/* The store knows the times only of whole services, so a narrower limit gets none. */
const void *
px_answer_stats(px_call *call)
{
	px_job *job = call->job;
	px_query query = {
		"SELECT count(*) AS services, profilex.epoch_ms(min(s.first_start)) AS oldest,"
		" profilex.epoch_ms(max(s.last_start)) AS newest"
		" FROM profilex.select_labels($1, NULL, 'service_name', exact => true) l,"
		" profilex.service_span(l.value) s",
		{px_limited_selector(job, NULL)}};
	const PGresult *rows = px_execute(job, &query);
	Querier__Stats *answer = px_new_message(job, &querier__stats__descriptor);

	answer->data_ingested = px_get_integer(rows, 0, "services") > 0;
	if (px_is_limited_to_whole_services(job))
	{
		answer->oldest_profile_time = px_get_integer(rows, 0, "oldest");
		answer->newest_profile_time = px_get_integer(rows, 0, "newest");
	}
	return answer;
}
