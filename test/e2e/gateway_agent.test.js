// SkyWalking's Java agent, played by a stock gRPC client.  What is in hex is as the agent sent it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import {
  Agent, COLLECT, createTask, DRAINED, header, KEEP_ALIVE, logOf, MiB, pieces, POLL,
  PROPERTIES, runTask,
} from "./lib/agent.js";
import { eventually, withGateway } from "./lib/gateway.js";
import { analyze, weightsByPath } from "./lib/graphql.js";
import { joinCopies } from "./lib/jfr.js";
import { message } from "./lib/protobuf.js";
import { fixture } from "./lib/store.js";

/** @param {string} text */
const hex = (text) => Buffer.from(text, "hex");

const firstPoll = hex("0a0464656d6f1202693118ffffffffffffffffff01");
const nextPoll = hex("0a0464656d6f1202693118da8c9bdeaa34");
const uploadOf48100 = hex(
  "0a280a0464656d6f120269311a18313739383137383236303537305f5a47567462773d3d2e3128e4f702");
const errorReport = hex("0a310a0464656d6f120269311a18313739383137383435313530355f5a4756746277" +
  "3d3d2e31200128ffffffffffffffffff0112024f4b");

const recording = fixture("cat-three-jvms.jfr");
const accepted = { code: "OK", details: "", replies: [""] };

/** @param {import("./lib/store.js").Store} store @param {number} createTime */
function insertTask(store, createTime) {
  return store.rows(`INSERT INTO profilex.tasks (service, task_id, instances, created_at, duration,
    events) VALUES ('demo', $1, '{i1}', $2, 60, '{CPU}')`,
  [`${createTime}_ZGVtbw==.1`, new Date(createTime)]);
}

