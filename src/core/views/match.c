/* Names are numbered in the order in which they are met, and each is judged when it is new. */
#include "core/views/match.h"

#include "core/views/selected_stacks.h"

px_matcher *
px_matcher_create(px_profile *profile, const px_pattern *pattern, px_granularity granularity)
{
	px_matcher *matcher = px_alloc_zeroed(profile->arena, 1, sizeof(px_matcher));

	matcher->pattern = pattern;
	px_dict_init(&matcher->names, profile->arena);
	px_signer_init(&matcher->signer, &matcher->names, profile, granularity);
	return matcher;
}

PX_INLINE bool
verdict(px_matcher *matcher, uint32_t name)
{
	if (px_unlikely(name == matcher->verdict_count))
	{
		matcher->verdicts =
			px_reserve(matcher->signer.profile->arena, matcher->verdicts, name + 1, sizeof(bool));
		matcher->verdicts[matcher->verdict_count++] =
			matcher->pattern->matches(matcher->pattern, px_dict_get(&matcher->names, name));
	}
	return matcher->verdicts[name];
}

bool
px_name_matches(px_matcher *matcher, px_text name)
{
	return verdict(matcher, px_dict_add(&matcher->names, name));
}

bool
px_step_matches(px_matcher *matcher, const px_step *step)
{
	uint32_t signature = px_signature(&matcher->signer, step);

	px_poll(matcher->signer.profile->arena->host);
	return signature != PX_LEFT_OUT && verdict(matcher, signature);
}

static uint32_t
outermost_on_path(px_matcher *matcher, const px_step *path, uint32_t shared, uint32_t last)
{
	if (matcher->outermost > shared)
		matcher->outermost = 0;
	for (uint32_t depth = shared + 1; !matcher->outermost && depth <= last; depth++)
		if (px_step_matches(matcher, &path[depth]))
			matcher->outermost = depth;
	return matcher->outermost;
}

uint32_t
px_outermost_match(px_matcher *matcher, const px_stack_reader *stack)
{
	return outermost_on_path(matcher, stack->path, stack->shared, stack->depth);
}

static int64_t
whole_weight(const px_selection *selection)
{
	px_measurer measurer = {selection};
	int64_t sum = 0;

	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		sum =
			px_add(selection->profile->arena->host, sum,
				   px_measure_next(&measurer, &selection->items[i], series->samples, series->weight)
					   .value);
	}
	return sum;
}

int64_t
px_matching_weight(const px_selection *selection, const px_pattern *pattern,
				   px_granularity granularity)
{
	px_selected_stacks stack;
	px_matcher *matcher;
	int64_t sum = 0;

	if (pattern == NULL)
		return whole_weight(selection);
	matcher = px_matcher_create(selection->profile, pattern, granularity);

	/* As in every filter, the frames below the site of a wait match too. */
	px_selected_stacks_open(&stack, selection, PX_BY_FUNCTION);
	while (px_next_selected_stack(&stack))
		if (outermost_on_path(matcher, stack.path, stack.shared, stack.depth))
			sum = px_add(selection->profile->arena->host, sum, stack.amounts.value);
	return sum;
}
