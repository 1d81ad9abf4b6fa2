// On a file system with not a byte left, retention makes room for uploads again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./lib/gateway.js";
import { Server, cannotMount } from "./lib/server.js";
import { Store, fixture } from "./lib/store.js";

const UPLOAD = `SELECT count(profilex.ingest($1, 'shop', $2,
  started_at => $3::timestamptz + n * interval '10 minutes')) FROM generate_series(1, $4) n`;

test("maintain() frees space on a full disk", { skip: cannotMount() }, async (t) => {
  const server = await Server.create("fsync = off", "autovacuum = off", "autovacuum_naptime = 1");
  t.after(() => server.remove());
  const disk = await server.addSmallDisk(32);
  const admin = new Store("postgres", server.folder);
  await admin.rows(`CREATE TABLESPACE small LOCATION '${disk}'`);
  await admin.rows("CREATE DATABASE profiles TABLESPACE small STRATEGY file_copy");
  const store = new Store("profiles", server.folder);
  const data = fixture("jdk17-profile.jfr.gz");
  const upload = (instance, from, count) => store.rows(UPLOAD, [data, instance, from, count]);
  const count = (where) => store.value(`SELECT count(*) FROM profilex.profiles WHERE ${where}`);
  const recordings = () => store.value(
    "SELECT max(recordings) FROM profilex.events(profilex.service_profile('shop'))");

  // What can expire is too little for autovacuum's defaults, and lies behind a backlog.
  await store.rows("CREATE EXTENSION profilex; SELECT profilex.create_store()");
  await upload("rolled up", "2020-01-05Z", 60);
  await store.rows("CALL profilex.maintain()");
  await store.rows("VACUUM"); // so that the backlog uses up what packing has freed
  await upload("backlog", "2020-01-01Z", 300);
  await store.rows("SELECT profilex.set_retention(NULL, '1 day', NULL)");

  // A vacuum of the catalogs makes the next connection write a cache file, or fail.
  await store.rows("SELECT pg_stat_force_next_flush()");
  await store.rows("VACUUM ANALYZE");
  await store.rows("VACUUM");
  await (await store.connect()).end();
  const fill = `COPY (SELECT repeat('x', 1023) FROM generate_series(1, 40000)) TO '${disk}/filler'`;
  await assert.rejects(admin.rows(fill), /No space left/);
  await assert.rejects(upload("new", new Date(), 5), { code: "53100" });

  await store.rows("CALL profilex.maintain()");
  assert.equal(await count("instance = 'rolled up'"), 0);
  assert.equal(await recordings(), 360);
  await admin.rows("ALTER SYSTEM SET autovacuum = on");
  await admin.rows("SELECT pg_reload_conf()");
  await eventually("autovacuum has been", () => store.value(`SELECT count(last_autovacuum) = 2
    FROM pg_class c JOIN pg_stat_all_tables t ON t.relid IN (c.oid, c.reltoastrelid)
    WHERE c.oid = 'profilex.profiles'::regclass`));
  await upload("new", new Date(), 5);

  // With a little room it catches up.
  await admin.rows(`COPY (SELECT) TO '${disk}/filler'`);
  await store.rows("CALL profilex.maintain()");
  assert.deepEqual([await count("true"), await recordings()], [5, 365]);
});
