/* Arenas, sorting, hash tables and columns, against plain arrays. */
#include "core/base/dict.h"
#include "core/base/map.h"
#include "core/base/sort.h"
#include "core/stored/column.h"
#include "support/bytes.h"
#include "support/random.h"

#include <stdlib.h>

static void
an_arena_counts_its_memory(void **state)
{
	test_host *test = *state;
	px_arena arena = {&test->host};
	char *first = px_alloc_zeroed(&arena, 1000, 1);
	char *second = px_alloc(&arena, 2000, 1);

	px_alloc(&arena, 3000, 1);
	first[999] = 'x';
	first = px_reserve(&arena, first, 50000, 1);
	assert_int_equal(first[999], 'x');
	px_free(&arena, second);

	/* The small block counts as the 4,096 bytes that a host gives it. */
	assert_in_range(test->host.memory_used, 54096, 54300);

	test->host.limits.max_memory = 60000;
	assert_fails(test, px_alloc(&arena, 7000, 1), PX_LIMIT, "profilex.max_memory allows 60000");
	assert_fails(test, px_alloc(&arena, SIZE_MAX / 4 + 2, 4), PX_LIMIT, "memory use");
	px_arena_reset(&arena);
	assert_int_equal(test->host.memory_used, 0);
}

static int
by_last_digit(uint32_t a, uint32_t b, const void *argument)
{
	return px_compare(a % 10, b % 10);
}

static int
model_stable_order(const void *left, const void *right)
{
	const px_sort_item *a = left;
	const px_sort_item *b = right;

	return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : px_compare(a->id, b->id);
}

static int
model_order_with_ties(const void *left, const void *right)
{
	const px_sort_item *a = left;
	const px_sort_item *b = right;
	int tie = a->key == b->key ? by_last_digit(a->id, b->id, NULL) : 0;

	return tie ? tie : model_stable_order(a, b);
}

static void
check_sort(test_host *test, px_sort_item *items, size_t count, bool breaks_ties)
{
	px_sort_item *expected = px_alloc(&test->arena, count, sizeof(px_sort_item));

	memcpy(expected, items, count * sizeof(px_sort_item));
	qsort(expected, count, sizeof(px_sort_item),
		  breaks_ties ? model_order_with_ties : model_stable_order);
	px_sort(&test->arena, items, count, breaks_ties ? by_last_digit : NULL, NULL);
	for (size_t i = 0; i < count; i++)
		assert_true(items[i].key == expected[i].key && items[i].id == expected[i].id);
}

static void
sorting_is_stable(void **state)
{
	static const uint32_t counts[] = {0, 1, 2, 7, 16, 17, 33, 255, 257, 1000, 5000};
	test_host *test = *state;
	test_random random = {1};

	for (size_t i = 0; i < px_lengthof(counts); i++)
		for (int shape = 0; shape < 12; shape++)
		{
			px_sort_item *items = px_alloc(&test->arena, counts[i], sizeof(px_sort_item));

			for (uint32_t id = 0; id < counts[i]; id++)
			{
				uint64_t word = test_random_word(&random);
				uint64_t keys[] = {word, word % 5, word << 60, 42, id / 3, ~(uint64_t) (id / 3)};

				items[id] = (px_sort_item){keys[shape / 2], id};
			}
			check_sort(test, items, counts[i], shape % 2);
		}
}

/* Few letters, so that the strings share prefixes of every length and end within each other. */
static void
strings_are_ordered_by_their_bytes(void **state)
{
	test_host *test = *state;
	test_random random = {3};
	char text[40];
	uint32_t *order;
	px_dict dict;

	px_dict_init(&dict, &test->arena);
	for (int i = 0; i < 5000; i++)
	{
		for (size_t at = 0; at < sizeof(text); at++)
			text[at] =
				"a\0\xFF"[test_random_below(&random, 12) ? 0 : test_random_below(&random, 3)];
		px_dict_add(&dict, (px_text){text, test_random_below(&random, sizeof(text) + 1)});
	}
	order = px_order_strings(&test->arena, &dict.strings);
	for (uint32_t i = 1; i < dict.strings.count; i++)
		assert_true(
			px_text_compare(px_dict_get(&dict, order[i - 1]), px_dict_get(&dict, order[i])) < 0);
}

