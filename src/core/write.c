/*
 * Puts names, frames and stacks in their canonical order and writes them out.  The builder's one
 * tree is ordered once; each table then takes the nodes that its own stacks reach.
 */
#include "core/write.h"

#include "core/stored/container.h"
#include "core/stored/context_section.h"
#include "core/stored/frame_section.h"
#include "core/stored/name_table.h"
#include "core/stored/stack_section.h"
#include "core/stored/summary_section.h"
#include "core/stored/weight_section.h"
#include "core/table_plan.h"

typedef struct writer
{
	px_arena *arena;
	const px_builder *builder;
	px_packer packer;
	px_container_writer container;
	px_summary summary;
	const uint32_t *frame_ranks;
	const uint32_t *preorder;

	/* By series, in their stored order. */
	const uint32_t *series_ids;
	px_stack_list *stacks;
	uint32_t **slots; /* where each of "stacks" is in the builder's series */

	px_table_plan tables;
	uint32_t *path; /* the nodes of the stack written last, root first */
	uint32_t *trail;
} writer;

static const px_series_state *
state_of(const writer *write, uint32_t series)
{
	return &write->builder->states[write->series_ids[series]];
}

static int64_t
narrow(px_host *host, __int128_t total)
{
	if (total < INT64_MIN || total > INT64_MAX)
		px_fail_overflow(host);
	return (int64_t) total;
}

/* Stacks whose weights cancelled are dropped, unless single samples still refer to them. */
static void
list_stacks(writer *write, uint32_t number)
{
	px_host *host = write->arena->host;
	const px_series_state *state = state_of(write, number);
	px_series *series = &write->summary.series[number];
	px_stack_list list = {px_alloc(write->arena, state->series.stack_count, sizeof(px_sort_item))};
	__int128_t samples = 0;
	__int128_t weight = 0;

	for (uint32_t slot = 0; slot < state->series.stack_count; slot++)
	{
		const px_stack_totals *stack = &state->stacks[slot];

		px_poll(host);
		samples += stack->samples;
		weight += stack->weight;
		if (stack->samples != 0 || stack->weight != 0 || write->summary.has_samples)
			list.items[list.count++] = (px_sort_item){write->preorder[stack->node], slot};
	}
	*series = state->series;
	series->samples = narrow(host, samples);
	series->weight = narrow(host, weight);
	series->stack_count = list.count;

	px_sort(write->arena, list.items, list.count, NULL, NULL);
	write->stacks[number] = list;
	write->slots[number] = px_alloc(write->arena, list.count, sizeof(uint32_t));
	for (uint32_t i = 0; i < list.count; i++)
	{
		px_poll(host);
		write->slots[number][i] = list.items[i].id;
		list.items[i].id = state->stacks[list.items[i].id].node;
	}
}

/* Completes the summary, which comes first and has the totals of all the rest. */
static void
plan_series(writer *write)
{
	px_arena *arena = write->arena;
	uint32_t count = write->summary.series_count = write->builder->state_count;
	px_series *series = write->summary.series = px_alloc(arena, count, sizeof(px_series));
	px_series total = {0};

	write->series_ids = px_builder_series_order(arena, write->builder);
	write->stacks = px_alloc(arena, count, sizeof(px_stack_list));
	write->slots = px_alloc(arena, count, sizeof(uint32_t *));
	for (uint32_t i = 0; i < count; i++)
	{
		list_stacks(write, i);
		px_check_ceiling(arena->host, "number of stacks",
						 total.stack_count += series[i].stack_count, PX_MAX_STACKS);
		px_check_ceiling(arena->host, "number of samples", total.row_count += series[i].row_count,
						 PX_MAX_ROWS);
	}
	write->tables =
		px_plan_tables(arena, &write->builder->tree, write->preorder, write->stacks, count);
	for (uint32_t i = 0; i < count; i++)
		series[i].node_count = write->tables.items[write->tables.of_series[i]].node_count;
}

/*
 * Writes the stack that follows write->path[0 .. out->depth] in preorder, and makes it the path.
 * The ancestors that it shares with that one are just those that do not come after it.
 */
static void
write_stack(writer *write, px_table_writer *out, uint32_t node)
{
	const px_node *nodes = write->builder->tree.nodes;
	uint32_t shared = out->depth;
	uint32_t previous_place = write->preorder[write->path[shared]];
	uint32_t descent = 0;

	for (; write->preorder[node] > previous_place; node = nodes[node].parent)
	{
		write->trail = px_reserve(write->arena, write->trail, descent + 1, sizeof(uint32_t));
		write->trail[descent++] = node;
	}
	while (write->path[shared] != node)
		shared--;
	px_assert(descent > 0);
	px_spend(write->arena->host, descent + 1, PX_PRICE_ITEM);
	px_put_stack(out, out->depth - shared, descent);

	write->path = px_reserve(write->arena, write->path, out->depth + 1, sizeof(uint32_t));
	while (descent-- > 0)
	{
		node = write->path[++shared] = write->trail[descent];
		px_put_step(out, write->frame_ranks[nodes[node].frame], nodes[node].line);
	}
}

