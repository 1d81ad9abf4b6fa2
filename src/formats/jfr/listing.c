/* One pass over each chunk's records, to count them or to hand out those of a type. */
#include "formats/jfr/listing.h"

#include "formats/jfr/contexts.h"
#include "formats/jfr/event_types.h"
#include "formats/jfr/file.h"
#include "formats/jfr/pools.h"
#include "formats/unwrap.h"

#define MAX_STACK_BYTES (1 << 26)

typedef struct census
{
	px_arena *arena;
	px_dict names;
	px_jfr_type_count *types; /* by the number of the name */
	px_dict field_names;
	px_map known_fields; /* by the numbers of both names */
} census;

/* Where the columns are in the events of one type. */
typedef struct column_plan
{
	jfr_layout layout;
	jfr_slot time;
	jfr_slot duration;
	jfr_slot thread;
	jfr_site site;
} column_plan;

/* For one chunk. */
typedef struct jfr_lister
{
	const px_jfr_visitor *visitor;
	const jfr_chunk *chunk;
	column_plan **plans; /* by type number; NULL for a type that is not wanted */
	px_builder *builder; /* only for its tree of stacks */
	jfr_stacks *stacks;
	uint32_t no_stack;
	px_text *stack;
	jfr_fields fields;
} lister;

static void
open_file(jfr_file *file, px_arena *arena, px_bytes data, px_input_rate rate)
{
	px_earn_work(arena->host, data.size, rate);
	data = px_unwrap(arena, data);
	if (!px_text_starts_with(px_as_text(data), PX_TEXT(JFR_MAGIC)))
		px_fail(arena->host, PX_MALFORMED, "input is not a JFR recording", NULL,
				"At byte 0, the magic number is wrong.");
	px_spend(arena->host, data.size, PX_PRICE_SCANNED_BYTE);
	px_jfr_open_file(file, arena, data);
}

/* NULL for a record that is no event, or of no declared type. */
static const jfr_type *
next_record(const jfr_chunk *chunk, px_cursor *records, px_cursor *record)
{
	uint64_t id;
	const jfr_type *type;

	px_poll(chunk->arena->host);
	*record = jfr_read_record(records, &id);
	type = id > JFR_CHECKPOINT_RECORD ? px_jfr_type(chunk, id) : NULL;
	return type && type->shape == JFR_STRUCT ? type : NULL;
}

static px_text
describe_field(px_arena *arena, const jfr_field *field)
{
	const jfr_type *type = field->type;
	px_buffer text = {arena};

	if (type && type->is_simple && !type->fields[0].is_array)
		type = type->fields[0].type;
	if (field->sense != JFR_PLAIN)
		px_put_text(&text, px_text_of(field->sense == JFR_TIMESPAN ? "timespan" : "timestamp"));
	else
		px_put_text(&text, type ? type->name : PX_TEXT("unknown"));
	if (field->is_array)
		px_put_text(&text, PX_TEXT("[]"));
	return px_buffer_text(&text);
}

static void
count_type(census *all, const jfr_type *type, int64_t events, bool is_from_profiler)
{
	const jfr_event_type *meaning = px_jfr_event_type(type, is_from_profiler);
	uint32_t fresh = all->names.strings.count;
	uint32_t number = px_dict_add(&all->names, type->name);
	px_jfr_type_count *entry;

	all->types = px_reserve(all->arena, all->types, fresh + 1, sizeof(px_jfr_type_count));
	entry = &all->types[number];
	if (number == fresh)
		*entry =
			(px_jfr_type_count){px_text_copy(all->arena, type->name), 0, meaning && meaning->event};
	entry->events += events;
	for (uint32_t i = 0; i < type->field_count; i++)
	{
		const jfr_field *field = &type->fields[i];
		uint32_t name = px_dict_add(&all->field_names, field->name);

		px_poll(all->arena->host);
		if (px_map_add(&all->known_fields, name, number, entry->field_count) != entry->field_count)
			continue;
		entry->fields =
			px_reserve(all->arena, entry->fields, entry->field_count + 1, sizeof(px_pair));
		entry->fields[entry->field_count++] =
			(px_pair){px_text_copy(all->arena, field->name), describe_field(all->arena, field)};
	}
}

