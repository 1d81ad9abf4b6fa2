// How rolling up, deleting and expiring grow with the sets of labels of a service.

import assert from "node:assert/strict";
import { backendCpu, backendPid } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

const [HOURS, PER_HOUR, ROUNDS] = [6, 3, 3];
const TOTAL = "profilex.weight(profilex.service_profile('pods', '[2024-01-01 00:00Z,)'))";

/**
 * Milliseconds of the backend's CPU for each kind of work.  The tables have no statistics, as a new
 * service has none.
 * @param {import("pg").Client} db @param {number} pods
 */
async function lifeOfRecordings(db, pods) {
  const recordings = pods * HOURS * PER_HOUR;
  const pid = await backendPid(db);
  /** @param {string} statement @param {string} question @param {number} answer */
  const time = async (statement, question, answer) => {
    const start = backendCpu(pid);
    await db.query(statement);
    const ms = backendCpu(pid) - start;
    assert.deepEqual((await db.query(`SELECT (${question}) AS answer`)).rows, [{ answer }]);
    return ms;
  };
  const maintain = "CALL profilex.maintain()";
  const rollups = "SELECT count(*) FROM profilex.rollups";

  await db.query(`
    SELECT count(profilex.ingest('main;work 1', 'pods', '', jsonb_build_object('tenant', pod::text),
      timestamptz '2024-01-01 00:00Z' + n * interval '1 hour' / ${PER_HOUR}))
    FROM generate_series(0, ${HOURS * PER_HOUR - 1}) n, generate_series(1, ${pods}) pod`);
  const rollingUp = await time(maintain, rollups, pods * (HOURS + 1));
  const deleteHalf = "DELETE FROM profilex.profiles WHERE (labels ->> 'tenant')::int % 2 = 0";
  const deleting = await time(deleteHalf, TOTAL, recordings / 2);
  await db.query("SELECT profilex.set_retention('pods', '1 day', NULL)");
  let expiring = await time(maintain, "SELECT count(*) FROM profilex.profiles", 0);
  await db.query("SELECT profilex.set_retention('pods', '1 day', '1 day')");
  expiring += await time(maintain, rollups, 0);
  return { "rolling up": rollingUp, deleting, expiring };
}

/** @param {import("pg").Client} db */
async function labelSets(db) {
  /** @type {Record<string, number[]>} */
  const times = {};

  for (let round = 0; round < ROUNDS; round++) {
    for (const pods of [50, 500]) {
      await db.query(`SELECT profilex.create_store(); TRUNCATE profilex.profiles,
        profilex.rollups, profilex.retentions, profilex.expired_ranges`);
      for (const [work, ms] of Object.entries(await lifeOfRecordings(db, pods)))
        (times[`${work}, ${pods}`] ??= []).push(ms);
    }
  }
  await db.query("TRUNCATE profilex.retentions, profilex.expired_ranges");
  for (const work of ["rolling up", "deleting", "expiring"]) {
    const [few, many] = [50, 500].map((pods) =>
      times[`${work}, ${pods}`].sort((a, b) => a - b)[ROUNDS >> 1]);
    figure(`CPU time of ${work}, 500 sets`, many, "ms");
    atMost(`${work}: 500 sets / 50`, many / few, "x", 12);
  }
}

export const benchmarks = { "upkeep-label-sets": labelSets };
