-- Android memory: from the ids in events to names.  For the planner settings, see periods.sql.

CREATE FUNCTION _profilex.java_method_name(class_descriptor text, method text) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN method IS NOT NULL
		THEN profilex.java_class_name(class_descriptor) || '.' || method END;
COMMENT ON FUNCTION _profilex.java_method_name IS 'the name of a method''s frame';

/*
 * Within a period the first definition of an id counts.  That of a thread ends with the period.
 * Classes and methods are not always sent again, so theirs lasts until a different one comes.
 */
CREATE FUNCTION profilex.android_names(service text, session_id bigint, kind text)
	RETURNS TABLE (id bigint, name text, periods int4range)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	bounds bigint[];
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_names(
			service, service, session_id, kind);
		RETURN;
	END IF;
	IF kind IS NULL OR kind NOT IN ('class', 'method', 'thread') THEN
		RAISE EXCEPTION 'unknown kind of name %', quote_nullable(left(kind, 100))
			USING ERRCODE = 'invalid_parameter_value',
				HINT = 'Use ''class'', ''method'' or ''thread''.';
	END IF;
	bounds := _profilex.android_period_bounds(service, session_id);
	RETURN QUERY
		WITH sent (id, name, batch_ns, ordinal) AS (
			SELECT c.class_id, c.class_name, c.batch_ns, c.ordinal FROM profilex.android_classes c
			WHERE kind = 'class' AND (c.service, c.session_id) = (service COLLATE "C", session_id)
			UNION ALL
			SELECT m.method_id, _profilex.java_method_name(m.class_descriptor, m.method_name),
				m.batch_ns, m.ordinal
			FROM profilex.android_methods m
			WHERE kind = 'method' AND (m.service, m.session_id) = (service COLLATE "C", session_id)
			UNION ALL
			SELECT t.thread_id, t.thread_name, t.batch_ns, t.ordinal FROM profilex.android_threads t
			WHERE kind = 'thread' AND (t.service, t.session_id) = (service COLLATE "C", session_id)
		), earliest AS (
			SELECT DISTINCT ON (1, 2) s.id, width_bucket(s.batch_ns, bounds) AS period, s.name
			FROM sent s ORDER BY 1, 2, s.batch_ns, s.ordinal
		), compared AS (
			SELECT e.*, lag(e.name) OVER (PARTITION BY e.id ORDER BY e.period) AS previous_name
			FROM earliest e
		)
		SELECT c.id, c.name, int4range(c.period, CASE kind WHEN 'thread' THEN c.period + 1
			ELSE lead(c.period) OVER (PARTITION BY c.id ORDER BY c.period) END)
		FROM compared c
		WHERE kind = 'thread' OR c.name IS DISTINCT FROM c.previous_name;
END
$$;
COMMENT ON FUNCTION profilex.android_names IS
	'the names of a session''s classes, methods or threads, and the periods in which each holds';

CREATE FUNCTION _profilex.android_stack_frames(
	service text, session_id bigint, periods int[], stack_ids int[])
	RETURNS TABLE (period int, stack_id int, frames text[], lines int[])
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
	SET enable_nestloop = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	bounds bigint[] := _profilex.android_period_bounds(service, session_id);
BEGIN
	RETURN QUERY
		WITH wanted (period, stack_id) AS (
			SELECT DISTINCT * FROM unnest(periods, stack_ids) AS w (period, stack_id)
			WHERE w.stack_id <> 0
		), stack AS (
			SELECT DISTINCT ON (w.period, w.stack_id) w.period, w.stack_id,
				s.method_ids, s.lines, s.class_descriptors, s.method_names
			FROM wanted w
			JOIN profilex.android_stacks s
				ON (width_bucket(s.batch_ns, bounds), s.stack_id) = (w.period, w.stack_id)
			WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
			ORDER BY w.period, w.stack_id, s.batch_ns, s.ordinal
		), frame AS MATERIALIZED (
			SELECT s.period, s.stack_id, f.method_id, f.line, f.depth,
				_profilex.java_method_name(f.class, f.method) AS name
			FROM stack s, unnest(s.method_ids, s.lines, s.class_descriptors, s.method_names)
				WITH ORDINALITY AS f (method_id, line, class, method, depth)
		)
		SELECT f.period, f.stack_id,
			array_agg(coalesce(f.name, m.name, '[unknown]') ORDER BY f.depth DESC),
			array_agg(f.line ORDER BY f.depth DESC)
		FROM frame f
		LEFT JOIN profilex.android_names(service, session_id, 'method') m
			ON m.id = f.method_id AND m.periods @> f.period
		GROUP BY f.period, f.stack_id
		UNION ALL
		SELECT w.period, w.stack_id, '{[unknown]}', '{0}'
		FROM (TABLE wanted EXCEPT SELECT s.period, s.stack_id FROM stack s) w;
END
$$;
COMMENT ON FUNCTION _profilex.android_stack_frames IS
	'the frames, root first, of each pair of period and stack that has any';

/*
 * The region that starts last at or before each address is found by one sort of addresses and
 * regions together.
 */
CREATE FUNCTION _profilex.android_locations(
	service text, session_id bigint, batches bigint[], addresses bigint[])
	RETURNS TABLE (batch_ns bigint, address bigint, location text)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
	SET enable_nestloop = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	maps bigint[] := ARRAY(SELECT DISTINCT r.batch_ns FROM profilex.android_memory_regions r
		WHERE (r.service, r.session_id) = (service COLLATE "C", session_id) ORDER BY 1);
BEGIN
	RETURN QUERY
		WITH region AS MATERIALIZED (
			SELECT row_number() OVER (ORDER BY r.batch_ns, r.start_address, r.ordinal) AS rank, r.*
			FROM profilex.android_memory_regions r
			WHERE (r.service, r.session_id) = (service COLLATE "C", session_id)
				AND r.start_address < r.end_address
		), point (map_ns, address, rank, batch_ns) AS (
			SELECT r.batch_ns, r.start_address, r.rank, NULL FROM region r
			UNION ALL
			SELECT DISTINCT maps[width_bucket(a.batch_ns, maps)], a.address, NULL::bigint,
				a.batch_ns
			FROM unnest(batches, addresses) AS a (batch_ns, address)
		), nearest AS (
			SELECT p.batch_ns, p.address,
				max(p.rank) OVER (PARTITION BY p.map_ns ORDER BY p.address) AS rank
			FROM point p
		), placed AS (
			SELECT n.batch_ns, n.address, r.name,
				n.address::numeric - r.start_address + r.file_offset AS file_offset
			FROM nearest n LEFT JOIN region r ON r.rank = n.rank AND n.address < r.end_address
			WHERE n.batch_ns IS NOT NULL
		)
		SELECT p.batch_ns, p.address,
			CASE WHEN p.file_offset >= 0 AND p.file_offset < 2::numeric ^ 63
				THEN p.name || '+0x' || to_hex(p.file_offset::bigint)
				ELSE '0x' || to_hex(p.address)
			END
		FROM placed p;
END
$$;
COMMENT ON FUNCTION _profilex.android_locations IS
	'each address as library+offset, by the last memory map sent up to its batch';
