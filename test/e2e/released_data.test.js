// What users stored with a release opens, whole, in this version.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Release, ask, root, sha256, withDatabase } from "./lib/releases.js";
import { fixture } from "./lib/store.js";

/** @import { Answer } from "./lib/releases.js" */
/** @import { Store } from "./lib/store.js" */

/** @param {Store} store @param {Answer[]} answers */
async function checkAnswers(store, answers) {
  assert.deepEqual(await ask(store, answers), answers);
}

test("the first release is among those that are tested", () => {
  assert.ok(Release.all().some(({ version }) => version === "0.1.0"));
});

test("levels that 0.1.0 stored give their mean, and its scrapes still add up", () =>
  withDatabase(async (store) => {
    await store.rows("CREATE EXTENSION profilex");
    await new Release("0.1.0").loadValues(store);
    await store.rows(`INSERT INTO kept VALUES ('scrape', $1::bytea), ('change', $2::bytea)`,
      [fixture("form1-go-heap.profile"), fixture("form1-go-heap-change.profile")]);
    const twice = await store.rows(`
      SELECT name, e.event, profilex.weight(m, NULL, e.event)::float8 / e.weight AS times,
        profilex.weight(m, NULL, 'heap') <> 0 AS has_heap
      FROM kept, profilex.merge(p, p) m, profilex.events(p) e
      WHERE name IN ('hprof', 'scrape', 'change') AND e.unit = 'bytes' ORDER BY 1, 2`);

    assert.deepEqual(twice.map((row) => Object.values(row).join(" ")), [
      "change alloc_space 2 false", "change inuse_space 2 false",
      "hprof HEAP_RETAINED 1 true", "hprof HEAP_SHALLOW 1 true",
      "scrape alloc_space 2 true", "scrape inuse_space 1 true",
    ]);
  }));

test("Go's pulls that come between the install and ALTER EXTENSION spoil no later question", () =>
  withDatabase(async (store) => {
    new Release("0.1.0").restore(store, "0.1.0");
    for (const pull of ["heap-1", "heap-2"]) {
      await store.rows("SELECT profilex.ingest($1, 'meanwhile')",
        [fixture(`go-pulls/${pull}.pb.gz`)]);
    }
    await store.rows("ALTER EXTENSION profilex UPDATE");
    await store.rows("SELECT profilex.create_store()");
    const [{ together, apart }] = await store.rows(`
      SELECT profilex.weight(profilex.service_profile('meanwhile'), NULL, 'alloc') AS together,
        sum(e.weight) AS apart
      FROM profilex.list_profiles('meanwhile'), profilex.events(profile) e
      WHERE event = 'alloc_space'`);

    assert.ok(Number(apart) > 0);
    assert.equal(Number(together), Number(apart));
  }));

for (const release of Release.all()) {
  const { version } = release;

  test(`what was frozen with ${version} has not been edited`, () => {
    for (const line of release.text("SHA256SUMS").trimEnd().split("\n")) {
      const [sum, path] = line.split("  ");
      assert.equal(sha256(readFileSync(join(root, path))), sum, `${path} is released: put it back`);
    }
  });

  test(`the stored values of ${version} give the same answers`, () =>
    withDatabase(async (store) => {
      await store.rows("CREATE EXTENSION profilex");
      await release.loadValues(store);
      await checkAnswers(store, release.answers("values.json"));
    }));

  test(`they do so under the catalog of ${version} too, as before ALTER EXTENSION`, () =>
    withDatabase(async (store) => {
      release.restore(store, version);
      await release.loadValues(store);
      await checkAnswers(store, release.answers("values.json"));
      await checkAnswers(store, release.answers("store.json"));
    }));

  test(`a dump of ${version} is restored whole, and its store goes on working`, () =>
    withDatabase(async (store) => {
      release.restore(store);
      await store.rows("SELECT profilex.create_store()");
      await checkAnswers(store, release.answers("rows.json"));
      await checkAnswers(store, release.answers("store.json"));
      await store.rows("CALL profilex.maintain()");
      await checkAnswers(store, release.answers("store.json"));
    }));
}
