/*
 * Reads a stored value and writes it again with a few names, numbers and stacks changed.  Totals
 * that must add up act as checksums, so this is how extreme values get past the validator.  It is
 * also how an input of form 1 becomes one of form 2.
 */
#include "core/profile.h"
#include "core/write.h"
#include "fuzz.h"

typedef struct remodeller
{
	fuzz_case *run;
	px_profile *from;
	px_builder *to;
	uint32_t rarity; /* one field in so many changes */
} remodeller;

/* Names with a meaning: to the choice of events, to a view, or to the reader of an export. */
static const char words[] =
	"|cpu|wall|LOCK|cpu-cycles|alloc_objects|alloc_space|samples|count|bytes|"
	"seconds|nanoseconds|all|[other]|[no stack]| |#|# a;b\n|\xEF\xBB\xBF|"
	"<svg|goroutine 1 [a]:\r|a profile: total|PERFILE2|PK\3\4|FLR|a_[j]|";

static bool
changes(const remodeller *model)
{
	return fuzz_one_in(model->run, model->rarity);
}

static int64_t
vary(const remodeller *model, int64_t number)
{
	return changes(model) ? (int64_t) fuzz_mutate_number(model->run, number) : number;
}

static int64_t
vary_within(const remodeller *model, int64_t number, int64_t least, int64_t greatest)
{
	int64_t varied = vary(model, number);

	return varied < least ? least : varied > greatest ? greatest : varied;
}

static px_text
random_word(fuzz_case *run)
{
	const char *bar = strchr(words + test_random_below(&run->choices, sizeof(words) - 1), '|');

	return px_text_before(px_text_of(bar + 1), '|');
}

static px_text
vary_text(const remodeller *model, px_text text)
{
	px_buffer scratch = {model->to->arena};

	if (!changes(model))
		return text;
	if (fuzz_one_in(model->run, 2))
		return random_word(model->run);
	return px_repair(&scratch,
					 px_as_text(fuzz_mutate_bytes(
						 model->run, (px_bytes){(const uint8_t *) text.data, text.size})));
}

static uint32_t
copy_name(const remodeller *model, uint32_t name)
{
	return px_builder_name(model->to,
						   vary_text(model, px_string(px_profile_names(model->from), name)));
}

static uint32_t *
copy_frames(const remodeller *model)
{
	const px_frames *frames = px_profile_frames(model->from);
	uint32_t *ids = px_alloc(model->to->arena, frames->count, sizeof(uint32_t));

	for (uint32_t i = 0; i < frames->count; i++)
	{
		px_frame frame = frames->items[i];

		frame.name = copy_name(model, frame.name);
		frame.module = copy_name(model, frame.module);
		frame.file = copy_name(model, frame.file);
		frame.start_line = vary_within(model, frame.start_line, 0, INT32_MAX);
		frame.type = (uint64_t) vary(model, frame.type) % PX_FRAME_TYPE_COUNT;
		frame.is_inlined ^= changes(model);
		if ((frame.build_id != 0) != changes(model))
			frame.build_id =
				copy_name(model, frame.build_id ? frame.build_id : frames->items[i].name);
		else
			frame.build_id = PX_NO_NAME;
		frame.offset = frame.build_id != PX_NO_NAME ? vary(model, frame.offset) : 0;
		ids[i] = px_builder_frame(model->to, &frame);
	}
	return ids;
}

static uint32_t *
copy_contexts(const remodeller *model)
{
	const px_contexts *contexts = px_profile_contexts(model->from);
	uint32_t *ids = px_alloc(model->to->arena, contexts->count, sizeof(uint32_t));

	for (uint32_t i = 0; i < contexts->count; i++)
	{
		px_context context = contexts->items[i];

		context.thread_id = vary(model, context.thread_id);
		context.thread_name = vary_text(model, context.thread_name);
		for (uint32_t label = 0; label < context.label_count; label++)
			context.labels[label].value = vary_text(model, context.labels[label].value);
		ids[i] = px_builder_context(model->to, &context);
	}
	return ids;
}

