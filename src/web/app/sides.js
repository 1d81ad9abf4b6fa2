// What the address selects: one side, or a base and a target, each with its filter and its times.

import { readState, settle } from "./address.js";
import { equals, filterOf, pinned, selectorOf, without } from "./selectors.js";
import { HOUR, MINUTE, PERIODS, asRange, cover, endingAt, fit, stepOf } from "./time.js";

/** @import { Loader } from "./api.js" */
/** @import { Condition } from "./selectors.js" */
/** @import { Kept, Span } from "./time.js" */

/**
 * @typedef {object} Recording
 * @property {string} service
 * @property {string} id
 * @property {string} instance
 * @property {string} started_at
 * @property {string} ended_at
 * @property {Record<string, string>} labels
 * @property {string | null} format
 * @property {string[]} events
 * @property {string | null} file_name
 * @property {boolean} has_original
 * @property {number} of How many the list would have in all.
 */

/**
 * @typedef {object} Side
 * @property {boolean} isBase
 * @property {Condition[]} scope The service and the task.
 * @property {Condition[]} conditions The filter.
 * @property {string} selector Both together.
 * @property {string[]} services Those that they allow by name.
 * @property {Recording | null} recording If the filter names one.  Its samples' times then count.
 * @property {Kept} kept
 * @property {Span} period What the timeline covers.
 * @property {Span | null} range What is chosen in that.
 * @property {string | null} whole The period, as a tstzrange; null for a recording or a task.
 * @property {string | null} during The range, or else the same.
 * @property {number} step
 */

/** So many buckets make a day's an hour long, which rollups can answer. */
export const SPARK_BUCKETS = 30;

export class MissingRecording extends Error {}

/** @param {string | null} time */
const keptFrom = (time) => (time ? Date.parse(time) : -Infinity);

/** @param {string} first @param {string} last */
export const spanOf = (first, last, step = 1) => cover(Date.parse(first), Date.parse(last), step);

/**
 * The last hour, or else the last that has a recording.
 * @param {string | null} last @param {number} now
 */
export function latestPeriod(last, now) {
  const [from, until] = endingAt(now, HOUR);
  const time = last ? Date.parse(last) : now;
  return time >= from && time < until ? "1h" : endingAt(time, HOUR);
}

/** @param {Loader} loader @param {number} now @returns {Promise<Span>} */
async function findPeriod(loader, now) {
  const { service, task, period: given } = readState();
  const select = task && selectorOf([equals("task_id", task)]);
  const { first_start: first, last_start: last } =
    given && !task ? {} : await loader.load("span", { service, select });
  const period = task && first ? spanOf(first, last, MINUTE) : (given ?? latestPeriod(last, now));

  if (Array.isArray(period)) return period;
  if (!task) settle({ period });
  return endingAt(now, PERIODS.get(period)?.length ?? HOUR);
}

/** @param {Loader} loader @param {string | null} filter */
async function loadFilter(loader, filter) {
  const scope = await loader.load("scope", { service: readState().service, filter });
  /** @type {Condition[]} */
  const conditions = scope.conditions;
  const service = pinned(conditions, "service_name") ?? readState().service;
  const id = pinned(conditions, "profile_id");
  const select = id && selectorOf([equals("profile_id", id)]);
  /** @type {Recording | null} */
  const recording = select ? (await loader.load("recordings", { service, select }))[0] : null;
  const kept = {
    recordings: keptFrom(scope.recordings_from),
    rollups: keptFrom(scope.rollups_from),
  };

  if (select && !recording) throw new MissingRecording();
  return {
    conditions,
    services: scope.services,
    recording,
    kept,
    service: recording?.service ?? service,
  };
}

/**
 * It grows to hold a range that is typed, or that time has left behind.
 * @param {(Span | null)[]} spans
 */
function holding(spans) {
  const times = spans.flatMap((span) => span ?? []);
  return /** @type {Span} */ ([Math.min(...times), Math.max(...times)]);
}

/** @param {Loader} loader @param {number} now @returns {Promise<Side[]>} */
export async function findSides(loader, now) {
  const { select, base_select: baseSelect, base, task, service } = readState();
  const [target, other, period] = await Promise.all([
    loadFilter(loader, select),
    baseSelect ? loadFilter(loader, baseSelect) : null,
    findPeriod(loader, now),
  ]);

  if (pinned(target.conditions, "service_name") || target.service !== service) {
    target.conditions = without(target.conditions, "service_name");
    settle({ service: target.service, select: filterOf(target.conditions) });
  }
  const { range } = readState();
  const filters = base || other ? [other ?? target, target] : [target];
  const isShared = filters.every(({ recording }) => !recording);
  const ranges = filters.map((_, i) =>
    i < filters.length - 1 ? (base ?? (isShared ? range : null)) : range,
  );
  const held = holding([period, ...ranges.filter((_, i) => !filters[i].recording)]);

  return filters.map(({ conditions, services, recording, kept, service: own }, i) => {
    const scope = [
      ...(own && !pinned(conditions, "service_name") ? [equals("service_name", own)] : []),
      ...(task ? [equals("task_id", task)] : []),
    ];
    const chosen = ranges[i] && (recording ? ranges[i] : fit(ranges[i], kept));
    const covered = recording ? spanOf(recording.started_at, recording.ended_at) : fit(held, kept);
    const whole = recording || task ? null : asRange(covered);
    const step = stepOf(covered[1] - covered[0], own ? undefined : SPARK_BUCKETS);

    return {
      isBase: i < filters.length - 1,
      scope,
      conditions,
      services,
      recording,
      kept,
      whole,
      selector: selectorOf([...scope, ...conditions]),
      period: covered,
      range: task && !recording ? null : chosen,
      during: chosen && (recording || !task) ? asRange(chosen) : whole,
      step: !recording && covered[0] < kept.recordings ? Math.max(step, HOUR) : step,
    };
  });
}
