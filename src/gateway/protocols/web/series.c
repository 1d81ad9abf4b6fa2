/* Weight over time.  A row is a line, with an array for each column of its buckets. */
#include "gateway/protocols/web/api.h"

/* A line for each value of the key "by", and for each unit if they cannot be added. */
void
px_api_series(px_request *request)
{
	/* clang-format off */
	const char *sql = PX_ROWS_OF(
		"SELECT coalesce(labels ->> $7, '') AS name, unit, is_mean, "
		"array_agg(" PX_MILLISECONDS("bucket_start") ") AS starts, array_agg(weight) AS weights, "
		"array_agg(recordings) AS recordings, array_agg(" PX_MILLISECONDS("recorded") ") AS recorded, "
		"array_agg(is_timed) AS timed "
		"FROM profilex.select_series($1, $2, $3, $4, $5, $6, ARRAY[$7::text]) GROUP BY 1, 2, 3");
	/* clang-format on */

	px_api_send_rows(request, px_api_query(request, sql,
										   PX_ARGUMENTS("select", "during", "bucket", "event",
														"measure", "pattern", "by")));
}

/*
 * For each service, what part an instance records of a turn, which is the time from one recording
 * of its CPU to the next.  It is a median, so that a restart does not pass for a pause.
 */
void
px_api_coverage(px_request *request)
{
	/* clang-format off */
	const char *sql = PX_ROWS_OF(
		"SELECT service, count(part) AS turns, percentile_cont(0.5) WITHIN GROUP (ORDER BY part) AS part "
		"FROM (SELECT service, nullif(extract(epoch FROM recorded), 0) / extract(epoch FROM "
		"lead(start) OVER (PARTITION BY service, instance ORDER BY start) - start) AS part "
		"FROM (SELECT service, instance, date_trunc('second', started_at) AS start, sum(cpu.duration) AS recorded "
		"FROM profilex.select_recordings($1, $2) r, LATERAL (SELECT max(duration) AS duration "
		"FROM profilex.events(r.profile) WHERE kind = 'cpu' HAVING count(*) > 0) cpu "
		"GROUP BY 1, 2, 3) starts) turns GROUP BY service");
	/* clang-format on */

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during")));
}

/*
 * Inside one recording, by the times of its samples: one line, or one for each of the heaviest
 * "threads".  timeline() knows no measure, so its weights are scaled to the total that does.
 */
void
px_api_sample_series(px_request *request)
{
	/* clang-format off */
	const char *sql = PX_ROWS_OF(
		"WITH whole AS MATERIALIZED (SELECT CASE WHEN $5::text IS NULL THEN p "
		"ELSE profilex.focus(p, $5) END AS p FROM profilex.select_profile($1, NULL, $3) p), "
		"lines AS MATERIALIZED (SELECT '' AS name, p FROM whole WHERE $6::int IS NULL UNION ALL "
		"SELECT name, profilex.slice(p, thread => "
		"'~^' || regexp_replace(name COLLATE \"C\", '[[:punct:]]', E'\\\\\\\\\\\\&', 'g') || '$') "
		"FROM whole, LATERAL (SELECT thread_name AS name FROM profilex.threads(p, $3) "
		"WHERE thread_name <> '' GROUP BY 1 ORDER BY sum(weight) DESC, 1 LIMIT least($6, 50)) t "
		"WHERE $6 IS NOT NULL), "
		"buckets AS (SELECT name, unit, bucket_start, CASE $4 WHEN 'samples' THEN t.samples "
		"ELSE t.weight * total / nullif(sum(t.weight) OVER (PARTITION BY name), 0) END AS weight "
		"FROM lines, profilex.timeline(p, $2, $3) t, LATERAL (SELECT max(unit) AS unit, "
		"sum(total) AS total FROM profilex.selection(p, $3, $4)) s) "
		"SELECT name, unit, array_agg(" PX_MILLISECONDS("bucket_start") ") AS starts, "
		"array_agg(coalesce(weight, 0)::float8) AS weights "
		"FROM buckets GROUP BY 1, 2 ORDER BY sum(weight) DESC, 1");
	/* clang-format on */

	px_api_send_rows(request, px_api_query(request, sql,
										   PX_ARGUMENTS("select", "bucket", "event", "measure",
														"pattern", "threads")));
}
