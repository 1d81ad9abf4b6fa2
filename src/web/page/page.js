// The page that flamegraph and diff_flamegraph return: a heading, a theme and one viewer.

import { ARROW, DOT, formatReadings, formatWeight } from "../flame/format.js";
import { followDensity, themeSwitch } from "../flame/theme.js";
import { Viewer } from "../flame/viewer.js";

/** @import { FlameData } from "../flame/profile.js" */

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {FlameData & { title: string, events: string[] }} */
const pageData = JSON.parse(find("#data").textContent);
const viewer = new Viewer(pageData);

function showHeading() {
  const { sides, isDiff, isEmpty } = viewer.profile;
  const totals = sides.map(({ total, unit }) => formatWeight(total[0], unit));
  const weights = isDiff ? `base ${totals[0]}${ARROW}target ${totals[1]}` : totals[0];
  const events = pageData.events.filter((event) => event !== "samples").join(" + ");
  const title = pageData.title || (isDiff ? "Differential flame graph" : "Flame graph");
  const notes = [events, isEmpty ? "" : weights, formatReadings(sides)];

  document.title = find("h1").title = find("h1").textContent = title;
  find("hgroup p").textContent = notes.filter(Boolean).join(DOT);
}

showHeading();
viewer.controls.append(themeSwitch(() => viewer.draw()));
find("header").append(viewer.controls);
find("main").append(viewer.element);
document.addEventListener("keydown", (event) => viewer.onKey(event));
followDensity(() => viewer.draw());
