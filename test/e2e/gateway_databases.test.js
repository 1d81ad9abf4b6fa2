// The database as it is really run: behind a pooler, with a standby, and on a disk that fills.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lockTable, untilWaiting } from "./lib/activity.js";
import { eventually, Gateway } from "./lib/gateway.js";
import { withPooler } from "./lib/pooler.js";
import { cannotMount, Server } from "./lib/server.js";
import { Store } from "./lib/store.js";

/** @import { Settings } from "./lib/gateway.js" */

const COUNT = "SELECT count(*) FROM profilex.profiles";

/**
 * @param {Store} store @param {string} conninfo @param {Settings} settings
 * @param {(gateway: Gateway) => Promise<void>} work
 */
async function through(store, conninfo, { args = [], ...settings }, work) {
  const target = ["-d", `dbname=${store.database} ${conninfo}`];
  const gateway = await new Gateway(store, { ...settings, args: [...target, ...args] }).start();
  await work(gateway).finally(() => gateway.close());
}

let uploads = 0;

/** @param {Gateway} gateway */
async function upload(gateway, body = `a ${++uploads}`) {
  return (await gateway.request("/ingest?name=shop&from=1700000000", { body })).status;
}

/** @param {Gateway} gateway */
async function health(gateway) {
  const { status, text } = await gateway.request("/healthz");
  return `${status} ${text.split("\n")[0]}`;
}

test("PgBouncer in transaction mode needs no option, and passes on no setting", async (t) => {
  const store = await Store.create();
  t.after(() => store.drop());
  await store.rows(`ALTER DATABASE ${store.database} SET TimeZone = 'Asia/Tokyo';
    ALTER DATABASE ${store.database} SET statement_timeout = '5min'`);
  await withPooler(2, (folder) => through(store, `host=${folder}`,
    { args: ["--maintain-every", "0.2"] }, async (gateway) => {
      const statuses = await Promise.all(Array.from({ length: 40 }, () => upload(gateway)));
      assert.deepEqual(new Set(statuses), new Set([200]));
      assert.equal(await upload(gateway, "a 1\n".repeat(1 << 19)), 200);
      assert.equal(await store.value(COUNT), 41);
      assert.equal(await health(gateway), "200 ok");
      assert.match((await gateway.request("/api/span?service=shop")).text, /22:13:20\+00/);
      await eventually("it is rolled up",
        () => store.value("SELECT count(*) FROM profilex.rollups"));

      const neighbour = new Store(store.database, folder);
      const sql = "SELECT current_setting('statement_timeout') || current_setting('TimeZone')";
      assert.equal(await neighbour.value(sql), "5minAsia/Tokyo");
    }));
});

// The server would print this zone as IST, and read that as Israel's.
test("an upload is known as new or as a repeat, however the database prints times", async (t) => {
  const store = await Store.create();
  t.after(() => store.drop());
  await store.rows(`ALTER DATABASE ${store.database} SET TimeZone = 'Asia/Kolkata';
    ALTER DATABASE ${store.database} SET DateStyle = 'SQL, DMY'`);
  await through(store, "", {}, async (gateway) => {
    for (const isNew of [true, false]) {
      const { text } = await gateway.request("/api/upload?service=shop", { body: "a 1" });
      assert.equal(JSON.parse(text).is_new, isNew, text);
    }
  });
});

test("a timeout and a cancel reach the server through PgBouncer", async (t) => {
  const store = await Store.create();
  t.after(() => store.drop());
  await withPooler(4, async (folder) => {
    const blocker = await lockTable(store, "rollups");
    await through(store, `host=${folder}`, {}, async (gateway) => {
      const leaving = new AbortController();
      const query = gateway.request("/api/flame?service=shop", { signal: leaving.signal });
      await untilWaiting(store, 1, "flame_data");
      leaving.abort();
      await Promise.all([assert.rejects(query), untilWaiting(store, 0, "flame_data")]);
    });
    const args = ["--statement-timeout", "1"];
    await through(store, `host=${folder}`, { args }, async (gateway) =>
      assert.match((await gateway.request("/api/flame?service=shop")).text, /statement timeout/));
    await blocker.end();
  });
});

test("the host that takes writes is found, also after a failover", async (t) => {
  const primary = await Server.create("fsync = off");
  t.after(() => primary.remove());
  const store = await Store.create(primary.folder);
  const standby = await primary.createStandby();
  t.after(() => standby.remove());
  const copy = new Store(store.database, standby.folder);
  const hosts = `host=${primary.folder},${standby.folder}`;
  const one = { args: ["--pool-size", "1"] };

  await through(store, `host=${standby.folder},${primary.folder}`, one, async (gateway) =>
    assert.deepEqual([await upload(gateway), await health(gateway)], [200, "200 ok"]));
  await through(store, `${hosts} target_session_attrs=standby`, one, async (gateway) =>
    assert.deepEqual([await upload(gateway), await health(gateway)], [503, "200 ok"]));

  // One gateway learns of the change from an upload, and the other from its health check.
  await through(store, hosts, one, (uploading) => through(store, hosts, one, async (checking) => {
    await through(store, hosts, one, async (early) => {
      for (const gateway of [uploading, checking, early]) assert.equal(await upload(gateway), 200);
      await store.rows("ALTER SYSTEM SET default_transaction_read_only = on");
      await store.rows("SELECT pg_reload_conf()");
      await eventually("it is seen",
        async () => await health(early) === "503 the database is read-only");
      assert.equal(await upload(early), 503);
      assert.equal((await early.request("/api/flame?service=shop")).status, 200);

      await eventually("it is copied", async () => await copy.value(COUNT) === 4);
      await standby.promote();
      assert.equal(await upload(early), 200);
    });
    assert.equal(await upload(uploading), 200);
    assert.equal(await health(checking), "200 ok");
    assert.deepEqual([await store.value(COUNT), await copy.value(COUNT)], [4, 6]);
  }));
});

test("/healthz tells of a full disk, and of its end, with no upload", { skip: cannotMount() },
  async (t) => {
    const server = await Server.create("fsync = off");
    t.after(() => server.remove());
    const disk = await server.addSmallDisk(24);
    const admin = new Store("postgres", server.folder);
    await admin.rows(`CREATE TABLESPACE small LOCATION '${disk}'`);
    await admin.rows("CREATE DATABASE profiles TABLESPACE small STRATEGY file_copy");
    const store = new Store("profiles", server.folder);
    await store.rows("CREATE EXTENSION profilex; SELECT profilex.create_store()");
    const fill = (/** @type {number} */ kB) => admin.rows(
      `COPY (SELECT repeat('x', 1023) FROM generate_series(1, ${kB})) TO '${disk}/filler'`);

    await through(store, `host=${server.folder}`, {}, async (gateway) => {
      assert.equal(await health(gateway), "200 ok");
      await assert.rejects(fill(30_000), /No space left/);
      assert.equal(await health(gateway), "503 the database's disk is full");
      assert.equal(await upload(gateway), 503);
      assert.equal((await gateway.request("/api/services")).status, 200);
      await fill(0);
      await eventually("it is well again", async () => await health(gateway) === "200 ok");
      assert.equal(await upload(gateway), 200);
    });
  });
