// A store in a database of its own, whose size owes nothing to earlier benchmarks.

import fs from "node:fs";
import { withConnection } from "./server.js";

/** @typedef {import("pg").Client} Client */

/**
 * In a new store, beside a table "files" of these.
 * @template T @param {Client} db @param {string[]} files @param {(db: Client) => Promise<T>} work
 */
export async function withStore(db, files, work) {
  await db.query("CREATE DATABASE new_store");
  try {
    return await withConnection(async (store) => {
      await store.query(`CREATE EXTENSION profilex; SELECT profilex.create_store();
        CREATE UNLOGGED TABLE files (place int, data bytea);
        ALTER TABLE files ALTER data SET STORAGE EXTERNAL`);
      for (const [place, file] of files.entries())
        await store.query("INSERT INTO files VALUES ($1, $2)", [place, fs.readFileSync(file)]);
      return work(store);
    }, "new_store");
  } finally {
    await db.query("DROP DATABASE new_store WITH (FORCE)");
  }
}

/**
 * The kB of all tables and indexes.  One that has never had a row still has a page for each index.
 * @param {Client} db @returns {Promise<{all: number, used: number, recordings: number}>}
 */
export async function storeSize(db) {
  const { rows } = await db.query(`
    SELECT sum(kb) AS all, sum(kb) FILTER (WHERE pg_relation_size(oid) > 0) AS used,
      (SELECT count(*) FROM profilex.profiles) AS recordings
    FROM pg_class, float8(pg_total_relation_size(oid) / 1e3) kb
    WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE '%profilex'`);
  return rows[0];
}
