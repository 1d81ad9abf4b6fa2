// The table of top functions.

import { button, element, switcher } from "./dom.js";
import { ELLIPSIS, formatAmount, formatShare, splitName } from "./format.js";
import { changeText } from "./tooltip.js";

/** @import { FunctionRow, Match, Profile } from "./profile.js" */
/** @typedef {"self" | "total"} Basis */

/**
 * @typedef {object} TableActions
 * @property {(name: string) => void} onPick
 * @property {(order: string) => void} onOrder
 * @property {(name: string) => void} [onOpen] Without it, a row has no button.
 */

const MAX_ROWS = 100;
const MAX_NAME_SHOWN = 160;

/** What comes first in a diff. */
const ORDERS = { growth: "Growth", fall: "Fall", change: "Change" };

/** Names differ most at their ends, so a long one loses its middle. @param {string} name */
function shorten(name) {
  if (name.length <= MAX_NAME_SHOWN) return name;
  return name.slice(0, MAX_NAME_SHOWN / 2) + ELLIPSIS + name.slice(-MAX_NAME_SHOWN / 2);
}

export class TopTable {
  /** @type {Basis} */
  #basis = "self";
  /** @type {FunctionRow[]} */
  #ranked = [];
  /** @type {FunctionRow[]} */
  #listed;
  #order;
  #body = element("tbody");
  #note = element("p", { class: "px-note" });
  #headings = {
    self: this.#heading("self", "Self"),
    total: this.#heading("total", "Total"),
  };

  /**
   * @param {Profile} profile @param {FunctionRow[]} functions @param {string} order
   * @param {TableActions} actions
   */
  constructor(profile, functions, order, actions) {
    const { self, total } = this.#headings;
    const headings = element("tr", {}, element("th", {}, "Function"), self, total);

    this.profile = profile;
    this.functions = this.#listed = functions;
    this.actions = actions;
    this.#order = Object.hasOwn(ORDERS, order) ? order : "change";
    this.element = element(
      "aside",
      { class: profile.isDiff ? "px-top px-wide" : "px-top", "aria-label": "Top functions" },
      element("table", {}, element("thead", {}, headings), this.#body),
      this.#note,
    );
    if (profile.isDiff) this.element.prepend(this.#orderSwitch());
    this.#body.addEventListener("keydown", (event) => this.#onKey(event));
    this.#rank("self");
  }

  /** Lists only the matching functions. @param {Match | null} match */
  showMatch(match) {
    this.list(match ? this.functions.filter(({ name }) => match.names[name]) : this.functions);
  }

  /** @param {FunctionRow[]} functions */
  list(functions) {
    if (functions === this.#listed) return;
    this.#listed = functions;
    this.#rank(this.#basis);
  }

  hideSelf() {
    this.element.classList.add("px-totals");
    this.#rank("total");
  }

  #orderSwitch() {
    const choices = switcher(ORDERS, this.#order, (order) => {
      this.#order = order;
      this.#rank(this.#basis);
      this.actions.onOrder(order);
    });
    return element("div", { class: "px-controls px-order" }, "Sort by", choices);
  }

  /** @param {Basis} basis @param {string} label */
  #heading(basis, label) {
    return element("th", {}, button(label, `Sort by ${basis}`, () => this.#rank(basis)));
  }

  /** A share, or in a diff that has both sides its change. @param {number[]} weights */
  #importance(weights) {
    const [first = 0, second = 0] = this.profile.shares(weights).map((share) => share || 0);
    const change = this.profile.comparesAmounts ? this.profile.change(weights) : second - first;

    if (!this.profile.isDiff || this.#order === "change") return Math.abs(change);
    return this.#order === "growth" ? change : -change;
  }

  /** @param {Basis} basis */
  #rank(basis) {
    const other = basis === "self" ? "total" : "self";

    this.#basis = basis;
    this.#headings[basis].setAttribute("aria-sort", "descending");
    this.#headings[other].removeAttribute("aria-sort");
    this.#ranked = this.#listed
      .map((row) => ({ row, key: this.#importance(row[basis]), tie: this.#importance(row[other]) }))
      .sort((a, b) => b.key - a.key || b.tie - a.tie)
      .map(({ row }) => row);
    this.#fill();
  }

  #fill() {
    const listed = this.#ranked;
    const rows = listed.slice(0, MAX_ROWS).map((row) => this.#row(row));
    const more = formatAmount(listed.length - MAX_ROWS, "count");

    this.#body.replaceChildren(...rows);
    // The table is one stop for Tab; the arrows move within it.
    if (rows.length > 0) rows[0].tabIndex = 0;
    if (listed.length > MAX_ROWS) this.#note.textContent = `${more} more; search to find them`;
    else this.#note.textContent = listed.length === 0 ? "No function matches" : "";
  }

  /** @param {FunctionRow} sums */
  #row(sums) {
    const name = this.profile.names[sums.name];
    const [prefix, rest] = splitName(name);
    const bar = element("i", { class: "px-bar" });
    const label = element("td", { title: name }, shorten(rest));
    const cells = [label, this.#cell(sums.self), this.#cell(sums.total)];
    const row = element("tr", { tabindex: "-1" }, ...cells);
    const greatest = this.#importance(this.#ranked[0][this.#basis]);
    const { onPick, onOpen } = this.actions;

    if (prefix) label.append(" ", element("span", {}, prefix.slice(0, -1)));
    label.append(bar);
    bar.style.scale = `${Math.max(0, this.#importance(sums[this.#basis])) / greatest || 0} 1`;
    row.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) onPick(name);
    });
    if (onOpen) {
      const open = button("", "Callers, callees and history (\u2192)", () => onOpen(name));
      Object.assign(open, { className: "px-open", tabIndex: -1 });
      label.prepend(open);
    }
    return row;
  }

  /** @param {number[]} weights */
  #cell(weights) {
    const { profile } = this;
    const shares = profile.shares(weights).map(formatShare).join("\u2192");
    const amounts = weights.map((weight, side) => formatAmount(weight, profile.sides[side].unit));
    const details = [amounts.join("\u2192"), ...(profile.isDiff ? [shares] : [])];
    const main = profile.isDiff ? changeText(profile, weights) : shares;

    return element("td", {}, main, ...details.map((detail) => element("small", {}, detail)));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const row = /** @type {HTMLElement} */ (event.target);
    /** @type {Record<string, Element | null | undefined>} */
    const moves = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling };
    const next = moves[event.key];

    if (next instanceof HTMLElement) {
      event.preventDefault();
      next.focus();
    } else if (event.key === "Enter") {
      row.click();
    } else if (event.key === "ArrowRight") {
      row.querySelector("button")?.click();
    }
  }
}
