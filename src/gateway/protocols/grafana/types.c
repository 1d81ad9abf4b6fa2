/* Each ID is the one that Pyroscope gives the same data, so that dashboards keep working. */
#include "gateway/protocols/grafana/types.h"

#include "gateway/caller.h"
#include "gateway/database.h"

#define TIME "nanoseconds"
#define COUNT "samples"

/* The label of each part of an ID. */
static const char *const part_labels[] = {"__name__", "__type__", "__unit__", "__period_type__",
										  "__period_unit__"};

/* An ID stands for the first of its rows with a kind or a count, or else for what is there. */
static const px_profile_type known_types[] = {
	{"process_cpu:cpu:nanoseconds:cpu:nanoseconds", "cpu", TIME},
	{"process_cpu:samples:count:cpu:nanoseconds", "cpu", COUNT},
	{"wall:wall:nanoseconds:wall:nanoseconds", "wall", TIME},
	{"wall:samples:count:wall:nanoseconds", "wall", COUNT},
	{"memory:alloc_space:bytes:space:bytes", "alloc"},
	{"memory:inuse_space:bytes:space:bytes", "heap"},
	{"mutex:delay:nanoseconds:contentions:count", "lock", TIME},
	{"block:delay:nanoseconds:contentions:count", "wait", TIME},
	{"io:io:nanoseconds::", "io", TIME},

	/* Go */
	{"memory:alloc_objects:count:space:bytes", NULL, COUNT, "alloc_objects", "count(alloc)"},
	{"memory:inuse_objects:count:space:bytes", NULL, NULL, "inuse_objects"},
	{"mutex:contentions:count:contentions:count", "lock", COUNT, "delay", "count(lock)"},
	{"block:contentions:count:contentions:count", "wait", COUNT, "delay", "count(wait)"},
	{"goroutine:goroutine:count:goroutine:count", NULL, NULL, "goroutine"},
	{"goroutine:goroutine:count:goroutine:count", NULL, NULL, "goroutines"},
	{"goroutines:goroutine:count:goroutine:count", NULL, NULL, "goroutine"},
	{"goroutines:goroutine:count:goroutine:count", NULL, NULL, "goroutines"},

	/* Java, from a JFR file */
	{"memory:alloc_in_new_tlab_bytes:bytes:space:bytes", NULL, NULL,
	 "OBJECT_ALLOCATION_IN_NEW_TLAB"},
	{"memory:alloc_in_new_tlab_objects:count:space:bytes", NULL, COUNT,
	 "OBJECT_ALLOCATION_IN_NEW_TLAB"},
	{"memory:alloc_outside_tlab_bytes:bytes:space:bytes", NULL, NULL,
	 "OBJECT_ALLOCATION_OUTSIDE_TLAB"},
	{"memory:alloc_outside_tlab_objects:count:space:bytes", NULL, COUNT,
	 "OBJECT_ALLOCATION_OUTSIDE_TLAB"},
	{"memory:alloc_sample_bytes:bytes:space:bytes", "alloc", NULL, "OBJECT_ALLOCATION_SAMPLE"},
	{"memory:alloc_sample_objects:count:space:bytes", NULL, COUNT, "OBJECT_ALLOCATION_SAMPLE"},
	{"memory:live:count:objects:count", NULL, COUNT, "PROFILER_LIVE_OBJECT"},
	{"memory:malloc_bytes:bytes::", NULL, NULL, "MALLOC"},
	{"memory:malloc_objects:count::", NULL, COUNT, "MALLOC"},
	{"mutex:delay:nanoseconds:mutex:count", "lock", TIME, "LOCK"},
	{"mutex:contentions:count:mutex:count", "lock", COUNT, "LOCK", "count(lock)"},
	{"block:delay:nanoseconds:block:count", "wait", TIME, "LOCK"},
	{"block:contentions:count:block:count", "wait", COUNT, "LOCK", "count(wait)"},

	/* Java, as Alloy converts it */
	{"memory:alloc_in_new_tlab_bytes:bytes:space:bytes", NULL, NULL, "alloc_in_new_tlab_bytes"},
	{"memory:alloc_in_new_tlab_objects:count:space:bytes", NULL, NULL, "alloc_in_new_tlab_objects"},
	{"memory:alloc_outside_tlab_bytes:bytes:space:bytes", NULL, NULL, "alloc_outside_tlab_bytes"},
	{"memory:alloc_outside_tlab_objects:count:space:bytes", NULL, NULL,
	 "alloc_outside_tlab_objects"},
	{"memory:alloc_sample_bytes:bytes:space:bytes", "alloc", NULL, "alloc_sample_bytes"},
	{"memory:alloc_sample_objects:count:space:bytes", NULL, NULL, "alloc_sample_objects"},
	{"memory:live:count:objects:count", NULL, NULL, "live"},
	{"memory:malloc_bytes:bytes::", NULL, NULL, "malloc_bytes"},
	{"memory:malloc_objects:count::", NULL, NULL, "malloc_objects"},

	/* Node.js, .NET and eBPF */
	{"memory:space:bytes:space:bytes", "heap", NULL, "space"},
	{"memory:objects:count:space:bytes", NULL, NULL, "objects"},
	{"process_cpu:alloc_size:bytes:cpu:nanoseconds", "alloc", NULL, "alloc_size"},
	{"process_cpu:alloc_samples:count:cpu:nanoseconds", NULL, NULL, "alloc_samples"},
	{"process_cpu:lock_time:nanoseconds:cpu:nanoseconds", "lock", TIME, "lock_time"},
	{"process_cpu:lock_count:count:cpu:nanoseconds", NULL, NULL, "lock_count"},
	{"process_cpu:exception:count:cpu:nanoseconds", NULL, NULL, "exception"},
	{"off_cpu:off_cpu:nanoseconds::", "wait", TIME, "off_cpu"},
};

