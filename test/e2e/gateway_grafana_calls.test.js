// The calls of Grafana's data source, Profiles Drilldown and profilecli, replayed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withGateway } from "./lib/gateway.js";
import { cpuProfile, ingestPath } from "./lib/pyroscope.js";
import { connect, CPU, nodesOf, QUERIER, SAMPLES } from "./lib/querier.js";
import { fixture } from "./lib/store.js";

/** @import { Gateway } from "./lib/gateway.js" */

const T = Date.UTC(2024, 0, 1);
const HOUR = 3_600_000;
const RANGE = { start: T - HOUR, end: T + HOUR };
const SHOP = { profileTypeID: SAMPLES, labelSelector: '{service_name="shop",}', ...RANGE };
const SETTINGS = "/settings.v1.SettingsService/";
const STACKS = "main 1\nmain;a 2\nmain;a;c 3\nmain;b 1\nmain;b;c 3";

/** @param {Gateway} gateway @param {string} name @param {string | Buffer} body */
async function upload(gateway, name, body, from = T) {
  const { status, text } = await gateway.request(ingestPath({ name, from, sampleRate: 100 }), {
    body,
  });
  assert.equal(status, 200, text);
}

/**
 * As Drilldown calls: JSON, with no header of Connect's, and numbers for times.
 * @param {Gateway} gateway @param {string} method @param {object} request
 */
async function post(gateway, method, request, status = 200, more = {}) {
  const headers = { "content-type": "application/json", ...more };
  const path = method.startsWith("/") ? method : QUERIER + method;
  const answer = await gateway.request(path, { body: JSON.stringify(request), headers });
  assert.deepEqual(
    [answer.status, answer.headers["content-type"]],
    [status, "application/json"],
    answer.text,
  );
  return JSON.parse(answer.text);
}

/** @param {Gateway} gateway @param {string} route @param {Record<string, any>} query */
async function get(gateway, route, query, status = 200) {
  const answer = await gateway.request(`/pyroscope/${route}?${new URLSearchParams(query)}`);
  assert.equal(answer.status, status, answer.text);
  return status === 200 && JSON.parse(answer.text);
}

/** @param {any} graph */
const levelsOf = (graph) => graph.levels.map(({ values }) => values.join());

/** @param {any} answer */
const pointsOf = ({ series }) =>
  series[0].points.map(({ timestamp, value }) => [timestamp - T, value]);

test("the data source: health, types, graphs and steps", () =>
  withGateway({}, async (gateway) => {
    const call = connect(gateway);
    await upload(gateway, "shop{k8s.pod=p}", STACKS);
    await upload(gateway, "shop", "main 5", T + 10_000);
    await upload(gateway, "shop", "main 7", T + 10_001);
    assert.deepEqual(await call("ProfileTypes", { start: 1000, end: 4000 }), { profileTypes: [] });
    assert.deepEqual((await call("ProfileTypes")).profileTypes[0], {
      ID: CPU,
      name: "process_cpu",
      sampleType: "cpu",
      sampleUnit: "nanoseconds",
      periodType: "cpu",
      periodUnit: "nanoseconds",
    });

    const { flamegraph } = await call("SelectMergeStacktraces", { ...SHOP, start: T, end: T });
    assert.deepEqual(
      [flamegraph.names, flamegraph.total, flamegraph.maxSelf],
      [["total", "main", "a", "c", "b"], 10, 3],
    );
    assert.deepEqual(levelsOf(flamegraph), [
      "0,10,0,0",
      "0,10,1,1",
      "1,5,2,2,0,4,1,4",
      "3,3,3,3,1,3,3,3",
    ]);
    for (const nothing of [
      { labelSelector: '{__name__="memory"}' },
      { profileTypeID: "a:b:c::" },
      { profileTypeID: "goroutine:goroutine:count:goroutine:count" },
    ]) {
      assert.deepEqual(
        levelsOf((await call("SelectMergeStacktraces", { ...SHOP, ...nothing })).flamegraph),
        ["0,0,0,0"],
      );
      assert.deepEqual(await call("SelectSeries", { ...SHOP, ...nothing, step: 15 }), {
        series: [],
      });
    }

    // A point has the step that ends with it, the first one too, and sums are not rates.
    const steps = { ...SHOP, profileTypeID: `${CPU}:delta`, start: T, end: T + 25_000, step: 10 };
    assert.deepEqual(pointsOf(await call("SelectSeries", steps)), [
      [0, 1e8],
      [10_000, 5e7],
      [20_000, 7e7],
    ]);
    const top = { ...SHOP, step: 7200, groupBy: ["service_name"] };
    assert.deepEqual(pointsOf(await call("SelectSeries", top)), [[HOUR, 22]]);
    assert.deepEqual(pointsOf(await call("SelectSeries", { ...top, aggregation: 1 })), [
      [HOUR, 22 / 3],
    ]);
    const { tree } = await call("SelectMergeStacktraces", { ...SHOP, start: T + 1, format: 2 });
    assert.equal(Buffer.from(tree).toString(), "\0\0\x01\x04main\x0c\0");

    assert.ok(!(await call("LabelNames", RANGE)).names.includes("k8s.pod"));
    const accept = "*/*; allow-utf8-labelnames=true";
    assert.ok(
      (await post(gateway, "LabelNames", RANGE, 200, { accept })).names.includes("k8s.pod"),
    );
  }));