static void
write_table(writer *write, uint32_t number)
{
	const px_planned_table *table = &write->tables.items[number];
	px_table_writer out;

	px_table_writer_start(&out, &write->packer, write->builder->frames.strings.count);

	/* Stacks of one frame, as in a list of names, have no repeats to find. */
	if (table->node_count == table->stacks.count)
		out.steps.layout = PX_COLUMN_PLANES;
	for (uint32_t i = 0; i < table->stacks.count; i++)
	{
		px_poll(write->arena->host);
		write_stack(write, &out, table->stacks.items[i].id);
	}
	px_assert(out.size.nodes == table->node_count);
	px_table_writer_finish(&out, &write->container.body);
	px_container_end_section(&write->container, PX_SECTION_STACKS, number);
}

static void
write_weights(writer *write, uint32_t series)
{
	const px_stack_totals *totals = state_of(write, series)->stacks;
	const px_stack_list *stacks = &write->stacks[series];
	const uint32_t *slots = write->slots[series];
	uint32_t table = write->tables.of_series[series];
	const px_sort_item *table_stacks = write->tables.items[table].stacks.items;
	px_weight_writer out;
	uint64_t factor = 0;

	for (uint32_t i = 0; i < stacks->count && factor != 1; i++)
	{
		px_poll(write->arena->host);
		factor = px_common_factor(factor, totals[slots[i]].weight);
	}
	px_weight_writer_start(&out, &write->packer, factor);
	for (uint32_t i = 0, place = 0; i < stacks->count; i++)
	{
		px_poll(write->arena->host);
		while (table_stacks[place].key != stacks->items[i].key)
			place++;
		px_put_weight(&out, place, totals[slots[i]].samples, totals[slots[i]].weight);
	}
	px_weight_writer_finish(&out, &write->container.body, table);
	px_container_end_section(&write->container, PX_SECTION_WEIGHTS, series);
}

static void
write_samples(writer *write, uint32_t series)
{
	const px_series_state *state = state_of(write, series);
	uint32_t count = write->stacks[series].count;
	px_slot *slots = px_alloc(write->arena, count, sizeof(px_slot));

	px_assert(count == state->series.stack_count);
	for (uint32_t place = 0; place < count; place++)
	{
		uint32_t slot = write->slots[series][place];

		px_poll(write->arena->host);
		slots[slot] = (px_slot){place, state->stacks[slot].first_weight};
	}
	px_sample_writer_finish(state->rows ? state->rows : px_sample_writer_create(&write->packer),
							&write->container.body, slots, count);
	px_container_end_section(&write->container, PX_SECTION_SAMPLES, series);
	px_free(write->arena, slots);
}

static void
write_single_samples(writer *write)
{
	px_write_contexts(&write->packer, &write->container.body, &write->builder->contexts.strings,
					  &write->builder->context_names.strings);
	px_container_end_section(&write->container, PX_SECTION_CONTEXTS, 0);
	for (uint32_t i = 0; i < write->summary.series_count; i++)
		write_samples(write, i);
}

static void
add_section(px_container_writer *container, px_section_type type, px_buffer *content)
{
	px_put_text(&container->body, px_buffer_text(content));
	px_container_end_section(container, type, 0);
	px_buffer_free(content);
}

px_bytes
px_write_with_samples(px_arena *arena, const px_builder *builder, const px_container *samples)
{
	px_arena scratch = {arena->host};
	writer write = {
		.arena = &scratch,
		.builder = builder,
		.packer = {&scratch, .is_tight = builder->packer.is_tight},
		.container = {{arena}, {arena}},
		.summary = builder->summary,
		.path = px_alloc_zeroed(&scratch, 1, sizeof(uint32_t)),
	};
	px_buffer names = {&scratch};
	px_buffer frames = {&scratch};
	uint32_t *name_ranks = px_write_names(&write.packer, &names, &builder->names.strings);

	write.frame_ranks =
		px_write_frames(&write.packer, &frames, &builder->frames.strings, name_ranks);
	write.preorder = px_tree_preorder(&scratch, &builder->tree, write.frame_ranks);
	plan_series(&write);

	px_write_summary(&write.container.body, &write.summary);
	px_container_end_section(&write.container, PX_SECTION_SUMMARY, 0);
	add_section(&write.container, PX_SECTION_NAMES, &names);
	add_section(&write.container, PX_SECTION_FRAMES, &frames);
	for (uint32_t i = 0; i < write.tables.count; i++)
		write_table(&write, i);
	if (samples)
		px_container_copy_samples(&write.container, samples);
	else if (write.summary.has_samples)
		write_single_samples(&write);
	for (uint32_t i = 0; i < write.summary.series_count; i++)
		write_weights(&write, i);
	px_arena_reset(&scratch);
	return px_container_finish(&write.container, PX_FORMAT_VERSION);
}

px_bytes
px_write_profile(px_arena *arena, const px_builder *builder)
{
	return px_write_with_samples(arena, builder, NULL);
}
