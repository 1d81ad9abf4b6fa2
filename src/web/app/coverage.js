// Profilers that record only now and then: their CPU time is a part of what their services used.

import { pinned, selectorOf } from "./selectors.js";
import { rateOf } from "./series.js";
import { MINUTE, asRange } from "./time.js";

/** @import { Loader } from "./api.js" */
/** @import { Line } from "./series.js" */
/** @import { Side } from "./sides.js" */

const SAMPLE_LENGTH = 6 * MINUTE;
const MIN_TURNS = 3;
/** Starts are known to the second, so a little less than all may be all. */
const MAX_PART = 0.9;

/**
 * Rollups know no instances, so a few minutes of recordings speak for the period: its last,
 * or the newest if those have expired.
 * @param {Loader} loader @param {Side} side @param {string} event
 * @param {Line[]} lines One for each service. @returns {Promise<Line[]>}
 */
export async function withCoverage(loader, { scope, whole, kept, step }, event, lines) {
  const ofCores = lines.filter(({ unit }) => rateOf(event, unit, 1).unit === "cores");

  if (!whole || ofCores.length === 0) return lines;
  const span = await loader.load("span", { service: pinned(scope, "service_name") });
  const newest = Date.parse(span.last_start) + 1;
  const end = Math.max(...ofCores.map(({ starts }) => Math.max(...starts))) + step;
  const until = end - SAMPLE_LENGTH >= kept.recordings ? Math.min(end, newest) : newest;
  const from = Math.max(until - SAMPLE_LENGTH, kept.recordings);

  if (!(from < until)) return lines;
  /** @type {{ service: string, turns: number, part: number }[]} */
  const rows = await loader.load("coverage", {
    select: selectorOf(scope),
    during: asRange([from, until]),
  });
  const pausing = rows.filter(({ turns, part }) => turns >= MIN_TURNS && part < MAX_PART);
  const parts = new Map(pausing.map(({ service, part }) => [service, part]));

  return lines.map((line) =>
    ofCores.includes(line) ? { ...line, coverage: parts.get(line.name) } : line,
  );
}
