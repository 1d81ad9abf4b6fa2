// The kinds, events and measures that can be chosen, from the rows of select_events.

/**
 * @typedef {object} EventRow
 * @property {string} event
 * @property {string} kind
 * @property {string} unit
 * @property {boolean} is_level
 * @property {boolean} has_time
 */

const KINDS = new Map([
  ["cpu", "CPU"],
  ["wall", "Wall clock"],
  ["alloc", "Allocation"],
  ["heap", "Live heap"],
  ["lock", "Lock contention"],
  ["wait", "Other waits"],
  ["io", "Sockets and files"],
]);

/** @param {string} event */
export const titleOf = (event) => KINDS.get(event) ?? event;

/** Kinds first, and then the events that stand for none. @param {EventRow[]} rows */
export function listEvents(rows) {
  const kinds = [...KINDS.keys()].filter((kind) => rows.some((row) => row.kind === kind));
  const others = rows.filter(({ kind }) => !KINDS.has(kind)).map(({ event }) => event);
  return [...new Set([...kinds, ...others.sort()])];
}

/** @param {EventRow[]} rows @param {string} event A kind, or else a name. */
export function rowsOf(rows, event) {
  return rows.filter((row) => (KINDS.has(event) ? row.kind : row.event) === event);
}

/**
 * Those that apply, with their labels.  The default is "".
 * @param {EventRow[]} rows Of one event.
 */
export function listMeasures(rows) {
  const isSampled = (/** @type {EventRow} */ { kind, unit }) =>
    unit === "samples" || (unit === "count" && (kind === "cpu" || kind === "wall"));

  if (rows.length === 0) return new Map([["", "default"]]);
  if (rows.some((row) => row.is_level)) return new Map([["", "mean"], ["sum", "sum"]]);
  if (rows.some((row) => row.has_time)) return new Map([["", "time"], ["samples", "samples"]]);
  if (rows.every(isSampled)) return new Map([["", "samples"]]);
  return new Map([["", rows[0].unit], ["samples", "samples"]]);
}
