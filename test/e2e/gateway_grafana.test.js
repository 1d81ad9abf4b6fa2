// For seeded fleets, each answer of Pyroscope's query API equals that of the SQL functions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withGateway } from "./lib/gateway.js";
import { cpuProfile } from "./lib/pyroscope.js";
import { connect, CPU, nodesOf, protocols, SAMPLES } from "./lib/querier.js";
import { fixture } from "./lib/store.js";

/** @import { Store } from "./lib/store.js" */

const START = Date.UTC(2024, 0, 1);
const HEAP = "memory:inuse_space:bytes:space:bytes";
const LIMIT = '{service_name!="bank", route=~"/a|"}';
const TYPES = [
  [CPU, "cpu", "nanoseconds"],
  [SAMPLES, "cpu", "samples"],
  [HEAP, "heap", null],
];
const SELECTORS = [
  "{}",
  '{service_name="shop",}',
  '{version!="1"}',
  '{route="/b"}',
  '{"k8s.zone"=~"a.*", service_name=~"shop|bank"}',
  '{service_name="nobody"}',
];

/** @param {number} seed @returns {<T>(items: T[]) => T} */
const chooser = (seed) => (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];

/** @param {number} count */
const upTo = (count) => [...Array(count).keys()];

/** @param {number} first @param {number} last both included */
const during = (first, last) => `[${new Date(first).toJSON()},${new Date(last + 1).toJSON()})`;

/** @param {Store} store @param {ReturnType<chooser>} pick */
async function fill(store, pick) {
  const stack = () => ["main", ...upTo(pick([0, 1, 2, 3])).map(() => pick(["a", "b", "<é>"]))];
  for (const n of upTo(60)) {
    const labels = {
      version: pick(["1", "2"]),
      tenant: pick(["x", "y", "z"]),
      "k8s.zone": pick(["a1", "b"]),
    };
    const samples = upTo(5).map(() => ({
      stack: stack(),
      count: pick([1, 2, 9]),
      labels: { route: pick(["/a", "/b"]) },
    }));
    const heap = samples.map((sample) => `${sample.stack.join(";")} ${sample.count * 1000}`);
    await store.rows("SELECT profilex.ingest($1, $2, $3, $4, $5, event => $6, unit => $7)", [
      n % 3 ? cpuProfile(samples) : Buffer.from(heap.join("\n")),
      pick(["shop", "bank", "mail"]),
      `i${n % 4}`,
      labels,
      new Date(START + pick(upTo(180)) * 60_000),
      ...(n % 3 ? [null, null] : ["inuse_space", "bytes"]),
    ]);
    if (n === 40) await store.rows("CALL profilex.maintain()");
  }
}

/** The rows of stack_elements or diff, as nodesOf gives them. @param {any[]} rows */
function nodesOfRows(rows, prefix = "") {
  /** @type {string[]} */
  let path = [];
  return rows.flatMap((row) => {
    const name = row.depth === 0 ? "total" : row.code_signature.replace("[other]", "other");
    path = [...path.slice(0, row.depth), name];
    const [total, self] = [row[`${prefix}total`], row[`${prefix}self`]];
    return total > 0 || row.depth === 0 ? [{ path, total, self }] : [];
  });
}

/** @param {{name: string, value: string}[]} pairs */
const objectOf = (pairs) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

/**
 * @typedef {object} Case
 * @property {Store} store
 * @property {ReturnType<connect>} call
 * @property {ReturnType<chooser>} pick
 * @property {{profileTypeID: any, labelSelector: string, start: number, end: number}} request
 * @property {any[]} given the whole selector, the range, the event and the measure
 */

/** @param {Case} _ */
async function checkStacks({ store, call, pick, request, given }) {
  const maxNodes = pick([0, 4, 9]);
  const merged = "profilex.select_profile($1, $2, $3)";
  const rows = await store.rows(
    `SELECT * FROM profilex.stack_elements(${merged}, $3, $4, max_nodes => nullif($5, 0))`,
    [...given, maxNodes],
  );
  const { flamegraph } = await call("SelectMergeStacktraces", { ...request, maxNodes });
  assert.deepEqual(nodesOf(flamegraph), nodesOfRows(rows));
  assert.deepEqual(
    [flamegraph.total, flamegraph.maxSelf],
    [rows[0].total, Math.max(...rows.map(({ self }) => self))],
  );

  const { sample } = await call("SelectMergeProfile", request);
  assert.equal(
    sample.reduce((sum, { value }) => sum + value[0], 0),
    rows[0].total,
  );

  const left = { ...request, start: START, end: START + 3_600_000, maxNodes };
  const changes = await store.rows(
    `SELECT * FROM profilex.diff(profilex.select_profile($1, $6, $3),
    ${merged}, $3, $4, max_nodes => nullif($5, 0))`,
    [...given, maxNodes, during(left.start, left.end)],
  );
  const diff = (await call("Diff", { left, right: request })).flamegraph;
  assert.deepEqual(nodesOf(diff, 0, 2), nodesOfRows(changes, "base_"));
  assert.deepEqual(nodesOf(diff, 1, 2), nodesOfRows(changes));
  assert.deepEqual([diff.leftTicks, diff.rightTicks], [changes[0].base_total, changes[0].total]);
  return rows[0].total;
}

