// OTLP requests in which a few bytes use a large entry of the dictionary, again and again.

import { field, repeat, series, varint } from "./bytes.js";

/** @typedef {import("./bytes.js").Piece} Piece */

const DEPTH = 60000;
const LONG = repeat(1 << 20, "x");

/**
 * Entry 1 of each table is long: the string, a function and an attribute that have it, a location
 * of many lines, and a stack of it.
 * @param {Piece[]} resources @param {Piece[]} entries
 */
function request(resources, ...entries) {
  const empty = [2, 3, 5, 6, 7].flatMap((table) => field(table));
  const long = [
    ...[...field(5, LONG), ...field(3, [8, 1]), ...field(6, [8, 1], ...field(2, [0x40, 1]))],
    ...[...field(2, repeat(DEPTH, ...field(3))), ...field(7, [8, 1])],
  ];
  return [...resources, ...field(2, ...empty, ...long, ...entries)];
}

/** @param {Piece[]} profiles */
const resource = (...profiles) => field(1, ...field(2, ...profiles));

/** @param {Piece[]} fields */
const sample = (...fields) => field(2, ...field(4, [1]), ...fields);

/** A sample for each of the stacks from 2 on. @param {number} count */
const onStacks = (count) =>
  series(count, (i) => [0x12, 4 + varint(i + 2).length, 0x22, 1, 1, 8, ...varint(i + 2)]);

/** @type {Record<string, import("./inputs.js").Kind>} */
export const otlp = {
  "otlp: samples": [5e5, (n) => request(resource(...field(2, repeat(n, ...sample()))))],
  "otlp: values": [
    2e6,
    (n) => request(resource(...field(2, ...field(2, ...field(4, repeat(n, [1])))))),
  ],
  "otlp: profiles": [5e4, (n) => request(resource(repeat(n, ...field(2, ...sample([8, 1])))))],
  "otlp: resources": [5e4, (n) => request([repeat(n, ...resource(...field(2, ...sample())))])],
  "otlp: long attribute, many profiles": [
    100,
    (n) => request(resource(repeat(n, ...field(2, ...sample([0x10, 1]))))),
  ],
  "otlp: deep location, many stacks": [
    250,
    (n) => request(resource(...field(2, onStacks(n))), repeat(n, ...field(7, [8, 1]))),
  ],
  "otlp: long name, many lines": [
    25,
    (n) =>
      request(
        resource(...field(2, ...sample([8, 2]))),
        ...field(2, repeat(n, ...field(3, [8, 1]))),
        ...field(7, [8, 2]),
      ),
  ],
};
