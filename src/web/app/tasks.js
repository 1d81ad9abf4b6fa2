// The dialog that starts a profiling task, and lists the earlier ones.

import { button, element } from "../flame/dom.js";
import { DOT } from "../flame/format.js";
import { NO_EVENT, NO_SELECTION, go, readState } from "./address.js";
import { call } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { counted } from "./parts.js";
import { formatTime } from "./time.js";

/**
 * @typedef {object} Task
 * @property {string} task_id
 * @property {string} created_at
 * @property {number} duration
 * @property {string[]} events
 * @property {number} instances
 */

const EVENTS = ["CPU", "WALL", "ALLOC", "LOCK", "CTIMER", "ITIMER"];

const MAX_SECONDS = 86400;

const instanceBoxes = find("#task-instances", HTMLElement);
const instanceFilter = find("#task-filter", HTMLInputElement);
const allBox = find("#task-all", HTMLInputElement);
const eventBoxes = find("#task-events", HTMLElement);
const taskList = find("#task-list", HTMLElement);

/** @param {string} value @param {number} index The first is ticked. */
function checkbox(value, index) {
  const box = element("input", { type: "checkbox", value });
  box.checked = index === 0;
  return element("label", {}, box, value);
}

/** @param {HTMLElement} boxes */
function ticked(boxes) {
  return [...boxes.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
}

/** Those that the filter leaves. */
const listedBoxes = () =>
  [...instanceBoxes.querySelectorAll("input")].filter((box) => !box.parentElement?.hidden);

function countTicked() {
  const listed = listedBoxes();

  allBox.checked = listed.length > 0 && listed.every((box) => box.checked);
  find("#task-count", HTMLElement).textContent =
    `${ticked(instanceBoxes).length} of ${instanceBoxes.querySelectorAll("input").length} chosen`;
}

instanceBoxes.addEventListener("change", countTicked);
allBox.addEventListener("change", () => {
  for (const box of listedBoxes()) box.checked = allBox.checked;
  countTicked();
});
instanceFilter.addEventListener("input", () => {
  for (const label of instanceBoxes.querySelectorAll("label")) {
    label.hidden = !label.textContent.toLowerCase().includes(instanceFilter.value.toLowerCase());
  }
  countTicked();
});
// Enter after typing a filter must not start the task.
instanceFilter.addEventListener(
  "keydown",
  (event) => event.key === "Enter" && event.preventDefault(),
);

/** @param {string} task */
const showTask = (task) => go({ ...NO_SELECTION, ...NO_EVENT, task, range: null });

function readTask() {
  const options = find("#task-options", HTMLInputElement).value;
  const task = {
    service: readState().service,
    instances: ticked(instanceBoxes),
    events: ticked(eventBoxes),
    duration: find("#task-duration", HTMLInputElement).valueAsNumber,
    exec_args: options
      .replace(/\s*=\s*/g, "=")
      .split(/[\s,]+/)
      .filter(Boolean)
      .join(),
  };

  if (task.instances.length === 0) throw new Error("choose at least one instance");
  if (task.events.length === 0) throw new Error("choose at least one event");
  if (!Number.isInteger(task.duration) || task.duration < 1 || task.duration > MAX_SECONDS) {
    throw new Error("give a whole number of seconds, from 1 to 86,400");
  }
  return task;
}

const dialog = new Dialog("task-dialog", async () => {
  const body = JSON.stringify(readTask());
  const headers = { "Content-Type": "application/json" };
  const outcome = await call("tasks", {}, { method: "POST", headers, body });

  if (outcome.code !== "SUCCESS") throw new Error(outcome.error_reason);
  showTask(outcome.task_id);
});

/** @param {Task} task */
function taskEntry({ task_id: id, created_at: created, duration, events, instances }) {
  const facts = [events.join(", "), `${duration} s`, counted(instances, "instance")];
  const entry = button(formatTime(Date.parse(created)), id, () => {
    dialog.element.close();
    showTask(id);
  });

  entry.append(element("span", {}, facts.join(DOT)));
  return entry;
}

export function openTasks() {
  const { service } = readState();

  eventBoxes.replaceChildren(...EVENTS.map(checkbox));
  instanceFilter.value = "";
  instanceBoxes.replaceChildren();
  taskList.replaceChildren();
  dialog.open();
  dialog.attempt(async () => {
    /** @type {[{ instance: string }[], Task[]]} */
    const [instances, tasks] = await Promise.all([
      call("instances", { service }),
      call("tasks", { service }),
    ]);

    instanceBoxes.replaceChildren(...instances.map(({ instance }, i) => checkbox(instance, i)));
    if (instances.length === 0) {
      instanceBoxes.append(element("p", {}, "None has been seen in the last ten minutes."));
    }
    countTicked();
    taskList.replaceChildren(...tasks.map(taskEntry));
  });
}
