-- The end of every upgrade script.  See before.sql.

DO $$
DECLARE
	rule text;
	call constant text := '_profilex_retired\.(\w+\()';
BEGIN
	PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

	-- A user's view moves on to the routine of the same name, which has only gained at its end.
	FOR rule IN
		SELECT DISTINCT pg_get_ruledef(d.objid) FROM pg_depend d
		JOIN pg_proc f ON (d.refclassid, d.refobjid) = (f.tableoid, f.oid)
		JOIN pg_rewrite r ON (d.classid, d.objid) = (r.tableoid, r.oid)
		JOIN pg_class v ON v.oid = r.ev_class
		WHERE v.relkind = 'v' AND f.pronamespace = '_profilex_retired'::regnamespace
			AND EXISTS (SELECT FROM pg_proc
				WHERE (pronamespace, proname) = ('profilex'::regnamespace, f.proname))
	LOOP
		EXECUTE regexp_replace(
			regexp_replace(rule, '^CREATE', 'CREATE OR REPLACE'), call, 'profilex.\1', 'g');
	END LOOP;

	-- Without CASCADE: whatever else of a user's needs one stops the upgrade, and is named.
	EXECUTE 'DROP ROUTINE ' || (SELECT string_agg(f.oid::regprocedure::text, ', ') FROM pg_proc f
		WHERE f.pronamespace = '_profilex_retired'::regnamespace);
END
$$;

DROP SCHEMA _profilex_retired;
