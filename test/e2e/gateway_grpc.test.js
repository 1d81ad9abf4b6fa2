// The gRPC listeners: tokens, TLS, limits, bad clients and stopping.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { test } from "node:test";
import {
  Agent, COLLECT, createTask, DRAINED, header, KEEP_ALIVE, logOf, MiB, pieces, POLL,
  PROPERTIES,
} from "./lib/agent.js";
import { eventually, program, withGateway } from "./lib/gateway.js";
import { message } from "./lib/protobuf.js";
import { fixture } from "./lib/store.js";

/** @typedef {import("./lib/gateway.js").Gateway} Gateway */

const ping = message({ 1: "demo", 2: "i1" });
const recording = fixture("cat-three-jvms.jfr");

/** @param {Gateway} gateway @param {number} count */
const untilCallsAre = (gateway, count) =>
  eventually(`${count} calls are open`, async () => await gateway.metric("grpc_calls") === count);

/**
 * A call whose first message promises more than is sent.  Resolves when the gateway has ended it.
 * @param {Gateway} gateway @param {number} promised @param {number} sent
 */
async function sendPartOfMessage(gateway, promised, sent) {
  const session = http2.connect(`http://127.0.0.1:${gateway.ports.grpc}`).on("error", () => {});
  const stream = session.request({
    ":method": "POST", ":path": POLL, "content-type": "application/grpc", "te": "trailers",
    "authentication": gateway.agentToken,
  });
  const body = Buffer.alloc(5 + sent);
  body.writeUInt32BE(promised, 1);
  stream.on("error", () => {}).resume().write(body);
  await new Promise((resolve) => stream.on("response", resolve).on("close", resolve));
  session.destroy();
}

test("every method wants a token, with or without TLS", () =>
  withGateway({}, async (gateway, store) => {
    const { agentToken, userToken } = gateway;
    const taskId = await createTask(store, ["i1"]);
    const report = message({ 1: message({ 1: "demo", 2: "i1", 3: taskId, 4: 1 }) });
    /** @param {Agent} agent */
    const callAll = async (agent) => new Set(await Promise.all(
      [POLL, COLLECT, PROPERTIES, KEEP_ALIVE, ...DRAINED].map(async (path) =>
        (await agent.call(path, path === COLLECT ? report : ping)).code)));
    /** @type {Record<string, string>[][]} */
    const [bad, good] = [
      [{}, { authentication: "" }, { authentication: agentToken.slice(0, -1) },
        { authentication: `${agentToken}x` }, { authorization: agentToken },
        { authorization: `Bearer ${"x".repeat(4000)}` },
        { authentication: agentToken, origin: "https://elsewhere.example" }],
      [{ authentication: agentToken }, { authentication: userToken },
        { authorization: `Bearer ${agentToken}` }],
    ];

    for (const tls of [false, true])
      for (const metadata of bad)
        assert.deepEqual(await callAll(new Agent(gateway, { metadata, tls })),
          new Set(["PERMISSION_DENIED"]));
    assert.equal(await store.value("SELECT count(*) FROM profilex.instances"), 0);
    assert.deepEqual(await logOf(store, "i1"), []);
    for (const tls of [false, true])
      for (const metadata of good)
        assert.deepEqual(await callAll(new Agent(gateway, { metadata, tls })), new Set(["OK"]));
  }));

test("with no token set anybody may call, but no second gateway shares the port", () =>
  withGateway({ tokens: [] }, async (gateway) => {
    assert.deepEqual(await new Agent(gateway, { metadata: {} }).commands(POLL, ping), []);
    /** @param {string[]} args */
    const start = (...args) =>
      spawnSync(program, ["--http", "off", ...args], { encoding: "utf8", timeout: 10_000 }).stderr;
    assert.match(start("--grpc", String(gateway.ports.grpc)), /could not serve grpc on port/);
    assert.match(start("--grpc", "off", "--grpc-tls", "0"), /--grpc-tls needs --tls-cert/);
  }));

