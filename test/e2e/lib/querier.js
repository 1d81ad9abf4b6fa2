// Connect's own client, for Pyroscope's query API.  The schema is written again here, so that a
// mistake in the gateway's is not repeated.

import assert from "node:assert/strict";
import { MethodKind, proto3, ScalarType } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import * as node from "@connectrpc/connect-node";

/** @import { Gateway } from "./gateway.js" */

export const CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";
export const SAMPLES = "process_cpu:samples:count:cpu:nanoseconds";
export const QUERIER = "/querier.v1.QuerierService/";

const RANGE = "1 profile_typeID, 2 label_selector, 3 start int64, 4 end int64";

/** Each field has a number, a name after * if it is repeated, and a type unless it is a string. */
const schema = {
  Empty: "",
  Label: "1 name, 2 value",
  Labels: "1 *labels Label",
  Names: "1 *names",
  Type: "1 ID, 2 name, 4 sample_type, 5 sample_unit, 6 period_type, 7 period_unit",
  Point: "1 value double, 2 timestamp int64",
  Line: "1 *labels Label, 2 *points Point",
  Level: "1 *values int64",
  Graph: `1 *names, 2 *levels Level, 3 total int64, 4 max_self int64, 5 leftTicks int64,
    6 rightTicks int64`,
  Frame: "1 name",
  Pgo: "1 keep_locations uint32, 2 aggregate_callees bool",
  Site: "1 *call_site Frame, 2 go_pgo Pgo",
  Stacks: `${RANGE}, 5 max_nodes int64, 6 format int32, 7 stack_trace_selector Site,
    8 *profile_id_selector, 10 *trace_id_selector, 11 *span_selector`,
  Sample: "1 *location_id uint64, 2 *value int64",
  Pprof: "2 *sample Sample, 6 *string_table",
  Wrapped: "1 profile Pprof",
  Merged: "1 flamegraph Graph, 2 tree bytes, 5 pprof Wrapped",
  Upload: "1 raw_profile bytes",
  Uploads: "1 *labels Label, 2 *samples Upload",
};

/** The request and the response of each method. */
const querier = {
  ProfileTypes: ["1 start int64, 2 end int64", "1 *profile_types Type"],
  LabelNames: ["1 *matchers, 2 start int64, 3 end int64", schema.Names],
  LabelValues: ["1 name, 2 *matchers, 3 start int64, 4 end int64", schema.Names],
  Series: ["1 *matchers, 2 *label_names, 3 start int64, 4 end int64", "2 *labels_set Labels"],
  SelectSeries: [
    `${RANGE}, 5 *group_by, 6 step double, 7 aggregation int32, 9 limit int64`,
    "1 *series Line",
  ],
  SelectMergeStacktraces: [schema.Stacks, schema.Merged],
  SelectMergeSpanProfile: [
    "1 profile_typeID, 2 label_selector, 3 *span_selector, 4 start int64, 5 end int64",
    schema.Merged,
  ],
  SelectMergeProfile: [`${RANGE}, 6 stack_trace_selector Site, 8 *trace_id_selector`, schema.Pprof],
  Diff: ["1 left Stacks, 2 right Stacks", schema.Merged],
  GetProfileStats: [
    "",
    "1 data_ingested bool, 2 oldest_profile_time int64, 3 newest_profile_time int64",
  ],
};

/** @param {string} fields @returns {any} */
function messageType(fields) {
  return proto3.makeMessageType(
    "Message",
    fields
      .split(",")
      .filter(Boolean)
      .map((text) => {
        const [number, name, type = "string"] = text.trim().split(" ");
        const nested = /** @type {Record<string, string>} */ (schema)[type];
        const scalar = /** @type {any} */ (ScalarType)[type.toUpperCase()];
        return /** @type {any} */ ({
          no: Number(number),
          name: name.replace("*", ""),
          repeated: name.startsWith("*"),
          ...(nested ? { kind: "message", T: messageType(nested) } : { kind: "scalar", T: scalar }),
        });
      }),
  );
}

/** @param {string} typeName @param {Record<string, string[]>} methods @returns {any} */
const service = (typeName, methods) => ({
  typeName,
  methods: Object.fromEntries(
    Object.entries(methods).map(([name, [input, output]]) => [
      name,
      { name, I: messageType(input), O: messageType(output), kind: MethodKind.Unary },
    ]),
  ),
});

const services = [
  service("querier.v1.QuerierService", querier),
  service("push.v1.PusherService", { Push: ["1 *series Uploads", ""] }),
];

export const protocols = ["connect", "connect+json", "grpc", "grpc-web", "grpc-web+json"];

/** With numbers in place of bigints. @param {any} value @returns {any} */
function plain(value) {
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member)]));
}

/**
 * Returns a function that calls a method by its name.
 * @param {Gateway} gateway @param {string} protocol @param {Record<string, string>} [more] headers
 * @returns {(method: string, request?: object) => Promise<any>}
 */
export function connect(gateway, protocol = "connect", more = {}) {
  const useBinaryFormat = !protocol.endsWith("json");
  const create = protocol.startsWith("connect")
    ? node.createConnectTransport
    : node.createGrpcWebTransport;
  const transport =
    protocol === "grpc"
      ? node.createGrpcTransport({
          baseUrl: `http://127.0.0.1:${gateway.ports.grpc}`,
          httpVersion: "2",
          idleConnectionTimeoutMs: 500,
        })
      : create({ baseUrl: gateway.url, httpVersion: "1.1", useBinaryFormat });
  const client = Object.assign({}, ...services.map((one) => createClient(one, transport)));
  const headers = { authorization: `Bearer ${gateway.userToken}`, ...more };
  return async (method, request = {}) => plain(await client[method](request, { headers }));
}

/**
 * One side's nodes in depth-first order.  As in Grafana, a parent is the node whose span holds it.
 * @param {{names: string[], levels: {values: number[]}[]}} graph
 * @returns {{path: string[], total: number, self: number}[]}
 */
export function nodesOf({ names, levels }, side = 0, sides = 1) {
  const width = 3 * sides + 1;
  /** @type {{path: string[], total: number, self: number, start: number, children: any[]}[][]} */
  const rows = [];
  for (const { values } of levels) {
    const row = [];
    for (let at = 0, end = 0; at < values.length; at += width) {
      const [gap, total, self] = values.slice(at + 3 * side);
      const start = end + gap;
      end = start + total;
      assert.ok(gap >= 0 && (total > 0 || sides > 1 || rows.length === 0));
      if (total === 0 && rows.length > 0) continue;
      const parent = rows
        .at(-1)
        ?.find((up) => up.start <= start && start + total <= up.start + up.total);
      assert.ok(parent || rows.length === 0, "a node lies under no parent");
      const path = [...(parent?.path ?? []), names[values[at + width - 1]]];
      row.push({ path, total, self, start, children: [] });
      parent?.children.push(row.at(-1));
    }
    rows.push(row);
  }
  /** @param {any} from @returns {any[]} */
  const walk = ({ path, total, self, children }) => [
    { path, total, self },
    ...children.flatMap(walk),
  ];
  return walk(rows[0][0]);
}
