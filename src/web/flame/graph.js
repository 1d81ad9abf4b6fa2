// The flame graph itself: scrolling, pointing, zooming and keys.  The canvas is only as tall as
// the view, and stays in place while an empty element of the tree's height scrolls behind it.

import { element } from "./dom.js";
import { Layout, ROW_HEIGHT, widestOf } from "./layout.js";
import { paint } from "./paint.js";
import { findMatch } from "./paths.js";
import { Tooltip } from "./tooltip.js";
import { isMatch } from "./trees.js";

/** @import { Colouring } from "./colours.js" */
/** @import { Match, Profile } from "./profile.js" */
/** @import { Frame, Tree } from "./trees.js" */

/** A match that is narrower cannot be read, and is zoomed to. */
const LEGIBLE_WIDTH = 30;
const MAX_IMAGE_LEVELS = 300;

export class Graph {
  /** @type {Match | null} */
  #match = null;
  /** @type {Frame | null} The frame that the pointer or the keys are on. */
  #cursor = null;
  /** @type {{ x: number, y: number } | null} In the window; null while the keys lead. */
  #pointer = null;
  #isDrawPending = false;
  #canvas = element("canvas");
  #extent = element("div", {}, this.#canvas);
  #spoken = element("div", { class: "px-spoken", "aria-live": "polite" });
  #layout;
  #tooltip;
  #view = element(
    "div",
    {
      class: "px-view",
      tabindex: "0",
      role: "application",
      "aria-label": "Flame graph. Arrow keys move, Enter zooms in, and Escape zooms out.",
    },
    this.#extent,
  );

  /**
   * @param {Profile} profile @param {Colouring} colouring @param {Tree} tree
   * @param {(focus: Frame) => void} onZoom
   */
  constructor(profile, colouring, tree, onZoom) {
    this.profile = profile;
    this.colouring = colouring;
    this.onZoom = onZoom;
    this.#layout = new Layout(tree, tree.root, 0);
    this.#tooltip = new Tooltip(profile);
    this.element = element("div", { class: "px-graph" }, this.#view, this.#tooltip.element);
    this.element.append(this.#spoken);

    new ResizeObserver(() => this.draw()).observe(this.#view);
    this.#view.addEventListener("scroll", () => this.#drawSoon());
    this.#view.addEventListener("keydown", (event) => this.#onKey(event));
    this.#view.addEventListener("blur", () => this.#point(null));
    this.#canvas.addEventListener("pointermove", (event) => this.#point(event));
    this.#canvas.addEventListener("pointerleave", () => this.#pointer && this.#point(null));
    this.#canvas.addEventListener("click", (event) => {
      this.#point(event);
      if (this.#cursor) this.zoom(this.#cursor);
    });
  }

  /** @param {Tree} tree @param {Frame} focus */
  showTree(tree, focus) {
    this.#layout = new Layout(tree, focus, 0);
    this.#cursor = null;
    this.zoom(focus);
  }

  /** @param {Match | null} match */
  showMatch(match) {
    this.#match = match;
    this.draw();
  }

  /** Makes a frame, by default the root, fill the width. */
  zoom(frame = this.#layout.tree.root) {
    this.#layout = new Layout(this.#layout.tree, frame, this.#view.clientWidth);
    this.#cursor &&= this.#layout.framesAt(frame.depth)[0];
    this.#scrollTo(frame);
    this.onZoom(frame);
  }

  /** Scrolls to the widest matching frame. */
  revealMatch() {
    if (!this.#match?.rows.includes(1)) return;
    const found = this.#layout.widest((frame) => isMatch(frame, this.#match));
    if (found) this.#scrollTo(found);
  }

  /** Puts the keys on the widest match, or else zooms to one.  False if there is none. */
  goToMatch() {
    const match = this.#match;
    if (!match?.rows.includes(1)) return false;
    const seen = this.#layout.widest((frame) => !frame.members && isMatch(frame, match));
    const box = seen && this.#layout.boxOf(seen);

    this.#view.focus();
    this.#pointer = null;
    this.#cursor = seen ?? findMatch(this.#layout.tree, this.profile, match);
    if (box && box.right - box.left >= LEGIBLE_WIDTH) this.#scrollTo(this.#cursor);
    else this.zoom(this.#cursor);
    return true;
  }

  /** As it is zoomed and searched, with the levels that are scrolled out of view. */
  picture() {
    const canvas = element("canvas");
    const { profile, colouring } = this;

    this.#layout.reach(MAX_IMAGE_LEVELS);
    const height = Math.min(this.#layout.levels.length, MAX_IMAGE_LEVELS) * ROW_HEIGHT;
    // It takes its colours from where it stands.
    this.#spoken.append(canvas);
    paint(canvas, {
      profile, colouring, layout: this.#layout, match: this.#match, cursor: null, top: 0, height,
    });
    canvas.remove();
    return canvas;
  }

  /** Call this after a change of theme. @returns {void} */
  draw() {
    const { clientWidth: width, clientHeight: height } = this.#view;
    if (width === 0) return;
    if (width !== this.#layout.width) {
      const isFirst = this.#layout.width === 0;
      this.#layout = new Layout(this.#layout.tree, this.#layout.focus, width);
      if (isFirst) return this.#scrollTo(this.#layout.focus);
    }
    this.#extendTo(this.#view.scrollTop + height);
    if (this.#pointer) this.#cursor = this.#frameUnder(this.#pointer);
    paint(this.#canvas, {
      profile: this.profile,
      colouring: this.colouring,
      layout: this.#layout,
      match: this.#match,
      cursor: this.#cursor,
      top: this.#view.scrollTop,
      height,
    });
    this.#placeTooltip();
  }

  #drawSoon() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.draw();
    });
  }

  /** @param {number} y */
  #extendTo(y) {
    this.#layout.reach(Math.ceil(y / ROW_HEIGHT));
    this.#extent.style.height = `${this.#layout.height}px`;
  }

  /** If it is out of view, to a third of the way down. @param {Frame} frame */
  #scrollTo(frame) {
    const y = frame.depth * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.#view;

    this.#extendTo(y);
    if (y < scrollTop || y + ROW_HEIGHT > scrollTop + clientHeight) {
      this.#view.scrollTop = y - ROW_HEIGHT * Math.floor(clientHeight / ROW_HEIGHT / 3);
    }
    this.draw();
  }

  /** @param {{ x: number, y: number }} point */
  #frameUnder({ x, y }) {
    const { left, top } = this.#view.getBoundingClientRect();
    return this.#layout.frameAt(x - left, y - top + this.#view.scrollTop);
  }

  /** @param {MouseEvent | null} event */
  #point(event) {
    const before = this.#cursor;
    this.#pointer = event && { x: event.clientX, y: event.clientY };
    this.#cursor = this.#pointer && this.#frameUnder(this.#pointer);
    if (this.#cursor !== before) this.#drawSoon();
    this.#placeTooltip();
  }

  #placeTooltip() {
    const cursor = this.#cursor;
    const box = cursor && this.#layout.boxOf(cursor);

    this.#canvas.style.cursor = box ? "pointer" : "";
    if (!box) return this.#tooltip.hide();
    const { left, top } = this.#view.getBoundingClientRect();
    const { x, y } = this.#pointer ?? {
      x: left + box.left,
      y: top + (cursor.depth + 0.5) * ROW_HEIGHT - this.#view.scrollTop,
    };
    this.#tooltip.show(cursor, x, y);
  }

  /** Where an arrow leads, if the key is one. @param {Frame} frame @param {string} key */
  #neighbour(frame, key) {
    const level = this.#layout.framesAt(frame.depth);
    const below = this.#layout.framesAt(frame.depth + 1).filter(({ parent }) => parent === frame);

    switch (key) {
      case "ArrowUp":
        return frame.parent ?? frame;
      case "ArrowDown":
        return widestOf(below) ?? frame;
      case "ArrowLeft":
        return level[level.indexOf(frame) - 1] ?? frame;
      case "ArrowRight":
        return level[level.indexOf(frame) + 1] ?? frame;
      default:
        return null;
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { focus, tree } = this.#layout;
    const cursor = this.#cursor ?? this.#layout.framesAt(focus.depth)[0];
    /** @type {Record<string, Frame | undefined>} */
    const zooms = { Enter: cursor, Backspace: focus.parent ?? focus, Escape: tree.root };
    const frame = zooms[event.key] ?? this.#neighbour(cursor, event.key);

    if (!frame) return;
    event.preventDefault();
    this.#pointer = null;
    this.#cursor = frame;
    if (zooms[event.key]) this.zoom(frame);
    else this.#scrollTo(frame);
    this.#spoken.textContent = this.#tooltip.element.innerText;
  }
}
