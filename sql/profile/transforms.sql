-- From profile to profile.  All but subtract and scale keep the single samples.

CREATE FUNCTION profilex.slice(
	profile profilex.profile,
	during tstzrange DEFAULT NULL,
	thread text DEFAULT NULL,
	labels jsonb DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_slice'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.slice IS
	'the samples that start in a range, on matching threads, with these labels';

CREATE FUNCTION profilex.focus(profile profilex.profile, pattern text, granularity text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_focus'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.focus IS 'the stacks that have a matching frame';

CREATE FUNCTION profilex.ignore(profile profilex.profile, pattern text, granularity text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_ignore'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.ignore IS 'the stacks that have no matching frame';

CREATE FUNCTION profilex.hide(profile profilex.profile, pattern text, granularity text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_hide'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.hide IS 'the same samples, without the matching frames';

CREATE FUNCTION profilex.callees(profile profilex.profile, pattern text, granularity text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_callees'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.callees IS 'the tree below the outermost matching frame';

CREATE FUNCTION profilex.callers(profile profilex.profile, pattern text, granularity text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_callers'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.callers IS 'the tree above the innermost matching frame';

CREATE FUNCTION profilex.invert(profile profilex.profile)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_invert'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.invert IS 'the same samples, with each stack leaf first';

CREATE FUNCTION profilex.only_unit(profile profilex.profile, unit text)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_only_unit'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.only_unit IS
	'the part that has one unit, of a merge whose weights cannot be added';

CREATE FUNCTION profilex.rename_frames(profile profilex.profile, regex text, replacement text)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_rename_frames'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.rename_frames IS 'replaces every match in the names of frames';

CREATE FUNCTION profilex.subtract(a profilex.profile, b profilex.profile)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_subtract'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.subtract IS 'the weights of a less those of b, stack by stack';

CREATE FUNCTION profilex.scale(profile profilex.profile, factor float8)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_scale'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.scale IS 'multiplies the weights, keeping each total exact';
