// Pyroscope's two routes.  Each test has a service of its own in one store.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { Gateway } from "./lib/gateway.js";
import { form, ingestPath, PUSH, pushRequest } from "./lib/pyroscope.js";
import { fixture, Store } from "./lib/store.js";

const store = await Store.create();
const gateway = await new Gateway(store).start();
after(() => gateway.close().finally(() => store.drop()));

const cpu = fixture("go-cpu-labels.pb.gz");
const heap = gunzipSync(fixture("node-agent-heap.pb.gz"));
const pulls = [1, 5].map((number) => fixture(`go-pulls/heap-${number}.pb.gz`));
const jfr = fixture("ap45-jdk25-cpu-wall-alloc-lock.jfr.gz");
const FROM = 1700000000;

/** @param {Record<string, string | number>} query @param {import("./lib/gateway.js").Call} call */
async function upload(query, call) {
  const { status, text } = await gateway.request(ingestPath(query), {
    token: gateway.agentToken,
    ...call,
  });
  assert.deepEqual({ status, text }, { status: 200, text: "" });
}

/** @param {string} service @param {string} columns @param {string} [join] */
function stored(service, columns, join = "") {
  const sql = `SELECT ${columns} FROM profilex.profiles ${join} WHERE service = $1`;
  return store.rows(`${sql} ORDER BY profile_id`, [service]);
}

/** @param {string} service @param {string[]} events */
function weights(service, ...events) {
  const sql = "SELECT profilex.weight(profilex.service_profile($1), event => $2)";
  return Promise.all(events.map((event) => store.value(sql, [service, event])));
}

/** Sends a request that was saved whole. @param {string} name */
async function replay(name) {
  const request = fixture(`requests/${name}.http`);
  const end = request.indexOf("\r\n\r\n");
  const [, path, type] = /^POST (\S+).*?Content-Type: ([^\r]+)/s.exec(request.toString());
  const call = { body: request.subarray(end + 4), headers: { "content-type": type } };
  assert.equal((await gateway.request(path, call)).status, 200);
}

/**
 * Each row of the service must be what SQL makes of a file.
 * @param {string} service @param {Buffer[]} files
 */
async function assertStoredAs(service, files) {
  const rows = await stored(service, "profilex.digest(profile), started_at::text");
  assert.equal(rows.length, files.length);
  for (const [i, { digest, started_at }] of rows.entries()) {
    const sql = "SELECT profilex.digest(profilex.parse($1, started_at => $2))";
    assert.deepEqual(digest, await store.value(sql, [files[i], started_at]));
  }
}

test("folded text keeps its stacks, labels and times", async () => {
  const name = "my.shop.cpu{ env=prod, k8s.zone=eu west,instance=web-1,none=,q='\"\\=,}";
  await upload(
    { name, from: FROM, until: FROM + 10 },
    {
      body: "a;b 3\na 4\n",
      headers: { "x-scope-orgid": "team" },
    },
  );
  assert.deepEqual(await stored("my.shop", "instance, labels, started_at, ended_at"), [
    {
      instance: "web-1",
      labels: { env: "prod", "k8s.zone": "eu west", q: "'\"\\=", tenant: "team" },
      started_at: new Date(FROM * 1000),
      ended_at: new Date((FROM + 10) * 1000),
    },
  ]);
  assert.deepEqual(await stored("my.shop", "stack, weight", ", profilex.stacks(profile, 'cpu')"), [
    { stack: ["a"], weight: 4 },
    { stack: ["a", "b"], weight: 3 },
  ]);
});

