/* The rows that list stacks and samples, and that add samples up by thread, label or time. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "core/views/samples.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"

/* A row is copied several times on its way out, and one copy must stay well under 1 GB. */
#define MAX_STACK_BYTES (MaxAllocSize / 4)

/* For each node, the size of the elements of its stack_array. */
static uint64 *
stack_sizes(const px_view *view)
{
	uint64 *sizes = px_alloc_zeroed(view->arena, view->tree.count, sizeof(uint64));

	for (uint32 node = PX_ROOT + 1; node < view->tree.count; node++)
	{
		CHECK_FOR_INTERRUPTS();
		sizes[node] = sizes[view->tree.nodes[node].parent] +
					  INTALIGN(VARHDRSZ + px_view_signature(view, node).size);
	}
	return sizes;
}

static void
expect_stack(px_rows *rows, uint64 size_bytes)
{
	px_check_ceiling(&rows->scope->host, "size of a stack in bytes", size_bytes, MAX_STACK_BYTES);
	px_rows_expect(rows, size_bytes);
}

/* The signatures from the root down to the node, as a text[]. */
static Datum
stack_array(const px_view *view, uint32 node)
{
	int depth = 0;
	Datum *signatures;

	for (uint32 above = node; above != PX_ROOT; above = view->tree.nodes[above].parent)
		depth++;
	px_spend(view->arena->host, depth, PX_PRICE_LOOKUP);
	signatures = palloc(depth * sizeof(Datum));
	for (int i = depth; i-- > 0; node = view->tree.nodes[node].parent)
	{
		CHECK_FOR_INTERRUPTS();
		signatures[i] = px_text_datum(px_view_signature(view, node));
	}
	return PointerGetDatum(construct_array(signatures, depth, TEXTOID, -1, false, TYPALIGN_INT));
}

PX_FUNCTION(profilex_stacks)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_granularity granularity = px_granularity_argument(fcinfo, 2);
	px_measure measure = px_measure_argument(fcinfo, 3);
	px_view *view = px_view_create(&rows->scope->arena);
	px_selection selection;
	px_placed_stacks stacks;
	uint64 *sizes;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	selection = px_select_arguments(fcinfo, rows->scope, measure);
	stacks = px_view_distinct_stacks(view, px_view_add(view, &selection, granularity));
	sizes = stack_sizes(view);
	for (size_t i = 0; i < stacks.count; i++)
		expect_stack(rows, sizes[stacks.items[i].node]);
	for (size_t i = 0; i < stacks.count; i++)
	{
		px_row_begin(rows);
		px_row_put(rows, stack_array(view, stacks.items[i].node));
		px_row_put_int64(rows, stacks.items[i].samples);
		px_row_put_int64(rows, stacks.items[i].value);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

static void
put_thread(px_rows *rows, const px_context *context)
{
	if (context->thread_id == PX_NO_THREAD)
		px_row_put_null(rows);
	else
		px_row_put_int64(rows, context->thread_id);
	if (context->thread_name.size == 0)
		px_row_put_null(rows);
	else
		px_row_put_text(rows, context->thread_name);
}

/* A copy of a varlena that outlives the row. */
static Datum
keep(px_arena *arena, Datum value)
{
	size_t size = VARSIZE_ANY(DatumGetPointer(value));

	return PointerGetDatum(memcpy(px_alloc(arena, size, 1), DatumGetPointer(value), size));
}

/* The datums that rows share, each made once; 0 where no sample needs one. */
typedef struct shared_datums
{
	Datum *stacks; /* by node */
	Datum *labels; /* by context */
} shared_datums;

/* Making a stack costs its full size, however well it then compresses. */
static void
expect_distinct_stacks(px_rows *rows, const px_view *view, const px_sample_list *list)
{
	uint64 *sizes = stack_sizes(view);

	for (uint32 i = 0; i < list->count; i++)
	{
		uint64 *size = &sizes[list->items[i].sample.stack];

		expect_stack(rows, *size);
		*size = 0;
	}
	px_free(view->arena, sizes);
}

static shared_datums
prepare_samples(px_rows *rows, px_profile *profile, const px_view *view, const px_sample_list *list)
{
	px_arena *arena = view->arena;
	const px_contexts *contexts = px_profile_contexts(profile);
	shared_datums shared = {px_alloc_zeroed(arena, view->tree.count, sizeof(Datum)),
							px_alloc_zeroed(arena, contexts->count, sizeof(Datum))};
	MemoryContext caller = MemoryContextSwitchTo(rows->row_context);

	expect_distinct_stacks(rows, view, list);
	for (const px_listed_sample *item = list->items; item < list->items + list->count; item++)
	{
		const px_context *context = &contexts->items[item->sample.context];
		Datum *stack = &shared.stacks[item->sample.stack];
		Datum *labels = &shared.labels[item->sample.context];

		if (!*stack)
			*stack = keep(arena, px_compressed_stack(stack_array(view, item->sample.stack)));
		if (!*labels)
		{
			px_spend(arena->host, context->label_count + 1, PX_PRICE_ROW);
			*labels = keep(arena, px_pairs_datum(context->labels, context->label_count));
		}
		MemoryContextReset(rows->row_context);
		px_rows_expect(
			rows, context->thread_name.size + profile->summary.series[item->series].event.size +
					  VARSIZE(DatumGetPointer(*stack)) + VARSIZE(DatumGetPointer(*labels)));
	}
	MemoryContextSwitchTo(caller);
	return shared;
}

static void
put_samples(px_rows *rows, const px_selection *selection)
{
	px_view *view = px_view_create(&rows->scope->arena);
	px_sample_list list = px_list_samples(view, selection);
	const px_contexts *contexts = px_profile_contexts(selection->profile);
	shared_datums shared = prepare_samples(rows, selection->profile, view, &list);

	for (uint32 i = 0; i < list.count; i++)
	{
		const px_listed_sample *item = &list.items[list.order[i]];
		const px_sample *sample = &item->sample;

		px_row_begin(rows);
		if (selection->profile->summary.has_times)
			px_row_put(rows, px_time_datum(sample->time_us));
		else
			px_row_put_null(rows);
		put_thread(rows, &contexts->items[sample->context]);
		px_row_put_text(rows, selection->profile->summary.series[item->series].event);
		px_row_put_int64(rows, sample->samples);
		px_row_put_int64(rows, sample->weight);
		px_row_put(rows, shared.stacks[sample->stack]);
		px_row_put(rows, shared.labels[sample->context]);
		px_row_end(rows);
	}
}

PX_FUNCTION(profilex_samples)
{
	px_rows *rows = px_rows_begin(fcinfo);

	if (!PG_ARGISNULL(0))
	{
		px_selection selection = px_select_arguments(fcinfo, rows->scope, PX_MEASURE_AS_STORED);

		put_samples(rows, &selection);
	}
	return px_rows_end(rows);
}

/* A merge is refused as such, and not for its unlike units, which no argument here could mend. */
static px_selection
select_single_samples(FunctionCallInfo fcinfo, px_scope *scope, int event_position,
					  px_measure measure)
{
	px_profile *profile = px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS);

	px_profile_contexts(profile);
	return px_select(profile, px_text_argument(fcinfo, event_position), measure);
}

