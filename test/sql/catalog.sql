\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures

CREATE TEMP VIEW member AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS object FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'profilex');
CREATE TEMP VIEW routine AS
SELECT object, f.* FROM member JOIN pg_proc f ON classid = 'pg_proc'::regclass AND objid = f.oid;

-- The queries below list faults, so they must have something to look at.
SELECT count(*) > 20 AS has_routines FROM routine;

-- Every object has a comment, the store's too.
BEGIN;
SELECT profilex.create_store();
\i uncommented.psql
ROLLBACK;

-- Nothing depends on the search_path: there are no operators, and all else is in the two schemas.
SELECT object AS astray FROM member, pg_identify_object(classid, objid, 0)
WHERE type = 'operator' OR schema NOT IN ('profilex', '_profilex') ORDER BY 1;
SELECT object AS with_open_path FROM routine
WHERE prosecdef AND NOT coalesce(array_to_string(proconfig, ' ') ~ 'search_path=.*pg_temp', false) ORDER BY 1;

-- The internals in the public schema: those that a store names, and the support of the type and aggregates.
SELECT proname FROM routine
WHERE pronamespace = 'profilex'::regnamespace AND (obj_description(oid) LIKE 'internal:%'
	OR proname ~ '^profile_(in|out|recv|send)$|_(step|combine|final|serialize|deserialize)$')
ORDER BY 1;

-- These are immutable and parallel safe.  More arguments and columns may follow the ones promised.
SELECT name AS broken_promise FROM (VALUES
	('parse', '{data,format,started_at,jfr_labels}'::text[], '{}'::text[]),
	('merge', '{profile}', '{}'),
	('merge', '{a,b}', '{}'),
	('compact', '{profile}', '{}'),
	('digest', '{profile}', '{}'),
	('events', '{profile}', '{event,kind,unit,samples,weight,recordings,duration}'),
	('info', '{profile}', '{format,started_at,ended_at,has_samples,complete,lost,metadata}'),
	('stack_elements', '{profile,event,measure,granularity,max_nodes}',
		'{id,parent_id,code_signature,total,self,depth}'),
	('top_functions', '{profile,event,measure,granularity,module}', '{code_signature,self,total}'),
	('slice', '{profile,during,thread,labels}', '{}'),
	('focus', '{profile,pattern,granularity}', '{}'),
	('ignore', '{profile,pattern,granularity}', '{}'),
	('hide', '{profile,pattern,granularity}', '{}'),
	('callees', '{profile,pattern}', '{}'),
	('callers', '{profile,pattern}', '{}'),
	('invert', '{profile}', '{}'),
	('rename_frames', '{profile,regex,replacement}', '{}'),
	('subtract', '{a,b}', '{}'),
	('scale', '{profile,factor}', '{}'),
	('from_stacks', '{stack,weight,event,unit}', '{}'),
	('weight', '{profile,pattern,event,measure,granularity}', '{}'),
	('labels', '{profile,event}', '{key,value,samples,weight}'),
	('timeline', '{profile,bucket,event}', '{bucket_start,samples,weight}'),
	('flamegraph', '{profile,event,measure,title}', '{}'),
	('to_pprof', '{profile,event}', '{}'),
	('to_collapsed', '{profile,event,measure}', '{}'),
	('diff', '{base,target,event,measure,granularity,max_nodes}',
		'{id,parent_id,code_signature,base_total,base_self,total,self,depth}'),
	('diff_functions', '{base,target,event,measure,granularity}',
		'{code_signature,base_self,self,base_total,total,self_change,total_change}'),
	('diff_flamegraph', '{base,target,event,measure,title}', '{}'),
	('distance', '{a,b,event}', '{}'),
	('regressions', '{base,target,event,min_change,fdr}', '{code_signature,basis,base_share,share,q_value}'),
	('stacks', '{profile,event,granularity}', '{stack,samples,weight}'),
	('samples', '{profile,event}', '{sampled_at,thread_id,thread_name,event,samples,weight,stack,labels}'),
	('threads', '{profile,event}', '{thread_id,thread_name,samples,weight}')) v (name, arguments, columns)
WHERE NOT EXISTS (
	SELECT FROM routine
	WHERE proname = name AND provolatile = 'i' AND proparallel = 's'
		AND proargnames[:cardinality(arguments)] = arguments
		AND proargnames[pronargs + 1:pronargs + cardinality(columns)] = columns);

SET search_path = '';
CREATE TYPE pg_temp.profile AS (decoy int);
CREATE TEMP TABLE uploaded (p profilex.profile);
INSERT INTO uploaded SELECT data FROM recording WHERE name = 'wall';
SELECT total FROM profilex.stack_elements((SELECT profilex.merge(p) FROM uploaded)) WHERE id = 0;
