/* Groups are settled for each context and patterns for each stack, so a sample costs two lookups.
 */
#include "core/views/groups.h"

#include "core/views/thin_match.h"

/* Of one key in one recording. */
#define MAX_LISTED_VALUES 1000

/* Both must fit one entry of an index. */
#define MAX_LISTED_BYTES 1024

#define MIN_ID_DIGITS 16

/* As pprof's and OTLP's samples have them, and as JFR's do, where a span's id is in decimal. */
#define SPAN_KEY PX_TEXT("span_id")
#define TRACE_KEY PX_TEXT("trace_id")
#define JFR_SPAN_KEY PX_TEXT("spanId")
#define JFR_TRACE_KEY PX_TEXT("traceId")

static px_text
written_value(const px_context *context, px_text key)
{
	uint32_t low = 0;
	uint32_t high = context->label_count;

	if (context->thread_name.size > 0 && px_text_equal(key, PX_THREAD_KEY))
		return context->thread_name;
	while (low < high)
	{
		uint32_t middle = low + (high - low) / 2;
		int order = px_text_compare(context->labels[middle].key, key);

		if (order == 0)
			return context->labels[middle].value;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return PX_EMPTY_TEXT;
}

px_text
px_context_value(px_arena *arena, const px_context *context, px_text key)
{
	px_text value = written_value(context, key);
	px_buffer digits = {arena};
	uint64_t span;

	if (value.size == 0 && px_text_equal(key, TRACE_KEY))
		return written_value(context, JFR_TRACE_KEY);
	if (value.size > 0 || !px_text_equal(key, SPAN_KEY) ||
		!px_text_to_number(written_value(context, JFR_SPAN_KEY), &span))
		return value;
	px_put_format(&digits, "%016" PRIx64, span);
	return px_buffer_text(&digits);
}

static void
add_to(px_host *host, px_group_total *total, int64_t samples, int64_t weight)
{
	total->samples = px_add(host, total->samples, samples);
	total->weight = px_add(host, total->weight, weight);
}

static void
match_thin_stacks(px_profile *profile, uint32_t series, const px_stack_filter *filter,
				  bool *matches, px_group_total *total)
{
	px_dictionary *dictionary = px_thin_dictionary(profile);
	px_dictionary_matcher *matcher =
		px_dictionary_matcher_for(dictionary, filter->pattern, filter->granularity);
	px_weight_reader stack;

	px_thin_weights(profile, dictionary, series, &stack);
	for (uint32_t i = 0; px_next_weight(&stack); i++)
	{
		matches[i] = px_dictionary_stack_matches(matcher, stack.place);
		if (matches[i])
			add_to(profile->arena->host, total, stack.samples, stack.weight);
	}
}

static void
match_whole_stacks(px_profile *profile, uint32_t series, px_stack_filter *filter, bool *matches,
				   px_group_total *total)
{
	px_stack_reader stack;

	if (filter->matcher == NULL)
		filter->matcher = px_matcher_create(profile, filter->pattern, filter->granularity);
	px_profile_stacks(profile, series, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		matches[i] = px_outermost_match(filter->matcher, &stack) > 0;
		if (matches[i])
			add_to(profile->arena->host, total, stack.samples, stack.weight);
	}
}

/* Says for each stack whether it matches, and adds up those that do. */
static bool *
match_stacks(px_profile *profile, uint32_t series, px_stack_filter *filter, px_group_total *total)
{
	bool *matches =
		px_alloc(profile->arena, profile->summary.series[series].stack_count, sizeof(bool));

	if (px_is_thin(profile))
		match_thin_stacks(profile, series, filter, matches, total);
	else
		match_whole_stacks(profile, series, filter, matches, total);
	return matches;
}

px_group_total *
px_weigh_groups(px_profile *profile, uint32_t series, px_stack_filter *filter, px_grouping groups)
{
	px_group_total *totals = px_alloc_zeroed(profile->arena, groups.count, sizeof(px_group_total));
	px_group_total whole = {.has_samples = true};
	bool *matches = NULL;
	px_sample_reader rows;
	px_sample sample;

	if (filter->pattern)
		matches = match_stacks(profile, series, filter, &whole);
	else
		add_to(profile->arena->host, &whole, profile->summary.series[series].samples,
			   profile->summary.series[series].weight);
	if (groups.of_context == NULL)
	{
		totals[0] = whole;
		return totals;
	}
	px_profile_samples(profile, series, &rows);
	while (px_next_sample(&rows, &sample))
	{
		uint32_t group = groups.of_context[sample.context];

		if (group == PX_NONE)
			continue;
		totals[group].has_samples = true;
		if (matches == NULL || matches[sample.stack])
			add_to(profile->arena->host, &totals[group], sample.samples, sample.weight);
	}
	px_free(profile->arena, matches);
	return totals;
}

/* As span_id, spanId, traceID and "span id" do. */
static bool
names_an_id(px_text key)
{
	if (px_text_ends_with(key, PX_TEXT("Id")) || px_text_ends_with(key, PX_TEXT("ID")))
		return true;
	return px_text_ends_with(key, PX_TEXT("id")) &&
		   (key.size == 2 || strchr("_.- ", key.data[key.size - 3]));
}

static bool
looks_like_an_id(px_text value)
{
	for (size_t i = 0; i < value.size; i++)
		if (!strchr("0123456789abcdefABCDEF-", value.data[i]))
			return false;
	return value.size >= MIN_ID_DIGITS;
}

typedef struct label_list
{
	px_arena *arena;
	px_dict keys;
	px_dict values;
	px_dict pairs;			/* of numbered_pair */
	uint32_t *value_counts; /* by key */
} label_list;

typedef struct numbered_pair
{
	uint32_t key;
	uint32_t value;
} numbered_pair;

static void
note_label(label_list *list, px_text key, px_text value)
{
	uint32_t key_count = list->keys.strings.count;
	uint32_t pair_count = list->pairs.strings.count;
	numbered_pair pair;

	px_poll(list->arena->host);
	if (value.size == 0)
		return;
	pair.key = px_dict_add(&list->keys, key);
	list->value_counts =
		px_reserve(list->arena, list->value_counts, key_count + 1, sizeof(uint32_t));
	list->value_counts[key_count] = 0;
	if (list->value_counts[pair.key] > MAX_LISTED_VALUES)
		return;
	if (key.size + value.size > MAX_LISTED_BYTES || names_an_id(key) || looks_like_an_id(value))
		value = PX_EMPTY_TEXT;
	pair.value = px_dict_add(&list->values, value);
	if (px_dict_add_record(&list->pairs, &pair, sizeof(pair)) == pair_count)
		list->value_counts[pair.key]++;
}

static void
note_contexts(label_list *list, const px_contexts *contexts)
{
	for (const px_context *context = contexts->items; context < contexts->items + contexts->count;
		 context++)
	{
		note_label(list, PX_THREAD_KEY, written_value(context, PX_THREAD_KEY));
		note_label(list, SPAN_KEY, written_value(context, JFR_SPAN_KEY));
		note_label(list, TRACE_KEY, written_value(context, JFR_TRACE_KEY));
		for (uint32_t i = 0; i < context->label_count; i++)
			if (!px_text_equal(context->labels[i].key, PX_THREAD_KEY))
				note_label(list, context->labels[i].key, context->labels[i].value);
	}
}

px_pair *
px_list_sample_labels(px_profile *profile, uint32_t *count)
{
	label_list list = {profile->arena};
	px_pair *labels;

	px_dict_init(&list.keys, list.arena);
	px_dict_init(&list.values, list.arena);
	px_dict_init(&list.pairs, list.arena);
	if (profile->summary.has_samples)
		note_contexts(&list, px_profile_contexts(profile));

	labels = px_alloc(list.arena, list.pairs.strings.count, sizeof(px_pair));
	*count = 0;
	for (uint32_t i = 0; i < list.pairs.strings.count; i++)
	{
		const numbered_pair *pair = (const numbered_pair *) px_dict_get(&list.pairs, i).data;

		if (list.value_counts[pair->key] <= MAX_LISTED_VALUES)
			labels[(*count)++] = (px_pair){px_dict_get(&list.keys, pair->key),
										   px_dict_get(&list.values, pair->value)};
	}
	for (uint32_t key = 0; key < list.keys.strings.count; key++)
		if (list.value_counts[key] > MAX_LISTED_VALUES)
			labels[(*count)++] = (px_pair){px_dict_get(&list.keys, key), PX_EMPTY_TEXT};
	return labels;
}
