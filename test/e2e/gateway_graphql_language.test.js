// /graphql as GraphQL, with graphql-js as the judge, and as an HTTP route.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as js from "graphql";
import { withGateway } from "./lib/gateway.js";
import { instanceId, operations, post, serviceId } from "./lib/graphql.js";

const source = new URL("../../src/gateway/protocols/skywalking/schema.graphql", import.meta.url);
const schema = js.buildSchema(readFileSync(source, "utf8"));

const day = `{start: "2026-01-31", end: "2026-01-31", step: DAY}`;
const list = (/** @type {string} */ request) =>
  `{ queryAsyncProfilerTaskList(request: ${request}) { errorReason } }`;
const find = (/** @type {string} */ name) => `{ findService(serviceName: ${name}) { id } }`;
const analysis = (/** @type {string} */ ids) => `{ queryAsyncProfilerAnalyze(request:
  {taskId: 1, eventType: LOCK, instanceIds: ${ids}}) { tree { type } } }`;

const good = [
  "{version}", "query{version}", "query query { query: version }", "\uFEFF,{,version,}, # end",
  "{ version version a: version __typename }", "query A { version } query B { listLayers }",
  "{ ...F ...F } fragment F on Query { version ...G } fragment G on Query { version }",
  "{ ... { version } ... on Query @skip(if: false) { listLayers } }",
  "{ version @skip(if: true) @include(if: true) }", "mutation { __typename }",
  "{ t: getTimeInfo { timezone } t: getTimeInfo { timezone currentTimestamp } }",
  "{ listServices { id } a: listServices(layer: null) { id } }",
  `{ getAllServices(duration: ${day}, group: "") { id } getAllServices(group: "",
     duration: {step: DAY, end: "2026-01-31", start: "2026-01-31"}) { name } }`,
  "query ($a: Boolean = true) { version @include(if: $a) }",
  "query ($a: String!) { listServices(layer: $a) { id } }",
  "query A($a: String) { ...F } query B($a: String!) { ...F } " +
    "fragment F on Query { listServices(layer: $a) { id } }",
  `query ($a: String!) ${analysis("[$a]")}`, `query ($a: [String!]! = "x") ${analysis("$a")}`,
  `query ($a: Duration = ${day}) ${list("{serviceId: 1, queryDuration: $a}")}`,
  analysis(`"one"`), analysis("[]"), list("{serviceId: -0, limit: 2147483647}"),
  list(`{serviceId: 123456789012345678901234567890, limit: null}`),
  find(`""`), find(`"""a "b" \\""" \\x"""`), find(`"\\u00e9 \\uD83D\\uDE00 \\u{1F600} \\/ é\t"`),
  `{ __type(name: "Step") { fields(includeDeprecated: true) { name } } }`,
  "{ __schema { types { fields { type { fields { name } } } } } }",
  ...Object.values(operations),
];

const bad = [
  "", "# nothing", "{", "{}", "{ version } }", "{ version ; }", "version", "query", "{ a: b: c }",
  "{ .. F }", "{ version() }", "query () { version }", "query ($a) { version }", "{ é }",
  "type T { a: Int }", "{ version } extend type Query { a: Int }", `"text" { version }`,
  ...[`"a`, `"a\nb"`, `"\\x"`, `"\\u12"`, `"\\uD83D"`, `"\\u{110000}"`, `"""a`, "'a'"].map(find),
  ...["01", "1.", ".5", "1e", "1a", "-", "+1", "0x1", "1.0", "1e3", "2147483648", `"1"`, "[1]"]
    .map((limit) => list(`{serviceId: 1, limit: ${limit}}`)),
  "{ nope }", "{ Version }", "{ version { a } }", "{ getTimeInfo }", "mutation { version }",
  "{ getTimeInfo { __schema { description } } }", "mutation { __schema { description } }",
  "{ version } { version }", "{ version } query A { version }",
  "query A { version } mutation A { __typename }",
  "{ ...F }", "{ version } fragment F on Query { version }", "fragment F on Query { version }",
  "{ ...F } fragment F on Query { version } fragment F on Query { version }",
  "{ ...F } fragment F on Query { ...F }", "{ ...on } fragment on on Query { version }",
  "{ ...F } fragment F on Query { ...G } fragment G on Query { ... { ...F } }",
  "{ ...F } fragment F on Nope { a }", "{ ...F } fragment F on Service { id }",
  "{ ... on Step { a } }", "{ ... on Duration { start } }", "{ ... on Mutation { __typename } }",
  "{ a: version a: listLayers }", "{ version: listLayers ...F } fragment F on Query { version }",
  "{ getTimeInfo { a: timezone } getTimeInfo { a: currentTimestamp } }",
  "{ a: version @skip(if: true) a: __typename }",
  `{ listServices(layer: "a") { id } listServices(layer: "b") { id } }`,
  "{ listServices(layer: null) { id } listServices { id } }",
  "{ version(a: 1) }", "{ findService { id } }", find(`"a", serviceName: "a"`),
  ...["null", "1", "true", "A", `["a"]`, "{}"].map(find), analysis("[null]"), analysis(`[["a"]]`),
  ...["{}", "1", "[{serviceId: 1}]", "{serviceId: 1.5}", "{serviceId: 1, a: 1}",
    "{serviceId: 1, serviceId: 1}", `{serviceId: 1, queryDuration: {start: "", end: ""}}`,
    `{serviceId: 1, queryDuration: {start: "", end: "", step: "DAY"}}`,
    `{serviceId: 1, queryDuration: {start: "", end: "", step: day}}`].map(list),
  "{ version @nope }", "{ version @skip }", "{ version @skip(if: 1) }", "{ version @deprecated }",
  "{ version @skip(if: true) @skip(if: true) }", "query @skip(if: true) { version }",
  "{ ...F } fragment F on Query @skip(if: true) { version }",
  `query ($a: String! @skip(if: true)) ${find("$a")}`, find("$a"), "query ($a: Int) { version }",
  ...["String", "String = null", "ID!", "[String!]!", "Nope!", "Float!", "Service!", "String! = 1",
    "String!, $a: String!", "String! = $a", "String!!", "[String!"]
    .map((type) => `query ($a: ${type}) ${find("$a")}`),
  `query ($a: [String]!) ${analysis("$a")}`, `query ($a: String!) ${analysis("$a")}`,
  `query ($a: String) ${analysis("[$a]")}`,
  "query A($a: String) { ...F } query B { ...F } " +
    "fragment F on Query { listServices(layer: $a) { id } }",
  "{ __schema { types { fields { type { fields { type { fields { name } } } } } } } }",
];