test("levels are means, and counts in folded text are their own", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    /** @param {string} profileTypeID */
    const totals = async (profileTypeID) => [
      (await call("SelectMergeStacktraces", { ...SHOP, profileTypeID })).flamegraph.total,
      pointsOf(await call("SelectSeries", { ...SHOP, profileTypeID, step: 7200 }))[0][1],
    ];
    const uploads = {
      "inuse_space{instance=a}": 100,
      "inuse_space{instance=b}": 300,
      alloc_space: 999,
      alloc_objects: 7,
      mutex_duration: 888,
      mutex_count: 3,
      block_duration: 777,
      block_count: 4,
      exceptions: 5,
    };
    for (const [type, count] of Object.entries(uploads))
      await upload(gateway, `shop.${type}`, `main ${count}`);
    for (const retention of [null, "1 day"]) {
      await store.rows("SELECT profilex.set_retention('shop', $1, NULL)", [retention]);
      await store.rows("CALL profilex.maintain()");
      assert.deepEqual(await totals("memory:inuse_space:bytes:space:bytes"), [200, 200]);
      assert.deepEqual(await totals("memory:alloc_objects:count:space:bytes"), [7, 7]);
      assert.deepEqual(await totals("mutex:contentions:count:contentions:count"), [3, 3]);
      assert.deepEqual(await totals("block:contentions:count:contentions:count"), [4, 4]);
      assert.deepEqual(await totals("exceptions:exceptions:count::"), [5, 5]);
    }
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);
  }));

/**
 * The total by a flame graph, a side of a diff, a pprof, a series and its groups.
 * @param {Gateway} gateway @param {object} request
 */
async function everyTotal(gateway, request) {
  const call = connect(gateway);
  const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);
  const ofSeries = async (/** @type {string[]} */ groupBy) => {
    const { series = [] } = await call("SelectSeries", { ...request, step: 7200, groupBy });
    return sum(series.flatMap(({ points }) => points.map(({ value = 0 }) => value)));
  };
  const { sample = [] } = await call("SelectMergeProfile", request);

  return [
    (await call("SelectMergeStacktraces", request)).flamegraph.total ?? 0,
    (await call("Diff", { left: request, right: request })).flamegraph.rightTicks ?? 0,
    sum(sample.map(({ value }) => value[0])),
    await ofSeries([]),
    await ofSeries(["service_name"]),
  ];
}

