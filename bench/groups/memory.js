// Peak memory of a parse, as the kernel counts it.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { medians } from "../lib/measure.js";
import { atMost } from "../lib/report.js";
import { store, withConnection } from "../lib/server.js";

/**
 * The backend's resident memory in bytes, now and at its peak, less the shared buffers that it
 * has touched.
 * @param {import("pg").Client} db
 */
export async function privateMemory(db) {
  const { rows } = await db.query("SELECT pg_read_file('/proc/self/status') AS status");
  /** @param {string} field */
  const bytes = (field) => 1024 * Number(rows[0].status.match(`${field}:\\s*(\\d+) kB`)[1]);
  return { now: bytes("VmRSS") - bytes("RssShmem"), peak: bytes("VmHWM") - bytes("RssShmem") };
}

/** Needs a fresh backend, whose peak is yet to come. @param {string} table */
export function parseGrowth(table) {
  return withConnection(async (db) => {
    const before = await privateMemory(db);
    const { rows } = await db.query(
      `SELECT pg_column_size(profilex.parse(data)) AS parsed, size FROM ${table}`,
    );
    assert.equal(rows[0].parsed, rows[0].size);
    return (await privateMemory(db)).peak - before.now;
  });
}

/** @param {import("pg").Client} db */
async function memory(db) {
  for (const name of /** @type {const} */ (["javac", "goland", "hiperf"])) {
    const input = recording(name);
    await store(db, input);
    const { growth } = await medians({ growth: () => parseGrowth(name) });
    atMost(`peak of parsing ${name}`, growth / 1e6, "MB", (4 * input.data.length) / 1e6 + 64);
  }
}

export const benchmarks = { memory };
