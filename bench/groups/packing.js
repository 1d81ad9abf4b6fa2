// Packing: the disk that a recording takes, and merging recordings that no rollup covers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readCorpus, recording } from "../lib/corpus.js";
import { unpackFleet } from "../lib/fleet.js";
import {
  backendCpu, backendPid, medians, scratchFile, timeCommand, timeQuery,
} from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";
import { storeSize, withStore } from "../lib/new_store.js";

/** @typedef {import("pg").Client} Client */

const SERIES = { files: 120, samples: 130940 };
const INSTANCES = 30;
const STREAM_HOURS = 15;
const HOURS_KEPT = 6;
const POLL_MS = 100;
const PAST_HOUR = "timestamptz '2024-01-01 00:00Z'";
const DIGESTS = "SELECT profile_id, profilex.digest(profile) FROM profilex.profiles ORDER BY 1";

function unpackSeries() {
  const folder = fs.mkdtempSync(scratchFile("series"));
  execFileSync("tar", ["-x", "-C", folder], { input: readCorpus("bench/tomcat-series.tar.xz") });
  return fs.readdirSync(folder).sort().map((name) => path.join(folder, name));
}

/**
 * Spreads the files over an hour.
 * @param {Client} db @param {string} hour @param {string} instance @param {string} [which]
 */
function ingest(db, hour, instance, which = "true") {
  return db.query(`
    SELECT count(profilex.ingest(data, 'shop', '${instance}',
      started_at => ${hour} + interval '1 hour' * place / (SELECT count(*) FROM files)))
    FROM files WHERE ${which}`);
}

/** Of a past day, so that it has the rollups of both. @param {Client} db */
async function oneHour(db) {
  const empty = (await storeSize(db)).all;
  await ingest(db, PAST_HOUR, "pod");
  const before = (await db.query(DIGESTS)).rows;
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM FULL");
  assert.deepEqual((await db.query(DIGESTS)).rows, before);
  return { empty, ...await storeSize(db) };
}

/** With its default thresholds. @template T @param {Client} db @param {() => Promise<T>} work */
async function withAutovacuum(db, work) {
  try {
    await db.query("ALTER SYSTEM SET autovacuum = on");
    await db.query("ALTER SYSTEM SET autovacuum_naptime = '1 s'");
    await db.query("SELECT pg_reload_conf()");
    return await work();
  } finally {
    await db.query("ALTER SYSTEM RESET autovacuum");
    await db.query("ALTER SYSTEM RESET autovacuum_naptime");
    await db.query("SELECT pg_reload_conf()");
  }
}

/**
 * Until a worker that knows of all work so far has ended, however busy the machine is.  The table
 * "bait" shows that one has come; what else it vacuums is its own choice.
 * @param {Client} db
 */
async function awaitAutovacuum(db) {
  const status = async () => (await db.query(`
    SELECT pg_stat_force_next_flush(), pg_stat_get_autovacuum_count('bait'::regclass) AS rounds,
      EXISTS (SELECT FROM pg_stat_activity
        WHERE backend_type = 'autovacuum worker' AND datname = current_database()) AS is_busy
  `)).rows[0];
  const { rounds } = await status();
  await db.query("INSERT INTO bait SELECT FROM generate_series(1, 100); DELETE FROM bait");
  for (let waited = 0; ; waited += POLL_MS) {
    const now = await status();
    if (now.rounds > rounds && !now.is_busy) return;
    assert.ok(waited < 60_000, "autovacuum did not come");
    await sleep(POLL_MS);
  }
}

/**
 * Each hour is on a day of its own, since rollups expire by days: so all that are kept have just
 * what oneHour has.  A quarter of an hour is one maintain() and one round of autovacuum, where a
 * real one has 15.  The peak is that of the hours that are kept at the end.
 * @param {Client} db
 */