/** @param {string} query */
function isValidToGraphqlJs(query) {
  try {
    return js.validate(schema, js.parse(query)).length === 0;
  } catch (error) {
    if (error instanceof js.GraphQLError) return false;
    throw error;
  }
}

/**
 * The choice of an operation follows validation, so this runs nothing and needs no variables.
 * @param {import("./lib/gateway.js").Gateway} gateway @param {string} query
 */
async function isValidToGateway(gateway, query) {
  const { status, errors } = await post(gateway, { query, operationName: "absent" });
  assert.equal(status, 200);
  if (errors[0].message === `Unknown operation "absent".`) return true;
  assert.ok(errors[0].locations[0].column >= 1, query);
  return false;
}

/** @param {import("./lib/gateway.js").Gateway} gateway */
async function clientSchema(gateway) {
  const query = js.getIntrospectionQuery({
    specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true,
    inputValueDeprecation: true, oneOf: true,
  });
  return js.buildClientSchema((await post(gateway, { query })).data);
}

test("introspection gives the schema that graphql-js reads from the file", () =>
  withGateway({}, async (gateway) => {
    const client = await clientSchema(gateway);
    assert.deepEqual(js.validateSchema(client), []);
    assert.equal(js.printSchema(js.lexicographicSortSchema(client)),
      js.printSchema(js.lexicographicSortSchema(schema)));
  }));

if (process.env.CORPUS) {
  test("introspection has all of SkyWalking's async-profiler.graphqls, unchanged", () =>
    withGateway({}, async (gateway) => {
      const file = readFileSync(`${process.env.CORPUS}/../seeds/skywalking-graphql.txt`, "utf8");
      const client = await clientSchema(gateway);
      const outside = ["Long", "Duration", "Step"].map((name) =>
        js.printType(js.assertNamedType(client.getType(name))));
      const theirs = js.buildSchema(
        `${file.slice(file.indexOf("#"))}\ntype Query type Mutation ${outside.join("\n")}`);
      // graphql-js gives a schema the built-in directives of a later specification.
      assert.deepEqual(js.findBreakingChanges(theirs, client)
        .filter(({ type }) => !type.startsWith("DIRECTIVE_")), []);
      assert.deepEqual(js.findDangerousChanges(theirs, client), []);
      assert.ok(js.findBreakingChanges(client, theirs).every(({ type, description }) =>
        type === "TYPE_REMOVED" || /^(Query\.|Standard scalar)/.test(description)));
    }));
}

test("graphql-js agrees on which queries are valid", () =>
  withGateway({}, async (gateway) => {
    for (const query of [...good, ...bad]) {
      assert.equal(isValidToGraphqlJs(query), good.includes(query), `graphql-js: ${query}`);
      assert.equal(await isValidToGateway(gateway, query), good.includes(query), query);
    }
  }));

