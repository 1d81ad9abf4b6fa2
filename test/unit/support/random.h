/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include "core/base/host.h"

/* Starts as {seed}. */
typedef struct test_random
{
	uint64_t state;
} test_random;

extern uint64_t test_random_word(test_random *random);
extern uint32_t test_random_below(test_random *random, uint32_t bound);

/* Every length in bits is equally likely. */
extern uint64_t test_random_magnitude(test_random *random);

/* Between 0 and 1, and neither of them. */
extern double test_random_fraction(test_random *random);
extern double test_random_normal(test_random *random);
extern int64_t test_random_poisson(test_random *random, double mean);

extern void test_shuffle(test_random *random, void *items, size_t count, size_t item_size);

#endif
