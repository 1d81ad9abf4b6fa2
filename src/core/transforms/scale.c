/* Multiplying weights, with each remainder carried on as in core/mean.h. */
#include "core/transforms/arithmetic.h"

#include <float.h>
#include <math.h>

#include "core/mean.h"
#include "core/transforms/rewrite.h"
#include "core/views/selection.h"

typedef struct carries
{
	px_carry samples;
	px_carry weight;
} carries;

/* The factor is mantissa * 2^exponent.  A double would lose the low bits of a large weight. */
typedef struct scaler
{
	px_rewriter base;
	int64_t mantissa;
	int exponent;
	const px_series *summed; /* the series that was last added to the carries */
	carries recorded;		 /* of its event's name */
	carries estimated;		 /* of what counts only under a kind */
} scaler;

static int64_t
multiply_rounding(px_host *host, const scaler *scale, int64_t value)
{
	__uint128_t size = (__uint128_t) px_magnitude(value) * px_magnitude(scale->mantissa);
	int shift = -scale->exponent;

	if (size == 0 || shift >= 128)
		return 0;
	if (shift > 0)
		size = ((size >> (shift - 1)) + 1) >> 1;
	else if (shift > -64 && size <= INT64_MAX)
		size <<= -shift;
	else
		px_fail_overflow(host);
	if (size > INT64_MAX)
		px_fail_overflow(host);
	return (value < 0) == (scale->mantissa < 0) ? (int64_t) size : -(int64_t) size;
}

/* What the value adds to the rounded total, so that no remainder is ever lost. */
static int64_t
add_scaled(const scaler *scale, px_carry *sum, int64_t value)
{
	px_host *host = scale->base.importer.profile->arena->host;
	int64_t before = sum->rounded;

	sum->exact = px_add(host, sum->exact, value);
	sum->rounded = multiply_rounding(host, scale, sum->exact);
	return px_subtract(host, sum->rounded, before);
}

static uint32_t
place_scaled(px_rewriter *rewriter, px_stack_reader *stack)
{
	scaler *scale = (scaler *) rewriter;
	carries *sums = px_counts_under_name(rewriter->series) ? &scale->recorded : &scale->estimated;

	if (scale->summed != rewriter->series && !px_series_same_event(scale->summed, rewriter->series))
		scale->recorded = scale->estimated = (carries){0};
	scale->summed = rewriter->series;
	stack->samples = add_scaled(scale, &sums->samples, stack->samples);
	stack->weight = add_scaled(scale, &sums->weight, stack->weight);
	return stack->samples == 0 && stack->weight == 0 ? PX_NONE : px_copy_stack(rewriter, stack);
}

px_builder *
px_scale(px_profile *profile, double factor)
{
	scaler scale = {{px_rewrite_start(profile, false), place_scaled},
					.summed = profile->summary.series};

	if (!isfinite(factor))
		px_fail(profile->arena->host, PX_BAD_ARGUMENT, "scale factor must be finite", NULL,
				"Weights are whole numbers.");
	scale.mantissa = (int64_t) ldexp(frexp(factor, &scale.exponent), DBL_MANT_DIG);
	scale.exponent -= DBL_MANT_DIG;
	return px_rewrite(&scale.base);
}
