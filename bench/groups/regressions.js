// How often regressions() raises a false alarm, and how often it finds a planted slowdown, on runs
// that are recorded afresh.  See docs/reference/regressions.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { unpackFleet } from "../lib/fleet.js";
import { atLeast, atMost, figure } from "../lib/report.js";

/** @typedef {import("pg").Client} Client */
/** @typedef {{pool: string, count: number}} Side */

const SAMPLES = 5000;
const PLANTED_RISE = 0.01;
const TRIALS = 1000;
const FLEET_TRIALS = 200;
const TOO_LITTLE_DATA = "22X01";

const RUNS = { unchanged: 50, probe: 3, checksum: 36 };
const PLANTED = "orders.checksum";
const HEAVY = "orders.editDistance";
const FIRST_REPEATS = 3;

// The runs are kept, for a look at a missed target.
const FOLDER = "build/recorded-runs";

// Without inlining, a function's time stays under its own name in every run.
const RECORDER = ["--single-threaded", "--no-turbo-inlining", "bench/workload/record.js"];

/** @param {Client} db */
async function createRuns(db) {
  await db.query("CREATE TEMP TABLE run (pool text, name text, p profilex.profile)");
}

/** @param {Client} db @param {string} pool @param {string} file */
async function addRun(db, pool, file) {
  await db.query("INSERT INTO run VALUES ($1, $2, profilex.compact(profilex.parse($3)))", [
    pool,
    path.basename(file),
    fs.readFileSync(file),
  ]);
}

/** @param {Client} db @param {string} pool @param {number} number @param {number} repeats */
async function recordRun(db, pool, number, repeats) {
  const file = path.join(FOLDER, `${pool}-${number}.txt`);
  fs.writeFileSync(file, execFileSync(process.execPath, [...RECORDER, `${SAMPLES}`, `${repeats}`]));
  await addRun(db, pool, file);
}

/**
 * A function's self share over the runs of the pools that match a regular expression.
 * @param {Client} db @param {string} pool @param {string} name
 * @returns {Promise<{mean: number, deviation: number}>}
 */
async function shareOf(db, pool, name) {
  const { rows } = await db.query(
    `SELECT avg(share) AS mean, stddev(share) AS deviation
     FROM run, LATERAL (SELECT coalesce(sum(self), 0) / $3::float8 AS share
                        FROM profilex.top_functions(p) WHERE code_signature = $2) s
     WHERE pool ~ $1`,
    [pool, name, SAMPLES],
  );
  return rows[0];
}

/**
 * The pools take turns, so that a change in the machine falls on both alike.  What a repeat costs
 * depends on the machine, so it is reckoned from the runs so far, starting with a few probes.
 * @param {Client} db
 */
async function recordPools(db) {
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });

  const given = [];
  let repeats = FIRST_REPEATS;
  for (let number = RUNS.unchanged; number > 0; number--) {
    await recordRun(db, "unchanged", number, 0);
    if (number > RUNS.checksum + RUNS.probe) continue;
    await recordRun(db, number > RUNS.checksum ? "probe" : "checksum", number, repeats);
    if (given.push(repeats) < RUNS.probe) continue;

    const before = await shareOf(db, "unchanged", PLANTED);
    const after = await shareOf(db, "probe|checksum", PLANTED);
    const meanRepeats = given.reduce((sum, each) => sum + each) / given.length;
    assert.ok(after.mean > before.mean, "the extra work does not show in the profiles");
    repeats = (meanRepeats * PLANTED_RISE) / (after.mean - before.mean);
  }
}

/**
 * What each trial reports: its self and total rows, or null for too little data.  A trial draws
 * its runs by their hash, and no run is on both sides.
 * @param {Client} db @param {number} trials @param {Side} base @param {Side} target
 */
async function runTrials(db, trials, base, target) {
  const sql = `
    SELECT code_signature, basis FROM profilex.regressions(
      ARRAY(SELECT p FROM run WHERE pool = $2 ORDER BY md5($1 || name) LIMIT $3),
      ARRAY(SELECT p FROM run WHERE pool = $4 ORDER BY md5($1 || name) DESC LIMIT $5), 'cpu')`;
  const results = [];
  for (let trial = 0; trial < trials; trial++) {
    const values = [`${trial}:`, base.pool, base.count, target.pool, target.count];
    try {
      results.push((await db.query(sql, values)).rows);
    } catch (error) {
      if (/** @type {{code?: string}} */ (error).code !== TOO_LITTLE_DATA) throw error;
      results.push(null);
    }
  }
  return results;
}

/** @template T @param {T[]} results @param {(result: T) => unknown} counts */
function percent(results, counts) {
  return (100 * results.filter(counts).length) / results.length;
}

/** @param {Client} db @param {number} count the runs a side */
async function percentFound(db, count) {
  const [base, target] = ["unchanged", "checksum"].map((pool) => ({ pool, count }));
  const results = await runTrials(db, TRIALS, base, target);
  return percent(results, (rows) => rows?.some((row) => row.code_signature === PLANTED));
}

/** @param {Client} db */
async function recorded(db) {
  await createRuns(db);
  await recordPools(db);

  for (const name of [PLANTED, HEAVY]) {
    const { mean, deviation } = await shareOf(db, "unchanged", name);
    figure(`self share of ${name}`, 100 * mean, "%");
    figure("its deviation between runs", 100 * deviation, "points");
  }
  const before = await shareOf(db, "unchanged", PLANTED);
  const after = await shareOf(db, "checksum", PLANTED);
  atMost("planted rise", 100 * (after.mean - before.mean), "points", 1.15);

  const unchanged = { pool: "unchanged", count: 10 };
  const same = await runTrials(db, TRIALS, unchanged, unchanged);
  const quiet = percent(same, (rows) => rows?.length === 0);
  atLeast("same against same: nothing reported", quiet, "%", 95);
  atLeast("plant found, ten a side", await percentFound(db, 10), "%", 90);
  figure("plant found, five a side", await percentFound(db, 5), "%");
  figure("plant found, three a side", await percentFound(db, 3), "%");
}

/** Any alarm is false, since both sides are drawn from one pool. @param {Client} db */
async function fleet(db) {
  await createRuns(db);
  for (const file of unpackFleet()) await addRun(db, "fleet", file);
  for (const counts of [[10, 10], [100, 100], [50, 5], [5, 50]]) {
    const [base, target] = counts.map((count) => ({ pool: "fleet", count }));
    const results = await runTrials(db, FLEET_TRIALS, base, target);
    const split = counts.join(" against ");
    figure(`${split}: false alarms`, percent(results, (rows) => rows?.length), "%");
    figure(`${split}: too little data`, percent(results, (rows) => rows === null), "%");
  }
}

export const benchmarks = { "regressions-recorded": recorded, "regressions-fleet": fleet };
