// Every example of the manual is run here or by another test, or else is listed with a reason.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pageTest } from "./lib/app.js";
import { isolateNetwork, skip as lacksAgent } from "./lib/cloud_agent.js";
import { claim, example, pages, read, unclaimedBlocks } from "./lib/examples.js";
import { eventually } from "./lib/gateway.js";
import { Server } from "./lib/server.js";
import { Store, fixture } from "./lib/store.js";

/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */

isolateNetwork();

/** A page, a language, and the file that runs every such block of that page. */
const runElsewhere = [
  ["docs/reference/android.md", "sql", "test/t/060_android_manual.pl"],
  ...["cloud-profiler", "retention", "store", "tasks"].map((page) =>
    [`docs/reference/${page}.md`, "sql", "test/t/013_store_manual.pl"]),
  ["docs/reference/operations.md", "sql", "test/t/052_shards_manual.pl"],
  ["docs/reference/recipes.md", "sql", "test/t/040_recipes.pl"],
  ["docs/reference/sharding.md", "sql", "test/t/052_shards_manual.pl"],
];

/** A page, some words of one block, and the file that runs it or compares with it. */
const runSingly = [
  ["README.md", "CREATE TABLE run", "test/t/005_readme.pl"],
  ["README.md", " id | parent_id", "test/t/005_readme.pl"],
  ["docs/reference/install.md", "ALTER EXTENSION", "test/e2e/packaging.test.js"],
  ["docs/reference/recipes.md", "go build", "test/t/031_pgo_go.pl"],
  ...["$ profilex gate", "status=0"].map((words) =>
    ["docs/reference/regressions.md", words, "test/t/025_cli_gate.pl"]),
];

const AS_ROOT = "needs root: make test-install does the same in a fresh system";
const RECORDER = "is for another project's recorder, on a running program";

/** A page, some words of one block, and why no test runs it. */
const notRun = [
  ["README.md", "make demo", AS_ROOT],
  ["CONTRIBUTING.md", "make format lint", "runs these tests"],
  ["docs/reference/android-gateway.md", "adb forward", "needs a phone"],
  ["docs/internals/architecture.md", "──▶", "is a diagram"],
  ["docs/internals/benchmarks.md", "make bench", "takes many minutes, on an idle machine"],
  ...["asprof", "go test", "GC.heap_dump", "py-spy record", "perf script", "--cpu-prof"]
    .map((words) => ["docs/reference/formats.md", words, RECORDER]),
  ...["hiperf record", "simpleperf record", "adb shell"].map((words) =>
    ["docs/reference/formats.md", words, "needs a phone"]),
  ["docs/reference/formats.md", "→ profile", "is a signature"],
  ["docs/reference/install.md", "sudo make install", AS_ROOT],
  ["docs/reference/install.md", "make deb", AS_ROOT],
  ["docs/reference/install.md", "docker compose", "needs a container engine"],
  ...["make bench", "workload/record.js"].map((words) =>
    ["docs/reference/regressions.md", words, "is a measurement, which takes minutes"]),
  ["docs/reference/skywalking.md", "-javaagent", "needs an agent that no package source has"],
];

const JFR = fixture("ap45-jdk25-cpu-wall-alloc-lock.jfr.gz");
const TOKEN = "a-token-for-the-examples";
const folder = fs.mkdtempSync(join(tmpdir(), "profilex-examples-"));
/** @type {Server} of its own, as the examples name their database and their role */
let server;
/** @type {Store} */
let store;

/** @param {string} name @param {string | Buffer} content */
const write = (name, content) => fs.writeFileSync(join(folder, name), content);

/** @param {string} name */
const written = (name) => fs.readFileSync(join(folder, name), "utf8");

/** No proxy, no agent's setting and no other server is inherited. */
const surroundings = () => ({
  cwd: folder,
  env: {
    PATH: process.env.PATH, PGUSER: "postgres", PGHOST: server.folder, PGDATABASE: "profiles",
  },
});

/** @param {string} script */
const shell = async (script) =>
  (await promisify(execFile)("bash", ["--norc", "-ec", script], surroundings())).stdout;

/** @param {string} script */
function psql(script) {
  write("script.sql", script);
  return shell("psql -XqAt -v ON_ERROR_STOP=1 -f script.sql");
}

/** Runs a script until the test ends.  Gives a way to wait for something, unless it has died. */
function start(/** @type {TestContext} */ context, /** @type {string} */ script) {
  const child = spawn("bash", ["--norc", "-ec", script], { ...surroundings(), detached: true });
  const ended = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  context.after(async () => {
    if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await ended;
  });
  return (/** @type {string} */ what, /** @type {(log: string) => unknown} */ ask) =>
    eventually(what, () => {
      assert.equal(child.exitCode, null, log);
      return ask(log);
    }).then(() => log);
}

