// Cloud Profiler's routes.  test/sql/cloud_profiler.sql has the rules behind them.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  deployment, noteGrants, poll, profiles, send, untilHeld, upload,
} from "./lib/cloud_profiler.js";
import { eventually, Gateway, withGateway } from "./lib/gateway.js";
import { fixture } from "./lib/store.js";

const wall = fixture("node-agent-wall.pb.gz");
const heap = fixture("node-agent-heap.pb.gz");
const asks = "cloud_profiler_asks_total";

/** @param {{json: any}} answer @returns {number} in seconds */
function retryDelay({ json }) {
  const [detail] = json.error.details;
  assert.equal(detail["@type"], "type.googleapis.com/google.rpc.RetryInfo");
  assert.match(detail.retryDelay, /^\d+\.\d{3}s$/);
  return parseFloat(detail.retryDelay);
}

/** @param {{status: number, json: any}} answer @param {number} code @param {string} name */
function assertError({ status, json }, code, name, message = /./) {
  assert.deepEqual([status, json.error?.code, json.error?.status], [code, code, name]);
  assert.match(json.error.message, message);
}

test("a round of polls and uploads, each sent twice, is listed once and page by page", () =>
  withGateway({}, async (gateway, store) => {
    const first = (await poll(gateway, ["WALL", "HEAP"])).json;
    const second = (await poll(gateway, ["WALL", "HEAP"])).json;
    assert.match(first.name, /^projects\/demo-project\/profiles\/[^/]+$/);
    assert.deepEqual(first, { name: first.name, profileType: "WALL", deployment, duration: "10s" });
    assert.deepEqual(second, { name: second.name, profileType: "HEAP", deployment });

    const labels = { instance: "web-1" };
    for (const answer of await Promise.all([1, 2].map(() => upload(gateway, first, wall))))
      assert.deepEqual(answer, { status: 200, json: { ...first, labels } });
    const bytesAlone = { profile_bytes: heap.toString("base64url") };
    for (const path of [second.name, `${second.name}?updateMask=profileBytes`])
      assert.equal((await send(gateway, path, bytesAlone, { method: "PATCH" })).status, 200);
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 2);

    const list = async (query = "") =>
      JSON.parse((await gateway.request(`/v2/${profiles}?pageSize=1${query}`)).text);
    const page = await list();
    assert.deepEqual(page.profiles, [{
      ...second,
      labels: {},
      profileBytes: heap.toString("base64"),
      startTime: "2026-12-25T05:57:08.644999Z",
    }]);
    // The file is stamped 05:57:08.320999, which is its end.
    assert.deepEqual(await list(`&pageToken=${page.nextPageToken}`), {
      profiles: [{
        ...first,
        labels,
        profileBytes: wall.toString("base64"),
        duration: "10.262065s",
        startTime: "2026-12-25T05:56:58.058934Z",
      }],
      skippedProfiles: 0,
    });
  }));

test("an offline upload needs no poll, and a type may be a number", () =>
  withGateway({}, async (gateway, store) => {
    const profileBytes = fixture("go-cpu-labels.pb.gz").toString("base64");
    const message = { profileType: 1, deployment: { target: "cart" }, profileBytes };
    const answer = await send(gateway, `${profiles}:createOffline`, message);
    assert.deepEqual(await send(gateway, `${profiles}:createOffline`, message), answer);
    assert.deepEqual(
      await store.rows(
        "SELECT name, profile_type, service FROM profilex.list_cloud_profiles('demo-project')",
      ),
      [{ name: answer.json.name, profile_type: "CPU", service: "cart" }],
    );
  }));

test("refusals have Google's shape, and only a passing one names a delay", () =>
  withGateway({}, async (gateway, store) => {
    const profileType = ["WALL"];
    /** @type {[unknown, RegExp][]} */
    const polls = [
      [[], /not a JSON object/],
      [{ profileType }, /"deployment" is missing/],
      [{ deployment }, /must offer a profile type/],
      [{ deployment, profileType: "WALL" }, /wrong JSON type/],
      [{ deployment, profileType: [8] }, /name or number/],
      [{ deployment, profileType: [-1] }, /name or number/],
      [{ deployment, profileType: ['"},{'] }, /invalid profile type '"},{'/],
      [{ deployment: { ...deployment, projectId: "another" }, profileType }, /in the path/],
      [{ deployment: { ...deployment, target: "Shop" }, profileType }, /invalid target 'Shop'/],
      [{ deployment: { ...deployment, labels: { zone: 1 } }, profileType }, /object of strings/],
    ];
    for (const [message, reason] of polls) {
      const answer = await send(gateway, profiles, message);
      assertError(answer, 400, "INVALID_ARGUMENT", reason);
      assert.equal(answer.json.error.details, undefined);
    }

    const grant = (await poll(gateway, profileType)).json;
    const cutShort = wall.subarray(0, 900);
    assertError(await upload(gateway, grant, cutShort), 400, "INVALID_ARGUMENT", /gzip/);
    assertError(await upload(gateway, grant, Buffer.alloc(0)), 400, "INVALID_ARGUMENT", /no bytes/);
    assertError(await upload(gateway, { name: `${profiles}/p1` }, wall), 404, "NOT_FOUND");
    assertError(await send(gateway, profiles, "x".repeat(20_000)), 413, "RESOURCE_EXHAUSTED");
    assertError(await send(gateway, profiles, undefined), 403, "PERMISSION_DENIED");
    for (const query of ["pageSize=-1", "pageSize=many", "pageToken=x"]) {
      const { status, text } = await gateway.request(`/v2/${profiles}?${query}`);
      assertError({ status, json: JSON.parse(text) }, 400, "INVALID_ARGUMENT");
    }
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);

    await store.rows("ALTER TABLE profilex.profiles RENAME TO hidden");
    const unavailable = await poll(gateway, profileType);
    assertError(unavailable, 503, "UNAVAILABLE", /no profile store/);
    assert.ok(retryDelay(unavailable) > 0);
  }));