PX_FUNCTION(profilex_threads)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_selection selection;
	px_threads threads;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	selection = select_single_samples(fcinfo, rows->scope, 1, PX_MEASURE_WEIGHT);
	threads = px_list_threads(&selection);
	for (uint32 i = 0; i < threads.count; i++)
		px_rows_expect(rows, threads.rows[i].context->thread_name.size);
	for (uint32 i = 0; i < threads.count; i++)
	{
		px_row_begin(rows);
		put_thread(rows, threads.rows[i].context);
		px_row_put_int64(rows, threads.rows[i].samples);
		px_row_put_int64(rows, threads.rows[i].weight);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_labels)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_selection selection;
	px_label_list list;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	selection = select_single_samples(fcinfo, rows->scope, 1, PX_MEASURE_DEFAULT);
	list = px_list_labels(&selection);
	for (uint32 i = 0; i < list.count; i++)
	{
		const px_label_row *row = &list.rows[list.order[i]];

		px_row_begin(rows);
		px_row_put_text(rows, row->label.key);
		px_row_put_text(rows, row->label.value);
		px_row_put_int64(rows, row->samples);
		px_row_put_int64(rows, row->weight);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_timeline)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_selection selection;
	px_timeline timeline;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return px_rows_end(rows);
	selection = select_single_samples(fcinfo, rows->scope, 2, PX_MEASURE_DEFAULT);
	timeline = px_list_buckets(&selection, px_duration_argument(fcinfo, 1, "bucket"));
	for (uint32 i = 0; i < timeline.count; i++)
	{
		const px_bucket *bucket = &timeline.buckets[timeline.order[i]];

		px_row_begin(rows);
		px_row_put(rows, px_time_datum(bucket->start_us));
		px_row_put_int64(rows, bucket->samples);
		px_row_put_int64(rows, bucket->weight);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}
