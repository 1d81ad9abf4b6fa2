// The bytes of a recording, and a coordinator's CPU.  See docs/reference/operations.md.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { backendCpu, backendPid, medians } from "../lib/measure.js";
import { figure } from "../lib/report.js";
import { checkEvents, store, withConnection } from "../lib/server.js";

/** @typedef {import("pg").Client} Client */

const MINUTES = 1440;
const UPLOADS = 500;
const EMPTY_STORE = "SELECT profilex.create_store(); TRUNCATE profilex.profiles, profilex.rollups";

/** A day of a table's files in turn, one a minute. @param {Client} db @param {string} table */
async function measureDay(db, table) {
  await db.query(EMPTY_STORE);
  await db.query("CHECKPOINT");
  const [{ start }] = (await db.query("SELECT pg_current_wal_insert_lsn() AS start")).rows;
  await db.query(`
    SELECT count(profilex.ingest(data, 'checkout', 'pod-' || n % 10, '{"version": "1.0"}',
      timestamptz '2024-01-01 00:00Z' + n * interval '1 minute'))
    FROM generate_series(0, ${MINUTES - 1}) n
    JOIN (SELECT data, row_number() OVER () - 1 AS place FROM ${table}) turn
      ON place = n % (SELECT count(*) FROM ${table})`);
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM profilex.profiles, profilex.rollups");
  const [sizes] = (await db.query(`
    SELECT (SELECT count(*) FROM profilex.profiles WHERE is_rolled_up) AS recordings,
      (SELECT avg(length(data))::float8 FROM ${table}) AS upload,
      pg_total_relation_size('profilex.profiles') AS profiles,
      (pg_current_wal_insert_lsn() - $1)::float8 AS wal,
      pg_total_relation_size('profilex.rollups') AS rollups,
      avg(pg_column_size(profile)) FILTER (WHERE NOT is_day)::float8 AS hour,
      avg(pg_column_size(profile)) FILTER (WHERE is_day)::float8 AS day
    FROM profilex.rollups`, [start])).rows;
  await db.query(EMPTY_STORE);

  assert.equal(sizes.recordings, MINUTES);
  figure(`${table}: an upload`, sizes.upload / 1e3, "kB");
  figure("on disk, a recording", sizes.profiles / MINUTES / 1e3, "kB");
  figure("WAL, a recording", sizes.wal / MINUTES / 1e3, "kB");
  figure("an hour's rollup", sizes.hour / 1e3, "kB");
  figure("the day's rollup", sizes.day / 1e3, "kB");
  figure("on disk, the rollups of the day", sizes.rollups / 1e3, "kB");
}

/** @param {Client} db */
async function bytes(db) {
  await store(db, recording("kafka"));
  await measureDay(db, "kafka");
  await storeFleet(db, unpackFleet());
  await measureDay(db, "fleet");
}

/** This database is the only shard of a coordinator beside it. @param {Client} db */
async function coordinator(db) {
  const kafka = recording("kafka");
  await db.query("CREATE DATABASE coordinator");
  await withConnection(async (front) => {
    await front.query("CREATE EXTENSION profilex");
    await front.query("SELECT profilex.create_coordinator($1)",
      [[`host=${db.host} port=${db.port} dbname=${db.database}`]]);
    await front.query("SELECT profilex.list_services()");
    const [{ pid: shard }] = (await db.query(
      `SELECT pid FROM pg_stat_activity WHERE application_name = 'profilex coordinator'
       ORDER BY backend_start DESC`)).rows;

    /** The CPU time of one backend for uploads. @param {Client} client @param {number} pid */
    const trial = (client, pid) => async () => {
      await db.query(EMPTY_STORE);
      const start = backendCpu(pid);
      for (let i = 0; i < UPLOADS; i++) {
        await client.query({ name: "ingest", text: "SELECT profilex.ingest($1, 'kafka', $2)",
          values: [kafka.data, String(i)] });
      }
      const ms = backendCpu(pid) - start;
      const stored = await client.query(
        "SELECT * FROM profilex.events(profilex.service_profile('kafka'))");
      checkEvents(stored.rows, { ...kafka, copies: UPLOADS });
      return ms;
    };
    const ms = await medians({
      single: trial(db, await backendPid(db)),
      coordinator: trial(front, await backendPid(front)),
      shard: trial(front, shard),
    }, 3);
    figure("CPU of an ingest on a single server", ms.single / UPLOADS, "ms");
    figure("on a shard / single", ms.shard / ms.single, "x");
    figure("on the coordinator / single", ms.coordinator / ms.single, "x");
  }, "coordinator");
  await db.query("DROP DATABASE coordinator WITH (FORCE)");
  await db.query(EMPTY_STORE);
}

export const benchmarks = { "sizing-bytes": bytes, "sizing-coordinator": coordinator };
