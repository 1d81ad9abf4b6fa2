// Inside one recording: what it is, and its samples by their own times and threads.

import { button, element } from "../flame/dom.js";
import { DOT } from "../flame/format.js";
import { go } from "./address.js";
import { fill, visible } from "./parts.js";
import { Plot, peakOf } from "./plot.js";
import { Refusal } from "./problems.js";
import { actionsOn, lengthOf, nameOf, sourceOf } from "./recordings.js";
import { adding, equals, filterOf, pinned, selectorOf, without } from "./selectors.js";
import { Series } from "./series.js";
import { asInterval, formatTime } from "./time.js";

/** @import { Scene } from "./scene.js" */
/** @import { Condition } from "./selectors.js" */
/** @import { Line } from "./series.js" */
/** @import { Side } from "./sides.js" */

const THREAD = "thread_name";
const MAX_LANES = 12;

const panel = element("div", { class: "subject px-controls", id: "recording" });
const lanes = element("div", { class: "lanes", role: "group", "aria-label": "Threads" });

/** @param {Scene} scene */
export function recordingPanel({ sides, target: { recording } }) {
  if (!recording || sides.length > 1) return [];
  const start = formatTime(Date.parse(recording.started_at));
  const facts = [recording.format, start, lengthOf(recording), ...sourceOf(recording)];
  const back = () => go({ select: null, range: null, view: "recordings" });

  fill(panel, recording, () => [
    element("h2", {}, nameOf(recording), element("small", {}, facts.filter(Boolean).join(DOT))),
    element(
      "div",
      { class: "px-switch" },
      ...actionsOn(recording),
      button("All recordings", "", back),
    ),
  ]);
  return [panel];
}

/**
 * Null if the format has no times, or no threads, of single samples.
 * @param {Scene} scene @param {Side} side @param {Condition[]} conditions @param {number} [threads]
 * @returns {Promise<Line[] | null>}
 */
async function loadSamples({ loader, event, measure, pattern }, side, conditions, threads) {
  const select = selectorOf([...side.scope, ...conditions]);
  const values = { select, bucket: asInterval(side.step), event, measure, pattern, threads };

  return loader.load("recording/series", values).catch((error) => {
    if (error instanceof Refusal && error.status === 400) return null;
    throw error;
  });
}

/** @param {Scene} scene @param {Side} side */
export async function sampleSeries(scene, side) {
  const lines = await loadSamples(scene, side, side.conditions);
  return lines && new Series(lines, scene.event, side.period, side.step);
}

/** The busiest threads.  A drag in a lane chooses its thread too. @param {Scene} scene */
export async function threadLanes(scene) {
  const { target, event } = scene;
  if (!target.recording || scene.sides.length > 1) return [];
  const others = without(target.conditions, THREAD);
  const lines = (await loadSamples(scene, target, others, MAX_LANES)) ?? [];
  const all = lines.map((line) => new Series([line], event, target.period, target.step));
  const peak = Math.max(...all.map(peakOf));
  const chosen = pinned(target.conditions, THREAD);
  const focused = [...lanes.querySelectorAll("button")].findIndex((each) => each.matches(":focus"));

  lanes.replaceChildren(
    ...lines.map(({ name }, i) => {
      const select = filterOf(adding(others, equals(THREAD, name)));
      const toggle = button(visible(name), name, () =>
        go({ select: name === chosen ? filterOf(others) : select }),
      );
      const plot = new Plot((range) => go({ select, range }));

      toggle.setAttribute("aria-pressed", `${name === chosen}`);
      plot.show(all[i], target.range, peak);
      return element(
        "div",
        { class: chosen && name !== chosen ? "lane faded" : "lane" },
        plot.element,
        toggle,
      );
    }),
  );
  lanes.querySelectorAll("button")[focused]?.focus();
  return lines.length > 1 ? [lanes] : [];
}
