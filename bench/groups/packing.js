// Packing: the disk that a recording takes, and merging recordings that no rollup covers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { readCorpus, recording } from "../lib/corpus.js";
import { unpackFleet } from "../lib/fleet.js";
import { backendCpu, medians, scratchFile, timeCommand, timeQuery } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";
import { withConnection } from "../lib/server.js";

/** @typedef {import("pg").Client} Client */

const SERIES = { files: 120, samples: 130940 };
const INSTANCES = 30;
const HOURS_KEPT = 6;
const LAST_HOUR = "date_trunc('hour', now(), 'UTC') - interval '1 hour'";
const PAST_HOUR = "timestamptz '2024-01-01 00:00Z'";
const DIGESTS = "SELECT profile_id, profilex.digest(profile) FROM profilex.profiles ORDER BY 1";

function unpackSeries() {
  const folder = fs.mkdtempSync(scratchFile("series"));
  execFileSync("tar", ["-x", "-C", folder], { input: readCorpus("bench/tomcat-series.tar.xz") });
  return fs.readdirSync(folder).sort().map((name) => path.join(folder, name));
}

/**
 * In a new store, beside a table "files" of these.
 * @template T @param {Client} db @param {string[]} files @param {(db: Client) => Promise<T>} work
 */
async function withStore(db, files, work) {
  await db.query("CREATE DATABASE packing");
  try {
    return await withConnection(async (store) => {
      await store.query(`CREATE EXTENSION profilex; SELECT profilex.create_store();
        CREATE UNLOGGED TABLE files (place int, data bytea);
        ALTER TABLE files ALTER data SET STORAGE EXTERNAL`);
      for (const [place, file] of files.entries())
        await store.query("INSERT INTO files VALUES ($1, $2)", [place, fs.readFileSync(file)]);
      return work(store);
    }, "packing");
  } finally {
    await db.query("DROP DATABASE packing WITH (FORCE)");
  }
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

/** Of every table, with its indexes. @param {Client} db @returns {Promise<number>} */
async function storeBytes(db) {
  const { rows } = await db.query(`
    SELECT sum(pg_total_relation_size(oid))::float8 AS bytes
    FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE '%profilex'`);
  return rows[0].bytes;
}

/**
 * The kB for a recording by which some work makes an empty store grow.  The rollups of expired
 * hours are left out: they have a retention of their own, and no recording that is counted.
 * @param {Client} db @param {() => Promise<void>} work
 */
async function growth(db, work) {
  const empty = await storeBytes(db);
  await work();
  const { rows: [{ expired, recordings }] } = await db.query(`
    SELECT count(*) AS recordings, (SELECT coalesce(sum(pg_column_size(profile)), 0)
      FROM profilex.rollups WHERE has_expired) AS expired FROM profilex.profiles`);
  return (await storeBytes(db) - empty - expired) / 1e3 / recordings;
}

/** Of a past day, so that it has the rollups of both. @param {Client} db */
async function oneHour(db) {
  await ingest(db, PAST_HOUR, "pod");
  const before = (await db.query(DIGESTS)).rows;
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM FULL");
  assert.deepEqual((await db.query(DIGESTS)).rows, before);
}

/**
 * Hours pass in seconds here, so a plain VACUUM stands in for autovacuum.  maintain() runs four
 * times an hour.
 * @param {Client} db
 */
async function stream(db) {
  for (let ago = 3 * HOURS_KEPT; ago > 0; ago--) {
    const kept = `${ago + HOURS_KEPT - 1} hours`;
    await db.query("SELECT profilex.set_retention(NULL, $1, '1 year')", [kept]);
    for (let quarter = 0; quarter < 4; quarter++) {
      await ingest(db, `${LAST_HOUR} - interval '${ago - 1} hours'`, `pod-${ago}`,
        `4 * place / (SELECT count(*) FROM files) = ${quarter}`);
      await db.query("CALL profilex.maintain()");
      await db.query("VACUUM");
    }
  }
}

/** @param {() => string[]} unpack @param {number} must @param {number} aim */
function disk(unpack, must, aim) {
  return async (/** @type {Client} */ db) => {
    const files = unpack();
    const measure = (/** @type {(db: Client) => Promise<void>} */ work) =>
      withStore(db, files, (store) => growth(store, () => work(store)));
    const packed = await measure(oneHour);
    atMost("on disk, a recording of one hour", packed, "kB", must, aim);
    const steady = await measure(stream);
    figure("in a steady stream", steady, "kB");
    atMost("steady stream / one hour", steady / packed, "x", 1.3);
  };
}

/** The hour has not ended, so nothing is rolled up. @param {Client} db */
async function mergeNewestHour(db) {
  const [{ pid }] = (await db.query("SELECT pg_backend_pid() AS pid")).rows;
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
