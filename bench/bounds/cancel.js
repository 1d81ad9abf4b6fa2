// How long a call goes on after a cancel or a statement_timeout, on the inputs of the benchmarks.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { recording } from "../lib/corpus.js";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { compile, makeDump, OBJECTS } from "../lib/heap.js";
import { backendPid } from "../lib/measure.js";
import { perfScript } from "../lib/perf_script.js";
import { atMost } from "../lib/report.js";
import { store, withConnection } from "../lib/server.js";
import { compressed, MEGABYTE } from "./bytes.js";
import { callsOn, callsOnTrees, checkCallsAreComplete } from "./calls.js";

/** @typedef {import("pg").Client} Client */

const LIMIT_MS = 200;

// The server itself cannot be stopped while it copies a row, or waits for its WAL to be written.
const LIMIT_MS_PER_STORED_MB = 4;

const CANCELLED = "57014";

// The moments of stopping are at most this far apart.
const STRIDE_MS = 50;

/** Whether the query was stopped, and when it ended. @param {Client} db @param {string} sql */
async function ending(db, sql) {
  const wasStopped = await db.query(sql).then(
    () => false,
    (error) => error.code === CANCELLED || assert.fail(error),
  );
  return { wasStopped, at: performance.now() };
}

/** A late cancel or a short timeout can stop the ROLLBACK itself. @param {Client} db */
async function rollBack(db) {
  if ((await ending(db, "ROLLBACK")).wasStopped) await rollBack(db);
}

/** @param {Client} db @param {string} sql @param {number} afterMs */
async function timeOut(db, sql, afterMs) {
  await db.query(`SET LOCAL statement_timeout = ${afterMs}`);
  const due = performance.now() + afterMs;
  return { due, ...(await ending(db, sql)) };
}

/** @param {Client} db @param {string} sql @param {number} afterMs */
async function cancel(db, sql, afterMs) {
  const pid = await backendPid(db);
  return withConnection(async (other) => {
    const ended = ending(db, sql);
    await sleep(afterMs);
    const due = performance.now();
    await other.query("SELECT pg_cancel_backend($1)", [pid]);
    return { due, ...(await ended) };
  });
}

/** The longest delay over moments throughout the query. @param {Client} db @param {string} sql */
async function longestDelay(db, sql) {
  await db.query("BEGIN");
  const start = performance.now();
  await db.query(sql);
  const wholeMs = performance.now() - start;
  await db.query("ROLLBACK");

  const stride = Math.ceil(Math.min(STRIDE_MS, wholeMs / 2));
  const delays = [];
  for (let afterMs = 1; afterMs < wholeMs; afterMs += stride) {
    await db.query("BEGIN");
    const { due, wasStopped, at } = await (delays.length % 2 ? cancel : timeOut)(db, sql, afterMs);
    await rollBack(db);
    delays.push({ ms: at - due, wasStopped });
  }
  assert(
    wholeMs < LIMIT_MS || delays.some(({ wasStopped }) => wasStopped),
    `never stopped: ${sql}`,
  );
  return Math.max(0, ...delays.map(({ ms }) => ms));
}

/** @param {Client} db @param {string} input @param {Iterable<[string, string]>} calls */
async function judgeCancelling(db, input, calls, limitMs = LIMIT_MS) {
  const delays = [];
  for (const [call, sql] of calls) delays.push({ call, ms: await longestDelay(db, sql) });
  delays.sort((a, b) => b.ms - a.ms);
  atMost(`${delays.length} calls on ${input}`, delays[0].ms, "ms", limitMs);
  for (const { call, ms } of delays.slice(0, 5)) console.log(`    ${Math.round(ms)} ms: ${call}`);
}

/** @param {string} table with the column data @returns {[string, string][]} */
function callsOnBytes(table) {
  return [
    ["parse", `SELECT pg_column_size(profilex.parse(data)) FROM ${table}`],
    ["ingest", `SELECT profilex.ingest(data, 'bounds') FROM ${table}`],
  ];
}

/**
 * For the calls that store the table's bytes as they are.
 * @param {Client} db @param {string} table with the column data @param {[string, string][]} others
 */
async function judgeStoring(db, table, others = []) {
  const [{ bytes }] = (await db.query(`SELECT length(data) AS bytes FROM ${table}`)).rows;
  const ingest = `SELECT profilex.ingest(data, 'bounds', keep_original => true) FROM ${table}`;
  const limitMs = LIMIT_MS + (LIMIT_MS_PER_STORED_MB * bytes) / MEGABYTE;
  await judgeCancelling(db, `${table}'s original`, [["ingest", ingest], ...others], limitMs);
}

// A copy in memory, as bytes from a client are.
const SENT = "substr(data, 1)";

