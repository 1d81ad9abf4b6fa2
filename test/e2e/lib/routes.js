// Every HTTP route, with a request for it.  gateway_access and gateway_selectors try each row.
// A request that names a service names "shop".

import assert from "node:assert/strict";
import { serviceId } from "./graphql.js";
import { encode, EXPORT, OTLP, PROTOBUF, request } from "./otlp.js";
import { PUSH, pushRequest } from "./pyroscope.js";
import { fixture } from "./store.js";

/** @import { Call, Gateway } from "./gateway.js" */
/** @import { Store } from "./store.js" */

/**
 * @typedef {object} Route
 * @property {string} route as the gateway's metrics name it
 * @property {"anyone" | "agent" | "user"} role the least that may call it
 * @property {string} [path] by default, the route's
 * @property {string | Uint8Array} [body]
 * @property {Record<string, string>} [headers]
 * @property {number} [status] for a caller who may, on an empty store; by default 200
 * @property {"filters" | "no data"} [limit] instead of refusing a token of another service
 * @property {RegExp} [shows] what such a route must leave out; by default, "shop"
 * @property {boolean} [isFile] so that it answers 404, and not 200, where nothing is selected
 * @property {number} [refusal] for a missing or wrong token; by default 401
 */

const push = pushRequest([{ labels: { service_name: "shop" }, profiles: [fixture("go-heap.pb")] }]);
const otlp = encode(request([{ attributes: { "service.name": "shop" },
  profiles: [{ samples: [{ stack: ["main"], values: [1] }] }] }]));

/**
 * A poll offers no type and an upload has no bytes, so that nothing is held or stored.
 * @param {string} method @param {string} rest @param {Route["role"]} role @param {number} status
 * @returns {Route}
 */
function cloud(method, rest, role, status) {
  const pattern = `/v2/projects/*/profiles${rest}`;
  const path = pattern.replace("*", "demo-project").replace("*", `shop.${"0".repeat(32)}`);
  const deployment = { target: "shop" };
  const profileType = rest ? "CPU" : [];
  const body = method === "GET" ? undefined : JSON.stringify({ deployment, profileType });
  return { route: `${method} ${pattern}`, role, path, body, status, refusal: 403 };
}

/** One that the web page reads. @param {string} name @returns {Route} */
const reading = (name) => ({
  route: `GET /api/${name}`,
  role: "user",
  path: `/api/${name}?service=shop&task=1_${serviceId("shop")}`,
});

/**
 * One that stands on a selector, so that a limit narrows its answer.
 * @param {string} name @param {string} query @param {RegExp} shows @returns {Route}
 */
const selecting = (name, query, shows) => ({
  route: `GET /api/${name}`,
  role: "user",
  path: `/api/${name}?service=shop&measure=samples&${query}`,
  limit: "filters",
  shows,
});

const THREADS = encodeURIComponent('{profile_id="4", thread_name!=""}');
const FILE = { isFile: true };

const services = '{listServices(layer:"GENERAL"){name}}';

const CPU = "process_cpu:samples:count:cpu:nanoseconds";
const ALWAYS = { start: 1_000_000_000_000, end: 4_000_000_000_000 };
const stacks = { profileTypeID: CPU, ...ALWAYS };

/**
 * A method that Grafana calls.  Without "shows", it has no data.
 * @param {string} name @param {object} body @param {RegExp} [shows] @returns {Route}
 */
const querying = (name, body, shows) => ({
  route: `POST /${name.includes("/") ? "" : "querier.v1.QuerierService/"}${name}`,
  role: "user",
  body: JSON.stringify(body),
  headers: { "content-type": "application/json" },
  limit: shows ? "filters" : "no data",
  shows,
});

/** @param {string} name @param {string[][]} sides the names of their arguments @returns {Route} */
function rendering(name, sides) {
  const query = sides.map(([type, from, until]) =>
    `${type}=${CPU}&${from}=${ALWAYS.start}&${until}=${ALWAYS.end}`);
  const path = `/pyroscope/${name}?${query.join("&")}`;
  return { route: `GET /pyroscope/${name}`, role: "user", path, limit: "filters", shows: /secret/ };
}

