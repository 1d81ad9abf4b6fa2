// What the colours mean.  Their values are the custom properties of flame.css.

import { element } from "./dom.js";

/** @import { FunctionRow, Profile } from "./profile.js" */
/** @import { Frame } from "./trees.js" */
/** @typedef {(property: string) => string} Theme Looks up a custom property. */

/**
 * @typedef {object} Colouring
 * @property {(frame: Frame, theme: Theme) => string} fill
 * @property {HTMLElement[]} legend
 */

/** By px_frame_type.  Neighbours are told apart by a hue that strays up to "spread" degrees. */
const FRAME_TYPES = [
  { property: "--px-unknown", label: "Function", spread: 17 },
  { property: "--px-managed", label: "Managed", spread: 14 },
  { property: "--px-native", label: "Native", spread: 8 },
  { property: "--px-cpp", label: "C++", spread: 4 },
  { property: "--px-kernel", label: "Kernel", spread: 5 },
  { property: "--px-class", label: "Class", spread: 8 },
  { property: "--px-marker", label: "Marker", spread: 0 },
];
const NEGATIVE = { property: "--px-negative", label: "Negative", spread: 0 };

/** A smaller change never gets the full colour, so that two like profiles look alike. */
const MIN_FULL_CHANGE = 0.01;

/** @param {Frame} frame @param {Profile} profile */
export function typeLabel({ parent, name, members }, { types }) {
  if (members) return "Too narrow to show; zoom in to see them";
  return parent && types[name] > 0 ? FRAME_TYPES[types[name]].label : "";
}

/** Two numbers from -1 to 1 that follow from the name alone. @param {string} name */
function scatter(name) {
  let hash = 0x811c9dc5;
  for (let i = Math.max(0, name.length - 64); i < name.length; i++) {
    hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  }
  return [(hash >> 24) / 128, ((hash << 8) >> 24) / 128];
}

/** @param {string} colour Three numbers, with or without units. */
const components = (colour) => colour.split(" ").map(parseFloat);

/** @param {string} colour @param {string} label */
function legendEntry(colour, label) {
  const swatch = element("i", { class: "px-swatch" });
  swatch.style.background = colour;
  return element("span", {}, swatch, label);
}

/** @param {Profile} profile @param {FunctionRow[]} functions @returns {Colouring} */
export function colourByType(profile, functions) {
  const present = new Set(functions.map(({ name }) => profile.types[name]));
  const listed = FRAME_TYPES.filter((_, type) => present.has(type));

  if (profile.hasNegatives) listed.push(NEGATIVE);
  return {
    fill(frame, theme) {
      if (!frame.parent) return theme("--px-root");
      if (frame.members) return theme("--px-crowd");
      const type = frame.total[0] < 0 ? NEGATIVE : FRAME_TYPES[profile.types[frame.name]];
      const [hue, saturation, lightness] = components(theme(type.property));
      const [turn, shade] = scatter(profile.names[frame.name]);
      return `hsl(${hue + turn * type.spread} ${saturation}% ${lightness + shade * 3.5}%)`;
    },
    legend: [
      ...listed.map(({ property, label }) => legendEntry(`hsl(var(${property}))`, label)),
      legendEntry("var(--px-crowd)", "Too narrow"),
    ],
  };
}

/** @param {Profile} profile @param {FunctionRow[]} functions @returns {Colouring} */
export function colourByChange(profile, functions) {
  const [base, target] = profile.sides;
  const caption = profile.comparesAmounts ? "Change" : "Change of share, in percentage points";
  let full = MIN_FULL_CHANGE;

  // The greatest changes are among the frames of the call tree and the leaves of the inverted one.
  const consider = (/** @type {number[]} */ weights) =>
    (full = Math.max(full, Math.abs(profile.change(weights)) || 0));
  base.total.forEach((weight, row) => consider([weight, target.total[row]]));
  functions.forEach(({ self }) => consider(self));

  return {
    fill(frame, theme) {
      const change = profile.change(frame.total) || 0;
      const from = components(theme("--px-same"));
      const to = components(theme(change > 0 ? "--px-more" : "--px-less"));
      // The square root lifts small changes into sight.
      const strength = Math.sqrt(Math.min(1, Math.abs(change) / full));
      return `rgb(${from.map((start, i) => Math.round(start + (to[i] - start) * strength))})`;
    },
    legend: [
      element("span", {}, caption),
      element(
        "span",
        {},
        profile.describeChange(-full),
        element("i", { class: "px-scale" }),
        profile.describeChange(full),
      ),
    ],
  };
}
