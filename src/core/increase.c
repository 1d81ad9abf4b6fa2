/*
 * The last reading is put in a ledger, and each row of the next takes from its entry as much as it
 * can.  What the rows have left is the increase.  If the ledger has anything left, a stack fell.
 */
#include "core/increase.h"

#include "core/transforms/rewrite.h"

#define MAX_KIND_BYTES 200

typedef struct amount
{
	int64_t samples;
	int64_t weight;
} amount;

typedef struct ledger
{
	px_arena *arena;
	bool is_by_label;
	px_dict keys;	/* of events, frames and contexts */
	px_tree stacks; /* the root has a child for each event */
	px_map entry_of;
	amount *entries;
	px_buffer key;
} ledger;

/* A series' single samples, or else one for each stack. */
typedef struct row_list
{
	px_sample *rows;
	uint32_t count;
} row_list;

typedef enum outcome
{
	INCREASE,
	BASELINE,
	OUTDATED,
} outcome;

static bool
is_total(const px_series *series)
{
	return series->nature == PX_RUNNING_TOTAL;
}

px_text
px_reading_kind(px_profile *profile)
{
	const px_series *chief = NULL;

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];

		if (!is_total(series))
			continue;
		if (series->recordings > 1)
			px_fail(profile->arena->host, PX_BAD_ARGUMENT,
					"cannot take the increase of merged running totals",
					"Give increase the recordings themselves, and not their merge.",
					"The profile adds up %" PRId64 " readings.", series->recordings);
		if (chief == NULL || chief->kind == PX_KIND_OTHER)
			chief = series;
	}
	if (chief == NULL)
		return PX_EMPTY_TEXT;
	return chief->kind != PX_KIND_OTHER ? px_text_of(px_kind_name(chief->kind))
										: px_utf8_cut(chief->event, MAX_KIND_BYTES);
}

static row_list
read_rows(px_profile *profile, uint32_t series, bool wants_samples)
{
	const px_series *source = &profile->summary.series[series];
	row_list list = {px_alloc(
		profile->arena, (size_t) (wants_samples ? source->row_count : source->stack_count) + 1,
		sizeof(px_sample))};
	px_sample_reader samples;
	px_stack_reader stacks;

	if (wants_samples)
	{
		px_profile_samples(profile, series, &samples);
		while (px_next_sample(&samples, &list.rows[list.count]))
			list.count++;
		return list;
	}
	px_profile_stacks(profile, series, &stacks);
	for (; px_next_stack(&stacks); list.count++)
		list.rows[list.count] =
			(px_sample){.samples = stacks.samples, .weight = stacks.weight, .stack = list.count};
	return list;
}

static uint32_t
finish_key(ledger *book)
{
	uint32_t key = px_dict_add(&book->keys, px_buffer_text(&book->key));

	px_spend(book->arena->host, book->key.size, PX_PRICE_SCANNED_BYTE);
	book->key.size = 0;
	return key;
}

/* Not the whole frame: whether Go writes a call as inlined can vary between two readings. */
static uint32_t
frame_key(ledger *book, px_profile *profile, uint32_t frame)
{
	const px_frame *content = &px_profile_frames(profile)->items[frame];

	px_put_sized(&book->key, px_string(px_profile_names(profile), content->name));
	px_put_sized(&book->key, px_string(px_profile_names(profile), content->file));
	return finish_key(book);
}

static uint32_t
context_key(ledger *book, const px_context *context)
{
	for (uint32_t i = 0; i < context->label_count; i++)
	{
		px_put_sized(&book->key, context->labels[i].key);
		px_put_sized(&book->key, context->labels[i].value);
	}
	return finish_key(book);
}

static uint32_t
event_node(ledger *book, const px_series *series)
{
	px_put_sized(&book->key, series->event);
	px_put_sized(&book->key, series->unit);
	return px_tree_child(&book->stacks, PX_ROOT, finish_key(book), 0);
}

