// The parts of the page that a view fills in.

import { button, element } from "../flame/dom.js";
import { find } from "./dialog.js";
import { arrange, fill } from "./parts.js";

/** @import { Viewer } from "../flame/viewer.js" */
/** @import { Arguments } from "./api.js" */
/** @import { Scene } from "./scene.js" */

/** @typedef {[label: string, act: () => void]} Action */

/**
 * A line above the view, on what the reader would otherwise miss. @typedef {[string, ...Action[]]}
 * Note
 */

/**
 * @typedef {object} Content
 * @property {HTMLElement} element
 * @property {string} [heading] Without one, there is no toolbar.
 * @property {string} [subheading]
 * @property {Note[]} [notes]
 * @property {HTMLElement[]} [controls]
 * @property {string[]} [sql]
 * @property {{ viewer: Viewer, values: Arguments }} [graph] With the arguments that loaded it.
 */

const main = find("main", HTMLElement);
const toolbar = find("#toolbar", HTMLElement);

/** What is on show. @type {{ scene: Scene | null, content: Content | null }} */
export const shown = { scene: null, content: null };

export function showLoading() {
  main.setAttribute("aria-busy", "true");
}

/** What the keys were on is replaced, so they go to its successor. @param {() => void} replace */
function keepingFocus(replace) {
  const before = document.activeElement;
  const wasInside = main.contains(before) || toolbar.contains(before);

  replace();
  if (!wasInside || before?.isConnected) return;
  const label = (/** @type {Element | null} */ control) =>
    control?.getAttribute("aria-label") ?? control?.textContent;
  const controls = [toolbar, main].flatMap((box) => [
    ...box.querySelectorAll("input, select, button, [tabindex='0']"),
  ]);
  const successor = controls.find((control) => label(control) === label(before));
  (successor instanceof HTMLElement ? successor : main).focus({ preventScroll: true });
}

/** @param {Content} content */
export function show(content) {
  shown.content = content;
  toolbar.hidden = !content.heading;
  find("h1", HTMLElement).textContent = content.heading ?? "";
  find("hgroup p", HTMLElement).textContent = content.subheading ?? "";
  find("#show-sql", HTMLButtonElement).disabled = !content.sql;
  find("#export", HTMLButtonElement).disabled = !content.graph;
  keepingFocus(() => {
    find("#controls", HTMLElement).replaceChildren(...(content.controls ?? []));
    main.replaceChildren(content.element);
  });
  main.setAttribute("aria-busy", "false");
}

/** @param {Action} action */
const buttonOf = ([label, act]) => button(label, "", act);

/** @param {string} title @param {string} text @param {Action[]} actions @returns {Content} */
export function notice(title, text, ...actions) {
  const parts = [element("h2", {}, title), element("p", {}, text), ...actions.map(buttonOf)];
  return { element: element("div", { class: "px-empty", role: "status" }, ...parts) };
}

/** @param {Note[]} notes */
export function showNotes(notes) {
  fill(find("#notes", HTMLElement), notes, () =>
    notes.map(([text, ...actions]) => element("p", {}, text, ...actions.map(buttonOf))),
  );
}

/** What stands between the header and the view, from the top. @param {Element[]} panels */
export const showPanels = (panels) => arrange(find("#panels", HTMLElement), panels);
