// find_function among many services, what its index and the findings cost, and a real release.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually, withGateway } from "../../test/e2e/lib/gateway.js";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { backendCpu, backendPid, medians } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";

/** @typedef {import("pg").Client} Client */

const SERVICES = 200;
const DAYS = 30;
const NEEDLE = "org.example.Lookup.resolve";

/**
 * A recording a day, the least that gives a day's rollup, and a release a week.
 * @param {Client} db
 */
async function fill(db) {
  await db.query(`
    TRUNCATE profilex.profiles, profilex.rollups;
    INSERT INTO profilex.profiles (service, started_at, ended_at, labels, profile)
    SELECT 's' || s, at, at, jsonb_build_object('version', (day / 7)::text),
      CASE WHEN s = 1 AND day >= 10
        THEN profilex.rename_frames(p, '^runtime\\.mallocgc$', '${NEEDLE}') ELSE p END
    FROM generate_series(1, ${SERVICES}) s, generate_series(0, ${DAYS - 1}) day,
      LATERAL (SELECT timestamptz '2024-01-01 12:00Z' + day * interval '24 hours') t (at),
      LATERAL (SELECT p FROM turn WHERE place = (s * 7 + day) % 200) f`);
}

/** @param {Client} db @param {number} pid */
async function maintain(db, pid) {
  const start = backendCpu(pid);
  await db.query("CALL profilex.maintain()");
  return backendCpu(pid) - start;
}

/** @param {Client} db */
async function findFunction(db) {
  const pid = await backendPid(db);
  await storeFleet(db, unpackFleet());
  await db.query(`
    SELECT profilex.create_store();
    CREATE TEMP TABLE turn AS
      SELECT row_number() OVER () - 1 AS place, profilex.compact(p) AS p FROM fleet;
    CREATE INDEX ON turn (place)`);
  await fill(db);
  await db.query("SELECT pg_stat_reset(); SET track_functions = pl");
  const whole = await maintain(db, pid);
  await db.query("RESET track_functions; SELECT pg_stat_force_next_flush()");
  const { rows: [{ added, functions }] } = await db.query(`
    SELECT sum(total_time) AS added, count(*) AS functions FROM pg_stat_user_functions
    WHERE funcname IN ('compare_releases', 'index_names', 'needs_indexing', 'has_young_version')`);
  assert.ok(functions >= 2);

  // Without their results, those steps are all that is left to do.  Now they must also unpack.
  await db.query(`
    DELETE FROM profilex.comparisons; DELETE FROM profilex.function_names;
    UPDATE profilex.rollups SET is_indexed = false WHERE is_indexed`);
  const again = await maintain(db, pid) - await maintain(db, pid);
  await db.query("VACUUM ANALYZE");
  const { rows: [sizes] } = await db.query(`
    SELECT (SELECT count(*) FROM profilex.comparisons) AS comparisons,
      (SELECT sum(pg_column_size(names) + pg_column_size(name_filter))
        FROM profilex.function_names)::float8
        / (SELECT sum(pg_column_size(profile)) FROM profilex.rollups) AS index`);
  assert.equal(sizes.comparisons, SERVICES * Math.floor(DAYS / 7));

  /** The backend's CPU, since one is too slow to take many turns. @param {string} sql */
  const trial = (sql) => async () => {
    const start = backendCpu(pid);
    assert.deepEqual((await db.query(sql)).rows, [{ service: "s1" }]);
    return backendCpu(pid) - start;
  };
  await db.query("SET max_parallel_workers_per_gather = 0");
  const { indexed } = await medians({
    indexed: trial(`SELECT service FROM profilex.find_function('${NEEDLE}')`),
  });
  const opened = await trial(`SELECT DISTINCT service FROM profilex.rollups
    WHERE profilex.weight(profile, '${NEEDLE}') > 0`)();

  figure("find_function", indexed, "ms");
  atLeast("as fast as opening every rollup", opened / indexed, "x", 50);
  atMost("bytes: index / rollups", 100 * sizes.index, "%", 15);
  atMost("maintain: index and findings / the rest", 100 * added / (whole - added), "%", 30);
  figure("the same when done again, on packed rows", 100 * again / (whole - added), "%");
  await db.query("TRUNCATE profilex.profiles, profilex.rollups");
}

/** Three builds of an order service: the second is the first again, and the third repeats a sum. */
const BUILDS = [0, 0, 6];
const RUNS = 10;

/** Each recording is of a new process, and its load is the work that it is given. */
const realReleases = () => withGateway(
  { maintains: true, args: ["--maintain-every", "1"] }, async (gateway, store) => {
    const start = Math.floor(Date.now() / 1000) - 3600;
    for (let run = 0; run < BUILDS.length * RUNS; run++) {
      const version = Math.floor(run / RUNS);
      const samples = Math.round(5000 * (1 + 0.6 * Math.sin(run / 3)));
      const body = execFileSync(process.execPath, ["--single-threaded", "--no-turbo-inlining",
        "bench/workload/record.js", `${samples}`, `${BUILDS[version]}`]);
      const from = start + 60 * run;
      const { status } = await gateway.request(
        `/ingest?name=orders{version=${version},pod=${run}}&from=${from}&until=${from + 60}`,
        { body, token: gateway.agentToken });
      assert.equal(status, 200);
    }
    await eventually("all is looked at",
      () => store.value("SELECT bool_and(is_catalogued) FROM profilex.profiles"));
    const rows = await store.rows(`SELECT target, outcome, code_signature, base_share, f.share
      FROM profilex.comparisons LEFT JOIN profilex.findings f USING (target) ORDER BY target`);
    assert.deepEqual(rows.map((row) => [row.target, row.code_signature]),
      [["1", null], ["2", "orders.checksum"]]);
    console.log(`  the unchanged release: ${rows[0].outcome}`);
    figure("the one finding's share before", 100 * rows[1].base_share, "%");
    figure("and after", 100 * rows[1].share, "%");
  });

export const benchmarks = { "findings-index": findFunction, "findings-trial": realReleases };
