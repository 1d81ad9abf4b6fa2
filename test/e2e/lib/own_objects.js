// What a user might have built on a release's store.

import { READER, psql } from "./releases.js";

/** @import { Store } from "./store.js" */

export const OWN_OBJECTS = `
  SET search_path = public, profilex;
  CREATE INDEX own_index ON profiles (instance, received_at);
  CREATE POLICY own_policy ON profiles AS RESTRICTIVE TO ${READER} USING (instance <> 'pod-1');
  CREATE TABLE audit (service text);
  CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO public.audit VALUES (NEW.service); RETURN NULL; END';
  CREATE TRIGGER own_trigger AFTER INSERT ON profiles FOR EACH ROW EXECUTE FUNCTION audit();
  CREATE VIEW own_rows AS SELECT * FROM profiles;
  CREATE VIEW own_events AS SELECT p.profile_id, e.* FROM profiles p, events(p.profile) e;
  CREATE VIEW own_merge AS SELECT digest(service_profile('shop'));
  CREATE VIEW own_tree AS SELECT * FROM stack_elements(service_profile('expired'));
  CREATE VIEW own_runs AS SELECT array_agg(parse(format('a %s\nb 9000', 1000 + i)::bytea)) AS base,
    array_agg(parse(format('a %s\nb 9000', 2000 + i)::bytea)) AS target FROM generate_series(1,9) i;
  CREATE VIEW own_gate AS SELECT r.* FROM own_runs, regressions(base, target) r;
  CREATE MATERIALIZED VIEW own_kept AS SELECT e.* FROM profiles p, events(p.profile) e`;

/** @param {Store} store @param {string} service one that it takes uploads of */
export const askOwnObjects = (store, service) => psql(store, `
  SELECT service, profile_id, profilex.digest(profile) FROM own_rows ORDER BY 1, 2;
  SELECT * FROM own_events ORDER BY 1, 2;
  REFRESH MATERIALIZED VIEW own_kept;
  SELECT count(*) FROM own_kept;
  TABLE own_merge;
  TABLE own_tree;
  SELECT DISTINCT code_signature FROM own_gate WHERE code_signature <> 'all';
  SELECT pg_get_indexdef('profilex.own_index'::regclass);
  BEGIN;
  SELECT profilex.ingest('main;new 1', '${service}') IS NOT NULL;
  TABLE audit;
  SET LOCAL ROLE ${READER};
  SELECT DISTINCT instance FROM profilex.profiles;
  ROLLBACK`);