test("counts of objects and of waits add up, in whatever form each was sent", () =>
  withGateway({}, async (gateway, store) => {
    const files = {
      go: ["heap-1", "heap-2", "mutex-1", "mutex-2", "block-1", "block-3"].map(
        (name) => `go-pulls/${name}.pb.gz`,
      ),
      java: ["ap45-jdk25-cpu-wall-alloc-lock.jfr.gz"],
    };
    for (const [service, names] of Object.entries({ ...files, both: files.go }))
      for (const [i, name] of names.entries())
        await store.rows("SELECT profilex.ingest($1, $2, started_at => $3)", [
          fixture(name),
          service,
          new Date(T + 1000 * i),
        ]);
    const texts = { alloc_objects: 7, mutex_count: 3, block_count: 4 };
    const weights = { alloc_space: 999, mutex_duration: 888, block_duration: 777 };
    for (const service of ["text", "both"])
      for (const [type, count] of Object.entries({ ...texts, ...weights }))
        await upload(gateway, `${service}.${type}`, `main ${count}`);

    const expected = [];
    for (const [profileTypeID, kind, text] of [
      ["memory:alloc_objects:count:space:bytes", "alloc", 7],
      ["mutex:contentions:count:contentions:count", "lock", 3],
      ["block:contentions:count:contentions:count", "wait", 4],
    ]) {
      const samples = "SELECT profilex.weight(profilex.service_profile($1), NULL, $2, 'samples')";
      const go = await store.value(samples, ["go", kind]);
      const java = await store.value(samples, ["java", kind]);
      assert.ok(go > 0 && (java > 0 || kind === "wait"));
      const totals = { go, java, text, both: go + text, ".*": 2 * (go + text) + java };
      for (const [services, total] of Object.entries(totals))
        expected.push([{ profileTypeID, labelSelector: `{service_name=~"${services}"}` }, total]);
    }
    for (const retention of [null, "1 day"]) {
      await store.rows("SELECT profilex.set_retention(NULL, $1, NULL)", [retention]);
      await store.rows("CALL profilex.maintain()");
      for (const [request, total] of expected)
        assert.deepEqual(
          [request, await everyTotal(gateway, { ...request, ...RANGE })],
          [request, Array(5).fill(total)],
        );
    }
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);

    const exported = `SELECT array_agg(profilex.weight(p, NULL, 'count(wait)')) FROM
      profilex.select_profile('{service_name="go"}', NULL, 'count(wait)') counts,
      unnest(ARRAY[counts, profilex.parse(profilex.to_pprof(counts))]) p`;
    assert.deepEqual((await store.value(exported)).map(Number), Array(2).fill(expected[10][1]));
  }));

test("text with no unit is not shown as bytes", () =>
  withGateway({}, async (gateway, store) => {
    const ingest = `SELECT profilex.ingest(convert_to($1, 'UTF8'), $2, event => $3, unit => $4,
      started_at => $5)`;
    const events = { alloc: "alloc_space", inuse_space: "inuse_space" };
    for (const event of Object.keys(events)) {
      await store.rows(ingest, ["main 5", "odd", event, null, new Date(T)]);
      await store.rows(ingest, ["main 4096", "shop", event, "bytes", new Date(T)]);
    }
    for (const retention of [null, "1 day"]) {
      await store.rows("SELECT profilex.set_retention(NULL, $1, NULL)", [retention]);
      await store.rows("CALL profilex.maintain()");
      for (const [event, type] of Object.entries(events)) {
        const bytes = { profileTypeID: `memory:${type}:bytes:space:bytes`, ...RANGE };
        const counts = { profileTypeID: `${event}:${event}:count::`, ...RANGE };
        assert.deepEqual(await everyTotal(gateway, bytes), Array(5).fill(4096));
        assert.deepEqual(await everyTotal(gateway, counts), Array(5).fill(5));
        const alone = { ...bytes, labelSelector: '{service_name="odd"}', step: 7200 };
        for (const method of ["SelectMergeStacktraces", "SelectMergeProfile", "SelectSeries"]) {
          const { message } = await post(gateway, method, alone, 400);
          assert.match(message, /^5 count of odd cannot be had as bytes/);
        }
      }
      const menu = { name: "__profile_type__", matchers: ['{service_name="odd"}'], ...RANGE };
      assert.deepEqual((await post(gateway, "LabelValues", menu)).names, [
        "alloc:alloc:count::",
        "inuse_space:inuse_space:count::",
      ]);
    }
  }));