/* The ledger's node for each stack of a series.  "frame_keys" has those that are known so far. */
static uint32_t *
find_nodes(ledger *book, px_profile *profile, uint32_t series, uint32_t *frame_keys)
{
	const px_series *source = &profile->summary.series[series];
	uint32_t *nodes = px_alloc(book->arena, source->stack_count, sizeof(uint32_t));
	uint32_t root = event_node(book, source);
	px_stack_reader stack;

	px_profile_stacks(profile, series, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		nodes[i] = stack.shared > 0 ? stack.path[stack.shared].node : root;
		for (px_step *step = &stack.path[stack.shared + 1]; step <= &stack.path[stack.depth];
			 step++)
		{
			px_poll(book->arena->host);
			if (frame_keys[step->frame] == PX_NONE)
				frame_keys[step->frame] = frame_key(book, profile, step->frame);
			step->node = nodes[i] =
				px_tree_child(&book->stacks, nodes[i], frame_keys[step->frame], step->line);
		}
	}
	return nodes;
}

static amount *
entry_of(ledger *book, px_profile *profile, uint32_t node, const px_sample *row)
{
	uint32_t fresh = book->entry_of.count;
	uint32_t labels = book->is_by_label
						  ? context_key(book, &px_profile_contexts(profile)->items[row->context])
						  : 0;

	px_poll(book->arena->host);
	px_spend(book->arena->host, 1, PX_PRICE_ENTRY);
	book->entries = px_reserve(book->arena, book->entries, fresh + 1, sizeof(amount));
	book->entries[fresh] = (amount){0};
	return &book->entries[px_map_add(&book->entry_of, node, labels, fresh)];
}

static void
deposit(px_host *host, int64_t *entry, int64_t *value)
{
	*entry = px_add(host, *entry, *value);
}

static void
withdraw(px_host *host, int64_t *entry, int64_t *value)
{
	int64_t taken = *value < *entry ? *value : *entry;

	*entry = px_subtract(host, *entry, taken);
	*value = px_subtract(host, *value, taken);
}

/* Returns the rows of each running total, as "enter" left them. */
static row_list *
enter_totals(ledger *book, px_profile *profile, void (*enter)(px_host *, int64_t *, int64_t *))
{
	uint32_t *frame_keys = px_alloc_unset(book->arena, px_profile_frames(profile)->count);
	row_list *lists = px_alloc_zeroed(book->arena, profile->summary.series_count, sizeof(row_list));

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		uint32_t *nodes;

		if (!is_total(&profile->summary.series[i]))
			continue;
		nodes = find_nodes(book, profile, i, frame_keys);
		lists[i] = read_rows(profile, i, book->is_by_label);
		for (px_sample *row = lists[i].rows; row < lists[i].rows + lists[i].count; row++)
		{
			amount *entry = entry_of(book, profile, nodes[row->stack], row);

			enter(book->arena->host, &entry->samples, &row->samples);
			enter(book->arena->host, &entry->weight, &row->weight);
		}
	}
	return lists;
}

static bool
has_anything_left(const ledger *book)
{
	for (size_t i = 0; i < book->entry_of.count; i++)
		if (book->entries[i].samples != 0 || book->entries[i].weight != 0)
			return true;
	return false;
}

static bool
is_empty(const px_sample *row)
{
	return row->samples == 0 && row->weight == 0;
}

static bool
has_any_rest(const row_list *rests, uint32_t series_count)
{
	for (uint32_t i = 0; i < series_count; i++)
		for (uint32_t row = 0; row < rests[i].count; row++)
			if (!is_empty(&rests[i].rows[row]))
				return true;
	return false;
}

static bool
have_same_totals(const px_summary *a, const px_summary *b)
{
	for (uint32_t i = 0, j = 0;; i++, j++)
	{
		while (i < a->series_count && !is_total(&a->series[i]))
			i++;
		while (j < b->series_count && !is_total(&b->series[j]))
			j++;
		if (i == a->series_count || j == b->series_count)
			return i == a->series_count && j == b->series_count;
		if (!px_series_same_event(&a->series[i], &b->series[j]))
			return false;
	}
}

