// A line of cost for each value of a key, dearest first.  By service, this is the overview.

import { element } from "../flame/dom.js";
import { DOT, formatAmount, formatWeight } from "../flame/format.js";
import { NO_COMPARISON, go } from "./address.js";
import { titleOf } from "./events.js";
import { orderKeys } from "./filters.js";
import { fillMenu } from "./menus.js";
import { counted, link, table, visible } from "./parts.js";
import { Picker } from "./picker.js";
import { adding, equals, filterOf, selectorOf } from "./selectors.js";
import { Series } from "./series.js";
import { SPARK_BUCKETS } from "./sides.js";
import { sparkline } from "./sparkline.js";
import { seriesSql } from "./sql.js";
import { HOUR, asInterval, stepOf } from "./time.js";

/** @import { State } from "./address.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Content } from "./screen.js" */
/** @import { Line, Sums } from "./series.js" */
/** @import { Span } from "./time.js" */

/**
 * The amount is what ranks it, and allows for a recorder's pauses.
 * @typedef {{ name: string, series: Series, sums: Sums, amount: number }} Group
 */

const MAX_GROUPS = 500;
const SERVICE = "service_name";

/** One bucket for all of time, in whole days so that rollups can answer. */
const FOR_EVER = 1e6 * 24 * HOUR;
/** @type {Span} */
const ALWAYS = [-Infinity, Infinity];

/** @param {Scene} scene @param {string} by @returns {Promise<{ groups: Group[], step: number }>} */
async function loadGroups(scene, by) {
  const { state, loader, target, event, seriesMeasure: measure, pattern } = scene;
  // Groups are of whole recordings.
  const span = (target.whole && target.range) || target.period;
  const least = span[0] < target.kept.recordings ? HOUR : 0;
  const step = Math.max(stepOf(span[1] - span[0], SPARK_BUCKETS), least);
  /** @type {(bucket: number) => Promise<Line[]>} */
  const load = (bucket) =>
    loader.load("series", {
      select: target.selector,
      during: target.recording ? null : target.during,
      bucket: asInterval(bucket),
      event,
      measure,
      pattern,
      by,
    });
  // A recording counts for a thread's mean and rate even in a bucket that has no line for it.
  const [lines, totals] = await Promise.all([load(step), by === SERVICE ? null : load(FOR_EVER)]);
  const keyOf = (/** @type {Line} */ { name, unit }) => JSON.stringify([name, unit]);
  const totalOf = new Map((totals ?? lines).map((line) => [keyOf(line), line]));
  const groups = lines.map((line) => {
    const service = keyOf({ ...line, name: by === SERVICE ? line.name : (state.service ?? "") });
    const coverage = scene.sides.at(-1)?.lines.find((each) => keyOf(each) === service)?.coverage;
    const [series, total] = [line, totalOf.get(keyOf(line)) ?? line].map(
      (each) => new Series([{ ...each, coverage }], event, span, step),
    );
    const sums = total.sumsIn(ALWAYS);
    return { name: line.name, series, sums, amount: series.amountOf(sums) / (coverage ?? 1) };
  });
  const rank = (/** @type {Group} */ { series }) =>
    series.unit === "nanoseconds" ? "" : series.unit;

  groups.sort((a, b) => rank(a).localeCompare(rank(b)) || (b.amount || 0) - (a.amount || 0));
  return { groups, step };
}

/** Of two that ran side by side, 5.9 is older than 5.10. @param {Group} a @param {Group} b */
function byAge(a, b) {
  const lead = Math.min(...a.series.buckets.keys()) - Math.min(...b.series.buckets.keys());
  const isClear = Math.abs(lead) > Math.max(a.series.step, b.series.step);
  return isClear ? lead : a.name.localeCompare(b.name, "en", { numeric: true });
}

/** @param {Group} group @param {number} greatest Of those with its unit. */
function figuresOf({ series, sums, amount }, greatest) {
  const bar = element("i", { class: "px-bar" });
  const total = Number.isNaN(amount)
    ? "Too great to add"
    : formatWeight(series.amountOf(sums), series.unit);
  const cores = series.isCores ? formatAmount(series.coresOf(sums, series.period), "cores") : "";

  bar.style.scale = `${Math.abs(amount) / greatest || 0} 1`;
  return [
    element("td", { class: "line" }, sparkline(series)),
    element("td", { class: "number" }, total, bar),
    element("td", { class: "number extra" }, cores),
    element("td", { class: "number extra" }, series.perInstance(sums)),
  ];
}

