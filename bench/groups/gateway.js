// The gateway: what it adds to an upload, what held polls cost, and whether it leaks.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, withGateway } from "../../test/e2e/lib/gateway.js";
import { form, PUSH, pushRequest } from "../../test/e2e/lib/pyroscope.js";
import { fixture } from "../../test/e2e/lib/store.js";
import { recording } from "../lib/corpus.js";
import { HttpClient, timeShared } from "../lib/load.js";
import { medians } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";
import { checkEvents } from "../lib/server.js";

/** @import { Gateway } from "../../test/e2e/lib/gateway.js" */
/** @import { Store } from "../../test/e2e/lib/store.js" */

const CLIENTS = 4;
const UPLOADS = 2000;
const POLLS = 1000;
const DEPLOYMENTS = 100;

/** @template T @param {number} length @param {(index: number) => Promise<T>} make */
function several(length, make) {
  return Promise.all(Array.from({ length }, (_, index) => make(index)));
}

/** @param {Gateway} gateway */
function residentMegabytes(gateway) {
  const status = readFileSync(`/proc/${gateway.child?.pid}/status`, "utf8");
  return (Number(status.match(/VmRSS:\s*(\d+) kB/)?.[1]) * 1024) / 1e6;
}

/**
 * Times uploads into an empty store, and checks that each has become a row.
 * @template Client
 * @param {Store} store @param {Client[]} clients
 * @param {(client: Client, instance: number, data: Buffer) => Promise<unknown>} upload
 */
async function timeUploads(store, clients, upload) {
  const kafka = recording("kafka");
  await store.rows("TRUNCATE profilex.profiles, profilex.chunks");
  const ms = await timeShared(clients, UPLOADS, (client, n) => upload(client, n, kafka.data));
  const rows = await store.rows("SELECT * FROM profilex.events(profilex.service_profile('kafka'))");
  checkEvents(rows, { ...kafka, copies: UPLOADS });
  return ms;
}

/** @param {Gateway} gateway @param {Store} store */
async function timeGateway(gateway, store) {
  const clients = await several(CLIENTS, () => HttpClient.open(gateway));
  const ms = await timeUploads(store, clients, async (client, instance, data) =>
    assert.equal(
      await client.post(`/ingest?format=jfr&name=kafka{instance=${instance}}`, data),
      200,
    ),
  );
  for (const { socket } of clients) socket.destroy();
  return ms;
}

/** @param {Gateway} gateway @param {Store} store */
async function uploadRate(gateway, store) {
  const connections = await several(CLIENTS, () => store.connect());
  const text = "SELECT profilex.ingest($1, 'kafka', $2, format => 'jfr')";
  const ms = await medians({
    direct: () =>
      timeUploads(store, connections, (db, instance, data) =>
        db.query({ name: "ingest", text, values: [data, `${instance}`] }),
      ),
    gateway: () => timeGateway(gateway, store),
  });
  await Promise.all(connections.map((db) => db.end()));
  figure("direct calls of ingest", (UPLOADS * 1000) / ms.direct, "/s");
  figure("uploads to /ingest", (UPLOADS * 1000) / ms.gateway, "/s");
  atLeast("gateway / direct", ms.direct / ms.gateway, "x", 0.8);
}

/**
 * Polls over TLS, as agents do, and again as soon as one is answered.  Returns what ends them.
 * @param {Gateway} gateway
 */
async function holdPolls(gateway) {
  const held = () => gateway.metric('jobs{state="held"}');
  const clients = await several(POLLS, () => HttpClient.open(gateway, true));
  const loops = clients.map(async (client, index) => {
    const deployment = { target: `service-${index % DEPLOYMENTS}`, labels: { language: "go" } };
    const body = Buffer.from(JSON.stringify({ deployment, profileType: ["WALL", "HEAP"] }));
    for (let status; (status = await client.post("/v2/projects/benchmark/profiles", body));)
      assert.ok(status === 200 || status === 409, `a poll was answered with ${status}`);
  });
  await eventually("all are held", async () => (await held()) === POLLS);
  return async () => {
    for (const { socket } of clients) socket.destroy();
    await Promise.all(loops);
    await eventually("none is held", async () => (await held()) === 0);
  };
}

/** @param {Gateway} gateway @param {Store} store */
async function heldPolls(gateway, store) {
  const before = residentMegabytes(gateway);
  let most = 0;
  const ms = await medians({
    alone: () => timeGateway(gateway, store),
    beside: async () => {
      const release = await holdPolls(gateway);
      const time = await timeGateway(gateway, store);
      most = Math.max(most, residentMegabytes(gateway));
      await release();
      return time;
    },
  });
  atMost("memory of 1,000 held polls", most - before, "MB", 100);
  atMost("upload time with them / without", ms.beside / ms.alone, "x", 1.1);
}

/** @param {Gateway} gateway */
async function flatMemory(gateway) {
  const heap = fixture("go-heap.pb");
  const push = pushRequest([{ labels: { service_name: "push" }, profiles: [heap] }]);
  const multipart = await form({ profile: heap, sample_type_config: "{}" });
  const text = Buffer.from("main;run 3\n");
  /** @type {[number, (client: HttpClient, n: number) => Promise<number>][]} */
  const kinds = [
    [200, (client, n) => client.post(`/ingest?name=text{n=${n}}`, text)],
    [
      200,
      (client) =>
        client.post("/ingest?name=form", multipart.body, multipart.headers["content-type"]),
    ],
    [200, (client) => client.post(PUSH, push.body, "application/proto")],
    [400, (client) => client.post(PUSH, text, "application/json")],
    [422, (client) => client.post("/ingest?name=bad&format=jfr", text)],
  ];
  const sizes = [];
  for (let round = 0; round < 100; round++) {
    const clients = await several(CLIENTS, (index) => HttpClient.open(gateway, index === 0));
    await timeShared(clients, 1000, async (client, n) => {
      const [status, send] = kinds[n % kinds.length];
      assert.equal(await send(client, 1000 * round + n), status);
    });
    sizes.push(residentMegabytes(gateway));
    for (const { socket } of clients) socket.destroy();
  }
  figure("resident after 10,000 requests", sizes[9], "MB");
  atMost("after 100,000 / after 10,000", sizes[99] / sizes[9], "x", 1.05);
}

export const benchmarks = {
  "gateway-ingest": () => withGateway({}, uploadRate),
  "gateway-polls": () => withGateway({}, heldPolls),
  "gateway-memory": () => withGateway({}, flatMemory),
};
