/*
 * Stacks share their beginnings, so a transform that keeps their direction does a constant amount
 * of work for each node of the tree.  One that turns them round has to walk each stack.
 */
#include "core/transforms/frames.h"

#include "core/transforms/rewrite.h"
#include "core/views/match.h"

typedef struct matching_rewriter
{
	px_rewriter base;
	px_matcher *matcher;
	uint32_t walked_from; /* the depth and the result of the last walk for px_callers */
	uint32_t walked_to;
} matching_rewriter;

typedef struct match_keeper
{
	px_rewriter base;
	bool *matches; /* by frame */
	px_step other; /* the first leaf that did not match; until then its frame is PX_NONE */
} match_keeper;

static px_matcher *
matcher_of(const px_rewriter *rewriter)
{
	return ((const matching_rewriter *) rewriter)->matcher;
}

static px_builder *
rewrite_matching(px_profile *profile, const px_pattern *pattern, px_granularity granularity,
				 px_placer place)
{
	matching_rewriter rewriter = {{px_rewrite_start(profile, true), place}};

	rewriter.matcher = px_matcher_create(profile, pattern, granularity);
	return px_rewrite(&rewriter.base);
}

static uint32_t
place_if_matching(px_rewriter *rewriter, px_stack_reader *stack)
{
	return px_outermost_match(matcher_of(rewriter), stack) ? px_copy_stack(rewriter, stack)
														   : PX_NONE;
}

px_builder *
px_focus(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	return rewrite_matching(profile, pattern, granularity, place_if_matching);
}

static uint32_t
place_unless_matching(px_rewriter *rewriter, px_stack_reader *stack)
{
	return px_outermost_match(matcher_of(rewriter), stack) ? PX_NONE
														   : px_copy_stack(rewriter, stack);
}

px_builder *
px_ignore(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	return rewrite_matching(profile, pattern, granularity, place_unless_matching);
}

/* A class leaf is no code, so one that has lost all its callers hangs from [no stack] too. */
static uint32_t
place_without_matches(px_rewriter *rewriter, px_stack_reader *stack)
{
	px_importer *importer = &rewriter->importer;
	const px_frame *frames = px_profile_frames(importer->profile)->items;
	uint32_t node = stack->path[stack->shared].node;

	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		px_step *step = &stack->path[depth];

		if (!px_step_matches(matcher_of(rewriter), step))
		{
			if (frames[step->frame].type == PX_FRAME_CLASS && depth > 1 && node == PX_ROOT)
				node = px_builder_no_stack(importer->builder);
			node = px_import_step(importer, node, step);
		}
		step->node = node;
	}
	return node == PX_ROOT ? px_builder_no_stack(importer->builder) : node;
}

px_builder *
px_hide(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	return rewrite_matching(profile, pattern, granularity, place_without_matches);
}

/* One leaf stands for all that do not match.  A made-up name might itself match. */
static uint32_t
place_matches(px_rewriter *rewriter, px_stack_reader *stack)
{
	match_keeper *keeper = (match_keeper *) rewriter;
	px_step *leaf = &stack->path[stack->depth];
	uint32_t node = stack->path[stack->shared].node;

	for (px_step *step = &stack->path[stack->shared + 1]; step <= leaf; step++)
	{
		if (keeper->matches[step->frame])
			node = px_import_step(&rewriter->importer, node, step);
		step->node = node;
	}
	if (keeper->matches[leaf->frame])
		return node;
	if (keeper->other.frame == PX_NONE)
		keeper->other = *leaf;
	return px_import_step(&rewriter->importer, node, &keeper->other);
}

px_builder *
px_keep_matches(px_profile *profile, const px_pattern *pattern)
{
	match_keeper keeper = {{px_rewrite_start(profile, false), place_matches},
						   px_match_functions(profile, pattern),
						   {.frame = PX_NONE}};

	return px_rewrite(&keeper.base);
}

static uint32_t
place_callees(px_rewriter *rewriter, px_stack_reader *stack)
{
	uint32_t outermost = px_outermost_match(matcher_of(rewriter), stack);

	return outermost ? px_copy_from(rewriter, stack, outermost) : PX_NONE;
}

px_builder *
px_callees(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	return rewrite_matching(profile, pattern, granularity, place_callees);
}

static uint32_t
copy_upwards(px_rewriter *rewriter, const px_stack_reader *stack, uint32_t depth)
{
	uint32_t node = PX_ROOT;

	px_spend(rewriter->importer.profile->arena->host, depth, PX_PRICE_PARSED_BYTE);
	for (; depth > 0; depth--)
		node = px_import_step(&rewriter->importer, node, &stack->path[depth]);
	return node;
}

/*
 * Here a step's node is not of the new tree: it is the depth of the innermost match so far.  The
 * stacks below one match mostly follow each other, and share the walk up from it.
 */
static uint32_t
place_callers(px_rewriter *rewriter, px_stack_reader *stack)
{
	matching_rewriter *callers = (matching_rewriter *) rewriter;
	uint32_t innermost = stack->path[stack->shared].node;

	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		if (px_step_matches(callers->matcher, &stack->path[depth]))
			innermost = depth;
		stack->path[depth].node = innermost;
	}
	if (innermost == 0)
		return PX_NONE;
	if (innermost > rewriter->built || innermost != callers->walked_from)
		callers->walked_to = copy_upwards(rewriter, stack, innermost);
	rewriter->built = callers->walked_from = innermost;
	return callers->walked_to;
}

px_builder *
px_callers(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	return rewrite_matching(profile, pattern, granularity, place_callers);
}

static uint32_t
place_inverted(px_rewriter *rewriter, px_stack_reader *stack)
{
	return copy_upwards(rewriter, stack, stack->depth);
}

px_builder *
px_invert(px_profile *profile)
{
	return px_rewrite(&(px_rewriter){px_rewrite_start(profile, true), place_inverted});
}

static uint32_t
import_new_name(px_builder *builder, px_text name)
{
	return px_builder_name(builder, name.size > 0 ? px_repair(&builder->scratch, name)
												  : PX_TEXT("[unknown]"));
}

px_builder *
px_rename_frames(px_profile *profile, const px_renamer *renamer)
{
	px_rewriter rewriter = {px_rewrite_start(profile, true), px_copy_stack};
	const px_strings *names = px_profile_names(profile);
	const px_frames *frames = px_profile_frames(profile);
	uint32_t *new_names = px_alloc_unset(profile->arena, names->count);

	for (uint32_t frame = 0; frame < frames->count; frame++)
	{
		uint32_t name = frames->items[frame].name;

		px_poll(profile->arena->host);
		if (new_names[name] == PX_NONE)
			new_names[name] = import_new_name(rewriter.importer.builder,
											  renamer->rename(renamer, px_string(names, name)));
		px_import_frame(&rewriter.importer, frame, new_names[name]);
	}
	return px_rewrite(&rewriter);
}
