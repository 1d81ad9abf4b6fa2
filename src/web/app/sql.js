// The SQL behind a view, for its reader to run.  The page itself never sends SQL.

import { asInterval } from "./time.js";

/** @import { Scene } from "./scene.js" */

export const MAX_NODES = 20000;

/**
 * A string constant, whatever standard_conforming_strings says.  Characters that cannot be seen
 * are escaped, since a terminal would act on them when they are pasted.
 * @param {string} text
 */
export function quote(text) {
  const escaped = text.replace(/[\\\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    if (character === "\\") return "\\\\";
    return [...new TextEncoder().encode(character)]
      .map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`)
      .join("");
  });
  return `${escaped === text ? "" : "E"}'${escaped.replaceAll("'", "''")}'`;
}

/** @param {string | null | undefined} text */
const constant = (text) => (text ? quote(text) : "NULL");

/** Those that are given. @param {Record<string, string | null>} values */
const named = (values) =>
  Object.entries(values).flatMap(([name, value]) => (value ? `${name} => ${quote(value)}` : []));

/** @param {string} comment @param {string} name @param {string[]} lines */
function statement(comment, name, lines, ending = "") {
  return `-- ${comment}\nSELECT * FROM profilex.${name}(\n  ${lines.join(",\n  ")})${ending};\n`;
}

/** @param {Scene} scene @param {string | null} part @param {string | null} pattern */
export function graphSql({ sides, event, measure, unit }, part, pattern) {
  const profiles = sides.map(({ side: { selector, during } }) => {
    const merged = `profilex.select_profile(${[selector, during, event].map(constant).join(", ")})`;
    const whole = unit ? `profilex.only_unit(${merged}, ${quote(unit)})` : merged;
    const transform = part === "stacks" ? "focus" : part;
    return transform ? `profilex.${transform}(${whole}, ${constant(pattern)})` : whole;
  });
  const [tree, functions] =
    sides.length > 1 ? ["diff", "diff_functions"] : ["stack_elements", "top_functions"];
  const choice = named({ event, measure }).join(", ");

  return [
    statement("The flame graph", tree, [...profiles, `${choice}, max_nodes => ${MAX_NODES}`]),
    statement("The top functions", functions, [...profiles, choice], "\nLIMIT 100"),
  ];
}

/**
 * @param {string} comment @param {Scene} scene
 * @param {{ by?: string, step?: number, during?: string | null }} other Than the timeline has.
 */
export function seriesSql(comment, { target, event, seriesMeasure: measure, pattern }, other = {}) {
  const { by = "service_name", step = target.step, during = target.whole } = other;
  const choice = [...named({ event, measure, pattern }), `group_by => ARRAY[${quote(by)}]`];
  const selection = [target.selector, during, asInterval(step)].map(constant);

  return statement(comment, "select_series", [selection.join(", "), choice.join(", ")]);
}

/** @param {string} selector @param {string | null} during */
export function recordingsSql(selector, during) {
  return `-- The recordings
SELECT service, profile_id, file_name, instance, labels, started_at, ended_at, format, events
FROM profilex.select_recordings(${quote(selector)}, ${constant(during)}, allow_expired => true);\n`;
}
