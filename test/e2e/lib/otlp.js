// OpenTelemetry's requests, from a plain description, in JSON and in each layout of protobuf.

import { field } from "./protobuf.js";

export const OTLP = "/v1development/profiles";
export const EXPORT =
  "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export";
export const PROTOBUF = { "content-type": "application/x-protobuf" };

/**
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {object} Frame
 * @property {string} [name] without one, it has an address in a library
 * @property {string} [type]
 * @property {string} [library]
 * @property {string} [buildId]
 * @property {number} [address] in a mapping from 0x1000, whose offset in the file is 0x400
 * @typedef {object} Sample
 * @property {(string | Frame)[]} stack root first
 * @property {number[]} [values]
 * @property {number[]} [times] milliseconds after the profile's start
 * @property {Attributes} [attributes]
 * @property {[string, string]} [link] a trace's id and a span's, in hex
 * @typedef {object} Profile
 * @property {string} [type] by default samples/count, of 50 ms of CPU each
 * @property {Sample[]} samples
 * @property {number} [startMs]
 * @property {number} [durationMs]
 * @typedef {{attributes: Attributes, profiles: Profile[]}} Resource
 */

export const START_MS = Date.now() - 60_000;

/** @param {number} ms */
const nanoseconds = (ms) => `${BigInt(ms) * 1_000_000n}`;

/** @param {string | number} value */
const anyValue = (value) =>
  typeof value === "number" ? { intValue: `${value}` } : { stringValue: value };

/** The request as its JSON has it. @param {Resource[]} resources @returns {any} */
export function request(resources) {
  /** @type {Record<string, any[]>} */
  const dictionary = { mappingTable: [{}], locationTable: [{}], functionTable: [{}],
    linkTable: [{}], stringTable: [""], attributeTable: [{}], stackTable: [{}] };
  const known = new Map([['string""', 0]]);
  /** @param {string} table @param {unknown} entry @returns {number} */
  const add = (table, entry) => {
    const key = table + JSON.stringify(entry);
    if (!known.has(key)) known.set(key, dictionary[`${table}Table`].push(entry) - 1);
    return known.get(key) ?? 0;
  };
  /** @param {Attributes} attributes */
  const indices = (attributes) => Object.entries(attributes).map(([key, value]) =>
    add("attribute", { keyStrindex: add("string", key), value: anyValue(value) }));
  /** @param {Frame} frame */
  const location = ({ name, type, library, buildId, address }) => add("location", {
    address,
    mappingIndex: library && add("mapping", {
      memoryStart: 0x1000, memoryLimit: 0x1000000, fileOffset: 0x400,
      filenameStrindex: add("string", library),
      attributeIndices: indices(buildId ? { "process.executable.build_id.gnu": buildId } : {}),
    }),
    lines: name && [{ functionIndex: add("function", { nameStrindex: add("string", name) }) }],
    attributeIndices: indices(type ? { "profile.frame.type": type } : {}),
  });
  /** @param {string} type */
  const valueType = (type) => ({
    typeStrindex: add("string", type.split("/")[0]),
    unitStrindex: add("string", type.split("/")[1]),
  });
  /** @param {Profile} profile */
  const profileOf = ({ type, samples, startMs = START_MS, durationMs = 5000 }) => ({
    sampleType: valueType(type ?? "samples/count"),
    ...(!type && { periodType: valueType("cpu/nanoseconds"), period: 50_000_000 }),
    timeUnixNano: nanoseconds(startMs),
    durationNano: durationMs * 1e6,
    samples: samples.map(({ stack, values, times, attributes = {}, link }) => ({
      stackIndex: add("stack", { locationIndices: [...stack].reverse().map((frame) =>
        location(typeof frame === "string" ? { name: frame } : frame)) }),
      attributeIndices: indices(attributes),
      linkIndex: link && add("link", { traceId: link[0], spanId: link[1] }),
      values,
      timestampsUnixNano: times?.map((ms) => nanoseconds(startMs + ms)),
    })),
  });
  const resourceProfiles = resources.map(({ attributes, profiles }) => ({
    resource: { attributes: Object.entries(attributes).map(([key, value]) =>
      ({ key, value: anyValue(value) })) },
    scopeProfiles: [{ profiles: profiles.map(profileOf) }],
  }));
  return { resourceProfiles, dictionary };
}

/** @param {string[]} numbers */
const fixed64 = (numbers) => Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);

/** @param {number} number @param {number[]} [list] */
const packed = (number, list) =>
  list?.length ? [field(number, list.map((item) => field(1, item).subarray(1)))] : [];

/** The numbers that are not 0. @param {Record<number, number | undefined>} fields */
const numbers = (fields) =>
  Object.entries(fields).flatMap(([number, value]) => (value ? [field(+number, value)] : []));