test("malformed and oversized calls are refused, with codes that leave the channel up", () =>
  withGateway({ args: ["--max-upload", "1", "--max-memory", "16"] }, async (gateway, store) => {
    const agent = new Agent(gateway);
    const taskId = await createTask(store, ["i1"]);
    const first = header(taskId, "i1", 10);
    const garbage = Buffer.from("0aff", "hex");
    /** @type {[string, Buffer[], RegExp][]} */
    const cases = [
      [POLL, [], /without a whole message/],
      [POLL, [garbage], /cannot be decoded/],
      [POLL, [message({ 2: "i1" })], /service cannot be empty/],
      [POLL, [message({ 1: "de\0mo", 2: "i1" })], /invalid byte sequence/],
      [POLL, [Buffer.alloc(20_000)], /larger than the limit of 16384/],
      [PROPERTIES, [Buffer.alloc(MiB + 1)], /larger than the limit of 1048576/],
      [COLLECT, [], /without a whole message/],
      [COLLECT, [garbage], /malformed message/],
      [COLLECT, [message({ 1: garbage })], /cannot be decoded/],
      [COLLECT, [message({ 3: "content" })], /has no metadata/],
      [COLLECT, [header(taskId, "i1", -1)], /is negative/],
      [COLLECT, [first, first], /metadata came twice/],
      [COLLECT, [first, Buffer.alloc(2 * MiB)], /larger than the limit/],
      [COLLECT, [header(taskId, "i1", 2 * MiB), message({ 3: "x" })], /not asked for/],
    ];
    for (const [path, messages, reason] of cases) {
      const { code, details } = await agent.call(path, ...messages);
      assert.match(details, reason);
      assert.equal(code, "INVALID_ARGUMENT", details);
    }
    assert.equal((await agent.call("/no.Such/method", ping)).code, "UNIMPLEMENTED");
    // A new one each time, as grpc-js stops compressing once it has had a reply from libgrpc.
    const gzipping = () =>
      new Agent(gateway, { options: { "grpc.default_compression_algorithm": 2 } });
    assert.deepEqual(await gzipping().commands(POLL, ping), []);
    assert.match((await gzipping().call(POLL, Buffer.alloc(MiB))).details, /exceeds the limit/);
    assert.match((await gzipping().call(COLLECT, ping)).details, /may not be compressed/);

    // Well before --client-timeout, libgrpc's quota ends a message that it is still gathering.
    await sendPartOfMessage(gateway, 1000 * MiB, 64 * MiB);
    await untilCallsAre(gateway, 0);
    assert.doesNotMatch(gateway.log, /too slow/);
    assert.deepEqual(await new Agent(gateway).commands(KEEP_ALIVE, ping), []);
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);
    assert.equal(await gateway.metric("request_memory_bytes"), 0);
  }));

test("slow clients are cut off while others are served", () =>
  withGateway({ args: ["--client-timeout", "3", "--pool-size", "1"] }, async (gateway, store) => {
    const agent = new Agent(gateway);
    const taskId = await createTask(store, ["silent", "trickling"]);
    const silent = await agent.beginUpload(header(taskId, "silent", 1000));
    const trickling = await agent.beginUpload(header(taskId, "trickling", 1000));
    const trickle = setInterval(() => trickling.stream.write(message({ 3: "x" })), 100).unref();
    const others = [agent.open(POLL).ended, agent.open(DRAINED[0]).ended];
    const sockets = ["grpc", "grpc-tls"].map((listener) =>
      once(net.connect(gateway.ports[listener], "127.0.0.1").resume(), "close"));
    const partial = sendPartOfMessage(gateway, 100, 10);

    assert.deepEqual(await agent.commands(POLL, ping), []);
    for (const { code } of await Promise.all([silent.ended, trickling.ended, ...others]))
      assert.equal(code, "DEADLINE_EXCEEDED");
    clearInterval(trickle);
    await Promise.all([...sockets, partial]);
    await untilCallsAre(gateway, 0);
    for (const instance of ["silent", "trickling"])
      assert.match(String(await logOf(store, instance)), /^EXECUTION_TASK_ERROR.* too slow$/);
  }));

