// A call of every function on profiles, in a form that does all of its work and returns little.

import assert from "node:assert/strict";

// In these, p is the profile.
const VALUES = [
  "profilex.profile_out(p)::text",
  "profilex.profile_send(p)",
  "p::bytea::profilex.profile",
  "profilex.digest(p)",
  "profilex.info(p)",
  "profilex.merge(p)",
  "profilex.merge(p, p)",
  "profilex.compact(p)",
  "profilex.move_to(p, '2020-01-01')",
  "profilex.slice(p, '[1970-01-01,)', '%')",
  "profilex.focus(p, '~[0a-z]$', 'line')",
  "profilex.ignore(p, '%no such name%')",
  "profilex.hide(p, '%1')",
  "profilex.callers(p, '%')",
  "profilex.callees(p, '%')",
  "profilex.invert(p)",
  "profilex.only_unit(p, 'samples')",
  "profilex.rename_frames(p, '[0a]', '_')",
  "profilex.subtract(p, p)",
  "profilex.scale(p, 3)",
  "profilex.weight(p, '~no such name')",
  "profilex.distance(p, p)",
  "profilex.to_pprof(p)",
  "profilex.to_collapsed(p)",
  "profilex.flame_data(p)",
  "profilex.diff_flame_data(p, p)",
  "profilex.flamegraph(p)",
  "profilex.diff_flamegraph(p, p)",
];
const ROWS = [
  "profilex.events(p)",
  "profilex.series(p)",
  "profilex.missing_symbols(p)",
  "profilex.selection(p)",
  "profilex.stack_elements(p, granularity => 'line')",
  "profilex.stack_elements(p, max_nodes => 100)",
  "profilex.task_elements(p)",
  "profilex.top_functions(p, granularity => 'line')",
  "profilex.stacks(p)",
  "profilex.samples(p)",
  "profilex.threads(p)",
  "profilex.labels(p)",
  "profilex.timeline(p, '1 microsecond')",
  "profilex.diff(p, p)",
  "profilex.diff_functions(p, p)",
  "profilex.regressions(ARRAY[p, p, p], ARRAY[p, p, p])",
];
const NEEDS_SINGLE_SAMPLES = /^(slice|samples|threads|labels|timeline)\(/;

/** The queries, by call, over a table with the column p. @param {string} table */
export function callsOn(table) {
  return new Map([
    ...VALUES.map((call) => pair(call, `SELECT pg_column_size(${call}) FROM ${table}`)),
    ...ROWS.map((call) => pair(call, `SELECT count(*) FROM ${table}, ${call}`)),
  ]);
}

/** Those that a value with no single samples can answer. @param {string} table */
export function callsOnTrees(table) {
  return [...callsOn(table)].filter(([call]) => !NEEDS_SINGLE_SAMPLES.test(call));
}

/** @param {string} call @param {string} sql @returns {[string, string]} */
function pair(call, sql) {
  return [call.replace("profilex.", ""), sql];
}

/**
 * Fails if a public function in C that takes a profile is not called.
 * @param {import("pg").Client} db
 */
export async function checkCallsAreComplete(db) {
  const { rows } = await db.query(`
    SELECT DISTINCT proname FROM pg_proc p JOIN pg_language l ON l.oid = prolang
    WHERE lanname = 'c' AND proargtypes[0]::regtype::text LIKE 'profilex.profile%'
      AND pronamespace = 'profilex'::regnamespace`);
  const missing = rows.filter(({ proname }) => !`${[VALUES, ROWS]}`.includes(`.${proname}(`));
  assert.deepEqual(missing, []);
}
