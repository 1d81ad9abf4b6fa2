// Ten times the input takes about ten times as long.

import { joinCopies } from "../../test/e2e/lib/jfr.js";
import { recording } from "../lib/corpus.js";
import { medians } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";
import { parseTime, parseTrials } from "../lib/server.js";
import { mergeTrial } from "./merge.js";

const FACTOR = 10;

/**
 * Nothing may follow a hiperf report's end marker, so its samples are repeated before that.
 * @param {Buffer} data
 */
function joinHiperf(data) {
  const HEADER_BYTES = 12;
  const SAMPLE_TAG = 0x0a;
  const samples = [];
  let at = HEADER_BYTES;
  for (let length; (length = data.readUInt32LE(at)) > 0; at += 4 + length) {
    if (data[at + 4] === SAMPLE_TAG) samples.push(data.subarray(at, at + 4 + length));
  }
  const more = Array(FACTOR - 1).fill(Buffer.concat(samples));
  return Buffer.concat([data.subarray(0, at), ...more, data.subarray(at)]);
}

/** @param {string} work @param {number} onceMs @param {number} tenfoldMs */
function report(work, onceMs, tenfoldMs) {
  figure(work, onceMs, "ms");
  figure("ten times the input", tenfoldMs, "ms");
  atMost("growth in time", tenfoldMs / onceMs, "x", 12);
}

/**
 * @param {"javac" | "hiperf"} name @param {(data: Buffer) => Buffer} join
 * @returns {import("../lib/server.js").Work<void>}
 */
function scaleParse(name, join) {
  return async (db) => {
    const input = recording(name);
    const joined = { ...input, name: `${name}_joined`, data: join(input.data), copies: FACTOR };
    const once = await medians(await parseTrials(db, input));
    const tenfold = await medians(await parseTrials(db, joined));
    await db.query(`DROP TABLE ${joined.name}`);
    report("parse, less the fetch", parseTime(once), parseTime(tenfold));
  };
}

/** @param {import("pg").Client} db */
async function scaleMerge(db) {
  const ms = await medians({
    once: await mergeTrial(db, 1000),
    tenfold: await mergeTrial(db, 1000 * FACTOR),
  });
  report("merge 1,000 values and list the tree", ms.once, ms.tenfold);
}

export const benchmarks = {
  "scale-javac": scaleParse("javac", (data) => joinCopies(data, FACTOR)),
  "scale-hiperf": scaleParse("hiperf", joinHiperf),
  "scale-merge": scaleMerge,
};
