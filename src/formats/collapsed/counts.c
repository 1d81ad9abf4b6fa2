/* Fixed point throughout: a double holds no count above 2^53, and its sums depend on their order.
 */
#include "formats/collapsed/counts.h"

#include "core/occurrences.h"
#include "core/recording.h"
#include "formats/named_stacks.h"

#define BILLION 1000000000
#define FRACTION_DIGITS 9
#define MAX_EXPONENT_DIGITS 3

/* Rounding may move one part in this many of the total, which keeps any share right to 0.1%. */
#define ROUNDING_TOLERANCE 2000

typedef struct px_tallied_stack
{
	uint32_t node;
	int64_t lines;
	px_count sum;
} px_tallied_stack;

static px_text
take_digits(px_text *text)
{
	px_text digits = {text->data};

	while (digits.size < text->size && px_is_digit(text->data[digits.size]))
		digits.size++;
	*text = px_text_from(*text, digits.size);
	return digits;
}

static bool
read_exponent(px_text text, int64_t *exponent)
{
	bool is_negative;
	uint64_t magnitude;

	*exponent = 0;
	if (!px_take_prefix(&text, "e") && !px_take_prefix(&text, "E"))
		return text.size == 0;
	is_negative = !px_take_prefix(&text, "+") && px_take_prefix(&text, "-");
	if (text.size > MAX_EXPONENT_DIGITS || !px_text_to_number(text, &magnitude))
		return false;
	*exponent = is_negative ? -(int64_t) magnitude : (int64_t) magnitude;
	return true;
}

/* Zeros surround the digits that were written. */
static int
digit_at(px_text whole, px_text fraction, int64_t place)
{
	if ((uint64_t) place >= whole.size + fraction.size)
		return 0;
	return ((size_t) place < whole.size ? whole.data[place] : fraction.data[place - whole.size]) -
		   '0';
}

/* Of the digits from "point" on.  What is not zero stays so. */
static int64_t
read_billionths(px_text whole, px_text fraction, int64_t point)
{
	int64_t end = (int64_t) (whole.size + fraction.size);
	int64_t billionths = 0;

	for (int64_t place = point; point < end && place < point + FRACTION_DIGITS; place++)
		billionths = 10 * billionths + digit_at(whole, fraction, place);
	for (int64_t place = point > 0 ? point : 0; billionths == 0 && place < end; place++)
		billionths = digit_at(whole, fraction, place) != 0;
	return billionths;
}

px_count_reading
px_read_count(px_text word, px_count *count)
{
	int64_t sign = px_take_prefix(&word, "-") ? -1 : 1;
	px_text whole = take_digits(&word);
	px_text fraction = px_take_prefix(&word, ".") ? take_digits(&word) : PX_EMPTY_TEXT;
	int64_t digits = (int64_t) (whole.size + fraction.size);
	int64_t point;

	if (digits == 0 || !read_exponent(word, &point))
		return PX_NOT_A_COUNT;
	point += (int64_t) whole.size;
	*count = (px_count){0, sign * read_billionths(whole, fraction, point)};
	for (int64_t place = 0; place < point && (count->whole != 0 || place < digits); place++)
		if (__builtin_mul_overflow(count->whole, 10, &count->whole) ||
			__builtin_add_overflow(count->whole, sign * digit_at(whole, fraction, place),
								   &count->whole))
			return PX_COUNT_OUT_OF_RANGE;
	return PX_COUNT_READ;
}

void
px_tally_init(px_tally *tally, px_arena *arena)
{
	*tally = (px_tally){arena};
	px_map_init(&tally->stack_of_node, arena);
}

void
px_tally_add(px_tally *tally, uint32_t node, px_count count)
{
	uint32_t fresh = tally->stack_of_node.count;
	uint32_t place = px_map_add(&tally->stack_of_node, node, 0, fresh);
	px_tallied_stack *stack;

	if (place == fresh)
	{
		tally->stacks = px_reserve(tally->arena, tally->stacks, fresh + 1, sizeof(*stack));
		tally->stacks[fresh] = (px_tallied_stack){node};
	}
	stack = &tally->stacks[place];
	stack->lines++;
	stack->sum.whole = px_add(tally->arena->host, stack->sum.whole, count.whole);
	stack->sum.billionths += count.billionths;
}

static __int128_t
absolute(__int128_t value)
{
	return value < 0 ? -value : value;
}