test("sampleRate makes counts into time, exactly across unlike rates", async () => {
  await upload({ name: "rates", sampleRate: 100 }, { body: "a 3" });
  await upload({ name: "rates", sampleRate: 250, format: "folded" }, { body: "a 3" });
  await upload({ name: "rates.wall", sampleRate: 20, format: "lines" }, { body: "a 7\r\n\na 7" });
  const sql = `SELECT stack, profilex.weight(p, event => $1, measure => 'nanoseconds') AS ns
    FROM profilex.service_profile('rates') p, profilex.stacks(p, $1)`;
  assert.deepEqual(await store.rows(sql, ["cpu"]), [{ stack: ["a"], ns: 3 * 10e6 + 3 * 4e6 }]);
  assert.deepEqual(await store.rows(sql, ["wall"]), [{ stack: ["a 7"], ns: 2 * 50e6 }]);
});

test("text without a sampleRate is not taken to have one", async () => {
  await upload({ name: "no rate" }, { body: "a 499" });
  const sql = "SELECT profilex.weight(profilex.service_profile('no rate'), measure => $1)";
  assert.equal(await store.value(sql, [null]), 499);
  await assert.rejects(store.value(sql, ["nanoseconds"]), /cannot be measured in nanoseconds/);
});

test("units says what text counts, unless its type does", async () => {
  for (const query of [
    { units: "bytes", sampleRate: 100 },
    { units: "bytes", aggregationType: "average" },
    { units: "microseconds" },
    { units: "requests" },
    { units: "samples", name: "units.block_duration" },
  ])
    await upload({ name: "units", ...query }, { body: "a 512" });
  assert.deepEqual(await stored("units", "event, kind, unit", ", profilex.events(profile)"), [
    { event: "alloc_space", kind: "alloc", unit: "bytes" },
    { event: "inuse_space", kind: "heap", unit: "bytes" },
    { event: "cpu", kind: "cpu", unit: "microseconds" },
    { event: "requests", kind: "other", unit: "requests" },
    { event: "delay", kind: "lock", unit: "nanoseconds" },
  ]);
  assert.deepEqual(await weights("units", "lock", "wait"), [0, 512]);
});

test("a known suffix names the event, of text only", async () => {
  for (const type of ["alloc_space", "inuse_objects", "mutex_duration"])
    await upload({ name: `types.${type}` }, { body: "a 512" });
  assert.deepEqual(
    await stored("types", "event, kind, unit, weight, labels", ", profilex.events(profile)"),
    [
      { event: "alloc_space", kind: "alloc", unit: "bytes", weight: 512, labels: {} },
      { event: "inuse_objects", kind: "other", unit: "count", weight: 512, labels: {} },
      {
        event: "delay",
        kind: "lock",
        unit: "nanoseconds",
        weight: 512,
        labels: { __name__: "mutex" },
      },
    ],
  );
  await upload({ name: "example.com" }, { body: "a 1" });
  assert.deepEqual(await stored("example.com", "events"), [{ events: ["cpu"] }]);
  await upload({ name: "video.wall", format: "pprof" }, { body: cpu });
  await assertStoredAs("video.wall", [cpu]);
});

test("times come in seconds, ms, us, ns or as a date", async () => {
  for (const from of ["", "123", "123456", "123456789"].map((more) => `${FROM}${more}`))
    await upload({ name: "times", from }, { body: `a ${from.length}` });
  await upload({ name: "times", from: "20231114" }, { body: "a 1" });
  const rows = await stored("times", "extract(epoch FROM started_at) AS at");
  assert.deepEqual(
    rows.map(({ at }) => at),
    [`${FROM}.000000`, `${FROM}.123000`, `${FROM}.123456`, `${FROM}.123456`, "1699920000.000000"],
  );
});

test("a name's ending is a type only if the body is folded text", async () => {
  await upload({ name: "stream.live" }, { body: cpu });
  await upload({ name: "stream.live" }, { body: heap });
  await upload({ name: "stream.live" }, { body: jfr });
  await assertStoredAs("stream.live", [cpu, heap, jfr]);
  await upload({ name: "stream.live" }, { body: gzipSync("a 1") });
  assert.deepEqual(await stored("stream", "events"), [{ events: ["live"] }]);
});

