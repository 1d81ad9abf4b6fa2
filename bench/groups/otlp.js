// OpenTelemetry: what the eBPF profiler's requests cost, and a dictionary that many profiles share.

import assert from "node:assert/strict";
import { withGateway } from "../../test/e2e/lib/gateway.js";
import { ebpfInterval, encode, OTLP, PROTOBUF, request } from "../../test/e2e/lib/otlp.js";
import { HttpClient, timeShared } from "../lib/load.js";
import { medians } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";

/** @import { Gateway } from "../../test/e2e/lib/gateway.js" */
/** @import { Store } from "../../test/e2e/lib/store.js" */

const SERVICES = ["shop", "cart", "search", "billing", "mail"];
const CLIENTS = 4;
const REQUESTS = 300;
const SAMPLES = 320 * REQUESTS;

/** @param {Gateway} gateway @param {Store} store */
async function storeIntervals(gateway, store) {
  const bodies = Array.from({ length: REQUESTS }, (_, n) =>
    encode(request(ebpfInterval(SERVICES, n))),
  );
  const clients = await Promise.all(
    Array.from({ length: CLIENTS }, () => HttpClient.open(gateway)),
  );
  const ms = await medians({
    sending: async () => {
      await store.rows("TRUNCATE profilex.profiles");
      return timeShared(clients, REQUESTS, async (client, n) =>
        assert.equal(await client.post(OTLP, bodies[n], PROTOBUF["content-type"]), 200),
      );
    },
  });
  for (const { socket } of clients) socket.destroy();
  const [held] = await store.rows(`SELECT count(*), sum(samples)::bigint AS samples,
    pg_total_relation_size('profilex.profiles') AS bytes
    FROM profilex.profiles, profilex.events(profile)`);
  assert.deepEqual([held.count, held.samples], [SERVICES.length * REQUESTS, SAMPLES]);
  atLeast("requests of five services", (REQUESTS * 1000) / ms.sending, "/s", 50);
  figure("sent for each sample", Buffer.concat(bodies).length / SAMPLES, "B");
  figure("stored for each sample, indexes included", held.bytes / SAMPLES, "B");
}

/** Each service has 20 functions of its own. @param {number} services */
function sharingDictionary(services) {
  const resources = Array.from({ length: services }, (_, service) => {
    const stack = Array.from({ length: 20 }, (__, depth) => `function_${service}_${depth}`);
    const profiles = [{ samples: [{ stack, values: [1] }] }];
    return { attributes: { "service.name": `service-${service}` }, profiles };
  });
  return encode(request(resources));
}

/** @param {import("pg").Client} db */
async function sharedDictionary(db) {
  /** @param {number} services */
  const parsing = (services) => {
    const data = sharingDictionary(services);
    return async () => {
      const start = performance.now();
      const { rows } = await db.query("SELECT count(*) FROM profilex.parse_all($1)", [data]);
      assert.equal(Number(rows[0].count), services);
      return performance.now() - start;
    };
  };
  const ms = await medians({ few: parsing(1000), many: parsing(8000) });
  figure("8,000 profiles and 160,000 functions", ms.many, "ms");
  atMost("against an eighth of both", ms.many / ms.few, "x", 12);
}

export const benchmarks = {
  "otlp-ingest": () => withGateway({}, storeIntervals),
  "otlp-dictionary": sharedDictionary,
};
