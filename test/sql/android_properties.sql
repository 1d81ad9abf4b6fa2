-- Random sessions, whose polls are stored in any order and twice, against a replay of what happened.
\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
SELECT profilex.create_store();
SELECT setseed(0.6);
CREATE FUNCTION pg_temp.below(n int) RETURNS int RETURN floor(random() * n);

-- The device writes down the truth, by name, as it makes up what it sends, by id.
CREATE TEMP TABLE reply (session int, data jsonb);
CREATE TEMP TABLE object (session int, period int, tag int, born bigint, died bigint, stack text[], size bigint, rate int);
CREATE TEMP TABLE census (session int, taken bigint);
CREATE TEMP TABLE reference (session int, value int, born bigint, died bigint, stack text[]);
CREATE TEMP TABLE period (session int, period int, began bigint);
CREATE PROCEDURE pg_temp.run_device(s int) LANGUAGE plpgsql AS $$
DECLARE
	clock bigint := 0;
	rate int := 1;
	began bigint; tags int; stacks int; stack_id int; class int; victim int; ref int;
	events jsonb[]; jni jsonb[]; new_stacks jsonb[];
	frames text[];
	new object;
	names jsonb := (SELECT jsonb_build_object('classes', jsonb_agg(jsonb_build_object('class_id', i, 'class_name', 'LC' || i || ';')),
		'methods', jsonb_agg(jsonb_build_object('method_id', i, 'class_name', 'LM;', 'method_name', 'm' || i))) FROM generate_series(1, 3) i);
BEGIN
	PERFORM profilex.start_android_session('app', pg_temp.session(s));
	FOR p IN 1..3 LOOP
		clock := clock + 1; began := clock; tags := 0; stacks := 0;
		INSERT INTO period VALUES (s, p, began);
		INSERT INTO reply VALUES (s, pg_temp.period(began, 9223372036854775807));
		FOR b IN 1..4 LOOP
			events := '{}'; jni := '{}'; new_stacks := '{}';
			IF random() < 0.4 THEN
				clock := clock + 1; rate := (ARRAY[1, 3, 10])[1 + pg_temp.below(3)];
				INSERT INTO census SELECT s, clock WHERE rate = 1;
				INSERT INTO reply VALUES (s, format('{"alloc_sampling_rate_events": [{"timestamp": %s,
					"sampling_rate": {"sampling_num_interval": %s}}]}', clock, rate)::jsonb);
			END IF;
			FOR e IN 1..pg_temp.below(25) LOOP
				clock := clock + pg_temp.below(2);
				SELECT tag, stack INTO victim, frames FROM object WHERE (session, period) = (s, p) AND died IS NULL ORDER BY random() LIMIT 1;
				IF victim IS NULL OR random() < 0.5 THEN
					tags := tags + 1; class := 1 + pg_temp.below(3); stack_id := pg_temp.below(stacks + 2);
					IF stack_id > stacks THEN
						stacks := stack_id;
						new_stacks := new_stacks || format('{"stack_id": %s, "encoded_stack": {"frames": [{"method_id": %s}, {"method_id": %s}]}}',
							stack_id, 1 + stack_id % 3, p)::jsonb;
					END IF;
					frames := CASE stack_id WHEN 0 THEN '{[no stack]}' ELSE ARRAY['M.m' || p, 'M.m' || 1 + stack_id % 3] END;
					INSERT INTO object VALUES (s, p, tags, clock, NULL, frames || ('C' || class), pg_temp.below(100),
						CASE stack_id WHEN 0 THEN 1 ELSE rate END) RETURNING * INTO new;
					events := events || pg_temp.alloc(clock, tags, class, new.size, stack_id, least(stack_id, 1));
				ELSIF random() < 0.5 THEN
					UPDATE object SET died = clock WHERE (session, period, tag) = (s, p, victim);
					events := events || pg_temp.free(clock, victim);
				ELSE
					clock := clock + 1; ref := pg_temp.below(6);
					UPDATE reference SET died = clock WHERE (session, value) = (s, ref) AND died IS NULL;
					jni := jni || jsonb_build_object('event_type', FOUND::int + 1, 'timestamp', clock, 'ref_value', ref, 'object_tag', victim);
					INSERT INTO reference SELECT s, ref, clock, NULL, frames WHERE NOT FOUND;
				END IF;
			END LOOP;
			clock := clock + 1;
			INSERT INTO reply VALUES
				(s, pg_temp.events(clock, VARIADIC ARRAY(SELECT unnest(events) ORDER BY random()))),
				(s, format('{"jni_reference_event_batches": [{"timestamp": %s, "events": %s}]}', clock, to_jsonb(jni))::jsonb),
				(s, jsonb_build_object('batch_allocation_contexts', ARRAY[jsonb_build_object('timestamp', clock, 'encoded_stacks', new_stacks)
					-- Only some devices send the names again in each period.
					|| CASE WHEN b = 1 AND (p = 1 OR s % 2 = 0) THEN names ELSE '{}' END]));
		END LOOP;
		INSERT INTO reply VALUES (s, pg_temp.period(began, clock));
	END LOOP;
END
$$;
CALL pg_temp.run_device(1);
CALL pg_temp.run_device(2);
CALL pg_temp.run_device(3);
SELECT bool_and(pg_temp.poll(session, data)) FROM (SELECT * FROM reply, generate_series(1, 2) ORDER BY random()) r;