test("a limit learns nothing of a service whose expired recordings lacked its label", () =>
  withGateway({}, async (gateway, store) => {
    await upload(gateway, "bank{instance=x}", "main 1");
    await upload(gateway, "shop{instance=x,tenant=a}", "main 1");
    await store.rows("SELECT profilex.set_retention(NULL, '1 day', NULL)");
    await store.rows("CALL profilex.maintain()");
    const ask = (/** @type {string} */ service, /** @type {string} */ more, headers = {}) =>
      gateway.request(`${QUERIER}SelectMergeStacktraces`, {
        body: JSON.stringify({ ...SHOP, labelSelector: `{service_name="${service}",${more}}` }),
        headers: { "content-type": "application/json", ...headers },
      });
    const tenant = { "x-scope-orgid": "a" };

    for (const limit of [['instance="x"', tenant], ['instance="x",route="/a"']])
      assert.equal((await ask("bank", ...limit)).text, (await ask("none", ...limit)).text);
    assert.match((await ask("shop", 'instance="x"', tenant)).text, /have expired/);
    assert.match((await ask("bank", 'instance="x",route!="/a"')).text, /have expired/);
  }));

test("a type has all the events that recorders give it", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    for (const row of [
      ["main;a 600", "shop", "MALLOC", "bytes"],
      ["main;a 30\nmain;b 4", "shop", "malloc_bytes", "bytes"],
      ["main;b 9", "shop", "malloc_objects", "count"],
      ["main;a 10", "shop", "goroutine", "count"],
      ["main;a 20", "shop", "goroutine", "count"],
      ["main;a 30", "bank", "goroutine", "count"],
      ["main;a 20\nmain;b 80", "bank", "goroutines", "count"],
    ])
      await store.rows(
        `SELECT profilex.ingest(convert_to($1, 'UTF8'), $2, started_at => $5, event => $3,
          unit => $4)`,
        [...row, new Date(T)],
      );
    const expected = {
      "memory:malloc_bytes:bytes::": [630, 4, { shop: 634 }],
      "memory:malloc_objects:count::": [1, 9, { shop: 10 }],
      "goroutine:goroutine:count:goroutine:count": [20, 20, { shop: 15, bank: 65 }],
    };
    for (const retention of [null, "1 day"]) {
      for (const service of ["shop", "bank"])
        await store.rows("SELECT profilex.set_retention($1, $2, NULL)", [service, retention]);
      await store.rows("CALL profilex.maintain()");
      for (const [profileTypeID, [a, b, services]] of Object.entries(expected)) {
        const request = { profileTypeID, ...RANGE };
        const { flamegraph } = await call("SelectMergeStacktraces", request);
        assert.deepEqual(
          nodesOf(flamegraph).map(({ path, total }) => `${path.at(-1)} ${total}`),
          [`total ${a + b}`, `main ${a + b}`, `a ${a}`, `b ${b}`],
        );
        const { sample } = await call("SelectMergeProfile", request);
        assert.deepEqual(sample.map(({ value }) => value[0]).sort(), [a, b].sort());
        const left = { ...request, labelSelector: SHOP.labelSelector };
        const diff = (await call("Diff", { left, right: request })).flamegraph;
        assert.deepEqual([diff.leftTicks, diff.rightTicks], [services.shop, a + b]);

        const top = { ...request, step: 7200 };
        assert.deepEqual(pointsOf(await call("SelectSeries", top)), [[HOUR, a + b]]);
        const { series } = await call("SelectSeries", { ...top, groupBy: ["service_name"] });
        assert.deepEqual(
          Object.fromEntries(series.map((line) => [line.labels[0].value, line.points[0].value])),
          services,
        );
      }
    }
  }));