static void
a_map_keeps_the_first_value_of_each_key(void **state)
{
	enum
	{
		SIDE = 64
	};
	test_host *test = *state;
	test_random random = {2};
	uint32_t *model = px_alloc_unset(&test->arena, SIDE * SIDE);
	size_t count = 0;
	px_map map;

	px_map_init(&map, &test->arena);
	for (uint32_t value = 0; value < 10000; value++)
	{
		uint32_t row = test_random_below(&random, SIDE);
		uint32_t column = test_random_below(&random, SIDE);
		uint32_t *known = &model[row * SIDE + column];

		/* These include 0, and the keys of a free slot. */
		uint64_t wide_key = row % 2 ? UINT64_MAX - row / 2 : (uint64_t) row << 58;
		uint32_t narrow_key = column - 1;

		assert_int_equal(px_map_get(&map, wide_key, narrow_key), *known);
		count += *known == PX_NONE;
		*known = *known == PX_NONE ? value : *known;
		assert_int_equal(px_map_add(&map, wide_key, narrow_key, value), *known);
	}
	assert_int_equal(map.count, count);
}

static void
a_dict_numbers_strings_in_order_of_arrival(void **state)
{
	test_host *test = *state;
	test_random random = {3};
	px_text model[2000];
	uint32_t count = 0;
	const uint32_t *order;
	px_dict dict;

	px_dict_init(&dict, &test->arena);
	for (size_t i = 0; i < px_lengthof(model); i++)
	{
		px_buffer text = {&test->arena};
		uint32_t id = 0;

		px_put(&text, "a.long.shared.prefix.", test_random_below(&random, 4) * 7);
		for (uint32_t left = test_random_below(&random, 7); left > 0; left--)
			px_put_byte(&text, "\0a\xFF"[test_random_below(&random, 3)]);
		model[count] = px_buffer_text(&text);
		while (!px_text_equal(model[id], model[count]))
			id++;
		assert_int_equal(px_dict_add(&dict, model[count]), id);
		count += id == count;
	}
	order = px_order_strings(&test->arena, &dict.strings);
	for (uint32_t id = 0; id < count; id++)
	{
		assert_true(px_text_equal(px_dict_get(&dict, id), model[id]));
		assert_true(id == 0 || px_text_compare(model[order[id - 1]], model[order[id]]) < 0);
	}
}

static uint64_t
column_value(test_random *random, int bits, uint32_t place)
{
	uint64_t word = place % 1000 < 500 ? test_random_word(random) : UINT64_MAX - place % 7;

	/* The width changes as the column grows, in both directions. */
	bits = bits * (int) ((place / 700 + 2) % 4) / 3;
	return bits == 0 ? 0 : word >> (64 - bits);
}

static px_column_reader
written_column(test_host *test, px_column_layout layout, int bits, uint32_t count)
{
	px_packer packer = {&test->arena};
	px_unpacker *unpacker = px_alloc(&test->arena, 1, sizeof(px_unpacker));
	px_input *input = px_alloc(&test->arena, 1, sizeof(px_input));
	px_buffer out = {&test->arena};
	test_random random = {count};
	px_column_writer writer;
	px_column_reader reader;
	px_cursor cursor;

	px_column_start(&writer, &packer, layout);
	for (uint32_t i = 0; i < count; i++)
		px_column_put(&writer, column_value(&random, bits, i));
	px_column_finish(&writer, &out);

	*unpacker = (px_unpacker){&test->arena};
	*input = (px_input){&test->host, "malformed column", PX_MALFORMED,
						test_exact_copy(test, px_buffer_bytes(&out))};
	cursor = px_cursor_of(input);
	px_column_open(&reader, unpacker, &cursor);
	px_expect_end(&cursor);
	return reader;
}

static void
a_column_gives_back_its_values(void **state)
{
	static const uint32_t counts[] = {0, 1, 17, 3000, 1 << 15, (1 << 17) + 1};
	static const int widths[] = {0, 1, 9, 24, 33, 64};

	for (size_t i = 0; i < 2 * px_lengthof(counts); i++)
		for (size_t j = 0; j < px_lengthof(widths); j++)
		{
			uint32_t count = counts[i / 2];
			px_column_reader column = written_column(
				*state, i % 2 ? PX_COLUMN_PLANES : PX_COLUMN_INTERLEAVED, widths[j], count);
			test_random random = {count};

			for (uint32_t place = 0; place < count; place++)
				assert_int_equal(px_column_get(&column), column_value(&random, widths[j], place));
			px_column_close(&column);
		}
}

static void
a_column_must_be_read_exactly_to_its_end(void **state)
{
	test_host *test = *state;
	px_column_reader column = written_column(test, PX_COLUMN_PLANES, 8, 2);

	px_column_get(&column);
	assert_fails(test, px_column_close(&column), PX_MALFORMED, "more values than are declared");
	px_column_get(&column);
	assert_fails(test, px_column_get(&column), PX_MALFORMED, "cut short");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(an_arena_counts_its_memory),
		host_test(sorting_is_stable),
		host_test(strings_are_ordered_by_their_bytes),
		host_test(a_map_keeps_the_first_value_of_each_key),
		host_test(a_dict_numbers_strings_in_order_of_arrival),
		host_test(a_column_gives_back_its_values),
		host_test(a_column_must_be_read_exactly_to_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
