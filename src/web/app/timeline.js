// A strip of bars over time, in which a range is chosen by dragging or by typing its ends.

import { button, element } from "../flame/dom.js";
import { DOT, formatWeight } from "../flame/format.js";
import { asLocal, cover, floorTo, formatSpan, formatStep, ticksOf } from "./time.js";

/** @import { EventRow } from "./events.js" */
/** @import { Span } from "./time.js" */

/**
 * @typedef {EventRow & {
 *   bucket_start: string, unit: string, samples: number, weight: number, recordings: number,
 *   is_mean: boolean,
 * }} TimelineRow
 */

/**
 * @typedef {object} Series
 * @property {Span} period
 * @property {number} step
 * @property {string} unit
 * @property {Map<number, number>} amounts By the start of each bucket that has a recording.
 * @property {Map<number, number> | null} readings Of a level: how many each amount is the mean of.
 */

const TICK_WIDTH = 110;

/**
 * Units that are still unlike cannot be added, but their samples can.
 * @param {TimelineRow[]} rows Of one event. @param {Span} period @param {number} step
 * @param {string | null} measure @returns {Series}
 */
export function seriesOf(rows, period, step, measure) {
  const bySamples = measure === "samples" || rows.some(({ unit }) => unit !== rows[0].unit);
  const unit = bySamples ? "samples" : (rows[0]?.unit ?? "");
  const amounts = new Map();
  const counts = new Map();

  for (const { bucket_start: start, samples, weight, recordings } of rows) {
    const time = Date.parse(start);
    amounts.set(time, (amounts.get(time) ?? 0) + (bySamples ? samples : weight));
    counts.set(time, (counts.get(time) ?? 0) + recordings);
  }
  const isLevel = rows.length > 0 && rows.every((row) => row.is_mean);
  if (isLevel && measure === "sum") {
    for (const [time, mean] of amounts) amounts.set(time, mean * counts.get(time));
  }
  return { period, step, amounts, unit, readings: isLevel && measure !== "sum" ? counts : null };
}

/** The sum over whole buckets, or of a level the mean. @param {Series} series @param {Span} span */
function amountIn({ amounts, readings, step }, [from, until]) {
  let sum = 0;
  let count = 0;

  for (let start = floorTo(from, step); start < until; start += step) {
    sum += (amounts.get(start) ?? 0) * (readings?.get(start) ?? 1);
    count += readings?.get(start) ?? 0;
  }
  return sum / (count || 1);
}

export class Timeline {
  #series;
  #range;
  #onChoose;
  #plot = element("div", { class: "plot" });
  #band = element("div", { class: "band" });
  #reading = element("span", { class: "reading" });
  #scale = "";
  /** @type {[HTMLElement, number][]} */
  #bars = [];
  /** @type {number | null} Where a drag began. */
  #anchor = null;

