// A token's selector, and a reader's tenant, hold on every route.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Agent, COLLECT, header, KEEP_ALIVE, pieces, POLL, PROPERTIES } from "./lib/agent.js";
import { methods, Studio } from "./lib/android.js";
import { deployment, profiles } from "./lib/cloud_profiler.js";
import { program, withGateway } from "./lib/gateway.js";
import { finishedTask, instanceId, operations, post, serviceId } from "./lib/graphql.js";
import { message } from "./lib/protobuf.js";
import { cpuProfile, form, ingestPath, PUSH, pushRequest } from "./lib/pyroscope.js";
import { contents, expect, routes, statusOf } from "./lib/routes.js";
import { fixture } from "./lib/store.js";

/** @import { Call, Gateway } from "./lib/gateway.js" */
/** @import { Store } from "./lib/store.js" */

const SHOP = '{service_name=~"sh.p"}';
const BANK = '{service_name="bank"}';
const CANARY = '{service_name="shop", stage="canary"}';
const TENANT = '{tenant="a"}';
const PUBLIC = '{route!="/admin"}';
const selectors = [SHOP, BANK, CANARY, TENANT];
const guarded = routes.filter(({ role, limit }) => role !== "anyone" && limit !== "no data");
const jfr = fixture("ap45-jdk25-cpu-wall-alloc-lock.jfr.gz");

/** Shop's data, of every sort that a route shows. @param {Store} store */
async function fill(store) {
  await store.rows(`SELECT profilex.ingest('secret 7', 'shop', 'secret', '{"tenant": "secret"}',
    event => 'cpu', period_ns => 10000000, keep_original => true)`);
  await store.rows("SELECT profilex.ingest_cloud_profile('demo-project', 'shop', 'HEAP', $1)", [
    fixture("go-heap.pb"),
  ]);
  await store.rows("SELECT profilex.ingest($1, 'shop')", [
    cpuProfile([{ stack: ["secret"], count: 1, labels: { span_id: "1".repeat(16) } }]),
  ]);
  await store.rows(`
    WITH c AS (INSERT INTO profilex.comparisons VALUES ('shop', 'version', '1', 'secret', 'cpu',
      'regression', now(), '', '[2020-01-01,2020-01-02]', '[2020-01-02,2020-01-03]', 9, 9))
    INSERT INTO profilex.findings
    VALUES ('shop', 'version', '1', 'secret', 'cpu', 'f', 0.1, 0.2, 1, 2, 0, 'samples', '',
      '[2020-01-02,2020-01-03]', 1)`);
  return finishedTask(store, "shop", { secret: jfr });
}

test("every route serves a token within its selector", () =>
  withGateway({ selectors }, async (gateway, store) => {
    await fill(store);
    for (const row of guarded) {
      const role = row.role === "user" ? "user" : "agent";
      const ask = (/** @type {string} */ token) => expect(gateway, row, { token });
      const answer = await ask(gateway.limitedToken(role, SHOP));
      if (row.limit && !row.route.startsWith("DELETE"))
        assert.equal(answer.text, (await ask(gateway.userToken)).text);
      if (row.limit) assert.match(answer.text, row.shows ?? /shop/, row.route);
    }
  }));

test("outside a token's selector or a reader's tenant, no route shows or changes anything", () =>
  withGateway({ selectors }, async (gateway, store) => {
    await fill(store);
    const before = await contents(store);
    for (const row of guarded) {
      const [method, path] = row.route.split(" ");
      /** @type {Call[]} */
      const outsiders = [BANK, CANARY, TENANT].map((limit) => ({
        token: gateway.limitedToken(row.role === "user" ? "user" : "agent", limit),
      }));
      if (row.role === "user" && path !== "/api/upload")
        outsiders.push(
          { headers: { "x-scope-orgid": "a" } },
          { headers: { "x-scope-orgid": ".*|b" } },
        );
      for (const call of outsiders) {
        const sent = {
          method,
          body: row.body,
          ...call,
          headers: { ...row.headers, ...call.headers },
        };
        const answer = await gateway.request(row.path ?? path, sent);
        const [status, text] = [statusOf(row, answer), answer.text];
        const what = `${row.route} ${JSON.stringify(call)}: ${text}`;
        if (text.includes("the caller is limited to")) assert.ok(status === 403 || row.limit, what);
        else assert.ok(row.limit && status === 200 && !(row.shows ?? /shop/).test(text), what);
      }
    }
    assert.equal(await contents(store), before);
  }));

