// A series over time, small enough for a row of a table.

/** @import { Series } from "./series.js" */

/** @param {string} tag @param {Record<string, string>} attributes @param {Element[]} children */
function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** To its own scale, since it is there to show a change. @param {Series} series */
export function sparkline(series) {
  const [from, until] = series.period;
  const heights = series.heights();
  const peak = Math.max(...heights.map(([, height]) => Math.abs(height))) || 1;
  const x = (/** @type {number} */ time) =>
    Math.min(Math.max((time - from) / (until - from), 0), 1) * 100;
  const tops = heights.map(([start, height]) => ({
    move: `M${x(start)},${21 - (20 * Math.abs(height)) / peak}H${x(start + series.step)}`,
    start,
  }));

  return drawing(
    "svg",
    { class: "spark", viewBox: "0 0 100 22", preserveAspectRatio: "none", "aria-hidden": "true" },
    drawing("path", { d: tops.map(({ move, start }) => `${move}V22H${x(start)}Z`).join("") }),
    drawing("path", { d: tops.map(({ move }) => move).join("") }),
  );
}
