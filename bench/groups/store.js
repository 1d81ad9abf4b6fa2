// The store: the cost of ingest beyond parsing, and of a query as the table grows.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { medians, timeQuery } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";
import { checkEvents, store, withConnection } from "../lib/server.js";

/** @typedef {import("pg").Client} Client */

const UPLOADS = 2000;
const SERVICES = 10;

/** Makes the table kafka and an empty store, and returns the recording. @param {Client} db */
async function prepare(db) {
  const kafka = recording("kafka");
  await store(db, kafka);
  await db.query("SELECT profilex.create_store(); TRUNCATE profilex.profiles");
  return kafka;
}

/**
 * Milliseconds for the connections to share UPLOADS runs of a statement, each a transaction.
 * @param {Client[]} connections @param {string} name @param {string} text takes the run's number
 */
async function timeUploads(connections, name, text) {
  let next = 0;
  const start = performance.now();
  await Promise.all(
    connections.map(async (db) => {
      while (next < UPLOADS) {
        const { rows } = await db.query({ name, text, values: [String(next++)] });
        assert.ok(rows[0].result > 0);
      }
    }),
  );
  return performance.now() - start;
}

/** @param {Client} db */
async function ingest(db) {
  const kafka = await prepare(db);
  const { rows: durability } = await db.query(
    "SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit",
  );
  assert.deepEqual(durability, [{ fsync: "on", commit: "on" }]);
  await db.query(`
    CREATE ROLE bench_writer;
    GRANT SELECT ON kafka TO bench_writer;
    SELECT profilex.grant_access('bench_writer', 'writer', '{kafka}')`);

  const ms = await withConnection((first) =>
    withConnection(async (second) => {
      const both = [first, second];
      for (const connection of both) await connection.query("SET ROLE bench_writer");
      return medians({
        parse: () =>
          timeUploads(
            both,
            "parse",
            "SELECT pg_column_size(profilex.parse(data)) AS result, $1::text FROM kafka",
          ),
        ingest: async () => {
          await db.query("TRUNCATE profilex.profiles, profilex.chunks");
          const time = await timeUploads(
            both,
            "ingest",
            "SELECT profilex.ingest(data, 'kafka', $1) AS result FROM kafka",
          );
          const stored = await db.query(
            "SELECT * FROM profilex.events(profilex.service_profile('kafka'))",
          );
          checkEvents(stored.rows, { ...kafka, copies: UPLOADS });
          return time;
        },
      });
    }),
  );
  await db.query("DROP OWNED BY bench_writer; DROP ROLE bench_writer");
  figure("parse alone, two connections", (UPLOADS * 1000) / ms.parse, "/s");
  figure("ingest, two connections", (UPLOADS * 1000) / ms.ingest, "/s");
  atLeast("ingest / parse", ms.parse / ms.ingest, "x", 0.5);
}

/** @param {Client} db */
async function serviceProfile(db) {
  const kafka = await prepare(db);
  const hour = timeQuery(
    db,
    `SELECT * FROM profilex.events(
       profilex.service_profile('s1', '[2024-01-01 08:00+00, 2024-01-01 09:00+00)'))`,
    (rows) => checkEvents(rows, { ...kafka, copies: 60 }),
  );

  /** Each service records once a minute. @param {number} from @param {number} to */
  const growAndTime = async (from, to) => {
    await db.query(`
      INSERT INTO profilex.profiles (service, started_at, ended_at, profile)
      SELECT 's' || n % ${SERVICES}, at, at + interval '10 s', profilex.move_to(p, at)
      FROM kafka, generate_series(${from}, ${to - 1}) n,
        to_timestamp(extract(epoch FROM date '2024-01-01') + n / ${SERVICES} * 60) AS at;
      ANALYZE profilex.profiles;
      CHECKPOINT`);
    const ms = (await medians({ hour })).hour;
    figure(`one hour among ${to.toLocaleString("en")} recordings`, ms, "ms");
    return ms;
  };
  const few = await growAndTime(0, 10_000);
  const many = await growAndTime(10_000, 100_000);
  await db.query("TRUNCATE profilex.profiles");
  atMost("100,000 / 10,000", many / few, "x", 2);
}

export const benchmarks = { "store-ingest": ingest, "store-query": serviceProfile };
