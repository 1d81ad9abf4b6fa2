// Stored values that ask for much, written straight in the form of docs/internals/stored-form.md.

import { join, littleEndian, repeat, series, sized, sizeOf, varint, zstdFrame } from "./bytes.js";

/** @typedef {import("./bytes.js").Piece} Piece */
/** @typedef {number | ((i: number) => number)} Values a constant, or by place; below 2^32 */
/** @typedef {{count: number, bytes: Piece[]}} Table */
/** @typedef {{stacks: number, nodes: number, bytes: Piece[]}} Tree */

const BATCH = 1 << 17;
const PIECE = 1 << 20;

/** @param {Buffer} bytes */
function packed(bytes) {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += PIECE) {
    const piece = bytes.subarray(at, at + PIECE);
    pieces.push(...(piece.length < 64 ? [[0], piece] : sized(zstdFrame(piece))));
  }
  return pieces;
}

/** @param {Uint32Array} values */
function batch(values) {
  const width = Math.ceil((32 - Math.clz32(values.reduce((all, n) => all | n))) / 8);
  const planes = Array.from({ length: width }, (_, place) =>
    packed(Buffer.from(values.map((n) => n >>> (8 * place)))),
  );
  return join(varint(values.length), [width], ...planes.flat());
}

/** @param {number} count @param {Values} values */
function column(count, values) {
  /** @type {Buffer[]} */
  const batches = [];
  for (let start = 0; start < count; start += BATCH) {
    const numbers = new Uint32Array(Math.min(BATCH, count - start));
    if (typeof values !== "number") batches.push(batch(numbers.map((_, i) => values(start + i))));
    else if (start === 0 || numbers.length < BATCH) batches.push(batch(numbers.fill(values)));
    else batches.push(batches[0]);
  }
  return join(...sized(Buffer.concat(batches)));
}

/**
 * Names of one size that differ in their last four bytes.
 * @param {number} count @param {number} size @returns {Table}
 */
function names(count, size, filler = "x") {
  /** @param {number} i */
  const restSize = (i) => (i === 0 ? size : 1 + Math.floor(trailingZeros(i) / 6));
  /** @param {number} i */
  const digits = (i) => [18, 12, 6, 0].map((shift) => 48 + ((i >> shift) & 63));
  const rests = join(
    Buffer.alloc(size - 4, filler),
    series(count, (i) => digits(i).slice(-restSize(i))),
  );
  const sizes = [column(count, (i) => size - restSize(i)), column(count, restSize)];
  return { count, bytes: [varint(count), varint(rests.length), ...sizes, ...packed(rests)] };
}

/** @param {number} n */
function trailingZeros(n) {
  return 31 - Math.clz32(n & -n);
}

/** @param {number} count @param {Values} first @param {number} later @returns {Values} */
function firstThen(count, first, later) {
  return (i) => (i < count ? Number(first) : later);
}

/**
 * @param {number} stacks @param {number} nodes @param {Values} climb
 * @param {Values} descent @param {Values} steps @returns {Tree}
 */
function tree(stacks, nodes, climb, descent, steps) {
  const columns = [column(stacks, climb), column(stacks, descent), column(nodes, steps)];
  return { stacks, nodes, bytes: [varint(stacks), varint(nodes), ...columns] };
}

/** Every stack of table 0 has one sample, of weight 1. @param {number} stacks */
function weights(stacks) {
  const one = column(stacks, 2);
  return [varint(0), varint(1), column(stacks, 0), one, one];
}

/** One stack. @param {number} depth */
const chain = (depth) => tree(1, depth, 0, depth, 0);

/** A stack ends at every node of a chain. @param {number} depth */
const comb = (depth) => tree(depth, depth, 0, 1, 0);

/** Chains with a stack at every fourth node. @param {number} count @param {number} depth */
const combs = (count, depth) =>
  tree(
    (count * depth) / 4,
    count * depth,
    (i) => (i > 0 && (4 * i) % depth === 0 ? depth : 0),
    4,
    (i) => (i % depth === 0 ? i / depth : 0),
  );

/**
 * A chain that ends in many leaves, which differ in frame and then in line.
 * @param {number} depth @param {number} leaves
 */
const broom = (depth, leaves) =>
  tree(leaves, depth + leaves, firstThen(1, 0, 1), firstThen(1, depth + 1, 1), (i) =>
    Math.max(0, i - depth),
  );

/** Every path of two frames. @param {number} leaves a power of 2 */
function binary(leaves) {
  const depth = Math.log2(leaves);
  /** @param {number} i */
  const descent = (i) => (i === 0 ? depth : trailingZeros(i) + 1);
  const steps = new Uint8Array(2 * leaves - 2);
  for (let i = 1, at = depth; i < leaves; at += descent(i++)) steps[at] = 1;
  return tree(
    leaves,
    steps.length,
    (i) => i && descent(i),
    descent,
    (i) => steps[i],
  );
}

/**
 * Each has a thread id of its own.
 * @param {number} count @param {Table} texts @param {number} labelsEach @returns {Table}
 */
