-- What a task may ask of async-profiler.

/*
 * In the order of the agent's command.  async-profiler reads "event=a,b" as one event and one
 * option.  wall, alloc and lock are also options, but the others are lost unless they come first.
 */
CREATE FUNCTION _profilex.task_event_order() RETURNS text[]
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN ARRAY['CPU', 'CTIMER', 'ITIMER', 'WALL', 'ALLOC', 'LOCK'];
COMMENT ON FUNCTION _profilex.task_event_order IS 'the events that a task can record';

CREATE FUNCTION _profilex.agent_arguments(events text[], exec_args text) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN 'event='
		|| (SELECT string_agg(lower(e COLLATE "C"), ','
				ORDER BY array_position(_profilex.task_event_order(), e))
			FROM unnest(events) e)
		|| coalesce(',' || nullif(exec_args, ''), '');
COMMENT ON FUNCTION _profilex.agent_arguments IS 'the ExecArgs of the command to an agent';

/*
 * Only options that tune a JFR recording.  The others write files or open ports on the profiled
 * host, change the action or the output format, or, as interval=0 does, fail without a report.
 */
CREATE FUNCTION _profilex.is_allowed_option(option text) RETURNS boolean
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN option COLLATE "C" ~ '(?x) ^(
		  live | threads | sched | total | nobatch | allkernel | alluser
		| (interval | chunksize | chunktime) = [1-9][0-9]{0,11} ([num]?s | [kmgKMG][bB]? | [bB])?
		| (alloc | lock | wall)           (= [0-9]{1,12}       ([num]?s | [kmgKMG][bB]? | [bB])?)?
		| jstackdepth = [1-9][0-9]{0,3}
		| cstack = (fp | dwarf | lbr | vm | no)
		| clock = (tsc | monotonic)
		)$';
COMMENT ON FUNCTION _profilex.is_allowed_option IS
	'whether an option of async-profiler may be sent to an agent';

/*
 * What an amount may be.  One that is too small takes samples faster than the JVM can run between
 * them: with interval=10, ten nanoseconds, it never runs again.  One that is too large overflows.
 * A unit is known by its first letter, and one that an option lacks fails without a report.
 */
CREATE FUNCTION _profilex.option_limits()
	RETURNS TABLE (name text, lowest text, highest text, bare_unit text, factors jsonb)
	LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 6
BEGIN ATOMIC
	SELECT o.name, o.lowest, o.highest, u.name, u.factors
	FROM (VALUES
		('interval', '100us', '3600s', 'nanoseconds'),
		('wall', '100us', '3600s', 'nanoseconds'),
		('lock', '0', '3600s', 'nanoseconds'),
		('alloc', '1k', '1g', 'bytes'),
		('chunksize', '256k', '1024g', 'bytes'),
		('chunktime', '5s', '86400s', 'seconds')) o (name, lowest, highest, unit)
	JOIN (VALUES
		('nanoseconds', '{"": 1, "n": 1, "u": 1e3, "m": 1e6, "s": 1e9}'::jsonb),
		('bytes', '{"": 1, "b": 1, "k": 1024, "m": 1048576, "g": 1073741824}'),
		('seconds', '{"": 1, "s": 1, "m": 60}')) u (name, factors) ON u.name = o.unit;
END;
COMMENT ON FUNCTION _profilex.option_limits IS 'the range of each option that takes an amount';

CREATE FUNCTION _profilex.option_amount(value text, factors jsonb) RETURNS numeric
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN substring(value COLLATE "C" FROM '^[0-9]+')::numeric
		* (factors -> lower(left(ltrim(value, '0123456789'), 1) COLLATE "C"))::numeric;
COMMENT ON FUNCTION _profilex.option_amount IS
	'a number times the factor of its unit; NULL if that has none';