/* Served, but not listed, since the store cannot tell their senders from others. */
static const char *const aliases[][2] = {
	{"wall:cpu:nanoseconds:wall:nanoseconds", "process_cpu:cpu:nanoseconds:cpu:nanoseconds"},
	{"memory:inuse_space:bytes:inuse_space:bytes", "memory:inuse_space:bytes:space:bytes"},
	{"memory:inuse_objects:count:inuse_space:bytes", "memory:inuse_objects:count:space:bytes"},
};

/* A row of select_events. */
typedef struct measured
{
	const char *service;
	const char *event;
	const char *kind;
	const char *unit;
	bool has_time;
} measured;

static const char *
without_colons(px_job *job, const char *text)
{
	char *copy = (char *) px_text_copy(&job->arena, px_text_of(text)).data;

	for (char *at = copy; (at = strpbrk(at, ":{")) != NULL;)
		*at = '_';
	return copy;
}

static const char *
unit_in_id(px_job *job, const measured *what)
{
	if (what->has_time)
		return TIME;
	return strcmp(what->unit, COUNT) == 0 ? "count" : without_colons(job, what->unit);
}

static bool
has_unit_of(px_job *job, const char *id, const measured *what)
{
	return strcmp(json_string_value(json_object_get(px_labels_of_type(job, id), "__unit__")),
				  unit_in_id(job, what)) == 0;
}

static bool
is_listed_for(px_job *job, const px_profile_type *type, const measured *what)
{
	if (type->event && !px_text_equal_any_case(px_text_of(type->event), px_text_of(what->event)))
		return false;
	if (type->kind && strcmp(type->kind, what->kind) != 0)
		return false;
	return (type->measure && strcmp(type->measure, COUNT) == 0) || has_unit_of(job, type->id, what);
}

/* These repeat the samples of the event beside them, whose kind lists them. */
static bool
only_counts_another(const measured *what)
{
	if (strcmp(what->event, "contentions") == 0)
		return true;
	return what->has_time &&
		   (strcmp(what->event, "samples") == 0 || strcmp(what->event, "sample") == 0);
}

static const char *
make_id(px_job *job, const measured *what)
{
	const char *name = without_colons(job, what->event);

	return json_string_value(json_sprintf("%s:%s:%s::", name, name, unit_in_id(job, what)));
}