test("open calls and their memory are bounded", () =>
  withGateway({ args: ["--max-clients", "8", "--max-upload", "2", "--max-memory", "32"] },
    async (gateway, store) => {
      const agent = new Agent(gateway);
      const taskId = await createTask(store, ["holding", "late"]);
      const content = pieces(Buffer.alloc(2 * MiB));
      const streams = [];
      while (streams.length < 7) {
        const { stream } = await agent.beginUpload(header(taskId, "holding", 2 * MiB));
        const total = streams.push(stream) * 2 * MiB;
        for (const piece of content) stream.write(piece);
        await eventually("it has arrived",
          async () => await gateway.metric("grpc_received_bytes_total") > total);
      }
      assert.equal((await agent.upload(header(taskId, "late", 2 * MiB), content)).code, "INTERNAL");
      assert.match(String(await logOf(store, "late")), /no memory to spare$/);
      await untilCallsAre(gateway, 7);
      assert.deepEqual(await agent.commands(KEEP_ALIVE, ping), []);

      await untilCallsAre(gateway, 7);
      streams.push(agent.open(POLL).stream);
      assert.deepEqual(await agent.call(POLL, ping),
        { code: "INTERNAL", details: "too many calls are open", replies: [] });
      for (const stream of streams) stream.cancel();
      await untilCallsAre(gateway, 0);
      assert.equal(await gateway.metric("request_memory_bytes"), 0);
    }));

test("a queued poll whose client has left takes no task, and an upload waits for room", () =>
  withGateway({ args: ["--pool-size", "1", "--max-queue", "1"] }, async (gateway, store) => {
    const agent = new Agent(gateway);
    const taskId = await createTask(store, ["i1", "i2"]);
    const locker = await store.connect();
    await gateway.request("/healthz");
    await eventually("it is idle", async () => !await gateway.metric('jobs{state="running"}'));
    await locker.query("BEGIN; LOCK profilex.instances");
    const blocked = agent.commands(KEEP_ALIVE, ping);
    await eventually("the worker is busy", () => gateway.metric('jobs{state="running"}'));
    const poll = agent.open(POLL);
    poll.stream.write(ping);
    await eventually("the queue is full", () => gateway.metric('jobs{state="queued"}'));
    poll.stream.cancel();
    const upload = agent.upload(header(taskId, "i2", recording.length), pieces(recording));
    await eventually("it has arrived",
      async () => await gateway.metric("grpc_received_bytes_total") > recording.length);
    assert.equal((await agent.call(POLL, ping)).code, "INTERNAL");

    await locker.end();
    await blocked;
    assert.equal((await upload).code, "OK");
    assert.deepEqual(await logOf(store, "i1"), []);
    assert.deepEqual(await logOf(store, "i2"), ["EXECUTION_FINISHED"]);
  }));

test("a graceful stop lets an upload finish, and then cuts off what is left", () =>
  withGateway({ args: ["--stop-timeout", "5"] }, async (gateway, store) => {
    const agent = new Agent(gateway, { tls: true });
    const taskId = await createTask(store, ["i1", "i2"]);
    const [prompt, stuck] = await Promise.all(["i1", "i2"].map((instance) =>
      agent.beginUpload(header(taskId, instance, recording.length))));
    const stopped = gateway.stop();
    await eventually("it is stopping", () => gateway.log.includes("info stopping"));
    assert.equal((await new Agent(gateway).call(POLL, ping)).code, "UNAVAILABLE");
    prompt.stream.end(pieces(recording)[0]);
    assert.equal((await prompt.ended).code, "OK");
    assert.notEqual((await stuck.ended).code, "OK");
    await stopped;
    assert.deepEqual(await store.rows("SELECT instance FROM profilex.profiles"),
      [{ instance: "i1" }]);
  }));
