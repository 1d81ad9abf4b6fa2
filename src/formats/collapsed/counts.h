/*
 * The counts of collapsed stacks, which may have fractions, while weights are whole.
 *
 * Counts are added exactly for each stack, and rounded only then.  If that would still lose a stack
 * or bend the shares, they are kept in a finer unit: nanoseconds if they are times, and otherwise
 * one such as "count/1000".
 */
#ifndef PX_COLLAPSED_COUNTS_H
#define PX_COLLAPSED_COUNTS_H

#include "core/builder.h"
#include "formats/parse_options.h"

typedef struct px_count
{
	int64_t whole;
	int64_t billionths;
} px_count;

typedef enum px_count_reading
{
	PX_NOT_A_COUNT,
	PX_COUNT_READ,
	PX_COUNT_OUT_OF_RANGE,
} px_count_reading;

/* Decimal, perhaps with a minus sign, a fraction and an exponent. */
extern px_count_reading px_read_count(px_text word, px_count *count);

typedef struct px_tally
{
	px_arena *arena;
	struct px_tallied_stack *stacks;
	px_map stack_of_node;
} px_tally;

extern void px_tally_init(px_tally *tally, px_arena *arena);
extern void px_tally_add(px_tally *tally, uint32_t node, px_count count);

/* Adds the stacks to the builder, as its one event. */
extern void px_tally_finish(const px_tally *tally, px_builder *builder,
							const px_parse_options *options);

#endif
