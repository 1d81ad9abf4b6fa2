// A program that was written against a release works with this version.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Release } from "./lib/releases.js";
import { Store } from "./lib/store.js";
import { listSql, listSurface } from "./lib/surface.js";

// The one exception, for packing.  The new type casts to the old, and the changelog has the steps.
const CHANGED = new Map([
  ["table profiles column 11: profile profile", "table profiles column 11: profile stored_profile"],
]);

// Each manual says that the page's own routes may change in any release.
const isPromised = (/** @type {string} */ line) => !/^http \w+ \/api\//.test(line);

/** @param {string[]} released @param {string[]} present */
function lost(released, present) {
  const kept = new Set(present);
  return released.filter((line) => !kept.has(line));
}

test("no line of a released surface is removed or changed", async () => {
  const present = await listSurface();
  for (const release of Release.all()) {
    const promised = release.text("surface.txt").trimEnd().split("\n").filter(isPromised);
    const lines = lost(promised.map((line) => CHANGED.get(line) ?? line), present);
    assert.ok(lines.length === 0, `${release.version} promised these:\n${lines.join("\n")}`);
  }
});

test("a change to the SQL loses a line only if it could break a caller", async () => {
  const routine = (/** @type {string} */ parameters, columns = "x int, y int", label = "STABLE") =>
    `DROP FUNCTION IF EXISTS profilex.f; CREATE FUNCTION profilex.f(${parameters})
    RETURNS TABLE (${columns}) ${label} LANGUAGE plpgsql AS 'BEGIN END'`;
  const original = `${routine("a int, b int = 1")}; DROP TABLE IF EXISTS profilex.t;
    CREATE TABLE profilex.t (x int PRIMARY KEY, y int)`;
  const additions = [
    routine("a int, b int = 1, c text = NULL", "x int, y int, z int", "IMMUTABLE"),
    "ALTER TABLE profilex.t ADD z int NOT NULL DEFAULT 0",
  ];
  const breaks = [
    "COMMENT ON FUNCTION profilex.f IS 'internal: no longer promised'",
    "REVOKE ALL ON FUNCTION profilex.f FROM PUBLIC",
    "ALTER FUNCTION profilex.f VOLATILE",
    ...["a int", "a int, b int", "a int, b int = 2", "a int, c int = 1", "a int, b bigint = 1",
      "a int, c int = 1, b int = 1"].map((parameters) => routine(parameters)),
    routine("a int, b int = 1", "y int, x int"),
    ...["DROP y", "ALTER y TYPE text", "ADD z int NOT NULL", "DROP CONSTRAINT t_pkey"].map(
      (action) => `ALTER TABLE profilex.t ${action}`),
  ];
  const store = await Store.create();
  const after = async (/** @type {string} */ change) => {
    await store.rows(`${original}; ${change}`);
    return listSql(store);
  };
  try {
    const before = await after("");
    for (const change of additions) assert.deepEqual(lost(before, await after(change)), [], change);
    for (const change of breaks) assert.notDeepEqual(lost(before, await after(change)), [], change);
  } finally {
    await store.drop();
  }
});
