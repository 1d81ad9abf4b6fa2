/* A node matches if it or an ancestor does, and is judged when a stack first reaches it. */
#include "core/views/thin_match.h"

enum
{
	UNTRIED,
	FAILS,
	MATCHES
};

struct px_dictionary_matcher
{
	const px_dictionary *dictionary;
	px_arena arena;
	px_profile profile; /* the dictionary's, but in that arena */
	px_text source;
	px_matcher *steps;
	uint8_t *verdicts; /* by node */
	uint32_t *trail;
	bool is_sound; /* false while it is being changed, in case that fails */
};

static void
start_anew(px_dictionary_matcher *matcher, const px_pattern *pattern, px_granularity granularity)
{
	matcher->is_sound = false;
	px_arena_reset(&matcher->arena);
	matcher->profile = *matcher->dictionary->profile;
	matcher->profile.arena = &matcher->arena;
	matcher->source = px_text_copy(&matcher->arena, pattern->source);
	matcher->steps = px_matcher_create(&matcher->profile, pattern, granularity);
	matcher->verdicts = px_alloc_zeroed(&matcher->arena, matcher->dictionary->node_count, 1);
	matcher->verdicts[PX_ROOT] = FAILS;
	matcher->trail = NULL;
	matcher->is_sound = true;
}

px_dictionary_matcher *
px_dictionary_matcher_for(px_dictionary *dictionary, const px_pattern *pattern,
						  px_granularity granularity)
{
	px_arena *home = dictionary->profile->arena;
	px_dictionary_matcher *matcher = dictionary->matcher;

	if (matcher == NULL)
	{
		matcher = dictionary->matcher = px_alloc(home, 1, sizeof(px_dictionary_matcher));
		*matcher = (px_dictionary_matcher){dictionary, {home->host}};
	}
	if (!matcher->is_sound || !px_text_equal(matcher->source, pattern->source) ||
		matcher->steps->signer.granularity != granularity)
		start_anew(matcher, pattern, granularity);
	matcher->steps->pattern = pattern;
	return matcher;
}

bool
px_dictionary_stack_matches(px_dictionary_matcher *matcher, uint32_t place)
{
	const px_node *nodes = matcher->dictionary->nodes;
	uint32_t node = matcher->dictionary->stacks[place];
	uint32_t count = 0;
	bool matches;

	matcher->is_sound = false;
	for (; matcher->verdicts[node] == UNTRIED; node = nodes[node].parent)
	{
		matcher->trail = px_reserve(&matcher->arena, matcher->trail, count + 1, sizeof(uint32_t));
		matcher->trail[count++] = node;
	}
	matches = matcher->verdicts[node] == MATCHES;
	while (count-- > 0)
	{
		node = matcher->trail[count];
		matches = matches ||
				  px_step_matches(matcher->steps, &(px_step){nodes[node].frame, nodes[node].line});
		matcher->verdicts[node] = matches ? MATCHES : FAILS;
	}
	matcher->is_sound = true;
	return matches;
}
