// A real gateway on free loopback ports, with tokens and a self-signed certificate.
//
//   test("...", () => withGateway({}, async (gateway, store) => { ... }));
//
// Tests in files named gateway_*.test.js also run against a build with sanitizers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Store } from "./store.js";

export const program = process.env.PROFILEX_GATEWAY ?? "profilex-gateway";

/** Each is an option that takes an address, and a word in the line that announces it. */
export const listeners = ["http", "https", "grpc", "grpc-tls"];

/**
 * @typedef {"agent" | "user"} Role
 * @typedef {object} Settings
 * @property {Role[]} [tokens] by default, both
 * @property {string[]} [args]
 * @property {string[]} [selectors] each gets a token of each role: see limitedToken
 * @property {boolean} [maintains] as it does unless told not to, which most tests do
 * @typedef {object} Call
 * @property {string} [method] by default POST if there is a body, or else GET
 * @property {string | Uint8Array} [body]
 * @property {Record<string, string>} [headers]
 * @property {string | null} [token] sent as Bearer: by default the user's; null for none
 * @property {boolean} [tls]
 * @property {http.Agent} [agent] by default, a connection of its own
 * @property {AbortSignal} [signal]
 * @typedef {{status: number, headers: http.IncomingHttpHeaders, body: Buffer, text: string}} Answer
 */

/**
 * Asks until the answer is truthy, and returns that. The limit allows for a busy machine.
 * @template T @param {string} what @param {() => T | Promise<T>} ask
 */
export async function eventually(what, ask, timeoutMs = 120_000) {
  for (const start = Date.now(); Date.now() - start < timeoutMs;) {
    const answer = await ask();
    if (answer) return answer;
    // Ever less often, or the asking takes the CPU from what it waits for.
    await sleep(Math.min(20 + (Date.now() - start) / 10, 200));
  }
  throw new Error(`timed out waiting until ${what}`);
}

export class Gateway {
  /** All that it has written, over restarts. */
  log = "";
  /** @type {Record<string, number>} by listener; a restart keeps them */
  ports = Object.fromEntries(listeners.map((name) => [name, 0]));
  agentToken = `agent-${randomBytes(12).toString("hex")}`;
  userToken = `user-${randomBytes(12).toString("hex")}`;
  /** For its files, and any of the test's. */
  folder = mkdtempSync(join(tmpdir(), "profilex-gateway-"));
  certFile = join(this.folder, "cert.pem");
  /** @type {import("node:child_process").ChildProcess | undefined} */
  child;
  /** @type {Promise<unknown[]>} the exit status and the signal */
  #ended = Promise.resolve([0]);
  #args;

  /** @param {Store} store @param {Settings} [settings] */
  constructor(store, { tokens = ["agent", "user"], args = [], ...more } = {}) {
    const { selectors = [], maintains = false } = more;
    const keyFile = join(this.folder, "key.pem");
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2" +
      " -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
    execFileSync("openssl", [...request.split(" "), "-keyout", keyFile, "-out", this.certFile], {
      stdio: "pipe",
    });
    this.cert = readFileSync(this.certFile);
    this.#args = ["-d", store.conninfo, "--tls-cert", this.certFile, "--tls-key", keyFile];
    for (const role of tokens) {
      const limited = selectors.map((text) => `${this.limitedToken(role, text)} ${text}\n`);
      writeFileSync(join(this.folder, role), `${this[`${role}Token`]}\n${limited.join("")}`);
      this.#args.push(`--${role}-token-file`, join(this.folder, role));
    }
    if (!maintains) this.#args.push("--maintain-every", "off");
    this.#args.push(...args);
  }

  /** @param {Role} role @param {string} selector */
  limitedToken(role, selector) {
    return `${this[`${role}Token`]}-${createHash("sha1").update(selector).digest("hex")}`;
  }

  get url() {
    return `http://127.0.0.1:${this.ports.http}`;
  }

  get #isRunning() {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  /** Starts it, or starts it again after stop or kill. */
  async start() {
    const addresses = listeners.flatMap((name) => [`--${name}`, `127.0.0.1:${this.ports[name]}`]);
    const from = this.log.length;
    this.child = spawn(program, [...addresses, ...this.#args], {
      stdio: ["ignore", "inherit", "pipe"],
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text) => (this.log += text));
    this.#ended = once(this.child, "close");
    await eventually("the gateway is ready", () => {
      assert.ok(this.#isRunning, `the gateway did not start:\n${this.log}`);
      return this.log.includes(" info ready\n", from);
    });
    for (const [, name, port] of this.log.slice(from).matchAll(/listening for (\S+) on .*:(\d+)/g))
      this.ports[name] = Number(port);
    return this;
  }

  /** Stops it gracefully.  It must exit cleanly, which under a sanitizer means with no leak. */
  async stop() {
    this.child?.kill("SIGTERM");
    const [status, signal] = await this.#ended;
    assert.equal(
      status,
      0,
      `the gateway ended with ${signal ?? status}:\n${this.log.slice(-8000)}`,
    );
  }

  async kill() {
    assert.ok(this.#isRunning, `the gateway had ended already:\n${this.log.slice(-8000)}`);
    this.child?.kill("SIGKILL");
    await this.#ended;
    this.#ended = Promise.resolve([0]);
  }

  /** Stops it for good, and checks that no token has reached its log. */
  async close() {
    try {
      await this.stop();
      for (const token of [this.agentToken, this.userToken])
        assert.ok(!this.log.includes(token), "a token is in the log");
    } finally {
      rmSync(this.folder, { recursive: true });
    }
  }

  /** @param {string} path @param {Call} call @returns {Promise<Answer>} */
  request(path, { body, method = body === undefined ? "GET" : "POST", ...call } = {}) {
    const { token = this.userToken, tls, agent = false, signal } = call;
    const headers = { ...(token && { authorization: `Bearer ${token}` }), ...call.headers };
    const target = { host: "127.0.0.1", port: this.ports[tls ? "https" : "http"], ca: this.cert };
    return new Promise((resolve, reject) => {
      const request = (tls ? https : http).request({
        ...target,
        path,
        method,
        headers,
        agent,
        signal,
      });
      request.on("error", reject).end(body);
      request.on("response", (response) => {
        /** @type {Buffer[]} */
        const parts = [];
        response.on("error", reject).on("data", (part) => parts.push(part));
        response.on("end", () => {
          const all = Buffer.concat(parts);
          const status = response.statusCode ?? 0;
          resolve({ status, headers: response.headers, body: all, text: all.toString() });
        });
      });
    });
  }

  /** @param {string} series without the prefix, such as 'jobs{state="held"}'; 0 if not listed */
  async metric(series) {
    const lines = (await this.request("/metrics")).text.split("\n");
    const line = lines.find((found) => found.startsWith(`profilex_gateway_${series} `));
    return Number(line?.split(" ").at(-1) ?? 0);
  }
}

/**
 * Runs a test with a new store and a gateway for it, and removes both.
 * @template T @param {Settings} settings
 * @param {(gateway: Gateway, store: Store) => Promise<T>} work
 */
export async function withGateway(settings, work) {
  const store = await Store.create();
  const gateway = new Gateway(store, settings);
  try {
    return await work(await gateway.start(), store);
  } finally {
    await gateway.close().finally(() => store.drop());
  }
}
