/*
 * Whose recordings cannot be added as time.  Merges and totals know no services, so the error of
 * what measures them cannot say.
 */

CREATE FUNCTION _profilex.name_untimed_services(selector text, during tstzrange, event text)
	RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	untimed record;
BEGIN
	IF _profilex.pinned_value(selector, 'service_name') IS NOT NULL THEN
		RETURN;
	END IF;
	FOR untimed IN
		SELECT DISTINCT e.service, e.choice
		FROM (SELECT s.service, s.has_time, c.choice,
				bool_or(s.has_time) OVER (PARTITION BY c.choice) AS others_have_time
			FROM profilex.select_events(selector, during) s,
				coalesce(event, nullif(s.kind, 'other'), s.event) c (choice)
			WHERE lower(c.choice COLLATE "C") IN (s.kind, lower(s.event COLLATE "C"))) e
		WHERE e.others_have_time AND NOT e.has_time
		ORDER BY 1, 2 LIMIT 5
	LOOP
		RAISE NOTICE 'service "%" has "%" with no sampling period, which cannot be added as time',
			untimed.service, untimed.choice
			USING HINT = format('Leave it out with %s, or use the measure ''samples''. '
				'Text needs its period_ns or sampleRate.',
				profilex.selector('service_name', untimed.service, '!='));
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.name_untimed_services IS
	'tells which of several services have an event, or any, without the time that others give it';

CREATE FUNCTION _profilex.partly_timed_kinds(merged profilex.profile) RETURNS SETOF text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 1
BEGIN ATOMIC
	SELECT s.kind FROM profilex.series(merged) s WHERE s.kind <> 'other'
	GROUP BY s.kind HAVING count(s.ns_per_weight) BETWEEN 1 AND count(*) - 1;
END;
COMMENT ON FUNCTION _profilex.partly_timed_kinds IS 'the kinds of which only a part has a time';

CREATE FUNCTION _profilex.name_untimed_in(merged profilex.profile, selector text, during tstzrange)
	RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.name_untimed_services(selector, during, kind)
	FROM _profilex.partly_timed_kinds(merged) kind;
END
$$;
COMMENT ON FUNCTION _profilex.name_untimed_in IS
	'tells which services keep a merge of several from being measured in time';
