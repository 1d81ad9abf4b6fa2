// The format otlp in SQL: real files, each layout, and what the values of a type mean.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, before, test } from "node:test";
import { ebpfInterval, encode, request, START_MS } from "./lib/otlp.js";
import { field } from "./lib/protobuf.js";
import { fixture, Store } from "./lib/store.js";

/** @import { Profile, Resource, Sample } from "./lib/otlp.js" */

/** @type {Store} */
let store;
before(async () => (store = await Store.create()));
after(() => store.drop());

const TRACE = "0af7651916cd43dd8448eb211c80319c";
const SPAN = "b7ad6b7169203331";

/** @param {string} service @param {Profile[]} profiles @returns {Resource} */
const of = (service, profiles, more = {}) =>
  ({ attributes: { "service.name": service, ...more }, profiles });

/** @param {Sample[]} samples @param {string} [type] */
const one = (samples, type) => request([of("shop", [{ type, samples }])]);

/** @param {Buffer} data */
const eventsOf = async (data) =>
  (await store.rows("SELECT * FROM profilex.events(profilex.parse($1))", [data]))
    .map((row) => `${row.event} ${row.kind} ${row.unit} ${row.samples} ${row.weight}`);

/** @param {Buffer} data @param {string} [event] @param {string} [measure] */
const stacksOf = (data, event, measure) =>
  store.value("SELECT profilex.to_collapsed(profilex.parse($1), $2, $3)", [data, event, measure]);

/** @param {Resource[]} resources */
const ingestAll = (resources) =>
  store.rows("SELECT * FROM profilex.ingest_all($1)", [encode(request(resources))]);

/** @param {string} selector @param {string} [event] */
const selected = (selector, event) =>
  store.value("SELECT profilex.to_collapsed(profilex.select_profile($1), $2)", [selector, event]);

test("async-profiler's files have their totals, and the trees of their JFR", async () => {
  for (const [name, total] of Object.entries({
    "app-cpu": "cpu cpu samples 89 89",
    "app-wall": "cpu cpu samples 1869 1869",
    "app-alloc": "allocations alloc bytes 329 91651328",
    "native-cpu": "itimer cpu samples 66 66",
    "native-alloc": "object_sampler alloc bytes 2 69735987",
  }))
    assert.deepEqual(await eventsOf(fixture(`otlp/${name}.otlp`)), [total]);

  const jfr = fixture("otlp/app.jfr");
  for (const event of ["cpu", "wall"])
    for (const measure of ["samples", "nanoseconds"])
      assert.equal(await stacksOf(fixture(`otlp/app-${event}.otlp`), "cpu", measure),
        await stacksOf(jfr, event, measure));
  // The converter leaves out the class.
  assert.equal(await stacksOf(fixture("otlp/app-alloc.otlp")),
    (await stacksOf(jfr, "alloc")).replace(";byte[]", ""));

  const threads = `SELECT thread_id, thread_name, count(*)
    FROM profilex.samples(profilex.parse($1), 'cpu') GROUP BY 1, 2 ORDER BY 1, 2`;
  assert.deepEqual(await store.rows(threads, [fixture("otlp/app-cpu.otlp")]),
    await store.rows(threads, [jfr]));
});

test("layouts 1.8 to 1.11 give the same profile, whichever lists a sample has", async () => {
  const attributes = { "thread.name": "main", route: "/cart" };
  const link = [TRACE, SPAN];
  for (const values of [undefined, [1], [7], [2, 3]])
    for (const times of [undefined, (values ?? [1]).map((_, i) => i)])
      for (const more of [{}, { attributes }, { link }, { attributes, link }]) {
        if (!values && !times) continue;
        const stack = [{ name: "main", type: "go" }];
        const json = one([/** @type {Sample} */ ({ stack, values, times, ...more })]);
        const digests = await store.rows(`SELECT DISTINCT profilex.digest(p), e.weight
          FROM unnest($1::bytea[]) d, profilex.parse(d) p, profilex.events(p) e`,
        [[encode(json, "1.8"), encode(json, "1.9"), encode(json)]]);
        assert.deepEqual(digests.map(({ weight }) => weight),
          [(values ?? [1]).reduce((a, b) => a + b)], JSON.stringify({ values, times, more }));
      }
});

