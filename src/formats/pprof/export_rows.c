/* Single samples are read only if some have labels.  Contexts that differ in thread share rows. */
#include "formats/pprof/export_rows.h"

static uint32_t *
number_label_sets(px_profile *profile)
{
	const px_contexts *contexts = px_profile_contexts(profile);
	uint32_t *sets = px_alloc(profile->arena, contexts->count, sizeof(uint32_t));
	px_buffer record = {profile->arena};
	bool has_labels = false;
	px_dict names;
	px_dict seen;

	px_dict_init(&names, profile->arena);
	px_dict_init(&seen, profile->arena);
	for (uint32_t i = 0; i < contexts->count; i++)
	{
		const px_context *context = &contexts->items[i];

		px_poll(profile->arena->host);
		record.size = 0;
		px_put_context_record(
			&record, &names,
			&(px_context){PX_NO_THREAD, PX_EMPTY_TEXT, context->labels, context->label_count});
		sets[i] = px_dict_add(&seen, px_buffer_text(&record));
		has_labels |= context->label_count > 0;
	}
	return has_labels ? sets : NULL;
}

void
px_pprof_rows_init(pprof_rows *rows, px_profile *profile)
{
	*rows = (pprof_rows){profile};
	px_tree_init(&rows->tree, profile->arena);
	px_map_init(&rows->numbers, profile->arena);
	if (profile->summary.has_samples)
		rows->label_sets = number_label_sets(profile);
}

static uint32_t
node_of(pprof_rows *rows, px_stack_reader *stack)
{
	uint32_t node = stack->path[stack->shared].node;

	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		px_step *step = &stack->path[depth];

		px_poll(rows->profile->arena->host);
		step->node = node = px_tree_child(&rows->tree, node, step->frame, step->line);
	}
	return node;
}

/* Finds the row or makes it, and adds to it if there are totals yet. */
static void
add_to_row(pprof_rows *rows, uint32_t node, uint32_t context, px_amounts amounts,
		   px_amounts *totals)
{
	px_arena *arena = rows->profile->arena;
	uint32_t fresh = rows->numbers.count;
	uint32_t row =
		px_map_add(&rows->numbers, node, rows->label_sets ? rows->label_sets[context] : 0, fresh);

	if (row == fresh)
	{
		rows->items = px_reserve(arena, rows->items, fresh + 1, sizeof(pprof_export_row));
		rows->items[row] = (pprof_export_row){
			node, rows->label_sets ? &px_profile_contexts(rows->profile)->items[context] : NULL};
	}
	if (totals)
		totals[row] = (px_amounts){px_add(arena->host, totals[row].samples, amounts.samples),
								   px_add(arena->host, totals[row].value, amounts.value)};
}

static void
visit_series(pprof_rows *rows, px_measurer *measurer, const px_selected *item, px_amounts *totals)
{
	px_profile *profile = rows->profile;
	uint32_t *nodes = px_alloc(profile->arena, profile->summary.series[item->series].stack_count,
							   sizeof(uint32_t));
	px_stack_reader stack;
	px_sample_reader samples;
	px_sample sample;

	px_profile_stacks(profile, item->series, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		nodes[i] = node_of(rows, &stack);
		if (rows->label_sets == NULL)
			add_to_row(rows, nodes[i], 0,
					   px_measure_next(measurer, item, stack.samples, stack.weight), totals);
	}
	if (rows->label_sets)
	{
		px_profile_samples(profile, item->series, &samples);
		while (px_next_sample(&samples, &sample))
			add_to_row(rows, nodes[sample.stack], sample.context,
					   px_measure_next(measurer, item, sample.samples, sample.weight), totals);
	}
	px_free(profile->arena, nodes);
}

static void
visit(pprof_rows *rows, const px_selection *selection, px_amounts *totals)
{
	px_measurer measurer = {selection};

	for (uint32_t i = 0; i < selection->count; i++)
		visit_series(rows, &measurer, &selection->items[i], totals);
}

void
px_pprof_add_rows(pprof_rows *rows, const px_selection *selection)
{
	visit(rows, selection, NULL);
}

px_amounts *
px_pprof_weigh_rows(pprof_rows *rows, const px_selection *selection)
{
	px_amounts *totals =
		px_alloc_zeroed(rows->profile->arena, rows->numbers.count, sizeof(px_amounts));

	visit(rows, selection, totals);
	return totals;
}