async function stream(db) {
  const day = (/** @type {number} */ number) => `${PAST_HOUR} + interval '${24 * number} hours'`;
  let peak = 0;
  await db.query("CREATE TABLE bait ()");
  for (let hour = 0; hour < STREAM_HOURS; hour++) {
    await db.query(`SELECT profilex.set_retention(NULL, kept, kept)
      FROM (SELECT now() - (${day(hour - HOURS_KEPT + 1)})) k (kept)`);
    for (let quarter = 0; quarter < 4; quarter++) {
      await ingest(db, day(hour), `pod-${hour}`,
        `4 * place / (SELECT count(*) FROM files) = ${quarter}`);
      await db.query("CALL profilex.maintain()");
      await awaitAutovacuum(db);
      if (hour >= STREAM_HOURS - HOURS_KEPT) peak = Math.max(peak, (await storeSize(db)).all);
    }
  }
  await db.query("VACUUM FULL");
  return { peak, ...await storeSize(db) };
}

/** @param {() => string[]} unpack @param {number} must @param {number} aim */
function disk(unpack, must, aim) {
  return async (/** @type {Client} */ db) => {
    const files = unpack();
    const hour = await withStore(db, files, oneHour);
    const growth = (hour.all - hour.empty) / files.length;
    atMost("one hour: growth for a recording", growth, "kB", must, aim);
    figure("  all of the tables that have rows", hour.used / files.length, "kB");
    figure("  all of every table", hour.all / files.length, "kB");

    const steady = await withAutovacuum(db, () => withStore(db, files, stream));
    assert.equal(steady.recordings, HOURS_KEPT * files.length);
    const steadyGrowth = (steady.peak - hour.empty) / steady.recordings;
    figure("steady stream: growth for a recording", steadyGrowth, "kB");
    figure("  all of every table", steady.peak / steady.recordings, "kB");
    figure("  that / the same after VACUUM FULL", steady.peak / steady.all, "x");
    atMost("steady stream / one hour", steadyGrowth / growth, "x", 1.3);
  };
}

/** The hour has not ended, so nothing is rolled up. @param {Client} db */
async function mergeNewestHour(db) {
  const pid = await backendPid(db);
  const start = backendCpu(pid);
  for (let i = 0; i < INSTANCES; i++) await ingest(db, "now()", `pod-${i}`);
  const ingested = backendCpu(pid);
  const series = `SELECT sum(weight)::int8 AS samples FROM profilex.select_series(
    '{service_name="shop"}', NULL, '1 minute', 'cpu', 'samples', '%Servlet%')`;
  const matching = (await db.query(series)).rows;
  const unpacked = backendCpu(pid);
  await db.query("CALL profilex.maintain()");
  figure("CPU of maintain() / ingest", (backendCpu(pid) - unpacked) / (ingested - start), "x");
  await db.query("VACUUM ANALYZE");
  await db.query("SET max_parallel_workers_per_gather = 0");
  assert.equal((await db.query("TABLE profilex.rollups")).rowCount, 0);

  const javac = scratchFile("javac.jfr");
  fs.writeFileSync(javac, recording("javac").data);
  const total = (/** @type {string} */ profile) => timeQuery(db,
    `SELECT profilex.weight(${profile}, NULL, 'cpu', 'samples') AS samples`,
    (rows) => assert.deepEqual(rows, [{ samples: INSTANCES * SERIES.samples }]));
  const ms = await medians({
    md5: timeCommand(["md5sum", javac], (output) => assert.match(output, /^\w{32} /)),
    selected: total(`profilex.select_profile('{service_name="shop"}')`),
    merged: total("(SELECT profilex.merge(profile) FROM profilex.profiles)"),
    series: timeQuery(db, series, (rows) => assert.deepEqual(rows, matching)),
  });
  figure(`select_profile of ${INSTANCES * SERIES.files} recordings`, ms.selected, "ms");
  atMost("select_profile / md5sum of javac", ms.selected / ms.md5, "x", 4, 2);
  atMost("merge(profile) / md5sum", ms.merged / ms.md5, "x", 4, 2);
  atMost("select_series with a pattern / md5sum", ms.series / ms.md5, "x", 4, 2);
}

export const benchmarks = {
  "packing-series": disk(unpackSeries, 13, 9),
  "packing-fleet": disk(unpackFleet, 5.5, 4),
  "packing-merge": (/** @type {Client} */ db) => withStore(db, unpackSeries(), mergeNewestHour),
};
