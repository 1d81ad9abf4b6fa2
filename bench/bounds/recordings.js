// Archives, and recordings of the simpler formats, that ask for much.

import { gzipSync } from "node:zlib";
import { compressed, field, littleEndian, repeat, series, sizeOf, varint } from "./bytes.js";

/** @typedef {import("./bytes.js").Piece} Piece */
/** @typedef {Record<string, import("./inputs.js").Kind>} Kinds */

const DEPTH = 65536;

/** @type {Kinds} */
export const archives = {
  "gzip: bomb": [0, () => [compressed([repeat(9e8, "a")], gzipSync)]],
  "gzip: empty members": [5e5, (n) => [gzipSync("a 1"), repeat(n, gzipSync(""))]],
  "zstd: bomb": [0, () => [compressed([repeat(2e10, "a")])]],
  "zstd: bomb in a bomb": [0, () => [repeat(1e6, compressed([repeat(1e7, "a")]))]],
  "zstd: empty frames": [1e6, (n) => [compressed(["a 1"]), repeat(n, compressed([]))]],
};

/** @type {Kinds} */
export const collapsed = {
  "collapsed: lines": [4e6, (n) => [repeat(n, "a 1\n")]],
  "collapsed: blank lines": [2e7, (n) => ["a 1", repeat(n, "\n")]],
  "collapsed: frames": [100, (n) => [repeat(n, repeat(DEPTH - 1, ";"), " 1\n")]],
  "collapsed: distinct names": [
    1e6,
    (n) => [series(n, (i) => [...Buffer.from(`samestart${1e8 + i} 1\n`)])],
  ],
  "collapsed: one long name": [6e7, (n) => ["a;", repeat(n, "\xc3\xa9"), " 1\n"]],
  "collapsed: invalid UTF-8": [2e7, (n) => ["a;", repeat(n, "\xff"), " 1\n"]],
  "collapsed: UTF-16": [6e7, (n) => ["\xff\xfe;\0", repeat(n, "\xe9\0"), " \x001\0"]],
};

/** @param {Piece[]} fields */
function report(...fields) {
  return ["HIPERF_PB_\x01\0", littleEndian(sizeOf(fields), 4), ...fields, [0, 0, 0, 0]];
}

/** Each level names the one before twice. @param {number} levels */
function doublingSymbol(levels) {
  const numbers = Array.from({ length: levels }, (_, i) => i.toString(36).toUpperCase());
  return `_Z1f1aIiiE${numbers.map((n) => `S_IS${n}_S${n}_E`).join("")}`;
}

/** @type {Kinds} */
export const hiperf = {
  "hiperf: empty samples": [8e6, (n) => report(repeat(n, ...field(1)))],
  "hiperf: files": [2e6, (n) => report(repeat(n, ...field(3)))],
  "hiperf: threads": [
    1e6,
    (n) => report(series(n, (i) => [0x0a, 5, 0x10, ...varint(2 ** 21 + i)])),
  ],
  "hiperf: deep stacks in turn": [
    100,
    (n) =>
      report(repeat(n, ...field(1, repeat(DEPTH, ...field(3))), ...field(1, ...field(3, [8, 1])))),
  ],
  "hiperf: symbols that double": [
    500,
    (n) =>
      report(
        ...field(3, [8, 0], repeat(n, ...field(3, doublingSymbol(30)))),
        series(n, (i) => [0x0a, 8, 0x1a, 6, 0x10, 0, 0x18, (i % 128) + 128, (i >> 7) | 128, 0]),
      ),
  ],
};

/** @param {Piece[]} fields @returns {Piece[]} */
function record(...fields) {
  return [littleEndian(sizeOf(fields), 4), ...fields];
}

/** @param {number} times @param {Piece[]} records */
function repeatedRecords(times, ...records) {
  return ["SIMPLEPERF\x01\0", repeat(times, ...records), ...record()];
}

/** @type {Kinds} */
export const simpleperf = {
  "simpleperf: empty samples": [4e6, (n) => repeatedRecords(n, ...record(...field(1)))],
  "simpleperf: files": [2e6, (n) => repeatedRecords(n, ...record(...field(3)))],
  "simpleperf: deep stacks": [
    100,
    (n) =>
      repeatedRecords(
        n,
        ...record(...field(1, repeat(DEPTH, ...field(3)))),
        ...record(...field(1, ...field(3, [8, 1]))),
      ),
  ],
};

/**
 * With one function and one location, and a long string 1.
 * @param {number} types @param {Piece[]} fields
 */
function profile(types, ...fields) {
  return [
    ...[...field(6), ...field(5, [8, 1]), ...field(4, [8, 1]), repeat(types, ...field(1))],
    ...field(6, repeat(1 << 20, "x")),
    ...fields,
  ];
}

const inlinedLocation = field(4, [8, 2], repeat(DEPTH, ...field(4, [8, 1])));

/** @type {Kinds} */
export const pprof = {
  "pprof: samples": [2e6, (n) => profile(1, repeat(n, ...field(2, [0x10, 1])))],
  "pprof: strings": [2e7, (n) => profile(1, repeat(n, ...field(6)))],
  "pprof: values": [
    25,
    (n) => profile(60000, repeat(n, ...field(2, ...field(2, repeat(60000, [1]))))),
  ],
  "pprof: deep stack, many samples": [
    1000,
    (n) => profile(1, ...inlinedLocation, repeat(n, ...field(2, [8, 2, 0x10, 1]))),
  ],
  "pprof: deep stack, many events": [
    250,
    (n) => profile(n, ...inlinedLocation, ...field(2, [8, 2], ...field(2, repeat(n, [1])))),
  ],
  "pprof: long labels": [
    500,
    (n) => profile(1, repeat(n, ...field(2, [0x10, 1], ...field(3, [8, 1, 0x10, 1])))),
  ],
  "pprof: many labels": [
    1e6,
    (n) => profile(1, ...field(2, [0x10, 1], repeat(n, ...field(3, [0x18, 1])))),
  ],
  "pprof: colliding ids": [
    25e4,
    (n) =>
      profile(
        1,
        series(n, (i) => [0x22, 9, 8, ...varint(2 ** 49 + i * 2 ** 28)]),
      ),
  ],
};
