/*
 * OpenTelemetry's profiles, as one recording or as one for each sender.
 *
 * The eBPF profiler has a resource for each process, most with a handful of samples.  So resources
 * that differ only in what describes a process are joined, and that becomes labels of their
 * samples.  Readings of a level or of a running total are never joined: they would be added up.
 */
#include "formats/format.h"

#include "core/base/sort.h"
#include "core/recording.h"
#include "core/write.h"
#include "formats/otlp/contexts.h"
#include "formats/otlp/events.h"
#include "formats/otlp/recording.h"

#define MALFORMED "malformed OTLP profiles"

/* What even the smallest recording costs to write and to hand on. */
#define ROWS_PER_PART 64

typedef struct splitter
{
	px_arena *arena;
	otlp_request request;
	px_dict keys;
	px_part *parts; /* by key */
	px_buffer key;
} splitter;

static otlp_choice
open_request(otlp_request *request, px_arena *arena, const px_input *input)
{
	otlp_choice choice = {request};

	px_otlp_read_request(request, arena, input);
	choice.layout = px_otlp_check_profiles(request);
	px_otlp_rank_events(request);
	return choice;
}

static int64_t
read_otlp(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	px_input input = {arena->host, MALFORMED, PX_MALFORMED, bytes};
	otlp_request request;
	otlp_choice all = open_request(&request, arena, &input);
	uint32_t *places = px_alloc(arena, request.profile_count, sizeof(uint32_t));

	if (request.profile_count == 0)
		px_malformed(&input, bytes.data + bytes.size, "the input ends without a profile");
	for (uint32_t i = 0; i < request.profile_count; i++)
	{
		if (request.profiles[i].fault)
			px_malformed(&input, request.profiles[i].fault_at, "%s", request.profiles[i].fault);
		places[i] = i;
	}
	all.profiles = places;
	all.count = request.profile_count;
	all.keeps_resource = true;
	return px_otlp_read_recording(builder, &all);
}

static px_text
joined(px_arena *arena, px_text first, const char *separator, px_text second)
{
	px_buffer text = {arena};

	px_put_text(&text, first);
	if (first.size > 0 && second.size > 0)
		px_put_text(&text, px_text_of(separator));
	px_put_text(&text, second);
	return px_buffer_text(&text);
}

static px_text
service_of(px_arena *arena, const otlp_resource *resource)
{
	px_text name = px_otlp_resource_value(resource, "service.name");
	px_text program = px_otlp_resource_value(resource, "process.executable.name");

	/* This is OpenTelemetry's convention. */
	if (name.size == 0 && program.size > 0)
		return joined(arena, PX_TEXT("unknown_service"), ":", program);
	return name;
}

/* The store follows a running total by its instance, so that must then be one process. */
static px_text
instance_of(px_arena *arena, const otlp_resource *resource, bool is_one_process)
{
	px_text name = px_otlp_resource_value(resource, "service.instance.id");

	if (name.size > 0)
		return name;
	name = px_otlp_resource_value(resource, "k8s.pod.name");
	if (name.size == 0)
		name = px_otlp_resource_value(resource, "host.name");
	if (!is_one_process)
		return name;
	name = joined(arena, name, "/", px_otlp_resource_value(resource, "container.id"));
	return joined(arena, name, "/", px_otlp_resource_value(resource, "process.pid"));
}

static px_part
sender_of(px_arena *arena, const otlp_resource *resource, bool is_one_process)
{
	otlp_labels labels = {arena};

	for (uint32_t i = 0; i < resource->attributes.count; i++)
	{
		px_pair attribute = resource->attributes.items[i];

		if (!px_otlp_describes_process(attribute.key) &&
			!px_text_is(attribute.key, "service.name") &&
			!px_text_is(attribute.key, "service.instance.id"))
			px_otlp_add_label(&labels, attribute);
	}
	return (px_part){service_of(arena, resource), instance_of(arena, resource, is_one_process),
					 labels.items, labels.count};
}

