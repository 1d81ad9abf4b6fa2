// The kinds and events that can be chosen, from the rows of service_timeline or of a task.

/**
 * @typedef {object} EventRow
 * @property {string} event
 * @property {string} kind
 * @property {number} [weight]
 */

export const KINDS = new Map([
  ["cpu", "CPU"],
  ["wall", "Wall clock"],
  ["alloc", "Allocation"],
  ["heap", "Live heap"],
  ["lock", "Lock contention"],
  ["wait", "Other waits"],
  ["io", "Sockets and files"],
]);

/** Kinds first, and then the events that stand for none. @param {EventRow[]} rows */
export function listEvents(rows) {
  const kinds = [...KINDS.keys()].filter((kind) => rows.some((row) => row.kind === kind));
  const others = rows.filter(({ kind }) => !KINDS.has(kind)).map(({ event }) => event);
  return [...new Set([...kinds, ...others.sort()])];
}

/** The first that has weight, or else the first. @param {EventRow[]} rows */
export function firstEvent(rows) {
  return listEvents(rows.filter(({ weight }) => weight !== 0))[0] ?? listEvents(rows)[0];
}

/** @template {EventRow} Row @param {Row[]} rows @param {string} event A kind, or else a name. */
export function rowsOf(rows, event) {
  return rows.filter((row) => (KINDS.has(event) ? row.kind : row.event) === event);
}
