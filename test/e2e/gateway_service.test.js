// The gateway as a service: starting, health, metrics and TLS.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Agent } from "./lib/agent.js";
import { Gateway, listeners, program, withGateway } from "./lib/gateway.js";
import { message } from "./lib/protobuf.js";
import { Store } from "./lib/store.js";

test("/healthz follows the store, over HTTP and HTTPS", () =>
  withGateway({}, async (gateway, store) => {
    for (const tls of [false, true])
      assert.equal((await gateway.request("/healthz", { tls, token: null })).text, "ok\n");
    await store.rows("ALTER TABLE profilex.profiles RENAME TO hidden");
    const { status, text } = await gateway.request("/healthz");
    assert.equal(status, 503);
    assert.match(text, /no profile store/);
  }));

test("so does gRPC's health check, which needs no token", () =>
  withGateway({}, async (gateway, store) => {
    const [SERVING, NOT_SERVING] = ["0801", "0802"];
    const agent = new Agent(gateway, { metadata: {} });
    const check = async (/** @type {string} */ service) => {
      const { code, replies } =
        await agent.call("/grpc.health.v1.Health/Check", message(service ? { 1: service } : {}));
      return [code, ...replies];
    };
    assert.deepEqual(await check(""), ["OK", SERVING]);
    assert.deepEqual(await check("skywalking.v10.AsyncProfilerTask"), ["OK", SERVING]);
    assert.deepEqual(await check("skywalking.v10"), ["NOT_FOUND"]);
    await store.rows("ALTER TABLE profilex.profiles RENAME TO hidden");
    assert.deepEqual(await check(""), ["OK", NOT_SERVING]);
  }));

test("/metrics counts requests by route and status", () =>
  withGateway({}, async (gateway) => {
    await gateway.request("/healthz");
    await gateway.request("/healthz", { method: "HEAD" });
    await gateway.request("/healthz", { method: "DELETE" });
    await gateway.request("/nowhere");
    const expected = {
      'requests_total{route="GET /healthz",status="200"}': 2,
      'requests_total{route="GET /healthz",status="405"}': 1,
      'requests_total{route="unknown",status="404"}': 1,
      'request_duration_seconds_bucket{route="GET /healthz",le="+Inf"}': 3,
      'request_duration_seconds_count{route="GET /healthz"}': 3,
      request_memory_bytes: 0,
    };
    for (const [series, value] of Object.entries(expected))
      assert.equal(await gateway.metric(series), value, series);
  }));

test("the log has one line for each failure, whatever a client sends", () =>
  withGateway({}, async (gateway) => {
    await gateway.request("/ingest?name=a&format=x%0A%1B[2J", { body: "a 1" });
    await gateway.stop();
    assert.match(gateway.log, /warning POST \/ingest: 400 in [\d.]+ s: .*"x\\x0a\\x1b\[2J"/);
    for (const line of gateway.log.trimEnd().split("\n"))
      assert.match(line, /^\d{4}-\d\d-\d\dT[\d:.]{12}Z (info|warning|error) /);
  }));

test("a writer's rights are enough for uploads, and limit them", async () => {
  const store = await Store.create();
  const role = store.database;
  await store.rows(`CREATE ROLE ${role} LOGIN`);
  await store.rows("SELECT profilex.grant_access($1, 'writer', '{shop}')", [role]);
  const gateway = new Gateway(store, { args: ["-d", `dbname=${store.database} user=${role}`] });
  try {
    await gateway.start();
    assert.equal((await gateway.request("/healthz")).status, 200);
    assert.equal((await gateway.request("/ingest?name=shop", { body: "a 1" })).status, 200);
    assert.equal((await gateway.request("/ingest?name=bank", { body: "a 1" })).status, 403);
  } finally {
    await gateway.close().finally(() => store.drop());
    await new Store("postgres").rows(`DROP ROLE ${role}`);
  }
});

test("a bare port is on loopback, and a file may hold several tokens", async () => {
  const gateway = new Gateway(new Store("postgres"), { args: ["--http", "0"] });
  writeFileSync(join(gateway.folder, "agent"), " old/+= \r\n\nnew");
  try {
    await gateway.start();
    assert.match(gateway.log, /listening for http on 127\.0\.0\.1:/);
    assert.deepEqual(gateway.log.match(/\S+(?= is shorter than 16 characters)/g),
      ["--agent-token-file", "--agent-token-file"]);
    for (const [token, status] of Object.entries({ "old/+=": 400, new: 400, old: 401 }))
      assert.equal((await gateway.request("/ingest", { body: "", token })).status, status);
  } finally {
    await gateway.close();
  }
});

test("it refuses to start with a mistake in its settings", () =>
  withGateway({}, async ({ folder, ports, certFile, userToken }) => {
    writeFileSync(join(folder, "empty"), " \n");
    writeFileSync(join(folder, "words"), "two words");
    /** @type {[string, RegExp][]} */
    const mistakes = [
      ["--agent-token-file empty", /has no token/],
      ["--user-token-file empty", /has no token/],
      ["--user-token-file words", /has a space/],
      [`--user-token-file ${userToken}`, /could not read the file/],
      ["--agent-token-file user --user-token-file user", /in both files/],
      ["--https 0", /needs --tls-cert/],
      [`--tls-cert ${certFile}`, /go together/],
      [`--https 0 --tls-cert ${certFile} --tls-key words`, /a pair/],
      [`--http ${ports.http}`, /Address already in use/],
      ["--http 65536", /takes HOST:PORT/],
      ["--pool-size 0", /whole number/],
      ["--client-timeout nan", /number of seconds/],
      ["--max-upload 1024", /--max-memory must be/],
      ...["1", "x=127.0.0.1:1", "1=127.0.0.1:0", "1=127.0.0.1:1,", "9223372036854775808=1"].map(
        (device) => /** @type {[string, RegExp]} */ ([`--android-device ${device}`, /STREAM_ID=/]),
      ),
      ["--android-device 1=1 --android-device 1=2", /stream 1 twice/],
      ["--open-to-anyone --user-token-file user", /exclude each other/],
      ["surplus", /--help/],
    ];
    for (const [line, complaint] of mistakes) {
      const args = [...listeners.flatMap((name) => [`--${name}`, "off"]), ...line.split(" ")];
      const { status, stderr } = spawnSync(program, args, { cwd: folder, timeout: 30_000 });
      assert.match(`${stderr}`, complaint);
      assert.ok(status === 2 && !stderr.includes(userToken), line);
    }
  }));

test("the manual lists every option", () => {
  const manual = readFileSync(new URL("../../docs/reference/gateway.md", import.meta.url), "utf8");
  const options = `${spawnSync(program, ["--help"]).stdout}`.match(/(?<=^ {2})--[a-z-]+/gm);
  assert.ok(options);
  assert.deepEqual(
    options.filter((option) => !manual.includes(`\`${option}`)),
    [],
  );
});
