// Amounts over time, and what they come to in a range.

import { DOT, formatWeight } from "../flame/format.js";
import { floorTo } from "./time.js";

/** @import { Span } from "./time.js" */

/**
 * A row of the gateway's series, with an entry in each array for each bucket.
 * @typedef {object} Line
 * @property {string} name Of its group.
 * @property {string} unit
 * @property {boolean} [is_mean]
 * @property {number[]} starts
 * @property {(number | null)[]} weights Null if one is too great for the database.
 * @property {number[]} [recordings]
 * @property {number[]} [recorded] In milliseconds.
 * @property {boolean[]} [timed] Whether all its recordings have a duration.
 * @property {number} [coverage] The part of the time that its instances record, if they pause.
 */

/**
 * @typedef {object} Sums
 * @property {number} sum
 * @property {number} unpaused What the sum would be if no recorder paused.
 * @property {number} recordings
 * @property {Timed} timed Of the buckets in which every recording has a duration.
 */

/** @typedef {{ sum: number, recordings: number, recorded: number }} Timed */

const MIN_GAPS = 8;
const MAX_PACE_STEPS = 12;

/** @param {Line[]} lines */
export const hasWeight = (lines) => lines.some(({ weights }) => weights.some((w) => w !== 0));

/** @returns {Timed} */
const noneTimed = () => ({ sum: 0, recordings: 0, recorded: 0 });

/** @returns {Sums} */
const noSums = () => ({ sum: 0, unpaused: 0, recordings: 0, timed: noneTimed() });

/** @param {Sums} to @param {Sums} from */
function add(to, from) {
  to.sum += from.sum;
  to.unpaused += from.unpaused;
  to.recordings += from.recordings;
  to.timed.sum += from.timed.sum;
  to.timed.recordings += from.timed.recordings;
  to.timed.recorded += from.timed.recorded;
  return to;
}

/** @param {Line} line @param {number} i @returns {Sums} */
function sumsAt({ weights, recordings, recorded, timed, coverage = 1, is_mean: isMean }, i) {
  const count = recordings?.[i] ?? 0;
  const sum = (weights[i] ?? NaN) * (isMean ? count : 1);
  return {
    sum,
    unpaused: sum / coverage,
    recordings: count,
    timed: timed?.[i] ? { sum, recordings: count, recorded: recorded?.[i] ?? 0 } : noneTimed(),
  };
}

/** How long one of its recordings stands for, with the pause after it. @param {Line} line */
function turnOf(line) {
  const { timed } = line.starts.reduce((total, _, i) => add(total, sumsAt(line, i)), noSums());
  return timed.recorded / timed.recordings / (line.coverage ?? 1) || 0;
}

/**
 * What turns a weight into its rate over some seconds.  CPU time in a second is cores.
 * @param {string} event @param {string} unit @param {number} seconds
 */
export function rateOf(event, unit, seconds) {
  const isCores = event === "cpu" && unit === "nanoseconds";
  return { unit: isCores ? "cores" : `${unit}/s`, factor: 1 / seconds / (isCores ? 1e9 : 1) };
}

/**
 * The usual time between recordings, if they come steadily.
 * @param {number[]} starts @param {number} step
 */
function paceOf(starts, step) {
  const times = [...new Set(starts)].sort((a, b) => a - b);
  const gaps = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
  const usual = gaps[gaps.length >> 1];

  return gaps.length >= MIN_GAPS && usual <= MAX_PACE_STEPS * step ? usual : 0;
}

export class Series {
  /** @type {Map<number, Sums>} By the start of each bucket that has a recording. */
  buckets = new Map();

  /**
   * @param {Line[]} lines Of one unit. @param {string} event
   * @param {Span} period @param {number} step
   */
  constructor(lines, event, period, step) {
    const entries = lines.flatMap((line) =>
      line.starts.map((start, i) => ({ start, sums: sumsAt(line, i) })),
    );
    const isCounted = entries.some(({ sums }) => sums.recordings > 0);

    this.event = event;
    this.period = period;
    this.unit = lines[0]?.unit ?? "";
    this.isLevel = lines.some((line) => line.is_mean);
    this.hasPauses = lines.some((line) => line.coverage);
    this.isCores = rateOf(event, this.unit, 1).unit === "cores";
    // A recording counts whole where it starts, so a shorter bucket would have too much.
    const length = this.isLevel ? 0 : Math.max(0, ...lines.map(turnOf));
    const pace = isCounted ? paceOf(entries.map(({ start }) => start), step) : 0;
    const least = Math.min(Math.max(length, pace), period[1] - period[0]);
    this.step = step * Math.max(1, Math.round(least / step));
    for (const { start, sums } of entries) {
      const bucket = floorTo(start, this.step);
      this.buckets.set(bucket, add(this.buckets.get(bucket) ?? noSums(), sums));
    }
  }

  /** Of the buckets that touch a span. @param {Span} span */
  sumsIn([from, until]) {
    const sums = noSums();
    for (const [start, each] of this.buckets) {
      if (start < until && start + this.step > from) add(sums, each);
    }
    return sums;
  }

  /** The sum, or of a level the mean. @param {Sums} sums */
  amountOf({ sum, recordings }) {
    return this.isLevel ? sum / (recordings || 1) : sum;
  }

  /** What all instances together kept busy, on average. @param {Sums} sums @param {Span} span */
  coresOf({ unpaused }, [from, until]) {
    return unpaused / 1e6 / (until - from);
  }

  /**
   * A lone recording that is shorter than its bucket says nothing of the bucket's rest.
   * @param {Sums} sums @param {Span} span
   */
  #coresOfBar(sums, span) {
    const { sum, recorded } = sums.timed;
    return Math.max(this.coresOf(sums, span), recorded && sum / 1e6 / recorded);
  }

  /** The rate of one instance while it recorded; empty if that is not known. @param {Sums} sums */
  perInstance({ timed: { sum, recorded } }) {
    if (this.isLevel || recorded === 0) return "";
    const { unit, factor } = rateOf(this.event, this.unit, recorded / 1000);
    return formatWeight(sum * factor, unit);
  }

  /** What is drawn for each bucket. @returns {[start: number, height: number][]} */
  heights() {
    return [...this.buckets].map(([start, sums]) => {
      const cores = this.#coresOfBar(sums, [start, start + this.step]);
      return [start, (this.isCores ? cores : this.amountOf(sums)) || 0];
    });
  }

  /** @param {Span} span */
  describe(span) {
    const sums = this.sumsIn(span);
    const amount = formatWeight(this.amountOf(sums), this.unit);
    const cores = formatWeight(this.#coresOfBar(sums, span), "cores");
    return this.isCores ? amount + DOT + cores : amount;
  }
}
