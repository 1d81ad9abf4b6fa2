// The gateway calls maintain() unasked, and shows how far behind the store is.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { lockTable, untilWaiting } from "./lib/activity.js";
import { eventually, Gateway, withGateway } from "./lib/gateway.js";
import { Store } from "./lib/store.js";

/** @import { Settings } from "./lib/gateway.js" */

/** @param {Gateway} gateway @param {string} outcome */
const calls = (gateway, outcome) => gateway.metric(`maintain_calls_total{outcome="${outcome}"}`);

/** @param {Store} store */
const untilRolledUp = (store) => eventually("all is rolled up",
  () => store.value("SELECT bool_and(is_rolled_up) FROM profilex.profiles"), 30_000);

/**
 * Three recordings are due, the oldest for three days.  The gateway is not started yet.
 * @param {(store: Store) => Settings} settings
 * @param {(gateway: Gateway, store: Store) => Promise<void>} work
 */
async function withBacklog(settings, work) {
  const store = await Store.create();
  const gateway = new Gateway(store, { maintains: true, ...settings(store) });
  try {
    await store.rows(`SELECT profilex.ingest('a 1'::bytea, 'shop',
      started_at => now() - n * interval '24 hours') FROM generate_series(1, 3) n`);
    await work(gateway, store);
  } finally {
    await gateway.close().finally(() => store.drop());
  }
}

/** Holds up every new rollup, and nothing else. @param {Store} store */
async function blockRollups(store) {
  const blocker = await store.connect();
  await blocker.query(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
    CREATE TRIGGER hold BEFORE INSERT ON profilex.rollups FOR EACH ROW EXECUTE FUNCTION hold();
    SELECT pg_advisory_lock(1)`);
  return blocker;
}

test("it maintains from its start, with no option", () =>
  withBacklog(() => ({}), async (gateway, store) => {
    await gateway.start();
    await untilRolledUp(store);
    await eventually("the call is counted", () => calls(gateway, "done"));
  }));

test("the backlog shows while a call runs, and is gone when it ends", () =>
  withBacklog(() => ({}), async (gateway, store) => {
    await store.rows("UPDATE profilex.profiles SET received_at = started_at");
    const blocker = await blockRollups(store);
    await gateway.start();
    await eventually("it is measured",
      async () => await gateway.metric("backlog_recordings") === 3);
    const { status, text } = await gateway.request("/healthz");
    assert.equal(status, 200);
    const behind = Number(text.match(/^ok\nbacklog: 3 recordings, (\d+) seconds behind\n$/)?.[1]);
    for (const seconds of [behind, await gateway.metric("backlog_seconds")])
      assert.equal(Math.round(seconds / 86400), 3);
    await blocker.end();
    await eventually("it is gone", async () => !await gateway.metric("backlog_recordings"));
    assert.equal(await gateway.metric("backlog_seconds"), 0);
    assert.equal((await gateway.request("/healthz")).text, "ok\n");
  }));

test("a long call outlasts --statement-timeout, and holds no worker", () =>
  withBacklog(() => ({ args: ["--pool-size", "1", "--statement-timeout", "1"] }),
    async (gateway, store) => {
      const blocker = await blockRollups(store);
      await gateway.start();
      await untilWaiting(store, 1, "maintain");
      await sleep(3500); // the timeout, and the grace that a silent server gets
      assert.equal((await gateway.request("/ingest?name=bank", { body: "a 1" })).status, 200);
      await blocker.end();
      await eventually("the call ends", () => calls(gateway, "done"));
      assert.equal(await calls(gateway, "failed"), 0);
    }));

test("a long call outlasts the server's own statement_timeout", () =>
  withBacklog(() => ({}), async (gateway, store) => {
    const blocker = await blockRollups(store);
    await store.rows(`ALTER DATABASE ${store.database} SET statement_timeout = '1s'`);
    await gateway.start();
    await untilWaiting(store, 1, "maintain");
    await sleep(1500);
    await blocker.end();
    await eventually("the call ends", () => calls(gateway, "done"));
    assert.equal(await calls(gateway, "failed"), 0);
    await untilRolledUp(store);
  }));

test("a stop cancels the call, and does not wait for it", () =>
  withBacklog(() => ({ args: ["--stop-timeout", "1000"] }), async (gateway, store) => {
    const blocker = await lockTable(store, "rollups");
    await gateway.start();
    await untilWaiting(store, 1, "maintain");
    await gateway.stop();
    await untilWaiting(store, 0, "maintain");
    assert.doesNotMatch(gateway.log, /warning/);
    await blocker.end();
  }));

test("a role that may not is told of once, and a later grant needs no restart", async () => {
  let role = "";
  await withBacklog(({ database }) => ({
    args: ["-d", `dbname=${database} user=${database}`, "--maintain-every", "0.05"],
  }), async (gateway, store) => {
    role = store.database;
    await store.rows(`CREATE ROLE ${role} LOGIN`);
    await store.rows("SELECT profilex.grant_access($1, 'writer')", [role]);
    await gateway.start();
    await eventually("it has tried", async () => await calls(gateway, "forbidden") >= 3);
    assert.deepEqual(gateway.log.match(/(?<= warning ).*?maintain\(\)/g),
      ["this role may not call maintain()"]);
    await store.rows("SELECT profilex.grant_access($1, 'operator')", [role]);
    await untilRolledUp(store);
  }).finally(() => new Store("postgres").rows(`DROP ROLE ${role}`));
});

test("--maintain-every rolls up what arrives, and goes on after a failure", () =>
  withGateway({ args: ["--maintain-every", "0.01"] }, async (gateway, store) => {
    await store.rows("ALTER TABLE profilex.rollups RENAME TO hidden");
    await eventually("a call fails", () => gateway.log.includes("maintain() did not finish"));
    await store.rows("ALTER TABLE profilex.hidden RENAME TO rollups");
    await gateway.request("/ingest?name=shop&from=1600000000", { body: "a 1" });
    await eventually("there is an hour and a day", async () =>
      (await store.value("SELECT count(*) FROM profilex.rollups")) === 2);
    assert.ok((await gateway.metric('maintain_calls_total{outcome="failed"}')) > 0);
  }));

test("a finding is counted for Prometheus, and not named", () =>
  withBacklog(() => ({}), async (gateway, store) => {
    await store.rows(`SELECT profilex.ingest(
      format(E'a 9000\\nb 9000\\nsecret_function %s', 400 * (1 + n / 6))::bytea, 'secret_service',
      labels => jsonb_build_object('version', (n / 6)::text),
      started_at => now() - (12 - n) * interval '1 minute') FROM generate_series(0, 11) n`);
    await gateway.start();
    await eventually("it is counted", async () => await gateway.metric("recent_findings") === 1);
    assert.doesNotMatch((await gateway.request("/metrics", { token: null })).text, /secret/);
  }));
