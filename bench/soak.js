// A month of a fleet, with no option set but a retention.  The server's clock is moved an hour at a
// time, by libfaketime.  See docs/internals/benchmarks.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "../test/e2e/lib/server.js";
import { Store } from "../test/e2e/lib/store.js";
import { atMost, figure, heading, verdicts } from "./lib/report.js";

/**
 * @typedef {object} Upload
 * @property {string} service
 * @property {{version: string, pod: string}} labels
 * @property {number} startedAt in seconds from 1970, as all times here
 * @property {number} arrivesAt
 * @property {string} stacks
 * @property {number} weight
 */

const [HOUR, DAY, DAYS] = [3600, 86400, 30];
const [RECORDING_DAYS, ROLLUP_DAYS] = [2, 7];
const SERVICES = ["cart", "search", "shop"];
const PODS = Number(process.env.PODS || 4);
const START = Math.ceil(Date.now() / 1000 / DAY) * DAY;

let seed = 1;

/** @param {number} limit */
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

/**
 * Servers that start from now on go by the clock that the result sets.  Only pg_ctl and its
 * children load the library, whose processes must all be of one user.
 * @param {string} folder
 */
function fakeClock(folder) {
  const files = execFileSync("dpkg", ["-L", "libfaketime"], { encoding: "utf8" }).split("\n");
  /** @param {number} time */
  const set = (time) => {
    fs.writeFileSync(`${folder}/next`, `+${Math.round(time - Date.now() / 1000)}\n`);
    fs.renameSync(`${folder}/next`, `${folder}/offset`);
  };
  const script = `#!/bin/sh
    export LD_PRELOAD=${files.find((name) => name.endsWith("/libfaketime.so.1"))}
    export FAKETIME_TIMESTAMP_FILE=${folder}/offset FAKETIME_NO_CACHE=1
    export FAKETIME_DONT_FAKE_MONOTONIC=1
    exec "$PROFILEX_BINDIR/pg_ctl" "$@"`;

  set(START);
  fs.chmodSync(folder, 0o755);
  fs.writeFileSync(`${folder}/pg_ctl`, script, { mode: 0o755 });
  process.env.PATH = `${folder}:${process.env.PATH}`;
  return set;
}

/**
 * Two recordings of each pod.  A deploy, every two or three days, brings new pods and some new
 * code.  One upload in twenty is up to four days late.
 * @param {number} hour @returns {Generator<Upload>}
 */
function* recordingsOf(hour) {
  for (const [index, service] of SERVICES.entries()) {
    const version = `${Math.floor((hour - START) / HOUR / (47 + 11 * index))}`;
    const stack = () => `main;route_${random(12)};handler_${random(40)};v${version}_${random(40)}`;
    for (let i = 0; i < 2 * PODS; i++) {
      const weights = Array.from({ length: 80 }, () => 1 + random(1000));
      const startedAt = hour + (i % 2) * 1800 + random(1800);
      yield {
        service,
        labels: { version, pod: `${service}-${version}-${i >> 1}` },
        startedAt,
        arrivesAt: startedAt + (random(20) === 0 ? random(4 * DAY) : 0),
        stacks: weights.map((weight) => `${stack()} ${weight}\n`).join(""),
        weight: weights.reduce((sum, weight) => sum + weight),
      };
    }
  }
}

/** @param {Store} store @param {Upload[]} uploads */
function send(store, uploads) {
  return store.rows(
    `SELECT count(profilex.ingest(convert_to(stacks, 'UTF8'), service, labels ->> 'pod', labels,
       to_timestamp("startedAt")))
     FROM json_to_recordset($1) AS u (service text, labels jsonb, "startedAt" bigint, stacks text)`,
    [JSON.stringify(uploads)],
  );
}

/**
 * Each day that is kept has the weight that was sent.
 * @param {Store} store @param {Upload[]} sent @param {number} from
 */
async function checkTotals(store, sent, from) {
  for (const service of SERVICES) {
    /** @type {Record<number, number>} */
    const expected = {};
    for (const upload of sent.filter((u) => u.service === service && u.startedAt >= from)) {
      const day = upload.startedAt - (upload.startedAt % DAY);
      expected[day] = (expected[day] ?? 0) + upload.weight;
    }
    const found = await store.value(
      `SELECT json_object_agg(day, profilex.weight(profilex.service_profile($1,
         tstzrange(to_timestamp(day), to_timestamp(day + ${DAY})))))
       FROM unnest($2::bigint[]) day`,
      [service, Object.keys(expected)],
    );
    assert.deepEqual(found, expected);
  }
}

/** @param {Server} server @param {(time: number) => void} setClock */
async function soak(server, setClock) {
  const store = await Store.create(server.folder);
  const backlog = () => store.value("SELECT recordings FROM profilex.backlog()");
  /** @type {Upload[]} */
  let underWay = [];
  const sent = [];
  const megabytes = [];
  const most = { before: 0, after: 0 };

  await store.rows(
    `SELECT profilex.set_retention(NULL, '${RECORDING_DAYS} days', '${ROLLUP_DAYS} days')`);
  for (let hours = 1; hours <= DAYS * 24; hours++) {
    const now = START + hours * HOUR;
    setClock(now + 60);
    underWay.push(...recordingsOf(now - HOUR));
    const arriving = underWay.filter(({ arrivesAt }) => arrivesAt < now);
    underWay = underWay.filter(({ arrivesAt }) => arrivesAt >= now);
    await send(store, arriving);
    sent.push(...arriving.map((upload) => ({ ...upload, stacks: "" })));

    // The server crashes in maintain(), and the agents send their last uploads again.
    if (hours % 100 === 0) {
      await Promise.allSettled([store.rows("CALL profilex.maintain()"), server.crash()]);
      await server.start();
      await send(store, arriving);
    }
    most.before = Math.max(most.before, await backlog());
    await store.rows("CALL profilex.maintain()");
    most.after = Math.max(most.after, await backlog());

    if (hours % 24 === 0) {
      await checkTotals(store, sent, now - ROLLUP_DAYS * DAY);
      megabytes.push(await store.value(`SELECT sum(pg_total_relation_size(oid))::float8 / 1e6
        FROM pg_class WHERE relnamespace::regnamespace::text ~ '^_?profilex$' AND relkind = 'r'`));
      await sleep(1000); // for autovacuum, which sleeps by the true clock
    }
  }

  heading("soak");
  figure("uploads, all in the totals", sent.length, "");
  for (const day of [5, 10, 15, 20, 25, 30])
    figure(`store after day ${day}`, megabytes[day - 1], "MB");
  atMost("day 30 / day 20", megabytes[29] / megabytes[19], "x", 1.1);
  atMost("largest backlog / an hour's uploads", most.before / (2 * PODS * SERVICES.length), "x", 4);
  assert.equal(most.after, 0, "maintain() left a backlog");
}

const folder = fs.mkdtempSync("/tmp/profilex-soak.");
const setClock = fakeClock(folder);
const server = await Server.create("fsync = off", "autovacuum_naptime = 1");
try {
  await soak(server, setClock);
} finally {
  await server.remove();
  fs.rmSync(folder, { recursive: true });
}
process.exitCode = verdicts.missed > 0 ? 1 : 0;
