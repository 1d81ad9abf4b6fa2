/*
 * Each name, frame, stack and context is hashed from its content, never from its number.  Single
 * samples have no canonical order, so their hashes are added up instead of chained.
 *
 * The hash is XXH3.  It tells apart values that differ by accident, not values made to collide.
 */
#include "core/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef XXH128_hash_t hash;

static hash
hash_text(px_text text)
{
	return XXH3_128bits(text.data, text.size);
}

static hash
numbers(uint64_t a, uint64_t b)
{
	return (hash){.low64 = a, .high64 = b};
}

static hash
chain(hash first, hash second)
{
	uint64_t words[] = {px_little_endian(first.low64), px_little_endian(first.high64),
						px_little_endian(second.low64), px_little_endian(second.high64)};

	return XXH3_128bits(words, sizeof(words));
}

static hash
chain_pairs(px_host *host, hash state, const px_pair *pairs, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
	{
		px_poll(host);
		state = chain(state, chain(hash_text(pairs[i].key), hash_text(pairs[i].value)));
	}
	return chain(state, numbers(count, 0));
}

static hash *
hash_frames(px_profile *profile)
{
	const px_strings *names = px_profile_names(profile);
	const px_frames *frames = px_profile_frames(profile);
	hash *name_hashes = px_alloc(profile->arena, names->count, sizeof(hash));
	hash *hashes = px_alloc(profile->arena, frames->count, sizeof(hash));

	for (uint32_t i = 0; i < names->count; i++)
	{
		px_poll(profile->arena->host);
		name_hashes[i] = hash_text(px_string(names, i));
	}
	for (uint32_t i = 0; i < frames->count; i++)
	{
		const px_frame *frame = &frames->items[i];

		px_poll(profile->arena->host);
		hashes[i] = chain(chain(name_hashes[frame->name], name_hashes[frame->module]),
						  chain(name_hashes[frame->file],
								numbers(frame->start_line, 2 * frame->type + frame->is_inlined)));
		if (frame->build_id != 0)
			hashes[i] =
				chain(hashes[i], chain(name_hashes[frame->build_id], numbers(frame->offset, 0)));
	}
	return hashes;
}

static hash *
hash_contexts(px_profile *profile)
{
	const px_contexts *contexts = px_profile_contexts(profile);
	hash *hashes = px_alloc(profile->arena, contexts->count, sizeof(hash));

	for (uint32_t i = 0; i < contexts->count; i++)
	{
		const px_context *context = &contexts->items[i];

		px_poll(profile->arena->host);
		hashes[i] =
			chain_pairs(profile->arena->host,
						chain(hash_text(context->thread_name), numbers(context->thread_id, 0)),
						context->labels, context->label_count);
	}
	return hashes;
}

/* The stacks are in canonical order, so a chain over them is the same for the same tree. */
static hash
hash_tree(px_profile *profile, uint32_t series, const hash *frame_hashes)
{
	hash state = {0};
	px_stack_reader stacks;

	px_profile_stacks(profile, series, &stacks);
	while (px_next_stack(&stacks))
	{
		for (uint32_t depth = stacks.shared + 1; depth <= stacks.depth; depth++)
		{
			const px_step *step = &stacks.path[depth];

			px_poll(profile->arena->host);
			state = chain(state, chain(frame_hashes[step->frame], numbers(depth, step->line)));
		}
		state = chain(state, numbers(stacks.samples, stacks.weight));
	}
	return state;
}

/* A stack's place in a given tree says which stack it is. */
static hash
hash_samples(px_profile *profile, uint32_t series, const hash *context_hashes)
{
	hash sum = {0};
	px_sample_reader rows;
	px_sample sample;

	px_profile_samples(profile, series, &rows);
	while (px_next_sample(&rows, &sample))
	{
		int64_t time_us = profile->summary.has_times ? sample.time_us : 0;
		hash row =
			chain(context_hashes[sample.context],
				  chain(numbers(time_us, sample.stack), numbers(sample.samples, sample.weight)));

		sum = numbers(sum.low64 + row.low64, sum.high64 + row.high64);
	}
	return sum;
}

/* Form 1 had no natures and no counts by kind, and its digests stay, so those are left out. */
static hash
hash_series_summary(const px_series *series)
{
	hash state = chain(hash_text(series->event), hash_text(series->unit));
	uint64_t meaning = 256 * series->role + 2 * series->kind + series->stands_for_kind;

	state = chain(state, numbers(meaning, series->period_ns));
	return chain(state, numbers(series->recordings, series->duration_us));
}

static void
put_digest(hash state, uint8_t digest[PX_DIGEST_SIZE])
{
	XXH128_canonical_t bytes;

	XXH128_canonicalFromHash(&bytes, state);
	memcpy(digest, bytes.digest, PX_DIGEST_SIZE);
}

void
px_digest(px_profile *profile, uint8_t digest[PX_DIGEST_SIZE])
{
	const px_summary *summary = &profile->summary;
	const hash *frame_hashes = hash_frames(profile);
	const hash *context_hashes = summary->has_samples ? hash_contexts(profile) : NULL;
	hash state = chain(hash_text(summary->format), hash_text(summary->default_event));

	state = chain(state, numbers(summary->started_us, summary->ended_us));
	state = chain(state, numbers(summary->lost, summary->complete));
	state =
		chain(state, numbers(summary->has_samples, 2 * summary->has_times + summary->has_threads));
	state = chain_pairs(profile->arena->host, state, summary->metadata, summary->metadata_count);
	for (uint32_t series = 0; series < summary->series_count; series++)
	{
		state = chain(state, hash_series_summary(&summary->series[series]));
		state = chain(state, hash_tree(profile, series, frame_hashes));
		if (context_hashes)
			state = chain(state, hash_samples(profile, series, context_hashes));
	}
	put_digest(state, digest);
}

void
px_digest_bytes(px_bytes bytes, uint8_t digest[PX_DIGEST_SIZE])
{
	put_digest(hash_text(px_as_text(bytes)), digest);
}
