// A month of one service: what rollups cost to make, and what they save.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { MERGED, storeFleet, unpackFleet } from "../lib/fleet.js";
import { backendCpu, backendPid, medians } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";
import { checkEvents, store } from "../lib/server.js";

/** @typedef {import("pg").Client} Client */
/** @typedef {(events: any[]) => void} Check */

const DAYS = 30;
const MINUTES = DAYS * 1440;
const FROM_ROLLUPS = "profilex.service_profile('month', '[2024-01-01 00:00Z, 2024-01-31 00:00Z)')";
const FROM_RECORDINGS = "(SELECT profilex.merge(profile) FROM profilex.profiles)";
const EMPTY_STORE =
  "SELECT profilex.create_store(); TRUNCATE profilex.profiles, profilex.rollups, profilex.chunks";

/** Milliseconds of the backend's CPU. @param {Client} db @param {string[]} statements */
async function cpuTime(db, statements) {
  const pid = await backendPid(db);
  const start = backendCpu(pid);

  for (const statement of statements) await db.query(statement);
  return backendCpu(pid) - start;
}

/** The CPU of ingesting a table's files in turn. @param {Client} db @param {string} table */
async function ingestMonth(db, table) {
  await db.query(`
    ${EMPTY_STORE};
    SET jit = off;
    CREATE TEMP TABLE turn (place int PRIMARY KEY, data bytea);
    ALTER TABLE turn ALTER data SET STORAGE EXTERNAL;
    INSERT INTO turn SELECT row_number() OVER () - 1, data FROM ${table}`);
  const [{ files }] = (await db.query("SELECT count(*) AS files FROM turn")).rows;
  const days = Array.from({ length: DAYS }, (_, day) => `
    SELECT count(profilex.ingest((SELECT data FROM turn WHERE place = n % ${files}), 'month',
      started_at => timestamptz '2024-01-01 00:00Z' + n * interval '1 minute'))
    FROM generate_series(${day * 1440}, ${day * 1440 + 1439}) n`);
  return cpuTime(db, days);
}

/** @param {Client} db @param {number} ingest milliseconds of CPU */
async function maintainMonth(db, ingest) {
  const maintain = await cpuTime(db, ["CALL profilex.maintain()"]);
  const { rows } = await db.query("SELECT count(*) FROM profilex.rollups");
  assert.deepEqual(rows, [{ count: DAYS * 25 }]);
  await db.query("VACUUM ANALYZE profilex.profiles, profilex.rollups");
  await db.query("CHECKPOINT");
  figure("CPU time of ingest", ingest, "ms");
  figure("CPU time of maintain()", maintain, "ms");
  atMost("maintain() / ingest", maintain / ingest, "x", 1);
}

/**
 * Trials of the month's profile, which must have the right totals and all have one digest.
 * @param {Client} db @param {Check} check
 */
function trialsOf(db, check) {
  /** @type {Buffer | undefined} */
  let digest;

  /** @param {string} profile @param {number} workers */
  return (profile, workers = 0) => async () => {
    await db.query(`SET max_parallel_workers_per_gather = ${workers}`);
    const start = performance.now();
    await db.query(`CREATE TEMP TABLE answer AS SELECT ${profile} AS p`);
    const ms = performance.now() - start;
    const { rows } = await db.query(
      "SELECT profilex.digest(p), e.* FROM answer, profilex.events(p) e",
    );
    await db.query("DROP TABLE answer");
    check(rows);
    assert.deepEqual(rows[0].digest, (digest ??= rows[0].digest));
    return ms;
  };
}

/**
 * @param {Client} db @param {number} recordings milliseconds
 * @param {import("../lib/measure.js").Trial} trial @param {number} must
 */
async function judgeRollups(db, recordings, trial, must) {
  const { rollups } = await medians({ rollups: trial });

  figure("30 days from recordings", recordings, "ms");
  figure("30 days from rollups", rollups, "ms");
  atLeast("recordings / rollups", recordings / rollups, "x", must);
  await db.query(EMPTY_STORE);
}

/** @param {Client} db */
async function kafkaMonth(db) {
  const kafka = recording("kafka");
  await store(db, kafka);
  const ingest = await ingestMonth(db, "kafka");
  const trial = trialsOf(db, (events) => checkEvents(events, { ...kafka, copies: MINUTES }));

  // Before packing, which is a second way not to read the same names and stacks again.
  const { whole } = await medians({ whole: trial(FROM_RECORDINGS) }, 1);
  await maintainMonth(db, ingest);

  await db.query("SET max_parallel_workers_per_gather = 1");
  const { rows } = await db.query(`EXPLAIN ANALYZE SELECT ${FROM_RECORDINGS}`);
  assert.match(JSON.stringify(rows), /Workers Launched: 1/);

  const ms = await medians({ one: trial(FROM_RECORDINGS), two: trial(FROM_RECORDINGS, 1) }, 3);
  figure("merge of the packed rows", ms.one, "ms");
  figure("that on two cores", ms.two, "ms");
  atLeast("one core / two", ms.one / ms.two, "x", 1.6);
  await judgeRollups(db, whole, trial(FROM_ROLLUPS), 100);
}

/** @param {Client} db */
async function fleetMonth(db) {
  await storeFleet(db, unpackFleet());
  await maintainMonth(db, await ingestMonth(db, "fleet"));

  const trial = trialsOf(db, (events) => {
    const { recordings, weight } = events.find(({ event }) => event === "cpu");
    assert.deepEqual([recordings, weight], [MINUTES, (MERGED.weight * MINUTES) / MERGED.files]);
  });
  const { recordings } = await medians({ recordings: trial(FROM_RECORDINGS) }, 1);
  await judgeRollups(db, recordings, trial(FROM_ROLLUPS), 5);
}

export const benchmarks = { "rollups-kafka": kafkaMonth, "rollups-fleet": fleetMonth };