test("older layouts, and requests that fit two, are refused by name", async () => {
  const holding = (/** @type {Buffer[]} */ ...fields) => field(1, [field(2, [field(2, fields)])]);
  const strings = field(2, [field(5, "")]);
  const links = field(2, [field(4, []), field(4, [field(2, "12345678")]), field(5, ""),
    field(5, "key"), field(6, []), field(6, [field(1, 1), field(2, [field(1, "value")])])]);
  const whole = encode(one([{ stack: ["a"], values: [1] }]));
  for (const [parts, message] of /** @type {[Buffer[], RegExp][]} */ ([
    [[holding(field(10, ""))], /layout 1\.5 or older/],
    [[holding(), field(2, []), field(6, "")], /layout 1\.6/],
    [[holding(field(3, Buffer.from([1, 2]))), strings], /layout 1\.7/],
    [[holding(field(2, [field(6, 5)])), strings], /layout 1\.7/],
    [[holding(field(2, [field(2, 1), field(3, 1), field(4, 1)])), links], /could be 1\.9 or 1\.10/],
    [[holding(field(2, [field(3, "\x01")]), field(2, [field(4, "\x01")])), links], /could be 1\.9/],
    [[whole, whole], /several dictionaries/],
    [[Buffer.from(JSON.stringify(one([])))], /OTLP as a JSON file/],
  ]))
    await assert.rejects(eventsOf(Buffer.concat(parts)), { code: "0A000", message });
  await assert.rejects(eventsOf(encode(one([{ stack: ["a"], values: [1, 2], times: [0] }]))),
    { code: "22P03", detail: /unequal numbers/ });
});

test("a request is not taken for JSON when its sizes are a brace and a quote", async () => {
  const json =
    request([of("x".repeat(14), [{ samples: [{ stack: ["a"], values: Array(40).fill(1) }] }])]);
  const { values } = json.resourceProfiles[0].scopeProfiles[0].profiles[0].samples[0];
  while (values.length > 0 && encode(json)[1] !== 0x7b) values.pop();
  assert.equal(encode(json).toString("latin1", 0, 4), '\n{\n"');
  assert.equal(await stacksOf(encode(json)), `a ${values.length}\n`);
});

test("a sample keeps its time, thread, labels, link and build id", async () => {
  /** @param {string} buildId */
  const sent = (buildId) => encode(one([{
    stack: ["main", { library: "/lib/libc.so.6", buildId, address: 0x1234, type: "native" }],
    times: [250], link: [TRACE, SPAN],
    attributes: { "thread.name": "w", "thread.id": 7, "process.context.label.route": "/cart" },
  }]));
  assert.deepEqual(await store.rows(`SELECT sampled_at, thread_id, thread_name, stack, s.labels
    FROM profilex.parse_all($1), profilex.samples(profile) s`, [sent("ab12")]), [{
    sampled_at: new Date(START_MS + 250), thread_id: 7, thread_name: "w",
    stack: ["main", "libc.so.6+0x634"], labels: { route: "/cart", span_id: SPAN, trace_id: TRACE },
  }]);
  assert.ok(await store.value(
    "SELECT profilex.digest(profilex.parse($1)) <> profilex.digest(profilex.parse($2))",
    [sent("ab12"), sent("cd34")]));
});

test("the processes of a service are joined, and stay apart by their labels", async () => {
  const resources = ebpfInterval(["a", "b"], 1);
  resources[0].attributes["service.version"] = "2";
  resources[1].attributes["service.instance.id"] = "b-1";
  delete resources[3].attributes["service.name"];
  const json = request(resources);
  // From 1.10, a resource's strings may be in the table too.
  const table = json.dictionary.stringTable;
  json.resourceProfiles[2].resource.attributes[0] = {
    keyStrindex: table.push("service.name") - 1,
    value: { stringValueStrindex: table.push("a") - 1 },
  };

  const rows = await store.rows(`SELECT concat_ws(' ', service, instance, labels, samples, duration)
    AS it FROM profilex.parse_all($1), profilex.events(profile)`, [encode(json)]);
  assert.deepEqual(rows.map(({ it }) => it).sort(), [
    'a node-1 {"host.name": "node-1", "service.version": "2"} 4 00:00:05',
    'a node-1 {"host.name": "node-1"} 156 00:00:05',
    'b b-1 {"host.name": "node-1"} 4 00:00:05',
    'b node-1 {"host.name": "node-1"} 152 00:00:05',
    'unknown_service:b node-1 {"host.name": "node-1"} 4 00:00:05',
  ]);
  assert.deepEqual(await eventsOf(encode(json)), ["samples cpu count 320 320"]);

  await store.rows("SELECT profilex.ingest($1, 'host'), profilex.ingest_all($1)", [encode(json)]);
  const total = `SELECT sum(weight)::int FROM profilex.events(profilex.select_profile($1))`;
  assert.equal(await store.value(total, ['{service_name="a", "process.pid"="1004"}']), 4);
  assert.equal(await store.value(total, ['{service_name="host", "service.name"="a"}']), 160);
});