/** Each point is asked of SQL alone. @param {Case} _ */
async function checkSeries({ store, call, pick, request, given }) {
  const step = pick([1200, 1500, 3600]);
  const groupBy = pick([[], ["service_name"], ["version", "route"]]);
  const expected = [];
  for (let timestamp = request.start; timestamp <= request.end; timestamp += step * 1000) {
    const rows = await store.rows(
      `SELECT labels, weight AS value
      FROM profilex.select_series($1, $2, '100 days', $3, $4, group_by => $5)`,
      [given[0], during(timestamp - step * 1000 + 1, timestamp), given[2], given[3], groupBy],
    );
    expected.push(...rows.map((row) => ({ ...row, timestamp })));
  }
  const { series } = await call("SelectSeries", { ...request, step, groupBy });
  const points = series.flatMap((line) =>
    line.points.map((point) => ({ labels: objectOf(line.labels), ...point })),
  );
  assert.deepEqual(new Set(points), new Set(expected));
  const sums = series.map((line) => line.points.reduce((sum, { value }) => sum + value, 0));
  assert.deepEqual(
    sums,
    [...sums].sort((a, b) => b - a),
  );
  const first = await call("SelectSeries", { ...request, step, groupBy, limit: 1 });
  assert.deepEqual(first.series, series.slice(0, 1));
}

/** @param {Case} _ */
async function checkMenus({ store, call, pick, request, given }) {
  const asked = { matchers: [request.labelSelector], start: request.start, end: request.end };
  const rows = await store.rows("SELECT * FROM profilex.select_labels($1, $2)", given.slice(0, 2));
  const name = pick(["service_name", "route", "tenant", "k8s.zone"]);
  assert.deepEqual(
    (await call("LabelValues", { name, ...asked })).names,
    rows.filter(({ key }) => key === name).map(({ value }) => value),
  );
  assert.deepEqual(
    (await call("LabelNames", asked)).names.filter((key) => !key.startsWith("__")),
    [...new Set(rows.map(({ key }) => key))].filter((key) => key !== "k8s.zone"),
  );

  const matchers = [...asked.matchers, `{__profile_type__="${request.profileTypeID}"}`];
  const { labelsSet } = await call("Series", {
    ...asked,
    matchers,
    labelNames: ["service_name", "version"],
  });
  const groups = await store.rows(
    `SELECT labels
    FROM profilex.select_series($1, $2, '100 days', $3, $4, NULL, '{service_name,version}')`,
    given,
  );
  assert.deepEqual(
    new Set(labelsSet.map(({ labels }) => objectOf(labels))),
    new Set(groups.map(({ labels }) => labels)),
  );
}

test("every protocol, token and tenant gets what SQL gives", () =>
  withGateway({ selectors: [LIMIT] }, async (gateway, store) => {
    const pick = chooser(16);
    const authorization = `Bearer ${gateway.limitedToken("user", LIMIT)}`;
    /** @type {[Record<string, string>, string][]} */
    const callers = [
      [{}, ""],
      [{ "x-scope-orgid": "x" }, '{tenant="x"}'],
      [{ authorization }, LIMIT],
      [{ authorization, "x-scope-orgid": "x|y" }, LIMIT.replace("{", '{tenant!="z", ')],
    ];
    let filled = 0;
    await fill(store, pick);
    for (const protocol of protocols)
      for (const [headers, limit] of [...callers, ...callers]) {
        const [profileTypeID, event, measure] = pick(TYPES);
        const start = START + pick([0, 1, 17, 60]) * 60_000;
        const request = {
          profileTypeID,
          labelSelector: pick(SELECTORS),
          start,
          end: start + pick([60, 119, 180]) * 60_000,
        };
        const selector = await store.value("SELECT profilex.selector_and($1, $2)", [
          limit,
          request.labelSelector,
        ]);
        const given = [selector, during(start, request.end), event, measure];
        const one = { store, call: connect(gateway, protocol, headers), pick, request, given };
        if ((await checkStacks(one)) > 0) filled++;
        await checkSeries(one);
        await checkMenus(one);
      }
    assert.ok(filled >= 15, `only ${filled} cases had data`);
  }));

