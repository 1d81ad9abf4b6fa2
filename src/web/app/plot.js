// Bars over time, in which a range is chosen by dragging.

import { element } from "../flame/dom.js";
import { cover, ticksOf } from "./time.js";

/** @import { Series } from "./series.js" */
/** @import { Span } from "./time.js" */

const TICK_WIDTH = 110;

/** @param {Series} series */
export const peakOf = (series) => Math.max(0, ...series.heights().map(([, y]) => Math.abs(y)));

export class Plot {
  element = element("div", { class: "plot" });
  #band = element("div", { class: "band" });
  /** @type {Series | null} */
  #series = null;
  /** @type {Span | null} */
  #range = null;
  /** @type {[HTMLElement, number][]} */
  #bars = [];
  /** @type {number | null} Where a drag began. */
  #anchor = null;

  /**
   * @param {(range: Span) => void} onChoose
   * @param {(span: Span | null) => void} onPoint With null when the pointer has left.
   */
  constructor(onChoose, onPoint = () => {}) {
    this.onChoose = onChoose;
    this.onPoint = onPoint;
    this.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.element.addEventListener("pointermove", (event) => this.#move(event));
    this.element.addEventListener("pointerup", (event) => this.#release(event));
    this.element.addEventListener("pointercancel", () => this.#rest());
    this.element.addEventListener("pointerleave", () => this.#rest());
  }

  get #period() {
    return this.#series?.period ?? [0, 1];
  }

  get #step() {
    return this.#series?.step ?? 1;
  }

  /** @param {Series} series @param {Span | null} range Null for all of it. */
  show(series, range, peak = peakOf(series)) {
    this.#series = series;
    this.#range = range;
    this.#bars = series.heights().map(([start, height]) => {
      const bar = this.place(element("i"), [start, start + series.step]);
      bar.style.height = `${(92 * Math.abs(height)) / peak || 0}%`;
      return [bar, start];
    });
    const ticks = ticksOf(series.period, Math.max(2, innerWidth / TICK_WIDTH)).map(
      ({ time, label }) =>
        this.place(element("div", { class: "tick" }, element("span", {}, label)), [time, time]),
    );
    this.element.replaceChildren(...ticks, ...this.#bars.map(([bar]) => bar), this.#band);
    this.#mark(range);
  }

  /**
   * Sets a box over a span.  Marks of any kind can be appended so.
   * @param {HTMLElement} box @param {Span} span
   */
  place(box, span) {
    const [from, until] = this.#period;
    const [left, right] = span.map((time) => Math.min(Math.max(time, from), until) - from);

    box.style.left = `${(100 * left) / (until - from)}%`;
    box.style.width = `${(100 * (right - left)) / (until - from)}%`;
    return box;
  }

  /** @param {Span | null} range */
  #mark(range) {
    const [from, until] = range ?? this.#period;

    this.place(this.#band, [from, until]).hidden = !range;
    for (const [bar, start] of this.#bars) {
      bar.classList.toggle("outside", start >= until || start + this.#step <= from);
    }
  }

  #rest() {
    this.#anchor = null;
    this.#mark(this.#range);
    this.onPoint(null);
  }

  /** @param {PointerEvent} event */
  #timeAt({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    const [from, until] = this.#period;
    return Math.min(Math.max(from + ((clientX - left) / width) * (until - from), from), until - 1);
  }

  /** Whole buckets, from anchor to pointer. @param {PointerEvent} event @returns {Span} */
  #sweep(event) {
    const times = [this.#timeAt(event), this.#anchor ?? this.#timeAt(event)];
    const [from, until] = cover(Math.min(...times), Math.max(...times), this.#step);
    return [Math.max(from, this.#period[0]), Math.min(until, this.#period[1])];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0 || !this.#series) return;
    this.element.setPointerCapture(event.pointerId);
    this.#anchor = this.#timeAt(event);
    this.#move(event);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const span = this.#sweep(event);

    this.onPoint(span);
    if (this.#anchor !== null) this.#mark(span);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#anchor === null) return;
    this.#range = this.#sweep(event);
    this.#rest();
    this.onChoose(this.#range);
  }
}
