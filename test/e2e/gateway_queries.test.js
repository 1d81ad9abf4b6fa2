// Queries that are slow or abandoned cost the uploads nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lockTable, untilWaiting } from "./lib/activity.js";
import { eventually, withGateway } from "./lib/gateway.js";
import { connect } from "./lib/querier.js";

const FLAME = "/api/flame?service=shop";
const TASKS = "/api/tasks?service=shop";
const UPLOAD = "/ingest?name=shop";

test("queries fill neither the workers nor the queue of uploads and /healthz", () =>
  withGateway({ args: ["--max-queue", "6"] }, async (gateway, store) => {
    const blocker = await lockTable(store, "tasks");
    const queries = Array.from({ length: 10 }, () => gateway.request(TASKS));
    await untilWaiting(store, 4, "list_tasks");
    await eventually("six wait", async () => await gateway.metric('jobs{state="queued"}') === 6);
    assert.equal((await gateway.request(TASKS)).status, 503);
    for (const path of [UPLOAD, "/api/upload?service=shop"])
      assert.equal((await gateway.request(path, { body: "a 1" })).status, 200);
    assert.equal((await gateway.request("/healthz")).status, 200);
    await blocker.end();
    for (const query of queries) assert.equal((await query).status, 200);
  }));

for (const protocol of ["connect", "grpc"])
  test(`uploads go on while 20 LabelValues are stuck, over ${protocol}`, () =>
    withGateway({}, async (gateway, store) => {
      const call = connect(gateway, protocol);
      const names = Array.from({ length: 20 }, (_, n) => `label${n}`);
      const path = `${UPLOAD}{${names.map((name) => `${name}=${name}`)}}`;
      assert.equal((await gateway.request(path, { body: "a 1" })).status, 200);
      const blocker = await lockTable(store, "source_labels");
      const menus = names.map((name) => call("LabelValues", { name }));
      await untilWaiting(store, 4, "select_labels");
      await eventually("16 wait", async () => await gateway.metric('jobs{state="queued"}') === 16);
      for (const count of [2, 3, 4])
        assert.equal((await gateway.request(path, { body: `a ${count}` })).status, 200);
      assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 4);
      await blocker.end();
      assert.deepEqual(await Promise.all(menus), names.map((name) => ({ names: [name] })));
    }));

test("LabelValues take turns, and one that is stuck holds up no other", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    await gateway.request(UPLOAD, { body: "a 1" });
    const blocker = await lockTable(store, "source_labels");
    const since = await store.value("SELECT clock_timestamp()::text");
    const stuck = [1, 2, 3].map(() => call("LabelValues", { name: "service_name" }));
    await untilWaiting(store, 3, "select_labels");

    // A busy machine only makes this longer.
    assert.ok(await store.value(`SELECT max(query_start) >= $1::timestamptz + '200 ms'
      FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
      [since]));
    await assert.rejects(call("LabelValues", {}), /names no label/);
    await blocker.end();
    for (const menu of stuck) assert.deepEqual(await menu, { names: ["shop"] });
  }));

test("a query whose client has gone is cancelled, or is never started", () =>
  withGateway({}, async (gateway, store) => {
    const blocker = await lockTable(store, "rollups");
    const leaving = new AbortController();
    const queries = Promise.allSettled(
      Array.from({ length: 8 }, () => gateway.request(FLAME, { signal: leaving.signal })));
    await untilWaiting(store, 4, "flame_data");
    await eventually("four wait", async () => await gateway.metric('jobs{state="queued"}') === 4);
    leaving.abort();
    await queries;
    await eventually("all have ended", async () =>
      await gateway.metric('requests_total{route="GET /api/flame",status="499"}') === 8, 30_000);
    await untilWaiting(store, 0, "flame_data");
    await blocker.end();
    assert.equal((await gateway.request(FLAME)).status, 200);
  }));

test("an upload whose client has gone is stored all the same", () =>
  withGateway({}, async (gateway, store) => {
    const blocker = await lockTable(store);
    const leaving = new AbortController();
    const { signal } = leaving;
    const upload = assert.rejects(gateway.request(UPLOAD, { body: "a 1", signal }));
    await untilWaiting(store, 1, "ingest");
    // The query came later, so by its end the gateway has seen both clients go.
    const query = assert.rejects(gateway.request(FLAME, { signal }));
    await untilWaiting(store, 1, "flame_data");
    leaving.abort();
    await Promise.all([upload, query, untilWaiting(store, 0, "flame_data")]);
    await blocker.end();
    await eventually("it is stored", () => store.value("SELECT count(*) FROM profilex.profiles"));
  }));
