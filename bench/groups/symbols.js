// Symbols: loading the C library's debug file, and what naming a day of its addresses costs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { field, message } from "../../test/e2e/lib/protobuf.js";
import { backendCpu, backendPid, medians, timeCommand } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

/** @typedef {{buildId: string, debugFile: string, functions: number[][]}} Library */

const HOURS = 24;
const FUNCTIONS = 300;
const STACKS = 20000;
const SAMPLES = 6000;

/** @returns {Library} */
function findLibc() {
  /** @param {string} program @param {string[]} words */
  const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8" });
  const libc = run("gcc", "-print-file-name=libc.so.6").trim();
  const [, buildId] = run("readelf", "--notes", libc).match(/Build ID: (\w+)/) ?? [];
  const debugFile = `/usr/lib/debug/.build-id/${buildId.slice(0, 2)}/${buildId.slice(2)}.debug`;
  const functions = [...run("nm", "-S", debugFile).matchAll(/^(\w+) (\w+) [tT] /gm)];
  return { buildId, debugFile, functions: functions.map((f) => [+`0x${f[1]}`, +`0x${f[2]}`]) };
}

/**
 * A pprof file for each hour.  Each stack extends an earlier one, and the first are the hottest.
 * @param {Library} library
 */
function record({ buildId, functions }) {
  let seed = 1;
  /** @param {number} bound */
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const used = Array.from({ length: FUNCTIONS }, () => functions[below(functions.length)]);
  const address = () => {
    const [start, size] = used[below(FUNCTIONS)];
    return start + Math.floor((size * below(16)) / 16);
  };
  const stacks = [Array.from({ length: 6 }, address)];
  while (stacks.length < STACKS) stacks.push([address(), ...stacks[below(stacks.length)]]);

  return Array.from({ length: HOURS }, () => {
    const sampled = Array.from({ length: SAMPLES }, () => stacks[below(1 + below(STACKS))]);
    return Buffer.concat([
      field(1, message({ 1: 1, 2: 2 })),
      ...sampled.map((stack) => field(2, [...stack.map((id) => field(1, id)), field(2, 1)])),
      field(3, message({ 1: 1, 5: 3, 6: 4 })),
      ...[...new Set(sampled.flat())].map((id) => field(4, message({ 1: id, 2: 1, 3: id }))),
      ...["", "cpu", "nanoseconds", "libc.so.6", buildId].map((text) => field(6, text)),
    ]);
  });
}

/** @param {import("pg").Client} db */
async function symbols(db) {
  const libc = findLibc();
  await db.query("SELECT profilex.create_store()");
  const empty = () => db.query("TRUNCATE profilex.profiles, profilex.rollups, profilex.symbols");
  const load = timeCommand(["profilex", "symbols", "--service=named", libc.debugFile], (output) =>
    assert.equal(output, "Stored the symbols of 1 file.\n"));
  const { loading } = await medians({ loading: () => empty().then(load) }, 3);
  const { rows } = await db.query("SELECT length(symbols) AS bytes FROM profilex.symbols");
  figure("libc's debug file", fs.statSync(libc.debugFile).size / 1e6, "MB");
  figure("profilex symbols", loading, "ms");
  figure("stored", rows[0].bytes / 1e6, "MB");

  for (const [hour, data] of record(libc).entries())
    await db.query(`
      SELECT profilex.ingest($1, service,
        started_at => timestamptz '2024-01-01 12:00Z' + $2 * interval '1 hour')
      FROM unnest('{bare,named}'::text[]) service`, [data, hour]);
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM ANALYZE");

  const pid = await backendPid(db);

  // All samples pass through the same six addresses, and so through a name if there are any.
  const range = "'[2024-01-01 12:00Z, 2024-01-02 12:00Z)'";
  const pattern = "'~^(?!libc\\.so)'";
  /** @type {Record<string, (selector: string) => string>} */
  const questions = {
    "a day's functions": (selector) => `
      SELECT coalesce(max(total) FILTER (WHERE code_signature NOT LIKE 'libc.so%'), 0) AS weight
      FROM profilex.top_functions(profilex.select_profile(${selector}, ${range}))`,
    "a function by hour": (selector) => `
      SELECT sum(weight)::int8 AS weight
      FROM profilex.select_series(${selector}, ${range}, '1 hour', pattern => ${pattern})`,
  };
  for (const [name, sql] of Object.entries(questions)) {
    /** @param {string} service @param {number} weight */
    const ask = (service, weight) => async () => {
      const before = backendCpu(pid);
      assert.deepEqual((await db.query(sql(`'{service_name="${service}"}'`))).rows, [{ weight }]);
      return backendCpu(pid) - before;
    };
    const ms = await medians({ bare: ask("bare", 0), named: ask("named", HOURS * SAMPLES) }, 21);
    figure(`${name}, as addresses`, ms.bare, "ms CPU");
    atMost(`${name}: named / addresses`, ms.named / ms.bare, "x", 1.3);
  }
  await empty();
}

export const benchmarks = { symbols };
