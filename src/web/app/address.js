// The page's state, which lives in its address and nowhere else.

import { PERIODS, iso } from "./time.js";

/** @import { Span } from "./time.js" */

/**
 * Each reader gives null for text that it cannot read.  The manual's web page describes the keys.
 * @typedef {{ [Key in keyof typeof READERS]: ReturnType<(typeof READERS)[Key]> | null }} State
 */

const asText = (/** @type {string} */ text) => text;

/** @param {string[]} values */
const oneOf =
  (...values) =>
  (/** @type {string} */ text) =>
    values.includes(text) ? text : null;

/** FROM/UNTIL. @param {string} text @returns {Span | null} */
function asSpan(text) {
  const [from, until] = text.split("/").map(Date.parse);
  return from < until ? [from, until] : null;
}

const READERS = {
  service: asText,
  select: asText,
  task: asText,
  event: asText,
  measure: asText,
  unit: asText,
  period: (/** @type {string} */ text) => (PERIODS.has(text) ? text : asSpan(text)),
  range: asSpan,
  base: asSpan,
  base_select: asText,
  per: oneOf("second", "total", "share"),
  view: oneOf("graph", "groups", "recordings"),
  by: asText,
  function: asText,
  part: oneOf("callees", "callers", "stacks"),
  focus: asText,
  search: asText,
  inverted: (/** @type {string} */ text) => text === "true" || null,
  zoom: asText,
  sort: oneOf("growth", "fall", "change"),
};

/** Changes that forget one side of the state, for spreading into others. */
export const NO_COMPARISON = { base: null, base_select: null, per: null, sort: null };
export const NO_EVENT = { event: null, measure: null, unit: null };
export const NO_FUNCTION = { function: null, part: null, focus: null, zoom: null };
export const NO_SELECTION = {
  ...NO_COMPARISON,
  ...NO_FUNCTION,
  select: null,
  task: null,
  unit: null,
  view: null,
  by: null,
  search: null,
};

/** @returns {State} */
export function readState() {
  const query = new URLSearchParams(location.search);
  const entries = Object.entries(READERS).map(([name, read]) => {
    const text = query.get(name);
    return [name, text ? read(text) : null];
  });
  return Object.fromEntries(entries);
}

/** The arguments of the address that have no effect, as name=value. */
export function ignoredArguments() {
  const state = new Map(Object.entries(readState()));
  return [...new URLSearchParams(location.search)]
    .filter(([name, text]) => text && !state.get(name))
    .map(([name, text]) => `${name}=${text}`);
}

/** @param {URLSearchParams} query @param {Partial<State>} changes */
function write(query, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, Array.isArray(value) ? value.map(iso).join("/") : `${value}`);
    else query.delete(name);
  }
  return `?${query}`.replace(/%3A|%2F/g, decodeURIComponent);
}

/** The present address, with some changes. @param {Partial<State>} changes */
export const addressWith = (changes) =>
  write(new URLSearchParams(), { ...readState(), ...changes });

/**
 * Notes what is already on show, which is no step of the history.
 * @param {Partial<State>} changes
 */
export function settle(changes) {
  const query = new URLSearchParams(location.search);
  if (write(query, {}) !== write(query, changes)) history.replaceState(null, "", write(query, {}));
}

/**
 * Makes a step, which the page follows as it does back and forward.
 * @param {Partial<State>} changes @param {boolean} isFresh Whether to forget what has been loaded.
 */
export function go(changes, isFresh = false) {
  if (addressWith(changes) !== addressWith({})) history.pushState(null, "", addressWith(changes));
  dispatchEvent(new PopStateEvent("popstate", { state: { isFresh } }));
}