test("a poll registers the instance, and gets its task once", () =>
  withGateway({}, async (gateway, store) => {
    const agent = new Agent(gateway);
    assert.deepEqual(await agent.commands(POLL, firstPoll), []);
    assert.deepEqual(await agent.commands(POLL, nextPoll), []);
    assert.deepEqual(await store.rows("SELECT service, instance FROM profilex.instances"),
      [{ service: "demo", instance: "i1" }]);

    const taskId = await store.value(`SELECT task_id
      FROM profilex.create_task('demo', '{i1,i2}', 45, '{ALLOC,CPU}', 'alloc=256k')`);
    const createTime = parseInt(taskId);
    const [{ SerialNumber, ...command }, ...others] = await agent.commands(POLL, firstPoll);
    assert.deepEqual([command, ...others], [{
      name: "AsyncProfilerTaskQuery", TaskId: taskId, Duration: "45",
      ExecArgs: "event=cpu,alloc,alloc=256k", CreateTime: String(createTime),
    }]);
    assert.match(SerialNumber, /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
    assert.deepEqual(await agent.commands(POLL, firstPoll), []);
    assert.deepEqual(await logOf(store, "i1"), ["NOTIFIED"]);

    /** @param {number} last */
    const pollOther = (last) => agent.commands(POLL, message({ 1: "demo", 2: "i2", 3: last }));
    assert.deepEqual(await pollOther(createTime), []);
    const [second] = await pollOther(createTime - 1);
    assert.equal(second.TaskId, taskId);
    assert.notEqual(second.SerialNumber, SerialNumber);
  }));

test("the agent's own bytes: an upload and an error report", () =>
  withGateway({}, async (gateway, store) => {
    const agent = new Agent(gateway);
    const whole = Buffer.from("a;b 10000\n".repeat(4810));
    assert.deepEqual(header("1798178260570_ZGVtbw==.1", "i1", 48100), uploadOf48100);
    await insertTask(store, 1798178260570);
    await insertTask(store, 1798178451505);

    assert.deepEqual(await agent.call(COLLECT, errorReport), { ...accepted, replies: [] });
    assert.deepEqual((await agent.upload(uploadOf48100, pieces(whole.subarray(10)))).replies, [""]);
    assert.deepEqual(await agent.upload(uploadOf48100, pieces(whole)), accepted);
    assert.deepEqual(await logOf(store, "i1"), [
      "EXECUTION_TASK_ERROR: OK",
      "EXECUTION_TASK_ERROR: the upload ended after 48090 of 48100 bytes",
      "EXECUTION_FINISHED",
    ]);
  }));

test("each way in which an upload ends leaves its log", (t) =>
  withGateway({ args: ["--max-upload", "6"] }, async (gateway, store) => {
    const agent = new Agent(gateway);
    const large = Buffer.concat(Array(45).fill(recording));
    const instances = Array.from({ length: 20 }, (_, i) => `i${i}`);
    const taskId = await createTask(store, instances);
    /** @param {string} instance */
    const originalOf = (instance) =>
      store.value("SELECT original FROM profilex.profiles WHERE instance = $1", [instance]);
    /** @param {string} name @param {(instance: string) => Promise<void>} work */
    const ending = (name, work) => t.test(name, () => work(String(instances.pop())));

    for (const [name, size] of Object.entries({ "1 MiB messages": MiB, "one message": 6 * MiB }))
      await ending(`a recording of 5 MiB in ${name}`, async (instance) => {
        const first = header(taskId, instance, large.length);
        assert.deepEqual(await agent.upload(first, pieces(large, size)), accepted);
        assert.deepEqual(await logOf(store, instance), ["EXECUTION_FINISHED"]);
        assert.equal(await originalOf(instance), null);
        assert.ok(await store.value(`
          SELECT profilex.digest(profile) = profilex.digest(profilex.parse($2))
          FROM profilex.profiles WHERE instance = $1`, [instance, large]));
      });

    await ending("an oversized file", async (instance) => {
      assert.deepEqual(await agent.upload(header(taskId, instance, 6 * MiB + 1), []),
        { ...accepted, replies: ["0802"] });
      assert.deepEqual(await logOf(store, instance), ["JFR_UPLOAD_FILE_TOO_LARGE_ERROR: " +
        "the recording has 6291457 bytes, and the gateway's --max-upload is 6291456"]);
    });

    await ending("a short upload, announced at the limit", async (instance) => {
      const { code, replies } =
        await agent.upload(header(taskId, instance, 6 * MiB), pieces(recording));
      assert.deepEqual([code, replies], ["INVALID_ARGUMENT", [""]]);
      assert.deepEqual(await logOf(store, instance),
        ["EXECUTION_TASK_ERROR: the upload ended after 116545 of 6291456 bytes"]);
      assert.equal(await originalOf(instance), undefined);
    });

    await ending("a dropped stream", async (instance) => {
      const before = await gateway.metric("grpc_received_bytes_total");
      const { stream } = await agent.beginUpload(header(taskId, instance, large.length));
      stream.write(pieces(large)[0]);
      await eventually("the piece has arrived",
        async () => await gateway.metric("grpc_received_bytes_total") > before + MiB);
      stream.cancel();
      await eventually("it is logged", async () => (await logOf(store, instance)).length);
      assert.deepEqual(await logOf(store, instance),
        [`EXECUTION_TASK_ERROR: the upload ended after ${MiB} of ${large.length} bytes`]);
      assert.equal(await originalOf(instance), undefined);
    });

    await ending("more than was announced", async (instance) => {
      const { code } = await agent.upload(header(taskId, instance, recording.length),
        [...pieces(recording), message({ 3: "x" })]);
      assert.equal(code, "INVALID_ARGUMENT");
      assert.match(String(await logOf(store, instance)), /^EXECUTION_TASK_ERROR.*more came than/);
      assert.equal(await originalOf(instance), undefined);
    });

    for (const [name, data] of Object.entries({ "no": hex(""), "unreadable": hex("464c5200ff") }))
      await ending(`${name} bytes`, async (instance) => {
        assert.deepEqual(await agent.upload(header(taskId, instance, data.length), pieces(data)),
          accepted);
        assert.match(String(await logOf(store, instance)), /^EXECUTION_TASK_ERROR: \w/);
      });

    await ending("an error whose text is long and not UTF-8", async (instance) => {
      const metadata = message({ 1: "demo", 2: instance, 3: taskId, 4: 1, 5: -1 });
      const text = Buffer.concat([hex("6100ff"), Buffer.from("é".repeat(50_000))]);
      assert.equal((await agent.call(COLLECT, message({ 1: metadata, 2: text }))).code, "OK");
      assert.deepEqual(await logOf(store, instance),
        [`EXECUTION_TASK_ERROR: a\ufffd\ufffd${"é".repeat(8189)}`]);
    });

    await ending("a sender that the task does not name", async (instance) => {
      const size = recording.length;
      for (const first of [header("1_ZGVtbw==.1", instance, size), header("", instance, size),
        header(taskId, "stranger", size), header(taskId, instance, size, "other")])
        assert.equal((await agent.upload(first, pieces(recording))).code, "INVALID_ARGUMENT");
      assert.deepEqual(await logOf(store, instance), []);
    });
  }));

test("a task from GraphQL comes back as a tree, to which every message has added", () =>
  withGateway({}, async (gateway) => {
    /** @param {Buffer} data */
    const treeOf = async (data) => weightsByPath(
      await analyze(gateway, await runTask(gateway, "shop::café?", data), "EXECUTION_SAMPLE"));
    const once = await treeOf(recording);
    assert.ok(once.size > 10);
    assert.deepEqual(await treeOf(joinCopies(recording, 25)),
      new Map([...once].map(([path, weight]) => [path, 25 * weight])));
  }));

test("properties are kept, heartbeats noted, and a token in what is sent is blanked", () =>
  withGateway({}, async (gateway, store) => {
    const agent = new Agent(gateway);
    const name = message({ 1: "demo", 2: "i1" });
    const stars = "*".repeat(gateway.agentToken.length);
    const pairs = [["language", "java"], ["ipv4", "10.0.0.1"], ["ipv4", "10.0.0.2"],
      ["namespace", ""], ["OS Name", "a\0\"b"], ["JVM Arguments", `-Dauth=${gateway.agentToken}`]];
    const report = pairs.map(([key, value]) => message({ 3: message({ 1: key, 2: value }) }));
    const instance = async () => (await store.rows(
      "SELECT properties, last_seen > first_seen AS was_seen_again FROM profilex.instances"))[0];
    const properties = {
      "language": "java", "ipv4s": "10.0.0.1,10.0.0.2", "namespace": "", "OS Name": "a\ufffd\"b",
      "JVM Arguments": `-Dauth=${stars}`,
    };

    assert.deepEqual(await agent.commands(PROPERTIES, Buffer.concat([name, ...report])), []);
    assert.deepEqual((await instance()).properties, properties);
    assert.deepEqual(await agent.commands(KEEP_ALIVE, name), []);
    assert.deepEqual(await instance(), { properties, was_seen_again: true });

    // A recording has the JVM's arguments too, and is kept if it does not parse.
    const taskId = await createTask(store, ["i1"]);
    const data = gunzipSync(fixture("ap45-jdk21-ctimer-live.jfr.gz"));
    const at = data.indexOf("-agentpath:");
    assert.ok(at > 0);
    data.write("damaged");
    data.write(gateway.agentToken, at);
    await agent.upload(header(taskId, "i1", data.length), pieces(data));
    data.write(stars, at);
    assert.match(String(await logOf(store, "i1")), /^EXECUTION_TASK_ERROR/);
    assert.ok(data.equals(await store.value("SELECT original FROM profilex.profiles")));
  }));

test("the agent's other services are drained quietly, and need no database", () =>
  withGateway({}, async (gateway, store) => {
    const agent = new Agent(gateway);
    await eventually("it has found the store", () => gateway.metric("database_connections"));
    await store.rows("DROP EXTENSION profilex CASCADE");
    const logSize = gateway.log.length;
    for (const path of DRAINED) {
      assert.deepEqual(await agent.commands(path, firstPoll), []);
      assert.deepEqual(await agent.call(path), accepted);
      assert.deepEqual(await agent.call(path, firstPoll, Buffer.alloc(MiB), firstPoll), accepted);
    }
    assert.equal(gateway.log.slice(logSize), "");
    assert.equal(await gateway.metric(`requests_total{route="${DRAINED[0]}",status="200"}`), 3);
  }));