test("graphql-js agrees on good queries with a token dropped, doubled or replaced", () =>
  withGateway({}, async (gateway) => {
    const tokensOf = (/** @type {string} */ query) => query.match(/"[^"]*"|\.\.\.|\w+|\S/g) ?? [];
    const pool = good.flatMap(tokensOf);
    let seed = 1;
    const below = (/** @type {number} */ bound) => (seed = (seed * 48271) % 2147483647) % bound;
    let validCount = 0;
    for (let round = 0; round < 1000; round++) {
      /** @type {string[]} */
      const tokens = tokensOf(good[round % good.length]);
      const at = below(tokens.length);
      tokens.splice(at, 1, ...[[], [tokens[at], tokens[at]], [pool[below(pool.length)]]][below(3)]);
      const query = tokens.join(" ");
      const isValid = isValidToGraphqlJs(query);
      assert.equal(await isValidToGateway(gateway, query), isValid, query);
      validCount += Number(isValid);
    }
    assert.ok(validCount > 50);
  }));

const creation = {
  query: operations.create,
  variables: {
    condition: {
      serviceId: serviceId("a"), serviceInstanceIds: [instanceId("a", "b")], duration: 1,
      events: ["CPU"],
    },
  },
};

test("a GET runs queries, and never a mutation", () =>
  withGateway({}, async (gateway, store) => {
    const get = (/** @type {Record<string, string>} */ search) =>
      gateway.request(`/graphql?${new URLSearchParams(search)}`);
    const layers = await get({
      query: "query A { version } query B($b: Boolean!) { listLayers @include(if: $b) }",
      operationName: "B", variables: `{"b": true}`,
    });
    assert.equal(layers.text, `{"data":{"listLayers":["GENERAL"]}}`);
    const refused = await get({ ...creation, variables: JSON.stringify(creation.variables) });
    assert.deepEqual([refused.status, refused.headers.allow], [405, "POST"]);
    assert.equal(await store.value("SELECT count(*) FROM profilex.tasks"), 0);
  }));

test("only a user's token is let in, and only JSON from the gateway's own origin", () =>
  withGateway({}, async (gateway, store) => {
    /** @type {[import("./lib/gateway.js").Call, number][]} */
    const cases = [
      [{ token: null }, 401], [{ token: "wrong" }, 401], [{ token: gateway.agentToken }, 403],
      [{ headers: { origin: "http://elsewhere.example" } }, 403],
      [{ headers: { "content-type": "text/plain" } }, 415],
      [{ body: "{" }, 400], [{ body: "[]" }, 400], [{ body: "{}" }, 400],
      [{ body: `{"query": 1}` }, 400], [{ body: `{"query": "{version}", "variables": []}` }, 400],
      [{ body: " ".repeat(3 << 20) }, 413],
    ];
    for (const [call, expected] of cases) {
      const { status, data, errors } = await post(gateway, creation, call);
      assert.deepEqual([status, data, typeof errors[0].message], [expected, undefined, "string"]);
    }
    for (const [token, expected] of /** @type {const} */ ([[null, 401], [gateway.agentToken, 403]]))
      assert.equal((await gateway.request("/graphql?query={version}", { token })).status, expected);
    assert.equal(await store.value("SELECT count(*) FROM profilex.tasks"), 0);
    assert.equal((await post(gateway, creation)).data.result.code, "SUCCESS");
  }));

test("a refused field leaves the others, and a missing store fails the request", () =>
  withGateway({}, async (gateway, store) => {
    await store.rows("SELECT profilex.register_instance('a', 'b')");
    await store.rows("ALTER FUNCTION profilex.list_instances RENAME TO original");
    await store.rows(`CREATE FUNCTION profilex.list_instances(text)
      RETURNS SETOF profilex.instance_row LANGUAGE plpgsql
      AS 'BEGIN RAISE insufficient_privilege USING MESSAGE = ''not for you''; END'`);
    const query = `{ i: getInstance(instanceId: "") { id }
      findService(serviceName: "a") { name } }`;
    assert.deepEqual(await post(gateway, { query }), {
      status: 200,
      data: { i: null, findService: { name: "a" } },
      errors: [{ message: "not for you", locations: [{ line: 1, column: 3 }], path: ["i"] }],
    });
    await store.rows("ALTER TABLE profilex.profiles RENAME TO hidden");
    const { status, errors } = await post(gateway, { query: "{ checkHealth { score } }" });
    assert.equal(status, 503);
    assert.match(errors[0].message, /no profile store/);
  }));

test("the root fields of a query share one time limit", () =>
  withGateway({ args: ["--statement-timeout", "3"] }, async (gateway, store) => {
    await store.rows(`CREATE SEQUENCE calls;
      CREATE OR REPLACE FUNCTION profilex.list_services() RETURNS TABLE (service text)
      LANGUAGE sql AS $$ SELECT nextval('public.calls')::text FROM pg_sleep(0.9)
        WHERE current_setting('application_name') <> 'profilex-maintenance' $$`);
    const fields = Array.from({ length: 20 }, (_, i) => `a${i}: listServices { name }`);
    assert.deepEqual(await post(gateway, { query: `{ ${fields} }` }),
      { status: 504, errors: [{ message: "the query's fields together take too long" }] });
    assert.ok(await store.value("SELECT last_value <= 4 FROM calls"));
  }));
