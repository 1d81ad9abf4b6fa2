/* Rounding amounts to a fitting unit. */
#include "cli/amounts.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "core/event.h"

/* A unit, and the number of them from which the next one is used.  The last has no such limit. */
typedef struct step
{
	const char *symbol;
	double size;
	double limit;
} step;

static const step time_steps[] = {
	{"ns", 1, 1000}, {"us", 1e3, 1000},	 {"ms", 1e6, 1000},
	{"s", 1e9, 600}, {"min", 60e9, 600}, {"h", 3600e9, INFINITY},
};

static const step byte_steps[] = {
	{"B", 1, 1000},	   {"kB", 1e3, 1000},  {"MB", 1e6, 1000},
	{"GB", 1e9, 1000}, {"TB", 1e12, 1000}, {"PB", 1e15, INFINITY},
};

static const char *
format_in_steps(double amount, const step *unit)
{
	/* The test is on the rounded number, or 999,960 bytes would be "1000.0 kB". */
	while (fabs(amount) / unit->size >= unit->limit - 0.05)
		unit++;
	if (amount == 0)
		return "0";
	return px_format("%.*f %s", unit->size > 1, amount / unit->size, unit->symbol);
}

/* NULL for a unit that is only counted. */
static const char *
format_scaled(double amount, const char *unit)
{
	int64_t unit_ns = unit ? px_unit_nanoseconds(px_text_of(unit)) : 0;

	if (unit_ns > 0)
		return format_in_steps(amount * (double) unit_ns, time_steps);
	if (unit && strcmp(unit, "bytes") == 0)
		return format_in_steps(amount, byte_steps);
	return NULL;
}

const char *
px_format_count(int64_t count)
{
	const char *digits = px_format("%" PRId64, count);
	px_buffer grouped = {&px_program_arena};

	for (size_t left = strlen(digits); left > 0; digits++)
	{
		px_put_byte(&grouped, *digits);
		if (--left % 3 == 0 && left > 0 && *digits != '-')
			px_put_byte(&grouped, ',');
	}
	return px_buffer_string(&grouped);
}

const char *
px_format_amount(int64_t amount, const char *unit)
{
	const char *scaled = format_scaled((double) amount, unit);

	return scaled ? scaled : px_format_count(amount);
}

const char *
px_format_total(int64_t amount, const char *unit)
{
	if (unit == NULL || unit[0] == '\0' || strcmp(unit, "count") == 0 ||
		format_scaled((double) amount, unit))
		return px_format_amount(amount, unit);
	return px_format("%s %s", px_format_count(amount), unit);
}

const char *
px_format_mean(double amount, const char *unit)
{
	const char *scaled = format_scaled(amount, unit);

	if (scaled)
		return scaled;
	return fabs(amount) < 999.95 ? px_format("%.1f", amount) : px_format_count(llround(amount));
}

const char *
px_format_change(int64_t before, int64_t after, const char *unit)
{
	int64_t change;

	if (__builtin_sub_overflow(after, before, &change))
		return NULL;
	return px_format("%s%s", change > 0 ? "+" : "", px_format_amount(change, unit));
}

const char *
px_name_quantity(const char *unit)
{
	if (unit == NULL || unit[0] == '\0')
		return "weight";
	return px_unit_nanoseconds(px_text_of(unit)) > 0 ? "time" : unit;
}

const char *
px_format_share(int64_t part, double whole)
{
	return whole == 0 ? NULL : px_format("%.1f%%", 100 * (double) part / whole);
}

int64_t
px_read_length(const char *text)
{
	char *symbol;
	double number = strtod(text, &symbol);
	double length_ns = 0;

	symbol += strspn(symbol, " ");
	if (strcasecmp(symbol, "Hz") == 0)
		length_ns = 1e9 / number;
	for (size_t i = 0; i < px_lengthof(time_steps); i++)
		if (strcmp(symbol, time_steps[i].symbol) == 0)
			length_ns = number * time_steps[i].size;
	return length_ns >= 1 && length_ns < 0x1p63 ? llround(length_ns) : 0;
}
