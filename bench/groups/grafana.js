// Pyroscope's query API: what it adds to its SQL, and whether Drilldown's menus hold up uploads.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { withGateway } from "../../test/e2e/lib/gateway.js";
import { field, message } from "../../test/e2e/lib/protobuf.js";
import { MERGED, storeFleet, unpackFleet } from "../lib/fleet.js";
import { medians, timeQuery } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

/** @import { Gateway } from "../../test/e2e/lib/gateway.js" */

const NODES = 16384;
const LABELS = Array.from({ length: 20 }, (_, n) => `label_${n}_`);
const UPLOADS = 500;
const CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";
const QUERIER = "/querier.v1.QuerierService/";
const SHOP = '{service_name="shop"}';

/** @param {Gateway} gateway @param {string} method @param {Buffer} body */
async function call(gateway, method, body) {
  const headers = { "content-type": "application/proto" };
  const answer = await gateway.request(QUERIER + method, { body, headers });
  assert.equal(answer.status, 200);
  return answer.body;
}

/** @param {(gateway: Gateway, db: import("pg").Client) => Promise<void>} work */
const withFleet = (work) => () =>
  withGateway({}, async (gateway, store) => {
    const db = await store.connect();
    await storeFleet(db, unpackFleet());
    await db.query(
      `SELECT profilex.ingest(data, 'shop', 'pod-' || n,
        (SELECT jsonb_object_agg(name, name || n % 3) FROM unnest($1::text[]) name), now())
      FROM (SELECT data, row_number() OVER () AS n FROM fleet) f`,
      [LABELS],
    );
    await work(gateway, db).finally(() => db.end());
  });

const flame = withFleet(async (gateway, db) => {
  const request = message({ 1: CPU, 2: SHOP, 3: 1, 4: Date.now(), 5: NODES });
  const ms = await medians({
    sql: timeQuery(
      db,
      `SELECT code_signature, depth, total, self FROM profilex.stack_elements(
      profilex.select_profile('${SHOP}', NULL, 'cpu'),
      'cpu', 'nanoseconds', max_nodes => ${NODES})`,
      (rows) => assert.equal(rows[0].total, MERGED.weight),
    ),
    async gateway() {
      const start = performance.now();
      const answer = await call(gateway, "SelectMergeStacktraces", request);
      const time = performance.now() - start;
      assert.ok(answer.includes(field(3, MERGED.weight)));
      return time;
    },
  });
  figure("a flame graph call", ms.gateway, "ms");
  atMost("the call / its SQL", ms.gateway / ms.sql, "x", 1.3);
});

const menus = withFleet(async (gateway, db) => {
  const settings = {
    url: `${gateway.url}${QUERIER}LabelValues`,
    token: gateway.userToken,
    matchers: [`{__profile_type__="${CPU}", service_name="shop"}`],
    labels: Object.fromEntries(LABELS.map((name) => [name, [0, 1, 2].map((n) => name + n)])),
  };
  const callers = fork(new URL("../lib/menu_callers.js", import.meta.url), [
    JSON.stringify(settings),
  ]);
  const ended = once(callers, "exit").then(() => assert.fail("the callers have ended"));
  let sent = 0;
  let calls = 0;
  let callingMs = 0;

  /** @param {boolean} isCalling @returns {Promise<number>} the calls made so far */
  const setCalling = async (isCalling) => {
    callers.send(isCalling);
    return (await Promise.race([once(callers, "message"), ended]))[0];
  };

  /** The mean time of an upload. */
  const upload = async () => {
    const start = performance.now();
    for (let i = 0; i < UPLOADS; i++) {
      const { status } = await gateway.request("/ingest?name=bank", { body: `main ${++sent}` });
      assert.equal(status, 200);
    }
    return (performance.now() - start) / UPLOADS;
  };

  await db.query("CALL profilex.maintain()");
  const ms = await medians({
    alone: upload,
    async beside() {
      const before = await setCalling(true);
      const start = performance.now();
      const time = await upload();
      calls += (await setCalling(false)) - before;
      callingMs += performance.now() - start;
      return time;
    },
  }).finally(() => callers.kill());
  figure("LabelValues answered meanwhile", (calls / callingMs) * 1000, "/s");
  figure("an upload alone", ms.alone, "ms");
  figure(`an upload beside ${LABELS.length} LabelValues`, ms.beside, "ms");
  atMost("an upload: beside them / alone", ms.beside / ms.alone, "x", 1.3);
});

export const benchmarks = { "grafana-flame": flame, "grafana-menus": menus };
