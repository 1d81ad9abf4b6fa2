/* Interning the parts of a profile and adding up its weights. */
#include "core/builder.h"

#include "core/base/sort.h"
#include "core/stored/context_section.h"

px_builder *
px_builder_create(px_arena *arena, bool has_samples)
{
	px_builder *builder = px_alloc(arena, 1, sizeof(px_builder));

	*builder = (px_builder){
		.arena = arena,
		.summary = {.format = PX_EMPTY_TEXT,
					.default_event = PX_EMPTY_TEXT,
					.started_us = PX_NO_TIME,
					.ended_us = PX_NO_TIME,
					.has_samples = has_samples,
					.has_times = has_samples,
					.has_threads = has_samples,
					.complete = true},
		.scratch = {arena},
		.packer = {arena},
	};
	px_dict_init(&builder->names, arena);
	px_dict_init(&builder->frames, arena);
	px_tree_init(&builder->tree, arena);
	px_dict_init(&builder->series_keys, arena);
	px_dict_init(&builder->context_names, arena);
	px_dict_init(&builder->contexts, arena);
	px_builder_name(builder, PX_EMPTY_TEXT);
	return builder;
}

void
px_builder_metadata(px_builder *builder, px_text key, px_text value)
{
	px_summary *summary = &builder->summary;
	uint32_t place = 0;

	while (place < summary->metadata_count &&
		   px_text_compare(summary->metadata[place].key, key) < 0)
		place++;
	if (value.size == 0 ||
		(place < summary->metadata_count && px_text_equal(summary->metadata[place].key, key)))
		return;
	summary->metadata =
		px_reserve(builder->arena, summary->metadata, summary->metadata_count + 1, sizeof(px_pair));
	memmove(&summary->metadata[place + 1], &summary->metadata[place],
			(summary->metadata_count++ - place) * sizeof(px_pair));
	summary->metadata[place] =
		(px_pair){px_text_copy(builder->arena, key), px_text_copy(builder->arena, value)};
}

void
px_builder_describe_as(px_builder *builder, const px_summary *other)
{
	px_arena *arena = builder->arena;
	px_summary *summary = &builder->summary;

	summary->format = px_text_copy(arena, other->format);
	summary->default_event = px_text_copy(arena, other->default_event);
	summary->metadata = px_alloc(arena, other->metadata_count, sizeof(px_pair));
	summary->metadata_count = other->metadata_count;
	for (uint32_t i = 0; i < other->metadata_count; i++)
		summary->metadata[i] = (px_pair){px_text_copy(arena, other->metadata[i].key),
										 px_text_copy(arena, other->metadata[i].value)};
}

uint32_t
px_builder_named_frame(px_builder *builder, px_text name, px_text module, px_frame_type type)
{
	px_frame frame = {.file = PX_NO_NAME, .type = type};

	frame.name = px_builder_name(builder, name);
	frame.module = px_builder_name(builder, module);
	return px_builder_frame(builder, &frame);
}

uint32_t
px_builder_marker(px_builder *builder, px_text name)
{
	uint32_t frame = px_builder_named_frame(builder, name, PX_EMPTY_TEXT, PX_FRAME_MARKER);

	return px_tree_child(&builder->tree, PX_ROOT, frame, 0);
}

static int
compare_keys(uint32_t a, uint32_t b, const void *argument)
{
	const px_pair *pairs = argument;

	return px_text_compare(pairs[a].key, pairs[b].key);
}

uint32_t
px_order_labels(px_arena *arena, px_pair *labels, uint32_t count)
{
	px_sort_item *order;
	px_pair *unordered;
	uint32_t kept = 0;

	if (count < 2)
		return count;
	order = px_alloc(arena, count, sizeof(px_sort_item));
	unordered = memcpy(px_alloc(arena, count, sizeof(px_pair)), labels, count * sizeof(px_pair));
	for (uint32_t i = 0; i < count; i++)
		order[i] = (px_sort_item){0, i};
	px_sort(arena, order, count, compare_keys, unordered);
	for (uint32_t i = 0; i < count; i++)
		if (kept == 0 || !px_text_equal(labels[kept - 1].key, unordered[order[i].id].key))
			labels[kept++] = unordered[order[i].id];
	px_free(arena, unordered);
	px_free(arena, order);
	return kept;
}

uint32_t
px_builder_context(px_builder *builder, const px_context *context)
{
	builder->scratch.size = 0;
	px_put_context_record(&builder->scratch, &builder->context_names, context);
	return px_dict_add(&builder->contexts, px_buffer_text(&builder->scratch));
}

static void
start_series(px_builder *builder, const px_series *key)
{
	px_arena *arena = builder->arena;
	px_series_state *state;

	px_check_ceiling(arena->host, "number of event series", builder->state_count + 1,
					 PX_MAX_SERIES);
	builder->states =
		px_reserve(arena, builder->states, builder->state_count + 1, sizeof(px_series_state));
	state = &builder->states[builder->state_count++];
	*state = (px_series_state){.series = {
								   .event = px_text_copy(arena, key->event),
								   .unit = px_text_copy(arena, key->unit),
								   .kind = key->kind,
								   .stands_for_kind = key->stands_for_kind,
								   .role = key->role,
								   .nature = key->nature,
								   .period_ns = key->period_ns,
							   }};
	px_map_init(&state->stack_of_node, arena);
}

