// A flame graph with its controls, legend and table, to be put in any page that has flame.css.

import { colourByChange, colourByType } from "./colours.js";
import { button, element } from "./dom.js";
import { ARROW, formatShare } from "./format.js";
import { Graph } from "./graph.js";
import { followPath, pathOf } from "./paths.js";
import { Profile } from "./profile.js";
import { Search } from "./search.js";
import { TopTable } from "./table.js";
import { CallTree, InvertedTree, nameOf } from "./trees.js";

/** @import { FlameData } from "./profile.js" */
/** @import { WholeTree } from "./search.js" */
/** @import { Frame } from "./trees.js" */

/**
 * How the graph is looked at.  It applies to other data too, as far as that has the frames.
 * @typedef {object} View
 * @property {string} search
 * @property {boolean} inverted
 * @property {string} zoom As pathOf gives it.
 * @property {string} sort What comes first in a diff's table: growth, fall or change.
 */

/**
 * What a page may add.
 * @typedef {object} Host
 * @property {Partial<View>} [view] To start with.
 * @property {(changes: Partial<View>) => void} [onView]
 * @property {(name: string) => void} [onOpen] Shows more of one function.
 * @property {boolean} [hasOnlyTotals] The stacks end in callers, so self weights mean nothing.
 * @property {WholeTree} [whole]
 */

/** What a reader could otherwise get wrong. @param {Profile} profile */
function caveat({ sides, isDiff, hasNegatives }) {
  const empty = sides.findIndex(({ whole }) => whole === 0);
  if (empty >= 0) return `The ${["base", "target"][empty]} is empty, so nothing can be compared`;
  if (hasNegatives) return "Widths and shares go by absolute weight";
  return isDiff ? "Width is the mean of both shares" : "";
}

/** The page places "controls" and "element", which takes the height that it is given. */
export class Viewer {
  controls = element("div", { class: "px-controls" });
  element = element("div", { class: "px-viewer" });
  /** @type {Graph | null} */
  #graph = null;
  #zoomed = element("div", { class: "px-zoomed" });
  /** @type {Record<string, (() => void) | undefined>} */
  #shortcuts = {};
  #host;

  /** @param {FlameData} data @param {Host} host */
  constructor(data, host = {}) {
    this.#host = host;
    this.profile = new Profile(data);
    if (!this.profile.isEmpty) {
      this.#assemble();
      return;
    }
    this.element.append(
      element(
        "div",
        { class: "px-empty" },
        element("h2", {}, "No samples"),
        element("p", {}, "Nothing was recorded for this event, or a filter left nothing."),
      ),
    );
  }

  /** Call this after a change of theme or of pixel density. */
  draw() {
    this.#graph?.draw();
  }

  /** The graph on a canvas of its own; undefined if it is empty. */
  picture() {
    return this.#graph?.picture();
  }

  /** The keys that work anywhere on the page. @param {KeyboardEvent} event */
  onKey(event) {
    const action = this.#shortcuts[event.key];
    const isTyping = event.target instanceof HTMLInputElement;

    if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  #assemble() {
    const { profile } = this;
    const functions = profile.functions();
    const colouring = (profile.isDiff ? colourByChange : colourByType)(profile, functions);
    const calls = new CallTree(profile);
    const graph = new Graph(profile, colouring, calls, (focus) => this.#showZoom(focus));
    const { view = {}, onView, onOpen, whole } = this.#host;
    const table = new TopTable(profile, functions, view.sort ?? "", {
      onPick: (name) => search.pick(name),
      onOrder: (sort) => onView?.({ sort }),
      onOpen,
    });
    const search = new Search(profile, {
      onMatch(match, isPicked) {
        graph.showMatch(match);
        // The table keeps its rows while one of them is picked.
        if (isPicked && match) graph.revealMatch();
        else table.showMatch(match);
        onView?.({ search: search.query });
      },
      onFound: (found) => table.list(found),
      whole,
    });
    const legend = element("div", { class: "px-legend" }, ...colouring.legend);

    this.#graph = graph;
    if (this.#host.hasOnlyTotals) table.hideSelf();
    search.input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && !graph.goToMatch()) search.showHidden();
    });
    this.#shortcuts["/"] = () => search.input.select();
    this.#shortcuts.Escape = () => graph.zoom();
    this.controls.append(search.element, this.#treeSwitch(graph, calls), this.#tableSwitch(table));
    legend.append(element("span", {}, caveat(profile)));
    this.element.append(graph.element, table.element, element("footer", {}, legend, this.#zoomed));
    if (view.search) search.enter(view.search);
  }

  /** @param {Graph} graph @param {CallTree} calls */
  #treeSwitch(graph, calls) {
    const upright = button("Top down", "Callers above their callees (I)", () => choose(false));
    const inverted = button("Inverted", "Leaves above their callers (I)", () => choose(true));
    const choose = (/** @type {boolean} */ isInverted, zoom = "") => {
      const tree = isInverted ? new InvertedTree(this.profile) : calls;

      upright.setAttribute("aria-pressed", `${!isInverted}`);
      inverted.setAttribute("aria-pressed", `${isInverted}`);
      graph.showTree(tree, followPath(tree, this.profile, zoom));
      // A zoom that this data cannot follow is kept for other data that can.
      this.#host.onView?.({ inverted: isInverted, zoom });
    };

    choose(this.#host.view?.inverted ?? false, this.#host.view?.zoom);
    this.#shortcuts.i = () => choose(inverted.getAttribute("aria-pressed") === "false");
    return element("div", { class: "px-switch", role: "group" }, upright, inverted);
  }

  /** @param {TopTable} table */
  #tableSwitch(table) {
    const toggle = button("Table", "Show the top functions (T)", () => show(table.element.hidden));
    const show = (/** @type {boolean} */ isShown) => {
      table.element.hidden = !isShown;
      toggle.setAttribute("aria-pressed", `${isShown}`);
    };

    show(true);
    this.#shortcuts.t = () => toggle.click();
    return element("div", { class: "px-switch" }, toggle);
  }

  /** @param {Frame} focus */
  #showZoom(focus) {
    const { profile } = this;
    const { onView, onOpen } = this.#host;

    onView?.({ zoom: pathOf(focus, profile) });
    if (!focus.parent) {
      this.#zoomed.replaceChildren("Click a frame to zoom");
      return;
    }
    this.#zoomed.replaceChildren(
      element("b", {}, nameOf(focus, profile)),
      element("span", {}, profile.shares(focus.total).map(formatShare).join(ARROW)),
      button("Reset zoom", "Show the whole graph (Esc)", () => this.#graph?.zoom()),
    );
    if (!onOpen || focus.members) return;
    const open = () => onOpen(profile.names[focus.name]);
    this.#zoomed.append(button("Open function", "Its callers, callees and history", open));
  }
}
