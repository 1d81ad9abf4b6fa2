// What a program may rely on, as lines of one fact each.  An addition that breaks no program
// changes no line.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import grpc from "@grpc/grpc-js";
import * as graphql from "graphql";
import { program, withGateway } from "./gateway.js";
import { post } from "./graphql.js";
import { psql, root } from "./releases.js";
import { routes } from "./routes.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Store } from "./store.js" */

/** The views of a coordinator and a shard are made directly, as real ones need PL/Proxy. */
export function listSql(/** @type {Store} */ store) {
  const script = `LOAD 'profilex'; SET search_path = profilex;
    SELECT _profilex.define_shards_view(ARRAY[jsonb '{"dbname": "shard"}']),
      _profilex.take_place(0, 1) \\gset
    \\i test/releases/surface.sql`;
  return psql(store, script).trimEnd().split("\n");
}

/** @param {string} name @param {string} path @param {string[]} words @returns {string[]} */
function listCommand(name, path, ...words) {
  const help = execFileSync(path, [...words, "--help"], { encoding: "utf8" });
  const prefix = ["command", name, ...words].join(" ");
  const options = help.matchAll(/^ +(?:(-.), )?(--[a-z-]+)([ =][A-Z])?/gm);
  const commands = help.match(/^Commands:\n(.*?)\n\n/ms)?.[1].match(/(?<=^ {2})\S+/gm) ?? [];
  return [
    prefix,
    ...[...options].flatMap(([, letter, long, value]) => [
      `${prefix} ${long}${value ? " VALUE" : ""}`,
      ...(letter ? [`${prefix} ${letter} is ${long}`] : []),
    ]),
    ...commands.flatMap((command) => listCommand(name, path, command)),
  ];
}

/** Those that the gateway names once they are called.  Another test checks their roles. */
async function listRoutes(/** @type {Gateway} */ gateway) {
  for (const { route, path, body, headers } of routes) {
    const [method, pattern] = route.split(" ");
    await gateway.request(path ?? pattern, { method, body, headers });
  }
  const { text } = await gateway.request("/metrics");
  const served = routes.filter(({ route }) => text.includes(`route="${route}"`));
  return served.map(({ route, role }) => `http ${route} for ${role}`);
}

/** The paths in the program that it serves: with no token, any other is UNIMPLEMENTED. */
async function listMethods(/** @type {Gateway} */ gateway) {
  const file = execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();
  const paths = new Set(readFileSync(file, "latin1").match(/(?<=\0)\/[\w.]+\/\w+(?=\0)/g));
  const client = new grpc.Client(`127.0.0.1:${gateway.ports.grpc}`,
    grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const lines = [];
  for (const path of paths) {
    const code = await new Promise((resolve) => client.makeUnaryRequest(
      path, () => Buffer.alloc(0), () => null, null, (error) => resolve(error?.code)));
    if (code === grpc.status.PERMISSION_DENIED || code === undefined) lines.push(`grpc ${path}`);
    else assert.equal(code, grpc.status.UNIMPLEMENTED, path);
  }
  client.close();
  return lines;
}

/**
 * @param {string} owner
 * @param {readonly (graphql.GraphQLArgument | graphql.GraphQLInputField)[]} inputs
 */
function listInputs(owner, inputs) {
  const required = inputs.filter(graphql.isRequiredArgument).map(({ name }) => name);
  return [
    `${owner} requires (${required.sort().join(", ")})`,
    ...inputs.map(({ name, type, defaultValue }) => `${owner} takes ${name}: ${type}`
      + (defaultValue === undefined ? "" : ` = ${JSON.stringify(defaultValue)}`)),
  ];
}

/** @param {graphql.GraphQLNamedType} type */
function listType(type) {
  if (graphql.isEnumType(type)) return type.getValues().map(({ name }) => `${type} has ${name}`);
  if (graphql.isInputObjectType(type))
    return listInputs(`${type}`, Object.values(type.getFields()));
  if (!graphql.isObjectType(type)) return [`${type}`];
  return Object.values(type.getFields()).flatMap(({ name, type: result, args }) =>
    [`${type}.${name}: ${result}`, ...listInputs(`${type}.${name}`, args)]);
}

/** @param {Gateway} gateway */
async function listSchema(gateway) {
  const { data } = await post(gateway, { query: graphql.getIntrospectionQuery() });
  return Object.values(graphql.buildClientSchema(data).getTypeMap())
    .filter((type) => !graphql.isIntrospectionType(type))
    .flatMap(listType)
    .map((line) => `graphql ${line}`);
}

/** A metric is shown only once it has a value, so the source has to name the rarer ones. */
async function listMetrics(/** @type {Gateway} */ gateway) {
  const folder = join(root, "src/gateway");
  const source = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".c"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
  const defined = source.matchAll(/px_metric \w+ = \{\s*"(\w+)",\s*"(\w+)"/g);
  const shown = (await gateway.request("/metrics")).text.matchAll(/^(\w+)\{(.*)\}/gm);
  return [
    ...[...defined].map(([, name, type]) => `metric ${name} is a ${type}`),
    ...[...shown].flatMap(([, name, labels]) =>
      [...labels.matchAll(/(\w+)="/g)].map(([, label]) => `metric ${name} has label ${label}`)),
  ];
}

export async function listSurface() {
  const lines = await withGateway({}, async (gateway, store) => [
    ...listCommand("profilex", "profilex"),
    ...listCommand("profilex-gateway", program),
    ...(await listRoutes(gateway)),
    ...(await listMethods(gateway)),
    ...(await listSchema(gateway)),
    ...(await listMetrics(gateway)),
    ...listSql(store),
  ]);
  return [...new Set(lines)].sort();
}
