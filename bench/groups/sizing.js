// The bytes of a recording, and a coordinator's CPU.  See docs/reference/operations.md.

import assert from "node:assert/strict";
import fs from "node:fs";
import { recording } from "../lib/corpus.js";
import { unpackFleet } from "../lib/fleet.js";
import { backendCpu, backendPid, medians, scratchFile } from "../lib/measure.js";
import { storeSize, withStore } from "../lib/new_store.js";
import { figure } from "../lib/report.js";
import { checkEvents, withConnection } from "../lib/server.js";

/** @typedef {import("pg").Client} Client */

const MINUTES = 1440;
const UPLOADS = 500;
const EMPTY_STORE =
  "SELECT profilex.create_store(); TRUNCATE profilex.profiles, profilex.rollups, profilex.chunks";

/** A day of the files in turn, one a minute. @param {Client} db @param {string} name */
async function measureDay(db, name) {
  const empty = (await storeSize(db)).all;
  await db.query("CHECKPOINT");
  const [{ start }] = (await db.query("SELECT pg_current_wal_insert_lsn() AS start")).rows;
  await db.query(`
    SELECT count(profilex.ingest(data, 'checkout', 'pod-' || n % 10, '{"version": "1.0"}',
      timestamptz '2024-01-01 00:00Z' + n * interval '1 minute'))
    FROM generate_series(0, ${MINUTES - 1}) n
    JOIN files ON place = n % (SELECT count(*) FROM files)`);
  const uploaded = (await storeSize(db)).all;
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM");
  const [{ wal }] = (await db.query(
    "SELECT (pg_current_wal_insert_lsn() - $1)::float8 AS wal", [start])).rows;
  await db.query("VACUUM FULL");
  const packed = (await storeSize(db)).all;
  const [{ recordings, upload, rollups }] = (await db.query(`
    SELECT (SELECT count(*) FROM profilex.profiles WHERE is_rolled_up) AS recordings,
      (SELECT avg(length(data))::float8 / 1e3 FROM files) AS upload,
      pg_total_relation_size('profilex.rollups')::float8 / 1e3 AS rollups`)).rows;

  assert.equal(recordings, MINUTES);
  figure(`${name}: an upload`, upload, "kB");
  figure("on disk, a recording as uploaded", (uploaded - empty) / MINUTES, "kB");
  figure("packed, without rollups", (packed - empty - rollups) / MINUTES, "kB");
  figure("WAL, a recording", wal / MINUTES / 1e3, "kB");
  figure("on disk, the rollups of the day", rollups, "kB");
}

/** @param {Client} db */
async function bytes(db) {
  const kafka = scratchFile("kafka.jfr");
  fs.writeFileSync(kafka, recording("kafka").data);
  await withStore(db, [kafka], (store) => measureDay(store, "kafka"));
  await withStore(db, unpackFleet(), (store) => measureDay(store, "fleet"));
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
