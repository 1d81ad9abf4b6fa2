-- The end of every upgrade script.  See before.sql.

DO $$
DECLARE
	rule text;
	kept record;
	call constant text := '_profilex_retired\.(\w+\()';
BEGIN
	PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

	-- A user's view moves on to the routine of the same name, which has only gained at its end.
	FOR rule IN
		SELECT DISTINCT pg_get_ruledef(d.objid) FROM pg_depend d
		JOIN pg_proc f ON (d.refclassid, d.refobjid) = (f.tableoid, f.oid)
		JOIN pg_rewrite r ON (d.classid, d.objid) = (r.tableoid, r.oid)
		JOIN pg_class v ON v.oid = r.ev_class
		WHERE v.relkind <> 'm' AND f.pronamespace = '_profilex_retired'::regnamespace
			AND EXISTS (SELECT FROM pg_proc
				WHERE (pronamespace, proname) = ('profilex'::regnamespace, f.proname))
	LOOP
		EXECUTE regexp_replace(
			regexp_replace(rule, '^CREATE', 'CREATE OR REPLACE'), call, 'profilex.\1', 'g');
	END LOOP;

	/*
	 * A materialized view's query cannot be replaced.  So its function stays, under another name
	 * and outside the extension, where dumps have it, and calls the new one.
	 */
	FOR kept IN
		SELECT f.oid, f.proname, format('%s_%s', f.proname, f.oid) AS new_name,
			(SELECT string_agg('$' || n, ', ') FROM generate_series(1, f.pronargs) n) AS arguments,
			(SELECT string_agg(format('r.%I', a.name), ', ' ORDER BY a.place)
				FROM unnest(f.proargnames, f.proargmodes) WITH ORDINALITY a (name, mode, place)
				WHERE a.mode IN ('o', 't')) AS columns
		FROM pg_proc f
		WHERE f.pronamespace = '_profilex_retired'::regnamespace AND f.prokind = 'f'
			AND EXISTS (SELECT FROM pg_depend d
				WHERE (d.classid, d.refclassid, d.refobjid) = ('pg_rewrite'::regclass, f.tableoid, f.oid))
			AND EXISTS (SELECT FROM pg_proc
				WHERE (pronamespace, proname) = ('profilex'::regnamespace, f.proname))
	LOOP
		EXECUTE format(
			'CREATE OR REPLACE FUNCTION _profilex_retired.%I(%s) RETURNS %s LANGUAGE sql AS %L',
			kept.proname, pg_get_function_arguments(kept.oid), pg_get_function_result(kept.oid),
			format('SELECT %s FROM profilex.%I(%s) r',
				coalesce(kept.columns, 'r'), kept.proname, kept.arguments));
		EXECUTE format('COMMENT ON FUNCTION %s IS %L', kept.oid::regprocedure,
			format('profilex.%s for a materialized view that is older than an upgrade', kept.proname));
		EXECUTE format('ALTER EXTENSION profilex DROP FUNCTION %s', kept.oid::regprocedure);
		EXECUTE format('ALTER FUNCTION %s RENAME TO %I', kept.oid::regprocedure, kept.new_name);
		EXECUTE format('ALTER FUNCTION %s SET SCHEMA profilex', kept.oid::regprocedure);
	END LOOP;

	-- Without CASCADE: whatever else of a user's needs one stops the upgrade, and is named.
	EXECUTE 'DROP ROUTINE ' || (SELECT string_agg(f.oid::regprocedure::text, ', ') FROM pg_proc f
		WHERE f.pronamespace = '_profilex_retired'::regnamespace);
END
$$;

DROP SCHEMA _profilex_retired;
