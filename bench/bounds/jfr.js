// JFR recordings that ask for much.

import { bigEndian, field, repeat, series, sized, sizeOf, varint } from "./bytes.js";

/** @typedef {import("./bytes.js").Piece} Piece */

const HEADER_BYTES = 68;
const DEPTH = 65536;

// A field's type may start with * for a reference to a pool, and end in [] for an array.
const TYPES = {
  long: {},
  "java.lang.String": {},
  "java.lang.Thread": { javaName: "java.lang.String" },
  "java.lang.Class": { name: "java.lang.String" },
  Method: { name: "java.lang.String" },
  Frame: { method: "*Method" },
  Stack: { frames: "Frame[]" },
  Nest: { inner: "Nest[]" },
  "jdk.ExecutionSample": { sampledThread: "*java.lang.Thread", stackTrace: "*Stack" },
  "jdk.NativeMethodSample": {},
  "jdk.ObjectAllocationInNewTLAB": { stackTrace: "*Stack", objectClass: "*java.lang.Class" },
  "jdk.ActiveSetting": { id: "long", name: "java.lang.String", value: "java.lang.String" },
  "profiler.Malloc": { startTime: "long", address: "long", size: "long" },
  float: {},
  Pair: { left: "*Pair", right: "*Pair" },
  Listed: { pair: "*Pair", text: "java.lang.String", stackTrace: "*Stack" },
  "jdk.GarbageCollection": { gcId: "long", name: "java.lang.String", sumOfPauses: "long" },
  "jdk.SocketRead": { duration: "long", host: "java.lang.String" },
  "jdk.JavaExceptionThrow": { stackTrace: "*Stack" },
  "jdk.ExceptionStatistics": { startTime: "long", throwables: "long" },
  "jdk.CPULoad": { startTime: "long" },
  "jdk.OldObjectSample": { startTime: "long" },
};

/** @param {string} type */
function idOf(type) {
  return 2 + Object.keys(TYPES).indexOf(type);
}

/** @param {Piece[]} text */
function string(...text) {
  return [[3], ...sized(...text)];
}

/** Its size takes five bytes, and counts them. @param {number} type @param {Piece[]} body */
function record(type, ...body) {
  const size = 6 + sizeOf(body);
  return [[0, 7, 14, 21].map((shift) => (size >> shift) | 128), [size >> 28, type], ...body];
}

/** @param {keyof TYPES} type @param {number[]} body */
function event(type, ...body) {
  return [2 + body.length, idOf(type), ...body];
}

function metadata() {
  /** @type {string[]} */
  const words = [];
  /** @param {string} text */
  const word = (text) => (words.includes(text) ? words.indexOf(text) : words.push(text) - 1);
  /** @param {string} name @param {object} attributes @param {number[][]} children */
  const element = (name, attributes, children = []) => [
    word(name),
    Object.keys(attributes).length,
    ...Object.entries(attributes).flatMap(([key, value]) => [word(key), word(String(value))]),
    children.length,
    ...children.flat(),
  ];
  const classes = Object.entries(TYPES).map(([name, fields]) =>
    element(
      "class",
      { name, id: idOf(name) },
      Object.entries(fields).map(([member, type]) =>
        element("field", {
          name: member,
          class: idOf(type.replace(/[*[\]]/g, "")),
          constantPool: type.startsWith("*"),
          dimension: Number(type.endsWith("[]")),
        }),
      ),
    ),
  );
  const root = element("root", {}, [element("metadata", {}, classes)]);
  return record(0, [0, 0, 0, words.length], ...words.flatMap((text) => string(text)), root);
}

/** @param {keyof TYPES} type @param {number} count @param {Piece[]} entries */
function pool(type, count, ...entries) {
  return [[idOf(type), ...varint(count)], ...entries];
}

/** @param {Piece[][]} pools @param {Piece[]} events */
function chunk(pools, ...events) {
  const checkpoint = record(1, [0, 0, 0, 0, pools.length], ...pools.flat());
  const metadataAt = HEADER_BYTES + sizeOf(checkpoint);
  const size = metadataAt + sizeOf([...metadata(), ...events]);
  const header = [size, HEADER_BYTES, metadataAt, 0, 0, 0, 1e9].map((n) => bigEndian(n, 8));
  return ["FLR\0\0\x02\0\x01", ...header, [0, 0, 0, 1], ...checkpoint, ...metadata(), ...events];
}

const sample = event("jdk.ExecutionSample", 1, 1);
const deepStack = pool("Stack", 1, [1], varint(DEPTH), repeat(DEPTH, [1]));
const longString = pool("java.lang.String", 1, [1], ...string(repeat(1 << 20, "x")));

/** @param {number} count @param {(i: number) => number} idOfThread */
function threadsNamedByStringOne(count, idOfThread) {
  return {
    threads: pool(
      "java.lang.Thread",
      count,
      series(count, (i) => [...varint(idOfThread(i)), 2, 1]),
    ),
    samples: series(count, (i) => event("jdk.ExecutionSample", ...varint(idOfThread(i)), 1)),
  };
}

