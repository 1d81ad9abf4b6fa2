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
		(SELECT min(_profilex.option_conflict(o, events)) FROM string_to_table(exec_args, ',') o));
COMMENT ON FUNCTION profilex.task_problem IS
	'internal: why a task cannot be created; NULL if it can';

CREATE FUNCTION _profilex.without_repeats(items text[]) RETURNS text[]
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN ARRAY(SELECT item FROM unnest(items COLLATE "C") WITH ORDINALITY AS u (item, place)
		GROUP BY item ORDER BY min(place));
COMMENT ON FUNCTION _profilex.without_repeats IS
	'the first of each equal element, in order';
