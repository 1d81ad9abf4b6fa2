// OpenTelemetry's export, over gRPC and HTTP.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Agent } from "./lib/agent.js";
import { withGateway } from "./lib/gateway.js";
import { ebpfInterval, encode, EXPORT, OTLP, PROTOBUF, request } from "./lib/otlp.js";
import { field } from "./lib/protobuf.js";
import { fixture, Store } from "./lib/store.js";

/** @import { Call, Gateway } from "./lib/gateway.js" */

const JSON_TYPE = { "content-type": "application/json" };
const GZIP = { "content-encoding": "gzip" };
const SERVICES = ["a", "b", "c", "d", "e"];

/** @param {Gateway} gateway @param {Buffer | object} sent @param {Call} [call] */
function post(gateway, sent, call = {}) {
  const [body, type] = Buffer.isBuffer(sent) ? [sent, PROTOBUF] : [JSON.stringify(sent), JSON_TYPE];
  return gateway.request(OTLP,
    { body, token: gateway.agentToken, ...call, headers: { ...type, ...call.headers } });
}

/** With gzip, as the eBPF profiler sends. @param {Gateway} gateway @param {Buffer} bytes */
async function overGrpc(gateway, bytes, token = gateway.agentToken) {
  const agent = new Agent(gateway, { metadata: { authorization: `Bearer ${token}` },
    options: { "grpc.default_compression_algorithm": 2 } });
  return agent.call(EXPORT, bytes).finally(() => agent.client.close());
}

/** @param {Store} store */
async function stored(store) {
  const rows = await store.rows(`SELECT service, labels ->> 'tenant' AS tenant, e.weight
    FROM profilex.select_recordings('{}') r,
      profilex.events(profilex.select_profile(profilex.selector_and(
        profilex.selector('service_name', service),
        profilex.selector('profile_id', profile_id::text)))) e`);
  return rows.map(({ service, tenant, weight }) =>
    [service, tenant, weight].filter(Boolean).join(" ")).sort();
}

test("a request counts once, in whichever way it is sent again", () =>
  withGateway({}, async (gateway, store) => {
    const resources = ebpfInterval(SERVICES, 0);
    resources[0].profiles[0].samples[0].link = ["ab".repeat(16), "cd".repeat(8)];
    resources[0].profiles[0].samples[0].values = [1];
    const json = request(resources);
    assert.deepEqual(await overGrpc(gateway, encode(json)),
      { code: "OK", details: "", replies: [""] });
    const once = SERVICES.map((service) => `${service} 64`);
    assert.deepEqual(await stored(store), once);

    const inLayout18 = JSON.parse(
      JSON.stringify(json).replaceAll('"samples":', '"sample":').replaceAll('"lines":', '"line":'));
    const regrouped =
      request(resources.filter(({ attributes }) => attributes["service.name"] === "b"));
    for (const sent of [json, inLayout18]) {
      const { status, text, headers } = await post(gateway, sent);
      assert.deepEqual([status, text, headers["content-type"]], [200, "{}", "application/json"]);
    }
    for (const sent of [encode(json, "1.9"), encode(regrouped), Buffer.alloc(0)]) {
      const { status, text, headers } = await post(gateway, gzipSync(sent), { headers: GZIP });
      assert.deepEqual([status, text, headers["content-type"]],
        [200, "", "application/x-protobuf"]);
    }
    assert.equal((await post(gateway, {})).status, 200);
    assert.deepEqual(await stored(store), once);
  }));

test("Pyroscope's Java agent, which names no service", () =>
  withGateway({}, async (gateway, store) => {
    const whole = fixture("requests/pyroscope-java-otlp.http");
    const body = whole.subarray(whole.indexOf("\r\n\r\n") + 4);
    assert.equal((await post(gateway, body, { headers: GZIP })).status, 200);
    assert.match((await stored(store)).join(), /^unknown_service [1-9]\d*0000000$/);
  }));