test("each type has its kind, and those of two processes add up", async () => {
  const data = encode(request([
    of("shop", [{ samples: [{ stack: ["run"], times: [1, 2] }] },
      { type: "off_cpu/nanoseconds",
        samples: [{ stack: ["run"], times: [3, 4], values: [50, 20] }] }]),
    of("shop", [{ type: "cpu/nanoseconds", samples: [{ stack: ["spin"], values: [9] }] }]),
  ]));
  assert.equal(await stacksOf(data, "wait"), "run 70\n");
  assert.equal(await stacksOf(data, "cpu"), "run 100000000\nspin 9\n");

  const converted = encode(request([of("shop", [
    { type: "samples/count", samples: [{ stack: ["run"], values: [3] }] },
    { type: "cpu/nanoseconds", samples: [{ stack: ["run"], values: [30] }] }])]));
  assert.deepEqual((await eventsOf(converted)).sort(),
    ["cpu cpu nanoseconds 3 30", "samples other count 3 3"]);
});

test("levels give their mean, and running totals their increase", async () => {
  /** @param {string} type @param {number} pid @param {number[]} values one for each second */
  const readings = (type, pid, values) => of(type, values.map((value, i) => ({
    type: `${type}/bytes`, durationMs: 0, startMs: START_MS + 1000 * i,
    samples: [{ stack: ["keep"], values: [value] }],
  })), { "process.pid": pid });

  const heaps = [readings("inuse_space", 1, [100, 200]), readings("inuse_space", 2, [600])];
  assert.equal(await stacksOf(encode(request(heaps)), "heap"), "keep 300\n");
  await ingestAll(heaps);
  assert.equal(await selected('{service_name="inuse_space"}', "heap"), "keep 300\n");

  await ingestAll(
    [readings("alloc_space", 1, [1000, 1010]), readings("alloc_space", 2, [5, 7, 8])]);
  assert.equal(await selected('{service_name="alloc_space"}', "alloc"), "keep 13\n");
});

test("one selector finds a span, as OTLP and as JFR spell it", async () => {
  const others = { stack: ["other"], times: [1] };
  await ingestAll([
    of("linked", [{ samples: [{ stack: ["otlp"], times: [1], link: [TRACE, SPAN] }, others] }]),
    of("linked", [{ startMs: START_MS - 3 * 3600_000, samples: [others, { stack: ["jfr"],
      times: [1], attributes: { spanId: `${BigInt(`0x${SPAN}`)}`, traceId: TRACE } }] }],
    { agent: "jfr" }),
  ]);
  await store.rows("CALL profilex.maintain()");
  for (const selector of [`{span_id="${SPAN}"}`, `{trace_id="${TRACE}"}`])
    assert.equal(await selected(`{service_name="linked", ${selector.slice(1)}`), "jfr 1\notlp 1\n");
});

test("profiles that share a dictionary do not each pay for it", async () => {
  const count = 3000;
  const json = request(Array.from({ length: count }, (_, i) =>
    of(`s${i}`, [{ samples: [{ stack: [`f${i}`], values: [1] }] }])));
  for (let i = 0; i < 50_000; i++) json.dictionary.stringTable.push("x");
  const db = await store.connect();
  try {
    // Seven steps for each pair of a profile and a string would pass this limit.
    await db.query("SET profilex.max_work = 1000");
    const { rows } = await db.query("SELECT count(*) FROM profilex.parse_all($1)", [encode(json)]);
    assert.equal(rows[0].count, count);
  } finally {
    await db.end();
  }
});

test("profilex ingest stores each service of a file under its own name", async () => {
  /** @param {Buffer} input @param {string[]} args */
  const run = (input, ...args) => spawnSync("profilex",
    ["ingest", "-d", store.conninfo, ...args, "-"], { input, encoding: "utf8" });
  const data = encode(request(ebpfInterval(["cli-a", "cli-b"], 2)));
  assert.match(run(data, "--label", "zone=eu").stdout, /^Stored 1 file/);
  assert.match(run(data, "--label", "zone=eu").stdout, /1 was already stored/);
  assert.deepEqual(await store.value(`SELECT array_agg(service ORDER BY service)
    FROM profilex.profiles WHERE labels @> '{"zone": "eu"}'`), ["cli-a", "cli-b"]);

  for (const unnamed of [fixture("otlp/app-cpu.otlp"), Buffer.from("main 1")]) {
    const { status, stderr } = run(unnamed);
    assert.equal(status, 2);
    assert.match(stderr, /does not name its service[^]*--service/);
  }
});
