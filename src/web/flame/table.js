// The table of top functions.

import { button, element } from "./dom.js";
import { formatAmount, formatShare, splitName } from "./format.js";
import { changeText } from "./tooltip.js";

/** @import { FunctionRow, Match, Profile } from "./profile.js" */
/** @typedef {"self" | "total"} Basis */

const MAX_ROWS = 100;

export class TopTable {
  /** @type {Basis} */
  #basis = "self";
  /** @type {FunctionRow[]} */
  #ranked = [];
  /** @type {Match | null} */
  #match = null;
  #body = element("tbody");
  #note = element("p", { class: "px-note" });
  #headings = {
    self: this.#heading("self", "Self"),
    total: this.#heading("total", "Total"),
  };

  /**
   * @param {Profile} profile @param {FunctionRow[]} functions
   * @param {(name: string) => void} onPick
   */
  constructor(profile, functions, onPick) {
    const { self, total } = this.#headings;
    const headings = element("tr", {}, element("th", {}, "Function"), self, total);

    this.profile = profile;
    this.functions = functions;
    this.onPick = onPick;
    this.element = element(
      "aside",
      { class: "px-top", "aria-label": "Top functions" },
      element("table", {}, element("thead", {}, headings), this.#body),
      this.#note,
    );
    this.#body.addEventListener("keydown", (event) => this.#onKey(event));
    this.#rank("self");
  }

  /** Lists only the matching functions. @param {Match | null} match */
  showMatch(match) {
    if (match === this.#match) return;
    this.#match = match;
    this.#fill();
  }

  /** @param {Basis} basis @param {string} label */
  #heading(basis, label) {
    return element("th", {}, button(label, `Sort by ${basis}`, () => this.#rank(basis)));
  }

  /** A share, or in a diff that has both sides its change. @param {number[]} weights */
  #importance(weights) {
    if (this.profile.comparesAmounts) return Math.abs(this.profile.change(weights));
    const [first = 0, second = 0] = this.profile.shares(weights).map((share) => share || 0);
    return Math.abs(second - first);
  }

  /** @param {Basis} basis */
  #rank(basis) {
    const other = basis === "self" ? "total" : "self";

    this.#basis = basis;
    this.#headings[basis].setAttribute("aria-sort", "descending");
    this.#headings[other].removeAttribute("aria-sort");
    this.#ranked = this.functions
      .map((row) => ({ row, key: this.#importance(row[basis]), tie: this.#importance(row[other]) }))
      .sort((a, b) => b.key - a.key || b.tie - a.tie)
      .map(({ row }) => row);
    this.#fill();
  }

  #fill() {
    const listed = this.#ranked.filter(({ name }) => this.#match?.names[name] ?? true);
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
    const row = element(
      "tr",
      { tabindex: "-1" },
      element("td", { title: name }, rest, element("span", {}, prefix.slice(0, -1)), bar),
      this.#cell(sums.self),
      this.#cell(sums.total),
    );
    const greatest = this.#importance(this.#ranked[0][this.#basis]);

    bar.style.scale = `${this.#importance(sums[this.#basis]) / greatest || 0} 1`;
    row.addEventListener("click", () => this.onPick(name));
    return row;
  }

  /** @param {number[]} weights */
  #cell(weights) {
    const { profile } = this;
    const shares = profile.shares(weights).map(formatShare);
    const amounts = weights.map((weight, side) => formatAmount(weight, profile.sides[side].unit));
    const [main, detail] = profile.isDiff
      ? [changeText(profile, weights), (profile.comparesAmounts ? amounts : shares).join("\u2192")]
      : [shares[0], amounts[0]];
    return element("td", {}, main, element("small", {}, detail));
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
    }
  }
}
