// Heap dumps and legacy recordings: imported, fetched, parsed and given back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MiB } from "./lib/agent.js";
import { heapDump, MIN, Studio } from "./lib/android.js";
import { Daemon, never, newSession, startSession, STREAM, withDevice } from "./lib/daemon.js";
import { eventually, Gateway, withGateway } from "./lib/gateway.js";
import { fixture, Store } from "./lib/store.js";

/**
 * @typedef {import("./lib/android.js").Message} Message
 * @typedef {import("./lib/daemon.js").Rig} Rig
 */

const SUCCESS = { status: "SUCCESS" };
const recording = fixture("edge-cases.alloc");

/**
 * Waits until the file has a profile or an error.
 * @param {Rig} rig @param {number | string} start
 */
const outcomeOf = ({ store }, start) => eventually(`file ${start} is done`, async () =>
  (await store.rows(`SELECT service, error,
      (SELECT json_object_agg(event, weight) FROM profilex.events(profile)) AS weights
    FROM profilex.android_files
    WHERE start_ns = $1 AND (profile IS NOT NULL OR error IS NOT NULL)`, [start]))[0]);

/** @param {number} size of the array in a heapDump */
const parsed = (size, service = "shop") =>
  ({ service, error: null,
    weights: { HEAP_PATHS: size, HEAP_RETAINED: size, HEAP_SHALLOW: size } });

/** @param {Rig} rig @param {Message} session @param {number} start @param {Buffer} [bytes] */
async function dumpOnDevice({ daemon, studio }, session, start, bytes) {
  daemon.now = start;
  await studio.call("TriggerHeapDump", { session });
  daemon.now++;
  daemon.finishDump(session, bytes);
}

/**
 * @param {Studio} studio @param {Message} session
 * @param {number | string} start @param {Buffer} data
 */
function importDump(studio, session, start, data) {
  const info = { start_time: start, end_time: 5000, success: true };
  return studio.call("ImportHeapDump", { session, info, data });
}

test("imported bytes come back unchanged, whether or not they parse", () =>
  withDevice([], async (rig) => {
    const { daemon, studio } = rig;
    const [session, onDevice] = [newSession(99), newSession()];
    const [dump, broken] = [heapDump(5 * MiB), heapDump(100).subarray(0, 90)];
    const info = { start_time: 30, end_time: 40, legacy: true, success: true };

    assert.deepEqual(await importDump(studio, session, 10, heapDump(1)), SUCCESS);
    assert.deepEqual(await importDump(studio, session, 10, dump), SUCCESS);
    assert.deepEqual(await importDump(studio, onDevice, MIN, broken), SUCCESS);
    assert.deepEqual(await importDump(studio, onDevice, 20, Buffer.of()), SUCCESS);
    assert.deepEqual(await studio.call("ImportLegacyAllocations",
      { session, info, data: recording }), SUCCESS);

    assert.ok(dump.equals(await studio.bytes(session, 10) ?? Buffer.of()));
    assert.deepEqual(await studio.bytes(onDevice, MIN), broken);
    assert.deepEqual(await studio.bytes(session, 30), recording);
    for (const id of ["11", "", "-", "10 ", "1\0", "18446744073709551626", "'"])
      assert.equal(await studio.bytes(session, id), undefined);
    assert.equal(await studio.bytes(newSession(98), 10), undefined);
    assert.deepEqual(await studio.read("GetData", session), {
      heap_dump_infos: [{ start_time: 10, end_time: 5000, success: true }],
      allocations_info: [info],
    });

    assert.deepEqual(await outcomeOf(rig, 10), parsed(5 * MiB, "android"));
    assert.deepEqual(Object.keys((await outcomeOf(rig, 30)).weights), ["ALLOCATION"]);
    const { service, error } = await outcomeOf(rig, MIN);
    assert.match(`${service}: ${error}`, /^shop: malformed HPROF.*At byte/);
    assert.deepEqual(daemon.calls, []);
  }));

test("finished files are fetched once, and parsed", () =>
  withDevice([], async (rig) => {
    const { gateway, daemon, studio } = rig;
    const session = await startSession(studio);
    const dump = heapDump(5 * MiB);
    await dumpOnDevice(rig, session, 100, dump);
    await dumpOnDevice(rig, session, 200, Buffer.from("not a dump"));
    await dumpOnDevice(rig, session, 300);
    assert.deepEqual(await outcomeOf(rig, 100), parsed(5 * MiB));
    assert.match((await outcomeOf(rig, 200)).error, /HPROF/);
    assert.ok(dump.equals(await studio.bytes(session, 100) ?? Buffer.of()));
    assert.equal(`${await studio.bytes(session, 200)}`, "not a dump");
    assert.deepEqual(daemon.requests("GetBytes"),
      ["100", "200"].map((id) => ({ stream_id: session.stream_id, id })));

    // This one is ready only after its session, and the gateway too, have stopped.
    await studio.track(session, true, 400, true);
    await studio.track(session, false, 500, true);
    await studio.call("StopMonitoringApp", { session });
    await eventually("it was asked for", () => daemon.requests("GetBytes").length > 2);
    await gateway.stop();
    daemon.files.set("400", recording);
    await gateway.start();
    assert.deepEqual(Object.keys((await outcomeOf(rig, 400)).weights), ["ALLOCATION"]);
    assert.deepEqual(await new Studio(gateway).bytes(session, 400), recording);
    assert.deepEqual(daemon.requests("GetBytes").slice(2).filter(({ id }) => id !== "400"), []);
  }));