test("what cannot be had in a type's unit spoils no answer, and is named", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    await upload(gateway, "shop", "main;a 3");
    await upload(gateway, "bank", "main;b 4");
    await gateway.request(ingestPath({ name: "old", from: T }), { body: "main;c 50" });
    const all = { profileTypeID: CPU, ...RANGE };
    const site = { stackTraceSelector: { callSite: [{ name: "main" }] } };
    const root = "total, without 50 samples of old";

    for (const retention of [null, "1 day"]) {
      await store.rows("SELECT profilex.set_retention(NULL, $1, NULL)", [retention]);
      await store.rows("CALL profilex.maintain()");
      for (const request of [all, { ...all, ...site }]) {
        const { flamegraph } = await call("SelectMergeStacktraces", request);
        assert.deepEqual([flamegraph.names, flamegraph.total], [[root, "main", "a", "b"], 7e7]);
      }
      const { sample } = await call("SelectMergeProfile", all);
      assert.deepEqual(sample.map(({ value }) => value[0]).sort(), [3e7, 4e7]);
      const left = { ...all, labelSelector: SHOP.labelSelector };
      const diff = (await call("Diff", { left, right: all })).flamegraph;
      assert.deepEqual([diff.names[0], diff.leftTicks, diff.rightTicks], [root, 3e7, 7e7]);
      assert.deepEqual(pointsOf(await call("SelectSeries", { ...all, step: 7200 })), [[HOUR, 7e7]]);

      const counts = await call("SelectMergeStacktraces", { ...all, profileTypeID: SAMPLES });
      assert.deepEqual([counts.flamegraph.names[0], counts.flamegraph.total], ["total", 57]);
      const alone = { ...all, labelSelector: '{service_name="old"}' };
      const { message } = await post(gateway, "SelectMergeStacktraces", alone, 400);
      assert.match(message, /^50 samples of old cannot be had as nanoseconds: .* sampleRate/);
    }
  }));

test("Drilldown: its start, its services, function details and the diff", () =>
  withGateway({}, async (gateway) => {
    assert.deepEqual(await post(gateway, "GetProfileStats", {}), {});
    await upload(gateway, "shop", "main;a 3\nmain;b 1");
    await upload(gateway, "shop", "main;a 2\nmain;c 4", T + 60_000);
    await upload(gateway, "bank.inuse_space{zone=z}", "main 1");
    assert.deepEqual(await post(gateway, "GetProfileStats", {}), {
      dataIngested: true,
      oldestProfileTime: `${T}`,
      newestProfileTime: `${T + 60_000}`,
    });
    const { settings } = await post(gateway, `${SETTINGS}Get`, {});
    assert.equal(JSON.parse(settings[0].value).enableFlameGraphDotComExport, false);
    const tenant = { "x-scope-orgid": "a" };
    for (const value of ['{"maxNodes":1}', '{"maxNodes":2}']) {
      const setting = { name: "pluginSettings", value };
      const saved = await post(gateway, `${SETTINGS}Set`, { setting }, 200, tenant);
      const read = await post(gateway, `${SETTINGS}Get`, {}, 200, tenant);
      assert.deepEqual([saved, read], [{ setting }, { settings: [setting] }]);
    }
    assert.deepEqual(await post(gateway, `${SETTINGS}Get`, {}), { settings });
    await post(gateway, `${SETTINGS}Set`, {}, 400);

    const labelNames = ["service_name", "__profile_type__"];
    const { labelsSet } = await post(gateway, "Series", { matchers: [], labelNames, ...RANGE });
    assert.deepEqual(
      labelsSet.map(({ labels }) => labels.map(({ value }) => value).join(" ")),
      ["memory:inuse_space:bytes:space:bytes bank", `${CPU} shop`, `${SAMPLES} shop`],
    );
    const matchers = [`{__profile_type__="${CPU}"}`];
    assert.deepEqual(
      await post(gateway, "LabelValues", { name: "service_name", matchers, ...RANGE }),
      { names: ["shop"] },
    );

    const pprof = await post(gateway, "SelectMergeProfile", {
      profile_typeID: CPU,
      label_selector: "{}",
      ...RANGE,
      maxNodes: "16384",
      stackTraceSelector: { call_site: [{ name: "main" }, { name: "a" }] },
      unknown: [1],
    });
    /** @param {string} id */
    const nameAt = (id) =>
      pprof.stringTable[pprof.function[pprof.location[id - 1].line[0].functionId - 1].name];
    assert.deepEqual(
      pprof.sampleType.map(({ type }) => pprof.stringTable[type]),
      ["cpu"],
    );
    assert.deepEqual(
      pprof.sample.map(({ locationId, value }) => [locationId.map(nameAt), value]),
      [[["a", "main"], ["50000000"]]],
    );
    assert.equal(
      (
        await post(gateway, "SelectMergeStacktraces", {
          ...SHOP,
          format: "PROFILE_FORMAT_FUNCTIONS",
        })
      ).flamegraph.total,
      "10",
    );

    const query = `${SAMPLES}{service_name="shop",}`;
    const sides = {
      leftQuery: query,
      leftFrom: T,
      leftUntil: T + 1,
      rightQuery: query,
      rightFrom: T + 2,
      rightUntil: "now",
    };
    assert.deepEqual(await get(gateway, "render-diff", { ...sides, "max-nodes": 16384 }), {
      version: 1,
      flamebearer: {
        names: ["total", "main", "a", "b", "c"],
        levels: [
          [0, 4, 0, 0, 6, 0, 0],
          [0, 4, 0, 0, 6, 0, 1],
          [0, 3, 3, 0, 2, 2, 2, 0, 1, 1, 0, 0, 0, 3, 0, 0, 0, 0, 4, 4, 4],
        ],
        numTicks: 10,
        maxSelf: 4,
      },
      metadata: {
        format: "double",
        name: "samples",
        units: "objects",
        sampleRate: 100,
        spyName: "",
      },
      leftTicks: 4,
      rightTicks: 6,
    });
    await get(gateway, "render-diff", { ...sides, leftQuery: CPU }, 400);

    const single = await get(gateway, "render", {
      query,
      from: T / 1000,
      until: T + 60_000,
      groupBy: "service_name",
    });
    const timeline = { startTime: T / 1000, durationDelta: 10, samples: [4, 0, 0, 0, 0, 0, 6] };
    assert.deepEqual(
      [single.flamebearer.numTicks, single.timeline, single.groups],
      [10, timeline, { shop: timeline }],
    );
    await upload(gateway, "shop", "lately 9", Date.now() - HOUR / 2);
    assert.equal((await get(gateway, "render", { query, from: "now-1h" })).flamebearer.numTicks, 9);
    assert.equal(
      (await get(gateway, "render", { query, from: "now-20m" })).flamebearer.numTicks,
      0,
    );
  }));