test("an upload is judged by its service, instance, labels and tenant", () =>
  withGateway({ selectors }, async (gateway, store) => {
    /** @param {string} limit @param {string} path @param {Call} call */
    const send = async (limit, path, call) =>
      (await gateway.request(path, { token: gateway.limitedToken("agent", limit), ...call }))
        .status;
    /** @param {string} limit @param {string} name @param {Record<string, string>} [headers] */
    const ingest = (limit, name, headers) =>
      send(limit, ingestPath({ name }), { body: "a 1", headers });

    assert.equal(await ingest(CANARY, "shop{stage=canary}"), 200);
    assert.equal(await ingest(CANARY, "shop{stage=live}"), 403);
    assert.equal(await ingest(CANARY, "shop{stage=canary,service_name=bank}"), 403);
    assert.equal(await ingest(TENANT, "bank", { "x-scope-orgid": "a" }), 200);
    assert.equal(await ingest(TENANT, "bank{tenant=a}", { "x-scope-orgid": "b" }), 403);
    const series = ["shop", "bank"].map((service_name) => ({
      labels: { service_name },
      profiles: [fixture("go-heap.pb")],
    }));
    assert.equal(await send(SHOP, PUSH, pushRequest(series)), 403);
    assert.deepEqual(await store.rows("SELECT service, labels FROM profilex.profiles ORDER BY 1"), [
      { service: "bank", labels: { tenant: "a" } },
      { service: "shop", labels: { stage: "canary" } },
    ]);

    const body = JSON.stringify({ deployment, profileType: ["CPU"] });
    /** @param {string} limit */
    const poll = async (limit) =>
      (
        await gateway.request(`/t/${gateway.limitedToken("agent", limit)}/v2/${profiles}`, {
          body,
          token: null,
        })
      ).status;
    assert.deepEqual([await poll(BANK), await poll(SHOP)], [403, 200]);
  }));

test("a limit holds for the labels of single samples, in uploads, menus and originals", () =>
  withGateway({ selectors: [PUBLIC] }, async (gateway, store) => {
    const open = { stack: ["a"], count: 1, labels: { route: "/", user: "guest" } };
    const closed = { stack: ["b"], count: 1, labels: { route: "/admin", user: "secret" } };
    const [within, mixed] = [cpuProfile([open]), cpuProfile([open, closed])];
    /** @param {Buffer} body */
    const uploads = async (body) => {
      const token = gateway.limitedToken("agent", PUBLIC);
      const push = pushRequest([{ labels: { service_name: "shop" }, profiles: [body] }]);
      const answers = [
        await gateway.request("/ingest?name=shop&format=pprof", { token, body }),
        await gateway.request(PUSH, { token, ...push }),
        await gateway.request("/api/upload?service=shop", {
          token: gateway.limitedToken("user", PUBLIC),
          body,
        }),
      ];
      return answers.map(({ status }) => status);
    };
    assert.deepEqual(await uploads(mixed), [403, 403, 403]);
    assert.deepEqual(await store.rows("TABLE profilex.profiles"), []);
    assert.deepEqual(await uploads(within), [200, 200, 200]);

    /** @param {string} path */
    const read = (path) => gateway.request(path, { token: gateway.limitedToken("user", PUBLIC) });
    const originals = [];
    for (const file of [within, mixed]) {
      const id = await store.value("SELECT profilex.ingest($1, 'shop', keep_original => true)", [
        file,
      ]);
      originals.push((await read(`/api/recording/original?id=${id}`)).status);
    }
    assert.deepEqual(originals, [200, 404]);
    await store.rows("CALL profilex.maintain()");
    assert.deepEqual(JSON.parse((await read("/api/values?key=user")).text), [{ value: "guest" }]);
  }));