test("a clock that is clearly wrong is not believed", async () => {
  const [now, year2100] = [Math.floor(Date.now() / 1000), 4102444800];
  const spans = [[year2100, year2100 + 10], [5, 15], [5, now], [now, year2100], [now + 7200, 0]];
  for (const [i, [from, until]] of spans.entries())
    await upload({ name: "clocks", from, until }, { body: `a ${i + 1}` });
  const rows = await stored("clocks", `round(extract(epoch FROM started_at - now()) / 3600)::int
    AS hours, extract(epoch FROM ended_at - started_at)::int AS seconds`);
  assert.deepEqual(rows.map(({ hours, seconds }) => [hours, seconds]),
    [[0, 10], [0, 10], [0, 0], [0, 0], [2, 0]]);
});

test("a repeated upload counts once, and an idle interval not at all", async () => {
  for (const from of [FROM, FROM, FROM + 10, 5, 5, 15])
    await upload({ name: "twice", from }, { body: "a 1" });
  await upload({ name: "twice", format: "folded" }, { body: "" });
  assert.equal((await stored("twice", "1")).length, 4);
});

test("pprof and JFR arrive whole: raw, compressed, chunked, in a form and over TLS", async () => {
  const name = "ignored{service_name=whole}";
  await upload({ name, format: "pprof" }, { body: cpu });
  await upload({ name }, { body: gzipSync(heap), headers: { "content-encoding": "gzip" } });
  await upload({ name, format: "jfr" }, { body: jfr, headers: { "transfer-encoding": "chunked" } });
  await upload({ name, from: FROM }, await form({ profile: cpu }));
  await upload({ name, from: FROM, format: "jfr" }, { ...(await form({ jfr })), tls: true });
  await assertStoredAs("whole", [cpu, heap, jfr, cpu, jfr]);
});

test("curl uploads a file of any format", async () => {
  const hiperf = fixture("x64-cpp-three-events.pb.gz");
  const curl = ["-fsS", "--noproxy", "*", "-u", `:${gateway.agentToken}`];
  const url = `${gateway.url}/ingest?name=curl`;
  execFileSync("curl", [...curl, "--data-binary", "@-", url], { input: hiperf });
  execFileSync("curl", [...curl, "-F", "profile=@-", url], { input: heap });
  await assertStoredAs("curl", [hiperf, heap]);
});

test("sample_type_config tells Go's profiles apart", async () => {
  const config = { delay: { units: "lock_nanoseconds", "display-name": "block_duration" } };
  const name = "go{__session_id__=77e4}";
  await upload({ name }, await form({ profile: cpu, sample_type_config: JSON.stringify(config) }));
  await upload(
    { name },
    await form({ sample_type_config: '{"x": {"cumulative": true}}', profile: heap }),
  );
  assert.deepEqual(await stored("go", "instance, labels"), [
    { instance: "77e4", labels: { __name__: "block" } },
    { instance: "77e4", labels: { __cumulative__: "true" } },
  ]);
});

test("the Go client's uploads are differences, and last from `from` to `until`", async () => {
  for (const name of ["go-cpu", "go-heap", "go-mutex", "go-block"]) await replay(name);
  assert.deepEqual(
    await weights("goapp.prod", "cpu", "alloc", "heap", "lock", "wait"),
    [310000000, 132869458, 73605161, 2266066110, 11274412272],
  );
  assert.deepEqual(
    (await stored("goapp.prod", "(ended_at - started_at)::text AS length")).map((r) => r.length),
    ["00:00:05.984227", "00:00:04.548496", "00:00:04.548496", "00:00:04.548496"],
  );
});

test("the old .NET agent's CPU is not called mutex", async () => {
  await replay("dotnet-0.13");
  const columns = `labels, profilex.weight(profile) AS time,
    profilex.weight(profile, measure => 'samples') AS samples`;
  assert.deepEqual(await stored("dotnet-old", columns), [{ labels: {}, time: 1e9, samples: 100 }]);
});