CREATE TEMP TABLE question AS
SELECT session, since, since + pg_temp.below(80) AS until, random() < 0.5 AS estimated
FROM (SELECT session, pg_temp.below(max(born)::int) AS since FROM object, generate_series(1, 12) n GROUP BY session, n ORDER BY 1, 2) q;
CREATE FUNCTION pg_temp.rows_of(p profilex.profile) RETURNS text[]
RETURN ARRAY(SELECT (stack, samples, weight)::text FROM profilex.stacks(p) ORDER BY 1);
CREATE FUNCTION pg_temp.rows_of(objects object[], estimated boolean) RETURNS text[]
RETURN ARRAY(SELECT (stack, sum(times), sum(times * size))::text
	FROM unnest(objects), LATERAL (SELECT CASE WHEN estimated THEN rate ELSE 1 END AS times) t GROUP BY stack ORDER BY 1);

CREATE TEMP VIEW verdict AS
WITH answer AS MATERIALIZED (
	SELECT a.* FROM question q,
		LATERAL (SELECT ARRAY(SELECT (session, period, tag, born, died, stack, size,
				CASE WHEN EXISTS (SELECT FROM census c WHERE c.session = q.session AND taken > born AND taken < until) THEN 1 ELSE rate END)::object
			FROM object o WHERE o.session = q.session AND born < until AND (died IS NULL OR died >= until)
			AND period = (SELECT max(period) FROM period p WHERE p.session = q.session AND began < until)) AS alive) l,
		LATERAL (VALUES
			('allocations', pg_temp.rows_of(profilex.android_allocations('app', session, int8range(since, until), estimated)),
				pg_temp.rows_of(ARRAY(SELECT o FROM object o WHERE o.session = q.session AND born >= since AND born < until), estimated)),
			('live objects', pg_temp.rows_of(profilex.android_live_objects('app', session, until, estimated)), pg_temp.rows_of(alive, estimated)),
			('live_objects_only', ARRAY(SELECT jsonb_path_query(b::jsonb, '$.events.alloc_data.tag')::text
					FROM profilex.android_event_batches('app', session, since, until, true) b ORDER BY 1),
				ARRAY(SELECT tag::text FROM unnest(alive) ORDER BY 1)),
			('events', ARRAY(SELECT (b -> 'timestamp', pg_temp.canonical(e))::text
					FROM profilex.android_event_batches('app', session, since, until) j, to_jsonb(j) b, jsonb_array_elements(b -> 'events') e ORDER BY 1),
				ARRAY(SELECT (b -> 'timestamp', pg_temp.canonical(e))::text
					FROM reply r, jsonb_array_elements(data -> 'batch_allocation_events') b, jsonb_array_elements(b -> 'events') e
					WHERE r.session = q.session AND (e -> 'timestamp')::bigint <@ int8range(since, until) ORDER BY 1)),
			('JNI', ARRAY(SELECT (ref_value, created_ns, coalesce(allocation_stack, '{[no stack]}') || class_name)::text
					FROM profilex.android_jni_leaks('app', session, until) ORDER BY 1),
				ARRAY(SELECT (value, born, stack)::text FROM reference r
					WHERE r.session = q.session AND born < until AND (died IS NULL OR died >= until) ORDER BY 1))
		) a (what, got, expected))
SELECT what, count(*) FILTER (WHERE got IS DISTINCT FROM expected) AS wrong, avg((expected <> '{}')::int) > 0.7 AS mostly_not_empty
FROM answer GROUP BY what ORDER BY what;
TABLE verdict;

-- The batches before some moment expire, and then those before a later one.  No answer about what follows changes.
UPDATE profilex.android_sessions SET first_seen = '2020-01-01', jvmti_cursor = 1000;
UPDATE profilex.android_batches SET received_at = timestamptz '2020-01-01' + batch_ns * interval '1 second' / session_id ^ 0.5;
CREATE TEMP TABLE event_count AS SELECT count(*) FROM profilex.android_allocation_events;
CREATE TEMP VIEW old AS
SELECT count(*) FILTER (WHERE e.batch_ns < s.expired_before_ns AND (o.died < s.expired_before_ns OR o.period < p.period)
		AND NOT EXISTS (SELECT FROM profilex.android_jni_leaks('app', s.session_id, s.expired_before_ns) l
			WHERE (l.period, l.tag) = (o.period, o.tag))) AS needless_events,
	count(*) FILTER (WHERE e.batch_ns < s.expired_before_ns) > 0 AS keeps_some, count(*) < (TABLE event_count) AS lost_some,
	count(DISTINCT s.session_id) FILTER (WHERE s.expired_before_ns IS NOT NULL) AS sessions
FROM profilex.android_sessions s JOIN profilex.android_allocation_events e USING (session_id),
	LATERAL (SELECT max(period) FILTER (WHERE began < s.expired_before_ns) AS period, max(period) FILTER (WHERE began <= e.time_ns) AS own
		FROM period WHERE session = s.session_id) p, object o
WHERE (o.session, o.period, o.tag) = (s.session_id, p.own, e.tag);
CREATE PROCEDURE pg_temp.expire(before timestamptz)
BEGIN ATOMIC
	SELECT _profilex.expire_android('app', before);
	UPDATE question q SET since = s.expired_before_ns, until = s.expired_before_ns + until - since
	FROM profilex.android_sessions s WHERE s.session_id = q.session AND since < s.expired_before_ns;
END;
CALL pg_temp.expire('2020-01-01 00:00:25');
CALL pg_temp.expire('2020-01-01 00:00:50');
TABLE old;
TABLE verdict;
DROP VIEW verdict, old;
DROP PROCEDURE pg_temp.expire;

\i drop_store.psql
