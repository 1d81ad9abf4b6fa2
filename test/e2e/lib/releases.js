// The folders of test/releases, which "make freeze" writes.  See docs/internals/releasing.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { Store } from "./store.js";

/**
 * What a query gave.  The first row is there to help a reader; the hash is of all, in order.
 * @typedef {{query: string, columns: string[], rows: number, first: string, sha256: string}} Answer
 */

export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** The role to which fill_store.psql gives one service. */
export const READER = "released_reader";

export const currentVersion =
  readFileSync(join(root, "profilex.control"), "utf8").match(/version = '(.*)'/)?.[1] ?? "";

/** @param {string | Buffer} content */
export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** @param {Store} store @param {string} input a script, which may name files of the checkout */
export function psql(store, input) {
  const args = ["-XqAt", "-v", "ON_ERROR_STOP=1", store.database];
  return execFileSync("psql", args, { input, cwd: root, encoding: "utf8", stdio: "pipe" });
}

/** Without the lines that are random, and that an older psql refuses. */
export function dump(/** @type {Store} */ store, /** @type {string[]} */ ...options) {
  const args = ["--no-owner", ...options, store.database];
  return execFileSync("pg_dump", args, { encoding: "utf8", maxBuffer: Infinity })
    .replace(/^\\(un)?restrict .*\n/gm, "");
}

/**
 * Runs some work in a new database that has no extension, on a server that has READER.
 * @template T @param {(store: Store) => Promise<T>} work
 */
export async function withDatabase(work) {
  const store = await Store.createEmpty();
  try {
    await store.rows(`DO $$ BEGIN CREATE ROLE ${READER};
      EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$`);
    return await work(store);
  } finally {
    await store.drop();
  }
}

/**
 * A question that has columns takes only those, as a later version may add others.
 * @param {Store} store @param {{query: string, columns?: string[]}[]} questions
 */
export async function ask(store, questions) {
  const client = await store.connect();
  const types = { getTypeParser: () => String };
  /** @type {Answer[]} */
  const answers = [];
  try {
    await client.query("SET search_path = profilex, public; SET timezone = UTC; SET jit = off");
    for (const { query, columns: wanted } of questions) {
      await client.query("BEGIN");
      const results = await client.query({ text: query, types }).catch((error) => {
        throw new Error(`${error.message}: ${query}`);
      });
      const result = [results].flat().at(-1);
      await client.query("ROLLBACK");
      const columns = wanted ?? result?.fields.map(({ name }) => name) ?? [];
      const rows = result?.rows.map((row) => columns.map((name) => row[name])) ?? [];
      const first = rows[0]?.join("|").slice(0, 160);
      const hash = sha256(JSON.stringify(rows));
      answers.push({ query, columns, rows: rows.length, first, sha256: hash });
    }
  } finally {
    await client.end();
  }
  return answers;
}

/** Where scripts/with-server has installed the script of a version. @param {string} version */
export function scriptPath(version) {
  const [bindir, sharedir] = execFileSync(process.env.PG_CONFIG ?? "pg_config",
    ["--bindir", "--sharedir"], { encoding: "utf8" }).split("\n");
  assert.ok(process.env.PROFILEX_BINDIR, "run this under scripts/with-server");
  return join(process.env.PROFILEX_BINDIR, relative(bindir, sharedir),
    `extension/profilex--${version}.sql`);
}

export class Release {
  /** @param {string} version */
  constructor(version) {
    this.version = version;
    this.folder = join(root, "test/releases", version);
  }

  static all() {
    const names = readdirSync(join(root, "test/releases"));
    return names.filter((name) => /^\d/.test(name)).map((name) => new Release(name));
  }

  /** @param {string} name */
  text(name) {
    const bytes = readFileSync(join(this.folder, name));
    return `${name.endsWith(".gz") ? gunzipSync(bytes) : bytes}`;
  }

  /** @param {string} name @returns {Answer[]} */
  answers(name) {
    return JSON.parse(this.text(name));
  }

  /** Puts its stored values into a new table "kept", by binary input. @param {Store} store */
  async loadValues(store) {
    const folder = join(this.folder, "values");
    await store.rows("CREATE TABLE public.kept (name text PRIMARY KEY, p profilex.profile)");
    for (const name of readdirSync(folder)) {
      const value = readFileSync(join(folder, name));
      await store.rows("INSERT INTO kept VALUES ($1, $2)", [name, value]);
    }
  }

  /** @param {Store} store an empty database @param {string} version of the extension to create */
  restore(store, version = currentVersion) {
    if (version !== currentVersion) {
      // By renaming, as the script may be a link to the system's, or in use by another test.
      const draft = `${scriptPath(version)}.${process.pid}`;
      writeFileSync(draft, this.text("install.sql.gz"));
      renameSync(draft, scriptPath(version));
    }
    psql(store, this.text("store.sql.gz").replace(/^CREATE EXTENSION [^;]*/m,
      `$& VERSION '${version}'`));
  }
}