test("profiles that will never do are rejected singly, and counted", () =>
  withGateway({ selectors: ['{service_name="shop", tenant="t"}'] }, async (gateway, store) => {
    /** @param {string} service @param {number[]} times */
    const resource = (service, times) => ({ attributes: { "service.name": service },
      profiles: [{ samples: [{ stack: ["main"], values: [2], times }] }] });
    const token = gateway.limitedToken("agent", '{service_name="shop", tenant="t"}');
    const limited = { token, headers: { "x-scope-orgid": "t" } };

    const flawed =
      request([resource("good", [1]), resource("good", [1, 2]), resource("x".repeat(256), [1])]);
    const message = "a sample has unequal numbers of values and timestamps";
    assert.deepEqual(JSON.parse((await post(gateway, flawed)).text),
      { partialSuccess: { rejectedProfiles: "2", errorMessage: message } });
    assert.deepEqual((await overGrpc(gateway, encode(flawed))).replies,
      [field(1, [field(1, 2), field(2, message)]).toString("hex")]);

    const mixed = request([resource("shop", [1]), resource("bank", [1])]);
    mixed.resourceProfiles[0].resource.attributes.push(
      { key: "tenant", value: { stringValue: "u" } });
    const { partialSuccess } = JSON.parse((await post(gateway, mixed, limited)).text);
    assert.equal(partialSuccess.rejectedProfiles, "1");
    assert.match(partialSuccess.errorMessage, /limited to .*"bank"/);
    assert.equal((await post(gateway, mixed, { token })).status, 403);
    assert.equal((await overGrpc(gateway, encode(mixed), token)).code, "PERMISSION_DENIED");
    assert.deepEqual(await stored(store), ["good 2", "shop t 2"]);
  }));

test("a failure has the status that tells whether to send again", () =>
  withGateway({ args: ["--max-upload", "1"] }, async (gateway, store) => {
    const json = request(ebpfInterval(["a"], 0));
    const cut = encode(json).subarray(0, 500);
    const { status, body } = await post(gateway, cut);
    assert.deepEqual([status, [...body.subarray(0, 3)]], [400, [0x08, 3, 0x12]]);
    assert.equal((await overGrpc(gateway, cut)).code, "INVALID_ARGUMENT");

    const old = await post(gateway, { dictionary: {},
      resourceProfiles: [{ scopeProfiles: [{ profiles: [{ sampleType: [] }] }] }] });
    assert.equal(old.status, 400);
    assert.match(JSON.parse(old.text).message, /layout 1\.7/);
    const xml = { "content-type": "text/xml" };
    assert.equal((await post(gateway, json, { headers: xml })).status, 415);
    assert.equal((await post(gateway, json, { token: null })).status, 401);
    assert.equal((await overGrpc(gateway, encode(json), "wrong")).code, "PERMISSION_DENIED");
    const large = Buffer.alloc(3 << 20);
    assert.equal((await post(gateway, gzipSync(large), { headers: GZIP })).status, 413);
    assert.equal((await overGrpc(gateway, large)).code, "RESOURCE_EXHAUSTED");
    assert.deepEqual(await stored(store), []);

    await store.rows("ALTER FUNCTION profilex.ingest_all RENAME TO not_yet_there");
    assert.equal((await post(gateway, json)).status, 503, "until the extension is updated");
    assert.equal((await overGrpc(gateway, encode(json))).code, "UNAVAILABLE");

    const server = new Store("postgres");
    await server.rows(`ALTER DATABASE ${store.database} ALLOW_CONNECTIONS false`);
    await server.rows(
      "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = $1",
      [store.database]);
    const down = await post(gateway, json);
    assert.deepEqual([down.status, down.headers["retry-after"]], [503, "1"]);
    assert.equal((await overGrpc(gateway, encode(json))).code, "UNAVAILABLE");
  }));
