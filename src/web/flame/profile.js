// A flame tree's rows, and what can be summed from them.  No walk here recurses.

import { formatAmount, formatChange } from "./format.js";

/**
 * What a viewer is given: the rows of stack_elements or diff, by column.
 * @typedef {object} FlameData
 * @property {string[]} names The distinct frame names.
 * @property {number[]} [types] The px_frame_type of each name.
 * @property {number[]} frames Each row's place in names.  Rows are in preorder; 0 is the root.
 * @property {number[]} depths
 * @property {{ unit: string, readings?: number, self: number[] }[]} sides One, or the base and
 *   then the target.
 * @property {{ self: number[], total: number[] }[]} [functions] For each side, by name: the sums
 *   of the whole tree, if the rows may be only a part of it.
 * @property {boolean} [comparesAmounts] And not shares.  By default, only levels are.
 */

/**
 * @typedef {object} Side
 * @property {string} unit
 * @property {number} readings How many it is the mean of, if it is a level; otherwise 0.
 * @property {number[]} self By row.
 * @property {Float64Array} total By row.
 * @property {number} whole The absolute self weights together, of which shares are taken.
 */

/** @typedef {{ name: number, self: number[], total: number[] }} FunctionRow */

/**
 * @typedef {object} Match
 * @property {boolean[]} names
 * @property {Uint8Array} rows 1 where the stack that ends at the row has a matching frame.
 * @property {number[]} weights Of those stacks, for each side.
 */

export class Profile {
  #givenFunctions;

  /** @param {FlameData} data */
  constructor({ names, types, frames, depths, sides, functions, comparesAmounts }) {
    this.#givenFunctions = functions;
    this.names = [...names];
    this.types = types ?? names.map(() => 0);
    this.frames = frames;
    this.depths = depths;
    this.count = frames.length;
    this.parents = new Int32Array(this.count);
    /** The row after each row's subtree. */
    this.ends = new Int32Array(this.count);
    this.#link();

    /** @type {Side[]} */
    this.sides = sides.map(({ unit, readings = 0, self }) => ({
      unit,
      readings,
      self,
      total: this.sumSubtrees(self),
      whole: self.reduce((sum, weight) => sum + Math.abs(weight), 0),
    }));
    this.isDiff = sides.length === 2;
    /** A heap that has grown fivefold may keep its shares, so levels are compared by amount. */
    this.comparesAmounts =
      this.isDiff && sides[0].unit === sides[1].unit &&
      (comparesAmounts ?? sides.every(({ readings }) => readings));
    this.greatestWhole = Math.max(...this.sides.map(({ whole }) => whole));
    this.isEmpty = this.sides.every(({ whole }) => whole === 0);
    this.hasNegatives = sides.some(({ self }) => self.some((weight) => weight < 0));

    /**
     * The room for the stack that ends at each row.  Weights of opposite sign must not cancel,
     * and the sides of a diff count alike, so that what only the smaller one has is still seen.
     */
    this.sizes = new Float64Array(this.count);
    for (const side of this.sides.filter(({ whole }) => whole > 0)) {
      side.self.forEach((weight, row) => (this.sizes[row] += Math.abs(weight) / side.whole));
    }
  }

  #link() {
    const path = [-1];
    this.depths.forEach((depth, row) => {
      this.parents[row] = path[depth];
      this.ends[row] = row + 1;
      path[depth + 1] = row;
    });
    for (let row = this.count - 1; row > 0; row--) {
      const parent = this.parents[row];
      this.ends[parent] = Math.max(this.ends[parent], this.ends[row]);
    }
  }

  /** @param {ArrayLike<number>} column */
  sumSubtrees(column) {
    const sums = Float64Array.from(column);
    for (let row = this.count - 1; row > 0; row--) sums[this.parents[row]] += sums[row];
    return sums;
  }

  /** NaN for a side that is empty. @param {number[]} weights One for each side. */
  shares(weights) {
    return weights.map((weight, side) => weight / this.sides[side].whole);
  }

  /**
   * The target's share less the base's; or the change of amount, as a part of the greater side.
   * @param {number[]} weights
   */
  change(weights) {
    if (this.comparesAmounts) return (weights[1] - weights[0]) / this.greatestWhole;
    const [base, target] = this.shares(weights);
    return target - base;
  }

  /** @param {number} change As change() gives it. */
  describeChange(change) {
    if (!this.comparesAmounts) return formatChange(change);
    const amount = change * this.greatestWhole || 0;
    return `${amount > 0 ? "+" : ""}${formatAmount(amount, this.sides[0].unit)}`;
  }

  /** Numbers names, adding those that the rows lack. @param {string[]} names */
  number(names) {
    const known = new Map(this.names.map((name, place) => [name, place]));
    return names.map((name) => known.get(name) ?? this.names.push(name) - 1);
  }

  /** Self and total weight by name.  Recursion counts once. @returns {FunctionRow[]} */
  functions() {
    const given = this.#givenFunctions;
    if (!given) return this.#sumFunctions();
    return given[0].self
      .map((_, name) => ({
        name,
        self: given.map(({ self }) => self[name]),
        total: given.map(({ total }) => total[name]),
      }))
      .filter(({ self, total }) => [...self, ...total].some(Boolean));
  }

  #sumFunctions() {
    /** @type {FunctionRow[]} */
    const rows = [];
    const countedUntil = new Int32Array(this.names.length);
    const zeros = () => this.sides.map(() => 0);

    for (let row = 1; row < this.count; row++) {
      const name = this.frames[row];
      const sums = (rows[name] ??= { name, self: zeros(), total: zeros() });
      const isOutermost = row >= countedUntil[name];

      if (isOutermost) countedUntil[name] = this.ends[row];
      this.sides.forEach(({ self, total }, side) => {
        sums.self[side] += self[row];
        if (isOutermost) sums.total[side] += total[row];
      });
    }
    return rows.filter(Boolean);
  }

  /**
   * Finds the stacks with a frame whose name passes the test.  Each counts once.
   * @param {(name: string) => boolean} test @returns {Match}
   */
  match(test) {
    const names = this.names.map((name) => test(name));
    const rows = new Uint8Array(this.count);

    for (let row = 1; row < this.count; row++) {
      rows[row] = names[this.frames[row]] ? 1 : rows[this.parents[row]];
    }
    const weights = this.sides.map(({ self }) =>
      self.reduce((sum, weight, row) => sum + weight * rows[row], 0),
    );
    return { names, rows, weights };
  }
}