test("GetBytes waits for a file that is on its way, but not for a device that is gone", () =>
  withDevice([], async (rig) => {
    const { gateway, daemon, studio } = rig;
    const [session, dump] = [await startSession(studio), heapDump(10)];
    /** @param {number} start */
    const untilAskedFor = async (start) => {
      await dumpOnDevice(rig, session, start, dump);
      await eventually("the fetcher has asked", () =>
        daemon.requests("GetBytes").at(-1)?.id === `${start}`);
    };
    const untilHeld = () => eventually("the call is held, as are the three chores",
      async () => await gateway.metric('jobs{state="held"}') === 1 + 3);

    daemon.overrides.GetBytes = (request) => untilHeld().then(() => daemon.GetBytes(request));
    await untilAskedFor(100);
    assert.deepEqual(await studio.bytes(session, 100), dump);
    assert.equal(daemon.requests("GetBytes").length, 1);

    daemon.overrides.GetBytes = () => untilHeld().then(() => daemon.vanish()).then(never);
    await untilAskedFor(200);
    assert.equal(await studio.bytes(session, 201), undefined);
    assert.equal(await studio.bytes(session, 200), undefined);
  }));

test("a connection that has carried megabytes, either way, is not kept", () =>
  withGateway({ args: ["--pool-size", "1", "--max-upload", "1", "--max-memory", "64"] },
  async (gateway, store) => {
    const [studio, session, large] = [new Studio(gateway), newSession(), Buffer.alloc(3 * MiB)];
    const backend = async () => {
      await studio.read("GetData", session);
      return store.value(`SELECT pid FROM pg_stat_activity WHERE datname = current_database()
        AND application_name = 'profilex-gateway' ORDER BY backend_start DESC`);
    };
    const backends = [await backend()];
    await importDump(studio, session, 1, heapDump(10));
    await studio.bytes(session, 1);
    assert.equal(await backend(), backends[0]);
    assert.deepEqual(await importDump(studio, session, 2, large), SUCCESS);
    backends.push(await backend());
    assert.ok(large.equals(await studio.bytes(session, 2) ?? Buffer.of()));
    backends.push(await backend());
    assert.equal(new Set(backends).size, 3);
  }));

test("a file that is too large or lost is refused with the reason, and blocks no other", () =>
  withDevice(["--max-upload", "1", "--max-memory", "16", "--device-timeout", "2"], async (rig) => {
    const { store, daemon, studio } = rig;
    const session = await startSession(studio);
    await dumpOnDevice(rig, session, 100, heapDump(1));
    daemon.files.clear();
    await dumpOnDevice(rig, session, 200, heapDump(5 * MiB));
    await dumpOnDevice(rig, session, 300, heapDump(3 * MiB));
    assert.deepEqual(await outcomeOf(rig, 300), parsed(3 * MiB));
    assert.match((await outcomeOf(rig, 200)).error, /not be fetched: .*too large.*--max-memory/);
    assert.match((await outcomeOf(rig, 100)).error, /not be fetched: the device does not have/);

    const refusal = /RESOURCE_EXHAUSTED: .*--max-memory/;
    assert.deepEqual(await importDump(studio, session, 400, heapDump(3 * MiB)), SUCCESS);
    await assert.rejects(importDump(studio, session, 500, heapDump(5 * MiB)), refusal);
    const larger = await new Gateway(store).start();
    const elsewhere = newSession(99);
    await importDump(new Studio(larger), elsewhere, 600, heapDump(5 * MiB))
      .finally(() => larger.close());
    await assert.rejects(studio.bytes(elsewhere, 600), refusal);
  }));

test("a parse that times out loses no bytes, and one that was cut short is done again", () =>
  withDevice(["--statement-timeout", "2"], async (rig) => {
    const { gateway, store, studio } = rig;
    const [session, dump] = [newSession(), heapDump(10)];
    await store.rows(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(60); END';
      CREATE TRIGGER stall BEFORE UPDATE ON profilex.android_files FOR EACH ROW
        WHEN (new.start_ns = 100 AND new.profile IS NOT NULL) EXECUTE FUNCTION stall()`);
    assert.deepEqual(await importDump(studio, session, 100, dump), SUCCESS);
    assert.match((await outcomeOf(rig, 100)).error, /could not be parsed: .*statement timeout/);
    assert.deepEqual(await studio.bytes(session, 100), dump);

    await gateway.stop();
    await store.rows("SELECT profilex.import_android_file('shop', $1, 'heap_dump', $2, $3)",
      [session, { start_time: 200 }, dump]);
    await gateway.start();
    assert.deepEqual(await outcomeOf(rig, 200), parsed(10));
  }));

test("a writer's rights are enough for a device, and limit it", async () => {
  const [store, daemon] = [await Store.create(), await new Daemon().appear()];
  const role = store.database;
  await store.rows(`CREATE ROLE ${role} LOGIN`);
  await store.rows("SELECT profilex.grant_access($1, 'writer', '{shop}')", [role]);
  const gateway = new Gateway(store, { args: ["-d", `dbname=${store.database} user=${role}`,
    "--android-device", `${STREAM}=${daemon.port},shop`] });
  try {
    const rig = { gateway, store, daemon, studio: new Studio(await gateway.start()) };
    const [session, dump] = [await startSession(rig.studio), heapDump(10)];
    await dumpOnDevice(rig, session, 100, dump);
    assert.deepEqual(await rig.studio.call("StopMonitoringApp", { session }), SUCCESS);
    assert.deepEqual(await outcomeOf(rig, 100), parsed(10));
    assert.deepEqual(await rig.studio.bytes(session, 100), dump);
    await assert.rejects(importDump(rig.studio, newSession(99), 1, dump), /PERMISSION_DENIED/);
  } finally {
    daemon.vanish();
    await gateway.close().finally(() => store.drop());
    await new Store("postgres").rows(`DROP ROLE ${role}`);
  }
});
