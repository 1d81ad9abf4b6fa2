// Small pieces that the views share.

import { element } from "../flame/dom.js";
import { formatAmount } from "../flame/format.js";
import { addressWith, go } from "./address.js";

/** @import { State } from "./address.js" */

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${formatAmount(count, "count")} ${noun}${count === 1 ? "" : "s"}`;

/** In quotes if it has spaces that could not be seen. @param {string} name */
export const visible = (name) => (name === name.trim() ? name : `"${name}"`);

/**
 * To another state, which can also be opened in a new tab.
 * @param {string} label @param {Partial<State>} changes
 */
export function link(label, changes) {
  const made = element("a", { href: addressWith(changes) }, label);

  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  });
  return made;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills a box only if what it shows has changed.  Otherwise a click that is under way, an open menu
 * and the focus would be lost.
 * @param {Element} box @param {unknown} facts @param {() => (Node | string)[]} draw
 */
export function fill(box, facts, draw) {
  const key = JSON.stringify(facts);
  if (drawnFrom.get(box) === key) return;
  drawnFrom.set(box, key);
  box.replaceChildren(...draw());
}

/**
 * Leaves those that are in place alone, for the same reason.
 * @param {Element} box @param {Element[]} parts
 */
export function arrange(box, parts) {
  for (const child of [...box.children]) if (!parts.includes(child)) child.remove();
  parts.forEach((part, i) => box.children[i] === part || box.insertBefore(part, box.children[i]));
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
export function table(headings, rows) {
  const cells = headings.map((heading) => element("th", {}, heading));
  const head = element("thead", {}, element("tr", {}, ...cells));
  return element("table", {}, head, element("tbody", {}, ...rows));
}

/** @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);

  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * How one of several things stands, in a list.
 * @param {string} name @param {string} status @param {string} label @param {string | null} [detail]
 */
export function statusItem(name, status, label, detail) {
  return element(
    "li",
    { "data-status": status },
    element("b", {}, name),
    element("span", {}, [label, detail].filter(Boolean).join(": ")),
  );
}
