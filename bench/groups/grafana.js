// Pyroscope's query API: what it adds to its SQL, and whether Drilldown's menus hold up uploads.

import assert from "node:assert/strict";
import { withGateway } from "../../test/e2e/lib/gateway.js";
import { field, message } from "../../test/e2e/lib/protobuf.js";
import { MERGED, storeFleet, unpackFleet } from "../lib/fleet.js";
import { medians, timeQuery } from "../lib/measure.js";
import { atMost, figure } from "../lib/report.js";

/** @import { Gateway } from "../../test/e2e/lib/gateway.js" */

const NODES = 16384;
const MENUS = 20;
const UPLOADS = 100;
const CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";
const SHOP = '{service_name="shop"}';

/** @param {Gateway} gateway @param {string} method @param {Buffer} body */
async function call(gateway, method, body) {
  const headers = { "content-type": "application/proto" };
  const answer = await gateway.request(`/querier.v1.QuerierService/${method}`, { body, headers });
  assert.equal(answer.status, 200);
  return answer.body;
}

/** @param {(gateway: Gateway, db: import("pg").Client) => Promise<void>} work */
const withFleet = (work) => () =>
  withGateway({}, async (gateway, store) => {
    const db = await store.connect();
    await storeFleet(db, unpackFleet());
    await db.query(`SELECT profilex.ingest(data, 'shop', 'pod-' || n, '{}', now())
      FROM (SELECT data, row_number() OVER () AS n FROM fleet) f`);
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
  const request = message({ 1: "instance", 2: `{__profile_type__="${CPU}", service_name="shop"}` });
  const ask = async () =>
    assert.ok((await call(gateway, "LabelValues", request)).includes("pod-1"));
  let sent = 0;

  /** The mean time of an upload. @param {number} askers who call without a pause meanwhile */
  const upload = async (askers) => {
    let isOver = false;
    const asking = Array.from({ length: askers }, async () => {
      while (!isOver) await ask();
    });
    const start = performance.now();
    for (let i = 0; i < UPLOADS; i++) {
      const { status } = await gateway.request("/ingest?name=bank", { body: `main ${++sent}` });
      assert.equal(status, 200);
    }
    const time = (performance.now() - start) / UPLOADS;
    isOver = true;
    await Promise.all(asking);
    return time;
  };

  // As many as the pool gives to queries take the same CPU, and leave none waiting before uploads.
  await db.query("CALL profilex.maintain()");
  const ms = await medians({
    alone: () => upload(0),
    few: () => upload(4),
    many: () => upload(MENUS),
  });
  figure("an upload alone", ms.alone, "ms");
  figure(`an upload beside ${MENUS} LabelValues`, ms.many, "ms");
  atMost(`an upload: beside ${MENUS} / beside 4`, ms.many / ms.few, "x", 1.3);
});

export const benchmarks = { "grafana-flame": flame, "grafana-menus": menus };
