// Each release upgrades to this version, and then differs in nothing from a new installation.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { READER, Release, ask, currentVersion, dump, psql, scriptPath, withDatabase }
  from "./lib/releases.js";

/** @import { Store } from "./lib/store.js" */

const UPGRADE = "ALTER EXTENSION profilex UPDATE; SELECT profilex.create_store()";

/**
 * The extension's members, and then every definition, comment and privilege.  pg_dump shows a
 * member only once it has left the extension, so this spoils the database.  A view must name each
 * column of its subqueries, or a restore changes its text.  Each store has its own ids of grants.
 * @param {Store} store
 */
function catalogOf(store) {
  const members = psql(store, `
    CREATE TEMP TABLE member AS
    SELECT type, identity FROM pg_depend m, pg_identify_object(classid, objid, 0)
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'profilex')
      AND NOT EXISTS (SELECT FROM pg_depend d
        WHERE (d.classid, d.objid, d.deptype) = (m.classid, m.objid, 'i'));
    SELECT * FROM member ORDER BY 1, 2;
    SELECT format('ALTER EXTENSION profilex DROP %s %s', type, identity) FROM member \\gexec`);
  return members + dump(store, "--schema-only")
    .replace(/(profilex grant |grant_id = )('\d+'::bigint|\d+)/g, "$1ID");
}

/** @type {Promise<string> | undefined} */
let newCatalog;

/** @param {Store} store */
async function checkCatalog(store) {
  newCatalog ??= withDatabase(async (fresh) => {
    await fresh.rows(`CREATE EXTENSION profilex; SELECT profilex.create_store();
      SELECT profilex.grant_access('${READER}', 'reader', '{shop}')`);
    return catalogOf(fresh);
  });
  const [found, expected] = [catalogOf(store), await newCatalog].map((text) => text.split("\n"));
  const first = expected.findIndex((line, i) => line !== found[i]);
  const near = (/** @type {string[]} */ lines) => lines.slice(Math.max(first - 8, 0), first + 8);
  if (first >= 0) assert.deepEqual(near(found), near(expected));
  assert.equal(found.length, expected.length);
}

for (const release of Release.all()) {
  const { version } = release;

  if (version === currentVersion)
    test(`the install script is the one that was released as ${version}`, () =>
      assert.ok(readFileSync(scriptPath(version), "utf8") === release.text("install.sql.gz"),
        `sql/ has changed, and ${version} is released.  Set the next version in profilex.control, `
        + `and add sql/upgrades/${version}.sql.`));

  test(`a filled store of ${version} upgrades in place`, () =>
    withDatabase(async (store) => {
      release.restore(store, version);
      await store.rows(UPGRADE);
      for (const answers of [release.answers("rows.json"), release.answers("store.json")])
        assert.deepEqual(await ask(store, answers), answers);
      await checkCatalog(store);
    }));

  // No upgrade script runs here, which is why it is create_store() that must change the tables.
  test(`create_store() brings a restored store of ${version} up to date`, () =>
    withDatabase(async (store) => {
      release.restore(store);
      await store.rows("SELECT profilex.create_store()");
      await checkCatalog(store);
    }));
}