test("pulls of Go's heap are running totals, unless the sender says otherwise", async () => {
  for (const [i, profile] of pulls.entries()) {
    const times = { from: FROM + 10 * i, until: FROM + 10 * i + 10 };
    const configured = (cumulative) =>
      form({ profile, sample_type_config: JSON.stringify({ alloc_space: { cumulative } }) });
    await upload({ name: "raw", ...times }, { body: profile });
    await upload({ name: "cumulative", ...times }, await configured(true));
    await upload({ name: "configured", ...times }, await configured(false));
    const series = [{ service_name: "pushed" }, { service_name: "alloy", __delta__: "false" }];
    const push = pushRequest(series.map((labels) => ({ labels, profiles: [profile] })));
    assert.equal((await gateway.request(PUSH, push)).status, 200);
  }
  const mean = await store.value(
    "SELECT profilex.weight(profilex.merge(profilex.parse($1), profilex.parse($2)), NULL, 'heap')",
    pulls,
  );
  for (const service of ["raw", "cumulative", "pushed"])
    assert.deepEqual(await weights(service, "alloc", "heap"), [785058151 - 579896281, mean]);
  for (const service of ["configured", "alloy"])
    assert.deepEqual(await weights(service, "alloc", "heap"), [785058151 + 579896281, mean]);
});

test("a JFR's label file reaches its reader", async () => {
  const path = ingestPath({ name: "java", format: "jfr" });
  const answer = await gateway.request(path, await form({ jfr, labels: gzipSync("\x0a\x7f") }));
  assert.equal(answer.status, 422);
  assert.match(answer.text, /label/);
  await upload({ name: "java", format: "jfr" }, await form({ jfr, labels: "" }));
  await assertStoredAs("java", [jfr]);
});

test("a bad upload is told why, and stores nothing", async () => {
  const whole = await form({ profile: cpu });
  /** @type {[string, import("./lib/gateway.js").Call, number, RegExp][]} */
  const cases = [
    ["", { body: "a 1" }, 400, /"name" is missing/],
    ["name=bad{a=b", { body: "a 1" }, 400, /do not end/],
    ["name=bad{a}", { body: "a 1" }, 400, /KEY=VALUE/],
    ["name=bad{=b}", { body: "a 1" }, 400, /no name/],
    ["name={a=b}", { body: "a 1" }, 400, /service cannot be empty/],
    ["name=bad%ff", { body: "a 1" }, 400, /UTF-8/],
    ["name=bad%00x", { body: "a 1" }, 400, /UTF-8/],
    ["name=bad&from=soon", { body: "a 1" }, 400, /"from"/],
    ["name=bad&from=9999999999999999999999", { body: "a 1" }, 400, /"from"/],
    ["name=bad&sampleRate=-1", { body: "a 1" }, 400, /"sampleRate"/],
    ["name=bad&format=trie", { body: "a 1" }, 400, /unknown profile format/],
    ["name=bad", { body: "" }, 422, /empty/],
    ["name=bad", { body: "a 1\nb;c" }, 422, /Line 2/],
    ["name=bad&format=pprof", { body: cpu.subarray(0, 999) }, 422, /malformed/],
    ["name=bad", { body: "a 1", headers: { "content-encoding": "gzip" } }, 400, /gzip/],
    ["name=bad", { body: "a 1", headers: { "content-encoding": "br" } }, 415, /gzip/],
    ["name=bad", { ...whole, body: whole.body.subarray(0, -10) }, 400, /does not end/],
    ["name=bad", await form({ other: cpu }), 400, /no part named/],
    ["name=bad", await form({ profile: cpu, jfr }), 400, /more than one/],
    ["name=bad", await form({ profile: cpu, prev_profile: cpu }), 422, /prev_profile/],
    ["name=bad", await form({ profile: cpu, sample_type_config: "{" }), 400, /not valid JSON/],
  ];
  for (const [query, call, status, message] of cases) {
    const answer = await gateway.request(`/ingest?${query}`, call);
    assert.match(answer.text, message);
    assert.equal(answer.status, status, answer.text);
  }
  assert.deepEqual(await stored("bad", "1"), []);
});