static json_t *
member(json_t *object, const char *key)
{
	if (json_object_get(object, key) == NULL)
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void
add_type(json_t *types, const char *id, const measured *what)
{
	json_object_set_new(member(member(types, id), what->event), what->service, json_true());
}

static const PGresult *
select_events(px_job *job, const char *selector, const char *during, bool is_exact)
{
	px_query query = {
		"SELECT service, event, kind, unit, has_time::int"
		" FROM profilex.select_events($1, $2, $3)",
		{px_limited_selector(job, selector), {during}, {is_exact ? "true" : "false"}}};

	return px_execute(job, &query);
}

static measured
measured_in(const PGresult *rows, int row)
{
	return (measured){px_get_text(rows, row, "service"), px_get_text(rows, row, "event"),
					  px_get_text(rows, row, "kind"), px_get_text(rows, row, "unit"),
					  px_get_integer(rows, row, "has_time")};
}

json_t *
px_list_types(px_job *job, const char *selector, const char *during)
{
	const PGresult *rows = select_events(job, selector, during, true);
	json_t *types = json_object();

	for (int row = 0; row < PQntuples(rows); row++)
	{
		measured what = measured_in(rows, row);
		bool is_listed = only_counts_another(&what);

		for (size_t i = 0; i < px_lengthof(known_types); i++)
			if (is_listed_for(job, &known_types[i], &what))
			{
				add_type(types, known_types[i].id, &what);
				is_listed = true;
			}
		if (!is_listed)
			add_type(types, make_id(job, &what), &what);
	}
	return types;
}

/* With a measure, the store itself converts or refuses. */
static bool
any_lacks_measure(json_t *events)
{
	for (void *i = json_object_iter(events); i; i = json_object_iter_next(events, i))
		if (json_is_null(json_object_iter_value(i)))
			return true;
	return false;
}

bool
px_has_other_units(px_job *job, const char *selector, const char *during, const char *id,
				   json_t *events)
{
	const PGresult *rows;

	if (!any_lacks_measure(events))
		return false;
	rows = select_events(job, selector, during, false);
	for (int row = 0; row < PQntuples(rows); row++)
	{
		measured what = measured_in(rows, row);

		if ((json_is_null(json_object_get(events, what.kind)) ||
			 json_is_null(json_object_get(events, what.event))) &&
			!has_unit_of(job, id, &what))
			return true;
	}
	return false;
}

/* A sixth part is tolerated, and dropped. */
json_t *
px_labels_of_type(px_job *job, const char *id)
{
	json_t *labels = json_object();
	const char *at = id;

	for (size_t i = 0; i < px_lengthof(part_labels); i++)
	{
		size_t size;

		if (i > 0 && *at++ != ':')
			px_refuse(job, PX_BAD_REQUEST, "\"%.200s\" is not a profile type, as \"%s\" is", id,
					  known_types[0].id);
		size = strcspn(at, ":");
		json_object_set_new(labels, part_labels[i], json_stringn(at, size));
		at += size;
	}
	json_object_set_new(labels, PX_TYPE_LABEL, json_stringn(id, at - id));
	return labels;
}

px_profile_type
px_find_type(px_job *job, const char *id)
{
	id = json_string_value(json_object_get(px_labels_of_type(job, id), PX_TYPE_LABEL));
	for (size_t i = 0; i < px_lengthof(aliases); i++)
		if (strcmp(aliases[i][0], id) == 0)
			id = aliases[i][1];
	for (size_t i = 0; i < px_lengthof(known_types); i++)
		if (strcmp(known_types[i].id, id) == 0 && (known_types[i].kind || known_types[i].count))
			return known_types[i];
	return (px_profile_type){id};
}

const char *
px_measure_of_event(const char *id, const char *event)
{
	for (size_t i = 0; i < px_lengthof(known_types); i++)
		if (strcmp(known_types[i].id, id) == 0 &&
			px_text_equal_any_case(px_text_of(known_types[i].event), px_text_of(event)))
			return known_types[i].measure;
	return px_text_ends_with(px_text_of(id), PX_TEXT(":" TIME "::")) ? TIME : NULL;
}

bool
px_is_label_of_type(px_text key)
{
	for (size_t i = 0; i < px_lengthof(part_labels); i++)
		if (px_text_is(key, part_labels[i]))
			return true;
	return px_text_is(key, PX_TYPE_LABEL);
}
