// Timing of queries and of other programs.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** @typedef {() => number | Promise<number>} Trial Works once, checks, and returns its figure. */

export const ROUNDS = 7;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "profilex-bench."));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
process.on("SIGINT", () => process.exit(130));
process.on("SIGTERM", () => process.exit(143));

/** The path of a file that lasts until the process ends. @param {string} name */
export function scratchFile(name) {
  return path.join(scratch, name);
}

/**
 * The median of each trial, after one round that warms the caches.  The trials take turns, so
 * that a change in the machine's load falls on all of them alike.
 * @template {string} Name
 * @param {Record<Name, Trial>} trials @param {number} rounds
 * @returns {Promise<Record<Name, number>>}
 */
export async function medians(trials, rounds = ROUNDS) {
  const names = /** @type {Name[]} */ (Object.keys(trials));
  const figures = names.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round <= rounds; round++) {
    for (const [i, name] of names.entries()) figures[i].push(await trials[name]());
  }
  const middle = figures.map((all) => all.slice(1).sort((a, b) => a - b)[rounds >> 1]);
  return /** @type {Record<Name, number>} */ (
    Object.fromEntries(names.map((name, i) => [name, middle[i]]))
  );
}

/**
 * Milliseconds from sending a query until its last row has arrived.
 * @param {import("pg").Client} db @param {string} sql @param {(rows: any[]) => void} check
 * @returns {Trial}
 */
export function timeQuery(db, sql, check) {
  return async () => {
    const start = performance.now();
    const { rows } = await db.query(sql);
    const ms = performance.now() - start;
    check(rows);
    return ms;
  };
}

// A shell holds the clock: the time to fork this large process would be charged to the program.
const STOPWATCH = `start=$EPOCHREALTIME; "$@" >"$0" || exit; echo "$start $EPOCHREALTIME"`;

/**
 * Milliseconds from a program's start to its exit.
 * @param {string[]} command @param {(output: string) => void} check
 * @returns {Trial}
 */
export function timeCommand(command, check) {
  return () => {
    const output = scratchFile("output");
    const times = execFileSync("bash", ["-c", STOPWATCH, output, ...command], { encoding: "utf8" });
    const [start, end] = times.replaceAll(",", ".").split(" ").map(Number);
    check(fs.readFileSync(output, "utf8"));
    return (end - start) * 1000;
  };
}

/** @param {import("pg").Client} db @returns {Promise<number>} */
export async function backendPid(db) {
  return (await db.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/** The milliseconds of CPU that a backend has used. @param {number} pid */
export function backendCpu(pid) {
  return parseInt(fs.readFileSync(`/proc/${pid}/schedstat`, "utf8")) / 1e6;
}
