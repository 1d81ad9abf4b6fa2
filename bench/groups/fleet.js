// The top functions of many small pprof files, beside go tool pprof.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { MERGED, storeFleet, unpackFleet } from "../lib/fleet.js";
import { medians, timeCommand, timeQuery } from "../lib/measure.js";
import { atLeast, figure } from "../lib/report.js";

/** @typedef {{code_signature: string, self: number, total: number}} TopRow */

/**
 * The program behind "go tool pprof", so that the go command's own start is not timed.
 * Go builds it on first use.
 */
function pprofProgram() {
  const env = { ...process.env, GOTOOLCHAIN: "local", GOPROXY: "off" };
  return execFileSync("go", ["tool", "-n", "pprof"], { env, encoding: "utf8" }).trim();
}

/** @param {string} output of pprof -top -unit=ns @returns {TopRow[]} */
function rowsOfReport(output) {
  const row =
    /^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.+?)(?: \((?:partial-)?inline\))?$/gm;
  return [...output.matchAll(row)].map(([, self, total, code_signature]) => ({
    code_signature,
    self: Number(self),
    total: Number(total),
  }));
}

/** pprof has no row for the samples that have no frames. @param {TopRow[]} rows */
function byName(rows) {
  const named = rows.filter(({ code_signature }) => code_signature !== "[no stack]");
  return new Map(named.map(({ code_signature, self, total }) => [code_signature, [self, total]]));
}

/** @param {import("pg").Client} db */
async function fleet(db) {
  const files = unpackFleet();
  const top = [pprofProgram(), "-top", "-unit=ns"];
  const unabridged = ["-nodefraction=0", "-symbolize=none"];
  const everyRow = execFileSync(top[0], [...top.slice(1), ...unabridged, ...files]);
  const expected = byName(rowsOfReport(everyRow.toString()));
  await storeFleet(db, files);

  /** @param {string} value of each row of the table */
  const topOfMerge = (value) =>
    timeQuery(
      db,
      `SELECT * FROM profilex.top_functions((SELECT profilex.merge(${value}) FROM fleet), 'cpu')`,
      (rows) => assert.deepEqual(byName(rows), expected),
    );
  const ms = await medians({
    pprof: timeCommand([...top, ...files], (output) =>
      assert.match(output, new RegExp(`of ${MERGED.weight}ns total`)),
    ),
    parsed: topOfMerge("profilex.parse(data)"),
    stored: topOfMerge("p"),
  });
  figure("go tool pprof -top", ms.pprof, "ms");
  figure("parse, merge and top functions", ms.parsed, "ms");
  figure("the same from stored values", ms.stored, "ms");
  atLeast("pprof / parse, merge and top", ms.pprof / ms.parsed, "x", 3, 5);
  atLeast("pprof / merge and top", ms.pprof / ms.stored, "x", 8);
}

export const benchmarks = { "fleet-pprof": fleet };
