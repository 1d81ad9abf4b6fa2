// A backend's memory over many calls, good and failing.

import fs from "node:fs";
import { atMost, figure } from "../lib/report.js";
import { callsOn } from "./calls.js";

/** @typedef {import("pg").Client} Client */

const CALLS = 10000;
const WARMING_CALLS = 2000;
const FOLDERS = ["test/data", "test/data/other-formats"];

/** The private memory of the backend, malloc's included. @param {Client} db */
async function megabytes(db) {
  const { rows } = await db.query("SELECT pg_read_file('/proc/self/status') AS status");
  return (1024 * Number(rows[0].status.match(/RssAnon:\s*(\d+)/)[1])) / 1e6;
}

/** The recordings of the tests. @param {Client} db */
async function loadFixtures(db) {
  await db.query("CREATE TEMP TABLE fixtures (id serial, data bytea, p profilex.profile)");
  const paths = FOLDERS.flatMap((dir) => fs.readdirSync(dir).map((name) => `${dir}/${name}`));
  for (const path of paths) {
    const data = fs.statSync(path).isFile() && fs.readFileSync(path);
    if (data && !/\.(md|profile|tar\..z)$/.test(path)) {
      await db.query("INSERT INTO fixtures (data, p) VALUES ($1, profilex.parse($1))", [data]);
    }
  }
  return (await db.query("SELECT id FROM fixtures")).rows.map(({ id }) => id);
}

/**
 * Sorts calls by what they do now; a low limit fails them in the midst of their work.
 * @param {Client} db
 */
async function sortedCalls(db) {
  const candidates = (await loadFixtures(db)).flatMap((id) => {
    const row = `(SELECT * FROM fixtures WHERE id = ${id}) f`;
    const whole = [
      ...callsOn(row).values(),
      `SELECT pg_column_size(profilex.parse(data)) FROM ${row}`,
    ];
    return [
      ...whole,
      ...whole.map((sql) => `SET LOCAL profilex.max_work = 1; ${sql}`),
      ...whole.map((sql) => `SET LOCAL profilex.max_memory = '200kB'; ${sql}`),
      `SELECT profilex.parse(substr(data, 1, length(data) / 2)) FROM ${row}`,
      `SELECT substr(p::bytea, 1, 300)::profilex.profile FROM ${row}`,
      `SELECT profilex.focus(p, '~(') FROM ${row}`,
      `SELECT profilex.stack_elements(p, 'no such event') FROM ${row}`,
    ];
  });
  /** @type {Record<string, string[]>} */
  const calls = { good: [], failing: [] };
  for (const sql of candidates) calls[(await succeeds(db, sql)) ? "good" : "failing"].push(sql);
  return calls;
}

/** @param {Client} db @param {string} sql */
function succeeds(db, sql) {
  return db.query(sql).then(
    () => true,
    () => false,
  );
}

/** @param {Client} db */
async function leaks(db) {
  for (const [kind, calls] of Object.entries(await sortedCalls(db))) {
    /** @param {number} count */
    const memoryAfter = async (count) => {
      for (let i = 0; i < count; i++) {
        const sql = calls[i % calls.length];
        if ((await succeeds(db, sql)) !== (kind === "good")) throw new Error(`not ${kind}: ${sql}`);
      }
      return megabytes(db);
    };
    const before = await memoryAfter(WARMING_CALLS);
    figure(`warm, with ${calls.length} distinct ${kind} calls`, before, "MB");
    atMost(`after ${CALLS} more`, (await memoryAfter(CALLS)) / before, "x", 1.02);
  }
}

export const benchmarks = { leaks };
