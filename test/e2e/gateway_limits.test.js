// Requests that are too large, too slow, too many or malformed, and the others meanwhile.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { lockTable } from "./lib/activity.js";
import { eventually, withGateway } from "./lib/gateway.js";
import { routes } from "./lib/routes.js";

/** @import { Gateway } from "./lib/gateway.js" */

const MB = 1 << 20;
const UPLOAD = "/ingest?name=shop";

/** A connection that sends what it is told to. @param {number} port @param {string} text */
function send(port, text) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  let received = "";
  socket.on("data", (data) => (received += data)).write(text);
  /** @type {Promise<string>} all that came before the connection closed */
  const answer = new Promise((resolve) => socket.on("close", () => resolve(received)));
  return { socket, answer };
}

/** @param {string} request @param {string[]} headers */
function head(request, ...headers) {
  return [`${request} HTTP/1.1`, "Host: 127.0.0.1", "Connection: close", ...headers, "", ""].join(
    "\r\n",
  );
}

/** @param {Gateway} gateway @param {string} body */
async function assertServes(gateway, body = "a 1") {
  assert.equal((await gateway.request(UPLOAD, { body })).status, 200);
}

/** @param {Gateway} gateway */
function untilNothingIsHeld(gateway) {
  return eventually(
    "all is freed",
    async () => (await gateway.metric("request_memory_bytes")) === 0,
  );
}

test("size and token are refused on the headers alone, on every route", () =>
  withGateway({}, async (gateway) => {
    const huge = `Content-Length: ${100 * MB}`;
    for (const { route, role, path, refusal = 401 } of routes) {
      const request = path ? `${route.split(" ")[0]} ${path}` : route;
      const allowed = head(request, huge, `Authorization: Bearer ${gateway.userToken}`);
      assert.match(await send(gateway.ports.http, allowed).answer, /^HTTP\/1.1 413/, route);
      if (role === "anyone") continue;
      const answer = await send(gateway.ports.http, head(request, huge)).answer;
      assert.ok(answer.startsWith(`HTTP/1.1 ${refusal}`), `${route}: ${answer}`);
    }
  }));

test("the size limit is exact, and holds for chunks and for gzip", () =>
  withGateway({ tokens: [], args: ["--max-upload", "1"] }, async (gateway, store) => {
    const chunked = { "transfer-encoding": "chunked" };
    const zipped = { "content-encoding": "gzip" };
    for (const [size, status] of [
      [MB, 200],
      [MB + 1, 413],
    ]) {
      const body = `a ${size}`.padEnd(size);
      for (const call of [
        { body },
        { body, headers: chunked },
        { body: gzipSync(body), headers: zipped },
      ])
        assert.equal((await gateway.request(UPLOAD, call)).status, status);
    }
    assert.equal(await store.value("SELECT profilex.weight(profilex.service_profile(NULL))"), MB);
    await untilNothingIsHeld(gateway);
  }));

test("bodies share one budget, which small requests do not wait for", () =>
  withGateway({ tokens: [], args: ["--max-upload", "1", "--max-memory", "9"] }, async (gateway) => {
    const size = MB - 1000;
    const start = head(`POST ${UPLOAD}`, `Content-Length: ${size}`) + " ".repeat(size - 1);
    const holders = Array.from({ length: 4 }, () => send(gateway.ports.http, start));
    await eventually(
      "they hold it, and as much for their way to the database",
      async () => (await gateway.metric("request_memory_bytes")) > 8 * (size - 1),
    );
    const large = "a 1".padEnd(size);
    const { status, headers } = await gateway.request(UPLOAD, { body: large });
    assert.deepEqual([status, headers["retry-after"]], [503, "1"]);
    await assertServes(gateway);
    for (const { socket } of holders) socket.destroy();
    await untilNothingIsHeld(gateway);
    await assertServes(gateway, large);
  }));

/**
 * The statuses that Python's own client gets, which reads nothing until it has sent everything.
 * @param {Gateway} gateway @param {number} clients @param {number} megabytes
 * @param {"sized" | "chunked" | "tls"} way
 */
async function sendBlindly(gateway, clients, megabytes, way) {
  const script = `
import concurrent.futures, http.client, ssl
piece = b" " * ((1 << 20) - 1) + b"\\n"
def send(_):
    connection = http.client.HTTPConnection("127.0.0.1", ${gateway.ports.http})
    if "${way}" == "tls":
        connection = http.client.HTTPSConnection("127.0.0.1", ${gateway.ports.https},
            context=ssl.create_default_context(cafile="${gateway.certFile}"))
    headers = {} if "${way}" == "chunked" else {"Content-Length": ${megabytes * MB + 3}}
    connection.request("POST", "${UPLOAD}", [b"a 1"] + [piece] * ${megabytes}, headers)
    return connection.getresponse().status
print(list(concurrent.futures.ThreadPoolExecutor(${clients}).map(send, range(${clients}))))`;
  return JSON.parse((await promisify(execFile)("python3", ["-c", script])).stdout);
}