/** @param {any} value */
const encodeValue = (value = {}) => field(2, [
  ...(value.stringValue ? [field(1, value.stringValue)] : []),
  ...(value.intValue ? [field(3, Number(value.intValue))] : []),
  ...numbers({ 8: value.stringValueStrindex }),
]);

/** @param {any} profile @param {string} layout */
function encodeProfile(profile, layout) {
  const [values, attributes, link] = layout === "1.10" ? [4, 2, 3] : [2, 3, 4];
  const type = (/** @type {number} */ number, /** @type {any} */ of = {}) =>
    field(number, numbers({ 1: of.typeStrindex, 2: of.unitStrindex }));
  return field(2, [
    type(1, profile.sampleType),
    ...profile.samples.map((/** @type {any} */ sample) => field(2, [
      ...numbers({ 1: sample.stackIndex, [link]: sample.linkIndex }),
      ...packed(values, sample.values),
      ...packed(attributes, sample.attributeIndices),
      ...(sample.timestampsUnixNano ? [field(5, fixed64(sample.timestampsUnixNano))] : []),
    ])),
    Buffer.from([0x19]), fixed64([profile.timeUnixNano]),
    type(5, profile.periodType),
    ...numbers({ 4: profile.durationNano, 6: profile.period }),
    field(layout === "1.8" ? 8 : 7, Buffer.alloc(16, 1)),
  ]);
}

/** @type {Record<string, (entry: any) => string | Buffer[]>} in the order of their fields */
const tables = {
  mappingTable: (it) => [...packed(5, it.attributeIndices),
    ...numbers({ 1: it.memoryStart, 2: it.memoryLimit, 3: it.fileOffset, 4: it.filenameStrindex })],
  locationTable: (it) => [...numbers({ 1: it.mappingIndex, 2: it.address }),
    ...(it.lines ? [field(3, numbers({ 1: it.lines[0].functionIndex }))] : []),
    ...packed(4, it.attributeIndices)],
  functionTable: (it) => numbers({ 1: it.nameStrindex }),
  linkTable: (it) => [it.traceId, it.spanId].map((id, i) =>
    field(i + 1, Buffer.from(id ?? "", "hex"))),
  stringTable: (it) => it,
  attributeTable: (it) => [...numbers({ 1: it.keyStrindex }), encodeValue(it.value)],
  stackTable: (it) => packed(1, it.locationIndices),
};

/** @param {any} json as "request" gives it @param {"1.8" | "1.9" | "1.10"} layout */
export function encode({ resourceProfiles, dictionary }, layout = "1.10") {
  const resources = resourceProfiles.map((/** @type {any} */ { resource, scopeProfiles }) =>
    field(1, [
      field(1, resource.attributes.map((/** @type {any} */ { key, keyStrindex, value }) =>
        field(1, [key ? field(1, key) : field(3, keyStrindex), encodeValue(value)]))),
      field(2, scopeProfiles[0].profiles.map((/** @type {any} */ it) => encodeProfile(it, layout))),
    ]));
  const entries = Object.entries(tables).flatMap(([name, encodeEntry], i) =>
    dictionary[name].map((/** @type {any} */ entry) => field(i + 1, encodeEntry(entry))));
  return Buffer.concat([...resources, field(2, entries)]);
}

/**
 * What the eBPF profiler sends for 5 s of a host: 80 processes with 4 samples each, whose stacks
 * have 8 to 31 frames, a third of them nameless.
 * @param {string[]} services @param {number} seed also the number of the interval
 * @returns {Resource[]}
 */
export function ebpfInterval(services, seed, host = "node-1") {
  let state = seed + 1;
  const below = (/** @type {number} */ limit) => (state = (state * 48271) % 2147483647) % limit;
  /** @param {string} service @param {number} depth @returns {Frame} */
  const frame = (service, depth) => {
    const id = 100 * depth + below(1 + depth * 3);
    if (depth < 2 || id % 3 === 1)
      return { library: `lib${id % 7}.so`, buildId: `${id % 7}`.repeat(40), type: "native",
        address: 0x1000 + 48 * id };
    return depth > 24 ? { name: `do_syscall_${id}`, type: "kernel" }
      : { name: `example.com/${service}/pkg${id % 11}.(*Handler).step${id}`, type: "go" };
  };
  return Array.from({ length: 80 }, (_, process) => {
    const service = services[process % services.length];
    const samples = Array.from({ length: 4 }, () => ({
      stack: Array.from({ length: 8 + below(24) }, (__, depth) => frame(service, depth)),
      times: [below(5000)],
      attributes: { "thread.name": `worker-${below(4)}`, "thread.id": 100 * process + below(8) + 1,
        "cpu.logical_number": below(16) },
    }));
    return {
      attributes: { "service.name": service, "host.name": host, "process.pid": 1000 + process,
        "process.executable.name": service, "process.executable.path": `/usr/bin/${service}` },
      profiles: [{ samples, startMs: START_MS - 5000 * seed }],
    };
  });
}