test("spans and traces, as pprof and JFR name them, and Go's cut for its compiler", () =>
  withGateway({}, async (gateway) => {
    const call = connect(gateway);
    const [span, trace] = ["f00000000000000a", "ab".repeat(16)];
    await upload(
      gateway,
      "shop",
      cpuProfile([
        { stack: ["main", "a", "go"], count: 1, labels: { span_id: span, trace_id: trace } },
        { stack: ["main", "b"], count: 20, labels: { span_id: "1".repeat(16) } },
      ]),
    );
    await upload(
      gateway,
      "shop",
      cpuProfile([
        { stack: ["java"], count: 2, labels: { spanId: `${BigInt(`0x${span}`)}`, traceId: trace } },
        { stack: ["idle"], count: 40 },
      ]),
    );
    /** @param {any} answer */
    const leaves = ({ flamegraph }) =>
      nodesOf(flamegraph)
        .filter(({ self }) => self)
        .map(({ path, self }) => `${path.slice(1)} ${self}`);
    const both = ["java 2", "main,a,go 1"];
    assert.deepEqual(
      leaves(await call("SelectMergeSpanProfile", { ...SHOP, spanSelector: [span] })),
      both,
    );
    assert.deepEqual(
      leaves(
        await call("SelectMergeStacktraces", { ...SHOP, traceIdSelector: [trace.toUpperCase()] }),
      ),
      both,
    );
    assert.deepEqual(
      leaves(await call("SelectMergeStacktraces", { ...SHOP, spanSelector: ["2".repeat(16)] })),
      [],
    );
    const { pprof } = await call("SelectMergeStacktraces", {
      ...SHOP,
      spanSelector: [span, "1".repeat(16)],
      format: 4,
    });
    assert.deepEqual(pprof.profile.sample.map(({ value }) => value[0]).sort(), [1, 2, 20]);

    const left = { ...SHOP, stackTraceSelector: { callSite: [{ name: "main" }] } };
    const diff = (await call("Diff", { left, right: { ...SHOP, spanSelector: [span] } }))
      .flamegraph;
    assert.deepEqual([diff.leftTicks, diff.rightTicks], [21, 3]);
    for (const nothing of [
      { stackTraceSelector: { callSite: [{ name: "a" }] } },
      { labelSelector: '{service_name="nobody"}' },
      { profileTypeID: "a:b:c::" },
    ]) {
      const side = { ...left, ...nothing };
      assert.deepEqual(leaves(await call("SelectMergeStacktraces", side)), []);
      assert.deepEqual((await call("SelectMergeProfile", side)).sample, []);
      assert.equal((await call("Diff", { left: side, right: side })).flamegraph.total, 0);
    }

    const cut = await post(gateway, "SelectMergeProfile", {
      ...SHOP,
      traceIdSelector: [trace],
      stackTraceSelector: { goPgo: { keepLocations: 2, aggregateCallees: true } },
    });
    assert.deepEqual(
      cut.sample
        .map(({ locationId }) => locationId.map((id) => cut.location[id - 1].line[0].line))
        .sort(),
      [[undefined], [undefined, "7"]],
    );
  }));