-- No amount, or 0, asks for the profiler's default.
CREATE FUNCTION _profilex.amount_problem(option text) RETURNS text
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
	SELECT format('option %L must be from %s to %s; a bare number is in %s',
		option, l.lowest, l.highest, l.bare_unit)
	FROM _profilex.option_limits() l, split_part(option, '=', 2) AS value,
		_profilex.option_amount(value, l.factors) AS amount
	WHERE l.name = split_part(option, '=', 1) AND value <> ''
		AND (amount = 0 OR amount BETWEEN _profilex.option_amount(l.lowest, l.factors)
			AND _profilex.option_amount(l.highest, l.factors)) IS NOT TRUE;
END;
COMMENT ON FUNCTION _profilex.amount_problem IS
	'why the amount of an allowed option could do harm; NULL if it cannot';

-- With these pairs async-profiler refuses to start, and the agent reports nothing.
CREATE FUNCTION _profilex.option_conflict(option text, events text[]) RETURNS text
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN CASE
		WHEN split_part(option, '=', 1) = 'wall'
			AND 'WALL' = ANY (events) AND NOT events && '{CPU,CTIMER,ITIMER}'
			THEN 'without CPU, CTIMER or ITIMER, the option for WALL is interval, and not wall'
		WHEN option = 'cstack=lbr' AND NOT 'CPU' = ANY (events)
			THEN 'cstack=lbr needs the event CPU'
	END;
COMMENT ON FUNCTION _profilex.option_conflict IS
	'why an allowed option cannot go with these events; NULL if it can';

-- The first four checks have the order and the words of SkyWalking's own server.
CREATE FUNCTION profilex.task_problem(
	service text, instances text[], duration int, events text[], exec_args text)
	RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN coalesce(
		_profilex.name_problem('service', nullif(service, '')),
		CASE
			WHEN duration IS NULL THEN 'duration cannot be null'
			WHEN duration <= 0 THEN 'duration cannot be negative'
			WHEN coalesce(cardinality(events), 0) = 0 THEN 'events cannot be empty'
			WHEN coalesce(cardinality(instances), 0) = 0 THEN 'serviceInstanceIds cannot be empty'
			WHEN duration > 86400 THEN 'duration cannot be more than 86400 seconds'
			WHEN cardinality(instances) > 10000 THEN 'a task cannot have more than 10000 instances'
			WHEN octet_length(exec_args) > 1024 THEN 'execArgs cannot be longer than 1024 bytes'
			WHEN (SELECT count(*) FROM unnest(events) e WHERE e IN ('CPU', 'CTIMER', 'ITIMER')) > 1
				THEN 'only one of CPU, CTIMER and ITIMER can be recorded at a time'
		END,
		(SELECT min(_profilex.name_problem('instance', i) COLLATE "C") FROM unnest(instances) i),
		(SELECT 'unknown event ' || quote_nullable(left(e, 100))
				|| '; use ' || array_to_string(_profilex.task_event_order(), ', ')
			FROM unnest(events) e
			WHERE array_position(_profilex.task_event_order(), e) IS NULL LIMIT 1),
		(SELECT 'option ' || quote_literal(o) || ' is not allowed in execArgs'
			FROM string_to_table(exec_args, ',') o
			WHERE NOT _profilex.is_allowed_option(o) LIMIT 1),
		(SELECT min(_profilex.amount_problem(o)) FROM string_to_table(exec_args, ',') o),
		(SELECT min(_profilex.option_conflict(o, events)) FROM string_to_table(exec_args, ',') o));
COMMENT ON FUNCTION profilex.task_problem IS
	'internal: why a task cannot be created; NULL if it can';

CREATE FUNCTION _profilex.without_repeats(items text[]) RETURNS text[]
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN ARRAY(SELECT item FROM unnest(items COLLATE "C") WITH ORDINALITY AS u (item, place)
		GROUP BY item ORDER BY min(place));
COMMENT ON FUNCTION _profilex.without_repeats IS
	'the first of each equal element, in order';
