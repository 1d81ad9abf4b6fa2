// The list of recordings, and what can be done with one.

import { button, element } from "../flame/dom.js";
import { DOT, formatWeight } from "../flame/format.js";
import { NO_COMPARISON, NO_EVENT, NO_FUNCTION, go } from "./address.js";
import { call, request } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { counted, link, save, table, visible } from "./parts.js";
import { Picker } from "./picker.js";
import { explain } from "./problems.js";
import { showNotes, shown } from "./screen.js";
import { equals, selectorOf } from "./selectors.js";
import { recordingsSql } from "./sql.js";
import { formatTime } from "./time.js";

/** @import { State } from "./address.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Content } from "./screen.js" */
/** @import { Recording } from "./sides.js" */

const MAX_LISTED = 200;

/** @type {Recording | null} */
let doomed = null;

/** @param {Recording} recording */
export const nameOf = ({ file_name: name, id }) => name ?? `Recording ${id}`;

/** @param {{ id: string }} recording */
const selecting = ({ id }) => selectorOf([equals("profile_id", id)]);

/** @param {{ service: string, id: string }} recording @returns {Partial<State>} */
export const opening = (recording) => ({
  ...NO_COMPARISON,
  ...NO_EVENT,
  ...NO_FUNCTION,
  service: recording.service,
  select: selecting(recording),
  range: null,
  view: null,
  task: null,
});

const deleteDialog = new Dialog("delete-dialog", async () => {
  if (!doomed) return;
  const { service, id } = doomed;
  const wasOpen = shown.scene?.target.recording?.id === id;

  await call("recording", { service, id }, { method: "DELETE" });
  go(wasOpen ? { select: null, range: null, view: "recordings" } : {}, true);
});

/** @param {Recording} recording */
function askToDelete(recording) {
  doomed = recording;
  find("#delete-dialog h2", HTMLElement).textContent = `Delete ${nameOf(recording)}?`;
  deleteDialog.open();
}

/** @param {string} route @param {Recording} recording @param {string} name */
async function download(route, recording, name) {
  const { service, id } = recording;

  try {
    save(await (await request(route, { service, id, select: selecting(recording) })).blob(), name);
  } catch (error) {
    showNotes([[`${name} could not be downloaded. ${explain(error)}`]]);
  }
}

/** @param {Recording} recording */
export function actionsOn(recording) {
  const name = nameOf(recording);
  const original = () => download("recording/original", recording, name);

  return [
    ...(recording.has_original
      ? [button("Original", "Download the file as it was sent", original)]
      : []),
    button("pprof", "Download all its events as pprof", () =>
      download("export/pprof", recording, `${name}.pb.gz`),
    ),
    button("Delete", "", () => askToDelete(recording)),
  ];
}

/** Empty for a snapshot. @param {Recording} recording */
export function lengthOf({ started_at: start, ended_at: end }) {
  const length = Date.parse(end) - Date.parse(start);
  return length > 0 ? formatWeight(length, "ms") : "";
}

/** @param {Recording} recording */
export function sourceOf({ instance, labels }) {
  return [instance, ...Object.entries(labels).map((pair) => pair.join("="))].filter(Boolean);
}

/** @param {Recording} a @param {Recording} b */
const byAge = (a, b) =>
  Date.parse(a.started_at) - Date.parse(b.started_at) || Number(a.id) - Number(b.id);

/** @param {Scene} scene @returns {Promise<Content>} */
export async function recordingsView({ loader, target, state }) {
  const during = target.recording ? null : target.during;
  /** @type {Recording[]} */
  const recordings = await loader.load("recordings", {
    select: target.selector,
    during,
    max_rows: MAX_LISTED,
  });
  /** @type {Picker<Recording>} */
  const picker = new Picker(byAge, (base, other) => {
    const service = base.service === other.service ? [] : [equals("service_name", base.service)];
    go({ ...opening(other), base_select: selectorOf([...service, equals("profile_id", base.id)]) });
  });
  const rows = recordings.map((recording) => {
    const source = [...(state.service ? [] : [visible(recording.service)]), ...sourceOf(recording)];
    return element(
      "tr",
      {},
      element("td", {}, picker.checkbox(recording, nameOf(recording))),
      element(
        "td",
        {},
        link(nameOf(recording), opening(recording)),
        element("small", {}, source.join(DOT)),
      ),
      element("td", { class: "time" }, formatTime(Date.parse(recording.started_at))),
      element("td", { class: "number extra" }, lengthOf(recording)),
      element(
        "td",
        { class: "extra" },
        recording.format ?? "",
        element("small", {}, recording.events.join(", ")),
      ),
      element("td", { class: "actions extra" }, ...actionsOn(recording)),
    );
  });
  const count = recordings[0]?.of ?? 0;
  const notes = [
    count > recordings.length &&
      `the newest ${recordings.length} are shown: narrow the range, or filter`,
    target.period[0] < target.kept.recordings &&
      `those before ${formatTime(target.kept.recordings)} have expired`,
  ];

  return {
    heading: counted(count, "recording"),
    subheading: notes.filter(Boolean).join(DOT),
    controls: [element("div", { class: "px-controls" }, picker.element)],
    element: element(
      "div",
      { class: "list recordings" },
      table(["", "Recording", "Start", "Length", "Contents", ""], rows),
    ),
    sql: [recordingsSql(target.selector, during)],
  };
}
