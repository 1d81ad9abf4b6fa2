/*
 * One pass over the stacks in preorder, with a running sum of their weights.  A signature's total
 * is what the sum gains between its outermost frame joining the path and leaving it, so recursion
 * counts once and a stack costs only the frames in which it differs from the one before.
 */
#include "core/views/top.h"

#include "core/base/sort.h"
#include "core/views/selected_stacks.h"

typedef struct tally
{
	int64_t self;
	int64_t total;
	int64_t sum_at_entry;
	uint32_t frames_on_path;
} tally;

typedef struct level
{
	uint32_t counted; /* this frame's signature, or PX_NONE if it does not count */
	uint32_t owner;	  /* the signature whose self a stack that ends here is, or PX_NONE */
} level;

typedef struct counter
{
	px_arena *arena;
	px_signer signer;
	const bool *is_listed; /* by frame; NULL for all */
	tally *tallies;
	uint32_t tally_count;
	level *path;
	uint32_t depth;
	int64_t sum;
} counter;

/* Signatures are numbered in the order in which they are met. */
PX_INLINE uint32_t
with_tally(counter *count, uint32_t signature)
{
	if (signature == count->tally_count)
	{
		count->tallies = px_reserve(count->arena, count->tallies, signature + 1, sizeof(tally));
		count->tallies[count->tally_count++] = (tally){0};
	}
	return signature;
}

static void
enter(counter *count, const px_step *step)
{
	uint32_t signature = with_tally(count, px_signature(&count->signer, step));
	level entered = {PX_NONE, PX_NONE};

	if (signature == PX_LEFT_OUT)
		entered.owner = count->path[count->depth].owner;
	else if (count->is_listed == NULL || count->is_listed[step->frame])
	{
		entered = (level){signature, signature};
		if (count->tallies[signature].frames_on_path++ == 0)
			count->tallies[signature].sum_at_entry = count->sum;
	}
	count->path = px_reserve(count->arena, count->path, count->depth + 2, sizeof(level));
	count->path[++count->depth] = entered;
}

static void
climb_to(counter *count, uint32_t depth)
{
	px_host *host = count->arena->host;

	for (; count->depth > depth; count->depth--)
	{
		uint32_t signature = count->path[count->depth].counted;
		tally *left = signature == PX_NONE ? NULL : &count->tallies[signature];

		px_poll(host);
		if (left && --left->frames_on_path == 0)
			left->total =
				px_add(host, left->total, px_subtract(host, count->sum, left->sum_at_entry));
	}
}

static void
count_stacks(counter *count, const px_selection *selection)
{
	px_host *host = count->arena->host;
	px_selected_stacks stack;

	px_selected_stacks_open(&stack, selection, count->signer.granularity);
	while (px_next_selected_stack(&stack))
	{
		int64_t value = stack.amounts.value;
		uint32_t owner;

		climb_to(count, stack.shared);
		while (count->depth < stack.depth)
		{
			px_poll(host);
			enter(count, &stack.path[count->depth + 1]);
		}
		count->sum = px_add(host, count->sum, value);
		owner = count->path[count->depth].owner;
		if (px_unlikely(owner == PX_NONE && count->is_listed == NULL))
		{
			owner = with_tally(count, px_sign_no_stack(&count->signer));
			count->tallies[owner].total = px_add(host, count->tallies[owner].total, value);
		}
		if (owner != PX_NONE)
			count->tallies[owner].self = px_add(host, count->tallies[owner].self, value);
	}
	climb_to(count, 0);
}

static int
compare_equal_selves(uint32_t a, uint32_t b, const void *argument)
{
	const counter *count = argument;
	uint64_t a_total = px_magnitude(count->tallies[a].total);
	uint64_t b_total = px_magnitude(count->tallies[b].total);

	if (a_total != b_total)
		return a_total > b_total ? -1 : 1;
	return px_text_compare(px_dict_get(count->signer.signatures, a),
						   px_dict_get(count->signer.signatures, b));
}

static px_top
rank_tallies(const counter *count)
{
	px_sort_item *order = px_alloc(count->arena, count->tally_count, sizeof(px_sort_item));
	px_top top = {px_alloc(count->arena, count->tally_count, sizeof(px_top_row))};

	for (uint32_t id = 0; id < count->tally_count; id++)
		if (count->tallies[id].self != 0 || count->tallies[id].total != 0)
			order[top.count++] = (px_sort_item){~px_magnitude(count->tallies[id].self), id};
	px_sort(count->arena, order, top.count, compare_equal_selves, count);
	for (uint32_t i = 0; i < top.count; i++)
	{
		const tally *row = &count->tallies[order[i].id];

		px_poll(count->arena->host);
		top.rows[i] =
			(px_top_row){px_dict_get(count->signer.signatures, order[i].id), row->self, row->total};
	}
	return top;
}

px_top
px_top_functions(const px_selection *selection, px_granularity granularity,
				 const px_pattern *module)
{
	px_profile *profile = selection->profile;
	counter count = {
		.arena = profile->arena,
		.is_listed = module ? px_match_modules(profile, module) : NULL,
		.path = px_alloc(profile->arena, 1, sizeof(level)),
	};
	px_dict signatures;

	count.path[0] = (level){PX_NONE, PX_NONE};
	px_dict_init(&signatures, profile->arena);
	px_signer_init(&count.signer, &signatures, profile, granularity);
	count_stacks(&count, selection);
	return rank_tallies(&count);
}
