// The gateway's page: what it adds to the time of its own SQL, on a day of a fleet.

import assert from "node:assert/strict";
import { ENGINES } from "../../test/e2e/lib/engines.js";
import { withGateway } from "../../test/e2e/lib/gateway.js";
import { storeFleet, unpackFleet } from "../lib/fleet.js";
import { medians } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

/** @import { Client } from "pg" */
/** @import { Page } from "playwright-core" */

const SERVICES = 50;
const INSTANCES = 20;
const RECORDINGS_A_DAY = 48;
const DAY = "period=2024-01-01T00:00:00Z/2024-01-02T00:00:00Z";

/** A quarter of the instances run version 2. @param {Client} db */
async function storeDay(db) {
  await storeFleet(db, unpackFleet());
  await db.query(`
    CREATE TEMP TABLE turn AS SELECT row_number() OVER () - 1 AS place, data FROM fleet;
    CREATE INDEX ON turn (place);
    SELECT count(profilex.ingest(
      (SELECT data FROM turn WHERE place = (service + instance * 7 + n * 11) % 200),
      'service-' || service, 'pod-' || instance,
      jsonb_build_object('version', CASE instance % 4 WHEN 0 THEN '2' ELSE '1' END),
      timestamptz '2024-01-01 00:00Z' + n * interval '1 day' / ${RECORDINGS_A_DAY}))
    FROM generate_series(0, ${RECORDINGS_A_DAY - 1}) n, generate_series(1, ${SERVICES}) service,
      generate_series(1, ${INSTANCES}) instance`);
  await db.query("CALL profilex.maintain()");
  await db.query("VACUUM ANALYZE");
}

/**
 * By the page's own clock, from the start of navigation until the frame after the view is in place.
 * @param {Page} page @param {string} address @param {RegExp} heading
 */
async function timeView(page, address, heading) {
  await page.goto(address);
  const ms = Number(await page.evaluate("window.drawn"));
  assert.match(await page.locator("hgroup").innerText(), heading);
  return ms;
}

const NOTE_DRAWING = `window.drawn = new Promise((done) => new MutationObserver(() => {
  if (document.querySelector("main[aria-busy=false]"))
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] }))`;

/**
 * @param {Page} page @param {Client} db @param {string} name @param {string} address
 * @param {RegExp} heading
 */
async function compareWithSql(page, db, name, address, heading) {
  await timeView(page, address, heading);
  await page.click("#show-sql");
  const text = `${await page.textContent("#sql-dialog pre")}`;
  const ms = await medians({
    page: () => timeView(page, address, heading),
    async sql() {
      const start = performance.now();
      await db.query(text);
      return performance.now() - start;
    },
  });

  figure(`${name}: its SQL`, ms.sql, "ms");
  atMost(`${name}: the page`, ms.page, "ms", Math.round(2 * ms.sql + 300));
}

function pageOfFleet() {
  const { executablePath, launch } = ENGINES.chromium;

  assert.ok(executablePath, "there is no chromium on the PATH");
  return withGateway({ tokens: [] }, async (gateway, store) => {
    const db = await store.connect();
    const browser = await launch(executablePath);

    try {
      await storeDay(db);
      const page = await browser.newPage({ baseURL: gateway.url });
      await page.addInitScript(NOTE_DRAWING);
      await compareWithSql(page, db, "overview", `/?${DAY}`, new RegExp(`\\b${SERVICES} services`));
      const filtered = `/?service=service-1&select={version="2"}&${DAY}`;
      await compareWithSql(page, db, "filtered graph", filtered, /^CPU .* per instance/);
    } finally {
      await browser.close();
      await db.end();
    }
  });
}

export const benchmarks = { page: pageOfFleet };
