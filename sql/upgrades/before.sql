/*
 * An upgrade script from OLD is: this file; OLD.sql and those of the later releases; every file of
 * functions, with CREATE OR REPLACE; and after.sql.
 *
 * So a release's file has only what that cannot do: types, and routines that go or whose arguments
 * or columns change.  Those are retired here, and dropped in after.sql, when nothing of the
 * extension needs them any more.
 */

CREATE SCHEMA _profilex_retired;

-- A routine that came after OLD is not there yet, which is no fault.
CREATE FUNCTION _profilex_retired.retire(VARIADIC names text[]) RETURNS void
	LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	routine regprocedure;
BEGIN
	FOR routine IN
		SELECT f.oid FROM pg_proc f
		JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (f.tableoid, f.oid, 'e')
		JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'profilex'
		WHERE format('%s.%s', f.pronamespace::regnamespace, f.proname) = ANY (names)
	LOOP
		EXECUTE format('ALTER ROUTINE %s SET SCHEMA _profilex_retired', routine);
	END LOOP;
END
$$;