function contexts(count, texts, labelsEach) {
  const labels = count * labelsEach;
  const threads = [column(count, (i) => 2 * i), column(count, 0), column(count, labelsEach)];
  const pairs = [column(labels, (i) => i % labelsEach), column(labels, 0)];
  return { count, bytes: [...texts.bytes, varint(count), varint(labels), ...threads, ...pairs] };
}

/**
 * Each stack's first row has its weight, and the others weigh nothing.
 * @param {number} count @param {number} stacks @param {number} contextCount @param {number} gapUs
 */
function rows(count, stacks, contextCount, gapUs) {
  /** @param {number} items @returns {Values} */
  const eachOnce = (items) => (items === 1 ? 0 : (i) => (i < items ? i : 0));
  const minusOne = count === stacks ? 0 : firstThen(stacks, 0, 1);
  return [
    ...[2 * gapUs, eachOnce(contextCount), eachOnce(stacks), minusOne, minusOne].map((values) =>
      column(count, values),
    ),
    column(stacks, eachOnce(stacks)),
    column(stacks, 2),
  ];
}

/**
 * A frame for each name, one table of stacks, and the same weights and samples in each series.
 * @param {Table} texts @param {Tree} shape
 * @param {{rowCount?: number, threads?: Table, gapUs?: number, seriesCount?: number}} more
 */
function value(texts, shape, more = {}) {
  const { rowCount = shape.stacks, gapUs = 0, seriesCount = 1 } = more;
  const { threads = contexts(1, names(1, 4), 0) } = more;
  /** @param {number[]} numbers */
  const signed = (...numbers) => numbers.flatMap((number) => varint(2 * number));
  const figures = signed(0, 1, 0, shape.stacks, shape.stacks, 1, 0, shape.stacks, shape.nodes);
  const events = series(seriesCount, (i) => [
    ...join(...sized(`e${1e5 + i}`), ...sized("count"), figures, signed(rowCount, 0, 0, 1, 0)),
  ]);
  const zeros = repeat(4, column(texts.count, 0));
  /** @param {number} type @param {number} times @param {Piece[]} content */
  const section = (type, times, content) => ({ type, times, bytes: join(...content) });
  const sections = [
    section(1, 1, [signed(63), [0, 0], signed(0, 1e9, 0, 0, 0, seriesCount), events]),
    section(2, 1, texts.bytes),
    section(3, 1, [varint(texts.count), column(texts.count, firstThen(1, 0, 1)), zeros, [0, 0]]),
    section(4, 1, shape.bytes),
    section(5, 1, threads.bytes),
    section(6, seriesCount, rows(rowCount, shape.stacks, threads.count, gapUs)),
    section(7, seriesCount, weights(shape.stacks)),
  ];
  const directory = sections.map(({ type, times, bytes }) =>
    series(times, (i) => [type, 0, ...littleEndian(i, 2), ...littleEndian(bytes.length, 4)]),
  );
  return ["\x89PXP\x02\0\0\0", littleEndian(sizeOf(directory) / 8, 4), ...directory, ...sections];
}

const few = () => names(2, 4);

/** @type {Record<string, import("./inputs.js").Kind>} */
export const values = {
  comb: [2048, (n) => value(few(), comb(n))],
  "deep stack, many leaves": [128, (n) => value(names(n, 4), broom(65535, n))],
  "deep stack, many samples": [2 ** 17, (n) => value(few(), chain(65536), { rowCount: n })],
  "deep stack, many events": [64, (n) => value(few(), chain(65536), { seriesCount: n })],
  "deep stack of a long name": [256, (n) => value(names(1, 1 << 20), chain(n))],
  "one deep stack": [2 ** 19, (n) => value(few(), chain(n))],
  "binary tree": [2 ** 19, (n) => value(few(), binary(n))],
  "many names": [2 ** 19, (n) => value(names(n, 12), broom(0, n))],
  "long names": [32, (n) => value(names(n, 1 << 20, "é"), broom(0, n))],
  "lines of a long name": [128, (n) => value(names(1, 1 << 20), broom(0, n))],
  "many samples": [2 ** 21, (n) => value(few(), chain(1), { rowCount: n, gapUs: 1 })],
  "many threads": [
    2 ** 20,
    (n) => value(few(), chain(1), { rowCount: n, threads: contexts(n, few(), 1) }),
  ],
  "samples with long labels": [
    2 ** 8,
    (n) => value(few(), chain(1), { rowCount: n, threads: contexts(256, names(2, 1 << 20), 2) }),
  ],
  "many labels": [
    32,
    (n) => value(few(), chain(1), { rowCount: n, threads: contexts(n, names(65536, 4), 65536) }),
  ],
  // At 2^23 each count would be at its ceiling.
  "much of everything": [
    2 ** 20,
    (n) =>
      value(names(n, 32, "é"), combs(8, n), {
        rowCount: 8 * n,
        threads: contexts(n, names(256, 32, "é"), 2),
      }),
  ],
};
