/* Asking the server what the options select, and saying so. */
#include "cli/analysis.h"

#include <math.h>

#include "cli/amounts.h"

/* The events that the options select, added up. */
typedef struct selection
{
	const char *events;
	const char *choice; /* the kind or the name that chose them */
	const char *unit;
	const char *nature;
	int64_t total;
	int64_t recordings;
	bool is_estimate; /* the total is not what the events have under their names */
	bool is_empty;
} selection;

static selection
fetch_selection(const px_arguments *arguments, px_bytes profile, px_bytes compared_with)
{
	const PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT pg_catalog.string_agg(s.event, ' + ') AS events, pg_catalog.min(choice) AS choice,"
		" pg_catalog.min(s.unit) AS unit, pg_catalog.min(nature) AS nature,"
		" pg_catalog.sum(s.samples) AS samples, pg_catalog.sum(total) AS total,"
		" pg_catalog.max(s.recordings) AS recordings,"
		" pg_catalog.count(*) FILTER (WHERE total OPERATOR(pg_catalog.<>) e.weight) AS unlike_name"
		" FROM profilex.selection($1, $2, $3, $4) s LEFT JOIN profilex.events($1) e"
		" ON (s.event, s.unit) OPERATOR(pg_catalog.=) (e.event, e.unit)",
		{
			{.bytes = profile},
			{arguments->options[PX_OPTION_EVENT]},
			{arguments->options[PX_OPTION_MEASURE]},
			{.bytes = compared_with},
		},
	});
	selection chosen = {
		.events = px_get_text(rows, 0, "events"),
		.choice = px_get_text(rows, 0, "choice"),
		.unit = px_get_text(rows, 0, "unit"),
		.nature = px_get_text(rows, 0, "nature"),
		.total = px_get_integer(rows, 0, "total"),
		.recordings = px_get_integer(rows, 0, "recordings"),
		.is_estimate = px_get_integer(rows, 0, "unlike_name") > 0,
	};

	chosen.is_empty = chosen.total == 0 && px_get_integer(rows, 0, "samples") == 0;
	return chosen;
}

static bool
has_nature(selection chosen, const char *nature)
{
	return chosen.nature && strcmp(chosen.nature, nature) == 0;
}

static const char *
name_events(selection whole)
{
	if (whole.is_estimate && !has_nature(whole, "level") && strcmp(whole.choice, whole.events) != 0)
		return px_format("%s, from %s", whole.choice, whole.events);
	return whole.events;
}

static const char *
explain_total(const px_loaded *loaded, selection whole)
{
	if (loaded->base)
		return px_format(", less what %s has", loaded->base->name);
	if (px_is_increase(loaded, whole.choice))
		return ", the increase from each reading to the next";
	if (has_nature(whole, "running total"))
		return " since the process began";
	if (whole.recordings <= 1)
		return "";
	if (has_nature(whole, "level"))
		return px_format(", the mean of %s recordings", px_format_count(whole.recordings));
	return px_format(" in %s recordings", px_format_count(whole.recordings));
}

static const char *
explain_filters(const px_arguments *arguments, selection whole, selection kept)
{
	const char *focus = arguments->options[PX_OPTION_FOCUS];
	const char *ignore = arguments->options[PX_OPTION_IGNORE];

	if ((focus == NULL && ignore == NULL) || whole.total == 0)
		return "";
	return px_format(", of which %s (%s) in stacks%s%s%s", px_format_amount(kept.total, whole.unit),
					 px_format_share(kept.total, (double) whole.total),
					 focus ? px_format(" with %s", focus) : "", focus && ignore ? " and" : "",
					 ignore ? px_format(" without %s", ignore) : "");
}

static const char *
make_caption(const px_arguments *arguments, const px_loaded *loaded, selection whole,
			 selection kept)
{
	if (whole.events == NULL || (whole.is_empty && loaded->base == NULL))
		return "no samples";
	return px_printable(
		px_format("%s: %s%s%s", name_events(whole), px_format_total(whole.total, whole.unit),
				  explain_total(loaded, whole), explain_filters(arguments, whole, kept)));
}

