// Following a task: how far each instance has come, and the result as it grows.

import { button, element } from "../flame/dom.js";
import { DOT } from "../flame/format.js";
import { NO_EVENT, NO_SELECTION, go, readState, settle } from "./address.js";
import { call } from "./api.js";
import { offerEvents } from "./menus.js";
import { fill, statusItem } from "./parts.js";
import { Refusal, explain } from "./problems.js";
import { notice, show, showNotes, showPanels } from "./screen.js";
import { SECOND } from "./time.js";

/**
 * @typedef {object} Progress
 * @property {string} service
 * @property {string} instance
 * @property {string} status
 * @property {string | null} detail
 * @property {number | null} seconds_left While it records.
 */

const POLL_INTERVAL = SECOND;

/** @type {Record<string, string>} */
const STATUSES = {
  PENDING: "Waiting",
  NOTIFIED: "Recording",
  FINISHED: "Finished",
  FAILED: "Failed",
  TIMED_OUT: "Timed out",
};

const name = element("span");
const summary = element("span", { class: "reading", role: "status" });
const instances = element("ul");
const back = button("Back to the timeline", "", () => go({ ...NO_SELECTION, ...NO_EVENT }, true));

export const progressPanel = element(
  "div",
  { class: "progress" },
  element("div", { class: "caption" }, element("b", {}, "Task"), name, back, summary),
  instances,
);

/** @param {Progress} progress */
const isOpen = ({ status }) => status === "PENDING" || status === "NOTIFIED";

/** @param {Progress[]} progress */
const countFinished = (progress) => progress.filter(({ status }) => status === "FINISHED").length;

/** @param {Progress[]} progress */
function timeLeft(progress) {
  const seconds = Math.max(...progress.map(({ seconds_left: left }) => left ?? -Infinity));

  if (seconds === -Infinity) return "";
  if (seconds <= 0) return `${DOT}uploading`;
  return `${DOT}${seconds < 60 ? "" : `${Math.floor(seconds / 60)} min `}${seconds % 60} s left`;
}

/** @param {Progress[]} progress */
function showProgress(progress) {
  const entries = progress.map(({ instance, status, detail }) => ({ instance, status, detail }));

  summary.textContent =
    `${countFinished(progress)} of ${progress.length} finished` + timeLeft(progress);
  fill(instances, entries, () =>
    entries.map(({ instance, status, detail }) =>
      statusItem(instance, status, STATUSES[status], detail),
    ),
  );
}

/** @param {Progress[]} progress */
function showNoResult(progress) {
  offerEvents(null);
  showNotes([]);
  showPanels([progressPanel]);
  if (progress.length === 0) show(notice("No such task", "It may have been deleted."));
  else if (progress.some(isOpen))
    show(notice("Waiting for recordings", "They show as they arrive."));
  else show(notice("No recordings", "No instance finished the task."));
}

/**
 * Until no instance is left to wait for.  Only a refusal that will not pass ends it sooner.
 * @param {string} task @param {AbortSignal} signal @param {() => Promise<void>} showResult
 */
export async function followTask(task, signal, showResult) {
  let shownFinished = -1;

  name.textContent = task;
  for (;;) {
    try {
      /** @type {Progress[]} */
      const progress = await call("task/status", { task }, { signal });
      const finished = countFinished(progress);

      signal.throwIfAborted();
      settle({ service: progress[0]?.service ?? readState().service });
      showProgress(progress);
      if (finished === 0) showNoResult(progress);
      else if (finished !== shownFinished) await showResult();
      shownFinished = finished;
      if (!progress.some(isOpen)) return;
    } catch (error) {
      const willPass = !(error instanceof Refusal) || error.status >= 500;
      if (signal.aborted || shownFinished < 0 || !willPass) throw error;
      summary.textContent = `${explain(error)}; trying again`;
    }
    await new Promise((done) => setTimeout(done, POLL_INTERVAL));
  }
}
