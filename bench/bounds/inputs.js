// Inputs under a megabyte that ask for much: each must end soon, with an answer or a refusal.
//
// A refusal can come at once, so the dearest input of a kind is one that is just allowed.  Each
// kind is therefore doubled until it is refused.

import assert from "node:assert/strict";
import { atMost } from "../lib/report.js";
import { withConnection } from "../lib/server.js";
import { join, MEGABYTE, shrunk } from "./bytes.js";
import { callsOn, checkCallsAreComplete } from "./calls.js";
import { heap } from "./heap.js";
import { jfr, jfrRows } from "./jfr.js";
import { otlp } from "./otlp.js";
import { archives, collapsed, hiperf, pprof, simpleperf } from "./recordings.js";
import { json, perf } from "./texts.js";
import { values } from "./values.js";

/** @typedef {import("./bytes.js").Piece} Piece */
/**
 * The first size, or 0 if there is only one; the input of a size; and, if that input is a label
 * file, its recording.
 * @typedef {[number, (size: number) => Piece[], Piece[]?]} Kind
 */
/** @typedef {{what: string, seconds: number, gigabytes: number, code: string}} Outcome */

const LIMIT = "54000";
const MALFORMED = "22P03";
const TOO_LITTLE_DATA = "22X01";

/**
 * Runs a query in a fresh backend, which must then still answer.
 * @param {string} what @param {string} sql @param {unknown[]} parameters
 * @returns {Promise<Outcome>}
 */
function attempt(what, sql, parameters = []) {
  return withConnection(async (db) => {
    await db.query("SET statement_timeout = '1min'");
    const start = performance.now();
    const code = await db.query(sql, parameters).then(
      () => "",
      (error) => error.code ?? assert.fail(error),
    );
    const seconds = (performance.now() - start) / 1000;
    const { rows } = await db.query("SELECT pg_read_file('/proc/self/status') AS status");
    const gigabytes = (1024 * Number(rows[0].status.match(/VmHWM:\s*(\d+)/)[1])) / 1e9;
    if (process.env.VERBOSE) {
      console.log(`    ${seconds.toFixed(2)} s, ${gigabytes.toFixed(2)} GB: ${what} ${code}`);
    }
    return { what, seconds, gigabytes, code };
  });
}

/** @param {string} name @param {Outcome[]} outcomes */
function judge(name, outcomes) {
  const slowest = outcomes.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  atMost(`${name}: time`, slowest.seconds, "s", 5);
  atMost(`  memory`, Math.max(...outcomes.map(({ gigabytes }) => gigabytes)), "GB", 3);
  console.log(`    slowest of ${outcomes.length}: ${slowest.what}, ${slowest.code || "answered"}`);
}

/**
 * The inputs of a kind, while they stay under a megabyte.
 * @param {Kind} kind @param {(pieces: Piece[]) => Buffer} finish
 */
function* growing([first, make], finish) {
  let size = first;
  do {
    const input = finish(make(size));
    if (input.length >= MEGABYTE) return assert.notEqual(size, first, "the input is too large");
    yield { size, input };
  } while ((size *= 2) > 0);
}

/** @param {string} name @param {Kind} kind */
async function tryListing(name, kind) {
  const outcomes = [];
  for (const { size, input } of growing(kind, shrunk)) {
    const types = await attempt(`types ${size}`, "SELECT profilex.jfr_types($1)", [input]);
    const events = await attempt(
      `events ${size}`,
      "SELECT count(*) FROM profilex.jfr_events($1, 'Listed')",
      [input],
    );
    outcomes.push(types, events);
    for (const { code } of [types, events]) assert(["", LIMIT].includes(code), `${name}: ${code}`);
    if (events.code) break;
  }
  judge(name, outcomes);
}

/** @param {string} name @param {Kind} kind */
async function tryRecordings(name, kind) {
  const labelled = kind[2] && join(...kind[2]);
  const outcomes = [];
  for (const { size, input } of growing(kind, shrunk)) {
    const outcome = await attempt(
      `${name} ${size}`,
      "SELECT pg_column_size(profilex.parse($1, jfr_labels => $2))",
      labelled ? [labelled, input] : [input, null],
    );
    outcomes.push(outcome);
    // Only a count with nothing behind it may be malformed: a kind that grows must reach its work.
    assert(["", LIMIT, size ? "" : MALFORMED].includes(outcome.code), `${name}: ${outcome.code}`);
    if (outcome.code) break;
  }
  judge(name, outcomes);
}

/** @param {import("pg").Client} db @param {string} name @param {Kind} kind */
async function tryValues(db, name, kind) {
  const calls = callsOn("asking");
  const outcomes = [];
  for (const { size, input } of growing(kind, (pieces) => join(...pieces))) {
    await db.query("DROP TABLE IF EXISTS asking; CREATE TABLE asking (p profilex.profile)");
    const stored = await attempt(`${name} input ${size}`, "INSERT INTO asking VALUES ($1)", [
      input,
    ]);
    outcomes.push(stored);
    if (stored.code) {
      assert(size > kind[0] && [LIMIT, MALFORMED].includes(stored.code), `${name}: ${stored.code}`);
      break;
    }
    for (const [call, sql] of calls) {
      const outcome = await attempt(`${name} ${call} ${size}`, sql);
      outcomes.push(outcome);
      assert(["", LIMIT, TOO_LITTLE_DATA].includes(outcome.code), `${call}: ${outcome.code}`);
      if (outcome.code === LIMIT) calls.delete(call);
    }
    if (size >= 16 * kind[0]) break;
  }
  judge(name, outcomes);
}

/** @type {Record<string, import("../lib/server.js").Work<void>>} */
export const benchmarks = {};

const recordings = {
  archives, collapsed, jfr, hiperf, simpleperf, pprof, otlp, perf, json, heap,
};

for (const [group, kinds] of Object.entries(recordings)) {
  benchmarks[`small-${group}`] = async () => {
    for (const [name, kind] of Object.entries(kinds)) await tryRecordings(name, kind);
  };
}
benchmarks["small-jfr-rows"] = async () => {
  for (const [name, kind] of Object.entries(jfrRows)) await tryListing(name, kind);
};
for (const [name, kind] of Object.entries(values)) {
  benchmarks[`small-value: ${name}`] = async (db) => {
    await checkCallsAreComplete(db);
    await tryValues(db, name, kind);
  };
}
