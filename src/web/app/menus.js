// The header's menus and tabs.  They change the address, and then follow it.

import { button, showChosen, switcher } from "../flame/dom.js";
import { DOT } from "../flame/format.js";
import { NO_COMPARISON, NO_EVENT, NO_SELECTION, go, readState } from "./address.js";
import { call } from "./api.js";
import { find } from "./dialog.js";
import { listEvents, listMeasures, rowsOf, titleOf } from "./events.js";
import { fill, visible } from "./parts.js";
import { shown } from "./screen.js";
import { filterOf, selectorOf } from "./selectors.js";
import { spanOf } from "./sides.js";
import { MINUTE, PERIODS } from "./time.js";

/** @import { State } from "./address.js" */
/** @import { Scene } from "./scene.js" */

const ALL_TIME = "all";
const CUSTOM = "custom";

const serviceMenu = find("#service", HTMLSelectElement);
const eventMenu = find("#event", HTMLSelectElement);
const measureMenu = find("#measure", HTMLSelectElement);
const periodMenu = find("#period", HTMLSelectElement);

/** @param {State} state */
export const viewOf = ({ view, service, task }) => view ?? (service || task ? "graph" : "groups");

/**
 * The chosen value is listed even if it is not on offer, as when the address names it.
 * @param {HTMLSelectElement} menu @param {Map<string, string>} labels @param {string} chosen
 */
export function fillMenu(menu, labels, chosen, ownLabel = chosen) {
  const entries = [...labels, ...(labels.has(chosen) ? [] : [[chosen, ownLabel]])];

  fill(menu, entries, () => entries.map(([value, label]) => new Option(label, value)));
  menu.disabled = entries.length < 2;
  menu.value = chosen;
}

/** @param {string[]} services */
export function offerServices(services) {
  const labels = new Map([["", "All services"]]);

  for (const service of services) labels.set(service, visible(service));
  fillMenu(serviceMenu, labels, readState().service ?? "");
}

/** A range is compared with as long a time before it; without one, the period's halves are. */
function toggleComparison() {
  const { range, base, base_select: baseSelect } = readState();
  const target = shown.scene?.target;

  if (!target) return go(NO_COMPARISON);
  if (base || baseSelect) return go(swap.hidden ? { view: "graph" } : NO_COMPARISON);
  if (!target.whole) return go({ base_select: selectorOf(target.conditions), view: null });
  const [start, end] = target.period;
  const [from, until] = range ?? [start + Math.ceil((end - start) / 2000) * 1000, end];
  go({ base: [range ? 2 * from - until : start, from], range: [from, until], view: "graph" });
}

function swapSides() {
  const [base, target] = shown.scene?.sides.map(({ side }) => side) ?? [];
  const state = readState();

  if (!target) return;
  const filters = { select: filterOf(base.conditions), base_select: selectorOf(target.conditions) };
  const times = { range: base.range, base: target.range ?? target.period };
  go({ ...(state.base_select && filters), ...((state.base || target.recording) && times) });
}

const compare = button("Compare", "Two ranges, versions, instances or files", toggleComparison);
const swap = button("Swap", "Exchange base and target", swapSides);
find("#comparing", HTMLElement).append(compare, swap);

/** What follows from the address alone. */
export function showState() {
  const state = readState();
  const { service, period, task } = state;
  const view = viewOf(state);
  const isCompared = view === "graph" && Boolean(state.base || state.base_select);
  const periods = new Map([...PERIODS].map(([name, { label }]) => [name, label]));
  const views = service
    ? { graph: "Graph", groups: "Groups", recordings: "Recordings" }
    : { groups: "Services", graph: "Graph", recordings: "Recordings" };
  const tabs = find("#views", HTMLElement);

  document.title = service ? `${service}${DOT}profilex` : "profilex";
  periods.set(ALL_TIME, "All time");
  fillMenu(
    periodMenu,
    periods,
    typeof period === "string" ? period : CUSTOM,
    period ? "Custom" : "Latest hour",
  );
  periodMenu.disabled = task !== null;
  fill(tabs, views, () => [switcher(views, view, (chosen) => go({ view: chosen }))]);
  showChosen(tabs, view);
  compare.setAttribute("aria-pressed", `${isCompared}`);
  swap.hidden = !isCompared;
  find("#tasks", HTMLButtonElement).disabled = !service;
}

/** @param {Scene | null} scene */
export function offerEvents(scene) {
  const { events = [], event = "" } = scene ?? {};
  const measures = listMeasures(rowsOf(events, event));
  const { measure } = readState();
  const isDefault = measure === "nanoseconds" && measures.get("") === "time";

  fillMenu(
    eventMenu,
    new Map(listEvents(events).map((name) => [name, titleOf(name)])),
    event,
    titleOf(event) || "None",
  );
  fillMenu(measureMenu, measures, isDefault ? "" : (measure ?? ""));
  if (scene?.target.recording) periodMenu.disabled = true;
}

/** @param {string} name */
async function choosePeriod(name) {
  const { service } = readState();
  // If this fails, so will the view, which then says why.
  const span = name === ALL_TIME ? await call("span", { service }).catch(() => null) : null;
  const period = span?.first_start ? spanOf(span.first_start, span.last_start, MINUTE) : name;

  go({ period: period === ALL_TIME ? null : period, range: null, base: null }, true);
}

serviceMenu.addEventListener("change", () => {
  const times = shown.scene?.target.recording ? { range: null } : {};
  go({ ...NO_SELECTION, ...NO_EVENT, ...times, service: serviceMenu.value });
});
eventMenu.addEventListener("change", () => go({ ...NO_EVENT, event: eventMenu.value }));
measureMenu.addEventListener("change", () => go({ measure: measureMenu.value, unit: null }));
periodMenu.addEventListener("change", () => choosePeriod(periodMenu.value));
