// Agents' uploads while the gateway or the database is killed.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  Agent, createTask, header, KEEP_ALIVE, logOf, pieces, POLL,
} from "./lib/agent.js";
import { eventually, Gateway } from "./lib/gateway.js";
import { message } from "./lib/protobuf.js";
import { Server } from "./lib/server.js";
import { fixture, Store } from "./lib/store.js";

const recording = fixture("cat-three-jvms.jfr");
const content = pieces(recording, 16_384);
const ping = message({ 1: "demo", 2: "i1" });

/** @type {Server} */
let server;
before(async () => (server = await Server.create()));
after(() => server.remove());

/** @param {string[]} args @param {(gateway: Gateway, store: Store) => Promise<void>} work */
async function withOwnServer(args, work) {
  const store = await Store.create(server.folder);
  const gateway = new Gateway(store, { args });
  try {
    await work(await gateway.start(), store);
  } finally {
    await gateway.close();
  }
}

/**
 * Has four agents upload before, during and after an accident.  Checks that what was acknowledged
 * is stored, and that what is stored is whole and logged.  Returns how many uploads failed.
 * @param {Gateway} gateway @param {Store} store @param {() => Promise<unknown>} accident
 */
async function uploadThrough(gateway, store, accident) {
  const instances = Array.from({ length: 5000 }, (_, i) => `i${i}`);
  const taskId = await createTask(store, instances);
  /** @type {string[]} */
  const acknowledged = [];
  let failures = 0;
  let isOver = false;
  const agents = Array.from({ length: 4 }, async () => {
    const agent = new Agent(gateway);
    while (!isOver) {
      const instance = String(instances.pop());
      await new Promise((resolve) => agent.client.waitForReady(Date.now() + 30_000, resolve));
      const { code } = await agent.upload(header(taskId, instance, recording.length), content);
      if (code === "OK") acknowledged.push(instance);
      else failures++;
    }
  });
  const untilMoreAreStored = (goal = acknowledged.length + 10) =>
    eventually("uploads are acknowledged", () => acknowledged.length >= goal);
  try {
    await untilMoreAreStored();
    await accident();
    await untilMoreAreStored();
  } finally {
    isOver = true;
    await Promise.all(agents);
  }

  const stored = await store.value(
    "SELECT array_agg(instance ORDER BY instance) FROM profilex.profiles");
  assert.deepEqual(acknowledged.filter((instance) => !stored.includes(instance)), []);
  assert.equal(await store.value(`SELECT bool_and((profilex.digest(profile)
    = profilex.digest(profilex.parse($1))) IS TRUE) FROM profilex.profiles`, [recording]), true);
  assert.deepEqual(await store.value(`SELECT array_agg(instance ORDER BY instance)
    FROM profilex.task_logs WHERE operation_type = 'EXECUTION_FINISHED'`), stored);
  return failures;
}

test("killing the gateway loses no acknowledged upload, and stores no part of one", () =>
  withOwnServer([], async (gateway, store) => {
    const failures =
      await uploadThrough(gateway, store, () => gateway.kill().then(() => gateway.start()));
    assert.ok(failures > 0, "no upload was under way");
  }));

test("a crash of the database loses no upload at all, even one whose agent stopped waiting", () =>
  withOwnServer([], async (gateway, store) => {
    const agent = new Agent(gateway);
    const taskId = await store.value(
      "SELECT task_id FROM profilex.create_task('other', '{hasty}', 60, '{CPU}')");
    const failures = await uploadThrough(gateway, store, async () => {
      await server.crash();
      for (const path of [POLL, KEEP_ALIVE])
        assert.equal((await agent.call(path, ping)).code, "INTERNAL");
      const { code, replies } =
        await agent.upload(header(taskId, "hasty", recording.length, "other"), content, 3000);
      assert.deepEqual([code, replies], ["DEADLINE_EXCEEDED", [""]]);
      await server.start();
      await eventually("it is stored", async () => (await logOf(store, "hasty")).length);
    });
    assert.equal(failures, 0);
    assert.deepEqual(await logOf(store, "hasty"), ["EXECUTION_FINISHED"]);
    assert.deepEqual(await agent.commands(KEEP_ALIVE, ping), []);
  }));

test("the wait for the database ends, with --statement-timeout or with the gateway", async () => {
  /** @type {[string[], boolean][]} */
  const cases = [[["--statement-timeout", "0.5"], false], [["--stop-timeout", "0.1"], true]];
  for (const [args, stops] of cases) {
    const gateway = await new Gateway(new Store("absent", server.folder), { args }).start();
    const upload =
      new Agent(gateway).upload(header("1_ZGVtbw==.1", "i1", recording.length), content);
    await eventually("it has arrived",
      async () => await gateway.metric("grpc_received_bytes_total") > recording.length);
    if (!stops) assert.equal((await upload).code, "INTERNAL");
    await gateway.close();
    assert.notEqual((await upload).code, "OK");
    assert.match(gateway.log, /error \S+collect: 503/);
  }
});