test("what is not served, or is wrong, is refused and never skipped", () =>
  withGateway({}, async (gateway) => {
    const site = { stackTraceSelector: { callSite: [{ name: "main" }] } };
    /** @type {[string, object, number][]} */
    const refused = [
      ["SelectMergeStacktraces", { profileIdSelector: ["x"] }, 501],
      ["SelectMergeProfile", { profile_id_selector: ["x"] }, 501],
      ["SelectMergeStacktraces", { format: "PROFILE_FORMAT_DOT" }, 501],
      ["SelectSeries", { step: 15, ...site }, 501],
      ["SelectMergeSpanProfile", {}, 400],
      ["Diff", {}, 400],
      ...[0, 0.0009, "NaN", 1e300].map((step) => ["SelectSeries", { step }, 400]),
      ...[
        { spanSelector: [".*"] },
        { maxNodes: -1 },
        { maxNodes: 2 ** 20 + 1 },
        { start: 0 },
        { end: T - 2 * HOUR },
        { end: "9223372036854775807" },
        { end: "9223372036854775808" },
        { end: 1.5 },
        { labelSelector: "{a=" },
        { label_selector: "{}" },
        { spanSelector: "x" },
        { profileTypeID: "cpu" },
      ].map((fault) => ["SelectMergeStacktraces", fault, 400]),
    ];
    for (const [method, fault, status] of refused) {
      const { code } = await post(gateway, method, { ...SHOP, ...fault }, status);
      assert.equal(code, status === 400 ? "invalid_argument" : "unimplemented");
    }
    await post(gateway, "Series", {}, 415, { "content-type": "text/plain" });
    await get(gateway, "render", { query: CPU, format: "dot" }, 501);
    await get(gateway, "render", { query: CPU, from: "now-h" }, 400);
  }));