test("Push stores every profile of every series, plain or gzipped", async () => {
  const { body, headers } = pushRequest([
    { labels: { service_name: "push", __name__: "process_cpu", instance: "a" }, profiles: [cpu] },
    { labels: { service_name: "push", __name__: "memory" }, profiles: [heap, gzipSync(heap)] },
    { labels: {}, profiles: [cpu] },
  ]);
  for (const call of [
    { body, headers },
    { body: gzipSync(body), headers: { ...headers, "content-encoding": "gzip" } },
  ]) {
    const answer = await gateway.request(PUSH, call);
    assert.deepEqual(
      [answer.status, answer.headers["content-type"], answer.text],
      [200, "application/proto", ""],
    );
  }
  await assertStoredAs("push", [cpu, heap, heap]);
  await assertStoredAs("unknown_service", [cpu]);
  assert.deepEqual((await stored("push", "instance, labels")).slice(0, 2), [
    { instance: "a", labels: { __name__: "process_cpu" } },
    { instance: "", labels: { __name__: "memory" } },
  ]);
});

test("Push takes JSON", async () => {
  const labels = [{ name: "service_name", value: "json" }];
  const samples = [
    { rawProfile: cpu.toString("base64") },
    { raw_profile: heap.toString("base64url") },
  ];
  const answer = await gateway.request(PUSH, {
    body: JSON.stringify({ series: [{ labels, samples }] }),
    headers: { "content-type": "application/json; charset=utf-8" },
  });
  assert.deepEqual([answer.status, answer.text], [200, "{}"]);
  await assertStoredAs("json", [cpu, heap]);
});

test("a bad Push gets a Connect error, and stores none of its profiles", async () => {
  const labels = { service_name: "half" };
  const good = pushRequest([{ labels, profiles: [cpu] }]);
  const headers = { "content-type": "application/json" };
  /** @type {[import("./lib/gateway.js").Call, number, string][]} */
  const cases = [
    [pushRequest([{ labels, profiles: [cpu, heap.subarray(0, 99)] }]), 400, "invalid_argument"],
    [pushRequest([{ labels: { ...labels, a: "\0" }, profiles: [cpu] }]), 400, "invalid_argument"],
    [pushRequest([{ labels, profiles: Array(5000).fill(Buffer.of()) }]), 413, "resource_exhausted"],
    [{ ...good, body: good.body.subarray(0, -1) }, 400, "invalid_argument"],
    [{ ...good, token: "wrong" }, 401, "unauthenticated"],
    [{ body: good.body }, 415, "invalid_argument"],
    [{ body: '{"series": [7]}', headers }, 400, "invalid_argument"],
    [
      { body: '{"series": [{"samples": [{"rawProfile": "!"}]}]}', headers },
      400,
      "invalid_argument",
    ],
    [{ body: "[".repeat(100_000), headers }, 400, "invalid_argument"],
  ];
  for (const [call, status, code] of cases) {
    const answer = await gateway.request(PUSH, call);
    assert.deepEqual([answer.status, JSON.parse(answer.text).code], [status, code], answer.text);
  }
  assert.deepEqual(await stored("half", "1"), []);
});

test("keep_original keeps the file, whose every event can then be read", async () => {
  await upload({ name: "kept", keep_original: "true" }, { body: jfr });
  await upload({ name: "unkept" }, { body: jfr });
  const loads = `SELECT count(*)::int
    FROM profilex.profiles, profilex.jfr_events(original, 'CPULoad') WHERE service = $1`;
  assert.equal(await store.value(loads, ["kept"]), 3);
  assert.equal(await store.value(loads, ["unkept"]), 0);

  const path = ingestPath({ name: "kept", keep_original: "perhaps" });
  assert.equal((await gateway.request(path, { token: gateway.agentToken, body: jfr })).status, 400);
});
