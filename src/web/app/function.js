// The panel of the function that is open.  The timeline below it is then that function's history.

import { button, element, showChosen, switcher } from "../flame/dom.js";
import { splitName } from "../flame/format.js";
import { NO_FUNCTION, go } from "./address.js";
import { fill } from "./parts.js";

/** @import { Scene } from "./scene.js" */

const PARTS = { callees: "Callees", callers: "Callers", stacks: "Whole stacks" };

const panel = element("div", { class: "subject px-controls", id: "function" });

/** @param {Scene} scene */
export function functionPanel({ state: { function: name, part } }) {
  if (!name) return [];
  const [prefix, rest] = splitName(name);

  fill(panel, name, () => [
    element("h2", {}, element("span", {}, prefix), rest),
    switcher(PARTS, "", (chosen) => go({ part: chosen, zoom: null, view: "graph" })),
    element(
      "div",
      { class: "px-switch" },
      button("All functions", "", () => go(NO_FUNCTION)),
    ),
  ]);
  showChosen(panel, part ?? "callees");
  return [panel];
}
