// The panel of the function that is open.  The timeline below it is then that function's history.

import { button, element, showChosen, switcher } from "../flame/dom.js";
import { splitName } from "../flame/format.js";
import { NO_EVENT, NO_FUNCTION, go } from "./address.js";
import { fill } from "./parts.js";

/** @import { Scene } from "./scene.js" */

const PARTS = { callees: "Callees", callers: "Callers", stacks: "Whole stacks" };

const HEAP_PATHS = "HEAP_PATHS";

const panel = element("div", { class: "subject px-controls", id: "function" });

/** @param {Scene} scene */
export function functionPanel({ state: { function: name, part }, events, event }) {
  if (!name) return [];
  const [prefix, rest] = splitName(name);
  const mayBeHeld = event !== HEAP_PATHS && events.some((row) => row.event === HEAP_PATHS);
  const holders = button(
    "What holds it",
    "Chains of references to this class, in a heap dump",
    () => go({ ...NO_EVENT, event: HEAP_PATHS, part: "callers", zoom: null, view: "graph" }),
  );

  holders.hidden = !mayBeHeld;
  fill(panel, [name, mayBeHeld], () => [
    element("h2", {}, element("span", {}, prefix), rest),
    switcher(PARTS, "", (chosen) => go({ part: chosen, zoom: null, view: "graph" })),
    element(
      "div",
      { class: "px-switch" },
      holders,
      button("All functions", "", () => go(NO_FUNCTION)),
    ),
  ]);
  showChosen(panel, part ?? "callees");
  return [panel];
}