static const char *
hint_for_no_samples(const px_arguments *arguments, const px_loaded *loaded)
{
	if (px_is_increase(loaded, arguments->options[PX_OPTION_EVENT]))
		return "No file continues another.  If each is of another process, use --measure=sum.";
	if (!arguments->options[PX_OPTION_SELECT] &&
		px_has_any_option(arguments, PX_TAKES_SAMPLE_OPTIONS))
		return "Perhaps none has this thread, time or label.";
	return "\"" PX_PROGRAM " events\" lists the events of a recording.";
}

static void
warn_if_empty(const px_arguments *arguments, const px_loaded *loaded, selection whole,
			  selection kept, const char *side)
{
	const char *event = arguments->options[PX_OPTION_EVENT];

	/* What rose and what fell may cancel. */
	if (loaded->base && whole.events)
		return;
	if (whole.is_empty)
	{
		px_say("warning", side, event ? px_format("no samples of \"%s\"", event) : "no samples");
		px_say("hint", NULL, hint_for_no_samples(arguments, loaded));
	}
	else if (kept.is_empty)
	{
		px_say("warning", side,
			   arguments->options[PX_OPTION_IGNORE]
				   ? "no stack is left"
				   : px_format("no frame matches \"%s\"", arguments->options[PX_OPTION_FOCUS]));
		px_say("hint", NULL,
			   "A pattern is a whole name with % for anything, or ~ and a regular expression.");
	}
}

/* An increase is of the time between the readings, and one reading of all the time before it. */
static void
refuse_unlike_spans(const px_loaded *loaded, const px_loaded *other, selection whole)
{
	if (other && px_is_increase(loaded, whole.choice) != px_is_increase(other, whole.choice))
		px_die(PX_EXIT_USAGE, NULL,
			   px_format("\"%s\" is an increase between readings on only one side", whole.choice),
			   "Give one reading on each side, or several on each.");
}

static px_bytes
apply_pattern(const px_arguments *arguments, px_option option, const char *sql, px_bytes profile)
{
	const char *const *options = arguments->options;

	if (options[option] == NULL)
		return profile;
	return px_fetch_bytes(&(px_query){
		sql, {{.bytes = profile}, {options[option]}, {options[PX_OPTION_GRANULARITY]}}});
}

px_analysis
px_analyse_side(const px_arguments *arguments, const char *side, const px_loaded *loaded,
				const px_loaded *other)
{
	px_bytes compared_with = other ? other->profile : (px_bytes){0};
	px_bytes profile = loaded->profile;
	selection whole = fetch_selection(arguments, profile, compared_with);
	selection kept = whole;
	px_arguments settled = *arguments;

	refuse_unlike_spans(loaded, other ? other : loaded->base, whole);
	profile =
		apply_pattern(arguments, PX_OPTION_FOCUS, "SELECT profilex.focus($1, $2, $3)", profile);
	profile =
		apply_pattern(arguments, PX_OPTION_IGNORE, "SELECT profilex.ignore($1, $2, $3)", profile);
	if (settled.options[PX_OPTION_EVENT] == NULL)
		settled.options[PX_OPTION_EVENT] = whole.choice;
	if (profile.data != loaded->profile.data)
		kept = fetch_selection(&settled, profile, compared_with);
	warn_if_empty(arguments, loaded, whole, kept, side);
	return (px_analysis){profile, whole.unit, make_caption(arguments, loaded, whole, kept),
						 settled.options[PX_OPTION_EVENT],
						 whole.nature == NULL || has_nature(whole, "flow")};
}

px_analysis
px_analyse(const px_arguments *arguments, const px_loaded *loaded)
{
	return px_analyse_side(arguments, NULL, loaded, NULL);
}

double
px_sum_magnitudes(const PGresult *rows, const char *column)
{
	double sum = 0;

	for (int row = 0; row < PQntuples(rows); row++)
		sum += fabs(px_get_real(rows, row, column));
	return sum;
}