static __int128_t
in_billionths(px_count count)
{
	return (__int128_t) count.whole * BILLION + count.billionths;
}

/* Halves go away from zero, and so does what would otherwise vanish. */
static int64_t
scaled(px_host *host, px_count count, int64_t scale)
{
	__int128_t exact;
	__int128_t rounded;

	if (count.billionths == 0)
		return px_multiply(host, count.whole, scale);
	if (absolute(in_billionths(count)) / BILLION >= INT64_MAX / scale)
		px_fail_overflow(host);
	exact = in_billionths(count) * scale;
	rounded = (absolute(exact) + BILLION / 2) / BILLION;
	if (rounded == 0)
		rounded = exact != 0;
	return (int64_t) (exact < 0 ? -rounded : rounded);
}

static bool
rounding_is_harmless(const px_tally *tally, int64_t scale)
{
	__int128_t total = 0;
	__int128_t error = 0;

	for (size_t i = 0; i < tally->stack_of_node.count; i++)
	{
		px_count sum = tally->stacks[i].sum;
		int64_t weight = scaled(tally->arena->host, sum, scale);
		__int128_t exact = in_billionths(sum) * scale;

		px_poll(tally->arena->host);
		total += absolute(exact);
		error += absolute(exact - (__int128_t) weight * BILLION);
	}
	return error * ROUNDING_TOLERANCE <= total;
}

/* Makes the series' unit as fine as the counts need, and returns how many of it a count is. */
static int64_t
refine_unit(const px_tally *tally, px_series *series)
{
	int64_t unit_ns = series->period_ns ? series->period_ns : px_unit_nanoseconds(series->unit);
	px_buffer unit = {tally->arena};
	int64_t scale = 1000;

	if (rounding_is_harmless(tally, 1))
		return 1;
	if (unit_ns > 1)
	{
		series->unit = PX_TEXT("nanoseconds");
		series->period_ns = 0;
		return unit_ns;
	}
	while (scale < PX_MAX_UNIT_PARTS && !rounding_is_harmless(tally, scale))
		scale *= 1000;
	px_put_text(&unit, series->unit);
	px_put_format(&unit, "/%" PRId64, scale);
	series->unit = px_buffer_text(&unit);
	series->period_ns = 0;
	return scale;
}

static px_series
describe_series(px_arena *arena, const px_count_meaning *meaning)
{
	px_buffer event = {arena};
	px_buffer unit = {arena};
	px_series series = {
		.event = meaning->event ? px_repair(&event, *meaning->event) : PX_TEXT("samples"),
		.unit = meaning->unit ? px_repair(&unit, *meaning->unit) : PX_TEXT("count"),
	};

	if (series.event.size == 0 || series.unit.size == 0 || meaning->period_ns < 0)
		px_fail(arena->host, PX_BAD_ARGUMENT, "invalid description of collapsed stacks", NULL,
				"The event and the unit cannot be empty, nor the period negative.");
	if (px_unit_is_count(series.unit))
		series.period_ns = meaning->period_ns;

	/* That unit is what keeps series of unlike periods apart in a merge. */
	if (series.period_ns > 0 && meaning->event)
		series.unit = PX_TEXT("samples");
	return series;
}

/* As in from_stacks, a line whose count is of bytes or time is one sample. */
void
px_tally_finish(const px_tally *tally, px_builder *builder, const px_parse_options *options)
{
	px_host *host = tally->arena->host;
	px_series key = describe_series(tally->arena, &options->counts);
	bool counts_samples = px_unit_is_count(key.unit);
	int64_t scale = refine_unit(tally, &key);
	uint32_t series;

	key = px_describe_event(key.event, key.unit, key.period_ns, true);
	if (options->sender.wait == PX_BLOCK_PROFILE &&
		(key.kind == PX_KIND_LOCK || px_counts_occurrences(&key, PX_KIND_LOCK)))
		key.kind = PX_KIND_WAIT;
	series = px_builder_series(builder, &key);
	for (size_t i = 0; i < tally->stack_of_node.count; i++)
	{
		const px_tallied_stack *stack = &tally->stacks[i];

		px_poll(host);
		px_builder_add_stack(builder, series, stack->node,
							 counts_samples ? scaled(host, stack->sum, 1) : stack->lines,
							 scaled(host, stack->sum, scale));
	}
}
