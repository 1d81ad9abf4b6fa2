// A release's coordinator and its shards give the same answers after an upgrade or a restore.

import assert from "node:assert/strict";
import { test } from "node:test";
import { OWN_OBJECTS, askOwnObjects } from "./lib/own_objects.js";
import { Release, ask, currentVersion, dump, psql, withDatabase } from "./lib/releases.js";
import { Store } from "./lib/store.js";

const hasPlproxy = await new Store("postgres").value(
  "SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'plproxy')");
const options = { skip: !hasPlproxy && "this PostgreSQL has no PL/Proxy" };

/** Two copies of the release's store, each with its own services, and with a user's objects. */
function withCluster(release, work) {
  return withDatabase((coordinator) => withDatabase((first) => withDatabase(async (second) => {
    const shards = [first, second];
    for (const shard of shards) release.restore(shard, release.version);
    const list = shards.map(({ database }) => `'host=${process.env.PGHOST} dbname=${database}'`);
    psql(coordinator, `CREATE EXTENSION profilex VERSION '${release.version}';
      SELECT profilex.create_coordinator(ARRAY[${list}], drop_copies => true)`);
    for (const shard of shards) {
      assert.notEqual(psql(shard, "SELECT count(*) FROM profilex.profiles"), "0\n");
      psql(shard, OWN_OBJECTS);
    }
    psql(coordinator, `CREATE VIEW own_tree AS
      SELECT * FROM profilex.stack_elements(profilex.service_profile('expired'))`);
    const askAll = () => [psql(coordinator, "TABLE own_tree"), ...shards.map((shard) =>
      askOwnObjects(shard, psql(shard, "SELECT min(service) FROM profilex.profiles").trim()))];
    const before = askAll();
    await work(coordinator, shards);
    assert.deepEqual(askAll(), before);
  })));
}

async function checkAnswers(release, coordinator) {
  // A coordinator has no tables.
  const answers = release.answers("store.json").filter(({ query }) => !/FROM profiles/.test(query));
  assert.deepEqual(await ask(coordinator, answers), answers);
  psql(coordinator, "CALL profilex.maintain()");
  assert.deepEqual(await ask(coordinator, answers), answers);
}

for (const release of Release.all().filter(({ version }) => version !== currentVersion)) {
  test(`a sharded store of ${release.version} upgrades in place`, options, () =>
    withCluster(release, async (coordinator, shards) => {
      psql(coordinator, "ALTER EXTENSION profilex UPDATE");
      for (const [place, shard] of shards.entries()) {
        assert.throws(() => psql(coordinator, "SELECT profilex.create_store()"),
          new RegExp(`shard ${place} .* (lacks this release|has profilex)`));
        psql(shard, "ALTER EXTENSION profilex UPDATE");
        for (const call of ["list_services()", "service_profile(NULL)", "ingest('a 1', 'shop')"]) {
          assert.throws(() => psql(coordinator, `SELECT profilex.${call}`),
            /coordinator is from another release.*create_store/s);
        }
      }
      psql(coordinator, "SELECT profilex.create_store()");
      await checkAnswers(release, coordinator);
    }));

  test(`a sharded store of ${release.version} is restored`, options, () =>
    withCluster(release, async (coordinator, shards) => {
      for (const store of [coordinator, ...shards]) {
        const backup = dump(store);
        await store.drop();
        await new Store("postgres").rows(`CREATE DATABASE ${store.database}`);
        psql(store, backup);
      }
      psql(coordinator, "SELECT profilex.create_store()");
      await checkAnswers(release, coordinator);
    }));
}
