// From the state in the address to what is on the screen.

import { go, readState, settle } from "./address.js";
import { call } from "./api.js";
import { explain } from "./dialog.js";
import { KINDS, firstEvent, listEvents, rowsOf } from "./events.js";
import {
  fillMenu, menus, offerEvents, overview, showChoices, showFlame, showLoading, showNotice,
} from "./screen.js";
import { MAX_NODES, flameSql, serviceProfile, taskProfile, timelineSql } from "./sql.js";
import { isOpen, progressPanel } from "./tasks.js";
import { HOUR, MINUTE, PERIODS, asRange, cover, endingAt, fit, stepOf } from "./time.js";
import { Timeline, seriesOf } from "./timeline.js";
import { openUpload } from "./upload.js";

/** @import { State } from "./address.js" */
/** @import { Arguments } from "./api.js" */
/** @import { Progress } from "./tasks.js" */
/** @import { Kept, Span } from "./time.js" */
/** @import { Series, TimelineRow } from "./timeline.js" */

const POLL_INTERVAL = 1000;

/** The last answer of some routes, so that a drag does not load the timeline again. */
const answers = new Map();
/** Where the periods that end now end. */
let now = Date.now();
/** Stops the view that is loading, or following a task. */
let running = new AbortController();

/** @param {string} route @param {Arguments} values @param {AbortSignal} signal */
async function load(route, values, signal) {
  const answer = await call(route, values, { signal });
  signal.throwIfAborted();
  return answer;
}

/** @param {string} route @param {Arguments} values @param {AbortSignal} signal */
async function recall(route, values, signal) {
  const key = JSON.stringify(values);
  if (answers.get(route)?.key !== key) {
    answers.set(route, { key, answer: await load(route, values, signal) });
  }
  return answers.get(route).answer;
}

/** When its first and last recordings start. @param {string} service @param {AbortSignal} signal */
async function spanOf(service, signal) {
  const { first_start: first, last_start: last } = await recall("span", { service }, signal);
  return first ? [Date.parse(first), Date.parse(last)] : null;
}

/**
 * From when it has single recordings, and from when anything.
 * @param {string} service @param {AbortSignal} signal @returns {Promise<Kept>}
 */
async function keptOf(service, signal) {
  const span = await recall("span", { service }, signal);
  const [recordings, rollups] = [span.recordings_from, span.rollups_from].map((time) =>
    time ? Date.parse(time) : -Infinity,
  );
  return { recordings, rollups };
}

/** @param {State["period"]} period @returns {Span} */
function resolve(period) {
  return Array.isArray(period) ? period : endingAt(now, PERIODS.get(period ?? "")?.length ?? HOUR);
}

/** The last hour, or else the last that has a recording. @param {number[] | null} span */
function latestPeriod(span) {
  const [from, until] = resolve("1h");
  return !span || (span[1] >= from && span[1] < until) ? "1h" : endingAt(span[1], HOUR);
}

/** The period grows to hold a range that is typed, or that time has left behind. */
function holdRanges() {
  const { period, range, base } = readState();
  const [from, until] = resolve(period);
  const times = [from, until, ...(range ?? []), ...(base ?? [])];
  const [first, last] = [Math.min(...times), Math.max(...times)];

  if (first < from || last > until) settle({ period: [first, last] });
}

/** @param {Span} span @param {Span} period */
const overlaps = (span, period) => span[0] < period[1] && span[1] > period[0];

/** @param {Series} series @param {State} state */
function showTimelines(series, { range, base }) {
  /** @type {[string, () => void][]} */
  const actions = [];

  if (range && !base) {
    actions.push(["Zoom in", () => go({ period: range, range: null })]);
    actions.push(["Clear", () => go({ range: null })]);
  }
  const name = base ? "Target" : "Range";
  const strips = [new Timeline(name, series, range, (span) => go({ range: span }), actions)];

  if (base) strips.unshift(new Timeline("Base", series, base, (span) => go({ base: span }), []));
  overview.replaceChildren(...strips.map(({ element }) => element));
}

/** @param {string} service @param {AbortSignal} signal */
async function showNoRecordings(service, signal) {
  const span = await spanOf(service, signal);
  const showLatest = () => go({ period: latestPeriod(span), range: null, base: null });

  if (span) {
    showNotice("No recordings in this period", "The service has some at other times.", [
      "Show the latest", showLatest,
    ]);
  } else {
    showNotice("No recordings yet", "Drop a file on this page, or start a task.");
  }
}