/* For an increase, also sets "rests" to what the rows of each running total have beyond "last". */
static outcome
compare(px_profile *reading, px_profile *last, bool is_by_label, row_list **rests)
{
	px_arena *arena = reading->arena;
	ledger book = {arena, is_by_label, .key = {arena}};

	if (last && reading->summary.ended_us < last->summary.ended_us)
		return OUTDATED;
	if (last == NULL || !have_same_totals(&reading->summary, &last->summary))
		return BASELINE;
	px_dict_init(&book.keys, arena);
	px_tree_init(&book.stacks, arena);
	px_map_init(&book.entry_of, arena);
	enter_totals(&book, last, deposit);
	*rests = enter_totals(&book, reading, withdraw);
	if (!has_anything_left(&book))
		return INCREASE;

	/* Times that are given in whole seconds may be equal, and then the lesser is the older. */
	return reading->summary.ended_us == last->summary.ended_us &&
				   !has_any_rest(*rests, reading->summary.series_count)
			   ? OUTDATED
			   : BASELINE;
}

/* Imports only the stacks that have something, so that no other leaves its frames behind. */
static void
add_rows(px_rewriter *copier, uint32_t from, row_list list)
{
	px_profile *profile = copier->importer.profile;
	px_builder *builder = copier->importer.builder;
	const px_series *source = &profile->summary.series[from];
	uint32_t to = px_builder_series(builder, source);
	uint32_t *nodes = px_alloc_unset(profile->arena, source->stack_count);
	px_stack_reader stack;

	for (px_sample *row = list.rows; row < list.rows + list.count; row++)
		if (!is_empty(row))
			nodes[row->stack] = PX_ROOT;
	px_profile_stacks(profile, from, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		if (copier->built > stack.shared)
			copier->built = stack.shared;
		if (nodes[i] != PX_NONE)
			nodes[i] = px_copy_stack(copier, &stack);
	}
	for (px_sample *row = list.rows; row < list.rows + list.count; row++)
	{
		px_poll(profile->arena->host);
		if (is_empty(row))
			continue;
		row->stack = nodes[row->stack];
		if (copier->context_ids && copier->context_ids[row->context] == PX_NONE)
			copier->context_ids[row->context] =
				px_builder_context(builder, &px_profile_contexts(profile)->items[row->context]);
		if (copier->context_ids)
			row->context = copier->context_ids[row->context];
		px_builder_add_sample(builder, to, row);
	}
}

/* "elapsed_us" is the time in which an increase arose. */
static void
make_flow(px_series *series, outcome result, int64_t elapsed_us)
{
	series->nature = PX_FLOW;
	if (result != INCREASE)
	{
		series->role = PX_FOR_NAME_ONLY;
		series->kind_recordings = 0;
	}
	series->duration_us = series->recordings > 0 ? elapsed_us : 0;
	series->kind_duration_us = series->kind_recordings > 0 ? elapsed_us : 0;
}

px_increase
px_increase_since(px_profile *reading, px_profile *last, bool keeps_samples)
{
	px_summary *summary = &reading->summary;
	bool has_samples =
		keeps_samples && summary->has_samples && (last == NULL || last->summary.has_samples);
	row_list *rests = NULL;
	outcome result = compare(reading, last, has_samples, &rests);
	row_list *lists = px_alloc_zeroed(reading->arena, summary->series_count, sizeof(row_list));
	int64_t elapsed_us = 0;
	px_rewriter copier = {0};

	if (result == INCREASE && last->summary.ended_us != PX_NO_TIME)
		elapsed_us = summary->ended_us - last->summary.ended_us;
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		if (!is_total(&summary->series[i]) || result == BASELINE)
			lists[i] = read_rows(reading, i, has_samples);
		else if (result == INCREASE)
			lists[i] = rests[i];
		if (is_total(&summary->series[i]))
			make_flow(&summary->series[i], result, elapsed_us);
	}
	copier.importer = px_rewrite_start(reading, has_samples);
	if (has_samples)
		copier.context_ids = px_alloc_unset(reading->arena, px_profile_contexts(reading)->count);
	for (uint32_t i = 0; i < summary->series_count; i++)
		if (lists[i].count > 0)
			add_rows(&copier, i, lists[i]);
	return (px_increase){copier.importer.builder, result != OUTDATED};
}
