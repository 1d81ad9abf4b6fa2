// The search field, and the share that it matches.

import { button, element } from "./dom.js";
import { ARROW, DOT, formatShare, formatWeight } from "./format.js";

/** @import { FunctionRow, Match, Profile } from "./profile.js" */

/**
 * What a search finds in the whole tree.  Each list has an entry for each side.
 * @typedef {object} Found
 * @property {number[]} weights
 * @property {{ code_signature: string, self: number, total: number }[][]} functions
 */

/**
 * For a tree that is cut: the page can search all of it, and show only the stacks that match.
 * @typedef {object} WholeTree
 * @property {(query: string) => Promise<Found>} search
 * @property {(query: string) => void} show
 */

/**
 * @typedef {object} SearchActions
 * @property {(match: Match | null, isPicked: boolean) => void} onMatch
 * @property {(functions: FunctionRow[]) => void} onFound In the whole tree, a little later.
 * @property {WholeTree} [whole]
 */

const TYPING_PAUSE = 250;

/**
 * Part of a name in any letter case; after "~" a regular expression; after "=" a whole name.
 * @param {string} query @returns {(name: string) => boolean}
 */
function compileQuery(query) {
  if (query.startsWith("=")) return (name) => name === query.slice(1);
  if (query.startsWith("~")) {
    const expression = new RegExp(query.slice(1));
    return (name) => expression.test(name);
  }
  const part = query.toLowerCase();
  return (name) => name.toLowerCase().includes(part);
}

/** @param {Profile} profile @param {Found} found @returns {FunctionRow[]} */
function functionsIn(profile, { functions }) {
  const bySide = functions.map((rows) => new Map(rows.map((row) => [row.code_signature, row])));
  const names = [...new Set(bySide.flatMap((rows) => [...rows.keys()]))];

  return profile.number(names).map((name, i) => ({
    name,
    self: bySide.map((rows) => rows.get(names[i])?.self ?? 0),
    total: bySide.map((rows) => rows.get(names[i])?.total ?? 0),
  }));
}

export class Search {
  #result = element("output", { "aria-label": "Matched share" });
  #showAll = button("Show", "Some are in [other]: show only the stacks that match", () =>
    this.showHidden(),
  );
  input = element("input", {
    type: "search",
    placeholder: "Search, or ~regex",
    title: "Search (/)",
    "aria-label": "Search frames",
    autocomplete: "off",
    spellcheck: "false",
  });
  element = element("label", { class: "px-search" }, this.input, this.#result, this.#showAll);
  /** Not always the field's value, which drops a name's line breaks. */
  query = "";
  #isPicked = false;

  /** @param {Profile} profile @param {SearchActions} actions */
  constructor(profile, actions) {
    this.profile = profile;
    this.actions = actions;
    this.#showAll.hidden = true;
    this.input.addEventListener("input", () => this.#run(this.input.value, false));
  }

  /** @param {string} query */
  enter(query, isPicked = false) {
    this.input.value = query;
    this.#run(query, isPicked);
  }

  /** Searches for one function, or stops if that was picked before. @param {string} name */
  pick(name) {
    this.enter(this.#isPicked && this.query === `=${name}` ? "" : `=${name}`, true);
  }

  showHidden() {
    if (this.query) this.actions.whole?.show(this.query);
  }

  /** @param {string} query @param {boolean} isPicked */
  #run(query, isPicked) {
    this.query = query;
    this.#isPicked = isPicked;
    this.#showAll.hidden = true;
    const match = this.#find(query);

    this.actions.onMatch(match, isPicked);
    if (match && this.actions.whole) this.#searchWhole(this.actions.whole, query, match);
  }

  /** @param {string} query */
  #find(query) {
    this.#result.value = "";
    this.input.removeAttribute("aria-invalid");
    if (query === "" || query === "~") return null;
    try {
      const match = this.profile.match(compileQuery(query));
      this.#result.value = match.rows.includes(1) ? this.#describe(match.weights) : "No match";
      return match;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      this.#result.value = "Bad expression";
      this.input.setAttribute("aria-invalid", "true");
      return null;
    }
  }

  /** @param {WholeTree} whole @param {string} query @param {Match} seen */
  async #searchWhole(whole, query, seen) {
    this.#result.value = "Searching\u2026";
    await new Promise((done) => setTimeout(done, TYPING_PAUSE));
    if (query !== this.query) return;
    const found = await whole.search(query).catch(() => null);

    if (query !== this.query) return;
    if (!found) {
      this.#result.value = `${this.#describe(seen.weights)} outside [other]`;
      return;
    }
    const functions = functionsIn(this.profile, found);
    this.#result.value = functions.length > 0 ? this.#describe(found.weights) : "No match";
    // Weights may have been scaled, and summed in another order.
    this.#showAll.hidden = found.weights.every(
      (weight, side) => Math.abs(weight - seen.weights[side]) <= 1e-9 * Math.abs(weight),
    );
    if (!this.#isPicked) this.actions.onFound(functions);
  }

  /** @param {number[]} weights */
  #describe(weights) {
    const { profile } = this;
    const shares = profile.shares(weights).map(formatShare).join(ARROW);
    if (profile.isDiff) return shares;
    return shares + DOT + formatWeight(weights[0], profile.sides[0].unit);
  }
}