/** Runs a script that ends in a gateway, on free ports, and gives its addresses by listener. */
async function serve(/** @type {TestContext} */ context, /** @type {string} */ script) {
  const until = start(context, `${script.trimEnd()} --http 0 --grpc off`);
  const log = await until("the gateway is ready", (text) => text.includes(" info ready\n"));
  const listeners = [...log.matchAll(/listening for (\S+) on (\S+)/g)];
  return Object.fromEntries(listeners.map(([, name, address]) => [name, address]));
}

/** @param {string} condition */
const count = (condition) =>
  store.value(`SELECT count(*) FROM profilex.profiles WHERE ${condition}`);

/** @param {string} query for one profile */
const stacksOf = async (query) =>
  store.value("SELECT profilex.to_collapsed($1)", [await store.value(query)]);

before(async () => {
  server = await Server.create("fsync = off");
  store = new Store("profiles", server.folder);
  await shell("createdb profiles");
  await store.rows("CREATE EXTENSION profilex; SELECT profilex.create_store()");
  write("app.jfr", JFR);
  write("app.js", read("test/e2e/lib/shop.cjs"));
  fs.symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)),
    join(folder, "node_modules"));
  write("agent.tokens", TOKEN);
  write("user.tokens", `${TOKEN}-of-a-user`);
});

after(async () => {
  await server?.remove();
  fs.rmSync(folder, { recursive: true });
});

/**
 * Examples are looked up before any test runs, so that those of a skipped test are claimed too.
 * @template T @param {string} name @param {T} examples @param {string | false} skip
 * @param {(examples: T, context: TestContext) => Promise<void>} body
 */
function examplesTest(name, examples, body, skip = false) {
  test(name, { skip }, async (context) => {
    await store.rows("TRUNCATE profilex.profiles");
    await body(examples, context);
  });
}

examplesTest("a flame graph from psql", example("docs/reference/flamegraphs.md", "\\lo_import"),
  async (script) => {
    await psql(script);
    assert.match(written("app.html"), /^<!doctype html>.*Allocation.*<\/html>\s*$/is);
  });

examplesTest("a profile of any rows", example("docs/reference/formats.md", "pg_stat_all_tables"),
  async (query) => {
    assert.match(await stacksOf(query), /^pg_catalog;pg_proc [1-9]\d{4,}$/m);
  });

examplesTest("the transforms' stacks, and joining generated names", [
  example("docs/reference/transforms.md", "main;f 2"),
  example("docs/reference/transforms.md", "rename_frames"),
], async ([stacks, query]) => {
  await store.rows("SELECT profilex.ingest($1, 'shop')", [`${stacks}$Proxy1 1\n$Proxy2 2`]);
  assert.equal(await stacksOf(query), "$Proxy 3\nmain;f 2\nmain;f;g;f;h 1\nmain;g 4\n");
});

examplesTest("the recipes' variables", example("docs/reference/recipes.md", "\\set service"),
  async (lines) => {
    const printed = await psql(`${lines}SELECT :'service', isempty(:'during'::tstzrange)`);
    assert.equal(printed, "shop|f\n");
  });

const driver = example("docs/guide/3-store.md", "client.query");

examplesTest("an upload from a driver", driver, async (code) => {
  write("upload.mjs", `import { readFile } from "node:fs/promises"; import pg from "pg";
    const client = new pg.Client(); await client.connect();
    ${code} console.log(rows[0].id); await client.end();`);
  const id = await shell("node upload.mjs");
  assert.equal(await count(`profile_id = ${id} AND labels ->> 'version' = '5.2'`), 1);
});

examplesTest("a gateway of one's own, and curl", [
  example("docs/guide/4-gateway.md", "createuser"),
  example("docs/guide/4-gateway.md", "@app.jfr", { "127.0.0.1:12800": "ADDRESS" }),
  example("docs/reference/skywalking.md", "curl", { "127.0.0.1:12800": "ADDRESS" }),
  example("docs/reference/skywalking.md", '{"data"'),
], async ([gateway, upload, createTask, reply], context) => {
  const { http } = await serve(context, gateway);
  const timeless = (/** @type {string} */ json) => JSON.parse(json.replace(/\d{13}_/, ""));
  await shell(upload.replace("ADDRESS", http));
  assert.equal(await count("service = 'shop' AND format = 'jfr'"), 1);
  await store.rows("SELECT profilex.register_instance('demo', 'i1')");
  assert.deepEqual(timeless(await shell(createTask.replace("ADDRESS", http))), timeless(reply));
});

examplesTest("the service's options, with a certificate", [
  example("docs/reference/gateway.md", "openssl req"),
  example("docs/reference/gateway.md", "OPTIONS=", {
    "0.0.0.0:12443": "127.0.0.1:0", "/etc/profilex/": "", "-tokens": ".tokens",
  }),
], async ([certificate, options], context) => {
  const { https } = await serve(context, `${certificate}${options}profilex-gateway $OPTIONS`);
  assert.equal(await shell(`curl -sS --cacert cert.pem --connect-to ::${https} \\
    https://profiles.example.com/healthz`), "ok\n");
});

