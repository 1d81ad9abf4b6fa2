// The parts of the page that a view fills in.

import { button, element } from "../flame/dom.js";
import { ARROW, DOT, formatReadings, formatWeight } from "../flame/format.js";
import { Viewer } from "../flame/viewer.js";
import { find } from "./dialog.js";
import { KINDS } from "./events.js";
import { PERIODS } from "./time.js";

/** @import { FlameData } from "../flame/profile.js" */
/** @import { State } from "./address.js" */

export const menus = {
  service: find("#service", HTMLSelectElement),
  event: find("#event", HTMLSelectElement),
  measure: find("#measure", HTMLSelectElement),
  period: find("#period", HTMLSelectElement),
};
export const overview = find("#overview", HTMLElement);

const main = find("main", HTMLElement);
const toolbar = find("#toolbar", HTMLElement);

/** What is on show. @type {{ viewer: Viewer | null, sql: string }} */
export const shown = { viewer: null, sql: "" };

/**
 * The chosen value is listed even if it is not on offer, as when the address names it.
 * @param {HTMLSelectElement} menu @param {string[]} values @param {string | null} chosen
 * @param {(value: string) => string | undefined} labelOf
 */
export function fillMenu(menu, values, chosen, labelOf = (value) => value) {
  const listed = chosen === null || values.includes(chosen) ? values : [...values, chosen];
  const options = listed.map((value) => new Option(labelOf(value) ?? value, value));

  menu.replaceChildren(...(listed.length > 0 ? options : [new Option("None", "")]));
  menu.disabled = listed.length === 0;
  menu.value = chosen ?? "";
}

/** @param {string[]} events @param {string | null} chosen */
export function offerEvents(events, chosen) {
  fillMenu(menus.event, events, chosen, (event) => KINDS.get(event));
}

/** @param {State} state */
export function showChoices({ service, measure, period, task }) {
  const name = Array.isArray(period) ? "Custom" : (period ?? "1h");

  document.title = service ? `${service}${DOT}profilex` : "profilex";
  menus.measure.value = measure ?? "";
  fillMenu(menus.period, [...PERIODS.keys(), "All time"], name, (key) => PERIODS.get(key)?.label);
  menus.period.disabled = !service || task !== null;
}

export function showLoading() {
  main.setAttribute("aria-busy", "true");
}

/** @param {Viewer | null} viewer @param {string} sql @param {HTMLElement} content */
function show(viewer, sql, content) {
  Object.assign(shown, { viewer, sql });
  toolbar.hidden = !viewer;
  find("#controls", HTMLElement).replaceChildren(viewer?.controls ?? "");
  find("#show-sql", HTMLButtonElement).disabled = !viewer;
  main.replaceChildren(content);
  main.setAttribute("aria-busy", "false");
}

/** @param {string} title @param {string} text @param {[string, () => void]} [action] */
export function showNotice(title, text, action) {
  const notice = element("div", { class: "px-empty", role: "status" });

  notice.append(element("h2", {}, title), element("p", {}, text));
  if (action) notice.append(button(action[0], "", action[1]));
  show(null, "", notice);
}

/** @param {FlameData & { events: string[] }} data @param {string} event @param {string[]} sql */
export function showFlame(data, event, sql) {
  const viewer = new Viewer(data);
  const { sides, isDiff, isEmpty } = viewer.profile;
  const totals = sides.map(({ total, unit }) => formatWeight(total[0], unit));
  const weights = isDiff ? `base ${totals[0]}${ARROW}target ${totals[1]}` : totals[0];
  const title = KINDS.get(event) ?? event;
  const notes = [
    data.events.filter((name) => name !== event).join(" + "),
    formatReadings(sides),
    data.names.includes("[other]") && "the lightest frames are in [other]",
  ];

  find("h1", HTMLElement).textContent = isEmpty ? title : title + DOT + weights;
  find("hgroup p", HTMLElement).textContent = notes.filter(Boolean).join(DOT);
  show(viewer, sql.join("\n"), viewer.element);
}