  /**
   * @param {string} name @param {Series} series @param {Span | null} range Null for all of it.
   * @param {(range: Span) => void} onChoose @param {[string, () => void][]} actions
   */
  constructor(name, series, range, onChoose, actions) {
    const caption = element("div", { class: "caption" }, element("b", {}, name));

    this.#series = series;
    this.#range = range;
    this.#onChoose = onChoose;
    caption.append(...this.#fields(name), ...actions.map(([label, act]) => button(label, "", act)));
    caption.append(this.#reading);
    this.element = element("div", { class: `timeline ${name.toLowerCase()}` }, caption, this.#plot);
    this.#draw();
    this.#rest();
    this.#plot.addEventListener("pointerdown", (event) => this.#press(event));
    this.#plot.addEventListener("pointermove", (event) => this.#move(event));
    this.#plot.addEventListener("pointerup", (event) => this.#release(event));
    this.#plot.addEventListener("pointercancel", () => this.#rest());
    this.#plot.addEventListener("pointerleave", () => this.#rest());
  }

  /** They take effect on Enter, or when the focus leaves both. @param {string} name */
  #fields(name) {
    const shown = (this.#range ?? this.#series.period).map(asLocal);
    const fields = ["from", "until"].map((end, i) =>
      element("input", {
        type: "datetime-local", step: "1", value: shown[i], "aria-label": `${name} ${end}`,
      }),
    );
    const apply = () => {
      const [from, until] = fields.map(({ value }) => Date.parse(value));
      const isChanged = from !== Date.parse(shown[0]) || until !== Date.parse(shown[1]);

      fields[1].setAttribute("aria-invalid", `${!(from < until)}`);
      if (from < until && isChanged) this.#onChoose([from, until]);
    };

    for (const field of fields) {
      field.addEventListener("keydown", ({ key }) => key === "Enter" && field.blur());
      field.addEventListener("blur", ({ relatedTarget }) => {
        if (!fields.some((other) => other === relatedTarget)) apply();
      });
    }
    return [fields[0], "to", fields[1]];
  }

  /** @param {HTMLElement} box @param {Span} span */
  #place(box, span) {
    const [from, until] = this.#series.period;
    const [left, right] = span.map((time) => Math.min(Math.max(time, from), until) - from);

    box.style.left = `${(100 * left) / (until - from)}%`;
    box.style.width = `${(100 * (right - left)) / (until - from)}%`;
    return box;
  }

  #draw() {
    const { period, step, amounts, unit, readings } = this.#series;
    const peak = Math.max(0, ...[...amounts.values()].map(Math.abs));

    for (const { time, label } of ticksOf(period, Math.max(2, innerWidth / TICK_WIDTH))) {
      const tick = element("div", { class: "tick" }, element("span", {}, label));
      this.#plot.append(this.#place(tick, [time, time]));
    }
    for (const [start, amount] of amounts) {
      const bar = this.#place(element("i"), [start, start + step]);
      bar.style.height = `${(92 * Math.abs(amount)) / peak || 0}%`;
      this.#bars.push([bar, start]);
      this.#plot.append(bar);
    }
    this.#plot.append(this.#band);
    const per = readings ? "" : ` in ${formatStep(step)}`;
    if (peak > 0) this.#scale = `Up to ${formatWeight(peak, unit)}${per}${DOT}`;
  }

  /** @param {Span | null} range */
  #mark(range) {
    const [from, until] = range ?? this.#series.period;

    this.#place(this.#band, [from, until]).hidden = !range;
    for (const [bar, start] of this.#bars) {
      bar.classList.toggle("outside", start >= until || start + this.#series.step <= from);
    }
  }

  #rest() {
    this.#anchor = null;
    this.#mark(this.#range);
    this.#reading.textContent = `${this.#scale}Drag to choose a range`;
  }

  /** @param {PointerEvent} event */
  #timeAt({ clientX }) {
    const { left, width } = this.#plot.getBoundingClientRect();
    const [from, until] = this.#series.period;
    return Math.min(Math.max(from + ((clientX - left) / width) * (until - from), from), until - 1);
  }

  /** Whole buckets, from anchor to pointer. @param {PointerEvent} event @returns {Span} */
  #sweep(event) {
    const { period, step } = this.#series;
    const times = [this.#timeAt(event), this.#anchor ?? this.#timeAt(event)];
    const [from, until] = cover(Math.min(...times), Math.max(...times), step);
    return [Math.max(from, period[0]), Math.min(until, period[1])];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    this.#plot.setPointerCapture(event.pointerId);
    this.#anchor = this.#timeAt(event);
    this.#move(event);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const span = this.#sweep(event);
    const amount = formatWeight(amountIn(this.#series, span), this.#series.unit);

    this.#reading.textContent = formatSpan(span) + DOT + amount;
    if (this.#anchor !== null) this.#mark(span);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#anchor === null) return;
    this.#range = this.#sweep(event);
    this.#rest();
    this.#onChoose(this.#range);
  }
}
