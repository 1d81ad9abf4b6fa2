// Finding a frame by the names above it.

/** @import { Match, Profile } from "./profile.js" */
/** @import { Frame, Tree } from "./trees.js" */

const STEP_LENGTH = 4;

/** A few letters that tell a name from its siblings. @param {string} name */
function stepOfName(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = Math.imul(hash ^ name.charCodeAt(i), 0x5bd1e995) >>> 1;
  }
  return (hash % 36 ** STEP_LENGTH).toString(36).padStart(STEP_LENGTH, "0");
}

/**
 * Short enough for an address, and the same in any profile that has the stack.
 * @param {Frame} frame @param {Profile} profile
 */
export function pathOf(frame, { names }) {
  const steps = [];
  for (let at = frame.members ? frame.parent : frame; at?.parent; at = at.parent) {
    steps.push(stepOfName(names[at.name]));
  }
  return steps.reverse().join("");
}

/**
 * As far along as the tree goes.
 * @param {Tree} tree @param {Profile} profile @param {string} path
 */
export function followPath(tree, { names }, path) {
  let frame = tree.root;

  for (let at = 0; at < path.length; at += STEP_LENGTH) {
    const step = path.slice(at, at + STEP_LENGTH);
    const child = tree.children(frame).find(({ name }) => stepOfName(names[name]) === step);
    if (!child) break;
    frame = child;
  }
  return frame;
}

/**
 * The first matching frame of the heaviest stack that has one.
 * @param {Tree} tree @param {Profile} profile @param {Match} match
 */
export function findMatch(tree, { frames, parents, sizes }, match) {
  const matching = tree.stacks.filter((row) => match.rows[row]);
  const stack = [];
  let frame = tree.root;

  let row = matching.reduce((a, b) => (sizes[b] > sizes[a] ? b : a), matching[0]);
  for (; row > 0; row = parents[row]) stack.push(frames[row]);
  for (const name of tree.isInverted ? stack : stack.reverse()) {
    frame = tree.children(frame).find((child) => child.name === name) ?? frame;
    if (match.names[name]) break;
  }
  return frame;
}
