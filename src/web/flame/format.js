// Numbers and names as they are shown.  Escapes keep the page in ASCII, which survives any shell.

const MINUS = "\u2212";
export const ELLIPSIS = "\u2026";
export const DOT = " \u00b7 ";
export const ARROW = " \u2192 ";
const NOTHING = "\u2013";

const NANOSECONDS = new Map(
  [
    ["nanoseconds", "nanosecond", "ns"],
    ["microseconds", "microsecond", "us"],
    ["milliseconds", "millisecond", "ms"],
    ["seconds", "second", "s"],
  ].flatMap((spellings, power) => spellings.map((unit) => [unit, 1000 ** power])),
);

/** @type {[number, string][]} */
const TIME_STEPS = [[36e11, "h"], [6e10, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]];
/** @type {[number, string][]} */
const BYTE_STEPS = [[1e15, "PB"], [1e12, "TB"], [1e9, "GB"], [1e6, "MB"], [1e3, "kB"]];

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const threeDigits = new Intl.NumberFormat("en-US", {
  minimumSignificantDigits: 3, maximumSignificantDigits: 3,
});

const PER_SECOND = "/s";

/** @param {number} size */
function formatRate(size) {
  if (size > 0 && size < 0.0001) return "<0.0001";
  return (size > 0 && size < 100 ? threeDigits : wholeNumbers).format(size);
}

/** @param {number} size @param {[number, string][]} steps @param {string} smallest */
function inSteps(size, steps, smallest) {
  // What rounds up to a step takes that step's unit.
  const step = steps.find(([least]) => size >= 0.9995 * least);
  if (!step) return `${wholeNumbers.format(size)} ${smallest}`;
  const scaled = Math.max(size / step[0], 1);
  return `${scaled < 100 ? scaled.toPrecision(3) : wholeNumbers.format(scaled)} ${step[1]}`;
}

/** @param {string} unit */
const isScaled = (unit) => unit === "bytes" || NANOSECONDS.has(unit);

/**
 * For a column: a count has no unit after it.  Rates have the unit "cores", or one that ends in /s.
 * @param {number} weight @param {string} unit @returns {string}
 */
export function formatAmount(weight, unit) {
  const sign = weight < 0 ? MINUS : "";
  const size = Math.abs(weight);
  const nanoseconds = NANOSECONDS.get(unit);

  if (unit === "cores") return sign + formatRate(size);
  if (unit.endsWith(PER_SECOND)) {
    const amount = unit.slice(0, -PER_SECOND.length);
    return sign + (isScaled(amount) ? formatAmount(size, amount) : formatRate(size)) + PER_SECOND;
  }
  if (nanoseconds) return sign + inSteps(size * nanoseconds, TIME_STEPS, "ns");
  return sign + (unit === "bytes" ? inSteps(size, BYTE_STEPS, "B") : wholeNumbers.format(size));
}

/** @param {number} weight @param {string} unit */
export function formatWeight(weight, unit) {
  const amount = formatAmount(weight, unit);
  if (isScaled(unit) || unit === "count" || unit === "" || unit.endsWith(PER_SECOND)) return amount;
  return `${amount} ${unit === "samples" && Math.abs(weight) === 1 ? "sample" : unit}`;
}

/** Empty unless a side is a mean of several. @param {{ readings: number }[]} sides */
export function formatReadings(sides) {
  const counts = sides.map(({ readings }) => wholeNumbers.format(readings)).join(" and ");
  const means = sides.length > 1 ? "means" : "mean";
  return sides.some(({ readings }) => readings > 1) ? `${means} of ${counts} readings` : "";
}

/** @param {number} fraction */
function hundredths(fraction) {
  const size = Math.abs(fraction) * 100;
  if (size > 0 && size < 0.005) return "<0.01";
  return size.toFixed(size > 0 && size < 0.995 ? 2 : 1);
}

/** @param {number} share */
export function formatShare(share) {
  return Number.isNaN(share) ? NOTHING : `${share < 0 ? MINUS : ""}${hundredths(share)}%`;
}

/** In percentage points. @param {number} change */
export function formatChange(change) {
  if (Number.isNaN(change)) return NOTHING;
  return `${change > 0 ? "+" : change < 0 ? MINUS : ""}${hundredths(change)} pp`;
}

/** Cuts a name after its Java package or its path, which matter least. @param {string} name */
export function splitName(name) {
  const prefix = /^(?:(?:[a-z]\w*\.){2,}(?=[A-Z])|[\w.@/-]*\/(?=\w))/.exec(name.slice(0, 200));
  const length = prefix?.[0].length ?? 0;
  return [name.slice(0, length), name.slice(length)];
}