/**
 * @param {Group} group @param {Group[]} listed
 * @param {Partial<State>} chosen Where its link leads. @param {Picker<Group>} picker
 */
function groupRow(group, listed, chosen, picker) {
  const { unit } = group.series;
  const label = group.name ? visible(group.name) : "(none)";
  const isOneOfSeveral = listed.some((other) => other !== group && other.name === group.name);
  const opening = link(label, {
    ...NO_COMPARISON,
    ...chosen,
    view: null,
    unit: isOneOfSeveral ? unit : null,
  });
  const greatest = listed.find(({ series }) => series.unit === unit)?.amount ?? 0;

  return element(
    "tr",
    {},
    element("td", {}, picker.checkbox(group, label)),
    element("td", {}, opening),
    ...figuresOf(group, greatest),
  );
}

/** @param {Group[]} groups @param {string} by */
function headingsOf(groups, by) {
  const isLevel = groups.some(({ series }) => series.isLevel);

  return [
    "",
    by === SERVICE ? "Service" : by,
    "Over time",
    isLevel ? "Mean of an instance" : "Total",
    groups.some(({ series }) => series.isCores) ? "Cores" : "",
    isLevel ? "" : "Per instance",
  ];
}

/** @param {string[]} keys @param {string} by */
function keyMenu(keys, by) {
  const menu = element("select", { id: "by", "aria-label": "Group by" });

  fillMenu(menu, new Map(keys.map((key) => [key, key])), by);
  menu.addEventListener("change", () => go({ by: menu.value }));
  return element("label", { class: "choice" }, "Group by", menu);
}

/**
 * The services that have nothing of this event, each with a way to what it has.
 * @param {string[]} names @param {string} event
 */
function quietRows(names, event) {
  const changes = { event: null, measure: null, period: null, range: null, view: null };

  return names.map((service) =>
    element(
      "tr",
      { class: "quiet" },
      element("td"),
      element("td", {}, link(visible(service), { ...changes, service })),
      element("td", { colspan: "4" }, `No ${titleOf(event)} in this period`),
    ),
  );
}

/** @param {Scene} scene @returns {Promise<Content>} */
export async function groupsView(scene) {
  const { state, loader, target, event } = scene;
  const keys = state.service
    ? orderKeys(
        await loader.load("keys", { select: target.selector, during: target.whole }),
        target,
      )
    : [];
  const by = state.by ?? (state.service ? (keys[0] ?? "instance") : SERVICE);
  const { groups, step } = await loadGroups(scene, by);
  const narrowed = (/** @type {Group} */ { name }) => adding(target.conditions, equals(by, name));
  /** @type {Picker<Group>} */
  const picker = new Picker(byAge, (base, other) =>
    go({
      ...NO_COMPARISON,
      view: "graph",
      select: filterOf(narrowed(other)),
      base_select: selectorOf(narrowed(base)),
    }),
  );
  const listed = groups.slice(0, MAX_GROUPS);
  const rows = listed.map((group) => {
    /** @type {Partial<State>} */
    const chosen = by === SERVICE ? { service: group.name } : { select: filterOf(narrowed(group)) };
    return groupRow(group, listed, chosen, picker);
  });
  const active = new Set(groups.map(({ name }) => name));
  const quiet =
    by === SERVICE && target.conditions.every(({ key }) => key === SERVICE)
      ? target.services.filter((name) => !active.has(name))
      : [];
  const more = groups.length > listed.length ? `the dearest ${MAX_GROUPS} are shown` : "";

  return {
    heading: `${titleOf(event)} by ${by === SERVICE ? "service" : by}`,
    subheading: [counted(active.size + quiet.length, by === SERVICE ? "service" : "value"), more]
      .filter(Boolean)
      .join(DOT),
    controls: [
      element(
        "div",
        { class: "px-controls" },
        ...(state.service ? [keyMenu(keys, by)] : []),
        picker.element,
      ),
    ],
    element: element(
      "div",
      { class: "list groups" },
      table(headingsOf(groups, by), [...rows, ...quietRows(quiet, event)]),
    ),
    sql: [seriesSql("The groups", scene, { by, step, during: target.during })],
  };
}
