-- Rows out.  An optional argument that is NULL has its default, so these functions are not STRICT.

CREATE FUNCTION profilex.events(profile profilex.profile)
	RETURNS TABLE (event text, kind text, unit text, samples bigint, weight bigint,
		recordings bigint, duration interval)
	AS 'MODULE_PATHNAME', 'profilex_events'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 3;
COMMENT ON FUNCTION profilex.events IS 'the events of a profile, with their totals';

CREATE FUNCTION profilex.selection(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	compared_with profilex.profile DEFAULT NULL)
	RETURNS TABLE (event text, unit text, samples bigint, total bigint,
		recordings bigint, duration interval, nature text, choice text)
	AS 'MODULE_PATHNAME', 'profilex_selection'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100 ROWS 1;
COMMENT ON FUNCTION profilex.selection IS
	'the events that an event and a measure stand for, and the unit in which results come';

CREATE FUNCTION profilex.info(
	profile profilex.profile,
	OUT format text, OUT started_at timestamptz, OUT ended_at timestamptz,
	OUT has_samples boolean, OUT complete boolean, OUT lost bigint, OUT metadata jsonb)
	AS 'MODULE_PATHNAME', 'profilex_info'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION profilex.info IS 'where a profile came from, and the time that it covers';

CREATE FUNCTION profilex.digest(profile profilex.profile) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_digest'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.digest IS 'a hash that is equal for equal content';

CREATE FUNCTION profilex.stack_elements(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL,
	max_nodes int DEFAULT NULL)
	RETURNS TABLE (id int, parent_id int, code_signature text, total bigint, self bigint, depth int)
	AS 'MODULE_PATHNAME', 'profilex_stack_elements'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION profilex.stack_elements IS 'the flame tree of an event, in depth-first preorder';

CREATE FUNCTION profilex.top_functions(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL,
	module text DEFAULT NULL)
	RETURNS TABLE (code_signature text, self bigint, total bigint)
	AS 'MODULE_PATHNAME', 'profilex_top_functions'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 500;
COMMENT ON FUNCTION profilex.top_functions IS 'self and total weight by function, heaviest self first';

CREATE FUNCTION profilex.stacks(
	profile profilex.profile,
	event text DEFAULT NULL,
	granularity text DEFAULT NULL,
	measure text DEFAULT NULL)
	RETURNS TABLE (stack text[], samples bigint, weight bigint)
	AS 'MODULE_PATHNAME', 'profilex_stacks'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 500;
COMMENT ON FUNCTION profilex.stacks IS 'the distinct stacks of an event, root first';

CREATE FUNCTION profilex.samples(profile profilex.profile, event text DEFAULT NULL)
	RETURNS TABLE (sampled_at timestamptz, thread_id bigint, thread_name text, event text,
		samples bigint, weight bigint, stack text[], labels jsonb)
	AS 'MODULE_PATHNAME', 'profilex_samples'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION profilex.samples IS 'the single samples of an event, in time order';

CREATE FUNCTION profilex.threads(profile profilex.profile, event text DEFAULT NULL)
	RETURNS TABLE (thread_id bigint, thread_name text, samples bigint, weight bigint)
	AS 'MODULE_PATHNAME', 'profilex_threads'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION profilex.threads IS 'the weight of an event by thread, heaviest first';

CREATE FUNCTION profilex.labels(profile profilex.profile, event text DEFAULT NULL)
	RETURNS TABLE (key text, value text, samples bigint, weight bigint)
	AS 'MODULE_PATHNAME', 'profilex_labels'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION profilex.labels IS 'the weight of an event by sample label';

CREATE FUNCTION profilex.timeline(profile profilex.profile, bucket interval, event text DEFAULT NULL)
	RETURNS TABLE (bucket_start timestamptz, samples bigint, weight bigint)
	AS 'MODULE_PATHNAME', 'profilex_timeline'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION profilex.timeline IS 'the weight of an event by interval of time';

CREATE FUNCTION profilex.weight(
	profile profilex.profile,
	pattern text DEFAULT NULL,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL)
	RETURNS bigint
	AS 'MODULE_PATHNAME', 'profilex_weight'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.weight IS 'the weight of the samples with a matching frame, or of all';

CREATE FUNCTION profilex.missing_symbols(
	profile profilex.profile, event text DEFAULT NULL, measure text DEFAULT NULL)
	RETURNS TABLE (module text, build_id text, self bigint, total bigint)
	AS 'MODULE_PATHNAME', 'profilex_missing_symbols'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 5;
COMMENT ON FUNCTION profilex.missing_symbols IS
	'the weight of the frames that are only addresses, for each build of a module';

-- An event may stand for its kind in some recordings of a merge, and not in others.
CREATE FUNCTION profilex.series(profile profilex.profile)
	RETURNS TABLE (event text, kind text, unit text, samples bigint, weight bigint,
		recordings bigint, duration interval, counted_recordings bigint, is_level boolean,
		counts_samples boolean, ns_per_weight bigint)
	AS 'MODULE_PATHNAME', 'profilex_series'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 3;
COMMENT ON FUNCTION profilex.series IS
	'the sums of each series: under its kind if it stands for one, and otherwise under "other"';