/** @param {string} service @param {AbortSignal} signal */
async function showService(service, signal) {
  if (!readState().period) settle({ period: latestPeriod(await spanOf(service, signal)) });
  const kept = await keptOf(service, signal);
  const fitted = (/** @type {Span | null} */ span) => span && fit(span, kept);

  settle({ range: fitted(readState().range), base: fitted(readState().base) });
  holdRanges();
  const state = readState();
  const { measure, base } = state;
  const period = fit(resolve(state.period), kept);
  const range = state.range ?? period;
  const step = Math.max(stepOf(period[1] - period[0]), period[0] < kept.recordings ? HOUR : 0);
  const values = { service, bucket: `${step / 1000} seconds`, during: asRange(period) };

  showChoices(state);
  /** @type {TimelineRow[]} */
  const rows = await recall("timeline", values, signal);
  const inRange = rows.filter(({ bucket_start: start }) =>
    overlaps([Date.parse(start), Date.parse(start) + step], range),
  );
  const event = state.event ?? firstEvent(inRange) ?? firstEvent(rows) ?? null;

  settle({ event });
  offerEvents(listEvents(rows), event);
  showTimelines(seriesOf(rowsOf(rows, event), period, step, measure), state);
  if (rows.length === 0) return showNoRecordings(service, signal);

  const choice = { service, during: asRange(range), event, measure, max_nodes: MAX_NODES };
  const data = await (base
    ? load("diff", { ...choice, base: asRange(base) }, signal)
    : load("flame", choice, signal));
  const profiles = (base ? [base, range] : [range]).map((span) => serviceProfile(service, span));
  showFlame(data, event, [
    ...flameSql(profiles, event, measure),
    timelineSql(service, period, step, KINDS.has(event) ? "kind" : "event", event),
  ]);
}

/** @param {string} task @param {AbortSignal} signal */
async function showTaskResult(task, signal) {
  const events = listEvents(await load("task/events", { task }, signal));
  const { measure, event: chosen } = readState();
  const event = chosen ?? events[0] ?? "cpu";

  offerEvents(events, event);
  const data = await load("task/flame", { task, event, measure, max_nodes: MAX_NODES }, signal);
  showFlame(data, event, flameSql([taskProfile(task)], event, measure));
}

/** Until no instance is left to wait for. @param {string} task @param {AbortSignal} signal */
async function followTask(task, signal) {
  let lastProgress = "";
  let lastFinished = 0;

  offerEvents([], null);
  for (;;) {
    /** @type {Progress[]} */
    const progress = await load("task/status", { task }, signal);
    const finished = progress.filter(({ status }) => status === "FINISHED").length;

    if (JSON.stringify(progress) !== lastProgress) {
      overview.replaceChildren(progressPanel(task, progress));
      if (finished > lastFinished) await showTaskResult(task, signal);
      else if (finished === 0) showNoResult(progress);
    }
    if (!progress.some(isOpen)) return;
    [lastProgress, lastFinished] = [JSON.stringify(progress), finished];
    await new Promise((done) => setTimeout(done, POLL_INTERVAL));
  }
}

/** @param {Progress[]} progress */
function showNoResult(progress) {
  if (progress.length === 0) showNotice("No such task", "It may have been deleted.");
  else if (progress.some(isOpen)) showNotice("Waiting for recordings", "They show as they arrive.");
  else showNotice("No recordings", "No instance finished the task.");
}

/** @param {AbortSignal} signal */
async function showState(signal) {
  /** @type {{ service: string }[]} */
  const rows = await recall("services", {}, signal);
  const services = rows.map((row) => row.service);
  const { task, service: chosen } = readState();
  const service = chosen ?? services[0] ?? null;

  settle({ service });
  fillMenu(menus.service, services, service);
  showChoices(readState());
  if (task) return followTask(task, signal);
  if (service) return showService(service, signal);
  offerEvents([], null);
  overview.replaceChildren();
  showNotice("Nothing is stored yet", "Point an agent at this gateway, or drop a recording here.", [
    "Choose a file", () => openUpload(),
  ]);
}

/** @param {boolean} isFresh Whether to forget what has been loaded, and read the clock. */
export async function refresh(isFresh) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const oldOverview = overview.firstChild;

  if (isFresh) {
    answers.clear();
    now = Date.now();
  }
  showLoading();
  try {
    await showState(signal);
  } catch (error) {
    if (signal.aborted) return;
    if (overview.firstChild === oldOverview) overview.replaceChildren();
    showNotice("This view could not be loaded", explain(error), ["Try again", () => refresh(true)]);
  }
}

/** @param {string} name One of PERIODS, or else all time. */
export async function choosePeriod(name) {
  const { service } = readState();
  // If this fails, so will the view, which then says why.
  const span = PERIODS.has(name) ? null : await call("span", { service }).catch(() => null);
  const period = span?.first_start
    ? cover(Date.parse(span.first_start), Date.parse(span.last_start), MINUTE)
    : name;
  go({ period, range: null, base: null }, true);
}

/** A range is compared with as long a time before it; without one, the period's two halves are. */
export function toggleComparison() {
  const state = readState();
  const period = resolve(state.period);
  const [start, end] = period;
  const middle = start + Math.ceil((end - start) / 2000) * 1000;
  const [from, until] = state.range ?? [middle, end];

  if (state.base) go({ base: null });
  else go({ base: [state.range ? 2 * from - until : start, from], range: [from, until] });
}