/** @type {Route[]} */
export const routes = [
  { route: "GET /healthz", role: "anyone" },
  { route: "GET /ready", role: "anyone" },
  { route: "GET /metrics", role: "anyone" },
  { route: "POST /ingest", role: "agent", path: "/ingest?name=shop", body: "main;run 1" },
  { route: `POST ${PUSH}`, role: "agent", ...push },
  { route: `POST ${OTLP}`, role: "agent", body: otlp, headers: PROTOBUF },
  { route: `POST ${EXPORT}`, role: "agent", body: otlp, headers: push.headers },
  { route: "GET /graphql", role: "user", path: `/graphql?query=${services}`, limit: "filters" },
  {
    route: "POST /graphql",
    role: "user",
    body: JSON.stringify({ query: services }),
    limit: "filters",
    headers: { "content-type": "application/json" },
  },
  cloud("POST", "", "agent", 400),
  cloud("POST", ":createOffline", "agent", 400),
  cloud("PATCH", "/*", "agent", 404),
  { ...cloud("GET", "", "user", 200), limit: "filters" },
  querying("ProfileTypes", {}, /process_cpu/),
  querying("LabelNames", {}, /tenant/),
  querying("LabelValues", { name: "service_name" }, /shop/),
  querying("Series", ALWAYS, /shop/),
  querying("GetProfileStats", {}, /dataIngested|Time/),
  querying("SelectSeries", { ...stacks, step: 60 }, /points/),
  querying("SelectMergeStacktraces", stacks, /secret/),
  querying("SelectMergeSpanProfile", { ...stacks, spanSelector: ["1".repeat(16)] }, /secret/),
  querying("SelectMergeProfile", stacks, /secret/),
  querying("Diff", { left: stacks, right: stacks }, /secret/),
  querying("settings.v1.SettingsService/Get", {}),
  querying("settings.v1.SettingsService/Set", { setting: { name: "a", value: "b" } }),
  querying("capabilities.v1.FeatureFlagsService/GetFeatureFlags", {}),
  rendering("render", [["query", "from", "until"]]),
  rendering("render-diff", ["left", "right"].map((side) =>
    ["Query", "From", "Until"].map((name) => side + name))),
  { route: "GET /", role: "anyone" },
  { route: "GET /static/*/*", role: "anyone", path: "/static/app/main.js" },
  ...["instances", "tasks", "task/status"].map(reading),
  selecting("services", "", /shop/),
  selecting("scope", "", /shop/),
  selecting("span", "", /start":"/),
  selecting("keys", "", /instance/),
  selecting("values", "key=instance", /secret/),
  selecting("series", "bucket=60&event=cpu&by=instance", /secret/),
  selecting("search", "regex=secret", /secret/),
  selecting("events", "", /cpu/),
  ...["flame", "diff"].map((name) => selecting(name, "event=cpu", /secret/)),
  ...["findings", "releases"].map((name) => selecting(name, "", /secret/)),
  selecting("function/users", "pattern=secret&event=cpu", /shop/),
  selecting("recordings", "", /secret/),
  selecting("coverage", "", /shop/),
  selecting("recording/series", `bucket=1&select=${THREADS}`, /weights/),
  ...["export/page", "export/pprof"].map((name) => ({ ...selecting(name, "", /.{50}/s), ...FILE })),
  { ...selecting("recording/original", "id=1", /secret/), ...FILE },
  { ...selecting("recording", "id=2", /1/), route: "DELETE /api/recording" },
  { route: "POST /api/upload", role: "user", path: "/api/upload?service=shop", body: "main;run 1" },
  {
    route: "POST /api/tasks",
    role: "user",
    body: '{"service": "shop", "instances": ["a"], "duration": 9, "events": ["CPU"]}',
    headers: { "content-type": "application/json" },
  },
];

/** @param {Route} row @param {{ status: number }} answer */
export const statusOf = ({ isFile }, { status }) => (isFile && status === 404 ? 200 : status);

/**
 * Sends the route's request, changed by "call".  The status is by default that of success.
 * @param {Gateway} gateway @param {Route} row @param {Call} call @param {number} [status]
 */
export async function expect(gateway, row, call, status = row.status ?? 200) {
  const [method, path] = row.route.split(" ");
  const headers = { ...row.headers, ...call.headers };
  const sent = { method, body: row.body, token: null, ...call, headers };
  const answer = await gateway.request(row.path ?? path, sent);
  const what = `${row.route} ${JSON.stringify(call)}: ${answer.text}`;
  assert.equal(statusOf(row, answer), status, what);
  assert.equal(answer.headers["access-control-allow-origin"], undefined);
  return answer;
}

/** Every row of every table, as text. @param {Store} store @returns {Promise<string>} */
export function contents(store) {
  return store.value("SELECT schema_to_xml('profilex', true, false, '')");
}
