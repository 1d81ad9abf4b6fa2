// Ranges of time.  They are shown in the browser's zone, and sent in UTC.

/** @typedef {[from: number, until: number]} Span In milliseconds; "until" is not in it. */
/** @typedef {{recordings: number, rollups: number}} Kept The times from which each is kept. */

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const MAX_BUCKETS = 180;
const STEPS = [
  ...[1, 10, 100].flatMap((length) => [length, 2 * length, 5 * length]),
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12, 24].map((count) => count * HOUR),
].sort((a, b) => a - b);

/** The periods that end now, by their names in the address. */
export const PERIODS = new Map([
  ["15m", { label: "Last 15 minutes", length: 15 * MINUTE }],
  ["1h", { label: "Last hour", length: HOUR }],
  ["6h", { label: "Last 6 hours", length: 6 * HOUR }],
  ["24h", { label: "Last 24 hours", length: DAY }],
  ["7d", { label: "Last 7 days", length: 7 * DAY }],
  ["30d", { label: "Last 30 days", length: 30 * DAY }],
]);

/** A round length that cuts another into so many parts at most. @param {number} length */
export function stepOf(length, parts = MAX_BUCKETS) {
  return STEPS.find((step) => step * parts >= length) ?? Math.ceil(length / parts / DAY) * DAY;
}

/** @param {number} time @param {number} step */
export const floorTo = (time, step) => Math.floor(time / step) * step;

/** Whole steps that hold both. @param {number} first @param {number} last @returns {Span} */
export function cover(first, last, step = SECOND) {
  return [floorTo(first, step), floorTo(last, step) + step];
}

/** Whole buckets, the last of which holds a time. @param {number} time @param {number} length */
export function endingAt(time, length) {
  return cover(time - length + stepOf(length), time, stepOf(length));
}

/**
 * The nearest span that the store can answer: whole hours where it has only rollups, and no time of
 * which it has nothing.  One that has wholly expired is left for the store to refuse.
 * @param {Span} span @param {Kept} kept @returns {Span}
 */
export function fit([from, until], kept) {
  const [start, end] = cover(from, until - 1, HOUR);

  if (until <= kept.rollups) return [from, until];
  return [
    Math.max(from < kept.recordings ? start : from, kept.rollups),
    until < kept.recordings ? end : until,
  ];
}

/** @param {number} time */
export const iso = (time) => new Date(time).toISOString().replace(".000Z", "Z");

/** As PostgreSQL reads a tstzrange. @param {Span} span */
export const asRange = ([from, until]) => `[${iso(from)},${iso(until)})`;

/** As PostgreSQL reads an interval. @param {number} step */
export const asInterval = (step) => `${step / SECOND} seconds`;

/** For a datetime-local field. @param {number} time */
export function asLocal(time) {
  return iso(time - new Date(time).getTimezoneOffset() * MINUTE).slice(0, -1);
}

/** @param {Intl.DateTimeFormatOptions} options */
const formatter = (options) => new Intl.DateTimeFormat("en-GB", options);
const moments = formatter({ dateStyle: "medium", timeStyle: "medium" });
const days = formatter({ day: "numeric", month: "short" });
const dates = formatter({ dateStyle: "medium" });

/** @param {number} time */
export const formatTime = (time) => moments.format(time);

/** As UTC+5:30. @param {number} time */
export function formatZone(time) {
  const parts = formatter({ timeZoneName: "shortOffset" }).formatToParts(time);
  return parts[parts.length - 1].value.replace(/^GMT(\+0$)?/, "UTC");
}

/** @param {number} step One that stepOf gives. */
export function formatStep(step) {
  /** @type {[number, string][]} */
  const units = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"], [SECOND, "s"]];
  const [length, unit] = units.find(([least]) => step >= least) ?? [1, "ms"];
  return `${Number((step / length).toFixed(2))} ${unit}`;
}

/** @param {Span} span */
export const formatSpan = ([from, until]) => moments.formatRange(from, until);

/**
 * Round local times, but none so near an end that its label is cut.
 * @param {Span} span @param {number} most
 */
export function ticksOf([from, until], most) {
  const step = stepOf(until - from, most);
  const offset = new Date(from).getTimezoneOffset() * MINUTE;
  const margin = (until - from) / most / 4;
  const first = floorTo(from + margin - offset, step) + step + offset;
  const ticks = [];

  for (let time = first; time < until - margin; time += step) {
    const clock = asLocal(time).slice(11, step < SECOND ? 23 : step < MINUTE ? 19 : 16);
    const isDay = step >= DAY || clock === "00:00";
    ticks.push({ time, label: isDay ? (step > 30 * DAY ? dates : days).format(time) : clock });
  }
  return ticks;
}
