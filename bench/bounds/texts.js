// Output of perf script, and the JSON formats, that ask for much.

import { repeat, series } from "./bytes.js";

/** @typedef {Record<string, import("./inputs.js").Kind>} Kinds */

const DEPTH = 65536;
const SAMPLE = "a 1 1.0: cycles:\n";
const NODE = '{"id":1,"callFrame":{}}';
const PROFILE = '{"shared":{"frames":[{"name":"a"}]},"profiles":[{"unit":"none",';

/** @param {number} count @param {(i: number) => string} make */
function numbered(count, make) {
  return series(count, (i) => [...Buffer.from(make(1e8 + i))]);
}

/** @type {Kinds} */
export const perf = {
  "perf: samples": [1e6, (n) => [repeat(n, SAMPLE)]],
  "perf: samples without fields": [1e6, (n) => ["a\n\t1 f (a)\n", repeat(n, "a\n")]],
  "perf: blank lines": [2e7, (n) => [SAMPLE, repeat(n, "\n")]],
  "perf: deep stacks": [50, (n) => [repeat(n, SAMPLE, repeat(DEPTH, "\t1\n"))]],
  "perf: source lines": [4e6, (n) => [SAMPLE, "\t1 f (a)\n", repeat(n, "  a:1\n")]],
  "perf: words": [1e4, (n) => ["a\n\t1 f (a)\n", repeat(n, repeat(340, "a: "), "\n")]],
  "perf: words in a header": [
    1e4,
    (n) => [SAMPLE, "# ========\n", repeat(n, repeat(340, "a: "), "\n")],
  ],
  "perf: long idle leaves": [
    32,
    (n) => [repeat(n, "a 0 1.0: cycles:\n\t1 ", repeat(1e6, "i"), " (a)\n")],
  ],
  "perf: functions": [2e5, (n) => [numbered(n, (i) => `${SAMPLE}\t1 f${i} (a)\n`)]],
  "perf: events": [3e4, (n) => [numbered(n, (i) => `a 1 1.0: e${i}:\n`)]],
};

/** @type {Kinds} */
export const json = {
  "json: nesting": [0, () => ['{"a":', repeat(5e8, "[")]],
  "json: one string": [0, () => ['{"a":"', repeat(5e8, "a")]],
  "json: long strings": [
    2,
    (n) => ["{", repeat(n, '"a":"', repeat(15e6, "a"), '",'), `"nodes":[${NODE}]}`],
  ],
  "json: skipped values": [1e7, (n) => ['{"a":[', repeat(n, "0,"), `0],"nodes":[${NODE}]}`]],
  "cpuprofile: samples": [
    1e6,
    (n) => [
      ...[`{"nodes":[${NODE}],"samples":[`, repeat(n, "1,"), "1],"],
      ...['"timeDeltas":[', repeat(n / 2, "3e-9,-1,"), "1]}"],
    ],
  ],
  "cpuprofile: nodes": [4e6, (n) => [`{"nodes":[${NODE}`, repeat(n, ",{}"), "]}"]],
  "heapprofile: deep stacks": [
    8,
    (n) => [
      '{"head":{"selfSize":1,"children":[',
      repeat(n, repeat(DEPTH - 2, '{"selfSize":1,"children":['), repeat(DEPTH - 2, "]}"), ","),
      "{}]}}",
    ],
  ],
  "speedscope: events": [
    5e5,
    (n) => [
      `${PROFILE}"events":[`,
      repeat(n, '{"type":"O","frame":0,"at":0},{"type":"C","frame":0,"at":0},'),
      '{"type":"O","frame":0,"at":0}]}]}',
    ],
  ],
  "speedscope: samples": [
    1e6,
    (n) => [
      ...[`${PROFILE}"samples":[`, repeat(n, "[0],"), "[]],"],
      ...['"weights":[', repeat(n, "1,"), "1]}]}"],
    ],
  ],
  "speedscope: one deep stack": [
    1e6,
    (n) => [`${PROFILE}"weights":[1],"samples":[[`, repeat(n, "0,"), "0]]}]}"],
  ],
  "speedscope: profiles": [1e6, (n) => ['{"profiles":[{"unit":"none"}', repeat(n, ",{}"), "]}"]],
};
