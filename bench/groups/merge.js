// Merging stored values and listing the tree.

import assert from "node:assert/strict";
import { recording } from "../lib/corpus.js";
import { medians, timeQuery } from "../lib/measure.js";
import { md5sum } from "../lib/peers.js";
import { atMost, figure } from "../lib/report.js";
import { store } from "../lib/server.js";

/**
 * Adds up weights by stack, leaving out stacks that have none.  The corpus has the counters of
 * generated classes, which profilex takes off.
 * @param {{stack: string[], weight: number}[]} stacks @param {number} factor
 */
function weightByStack(stacks, factor) {
  const weights = new Map();
  for (const { stack, weight } of stacks) {
    const key = stack.join("\n").replace(/(Generated\w+?Accessor|\$Proxy)\d+/g, "$1");
    if (weight !== 0) weights.set(key, (weights.get(key) ?? 0) + weight * factor);
  }
  return weights;
}

/** @param {any[]} rows of profilex.stack_elements() */
function stacksOfTree(rows) {
  /** @type {string[]} */
  const frames = [];
  return rows.map(({ code_signature, depth, self }) => {
    frames[depth] = code_signature;
    return { stack: frames.slice(1, depth + 1), weight: self };
  });
}

/**
 * Stores copies of the Kafka recording's value, and returns the trial that merges them.
 * @param {import("pg").Client} db @param {number} copies
 */
export async function mergeTrial(db, copies) {
  const kafka = recording("kafka");
  const table = `kafka_${copies}`;
  await store(db, kafka);
  await db.query(`
    DROP TABLE IF EXISTS ${table};
    CREATE UNLOGGED TABLE ${table} AS SELECT p FROM kafka, generate_series(1, ${copies});
    ANALYZE ${table}`);

  const expected = weightByStack(kafka.stacks, copies);
  return timeQuery(
    db,
    `SELECT * FROM profilex.stack_elements((SELECT profilex.merge(p) FROM ${table}), 'cpu')`,
    (rows) => assert.deepEqual(weightByStack(stacksOfTree(rows), 1), expected),
  );
}

/** @param {import("pg").Client} db */
async function merge(db) {
  const yardstick = md5sum(recording("javac"));
  const ms = await medians({ merge: await mergeTrial(db, 1000), md5sum: yardstick });
  figure("merge 1,000 values and list the tree", ms.merge, "ms");
  figure("md5sum of javac", ms.md5sum, "ms");
  atMost("merge / md5sum", ms.merge / ms.md5sum, "x", 2, 1);
}

export const benchmarks = { "merge-kafka": merge };