test("every field of GraphQL keeps to the selector", () =>
  withGateway({ selectors }, async (gateway, store) => {
    const taskId = await fill(store);
    await store.rows("SELECT profilex.register_instance('shop', 'secret')");
    const [id, instance] = [serviceId("shop"), instanceId("shop", "secret")];
    const always = 'duration: {start: "2000-01-01", end: "2100-01-01", step: DAY}';
    const task = { serviceId: id, serviceInstanceIds: [instance], duration: 1, events: ["CPU"] };
    const analysis = { taskId, instanceIds: [instance], eventType: "EXECUTION_SAMPLE" };
    const questions = [
      { query: operations.list, variables: { condition: { serviceId: id } } },
      { query: operations.progress, variables: { taskId } },
      { query: operations.analyze, variables: { condition: analysis } },
      { query: '{findService(serviceName: "shop") {name}}' },
      { query: `{getService(serviceId: "${id}") {name}}` },
      { query: `{listInstances(serviceId: "${id}", ${always}) {name}}` },
      { query: `{getInstance(instanceId: "${instance}") {name}}` },
      { query: operations.create, variables: { condition: task } },
    ];
    const before = await contents(store);
    for (const limit of [BANK, CANARY])
      for (const question of questions) {
        const { data } = await post(gateway, question, {
          token: gateway.limitedToken("user", limit),
        });
        assert.deepEqual(Object.values(data ?? {}).filter(Boolean), [], question.query);
      }
    assert.equal(await contents(store), before);
    for (const question of [
      ...questions,
      { query: "{getTimeInfo {timezone} checkHealth {score}}" },
    ]) {
      const { data, errors } = await post(gateway, question, {
        token: gateway.limitedToken("user", SHOP),
      });
      assert.equal(errors, undefined);
      assert.ok(Object.values(data).every(Boolean), question.query);
    }
  }));

test("SkyWalking's agents keep to the selector, and Android's service refuses any", () =>
  withGateway({ selectors }, async (gateway, store) => {
    const taskId = await store.value(
      "SELECT task_id FROM profilex.create_task('shop', '{i}', 60, '{CPU}')",
    );
    const sender = message({ 1: "shop", 2: "i" });
    /** @param {string} limit */
    const outcomes = async (limit) => {
      const agent = new Agent(gateway, {
        metadata: { authentication: gateway.limitedToken("agent", limit) },
      });
      const ends = [];
      for (const path of [PROPERTIES, KEEP_ALIVE, POLL]) ends.push(await agent.call(path, sender));
      ends.push(await agent.call(COLLECT, header(taskId, "i", jfr.length, "shop"), ...pieces(jfr)));
      agent.client.close();
      return ends;
    };
    const before = await contents(store);
    for (const limit of [BANK, CANARY])
      for (const { details } of await outcomes(limit)) assert.match(details, /is limited to/);
    const studio = new Studio(gateway, gateway.limitedToken("user", SHOP));
    for (const name in methods)
      await assert.rejects(studio.call(name, {}), /PERMISSION_DENIED.*limited/);
    assert.equal(await contents(store), before);
    for (const { code } of await outcomes(SHOP)) assert.equal(code, "OK");
    assert.equal(await store.value("SELECT task_id FROM profilex.profiles"), taskId);
  }));

test("a doubtful selector stops the start, and a file as editors save it does not", () =>
  withGateway({ tokens: [] }, async (gateway) => {
    const file = join(gateway.folder, "tokens");
    /** It gets no further than the port, which is taken. @param {string} text */
    const start = (text) => {
      writeFileSync(file, text);
      const args = ["--user-token-file", file, "--grpc", "off", "--http", `${gateway.ports.http}`];
      return spawnSync(program, args, { encoding: "utf8", timeout: 30_000 }).stderr;
    };
    assert.match(start('t0ken {a="b"'), /is not a selector/);
    assert.match(start('t0ken {a=~"\\\\pL"}'), /is not a selector/);
    assert.match(start('t0ken{a="b"}'), /does not follow a token/);
    assert.match(start('t0ken\n{a="b"}'), /does not follow a token/);
    assert.match(start('t0ken {a="b"}\nt0ken'), /different selectors/);
    assert.match(
      start('\ufeff# the shop\r\n\r\nt0ken\t{ a = "b", }\r\n'),
      /could not (serve|listen)/,
    );
  }));

test("an upload keeps the name of its file, and the page's its tenant", () =>
  withGateway({}, async (gateway, store) => {
    await gateway.request("/ingest?name=a", await form({ profile: fixture("go-heap.pb") }));
    await gateway.request("/ingest?name=b&file_name=b%C3%A9.txt", { body: "a 1" });
    await gateway.request("/api/upload?service=c&file_name=c.txt", {
      body: "a 1",
      headers: { "x-scope-orgid": "t" },
    });
    assert.deepEqual(
      await store.rows(
        "SELECT file_name, labels FROM profilex.select_recordings('') ORDER BY service",
      ),
      [
        { file_name: "profile.bin", labels: {} },
        { file_name: "bé.txt", labels: {} },
        { file_name: "c.txt", labels: { tenant: "t" } },
      ],
    );
  }));