examplesTest("Pyroscope's client", example("docs/guide/4-gateway.md", "Pyroscope.init", {
  '"http://127.0.0.1:12800"': "process.argv[2]",
}), async (code, context) => {
  const { http } = await serve(context, "profilex-gateway --agent-token-file agent.tokens");
  write("client.js", code + written("app.js"));
  const until = start(context,
    `PROFILEX_TOKEN=${TOKEN} PYROSCOPE_FLUSH_INTERVAL_MS=200 node client.js http://${http}`);
  await until("it uploads", () => count("service = 'shop' AND labels ->> 'version' = '5.2'"));
}, parseInt(process.versions.node) < 20 && "the client needs Node.js 20");

examplesTest("Cloud Profiler's agent, and a refusal", [
  example("docs/reference/cloud-profiler.md", "openssl req", { "127.0.0.1:8443": "127.0.0.1:0" }),
  example("docs/reference/cloud-profiler.md", "apiEndpoint", {
    "127.0.0.1:8443": "ADDRESS", TOKEN,
  }),
  example("docs/reference/cloud-profiler.md", "env -i", {
    "env -i": "env -i GCE_METADATA_HOST=$decoy", "mktemp -d": "mktemp -d -p .",
  }),
  example("docs/reference/cloud-profiler.md", '{"error"'),
], async ([gateway, settings, agent, refusal], context) => {
  let metadataCalls = 0;
  const decoy = createServer((socket) => socket.destroy() && metadataCalls++).unref();
  await once(decoy.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {AddressInfo} */ (decoy.address());
  const { https } = await serve(context, `${gateway.trimEnd()} --poll-hold 0.01`);

  await store.rows("SELECT profilex.set_cloud_schedule('shop', '1 hour', '0.1 seconds')");
  write("agent.json", settings.replace("ADDRESS", https));
  const until = start(context, `decoy=127.0.0.1:${port}; ${agent}`);
  await until("it uploads", () => count("service = 'shop' AND instance = 'web-1'"));
  assert.equal(metadataCalls, 0);

  const poll = `curl -sS --cacert cert.pem -H 'Content-Type: application/json' \\
    https://${https}/t/${TOKEN}/v2/projects/demo-project/profiles \\
    -d '{"deployment": {"target": "cart"}, "profileType": ["WALL"]}'`;
  const timeless = (/** @type {string} */ json) => JSON.parse(json.replace(/[\d.]+s"/, '"'));
  await shell(poll);
  assert.deepEqual(timeless(await shell(poll)), timeless(refusal));
}, lacksAgent);

examplesTest("a backup, restored elsewhere", example("docs/reference/store.md", "pg_dumpall", {
  "psql -f": "export PGHOST=$target; psql -f",
}), async (script, context) => {
  const target = await Server.create("fsync = off");
  context.after(() => target.remove());
  await store.rows(`CREATE ROLE team; SELECT profilex.grant_access('team', 'reader', '{shop}');
    SELECT profilex.ingest('a 1', 'shop'), profilex.ingest('a 1', 'bank')`);
  await shell(`target=${target.folder}; ${script}`);
  assert.equal(await shell(`psql -XqAt -h ${target.folder} \\
    -c 'SET ROLE team; SELECT service FROM profilex.profiles'`), "shop\n");
});

const embedding = example("docs/reference/flamegraphs.md", "new Viewer");

pageTest("a viewer in another page", { tokens: [] }, async (page) => {
  // The gateway serves its modules joined into one script, so these come from the checkout.
  await page.route("**/src/web/flame/*.js", (route) => route.fulfill({
    contentType: "text/javascript", body: read(new URL(route.request().url()).pathname.slice(1)),
  }));
  await page.goto("/");
  const shown = await page.evaluate(`import("/src/web/flame/viewer.js").then(({ Viewer }) => {
    const [toolbar, panel] = ["nav", "div"].map((tag) => document.createElement(tag));
    document.body.append(toolbar, panel);
    ${embedding}
    return [toolbar.querySelector("input"), panel.querySelector("canvas")].map(Boolean);
  })`);
  assert.deepEqual(shown, [true, true]);
});

test("no example is left out", () => {
  // test/t/006_guide.pl runs these, and compares the output.
  for (const page of pages.filter((path) => path.startsWith("docs/guide/")))
    claim(page, ({ language }) => ["console", "sql", "text"].includes(language));
  for (const [page, language] of runElsewhere)
    assert.ok(claim(page, (block) => block.language === language).length > 0, page);
  for (const [page, words] of [...runSingly, ...notRun]) example(page, words);
  for (const [page, , file] of [...runElsewhere, ...runSingly])
    assert.match(read(file), new RegExp(`\\b${page.replace(/^.*\/|\.md$/g, "")}\\b`, "i"), file);
  assert.deepEqual(unclaimedBlocks(), [], "run these, or list them at the top of this file");
});