/* The number of the part that has from->key, which is added if there is none. */
static uint32_t
part_of_key(splitter *from, const px_part *sender)
{
	uint32_t fresh = from->keys.strings.count;
	uint32_t number = px_dict_add(&from->keys, px_buffer_text(&from->key));

	from->key.size = 0;
	if (number == fresh)
	{
		from->parts = px_reserve(from->arena, from->parts, fresh + 1, sizeof(px_part));
		from->parts[fresh] = *sender;
	}
	return number;
}

static uint32_t
shared_part(splitter *from, const px_part *sender)
{
	px_put_byte(&from->key, 's');
	px_put_sized(&from->key, sender->service);
	px_put_sized(&from->key, sender->instance);
	for (uint32_t i = 0; i < sender->label_count; i++)
	{
		px_put_sized(&from->key, sender->labels[i].key);
		px_put_sized(&from->key, sender->labels[i].value);
	}
	return part_of_key(from, sender);
}

/* Gives each profile of a resource its part's number as its key in "order". */
static void
assign_parts(splitter *from, uint32_t place, px_sort_item *order)
{
	const otlp_resource *resource = &from->request.resources[place];
	uint32_t end = resource->first_profile + resource->profile_count;
	bool has_totals = false;
	bool has_levels = false;
	px_part sender;
	uint32_t shared;

	for (uint32_t i = resource->first_profile; i < end; i++)
	{
		px_poll(from->arena->host);
		has_totals |= px_otlp_may_be_running_total(&from->request.profiles[i]);
		has_levels |= px_event_nature(from->request.profiles[i].type.key) == PX_LEVEL;
	}
	sender = sender_of(from->arena, resource, has_totals);
	shared = shared_part(from, &sender);
	for (uint32_t i = resource->first_profile; i < end; i++)
	{
		const otlp_profile *profile = &from->request.profiles[i];

		px_poll(from->arena->host);
		order[i] = (px_sort_item){shared, i};
		if (profile->fault == NULL && !has_totals && !has_levels)
			continue;
		px_put_byte(&from->key, profile->fault ? 'f' : 'r');
		px_put_varint(&from->key, place);
		px_put_varint(&from->key, profile->started_us + profile->duration_us);
		order[i].key = part_of_key(from, &sender);
	}
}

static void
give_part(const px_part_taker *taker, px_part part, const otlp_choice *choice)
{
	px_arena arena = {choice->request->arena->host};

	px_spend(arena.host, ROWS_PER_PART, PX_PRICE_ROW);
	if (part.fault == NULL)
	{
		px_builder *builder = px_builder_create(&arena, true);

		builder->summary.format = px_text_of(px_otlp_format.name);
		px_recording_finish(builder, px_otlp_read_recording(builder, choice));
		part.value = px_write_profile(&arena, builder);
	}
	taker->take(taker->argument, &part);
	px_arena_reset(&arena);
}

static void
split_otlp(const px_part_taker *taker, px_arena *arena, px_bytes bytes)
{
	px_input input = {arena->host, MALFORMED, PX_MALFORMED, bytes};
	splitter from = {arena, .key = {arena}};
	otlp_choice choice = open_request(&from.request, arena, &input);
	uint32_t count = from.request.profile_count;
	px_sort_item *order = px_alloc(arena, count, sizeof(px_sort_item));
	uint32_t *places = px_alloc(arena, count, sizeof(uint32_t));

	px_dict_init(&from.keys, arena);
	for (uint32_t i = 0; i < from.request.resource_count; i++)
		if (from.request.resources[i].profile_count > 0)
			assign_parts(&from, i, order);
	px_sort(arena, order, count, NULL, NULL);

	choice.profiles = places;
	for (uint32_t next = 0; next < count;)
	{
		uint64_t number = order[next].key;
		const otlp_profile *first = &from.request.profiles[order[next].id];
		px_part part = from.parts[number];

		for (choice.count = 0; next < count && order[next].key == number; next++)
			places[choice.count++] = order[next].id;
		part.profile_count = choice.count;
		part.fault = first->fault;
		if (part.fault && !taker->takes_faults)
			px_malformed(&input, first->fault_at, "%s", part.fault);
		give_part(taker, part, &choice);
	}
}

const px_format px_otlp_format = {"otlp", px_otlp_detect, read_otlp, split_otlp};
