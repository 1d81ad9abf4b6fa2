// What stands in place of a view that has nothing to show, with the way on.

import { NO_COMPARISON, NO_EVENT, NO_FUNCTION, go, readState } from "./address.js";
import { listEvents, titleOf } from "./events.js";
import { Refusal, explain } from "./problems.js";
import { notice } from "./screen.js";
import { MissingRecording, latestPeriod } from "./sides.js";
import { openUpload } from "./upload.js";

/** @import { Scene } from "./scene.js" */
/** @import { Action } from "./screen.js" */
/** @import { Side } from "./sides.js" */

/** @type {Action} */
const REMOVE_FILTER = [
  "Remove the filter",
  () => go({ ...NO_COMPARISON, select: null, range: null }),
];

export function nothingStored() {
  const text = "Point an agent at this gateway, or drop a recording here.";
  return notice("Nothing is stored yet", text, ["Choose a file", () => openUpload()]);
}

/** @param {Scene} scene */
export async function emptyNotice({ loader, state, target, events, event }) {
  const others = listEvents(events).filter((name) => name !== event);

  if (target.recording && target.conditions.length === 1 && !state.event) {
    return notice("This recording has no samples", "It was stored, but its recorder wrote none.");
  }
  if (state.event && others.length > 0) {
    return notice(`No ${titleOf(event)} here`, `There is ${others.map(titleOf).join(", ")}.`, [
      "Show what there is",
      () => go({ ...NO_EVENT, ...NO_FUNCTION }),
    ]);
  }
  if (target.conditions.length > 0) {
    return notice(
      "Nothing matches the filter",
      "No sample in this period has all of that.",
      REMOVE_FILTER,
    );
  }
  const { last_start: last } = await loader.load("span", { service: state.service });
  const time = Date.parse(last);

  if (!last) return notice("No recordings yet", "Drop a file on this page, or start a task.");
  if (!target.whole || (time >= target.period[0] && time < target.period[1])) {
    return notice("No samples", "The recordings of this period have none.", [
      "Show the recordings",
      () => go({ view: "recordings" }),
    ]);
  }
  return notice("No recordings in this period", "There are some at other times.", [
    "Show the latest",
    () => go({ period: latestPeriod(last, Date.now()), range: null, base: null }, true),
  ]);
}

/** @param {unknown} error It may have the "side" that failed. @param {() => void} retry */
export function failureNotice(error, retry) {
  if (error instanceof MissingRecording) {
    return notice("No such recording", "It has been deleted, or has expired.", REMOVE_FILTER);
  }
  const { side } = /** @type {{ side?: Side }} */ (error);
  /** @type {Action[]} */
  const actions = [["Try again", retry]];

  if (side && side.period[0] < side.kept.recordings && side.kept.recordings < side.period[1]) {
    const period = /** @type {Side["period"]} */ ([side.kept.recordings, side.period[1]]);
    actions.push(["Leave out what has expired", () => go({ period, range: null, base: null })]);
  }
  if (
    error instanceof Refusal &&
    error.status === 400 &&
    (readState().select || readState().base_select)
  ) {
    actions.push(REMOVE_FILTER);
  }
  return notice("This view could not be loaded", explain(error), ...actions);
}
