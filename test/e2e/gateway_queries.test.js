// Queries that are slow or abandoned cost the uploads nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lockTable, untilWaiting } from "./lib/activity.js";
import { eventually, withGateway } from "./lib/gateway.js";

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