static uint32_t
copy_series(const remodeller *model, px_series series)
{
	px_series *copy;
	uint32_t id;

	series.event = vary_text(model, series.event);
	series.unit = vary_text(model, series.unit);
	series.kind = (uint64_t) vary(model, series.kind) % PX_KIND_COUNT;
	series.stands_for_kind ^= changes(model);
	series.role = (uint64_t) vary(model, series.role) % (PX_FOR_KIND_ONLY + 1);
	series.nature = (uint64_t) vary(model, series.nature) % (PX_RUNNING_TOTAL + 1);
	series.period_ns = vary_within(model, series.period_ns, 0, INT64_MAX);
	id = px_builder_series(model->to, &series);
	copy = &model->to->states[id].series;
	copy->recordings = vary_within(model, series.recordings, 0, INT64_MAX);
	copy->duration_us = vary_within(model, series.duration_us, 0, INT64_MAX);
	copy->kind_recordings = vary_within(model, series.kind_recordings, 0, INT64_MAX);
	copy->kind_duration_us = vary_within(model, series.kind_duration_us, 0, INT64_MAX);
	return id;
}

/* Returns the node that each stack became.  If no single samples follow, adds its totals too. */
static uint32_t *
copy_stacks(const remodeller *model, uint32_t from, uint32_t to, const uint32_t *frames)
{
	uint32_t *nodes =
		px_alloc(model->to->arena, model->from->summary.series[from].stack_count, sizeof(uint32_t));
	uint32_t frame_count = px_profile_frames(model->from)->count;
	px_stack_reader stack;

	px_profile_stacks(model->from, from, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		nodes[i] = PX_ROOT;
		for (uint32_t depth = 1; depth <= stack.depth; depth++)
			do
			{
				px_poll(model->to->arena->host);
				nodes[i] = px_tree_child(
					&model->to->tree, nodes[i],
					frames[(uint64_t) vary(model, stack.path[depth].frame) % frame_count],
					vary_within(model, stack.path[depth].line, 0, INT32_MAX));
			} while (changes(model));
		if (!model->to->summary.has_samples && !changes(model))
			px_builder_add_stack(model->to, to, nodes[i], vary(model, stack.samples),
								 vary(model, stack.weight));
	}
	return nodes;
}

static void
copy_samples(const remodeller *model, uint32_t from, uint32_t to, const uint32_t *nodes,
			 const uint32_t *contexts)
{
	px_sample_reader rows;
	px_sample row;

	px_profile_samples(model->from, from, &rows);
	while (px_next_sample(&rows, &row))
		for (int copies = changes(model) ? 2 * fuzz_one_in(model->run, 2) : 1; copies > 0; copies--)
		{
			px_sample sample = {.stack = nodes[row.stack], .context = contexts[row.context]};

			sample.time_us = vary_within(model, row.time_us, PX_MIN_TIME_US, PX_MAX_TIME_US);
			sample.samples = vary(model, row.samples);
			sample.weight = vary(model, row.weight);
			px_builder_add_sample(model->to, to, &sample);
		}
}

static void
copy_summary(const remodeller *model)
{
	const px_summary *from = &model->from->summary;
	px_summary *to = &model->to->summary;

	px_builder_describe_as(model->to, from);
	if (changes(model))
		px_builder_metadata(model->to, PX_TEXT("key"), vary_text(model, PX_TEXT("value")));
	to->default_event = vary_text(model, from->default_event);
	if ((from->started_us != PX_NO_TIME) != changes(model))
	{
		to->started_us = vary_within(model, from->started_us, PX_MIN_TIME_US, PX_MAX_TIME_US);
		to->ended_us = vary_within(model, from->ended_us, to->started_us, PX_MAX_TIME_US);
	}
	to->lost = vary_within(model, from->lost, 0, INT64_MAX);
	to->has_times = from->has_times != changes(model);
	to->has_threads = from->has_threads != changes(model);
	to->complete = from->complete != changes(model);
}

px_bytes
fuzz_remodel(fuzz_case *run, px_bytes value)
{
	px_arena *arena = &run->test->arena;
	px_source source = px_source_of(value);
	remodeller model = {run, px_profile_open(arena, &source), .rarity = 8 + value.size / 8};
	const px_summary *summary = &model.from->summary;
	const uint32_t *contexts = NULL;
	const uint32_t *frames;

	model.to = px_builder_create(arena, summary->has_samples && !changes(&model));
	copy_summary(&model);
	frames = copy_frames(&model);
	if (model.to->summary.has_samples)
		contexts = copy_contexts(&model);
	for (uint32_t from = 0; from < summary->series_count; from++)
		do
		{
			uint32_t to = copy_series(&model, summary->series[from]);
			const uint32_t *nodes = copy_stacks(&model, from, to, frames);

			if (contexts)
				copy_samples(&model, from, to, nodes, contexts);
		} while (changes(&model));
	return px_write_profile(arena, model.to);
}