uint32_t
px_builder_series(px_builder *builder, const px_series *key)
{
	px_buffer *identity = &builder->scratch;
	uint32_t id;

	identity->size = 0;
	px_put_sized(identity, key->event);
	px_put_sized(identity, key->unit);
	px_put_byte(identity, key->kind);
	px_put_byte(identity, key->stands_for_kind);
	px_put_byte(identity, key->role);
	px_put_byte(identity, key->nature);
	if (px_series_splits_by_period(key))
		px_put_varint(identity, key->period_ns);

	id = px_dict_add(&builder->series_keys, px_buffer_text(identity));
	if (id == builder->state_count)
		start_series(builder, key);
	else if (builder->states[id].series.period_ns != key->period_ns)
		builder->states[id].series.period_ns = 0;
	return id;
}

void
px_builder_expect_stacks(px_builder *builder, uint32_t series, uint32_t count)
{
	px_series_state *state = &builder->states[series];

	state->stacks = px_reserve(builder->arena, state->stacks, count, sizeof(px_stack_totals));
	px_map_reserve(&state->stack_of_node, count);
	px_map_reserve(&builder->tree.branches, count);
}

/* The stack's place in state->stacks.  A new one has no weight yet. */
PX_INLINE uint32_t
find_slot(px_arena *arena, px_series_state *state, uint32_t node, int64_t first_weight)
{
	uint32_t fresh = state->series.stack_count;
	uint32_t slot = px_map_add(&state->stack_of_node, node, 0, fresh);

	if (px_unlikely(slot == fresh))
	{
		px_assert(node != PX_ROOT && node != PX_NONE);
		px_check_ceiling(arena->host, "number of stacks", fresh + 1, PX_MAX_STACKS);
		state->stacks = px_reserve(arena, state->stacks, fresh + 1, sizeof(px_stack_totals));
		state->stacks[fresh] = (px_stack_totals){.node = node, .first_weight = first_weight};
		state->series.stack_count++;
	}
	return slot;
}

PX_INLINE void
add_to_totals(px_host *host, px_stack_totals *stack, int64_t samples, int64_t weight)
{
	stack->samples = px_add(host, stack->samples, samples);
	stack->weight = px_add(host, stack->weight, weight);
}

void
px_builder_add_stack(px_builder *builder, uint32_t series, uint32_t node, int64_t samples,
					 int64_t weight)
{
	px_series_state *state = &builder->states[series];
	uint32_t slot = find_slot(builder->arena, state, node, weight);

	px_assert(series < builder->state_count);
	add_to_totals(builder->arena->host, &state->stacks[slot], samples, weight);
}

void
px_builder_find_slots(px_builder *builder, uint32_t series, px_sample *samples, uint32_t count)
{
	px_series_state *state = &builder->states[series];

	for (uint32_t i = 0; i < count; i++)
		samples[i].stack = find_slot(builder->arena, state, samples[i].stack, samples[i].weight);
}

void
px_builder_add_to_slots(px_builder *builder, uint32_t series, const px_sample *samples,
						uint32_t count)
{
	px_host *host = builder->arena->host;
	px_series_state *state = &builder->states[series];
	px_stack_totals *stacks = state->stacks;
	int64_t base_weights[PX_SAMPLE_BATCH];

	px_assert(series < builder->state_count && count <= PX_SAMPLE_BATCH);
	px_spend(host, count + 1, PX_PRICE_ITEM);
	for (uint32_t i = 0; i < count; i++)
	{
		px_stack_totals *stack = &stacks[samples[i].stack];

		add_to_totals(host, stack, samples[i].samples, samples[i].weight);
		base_weights[i] = stack->first_weight;
	}
	if (!builder->summary.has_samples)
		return;
	if (px_unlikely(state->rows == NULL))
		state->rows = px_sample_writer_create(&builder->packer);
	state->series.row_count += count;
	px_check_ceiling(host, "number of samples", state->series.row_count, PX_MAX_ROWS);
	px_put_samples(state->rows, samples, base_weights, count);
}

void
px_builder_add_samples(px_builder *builder, uint32_t series, const px_sample *samples,
					   uint32_t count)
{
	px_sample copies[PX_SAMPLE_BATCH];

	if (count == 0)
		return;
	memcpy(copies, samples, count * sizeof(px_sample));
	px_builder_find_slots(builder, series, copies, count);
	px_builder_add_to_slots(builder, series, copies, count);
}

void
px_builder_add_sample(px_builder *builder, uint32_t series, const px_sample *sample)
{
	px_sample copy = *sample;

	px_builder_find_slots(builder, series, &copy, 1);
	px_builder_add_to_slots(builder, series, &copy, 1);
}

static int
compare_series(uint32_t a, uint32_t b, const void *argument)
{
	const px_series_state *states = argument;

	return px_series_compare(&states[a].series, &states[b].series);
}

uint32_t *
px_builder_series_order(px_arena *arena, const px_builder *builder)
{
	uint32_t count = builder->state_count;
	px_sort_item *items = px_alloc(arena, count, sizeof(px_sort_item));

	for (uint32_t id = 0; id < count; id++)
		items[id] = (px_sort_item){0, id};
	return px_sorted_ids(arena, items, count, compare_series, builder->states);
}
