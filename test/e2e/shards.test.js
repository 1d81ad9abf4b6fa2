// The gateway in front of a coordinator, whose two shards are servers of their own.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import net from "node:net";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { eventually, Gateway } from "./lib/gateway.js";
import { Server } from "./lib/server.js";
import { ShardedStore } from "./lib/sharded_store.js";
import { fixture, Store } from "./lib/store.js";

const hasPlproxy = await new Store("postgres").value(
  "SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'plproxy')");
const options = { skip: !hasPlproxy && "this PostgreSQL has no PL/Proxy" };

/** @type {Server[]} */
let servers = [];
const hosts = () => servers.map((server) => server.folder);
before(async () => {
  if (hasPlproxy) servers = await Promise.all([0, 1].map(() => Server.create("fsync = off")));
});
after(() => Promise.all(servers.map((server) => server.remove())));

/** The shards' databases, which outlast the tests that made them. */
const countStores = () =>
  new Store("postgres", hosts()[1]).value("SELECT count(*) FROM pg_database");

for (const name of ["agent", "grpc", "graphql_tasks", "otlp", "pyroscope"]) {
  test(`the tests of gateway_${name} pass against a coordinator`, options, async () => {
    const file = fileURLToPath(new URL(`gateway_${name}.test.js`, import.meta.url));
    const env =
      { ...process.env, PROFILEX_SHARDS: hosts().join(":"), NODE_TEST_CONTEXT: undefined };
    const storesBefore = await countStores();
    const { stdout } = await promisify(execFile)(process.execPath, ["--test-reporter=tap", file],
      { env }).catch((error) => assert.fail(error.stdout + error.stderr));
    assert.match(stdout, /^# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0$/m);
    assert.ok(await countStores() > storesBefore, "they used no shard");
  });
}

test("a shard that is down is named, and the other's services go on", options, async () => {
  const store = await ShardedStore.over(hosts());
  const gateway = await new Gateway(store).start();
  /** @param {string} service */
  const upload = (service) => gateway.request(`/ingest?name=${service}&format=pprof`,
    { body: fixture("go-heap.pb"), token: gateway.agentToken });
  try {
    assert.deepEqual(
      await store.value("SELECT ARRAY[profilex.shard_of('a'), profilex.shard_of('c')]"), [0, 1]);
    for (const service of "ac") assert.equal((await upload(service)).status, 200);

    await servers[1].crash();
    for (const answer of [await upload("c"), await gateway.request("/api/services")]) {
      assert.equal(answer.status, 503);
      assert.ok(answer.text.includes(`shard 1 (host=${hosts()[1]} `), answer.text);
    }
    assert.equal((await upload("a")).status, 200);
    assert.equal((await gateway.request("/api/span?service=a")).status, 200);
    assert.equal((await gateway.request("/healthz")).status, 200);

    await servers[1].start();
    await eventually("the shard is used again", async () => (await upload("c")).status === 200);
    const services = await eventually("it is listed", async () => {
      const answer = await gateway.request("/api/services");
      return answer.status === 200 && JSON.parse(answer.text);
    });
    assert.deepEqual(services, [{ service: "a" }, { service: "c" }]);
  } finally {
    await gateway.close().finally(() => store.drop());
  }
});

/** A way to a server over loopback that counts the bytes from it. @param {string} folder */
async function countingRelay(folder) {
  const server = net.createServer((client) => {
    const shard = net.connect(`${folder}/.s.PGSQL.5432`);
    shard.on("data", (bytes) => (relay.received += bytes.length));
    for (const [from, to] of [[client, shard], [shard, client]])
      from.on("error", () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const relay = { port: /** @type {net.AddressInfo} */ (server.address()).port, received: 0 };
  return relay;
}

test("only merged values cross the wire", options, async (t) => {
  const store = await ShardedStore.over(hosts());
  t.after(() => store.drop());
  const relays = await Promise.all(hosts().map(countingRelay));
  await store.rows("SELECT profilex.create_coordinator($1)", [
    relays.map(({ port }, i) => `postgresql://127.0.0.1:${port}/${store.shards[i].database}`)]);
  await store.rows(`SELECT profilex.ingest($1, s, n::text)
    FROM unnest('{a,b,c,d}'::text[]) s, generate_series(1, 50) n`, [fixture("cat-three-jvms.jfr")]);

  for (const service of [null, "a", "c"]) {
    for (const relay of relays) relay.received = 0;
    assert.equal(service ? 50 : 200, await store.value(
      "SELECT max(recordings) FROM profilex.events(profilex.service_profile($1))", [service]));
    for (const [i, { received }] of relays.entries()) {
      const [{ merged, stored }] = await store.shards[i].rows(`
        SELECT octet_length(profilex.merge(profile)::bytea) AS merged,
          sum(octet_length(profile::bytea)) AS stored
        FROM profilex.profiles WHERE $1::text IS NULL OR service = $1`, [service]);
      t.diagnostic(`${service ?? "all"}, shard ${i}: ${received} bytes for ${stored ?? 0} stored`);
      // The value is in hex, and logging in takes some hundred bytes.
      if (merged === null) assert.equal(received, 0);
      else assert.ok(received > 2 * merged && received < 2 * merged + 1000, `${merged} merged`);
    }
  }
});

test("demo-cluster serves sample data from two shards, and leaves nothing", options, async (t) => {
  const store = await Store.createDatabase();
  t.after(() => store.drop());
  const script = fileURLToPath(new URL("../../scripts/demo-cluster", import.meta.url));
  const demo = spawn(script, ["--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"],
    { env: { ...process.env, PGDATABASE: store.database }, detached: true });
  const ended = once(demo, "close");
  let output = "";
  for (const stream of [demo.stdout, demo.stderr]) stream.on("data", (text) => (output += text));
  try {
    const url = await eventually("it is ready", () => {
      assert.equal(demo.exitCode, null, output);
      return output.match(/Open +(http\S+)/)?.[1];
    }, 120_000);
    assert.deepEqual(await (await fetch(`${url}api/services`)).json(),
      ["api", "checkout", "laptop", "orders", "renderer", "search"]
        .map((service) => ({ service })));
    assert.equal(await store.value(
      "SELECT count(DISTINCT profilex.shard_of(service)) FROM profilex.list_services()"), 2);
  } finally {
    if (demo.exitCode === null) process.kill(-Number(demo.pid), "SIGINT");
    await ended;
  }
  assert.deepEqual([...output.matchAll(/^Shard \d +psql -h (\S+)/gm)].map((m) => existsSync(m[1])),
    [false, false]);
});
