// The gateway's page: its controls change the address, and the view follows that.

import { followDensity, themeSwitch } from "../flame/theme.js";
import { signOut } from "./api.js";
import { Dialog, find } from "./dialog.js";
import { openExport } from "./export.js";
import { shown } from "./screen.js";
import { openTasks } from "./tasks.js";
import { acceptDrops, openUpload } from "./upload.js";
import { refresh } from "./views.js";

const sqlText = find("#sql-dialog pre", HTMLElement);
const sqlDialog = new Dialog("sql-dialog", async () => {
  getSelection()?.selectAllChildren(sqlText);
  // Over plain HTTP, except on loopback, a browser has only the older way.
  if (navigator.clipboard) await navigator.clipboard.writeText(sqlText.textContent);
  else if (!document.execCommand("copy")) throw new Error("copy the selected text by hand");
});

function openSql() {
  sqlText.textContent = shown.content?.sql?.join("\n") ?? "";
  sqlDialog.open();
}

const redraw = () => shown.content?.graph?.viewer.draw();

const ACTIONS = {
  refresh: () => refresh(true),
  export: openExport,
  "show-sql": openSql,
  tasks: openTasks,
  upload: () => openUpload(),
  "sign-out": signOut,
};

for (const [id, act] of Object.entries(ACTIONS))
  find(`#${id}`, HTMLElement).addEventListener("click", act);
find("#actions", HTMLElement).append(themeSwitch(redraw));

addEventListener("popstate", ({ state }) => refresh(state?.isFresh));
addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLSelectElement || document.querySelector("dialog[open]")) return;
  shown.content?.graph?.viewer.onKey(event);
});
acceptDrops();
followDensity(redraw);
refresh(true);