static void
count_chunk(census *all, jfr_chunk *chunk)
{
	px_cursor records = jfr_cursor_at(chunk, JFR_HEADER_SIZE);
	int64_t *counts;
	bool is_from_profiler;

	px_jfr_read_metadata(chunk);
	px_jfr_annotate_fields(chunk);
	px_jfr_index_pools(chunk);
	is_from_profiler = px_jfr_is_from_profiler(chunk);
	counts = px_alloc_zeroed(chunk->arena, chunk->type_count, sizeof(int64_t));
	while (px_left(&records) > 0)
	{
		px_cursor record;
		const jfr_type *type = next_record(chunk, &records, &record);

		if (type)
			counts[type->number]++;
	}
	for (uint32_t i = 0; i < chunk->type_count; i++)
		if (counts[i] > 0)
			count_type(all, &chunk->types[i], counts[i], is_from_profiler);
}

px_jfr_type_count *
px_jfr_count_types(px_arena *arena, px_bytes data, bool warns, uint32_t *count)
{
	px_arena chunk_arena = {arena->host};
	census all = {arena};
	px_jfr_type_count *sorted;
	const uint32_t *order;
	jfr_file file;

	open_file(&file, arena, data, PX_RECORDING_RATE);
	px_dict_init(&all.names, arena);
	px_dict_init(&all.field_names, arena);
	px_map_init(&all.known_fields, arena);
	for (jfr_chunk chunk = {&chunk_arena}; px_jfr_next_chunk(&file, &chunk);
		 chunk = (jfr_chunk){&chunk_arena})
	{
		count_chunk(&all, &chunk);
		px_arena_reset(&chunk_arena);
	}
	if (warns)
		px_jfr_warn_if_unfinished(&file);
	*count = all.names.strings.count;
	order = px_order_strings(arena, &all.names.strings);
	sorted = px_alloc(arena, *count, sizeof(px_jfr_type_count));
	for (uint32_t i = 0; i < *count; i++)
		sorted[i] = all.types[order[i]];
	return sorted;
}

static bool
is_named(const jfr_type *type, px_text name)
{
	return px_text_ends_with(type->name, name) &&
		   (type->name.size == name.size ||
			type->name.data[type->name.size - name.size - 1] == '.');
}

static column_plan *
plan_columns(const jfr_chunk *chunk, const jfr_type *type)
{
	column_plan *plan = px_alloc(chunk->arena, 1, sizeof(column_plan));

	*plan = (column_plan){{type}};
	plan->time = px_jfr_number_slot(&plan->layout, "startTime");
	plan->duration = px_jfr_number_slot(&plan->layout, "duration");
	plan->thread = px_jfr_thread_slot(&plan->layout);
	plan->site.stack = px_jfr_slot(&plan->layout, "stackTrace");
	plan->layout.raw = px_alloc(chunk->arena, jfr_raw_count(&plan->layout), sizeof(uint64_t));
	px_map_init(&plan->site.nodes, chunk->arena);
	return plan;
}

/* The chunk's place in the file, and then the node in its tree. */
static uint64_t
identify_stack(lister *list, column_plan *plan)
{
	const px_cursor *bytes = &list->chunk->bytes;
	uint32_t leaf = jfr_site_node(list->stacks, &plan->site, &plan->layout);

	if (leaf == list->no_stack)
		return 0;
	return (uint64_t) (bytes->at - bytes->input->bytes.data) << 32 | leaf;
}

const px_text *
px_jfr_name_stack(const px_jfr_event *event, uint32_t *depth)
{
	lister *list = event->lister;
	px_arena *arena = list->chunk->arena;
	const px_builder *builder = list->builder;
	const px_node *nodes = builder->tree.nodes;
	uint32_t leaf = (uint32_t) event->stack_id;
	size_t size = 0;

	*depth = 0;
	for (uint32_t node = leaf; node != PX_ROOT; node = nodes[node].parent)
		++*depth;
	list->stack = px_reserve(arena, list->stack, *depth, sizeof(px_text));
	for (uint32_t node = leaf, i = *depth; i-- > 0; node = nodes[node].parent)
	{
		const px_frame *frame = px_builder_get_frame(builder, nodes[node].frame);

		list->stack[i] = px_dict_get(&builder->names, frame->name);
		size += list->stack[i].size;
	}
	px_check_ceiling(arena->host, "size of a stack in bytes", size, MAX_STACK_BYTES);
	px_spend(arena->host, *depth, PX_PRICE_LOOKUP);
	px_spend(arena->host, size, PX_PRICE_SCANNED_BYTE);
	return list->stack;
}

