// The card that tells a frame's weights.

import { typeLabel } from "./colours.js";
import { element } from "./dom.js";
import { formatShare, formatWeight, splitName } from "./format.js";
import { nameOf } from "./trees.js";

/** @import { Profile } from "./profile.js" */
/** @import { Frame } from "./trees.js" */

const DISTANCE = 14;
const MARGIN = 8;
const MAX_NAME_LENGTH = 1000;

/** @param {string} label @param {(Node | string)[]} cells */
function line(label, ...cells) {
  const data = cells.map((cell) => element("td", {}, cell));
  return element("tr", {}, element("th", {}, label), ...data);
}

/** In the colour of its sign. @param {Profile} profile @param {number[]} weights */
export function changeText(profile, weights) {
  const change = profile.change(weights);
  const sign = change > 0 ? "px-more" : change < 0 ? "px-less" : "";
  return element("span", { class: sign }, profile.describeChange(change));
}

/** @param {Profile} profile @param {Frame} frame */
function weightLines(profile, { total, self }) {
  /** @param {string} label @param {number[]} weights @param {number} side */
  const weightLine = (label, weights, side) =>
    line(
      label,
      formatWeight(weights[side], profile.sides[side].unit),
      formatShare(profile.shares(weights)[side]),
    );

  if (!profile.isDiff) {
    return [weightLine("Total", total, 0), ...(self ? [weightLine("Self", self, 0)] : [])];
  }
  return [
    weightLine("Base", total, 0),
    weightLine("Target", total, 1),
    line("Change", "", changeText(profile, total)),
    ...(self?.some(Boolean) ? [line("Change of self", "", changeText(profile, self))] : []),
  ];
}

export class Tooltip {
  /** @type {Frame | null} */
  #frame = null;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.element = element("div", { class: "px-tooltip", role: "tooltip", hidden: "" });
  }

  /** Beside a point of the window. @param {Frame} frame @param {number} x @param {number} y */
  show(frame, x, y) {
    if (frame !== this.#frame) this.#describe(frame);
    this.element.hidden = false;

    const { offsetWidth: width, offsetHeight: height } = this.element;
    const left = Math.min(x + DISTANCE, innerWidth - width - MARGIN);
    const fitsBelow = y + DISTANCE + height + MARGIN <= innerHeight;
    const top = fitsBelow ? y + DISTANCE : y - DISTANCE - height;
    this.element.style.translate = [left, top]
      .map((edge) => `${Math.round(Math.max(MARGIN, edge))}px`)
      .join(" ");
  }

  hide() {
    this.element.hidden = true;
  }

  /** @param {Frame} frame */
  #describe(frame) {
    const [prefix, rest] = splitName(nameOf(frame, this.profile).slice(0, MAX_NAME_LENGTH));
    const type = typeLabel(frame, this.profile);

    this.#frame = frame;
    this.element.replaceChildren(
      element("p", {}, element("span", {}, prefix), element("b", {}, rest)),
      element("table", {}, ...weightLines(this.profile, frame)),
      ...(type ? [element("small", {}, type)] : []),
    );
  }
}
