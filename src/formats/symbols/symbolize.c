/* A frame is looked up at most twice: as where a thread was, and as where it made a call. */
#include "formats/symbols/symbolize.h"

#include "core/transforms/rewrite.h"
#include "formats/frame_type.h"

/* The steps that a frame becomes.  "first" is 0 until it is known. */
typedef struct expansion
{
	uint32_t first;
	uint32_t count;
} expansion;

typedef struct symbolizer
{
	px_rewriter base;
	px_symbols *const *by_name;
	const px_frame *frames;
	expansion (*expansions)[2]; /* by frame, and by whether it is a caller */
	px_step *steps;
	uint32_t step_count;
	px_calls calls;
} symbolizer;

uint32_t *
px_list_build_ids(px_profile *profile, uint32_t *count)
{
	const px_frames *frames = px_profile_frames(profile);
	bool *is_listed = px_alloc_zeroed(profile->arena, px_profile_names(profile)->count, 1);
	uint32_t *ids = NULL;

	*count = 0;
	for (const px_frame *frame = frames->items; frame < frames->items + frames->count; frame++)
	{
		if (frame->build_id == PX_NO_NAME || is_listed[frame->build_id])
			continue;
		is_listed[frame->build_id] = true;
		ids = px_reserve(profile->arena, ids, *count + 1, sizeof(uint32_t));
		ids[(*count)++] = frame->build_id;
	}
	px_free(profile->arena, is_listed);
	return ids;
}

static void
expand(symbolizer *namer, uint32_t number, bool is_caller)
{
	const px_frame *nameless = &namer->frames[number];
	px_builder *builder = namer->base.importer.builder;
	px_text module = px_string(px_profile_names(namer->base.importer.profile), nameless->module);
	const px_calls *calls = &namer->calls;
	uint32_t module_id = px_builder_name(builder, module);
	expansion made = {namer->step_count};
	bool serves_both = px_find_calls(namer->by_name[nameless->build_id], nameless->offset,
									 is_caller, &namer->calls);

	namer->steps =
		px_reserve(builder->arena, namer->steps, made.first + calls->count, sizeof(px_step));
	for (; made.count < calls->count; made.count++)
	{
		const px_place *place = &calls->places[made.count];
		px_frame frame = {
			.name = px_builder_name(builder, place->function),
			.module = module_id,
			.file = px_builder_name(builder, place->file),
			.start_line = place->start_line,
			.type = nameless->type == PX_FRAME_KERNEL
						? PX_FRAME_KERNEL
						: px_library_frame_type(module, place->function),
			.is_inlined = made.count > 0,
		};

		namer->steps[namer->step_count++] =
			(px_step){px_builder_frame(builder, &frame), place->line};
	}
	namer->expansions[number][is_caller] = made;
	if (serves_both)
		namer->expansions[number][!is_caller] = made;
}

/* What lies above the kernel's frames was interrupted, and made no call. */
static bool
is_caller_at(const symbolizer *namer, const px_stack_reader *stack, uint32_t depth)
{
	return depth < stack->depth &&
		   (namer->frames[stack->path[depth + 1].frame].type != PX_FRAME_KERNEL ||
			namer->frames[stack->path[depth].frame].type == PX_FRAME_KERNEL);
}

static uint32_t
add_step(symbolizer *namer, uint32_t node, const px_stack_reader *stack, uint32_t depth)
{
	px_importer *importer = &namer->base.importer;
	const px_step *step = &stack->path[depth];
	const px_frame *frame = &namer->frames[step->frame];
	bool is_caller;
	expansion *known;

	if (frame->build_id == PX_NO_NAME || namer->by_name[frame->build_id] == NULL)
		return px_import_step(importer, node, step);
	is_caller = is_caller_at(namer, stack, depth);
	known = &namer->expansions[step->frame][is_caller];
	if (known->first == 0)
		expand(namer, step->frame, is_caller);
	if (known->count == 0)
		return px_import_step(importer, node, step);
	px_poll(importer->profile->arena->host);
	px_spend(importer->profile->arena->host, known->count, PX_PRICE_PARSED_BYTE);
	for (uint32_t i = known->first; i < known->first + known->count; i++)
		node = px_tree_child(&importer->builder->tree, node, namer->steps[i].frame,
							 namer->steps[i].line);
	return node;
}

static bool
depends_on_callee(const symbolizer *namer, const px_step *step)
{
	const expansion *both = namer->expansions[step->frame];

	return both[false].first != both[true].first || both[false].count != both[true].count;
}

/* The last shared step has another step below it now, so it may have to be made again. */
static uint32_t
place_named(px_rewriter *rewriter, px_stack_reader *stack)
{
	symbolizer *namer = (symbolizer *) rewriter;
	uint32_t depth = rewriter->built;
	uint32_t node;

	if (depth > 0 && depends_on_callee(namer, &stack->path[depth]))
		depth--;
	node = stack->path[depth].node;
	while (++depth <= stack->depth)
		stack->path[depth].node = node = add_step(namer, node, stack, depth);
	rewriter->built = stack->depth;
	return node;
}

px_builder *
px_symbolize(px_profile *profile, px_symbols *const *by_name)
{
	const px_frames *frames = px_profile_frames(profile);
	symbolizer namer = {
		.base = {px_rewrite_start(profile, true), place_named},
		.by_name = by_name,
		.frames = frames->items,
		.expansions = px_alloc_zeroed(profile->arena, frames->count, 2 * sizeof(expansion)),
		.step_count = 1,
	};
	px_builder *builder = namer.base.importer.builder;

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];

		px_builder_expect_stacks(builder, px_builder_series(builder, series), series->stack_count);
	}
	return px_rewrite(&namer.base);
}
