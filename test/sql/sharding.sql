-- What can be tested of sharding without PL/Proxy.  The rest is in test/t and test/e2e.
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

-- The last column is digits two to eight of what sha256sum prints.
SELECT service, profilex.shard_of(service, 2), profilex.shard_of(service, 4),
	to_hex(profilex.shard_of(service, 1 << 28))
FROM unnest(ARRAY['shop', 'cart', 'é', '', NULL]) service;
SELECT profilex.shard_of('shop', 0);
SELECT profilex.shard_of('shop');
SELECT profilex.is_coordinator();

SELECT _profilex.format_connection_string(options),
	_profilex.parse_connection_string(_profilex.format_connection_string(options)) = options
FROM unnest(ARRAY[
	'host=db1 port = 5433',
	$$ host='a b'dbname=it\'s password='\\ \' user=x' user='' $$,
	'host=a host=b options=-c\ x=y',
	'postgresql://db1/profiles',
	'postgres://me:p%40ss%C3%A9@[::1]:5433/a%20b?sslmode=require&application_name=x',
	'postgresql:///profiles?host=%2Ftmp']) string, _profilex.parse_connection_string(string) options;

-- No error repeats the string.
SELECT _profilex.parse_shards('{}');
SELECT _profilex.parse_shards('{host=a,NULL}');
SELECT _profilex.parse_shards('{""}');
SELECT _profilex.parse_shards('{secret}');
SELECT _profilex.parse_shards('{host=a password=top secret}');
SELECT _profilex.parse_shards($${password='secret}$$);
SELECT _profilex.parse_shards('{"postgresql://a:1,b:2/c"}');
SELECT _profilex.parse_shards('{host=a sslpassword=secret}');
SELECT _profilex.parse_shards('{host=a password=secret, host=b}');
SELECT _profilex.parse_shards('{host=a user=me, host=b user=me dbname=c}');

-- A public function that gets to a table, by itself or through others, routes or else refuses.
CREATE TEMP VIEW routine AS
SELECT f.proname AS name, body,
	f.pronamespace = 'profilex'::regnamespace AND obj_description(f.oid) NOT LIKE 'internal:%' AS is_public,
	body ~ 'profilex_shards[.]|must_route' AS routes, body ~ 'require_(store|insert)[(]' AS refuses,
	body ~ format('(FROM|JOIN|INTO|UPDATE|USING|,)\s+profilex[.](%s)\M',
		(SELECT string_agg(name, '|') FROM _profilex.store_relations())) AS names_table
FROM pg_proc f, coalesce(pg_get_function_sqlbody(f.oid), f.prosrc) body
WHERE f.pronamespace::regnamespace::text ~ '^_?profilex$' AND f.provolatile <> 'i';
CREATE TEMP VIEW unrouted AS
WITH RECURSIVE reached AS (
	SELECT name AS entry, r.* FROM routine r WHERE is_public AND NOT routes
	UNION
	SELECT caller.entry, r.* FROM reached caller
	JOIN routine r ON strpos(caller.body, 'profilex.' || r.name || '(') > 0
	WHERE NOT caller.refuses AND NOT r.routes)
SELECT entry, bool_or(names_table AND NOT refuses) AS is_unguarded FROM reached
WHERE names_table OR refuses GROUP BY entry;

CREATE FUNCTION _profilex.planted_helper() RETURNS void LANGUAGE plpgsql
	AS 'BEGIN PERFORM FROM profilex.tasks; END';
CREATE FUNCTION profilex.planted_fault() RETURNS void RETURN _profilex.planted_helper();
COMMENT ON FUNCTION profilex.planted_fault IS 'the only one that may be listed as unguarded';

SELECT entry, CASE WHEN is_unguarded THEN 'UNGUARDED' ELSE 'refuses' END FROM unrouted ORDER BY 1;
DROP FUNCTION profilex.planted_fault, _profilex.planted_helper;

-- The list of routes has just the functions that are called through a proxy.
SELECT name, is_called, is_listed
FROM (SELECT DISTINCT called[1] AS name, true AS is_called FROM pg_proc,
		regexp_matches(prosrc, '\mprofilex_shards[.](?:remote_)?(\w+)[(]', 'g') called) c
FULL JOIN (SELECT proname::text AS name, true AS is_listed FROM _profilex.routes()
		JOIN pg_proc ON oid = routine) l USING (name)
WHERE (is_called AND is_listed) IS NULL AND name <> 'made_by';
