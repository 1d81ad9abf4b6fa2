// A scene: the sides, with the event, the measure and the unit in which every view shows them.

import { readState } from "./address.js";
import { withCoverage } from "./coverage.js";
import { listEvents, rowsOf } from "./events.js";
import { patternOf } from "./selectors.js";
import { Series, hasWeight } from "./series.js";
import { asInterval } from "./time.js";

/** @import { State } from "./address.js" */
/** @import { Loader } from "./api.js" */
/** @import { EventRow } from "./events.js" */
/** @import { Line } from "./series.js" */
/** @import { Side } from "./sides.js" */

/**
 * @typedef {object} Measured
 * @property {Side} side
 * @property {Line[]} lines One for each service and unit.
 * @property {Series} series Those that the graph has.
 * @property {Series[]} leftOut Those that cannot be added to them, and are in the range.
 */

/**
 * @typedef {object} Scene
 * @property {State} state
 * @property {Loader} loader
 * @property {Measured[]} sides The target, after the base if there is one.
 * @property {Side} target
 * @property {EventRow[]} events
 * @property {string} event
 * @property {string | null} measure For graphs.
 * @property {string | null} seriesMeasure For lines, which may differ in unit.
 * @property {string | null} unit The one that is kept, if not all can be added.
 * @property {string | null} pattern Of the function that is open.
 */

/** @param {Loader} loader @param {Side[]} sides @param {EventRow[]} events @param {string} event */
async function loadLines(loader, sides, events, event) {
  const state = readState();
  const hasTime = rowsOf(events, event).some((row) => row.has_time);
  const measure = state.measure ?? (hasTime ? "nanoseconds" : null);
  const pattern = state.function && patternOf(state.function);
  const lines = await Promise.all(
    sides.map(async (side) => {
      const ofSide = await loader.load("series", {
        select: side.selector,
        during: side.whole,
        bucket: asInterval(side.step),
        event,
        measure,
        pattern,
        by: "service_name",
      });
      return withCoverage(loader, side, event, ofSide);
    }),
  );
  return { event, measure, pattern, lines };
}

/**
 * Of the event that is asked for, or else the first with weight.
 * @param {Loader} loader @param {Side[]} sides @param {EventRow[]} events
 */
async function chooseLines(loader, sides, events) {
  const asked = readState().event;
  const candidates = asked ? [asked] : listEvents(events);

  for (const event of candidates) {
    const loaded = await loadLines(loader, sides, events, event);
    if (hasWeight(loaded.lines.flat())) return loaded;
  }
  return loadLines(loader, sides, events, candidates[0] ?? "cpu");
}

/** In a side's range. @param {Side} side @param {Series} series */
export const sumsOfSide = ({ period, range, whole }, series) =>
  series.sumsIn(whole ? (range ?? period) : [-Infinity, Infinity]);

/**
 * A series for each unit: those in the range first, and of them time, and then the most recorded.
 * @param {Side} side @param {Line[]} lines @param {string} event
 */
function partByUnit(side, lines, event) {
  return [...new Set(lines.map(({ unit }) => unit))]
    .map((unit) => {
      const series = new Series(
        lines.filter((line) => line.unit === unit),
        event,
        side.period,
        side.step,
      );
      return { series, count: sumsOfSide(side, series).recordings };
    })
    .map((part) => ({
      ...part,
      rank: part.count && part.series.unit === "nanoseconds" ? Infinity : part.count,
    }))
    .sort((a, b) => b.rank - a.rank);
}

/** @param {Loader} loader @param {Side[]} sides @returns {Promise<Scene>} */
export async function measureSides(loader, sides) {
  const state = readState();
  const lists = sides.map(({ selector, whole }) =>
    loader.load("events", { select: selector, during: whole }),
  );
  /** @type {EventRow[]} */
  const events = (await Promise.all(lists)).flat();
  const { event, measure, pattern, lines } = await chooseLines(loader, sides, events);
  const parts = sides.map((side, i) => partByUnit(side, lines[i], event));
  const mixed = [...parts]
    .reverse()
    .find((ofSide) => ofSide.filter(({ count }) => count > 0).length > 1);
  const asked = mixed?.find(({ series, count }) => count > 0 && series.unit === state.unit);
  const unit = (asked ?? mixed?.[0])?.series.unit ?? null;
  const measured = sides.map((side, i) => {
    const kept = parts[i].find(({ series }) => unit === null || series.unit === unit);
    const others = parts[i].filter((part) => part !== kept && part.count > 0);
    const series = kept?.series ?? new Series([], event, side.period, side.step);
    return { side, lines: lines[i], series, leftOut: others.map((part) => part.series) };
  });
  const isTime = measured.every(({ series }) => ["nanoseconds", ""].includes(series.unit));

  return {
    state,
    loader,
    events,
    event,
    unit,
    pattern,
    sides: measured,
    target: sides[sides.length - 1],
    measure: measure === "nanoseconds" && !isTime ? null : measure,
    seriesMeasure: measure,
  };
}
