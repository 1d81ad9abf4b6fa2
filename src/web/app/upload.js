// Uploading files that are dropped on the page, or chosen in a dialog.

import { go, readState } from "./address.js";
import { call } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { MINUTE, cover } from "./time.js";

const MARGIN = 5 * MINUTE;

const files = find("#upload-files", HTMLInputElement);
const serviceField = find("#upload-service", HTMLInputElement);

/** Returns when it starts, which may be long ago. @param {string} service @param {File} file */
async function store(service, file) {
  try {
    const about = { service, file_name: file.name };
    const span = await call("upload", about, { method: "POST", body: file });
    return Date.parse(span.first_start);
  } catch (error) {
    throw new Error(`could not store ${file.name}: ${/** @type {Error} */ (error).message}`);
  }
}

// After a failure all can be sent again, since a repeat counts once.
const dialog = new Dialog("upload-dialog", async () => {
  const service = serviceField.value;
  const starts = [];

  for (const file of files.files ?? []) starts.push(await store(service, file));
  const [first, last] = [Math.min(...starts), Math.max(...starts)];
  const period = cover(first - MARGIN, last + MARGIN, MINUTE);
  const range = cover(first, last);
  go({ service, period, range, event: null, measure: null, base: null, task: null }, true);
});

/** @param {FileList} [dropped] */
export function openUpload(dropped) {
  if (!dialog.element.open) serviceField.value = readState().service ?? "";
  if (dropped) files.files = dropped;
  else files.value = "";
  dialog.open();
  if (dropped) serviceField.select();
}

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
