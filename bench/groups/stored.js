// The stored value: what it costs to read a small part of it, and its size.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { recording } from "../lib/corpus.js";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { medians, timeQuery } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";
import { checkEvents, parseTime, parseTrials, store } from "../lib/server.js";

/** @param {import("pg").Client} db */
async function read(db) {
  const javac = recording("javac");
  const parseMs = parseTime(await medians(await parseTrials(db, javac)));
  const ms = await medians({
    events: timeQuery(db, "SELECT e.* FROM javac, profilex.events(p) e", (rows) =>
      checkEvents(rows, javac),
    ),
    tree: timeQuery(
      db,
      "SELECT sum(self)::int8 AS weight FROM javac, profilex.stack_elements(p, 'LOCK')",
      ([{ weight }]) => assert.equal(weight, javac.events.LOCK.weight),
    ),
  });
  figure("parse, less the fetch", parseMs, "ms");
  figure("events", ms.events, "ms");
  figure("LOCK tree", ms.tree, "ms");
  atMost("events / parse", (100 * ms.events) / parseMs, "%", 2);
  atMost("LOCK tree / parse", (100 * ms.tree) / parseMs, "%", 2);
}

/** @param {"javac" | "hiperf"} name @returns {import("../lib/server.js").Work<void>} */
function size(name) {
  return async (db) => {
    const input = recording(name);
    await store(db, input);
    const { rows } = await db.query(`SELECT pg_column_size(p) AS bytes FROM ${name}`);
    const gzipped = execFileSync("gzip", ["-6"], { input: input.data, maxBuffer: Infinity });
    figure("stored value, every sample kept", rows[0].bytes / 1e6, "MB");
    figure("gzip -6", gzipped.length / 1e6, "MB");
    atMost("stored / gzip", (100 * rows[0].bytes) / gzipped.length, "%", 50, 25);
  };
}

/** @param {import("pg").Client} db */
async function fleetSize(db) {
  await storeFleet(db, unpackFleet());
  const { rows } = await db.query("SELECT pg_column_size(profilex.merge(p)) AS bytes FROM fleet");
  atMost("the merge of the fleet", rows[0].bytes / 1e3, "kB", 200);
}

export const benchmarks = {
  "read-javac": read,
  "size-javac": size("javac"),
  "size-hiperf": size("hiperf"),
  "size-fleet": fleetSize,
};