test("every protocol pushes, and tells why it fails", () =>
  withGateway({}, async (gateway, store) => {
    for (const protocol of protocols) {
      const call = connect(gateway, protocol, { "x-scope-orgid": protocol });
      const labels = [{ name: "service_name", value: protocol }];
      await call("Push", {
        series: [{ labels, samples: [{ rawProfile: fixture("go-heap.pb") }] }],
      });
      assert.equal(
        await store.value("SELECT service FROM profilex.profiles WHERE labels->>'tenant' = $1", [
          protocol,
        ]),
        protocol,
      );
      await assert.rejects(
        call("SelectSeries", { profileTypeID: "é%", start: 1, end: 2, step: 1 }),
        /\[invalid_argument\] "é%" is not a profile type/,
      );
      await assert.rejects(
        call("LabelNames", { matchers: ['{a="b"}\0{c="d"}'] }),
        /invalid_argument/,
      );
      const agent = connect(gateway, protocol, { authorization: `Bearer ${gateway.agentToken}` });
      await assert.rejects(agent("GetProfileStats"), /permission_denied/);
    }
  }));

test("real recordings have Pyroscope's types, and each type its kind's weight", () =>
  withGateway({}, async (gateway, store) => {
    const call = connect(gateway);
    const ALLOC = "memory:alloc_space:bytes:space:bytes";
    const TLAB = "OBJECT_ALLOCATION_IN_NEW_TLAB";
    const cpu = { [CPU]: "cpu nanoseconds", [SAMPLES]: "cpu samples" };
    const wall = {
      "wall:wall:nanoseconds:wall:nanoseconds": "wall nanoseconds",
      "wall:samples:count:wall:nanoseconds": "wall samples",
    };
    /** @type {Record<string, Record<string, string>>} by file: each ID's event and measure */
    const files = {
      "go-cpu-labels.pb.gz": cpu,
      "node-agent-wall.pb.gz": wall,
      "go-pulls/heap-1.pb.gz go-pulls/heap-2.pb.gz": {
        [ALLOC]: "alloc weight",
        [HEAP]: "heap weight",
        "memory:alloc_objects:count:space:bytes": "alloc samples",
        "memory:inuse_objects:count:space:bytes": "inuse_objects weight",
      },
      "go-pulls/block-1.pb.gz go-pulls/block-3.pb.gz": {
        "block:delay:nanoseconds:contentions:count": "wait nanoseconds",
        "block:contentions:count:contentions:count": "wait samples",
      },
      "go-pulls/goroutine-1.pb.gz go-pulls/goroutine-2.pb.gz": {
        "goroutine:goroutine:count:goroutine:count": "goroutine weight",
        "goroutines:goroutine:count:goroutine:count": "goroutine weight",
      },
      "ap45-jdk25-cpu-wall-alloc-lock.jfr.gz": {
        ...cpu,
        ...wall,
        [ALLOC]: "alloc weight",
        "memory:alloc_in_new_tlab_bytes:bytes:space:bytes": `${TLAB} weight`,
        "memory:alloc_in_new_tlab_objects:count:space:bytes": `${TLAB} samples`,
        "mutex:delay:nanoseconds:contentions:count": "lock nanoseconds",
        "mutex:delay:nanoseconds:mutex:count": "lock nanoseconds",
        "mutex:contentions:count:mutex:count": "lock samples",
      },
    };
    const range = { start: 1e12, end: 4e12 };
    for (const [names, types] of Object.entries(files)) {
      const labelSelector = `{service_name="${names}"}`;
      for (const name of names.split(" "))
        await store.rows("SELECT profilex.ingest($1, $2)", [fixture(name), names]);
      const listed = await call("LabelValues", {
        name: "__profile_type__",
        matchers: [labelSelector],
      });
      assert.deepEqual(listed.names, Object.keys(types).sort());
      for (const [profileTypeID, meaning] of Object.entries(types)) {
        const request = { profileTypeID, labelSelector, ...range };
        const weight = await store.value(
          "SELECT profilex.weight(profilex.select_profile($1), NULL, $2, $3)",
          [labelSelector, ...meaning.split(" ")],
        );
        const { flamegraph } = await call("SelectMergeStacktraces", request);
        assert.ok(weight > 0, profileTypeID);
        assert.equal(flamegraph.total, weight, profileTypeID);
        const { series } = await call("SelectSeries", { ...request, step: 3e9 });
        // A mean is rounded for each stack, or once for the point.
        assert.ok(
          Math.abs(series[0].points[0].value - weight) <= nodesOf(flamegraph).length,
          profileTypeID,
        );

        // A call site goes by the names that the graph shows.
        const deep = nodesOf(flamegraph)
          .filter(({ path }) => path.length <= 6 && path.at(-1) !== "other")
          .at(-1);
        const callSite = deep.path.slice(1).map((name) => ({ name }));
        const part = await call("SelectMergeStacktraces", {
          ...request,
          stackTraceSelector: { callSite },
        });
        assert.ok(
          Math.abs(part.flamegraph.total - deep.total) <= (names.includes(" ") ? 2 : 0),
          `${profileTypeID} ${deep.path}`,
        );
      }
    }
  }));