/** @param {string} table with the column data @returns {[string, string]} */
function finishTask(table) {
  return [
    "finish_task",
    `SELECT profilex.finish_task(task_id, 'a', ${SENT})
     FROM ${table}, profilex.create_task('bounds', '{a}', 1, '{CPU}')`,
  ];
}

/** @param {Client} db */
async function recordings(db) {
  await checkCallsAreComplete(db);
  await db.query("SELECT profilex.create_store()");
  for (const name of /** @type {const} */ (["javac", "goland", "hiperf"])) {
    const input = recording(name);
    await store(db, input);
    await judgeCancelling(db, name, [...callsOnBytes(name), finishTask(name), ...callsOn(name)]);
    await judgeStoring(db, name);
    await db.query(`UPDATE ${name} SET data = $1`, [compressed([input.data])]);
    await judgeCancelling(db, `${name}, compressed`, callsOnBytes(name));
  }
}

/** @param {Client} db */
async function texts(db) {
  const many = (/** @type {string} */ item) => `[${item}${`,${item}`.repeat(4e6)}]`;
  const inputs = {
    perf_script: perfScript(100).data,
    cpuprofile: `{"timeDeltas":${many("9")},"samples":${many("1")},"nodes":[{"id":1}]}`,
    speedscope: `{"profiles":[{"unit":"seconds","samples":${many("[]")},"weights":${many("1")}}]}`,
  };
  for (const [name, data] of Object.entries(inputs)) {
    await db.query(`CREATE TABLE ${name} (data bytea)`);
    await db.query(`ALTER TABLE ${name} ALTER data SET STORAGE EXTERNAL`);
    await db.query(`INSERT INTO ${name} VALUES ($1)`, [Buffer.from(data)]);
    await judgeCancelling(db, name, callsOnBytes(name).slice(0, 1));
  }
}

/** @param {Client} db */
async function heapDump(db) {
  compile();
  await makeDump(db, "heap", OBJECTS);
  const importing = `SELECT profilex.import_android_file('bounds', '{"session_id": 1}', 'heap_dump',
    '{"start_time": 1}', ${SENT}) FROM heap`;
  await db.query(`
    SELECT profilex.create_store();
    ${importing};
    ALTER TABLE heap ADD p profilex.profile;
    UPDATE heap SET p = profilex.parse(data)`);
  await judgeStoring(db, "heap", [
    ["import_android_file", importing],
    [
      "store_android_file",
      `SELECT profilex.store_android_file('bounds', 1, 'heap_dump', 2, ${SENT}) FROM heap`,
    ],
  ]);
  await judgeCancelling(db, "heap", [
    ...callsOnBytes("heap"),
    ["parse_android_file", "SELECT profilex.parse_android_file('bounds', 1, 'heap_dump', 1)"],
    ...callsOnTrees("heap"),
  ]);
}

/** @param {Client} db */
async function jfrRows(db) {
  await store(db, recording("goland"));
  await judgeCancelling(db, "goland's events", [
    ["jfr_types", "SELECT count(*) FROM goland, profilex.jfr_types(data)"],
    ["jfr_events", "SELECT count(*) FROM goland, profilex.jfr_events(data, 'ExecutionSample')"],
  ]);
}

/** @param {Client} db */
async function fleet(db) {
  await storeFleet(db, unpackFleet());
  await db.query("CREATE TABLE merged_fleet AS SELECT profilex.merge(p) AS p FROM fleet");
  await judgeCancelling(db, "fleet", [
    ["parse and merge", "SELECT pg_column_size(profilex.merge(profilex.parse(data))) FROM fleet"],
    ["regressions", "SELECT profilex.regressions(array_agg(p), array_agg(p)) FROM fleet"],
    ...callsOnTrees("merged_fleet"),
  ]);
}

/** @param {Client} db */
async function manyRows(db) {
  await store(db, recording("kafka"));
  await db.query(`
    SELECT profilex.create_store();
    SELECT profilex.ingest(data, 'many', started_at => to_timestamp(1e9 + 60 * i))
    FROM kafka, generate_series(1, 3000) i`);
  const many = "profilex.profiles WHERE service = 'many'";
  await judgeCancelling(db, "3,000 of kafka", [
    ["merge", `SELECT pg_column_size(profilex.merge(profile)) FROM ${many}`],
    ["service_profile", "SELECT pg_column_size(profilex.service_profile('many'))"],
    [
      "from_stacks",
      `SELECT pg_column_size(profilex.from_stacks(stack, weight))
       FROM (SELECT profile FROM ${many} LIMIT 200) p, profilex.stacks(profile)`,
    ],
  ]);
}

export const benchmarks = {
  "cancel-recordings": recordings,
  "cancel-texts": texts,
  "cancel-jfr-rows": jfrRows,
  "cancel-heap": heapDump,
  "cancel-fleet": fleet,
  "cancel-rows": manyRows,
};
