// The two trees of a profile.  Nodes are made when first asked for: turning a tree over can
// multiply its nodes by its depth, and only a few thousand are ever wide enough to see.

import { formatAmount } from "./format.js";

/** @import { Match, Profile } from "./profile.js" */

/**
 * @typedef {object} Frame
 * @property {Frame | null} parent
 * @property {number} name
 * @property {number} depth
 * @property {number} deepest The depth of its longest stack.
 * @property {number} start Its left edge, in the measure of Profile.sizes.
 * @property {number} size
 * @property {number[]} total For each side.
 * @property {number[] | null} self Only where callers are on top.
 * @property {number} from The rows, or the places in InvertedTree.stacks, that it stands for.
 * @property {number} to
 * @property {Frame[] | null} children
 * @property {Frame[]} [members] Only in a crowd: the siblings that it stands for.
 */

/**
 * @typedef {object} Tree
 * @property {Frame} root
 * @property {boolean} isInverted
 * @property {Int32Array} stacks The rows at which stacks end, from left to right.
 * @property {(frame: Frame) => Frame[]} children From left to right.
 */

/** Sets frames side by side under their parent. @param {Frame} parent @param {Frame[]} children */
function adopt(parent, children) {
  let start = parent.start;
  for (const child of children) {
    child.start = start;
    start += child.size;
  }
  return (parent.children = children);
}

/** One frame for neighbours that are too narrow to show. @param {Frame[]} members */
export function crowdOf(members) {
  const crowd = { ...members[0], size: 0, self: null, children: [], members };

  crowd.total = crowd.total.map(() => 0);
  for (const { size, total, deepest } of members) {
    crowd.size += size;
    crowd.deepest = Math.max(crowd.deepest, deepest);
    total.forEach((weight, side) => (crowd.total[side] += weight));
  }
  return crowd;
}

/** @param {Frame} frame @param {Profile} profile */
export function nameOf({ name, members }, profile) {
  return members ? `${formatAmount(members.length, "count")} frames` : profile.names[name];
}

/** @param {Frame} frame @param {Match | null} match */
export function isMatch(frame, match) {
  if (!match || !frame.parent) return false;
  return (frame.members ?? [frame]).some(({ name }) => match.names[name]);
}

/** In postorder, as self weight lies to the right of the children. @param {Profile} profile */
function listStacks({ count, ends, depths, sizes }) {
  const rows = new Int32Array(count);
  ends.forEach((end, row) => (rows[end - 1 - depths[row]] = row));
  return rows.filter((row) => sizes[row] > 0);
}

/** Callers above callees, in the order of the rows. @implements {Tree} */
export class CallTree {
  isInverted = false;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.stacks = listStacks(profile);
    this.sizes = profile.sumSubtrees(profile.sizes);
    this.deepest = Int32Array.from(profile.depths);
    for (let row = profile.count - 1; row > 0; row--) {
      const parent = profile.parents[row];
      this.deepest[parent] = Math.max(this.deepest[parent], this.deepest[row]);
    }
    this.root = this.#frame(null, 0);
  }

  /** @param {Frame | null} parent @param {number} row @returns {Frame} */
  #frame(parent, row) {
    const { frames, depths, sides, ends } = this.profile;
    return {
      parent,
      name: frames[row],
      depth: depths[row],
      deepest: this.deepest[row],
      start: 0,
      size: this.sizes[row],
      total: sides.map((side) => side.total[row]),
      self: sides.map((side) => side.self[row]),
      from: row,
      to: ends[row],
      children: null,
    };
  }

  /** @param {Frame} frame */
  children(frame) {
    if (frame.children) return frame.children;
    const children = [];
    for (let row = frame.from + 1; row < frame.to; row = this.profile.ends[row]) {
      children.push(this.#frame(frame, row));
    }
    return adopt(frame, children);
  }
}

/**
 * Leaves above their callers, heaviest first.  A frame is a run of stacks.  Opening it sorts the
 * run by each stack's next caller, and the shorter runs that this makes are its children.
 * @implements {Tree}
 */
export class InvertedTree {
  isInverted = true;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.stacks = listStacks(profile);
    /** For the stack that ends at each row, the row of its next frame; 0 when none is left. */
    this.next = Int32Array.from(profile.frames.keys());
    this.root = this.#frame(null, profile.frames[0], this.stacks);
  }

  /**
   * @param {Frame | null} parent @param {number} name @param {Int32Array | number[]} stacks
   * @returns {Frame}
   */
  #frame(parent, name, stacks) {
    const { depths, sizes, sides } = this.profile;
    const total = sides.map(() => 0);
    let size = 0;
    let deepest = 0;

    for (const stack of stacks) {
      size += sizes[stack];
      deepest = Math.max(deepest, depths[stack]);
      for (let side = 0; side < sides.length; side++) total[side] += sides[side].self[stack];
    }
    return {
      parent,
      name,
      depth: parent ? parent.depth + 1 : 0,
      deepest,
      start: 0,
      size,
      total,
      self: null,
      from: 0,
      to: stacks.length,
      children: null,
    };
  }

  /** @param {Frame} frame */
  children(frame) {
    if (frame.children) return frame.children;
    const { frames, parents } = this.profile;
    /** @type {Map<number, number[]>} */
    const byName = new Map();
    const ended = [];

    for (let place = frame.from; place < frame.to; place++) {
      const stack = this.stacks[place];
      const row = this.next[stack];
      if (row === 0) {
        ended.push(stack);
        continue;
      }
      this.next[stack] = parents[row];
      const group = byName.get(frames[row]);
      if (group) group.push(stack);
      else byName.set(frames[row], [stack]);
    }

    const groups = [...byName]
      .map(([name, stacks]) => ({ child: this.#frame(frame, name, stacks), stacks }))
      .sort((a, b) => b.child.size - a.child.size);
    let place = frame.from;
    for (const { child, stacks } of groups) {
      this.stacks.set(stacks, place);
      child.from = place;
      child.to = place += stacks.length;
    }
    this.stacks.set(ended, place);
    return adopt(frame, groups.map(({ child }) => child));
  }
}