test("a client that is still sending gets its answer", async () => {
  const args = ["--max-upload", "1"];
  await withGateway({ tokens: [], args }, async (gateway) => {
    for (const way of /** @type {const} */ (["sized", "chunked", "tls"]))
      assert.deepEqual(await sendBlindly(gateway, 2, 30, way), [413, 413], way);
    await eventually("all are closed", async () => await gateway.metric("http_connections") === 1);
  });
  await withGateway({}, async (gateway) =>
    assert.deepEqual(await sendBlindly(gateway, 1, 30, "sized"), [401]));
});

test("a refused client that falls silent is cut off", () =>
  withGateway({ args: ["--client-timeout", "1"] }, async (gateway) => {
    const socket = connect({ port: gateway.ports.http, host: "127.0.0.1", allowHalfOpen: true });
    socket.resume().write(head(`POST ${UPLOAD}`, `Content-Length: ${100 * MB}`));
    socket.write(" ".repeat(8 * MB));
    await once(socket, "end");
    await eventually("it is closed",
      async () => await gateway.metric("http_connections") === 1, 30_000);
    socket.destroy();
  }));

// At a quarter of the default sizes.  A sanitizer's memory is not the gateway's own.
test("--max-memory holds for the whole process, under forty large uploads at once", () =>
  withGateway({ tokens: [], args: ["--max-upload", "16", "--max-memory", "256"] },
    async (gateway, store) => {
      const status = () => readFileSync(`/proc/${gateway.child?.pid}/status`, "utf8");
      const peakMB = () => Number(status().match(/VmHWM:\s*(\d+)/)?.[1]) / 1024;
      const blocker = await lockTable(store);
      const sending = sendBlindly(gateway, 40, 13, "sized");
      await eventually("all are in or refused", async () =>
        await gateway.metric('requests_total{route="POST /ingest",status="503"}') +
        await gateway.metric('jobs{state="running"}') +
        await gateway.metric('jobs{state="queued"}') === 40);
      await blocker.end();
      assert.deepEqual(new Set(await sending), new Set([200, 503]));
      if (!process.env.PROFILEX_GATEWAY) assert.ok(peakMB() < 256, `${peakMB()} MB`);
      await untilNothingIsHeld(gateway);
    }));

test("silent and trickling clients are cut off, and hold no worker", () =>
  withGateway(
    { tokens: [], args: ["--client-timeout", "3", "--pool-size", "1"] },
    async (gateway, store) => {
      const { http, https } = gateway.ports;
      const silent = [send(http, ""), send(https, "")];
      const trickling = [
        send(http, "GET /healthz HTTP/1.1\r\nX-Slow: "),
        send(http, `${head("POST /ingest?name=slow", "Content-Length: 100000")}a 1`),
      ];
      const timer = setInterval(() => trickling.forEach(({ socket }) => socket.write(" ")), 50);
      try {
        await assertServes(gateway);
        for (const { answer } of [...silent, ...trickling])
          assert.doesNotMatch(await answer, /HTTP/);
      } finally {
        clearInterval(timer);
      }
      assert.deepEqual(await store.rows("SELECT service FROM profilex.profiles"), [
        { service: "shop" },
      ]);
    },
  ));

test("malformed HTTP is refused, and a body that is cut short is not stored", () =>
  withGateway({ tokens: [] }, async (gateway, store) => {
    const upload = "POST /ingest?name=bad";
    for (const text of [
      "nonsense\r\n\r\n",
      "GET /healthz HTTP/9.9\r\n\r\n",
      head(`GET /${"a".repeat(100_000)}`),
      head("GET /healthz", `X-Large: ${"a".repeat(100_000)}`),
      head("GET /%ff%00%"),
      head("GET /t/"),
      head(upload, "Content-Length: -3") + "a 1",
      head(upload, "Content-Length: 99999999999999999999999") + "a 1",
      head(upload, "Transfer-Encoding: chunked") + "3\r\na 1\r\nzz\r\n",
    ])
      assert.match(
        await send(gateway.ports.http, text).answer,
        /^(HTTP\/1.1 (4..|505) |$)/,
        text.slice(0, 80),
      );
    await send(gateway.ports.https, head("GET /healthz")).answer;

    const cut = send(gateway.ports.http, head(upload, "Content-Length: 9", "Expect: 100-continue"));
    await once(cut.socket, "data");
    cut.socket.end("a 1\n");
    await cut.answer;
    await assertServes(gateway);
    assert.deepEqual(await store.rows("SELECT service FROM profilex.profiles"), [
      { service: "shop" },
    ]);
    await untilNothingIsHeld(gateway);
  }));

test("a full queue is refused at once, and what was let in is served", () =>
  withGateway({ args: ["--pool-size", "2", "--max-queue", "3"] }, async (gateway, store) => {
    await assertServes(gateway);
    const blocker = await store.connect();
    await blocker.query("BEGIN; LOCK profilex.profiles");
    const waiting = [2, 3, 4, 5, 6].map((count) => assertServes(gateway, `a ${count}`));
    await eventually(
      "two run and three wait",
      async () =>
        (await gateway.metric('jobs{state="running"}')) === 2 &&
        (await gateway.metric('jobs{state="queued"}')) === 3,
    );
    assert.equal((await gateway.request(UPLOAD, { body: "a 100" })).status, 503);
    await blocker.end();
    await Promise.all(waiting);
    assert.equal(await store.value("SELECT profilex.weight(profilex.service_profile(NULL))"), 21);
    await eventually("two are open",
      async () => await gateway.metric("database_connections") === 2);
  }));