test("a token in the path must be right, gives no more than its role, and is kept nowhere", () =>
  withGateway({ args: ["--log-requests"] }, async (gateway, store) => {
    const { agentToken, userToken } = gateway;
    const grant = (await poll(gateway, ["WALL"])).json;
    const body = JSON.stringify({ ...grant, profileBytes: wall.toString("base64") });
    /** @param {string} token @param {string} method @param {string} path */
    const call = async (token, method, path) => {
      const sent = { method, token: null, body: method === "GET" ? undefined : body };
      const { status, text } = await gateway.request(`/t/${token}/v2/${path}`, sent);
      return { status, json: JSON.parse(text) };
    };
    const routes = [
      ["POST", profiles],
      ["PATCH", grant.name],
      ["POST", `${profiles}:createOffline`],
      ["GET", profiles],
    ];
    for (const token of ["", "wrong", userToken.slice(0, -1), `${userToken}/x`, `x/${userToken}`])
      for (const [method, path] of routes)
        assertError(await call(token, method, path), 403, "PERMISSION_DENIED");
    assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);

    assert.equal((await call(agentToken, "PATCH", grant.name)).status, 200);
    assertError(await call(agentToken, "GET", profiles), 403, "PERMISSION_DENIED");
    assert.equal((await call(userToken, "GET", profiles)).json.profiles.length, 1);
    const tables = await store.value("SELECT schema_to_xml('profilex', true, false, '')");
    const kept = tables + (await gateway.request("/metrics")).text + gateway.log;
    assert.ok(!kept.includes(agentToken) && !kept.includes(userToken.slice(0, -1)));
  }));

test("a hold ends in ABORTED with a delay, and is not logged", () =>
  withGateway({ args: ["--poll-hold", "0.2"] }, async (gateway) => {
    await poll(gateway, ["WALL"]);
    const started = performance.now();
    const answer = await poll(gateway, ["WALL"]);
    assert.ok(performance.now() - started >= 199);
    assertError(answer, 409, "ABORTED");
    assert.ok(retryDelay(answer) > 0);
    assert.doesNotMatch(gateway.log, /warning/);
  }));

test("300 held polls ask the database once and hold no connection, and a stop answers them", () =>
  withGateway({ args: ["--pool-size", "1"] }, async (gateway) => {
    const grant = (await poll(gateway, ["WALL"])).json;
    const held = Array.from({ length: 300 }, () => poll(gateway, ["WALL"]));
    await untilHeld(gateway, 300);
    assert.equal(await gateway.metric(asks), 2);
    assert.equal((await upload(gateway, grant, wall)).status, 200);
    await gateway.stop();
    for (const answer of await Promise.all(held)) {
      assertError(answer, 409, "ABORTED");
      assert.ok(retryDelay(answer) <= 1);
    }
  }));

test("polls whose clients have gone take no grant", () =>
  withGateway({}, async (gateway, store) => {
    await store.rows("SELECT profilex.set_cloud_schedule('shop', '3 seconds')");
    await poll(gateway, ["WALL"]);
    const leaving = new AbortController();
    const { signal } = leaving;
    const gone = [1, 2, 3].map(() => assert.rejects(poll(gateway, ["WALL"], { signal })));
    await untilHeld(gateway, 3);
    const staying = poll(gateway, ["WALL"]);
    await untilHeld(gateway, 4);
    leaving.abort();
    await Promise.all(gone);
    assert.equal((await staying).status, 200);
    assert.equal(await gateway.metric(asks), 3, "the first grant, the wait, and the second grant");
  }));

test("with two gateways and twenty replicas, each type is granted once a period", () =>
  withGateway({}, async (gateway, store) => {
    const other = await new Gateway(store).start();
    /** @type {{name: string, profileType: string}[]} */
    const grants = [];
    try {
      await store.rows("SELECT profilex.set_cloud_schedule('shop', '0.2 seconds')");
      await noteGrants(store);
      const replicas = Array.from({ length: 20 }, (_, i) =>
        poll(i % 2 ? gateway : other, ["WALL", "HEAP"]).then(({ json }) => grants.push(json)),
      );
      await Promise.all(replicas);
    } finally {
      await other.close();
    }
    assert.equal(new Set(grants.map(({ name }) => name)).size, 20);
    assert.deepEqual(
      await store.rows(`
        SELECT profile_type, count(*), min(gap) >= '0.2 seconds' AS are_apart
        FROM grant_gaps GROUP BY 1 ORDER BY 1`),
      ["HEAP", "WALL"].map((type) => ({ profile_type: type, count: 10, are_apart: true })),
    );
  }));

test("of two polls that race for a turn, one gets it", () =>
  withGateway({}, async (gateway, store) => {
    const rival = await store.connect();
    try {
      await rival.query("BEGIN");
      const sql = "SELECT profilex.poll_cloud_profile($1, $2, '{WALL}', $3)";
      await rival.query(sql, Object.values(deployment));
      const loser = poll(gateway, ["WALL", "HEAP"]);
      await eventually("the poll waits", () =>
        store.value(`SELECT count(*) FROM pg_stat_activity
          WHERE wait_event = 'transactionid' AND datname = current_database()`),
      );
      await rival.query("COMMIT");
      assert.equal((await loser).json.profileType, "HEAP");
    } finally {
      await rival.end();
    }
  }));