/** @type {Record<string, import("./inputs.js").Kind>} */
export const jfr = {
  "JFR: empty samples": [8e6, (n) => chunk([], repeat(n, event("jdk.NativeMethodSample")))],
  "JFR: unknown records": [64e6, (n) => chunk([], repeat(n, [2, 99]))],
  "JFR: chunks": [4e4, (n) => [repeat(n, ...chunk([], sample))]],
  "JFR: mallocs at once": [2e6, (n) => chunk([], repeat(n, event("profiler.Malloc", 0, 1, 1)))],
  "JFR: settings": [4e6, (n) => chunk([], repeat(n, event("jdk.ActiveSetting", 2, 1, 1)))],
  "JFR: constants": [8e6, (n) => chunk([pool("long", n, repeat(n, [1, 1]))], sample)],
  "JFR: huge declared count": [0, () => chunk([pool("long", 2 ** 52)], sample)],
  "JFR: deep stack, many events": [
    5e5,
    (n) =>
      chunk(
        [deepStack, pool("java.lang.Class", 1, [1], ...string("C"))],
        series(n, (i) => event("jdk.ObjectAllocationInNewTLAB", 1, ...varint(i))),
      ),
  ],
  "JFR: many deep stacks": [
    500,
    (n) =>
      chunk(
        [
          pool(
            "Method",
            n,
            series(n, (i) => [...varint(i), 3, 6, ...Buffer.from(`${100000 + i}`)]),
          ),
          pool(
            "Stack",
            n,
            ...Array.from({ length: n }, (_, i) => [
              [...varint(i), ...varint(DEPTH)],
              repeat(DEPTH - 1, [0]),
              varint(i),
            ]).flat(),
          ),
        ],
        series(n, (i) => event("jdk.ExecutionSample", 0, ...varint(i))),
      ),
  ],
  "JFR: threads with a long name": [
    100,
    (n) => {
      const { threads, samples } = threadsNamedByStringOne(n, (i) => i);
      return chunk([longString, threads], samples);
    },
  ],
  "JFR: colliding ids": [
    25e4,
    (n) => {
      const { threads, samples } = threadsNamedByStringOne(n, (i) => i * 2 ** 32);
      return chunk([threads], samples);
    },
  ],
  "JFR: cyclic pool": [
    25e4,
    (n) => {
      const { threads, samples } = threadsNamedByStringOne(n, (i) => i);
      return chunk([pool("java.lang.String", 2, [1, 2, 2], [2, 2, 1]), threads], samples);
    },
  ],
  "JFR: collections with a long name": [
    100,
    (n) => chunk([longString], repeat(n, event("jdk.GarbageCollection", 1, 2, 1, 1))),
  ],
  "JFR: reads from a long host": [
    100,
    (n) => chunk([longString], repeat(n, event("jdk.SocketRead", 1, 2, 1))),
  ],
  "JFR: reads": [1e6, (n) => chunk([], repeat(n, event("jdk.SocketRead", 1, 3, 1, 97)))],
  "JFR: exceptions, loads and old objects": [
    5e5,
    (n) =>
      chunk(
        [],
        repeat(n, [
          ...event("jdk.JavaExceptionThrow", 1),
          ...event("jdk.ExceptionStatistics", 1, 1),
          ...event("jdk.CPULoad", 1),
          ...event("jdk.OldObjectSample", 1),
        ]),
      ),
  ],
  "JFR: type inside itself": [0, () => chunk([pool("Nest", 1, repeat(1e8, [1]))], sample)],
  "JFR label file: entries": [4e6, (n) => [repeat(n, ...field(2))], chunk([], sample)],
};

/** Each is both halves of the one before. @param {number} count @param {number} halves */
function pairs(count, halves) {
  return pool(
    "Pair",
    count,
    series(count, (i) => [i + 1, i + 2, halves > 1 ? i + 2 : 1].flatMap((id) => [...varint(id)])),
  );
}

/**
 * For jfr_types, and for jfr_events of the type Listed.
 * @type {Record<string, import("./inputs.js").Kind>}
 */
export const jfrRows = {
  "JFR rows: empty": [25e4, (n) => chunk([], repeat(n, event("Listed", 0, 0, 0)))],
  "JFR rows: chunks": [1e4, (n) => [repeat(n, ...chunk([], event("Listed", 0, 0, 0)))]],
  "JFR rows: a long text": [50, (n) => chunk([longString], repeat(n, event("Listed", 0, 2, 1, 0)))],
  "JFR rows: a deep stack": [50, (n) => chunk([deepStack], repeat(n, event("Listed", 0, 0, 1)))],
  "JFR rows: doubling constants": [8, (n) => chunk([pairs(n, 2)], event("Listed", 1, 0, 0))],
  "JFR rows: large constants": [
    8,
    (n) => chunk([pairs(16, 2)], repeat(n, event("Listed", 1, 0, 0))),
  ],
  "JFR rows: cyclic constants": [
    500,
    (n) => chunk([pairs(1000, 1)], repeat(n, event("Listed", 1, 0, 0))),
  ],
};
