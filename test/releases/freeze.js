// Writes test/releases/VERSION.  "make freeze" runs this under scripts/with-server.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { field } from "../e2e/lib/protobuf.js";
import { Release, ask, currentVersion, dump, psql, root, sha256, withDatabase }
  from "../e2e/lib/releases.js";
import { fixture } from "../e2e/lib/store.js";
import { listSurface } from "../e2e/lib/surface.js";
import { aboutRows, aboutSamples, aboutStore, aboutValue } from "./questions.js";

/** @import { Store } from "../e2e/lib/store.js" */

const release = new Release(currentVersion);

/** @type {Map<string, string | Buffer>} by path in the release's folder */
const files = new Map();

/** Two samples on one thread.  The other readers have a file in test/data. */
function simpleperfReport() {
  const message = (/** @type {number} */ number, /** @type {Buffer[]} */ ...fields) =>
    field(number, fields);
  const frame = (/** @type {number} */ symbol) =>
    message(3, field(1, 64), field(2, 0), field(3, symbol));
  const records = [
    message(5, field(1, "cpu-clock"), field(2, "com.example.shop")),
    message(1, field(1, 4000), field(2, 7), frame(1), frame(0), field(4, 250000)),
    message(1, field(1, 9000), field(2, 7), frame(0), field(4, 125000)),
    message(3, field(1, 0), field(2, "/lib/libshop.so"), field(3, "main"), field(3, "shop::run()")),
    message(4, field(1, 7), field(2, 6), field(3, "RenderThread")),
    Buffer.alloc(0),
  ];
  const sized = records.flatMap((record) => [Buffer.from([record.length, 0, 0, 0]), record]);
  return Buffer.concat([Buffer.from("SIMPLEPERF\x01\x00"), ...sized]);
}

const recordings = {
  jfr: fixture("ap45-jdk25-cpu-wall-alloc-lock.jfr.gz"),
  hiperf: fixture("x64-cpp-three-events.pb.gz"),
  simpleperf: simpleperfReport(),
  pprof: fixture("go-cpu-labels.pb.gz"),
  otlp: fixture("otlp/native-cpu.otlp"),
  collapsed: fixture("pyspy-threads.txt"),
  lines: Buffer.from("main;read\nmain;draw\nmain;read\n"),
  "perf-script": fixture("other-formats/appc.perf-script.txt.gz"),
  cpuprofile: fixture("other-formats/node.cpuprofile.gz"),
  heapprofile: fixture("other-formats/node.heapprofile.gz"),
  speedscope: fixture("other-formats/pyspy.speedscope.gz"),
  hprof: fixture("android-leak.hprof"),
  alloc: fixture("edge-cases.alloc"),
};

/** @param {string} name @param {Store} store @param {string[]} queries */
async function keepAnswers(name, store, queries) {
  const answers = await ask(store, queries.map((query) => ({ query })));
  const empty = answers.filter(({ rows, first }) => rows === 0 || first === "");
  assert.deepEqual(empty.map(({ query }) => query), [], "these give no rows: add some for them");
  files.set(name, `[\n${answers.map((answer) => JSON.stringify(answer)).join(",\n")}\n]\n`);
}

/** @param {Store} store */
async function freezeValues(store) {
  await store.rows("CREATE EXTENSION profilex; CREATE TABLE kept (name text, p profilex.profile)");
  const hint = await store.rows("SELECT profilex.parse('', '?')").catch((error) => error.hint);
  assert.deepEqual(hint.match(/[\w-]+(?=[,.])/g)?.sort(), Object.keys(recordings).sort(),
    "each reader needs a recording");
  for (const entry of Object.entries(recordings))
    await store.rows("INSERT INTO kept VALUES ($1, profilex.parse($2, $1))", entry);
  // The others have an event "cpu" or "samples" whose units differ from these.
  await store.rows(`INSERT INTO kept SELECT 'merge', profilex.merge(p) FROM kept
    WHERE name IN ('jfr', 'hiperf', 'simpleperf', 'collapsed', 'hprof', 'alloc')`);

  const values = await store.rows("SELECT name, p::bytea FROM kept");
  for (const { name, p } of values) files.set(`values/${name}`, p);
  await keepAnswers("values.json", store, [
    ...values.flatMap(({ name }) => aboutValue(name)),
    ...aboutSamples,
    "SELECT digest(merge(p)) FROM kept",
  ]);
}

/** @param {Store} store */
async function freezeStore(store) {
  psql(store, "\\i test/releases/fill_store.psql");
  files.set("store.sql.gz", gzipSync(dump(store), { level: 9 }));
  await keepAnswers("rows.json", store, await aboutRows(store));
  await keepAnswers("store.json", store, aboutStore);
}

/** The store's steps that this release ships are frozen where they are. */
function listChecksums() {
  const steps = readdirSync(join(root, "sql"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.includes("/steps/"));
  const paths = [
    ...[...files.keys()].map((name) => relative(root, join(release.folder, name))),
    ...steps.sort().map((name) => `sql/${name}`),
  ];
  return paths.map((path) => `${sha256(readFileSync(join(root, path)))}  ${path}\n`).join("");
}

if (existsSync(release.folder) && !process.env.AGAIN) {
  console.error(`${currentVersion} is frozen.  Only if it has not been released, give AGAIN=1.`);
  process.exit(1);
}
await withDatabase(freezeValues);
await withDatabase(freezeStore);
files.set("surface.txt", `${(await listSurface()).join("\n")}\n`);
files.set("install.sql.gz",
  gzipSync(readFileSync(join(root, `build/profilex--${currentVersion}.sql`)), { level: 9 }));

rmSync(release.folder, { recursive: true, force: true });
mkdirSync(join(release.folder, "values"), { recursive: true });
for (const [name, content] of files) writeFileSync(join(release.folder, name), content);
writeFileSync(join(release.folder, "SHA256SUMS"), listChecksums());
console.log(`Wrote ${relative(root, release.folder)}.`);
