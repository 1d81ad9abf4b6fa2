// jfr_events, beside the JDK's tool, and its memory.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { medians } from "../lib/measure.js";
import { jfrJson } from "../lib/peers.js";
import { atLeast, atMost, figure } from "../lib/report.js";
import { store, withConnection } from "../lib/server.js";
import { privateMemory } from "./memory.js";

/** @param {import("pg").Client} db @param {string} table @param {string} type */
async function listEvents(db, table, type) {
  const { rows } = await db.query(
    `SELECT count(*)::int FROM ${table}, profilex.jfr_events(data, $1)`,
    [type],
  );
  return rows[0].count;
}

/** @param {import("pg").Client} db */
async function speed(db) {
  const input = recording("goland");
  const type = "jdk.ObjectAllocationInNewTLAB";
  const count = input.events.OBJECT_ALLOCATION_IN_NEW_TLAB.samples;
  await store(db, input);
  const ms = await medians({
    ours: async () => {
      const start = performance.now();
      assert.equal(await listEvents(db, "goland", type), count);
      return performance.now() - start;
    },
    jfr: jfrJson(input, type, count),
  });
  figure(`jfr_events, ${count} events`, ms.ours, "ms");
  figure("jfr print --json", ms.jfr, "ms");
  atLeast("jfr print / jfr_events", ms.jfr / ms.ours, "x", 5);
}

/** Needs a fresh backend, whose peak is yet to come. @param {string} type */
function peakOf(type) {
  return withConnection(async (db) => {
    const before = await privateMemory(db);
    const rows = await listEvents(db, "goland", type);
    return { rows, megabytes: ((await privateMemory(db)).peak - before.now) / 1e6 };
  });
}

/** @param {import("pg").Client} db */
async function memory(db) {
  await store(db, recording("goland"));
  const few = await peakOf("jdk.ExecutionSample");
  const many = await peakOf("jdk.ObjectAllocationInNewTLAB");
  assert(many.rows > 5 * few.rows);
  figure(`peak for ${few.rows} rows`, few.megabytes, "MB");
  atMost(`peak for ${many.rows} rows`, many.megabytes, "MB", few.megabytes + 8);
}

export const benchmarks = { "jfr-events": speed, "jfr-events-memory": memory };