test("where only rollups are left, answers are of whole hours, which a short graph names", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    for (const minute of [10, 50, 70])
      await upload(gateway, "shop", `main ${minute}`, T + minute * 60_000);
    await store.rows("SELECT profilex.set_retention('shop', '1 day', NULL)");
    await store.rows("CALL profilex.maintain()");
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);

    const days = { ...SHOP, start: T + 12_345, end: T + 50 * HOUR + 678 };
    const hour = { ...SHOP, start: T, end: T + HOUR };
    assert.equal((await call("SelectMergeStacktraces", days)).flamegraph.total, 130);
    assert.equal((await call("SelectMergeStacktraces", hour)).flamegraph.total, 60);
    const diff = (await call("Diff", { left: hour, right: days })).flamegraph;
    assert.deepEqual([diff.leftTicks, diff.rightTicks], [60, 130]);
    assert.deepEqual(pointsOf(await call("SelectSeries", { ...days, step: 1800 })), [
      [HOUR - 1, 30],
      [2 * HOUR - 1, 35],
    ]);
    assert.deepEqual(
      pointsOf(await call("SelectSeries", { ...hour, end: T + 2 * HOUR, step: 900 })),
      [
        [HOUR - 1, 15],
        [2 * HOUR - 1, 17.5],
      ],
    );
    const zoomed = { ...SHOP, start: T + 20 * 60_000, end: T + 80 * 60_000 };
    assert.deepEqual(pointsOf(await call("SelectSeries", { ...zoomed, step: 360 })), [
      [HOUR - 1, 6],
      [80 * 60_000, 7],
    ]);

    /** @param {any} answer */
    const rootOf = ({ flamegraph }) => [flamegraph.names[0], flamegraph.total];
    const hours = "2024-01-01 00:00 to 2024-01-01 02:00";
    const why = "UTC, as only whole hours are left";
    const site = { stackTraceSelector: { callSite: [{ name: "main" }] } };
    for (const request of [zoomed, { ...zoomed, ...site }])
      assert.deepEqual(rootOf(await call("SelectMergeStacktraces", request)), [
        `total of ${hours} ${why}`,
        130,
      ]);
    assert.deepEqual(rootOf(await call("Diff", { left: hour, right: zoomed })), [
      `total of 2024-01-01 00:00 to 2024-01-01 01:00 and of ${hours} ${why}`,
      190,
    ]);

    // A day from Grafana's calendar ends at 23:59:59.
    const day = { ...SHOP, start: T, end: T + 24 * HOUR - 1000 };
    for (const near of [days, day, { ...day, end: T + 2 * HOUR - 1000 }]) {
      assert.deepEqual(rootOf(await call("SelectMergeStacktraces", near)), ["total", 130]);
      assert.deepEqual((await call("SelectMergeProfile", near)).sample[0].value, [130]);
    }

    // These cannot say which time they cover, and no hour tells instances apart.
    const instance = { ...zoomed, labelSelector: '{instance="a"}' };
    await assert.rejects(call("SelectMergeStacktraces", instance), /have expired/);
    await assert.rejects(call("SelectMergeProfile", zoomed), /only whole UTC hours/);
    await assert.rejects(call("SelectSeries", { ...zoomed, step: 3600 }), /only whole UTC hours/);
  }));

test("what is left of the recordings is still cut exactly, also for profilecli's top", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    const hour = Math.floor(Date.now() / HOUR) * HOUR - 2 * HOUR;
    const uploads = [[hour - 30 * HOUR, 100], [hour + 1000, 20], [hour + 60_000, 3]];
    for (const [time, count] of uploads) await upload(gateway, "shop", `main ${count}`, time);
    await store.rows("SELECT profilex.set_retention('shop', '1 day', NULL)");
    await store.rows("CALL profilex.maintain()");

    for (const [hours, total] of [[15, 20], [30, 120]]) {
      const range = { ...SHOP, start: hour - hours * HOUR - 5000, end: hour + 30_000 };
      const top = await call("SelectSeries", { ...range, step: hours * 3600 + 35 });
      assert.deepEqual(pointsOf(top), [[range.end - T, total]]);
      assert.equal((await call("SelectMergeStacktraces", range)).flamegraph.total, total);
    }

    // An hour that has not begun has no point, whatever the step.
    await upload(gateway, "shop", "main 1", hour + 4 * HOUR);
    for (const step of [1800, 3600]) {
      const range = { ...SHOP, start: hour - 30 * HOUR - 500, end: hour + 5 * HOUR - 500, step };
      const points = pointsOf(await call("SelectSeries", range));
      assert.deepEqual(points.map(([, value]) => (value * 3600) / step), [100, 23]);
    }

    // Three hours that are not over count by the part that has passed.
    const range = { ...SHOP, start: hour - 30 * HOUR + 500, end: hour + 5 * HOUR, step: 9000 };
    const [, [, newest]] = pointsOf(await call("SelectSeries", range));
    assert.ok(Math.abs(newest - (23 * 9e6) / (Date.now() - hour)) < 0.2, `${newest}`);
  }));
