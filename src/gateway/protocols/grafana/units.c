/*
 * Text without a sample rate, or cycles, cannot be had as time, nor text without a unit as bytes.
 * Such uploads are not listed under a type of that unit, so they are no part of its answers.  They
 * are rare, and weighed only once the catalogue has shown them or the store has failed to add them.
 */
#include "gateway/protocols/grafana/units.h"

#define MAX_NAMED 3

/* As in "30 samples of cart and 2 cycles of shop". */
static const char *
describe(px_job *job, const PGresult *rows)
{
	px_buffer text = {&job->arena};
	int count = PQntuples(rows);

	for (int row = 0; row < count && row < MAX_NAMED; row++)
		px_put_format(&text, "%s%s %s of %s", row == 0 ? "" : " and ",
					  px_get_text(rows, row, "weight"), px_get_text(rows, row, "unit"),
					  px_get_text(rows, row, "service"));
	if (count > MAX_NAMED)
		px_put_format(&text, " and those of %d more", count - MAX_NAMED);
	return px_buffer_string(&text);
}

void
px_keep_to_unit(px_question *question)
{
	px_job *job = question->job;
	const char *unit = json_string_value(json_object_get(question->type_labels, "__unit__"));
	px_query query = {
		"SELECT * FROM (SELECT labels ->> 'service_name' AS service, unit,"
		" coalesce(sum(weight), 0) AS weight, bool_or(unit = $4) OVER ()::int AS leaves_some"
		" FROM json_each_text($3) e, profilex.select_series($1, $2, '1 day', e.key, e.value,"
		" group_by => '{service_name}') WHERE e.value IS DISTINCT FROM 'samples' GROUP BY 1, 2) sent"
		" WHERE unit <> $4 ORDER BY weight DESC, service COLLATE \"C\", unit COLLATE \"C\"",
		{px_limited_selector(job, question->selector),
		 {px_range_text(job, question->range)},
		 {px_json_text(job, question->events).data},
		 {unit}}};
	const PGresult *rows;

	if (question->is_empty || PQntuples(rows = px_execute(job, &query)) == 0)
		return;
	question->only_unit = unit;
	question->left_out = describe(job, rows);
	if (!px_get_integer(rows, 0, "leaves_some"))
		px_refuse(job, PX_BAD_REQUEST,
				  "%s cannot be had as %s: choose a profile type that counts, or upload "
				  "text with its unit or sampleRate",
				  question->left_out, unit);
}
