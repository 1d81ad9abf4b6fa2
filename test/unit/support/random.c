#include "support/random.h"

#include <math.h>

uint64_t
test_random_word(test_random *random)
{
	uint64_t word = random->state += UINT64_C(0x9E3779B97F4A7C15);

	word = (word ^ word >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	word = (word ^ word >> 27) * UINT64_C(0x94D049BB133111EB);
	return word ^ word >> 31;
}

uint32_t
test_random_below(test_random *random, uint32_t bound)
{
	return test_random_word(random) % bound;
}

uint64_t
test_random_magnitude(test_random *random)
{
	uint64_t word = test_random_word(random);

	return word >> test_random_below(random, 64);
}

void
test_shuffle(test_random *random, void *items, size_t count, size_t item_size)
{
	for (size_t left = count; left > 1; left--)
	{
		uint8_t *last = (uint8_t *) items + (left - 1) * item_size;
		uint8_t *chosen = (uint8_t *) items + test_random_below(random, left) * item_size;

		for (size_t i = 0; i < item_size; i++)
		{
			uint8_t byte = last[i];

			last[i] = chosen[i];
			chosen[i] = byte;
		}
	}
}

double
test_random_fraction(test_random *random)
{
	return ((double) (test_random_word(random) >> 11) + 0.5) / 0x1p53;
}

double
test_random_normal(test_random *random)
{
	double radius = sqrt(-2 * log(test_random_fraction(random)));

	return radius * cos(2 * M_PI * test_random_fraction(random));
}

int64_t
test_random_poisson(test_random *random, double mean)
{
	int64_t count = -1;

	if (mean > 100)
		return llround(mean + sqrt(mean) * test_random_normal(random));
	for (; mean >= 0; count++)
		mean += log(test_random_fraction(random));
	return count;
}