static void
visit_event(lister *list, column_plan *plan, px_cursor record)
{
	const jfr_chunk *chunk = list->chunk;
	const jfr_layout *raw = &plan->layout;
	px_arena scratch = {chunk->arena->host};
	px_jfr_event event = {PX_NO_TIME, .lister = list, .fields = &list->fields};
	px_cursor columns = record;
	int64_t time_ns;
	int64_t duration_ns;
	jfr_value thread;
	px_text thread_name;

	px_jfr_spend(chunk, raw->count);
	jfr_read_fields(chunk, &columns, raw);
	time_ns = jfr_time_ns(&chunk->clock, jfr_integer(raw, plan->time));
	if (plan->time.field && time_ns != INT64_MIN && time_ns != INT64_MAX)
		event.started_us = px_microseconds(time_ns);
	if (!list->visitor->wants(list->visitor->context, event.started_us))
		return;
	px_spend(scratch.host, 2, PX_PRICE_ROW);
	duration_ns = px_jfr_duration_ns(chunk, jfr_integer(raw, plan->duration));
	event.duration_ns = plan->duration.field ? &duration_ns : NULL;
	thread = px_jfr_slot_value(chunk, raw, plan->thread);
	thread_name = px_jfr_thread_name(&scratch, chunk, thread);
	event.thread_name = thread.type ? &thread_name : NULL;
	if (plan->site.stack.field)
		event.stack_id = identify_stack(list, plan);
	px_jfr_read_all_fields(&list->fields, chunk, raw->type, record, plan->site.stack.field);
	list->visitor->visit(list->visitor->context, &event);
	px_arena_reset(&scratch);
}

/* Many chunks have none of the events, so this waits for the first. */
static void
read_constants(lister *list, jfr_chunk *chunk)
{
	px_jfr_annotate_fields(chunk);
	px_jfr_index_pools(chunk);
	list->builder = px_builder_create(chunk->arena, false);
	list->no_stack = px_builder_no_stack(list->builder);
	list->stacks = px_jfr_stacks_create(chunk, list->builder, px_jfr_is_from_profiler(chunk));
}

static void
visit_chunk(jfr_chunk *chunk, const px_jfr_visitor *visitor)
{
	px_arena *arena = chunk->arena;
	px_cursor records = jfr_cursor_at(chunk, JFR_HEADER_SIZE);
	lister list = {visitor, chunk, .fields = {{arena}, {arena}}};

	px_jfr_read_metadata(chunk);
	list.plans = px_alloc_zeroed(arena, chunk->type_count, sizeof(column_plan *));
	for (uint32_t i = 0; i < chunk->type_count; i++)
	{
		px_jfr_spend(chunk, visitor->type.size / 16);
		if (is_named(&chunk->types[i], visitor->type))
			list.plans[i] = plan_columns(chunk, &chunk->types[i]);
	}
	while (px_left(&records) > 0)
	{
		px_cursor record;
		const jfr_type *type = next_record(chunk, &records, &record);

		if (type == NULL || list.plans[type->number] == NULL)
			continue;
		if (list.builder == NULL)
			read_constants(&list, chunk);
		visit_event(&list, list.plans[type->number], record);
	}
}

void
px_jfr_visit_events(px_arena *arena, px_bytes data, const px_jfr_visitor *visitor)
{
	px_arena chunk_arena = {arena->host};
	jfr_file file;

	open_file(&file, arena, data, PX_STORED_RATE);
	for (jfr_chunk chunk = {&chunk_arena}; px_jfr_next_chunk(&file, &chunk);
		 chunk = (jfr_chunk){&chunk_arena})
	{
		visit_chunk(&chunk, visitor);
		px_arena_reset(&chunk_arena);
	}
	px_jfr_warn_if_unfinished(&file);
}
