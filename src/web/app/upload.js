// Uploading files that are dropped on the page, or chosen in a dialog.  Each has its own outcome.

import { NO_EVENT, NO_SELECTION, go, readState } from "./address.js";
import { call } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { statusItem } from "./parts.js";
import { explain } from "./problems.js";
import { opening } from "./recordings.js";
import { MINUTE, cover } from "./time.js";

/**
 * @typedef {object} Entry
 * @property {File} file
 * @property {keyof typeof STATUSES} status
 * @property {string} [detail]
 * @property {{ service: string, id: string, start: number }} [recording]
 */

const MARGIN = 5 * MINUTE;

const STATUSES = {
  waiting: "Waiting",
  sending: "Sending",
  stored: "Stored",
  empty: "Stored, but it has no samples",
  repeat: "Already there",
  refused: "Refused",
  unsent: "Not sent",
};

const files = find("#upload-files", HTMLInputElement);
const serviceField = find("#upload-service", HTMLInputElement);
const keepBox = find("#upload-keep", HTMLInputElement);
const progress = find("#upload-dialog progress", HTMLProgressElement);
const sendButton = find("#upload-dialog .primary", HTMLButtonElement);
const showButton = find("#upload-show", HTMLButtonElement);
const cancelButton = find("#upload-cancel", HTMLButtonElement);

/** @type {Entry[]} */
let entries = [];
let isSending = false;

/** @param {Entry} entry */
const isDue = ({ status }) => status === "waiting" || status === "unsent";

function showEntries() {
  const items = entries.map(({ file, status, detail }) =>
    statusItem(file.name, status, STATUSES[status], detail),
  );

  find("#upload-list", HTMLElement).replaceChildren(...items);
  progress.hidden = !isSending;
  progress.max = entries.length;
  progress.value = entries.filter((entry) => !isDue(entry) && entry.status !== "sending").length;
  serviceField.disabled = keepBox.disabled = isSending;
  showButton.hidden = isSending || !entries.some((entry) => entry.recording);
  sendButton.hidden = !showButton.hidden && !entries.some(isDue);
  sendButton.classList.toggle("primary", !sendButton.hidden);
  showButton.classList.toggle("primary", sendButton.hidden);
  cancelButton.textContent = isSending || entries.some(isDue) ? "Cancel" : "Close";
}

/** While a batch is under way, they join it. @param {Iterable<File>} added */
function addFiles(added) {
  for (const file of added) entries.push({ file, status: "waiting" });
  files.value = "";
  showEntries();
}

/** The file that is under way may have arrived, so it gets its answer. */
function stop() {
  for (const entry of entries) if (entry.status === "waiting") entry.status = "unsent";
  showEntries();
}

/** @param {Entry} entry @param {string} service */
async function send(entry, service) {
  const values = { service, file_name: entry.file.name, keep_original: keepBox.checked };

  entry.status = "sending";
  showEntries();
  try {
    const answer = await call("upload", values, { method: "POST", body: entry.file });
    const start = Date.parse(answer.first_start);

    entry.status = !answer.is_new ? "repeat" : answer.has_samples ? "stored" : "empty";
    if (answer.first_start) entry.recording = { service, id: answer.id, start };
  } catch (error) {
    // Only a refusal is final: what did not arrive can be sent again.
    const { status = 500 } = /** @type {{ status?: number }} */ (error);
    entry.status = status < 500 ? "refused" : "unsent";
    entry.detail = explain(error);
  }
}

/** One recording is opened, and several are listed.  They may be of long ago. */
function showStored() {
  const all = entries.flatMap((entry) => entry.recording ?? []);
  const { service } = all[all.length - 1];
  const stored = all.filter((recording) => recording.service === service);
  const starts = stored.map(({ start }) => start);
  const period = cover(Math.min(...starts) - MARGIN, Math.max(...starts) + MARGIN, MINUTE);
  const isOne = stored.every(({ id }) => id === stored[0].id);
  const subject = isOne ? opening(stored[0]) : { service, view: "recordings", range: null };

  go({ ...NO_SELECTION, ...NO_EVENT, ...subject, period }, true);
}

const dialog = new Dialog("upload-dialog", async () => {
  const service = (serviceField.value = serviceField.value.trim());

  if (!entries.some(isDue)) throw new Error("choose a file");
  if (!service) throw new Error("name the service");
  for (const entry of entries.filter(isDue))
    Object.assign(entry, { status: "waiting", detail: "" });
  isSending = true;
  for (let entry; (entry = entries.find(({ status }) => status === "waiting"));)
    await send(entry, service);
  isSending = false;
  showEntries();
  // Anything but plain success is there to be read.
  if (entries.every(({ status }) => status === "stored")) return showStored();
  dialog.open();
  return false;
});

/** @param {Iterable<File>} dropped */
export function openUpload(dropped = []) {
  const isNew = !dialog.element.open && !isSending;

  if (isNew) {
    entries = [];
    serviceField.value = readState().service ?? "";
  }
  addFiles(dropped);
  dialog.open();
  if (isNew && entries.length > 0) serviceField.select();
}

files.addEventListener("change", () => addFiles([...(files.files ?? [])]));
cancelButton.addEventListener("click", () => (isSending ? stop() : dialog.element.close()));
showButton.addEventListener("click", () => {
  dialog.element.close();
  showStored();
});

export function acceptDrops() {
  const { classList } = document.body;

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dropping");
  });
  addEventListener("dragleave", () => classList.remove("dropping"));
  addEventListener("drop", (event) => {
    classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openUpload(event.dataTransfer.files);
  });
}
