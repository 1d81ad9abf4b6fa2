// Selectors: what pods as a label cost, whether menus slow down as recordings come, and ingest.

import assert from "node:assert/strict";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { backendCpu, backendPid, medians, timeQuery } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

/** @typedef {import("pg").Client} Client */

const PODS = 20;
const CALLS = 100;
const DAY = "[2024-01-01 00:00Z, 2024-01-02 00:00Z)";

/** Makes an empty store, and the table turn of the fleet's files. @param {Client} db */
async function prepare(db) {
  await storeFleet(db, unpackFleet());
  await db.query(`
    SELECT profilex.create_store();
    TRUNCATE profilex.profiles, profilex.rollups;
    CREATE TEMP TABLE turn AS SELECT row_number() OVER () - 1 AS place, data FROM fleet;
    CREATE INDEX ON turn (place)`);
}

/**
 * Each pod uploads every ten minutes, from the first of these days until the second.
 * @param {Client} db @param {string} service @param {string} source arguments of ingest, in "pod"
 * @param {number} from @param {number} until
 */
async function upload(db, service, source, from, until) {
  await db.query(`
    SELECT count(profilex.ingest((SELECT data FROM turn WHERE place = n % 200), '${service}',
      ${source}, timestamptz '2024-01-01 00:00Z' + n / ${PODS} * interval '10 minutes'))
    FROM generate_series(${from * 144 * PODS}, ${until * 144 * PODS - 1}) n,
      concat('pod-', n % ${PODS}) pod`);
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM ANALYZE");
}

/** @param {Client} db */
async function podsAsLabel(db) {
  await prepare(db);
  await upload(db, "instances", "pod, '{}'", 0, 1);
  await upload(db, "labelled", "'', jsonb_build_object('pod', pod)", 0, 1);
  const { rows: [instances, labelled] } = await db.query(`
    SELECT sum(pg_column_size(r.*))::int8 AS bytes,
      profilex.weight(profilex.merge(profile) FILTER (WHERE is_day), NULL, 'cpu') AS weight
    FROM profilex.rollups r GROUP BY service ORDER BY service`);

  /** @param {string} service */
  const lastDay = (service) => timeQuery(db,
    `SELECT profilex.weight(profilex.select_profile('{service_name="${service}"}', '${DAY}'))`,
    (rows) => assert.deepEqual(rows, [{ weight: instances.weight }]));
  const ms = await medians({ instances: lastDay("instances"), labelled: lastDay("labelled") });

  figure("a day, with pods as instances", ms.instances, "ms");
  atMost("rollups' bytes: label / instance", labelled.bytes / instances.bytes, "x", 1.2);
  atMost("a day: label / instance", ms.labelled / ms.instances, "x", 1.2);
  await db.query("TRUNCATE profilex.profiles, profilex.rollups");
}

/** @param {Client} db */
async function menus(db) {
  const pid = await backendPid(db);

  /**
   * The two sizes cannot take turns, so this is the backend's CPU for a call.
   * @param {string} call @param {number} count its rows
   */
  const trial = (call, count) => async () => {
    const start = backendCpu(pid);
    for (let i = 0; i < CALLS; i++) {
      assert.equal((await db.query(`SELECT * FROM profilex.${call}`)).rowCount, count);
    }
    return (backendCpu(pid) - start) / CALLS;
  };

  /** @param {number} from @param {number} until */
  const growAndTime = async (from, until) => {
    await upload(db, "shop", `pod, '{"version": "1"}'`, from, until);
    return medians({
      labels: trial(`select_labels('{service_name="shop"}')`, PODS + 2),
      services: trial("list_services()", 1),
    });
  };
  await prepare(db);
  const few = await growAndTime(0, 1);
  const many = await growAndTime(1, 10);

  figure("select_labels of 28,800 recordings", many.labels, "ms");
  atMost("select_labels: 28,800 / 2,880", many.labels / few.labels, "x", 1.2);
  atMost("list_services: 28,800 / 2,880", many.services / few.services, "x", 1.2);
  await db.query("TRUNCATE profilex.profiles, profilex.rollups");
}

/** All that selectors ask of an upload is an index and a trigger. @param {Client} db */
async function ingest(db) {
  /** @param {string} change */
  const trial = (change) => async () => {
    await db.query(`BEGIN; ${change}`);
    const ms = await timeQuery(db,
      "SELECT count(profilex.ingest(data, 'shop', file_name => 'cpu.pb.gz')) FROM turn",
      (rows) => assert.deepEqual(rows, [{ count: 200 }]))();
    await db.query("ROLLBACK");
    return ms;
  };
  await prepare(db);
  const ms = await medians({
    withCatalogue: trial(""),
    without: trial(`
      DROP INDEX profilex.profiles_uncatalogued;
      DROP TRIGGER profilex_mark_uncatalogued ON profilex.profiles`),
  });

  atMost("ingest: with the catalogue / without", ms.withCatalogue / ms.without, "x", 1.1);
}

export const benchmarks = {
  "selectors-pods": podsAsLabel,
  "selectors-menus": menus,
  "selectors-ingest": ingest,
};
