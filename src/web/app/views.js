// From the state in the address to what is on the screen.

import { formatWeight } from "../flame/format.js";
import { go, ignoredArguments, readState } from "./address.js";
import { Loader, forgetAnswers, isSignedIn } from "./api.js";
import { find } from "./dialog.js";
import { findingsPanel, loadReleases } from "./findings.js";
import { functionPanel } from "./function.js";
import { graphView } from "./graph.js";
import { groupsView } from "./groups.js";
import { offerEvents, offerServices, showState, viewOf } from "./menus.js";
import { emptyNotice, failureNotice, nothingStored } from "./notices.js";
import { counted } from "./parts.js";
import { explain } from "./problems.js";
import { followTask, progressPanel } from "./progress.js";
import { recordingPanel, sampleSeries, threadLanes } from "./recording.js";
import { recordingsView } from "./recordings.js";
import { measureSides, sumsOfSide } from "./scene.js";
import { show, showLoading, showNotes, showPanels, shown } from "./screen.js";
import { Series, hasWeight } from "./series.js";
import { findSides } from "./sides.js";
import { MINUTE } from "./time.js";
import { Timeline } from "./timeline.js";

/** @import { Scene } from "./scene.js" */
/** @import { Content, Note } from "./screen.js" */
/** @import { Side } from "./sides.js" */

const timelines = { base: new Timeline("base"), target: new Timeline("range") };

/** Where the periods that end now end, and what was on show when the clock was read. */
let clock = { now: 0, subject: "" };
/** Stops the view that is loading, or following a task. */
let running = new AbortController();

/** @param {Scene | null} scene @param {Loader} loader @returns {Note[]} */
function notesOn(scene, loader) {
  const ignored = ignoredArguments();
  const { focus } = readState();
  /** @type {Note[]} */
  const notes = [...loader.warnings].map((warning) => [explain(warning)]);

  if (ignored.length > 0)
    notes.push([`The page cannot use this part of its address: ${ignored.join(", ")}`]);
  if (!scene || viewOf(scene.state) !== "graph") return notes;
  if (focus && !scene.pattern) {
    notes.push([`Only the stacks that match ${focus}`, ["Show all", () => go({ focus: null })]]);
  }
  for (const { side, lines, leftOut } of scene.sides) {
    const sumsOf = (/** @type {Series} */ series) => sumsOfSide(side, series);
    for (const series of leftOut) {
      const sums = sumsOf(series);
      const amount = formatWeight(series.amountOf(sums), series.unit);
      const names = lines
        .filter(({ unit }) => unit === series.unit)
        .filter((one) => sumsOf(new Series([one], scene.event, side.period, side.step)).recordings)
        .map(({ name }) => name);
      const senders = names.length > 5 ? counted(names.length, "service") : names.join(", ");
      const source = `${counted(sums.recordings, "recording")} from ${senders}`;
      notes.push([
        `Not in this graph: ${amount} of ${source}, in a unit that cannot be added.`,
        ["Show that instead", () => go({ unit: series.unit })],
      ]);
    }
  }
  return notes;
}

/** @param {Side} side */
const timelineOf = (side) => (side.isBase ? timelines.base : timelines.target);

/** @param {Scene} scene */
async function showPanelsOf(scene) {
  const { sides, state } = scene;
  const [findings, releases, lanes, ...bars] = await Promise.all([
    findingsPanel(scene),
    Promise.all(sides.map(({ side }) => loadReleases(scene, side))),
    threadLanes(scene),
    ...sides.map(({ side, series }) =>
      side.recording ? sampleSeries(scene, side) : side.whole ? series : null,
    ),
  ]);

  sides.forEach(({ side }, i) => {
    timelineOf(side).show(side, bars[i], sides.length > 1);
    if (bars[i]) timelineOf(side).markReleases(releases[i]);
  });
  showPanels([
    ...findings,
    ...(state.task ? [progressPanel] : []),
    ...recordingPanel(scene),
    ...functionPanel(scene),
    ...sides.map(({ side }) => timelineOf(side).element),
    ...lanes,
  ]);
}

/** @param {Scene} scene @returns {Promise<Content>} */
async function contentOf(scene) {
  const view = viewOf(scene.state);
  const isOverview = view === "groups" && !scene.state.service && !scene.state.select;

  if (view === "recordings") return recordingsView(scene);
  if (!isOverview && scene.sides.every(({ lines }) => !hasWeight(lines)))
    return emptyNotice(scene);
  return view === "groups" ? groupsView(scene) : graphView(scene);
}

/** @param {Loader} loader @param {string[]} services */
async function showScene(loader, services) {
  const all = await findSides(loader, clock.now).catch((error) => {
    if (!loader.signal.aborted) showPanels([]);
    throw error;
  });
  const sides = viewOf(readState()) === "graph" ? all : all.slice(-1);
  const failWithSide = (/** @type {Error} */ error) => {
    throw Object.assign(error, { side: sides[sides.length - 1] });
  };

  offerServices(services);
  showState();
  const scene = await measureSides(loader, sides).catch((error) => {
    // Its filter and its times are the way out of most failures.
    if (loader.signal.aborted) throw error;
    for (const side of sides) {
      timelineOf(side).show(side, new Series([], "", side.period, side.step), sides.length > 1);
    }
    showPanels(sides.map((side) => timelineOf(side).element));
    return failWithSide(error);
  });

  shown.scene = scene;
  offerEvents(scene);
  const [content] = await Promise.all([contentOf(scene).catch(failWithSide), showPanelsOf(scene)]);
  loader.signal.throwIfAborted();
  showNotes([...notesOn(scene, loader), ...(content.notes ?? [])]);
  show(content);
}

/** @param {Loader} loader */
async function showAddress(loader) {
  /** @type {{ service: string }[]} */
  const rows = await loader.load("services", {});
  const services = rows.map((row) => row.service);
  const { task, service } = readState();

  find("#sign-out", HTMLElement).hidden = !isSignedIn();
  offerServices(services);
  if (task) {
    return followTask(task, loader.signal, () => {
      forgetAnswers();
      return showScene(loader, services);
    });
  }
  if (services.length > 0 || service) return showScene(loader, services);
  offerEvents(null);
  showPanels([]);
  showNotes(notesOn(null, loader));
  show(nothingStored());
}

/** @param {boolean} isFresh Whether to forget what has been loaded, and read the clock. */
export async function refresh(isFresh) {
  const { service, period, select, view, task } = readState();
  const subject = JSON.stringify([service, period, select, view, task]);

  running.abort();
  running = new AbortController();
  const loader = new Loader(running.signal);
  if (isFresh || subject !== clock.subject || Date.now() - clock.now > MINUTE) {
    forgetAnswers();
    clock = { now: Date.now(), subject };
  }
  showState();
  showLoading();
  try {
    await showAddress(loader);
  } catch (error) {
    if (loader.signal.aborted) return;
    running.abort();
    showNotes(notesOn(null, loader));
    show(failureNotice(error, () => refresh(true)));
  }
}
