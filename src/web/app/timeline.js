// One side's strip: its filter, its range and its bars.  A strip lasts as long as the page, so that
// what is loaded takes no field from under the keys.

import { button, element } from "../flame/dom.js";
import { DOT, formatWeight } from "../flame/format.js";
import { go, readState } from "./address.js";
import { chipsOf } from "./filters.js";
import { fill } from "./parts.js";
import { Plot, peakOf } from "./plot.js";
import { asLocal, formatSpan, formatStep, formatZone } from "./time.js";

/** @import { Release } from "./findings.js" */
/** @import { Series } from "./series.js" */
/** @import { Side } from "./sides.js" */
/** @import { Span } from "./time.js" */

/** @param {Series} series */
function scaleOf(series) {
  const peak = peakOf(series);

  if (peak === 0) return "";
  const estimate = series.hasPauses ? ", allowing for pauses" : "";
  if (series.isCores) return `Up to ${formatWeight(peak, "cores")}${estimate}${DOT}`;
  const per = series.isLevel ? "for an instance" : `in ${formatStep(series.step)}`;
  return `Up to ${formatWeight(peak, series.unit)} ${per}${DOT}`;
}

export class Timeline {
  #key;
  #name = element("b");
  #chips = element("span", { class: "chips" });
  #fields = [0, 1].map(() => element("input", { type: "datetime-local" }));
  #zone = element("span", { class: "zone" });
  #zoomIn = button("Zoom in", "Make the range the period", () => this.#zoom(1 / 2));
  #zoomOut = button("Zoom out", "Double the period", () => this.#zoom(2));
  #clear = button("Clear", "Choose the whole period", () => go({ range: null }));
  #times = element("span", { class: "times" });
  #reading = element("span", { class: "reading" });
  plot = new Plot(
    (range) => go({ [this.#key]: range }),
    (span) => this.#read(span),
  );
  element = element("div");
  /** @type {{ side: Side, series: Series | null } | null} */
  #shown = null;

  /** @param {"range" | "base"} key */
  constructor(key) {
    const [from, until] = this.#fields;

    this.#key = key;
    this.#times.append(from, "to", until, this.#zone, this.#zoomIn, this.#zoomOut, this.#clear);
    this.element.append(
      element("div", { class: "caption" }, this.#name, this.#chips, this.#times, this.#reading),
      this.plot.element,
    );
    for (const field of this.#fields) {
      field.addEventListener("keydown", (event) => event.key === "Enter" && this.#apply());
      field.addEventListener("blur", ({ relatedTarget }) => {
        if (!this.#fields.some((other) => other === relatedTarget)) this.#apply();
      });
    }
  }

  /**
   * @param {Side} side @param {Series | null} series Null if it has no times to choose from.
   * @param {boolean} isCompared
   */
  show(side, series, isCompared) {
    const name = side.isBase ? "Base" : isCompared ? "Target" : "Range";
    const span = side.range ?? side.period;

    this.#shown = { side, series };
    this.element.className = `timeline ${name.toLowerCase()}`;
    this.#name.textContent = name;
    this.#name.hidden = !isCompared;
    fill(this.#chips, [side.selector, side.whole, isCompared], () => chipsOf(side, isCompared));
    this.#fields.forEach((field, i) => {
      field.setAttribute("aria-label", `${name} ${["from", "until"][i]}`);
      field.step = side.recording ? "0.001" : "1";
      field.removeAttribute("aria-invalid");
      if (field.defaultValue === asLocal(span[i])) return;
      field.value = field.defaultValue = asLocal(span[i]);
    });
    this.#zone.textContent = formatZone(span[0]);
    this.#zoomIn.hidden = this.#zoomOut.hidden = isCompared || side.recording !== null;
    this.#clear.hidden = side.isBase || !side.range;
    this.#times.hidden = this.plot.element.hidden = !series;
    if (series) this.plot.show(series, side.range);
    this.#read(null);
  }

  /** After show(), which clears them. @param {Release[]} releases */
  markReleases(releases) {
    for (const { target, time, has_findings: hasFindings } of releases) {
      const mark = element("div", { class: "release" }, element("span", {}, target));

      mark.classList.toggle("has-findings", hasFindings);
      this.plot.element.append(this.plot.place(mark, [time, time]));
    }
  }

  /** What was typed takes effect on Enter, or when the focus leaves both fields. */
  #apply() {
    const [from, until] = this.#fields.map(({ value }) => Date.parse(value));
    const isTyped = this.#fields.some(
      (field) => Date.parse(field.value) !== Date.parse(field.defaultValue),
    );

    this.#fields[1].setAttribute("aria-invalid", `${!(from < until)}`);
    if (!isTyped || !(from < until)) return;
    for (const field of this.#fields) field.defaultValue = field.value;
    go({ [this.#key]: [from, until] });
  }

  /**
   * The range is read from the address, where one that was just typed already is.
   * @param {number} factor
   */
  #zoom(factor) {
    const { range } = readState();
    const [from, until] = this.#shown?.side.period ?? [0, 0];
    const margin = Math.round(((until - from) * (factor - 1)) / 2000) * 1000;

    if (range && factor < 1) go({ period: range, range: null });
    else if (from - margin < until + margin) go({ period: [from - margin, until + margin] });
  }

  /** @param {Span | null} span */
  #read(span) {
    const series = this.#shown?.series;

    if (!series) this.#reading.textContent = "";
    else if (span) this.#reading.textContent = formatSpan(span) + DOT + series.describe(span);
    else this.#reading.textContent = `${scaleOf(series)}Drag to choose a range`;
  }
}
