// What users have built on a release's store survives an upgrade, and a dump and restore.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { OWN_OBJECTS, askOwnObjects } from "./lib/own_objects.js";
import { Release, currentVersion, dump, psql, withDatabase } from "./lib/releases.js";

for (const release of Release.all().filter(({ version }) => version !== currentVersion)) {
  const { version } = release;

  test(`a user's index, policy, trigger and views on ${version} survive`, () =>
    withDatabase(async (store) => {
      release.restore(store, version);
      psql(store, OWN_OBJECTS);
      const before = askOwnObjects(store, "audited");
      assert.match(before, /\na\nCREATE INDEX own_index .*\nt\naudited\npod-2\n$/);
      const backup = dump(store);

      psql(store, "ALTER EXTENSION profilex UPDATE; SELECT profilex.create_store()");
      assert.equal(askOwnObjects(store, "audited"), before, "after an upgrade");
      for (const script of [backup, dump(store)])
        await withDatabase(async (restored) => {
          psql(restored, `${script}; SELECT profilex.create_store()`);
          assert.equal(askOwnObjects(restored, "audited"), before, "after a restore");
        });
    }));
}

const first = new Release("0.1.0");

test("a store of 0.1.0 is packed, once no view of a user's prevents it", () =>
  withDatabase(async (store) => {
    const digests =
      "SELECT profile_id, profilex.digest(profile) FROM profilex.profiles ORDER BY 1";
    first.restore(store, first.version);
    await store.rows(`INSERT INTO profilex.profiles (service, started_at, ended_at, profile)
      SELECT 'copies', started_at, ended_at, profile
      FROM profilex.profiles, generate_series(1, 3);
      CREATE VIEW own AS SELECT profile FROM profilex.profiles;
      CREATE INDEX own_index ON profilex.profiles (profilex.digest(profile))`);
    const before = psql(store, digests);
    psql(store, "ALTER EXTENSION profilex UPDATE");
    for (const call of ["SELECT profilex.create_store()", "CALL profilex.maintain()"]) {
      const { stderr } = spawnSync("psql", ["-Xc", call, store.database], { encoding: "utf8" });
      assert.match(stderr, /not packed.*\n.* index profilex.own_index, view public.own\./, call);
    }

    psql(store, `DROP VIEW own; DROP INDEX profilex.own_index; SELECT profilex.create_store();
      CREATE INDEX own_index ON profilex.profiles (profilex.digest(profile));
      CALL profilex.maintain()`);
    assert.equal(psql(store, `SELECT count(*) > 0 AND bool_and(_profilex.dictionary_of(profile)
      IS NOT NULL) FROM profilex.profiles WHERE service = 'copies'
      AND length(profile::bytea) > 2000`), "t\n");
    assert.equal(psql(store, digests), before);
  }));

test("a store of 0.1.0 says what to run, until that has been done", () =>
  withDatabase(async (store) => {
    first.restore(store);
    for (const call of ["service_profile('shop')", "ingest('a 1', 'shop')", "check_ready()"])
      await assert.rejects(store.rows(`SELECT profilex.${call}`),
        { code: "55000", hint: /SELECT profilex\.create_store\(\)/ }, call);
  }));

test("an upgrade from 0.1.0 drops nothing of a user's that it cannot move on", () =>
  withDatabase(async (store) => {
    first.restore(store, first.version);
    await store.rows(`CREATE VIEW own AS SELECT profilex.hash_bytes('');
      CREATE MATERIALIZED VIEW kept AS SELECT * FROM profilex.regressions(NULL, NULL)
      WITH NO DATA`);
    await assert.rejects(store.rows("ALTER EXTENSION profilex UPDATE"), ({ code, detail }) =>
      code === "2BP01" && /view \S*own depends/.test(detail) && /view \S*kept dep/.test(detail));
  }));

test("a store of a later release is refused", () =>
  withDatabase(async (store) => {
    await store.rows(`CREATE EXTENSION profilex; SELECT profilex.create_store();
      CREATE OR REPLACE VIEW profilex.store_version (step) AS VALUES (100000)`);
    for (const call of ["list_services()", "create_store()"])
      await assert.rejects(store.rows(`SELECT profilex.${call}`), /from a later release/, call);
  }));
