// The panel of the function that is open.  The timeline below it is then that function's history.

import { button, element, showChosen, switcher } from "../flame/dom.js";
import { formatWeight, splitName } from "../flame/format.js";
import { NO_COMPARISON, NO_EVENT, NO_FUNCTION, go } from "./address.js";
import { fill, link, visible } from "./parts.js";
import { explain } from "./problems.js";

/** @import { Scene } from "./scene.js" */

const PARTS = { callees: "Callees", callers: "Callers", stacks: "Whole stacks" };

const HEAP_PATHS = "HEAP_PATHS";

const panel = element("div", { class: "subject px-controls", id: "function" });
const users = element("div", { class: "caption", id: "function-users" });

const MAX_USERS = 12;

/**
 * The other services that run it.  That is a search of the whole store, so the view does not wait.
 * @param {Scene} scene
 */
async function showUsers({ state, loader, pattern, event, target }) {
  const changes = { ...NO_COMPARISON, select: null, task: null, unit: null, zoom: null };
  const during = target.recording ? null : target.during;

  fill(users, null, () => []);
  try {
    /** @type {{ service: string, total: number, unit: string }[]} */
    const rows = during ? await loader.load("function/users", { pattern, during, event }) : [];
    const others = rows.filter(({ service }) => service !== state.service);
    const listed = others.slice(0, MAX_USERS).flatMap(({ service, total, unit }) => [
      link(visible(service), { ...changes, service }),
      element("span", {}, formatWeight(total, unit)),
    ]);
    const more = others.length > MAX_USERS ? `and ${others.length - MAX_USERS} more` : "";

    if (listed.length > 0) fill(users, others, () => ["Also in", ...listed, more]);
  } catch (error) {
    if (loader.signal.aborted) return;
    fill(users, "failed", () => [`Other services could not be searched. ${explain(error)}`]);
  }
}

/** @param {Scene} scene */
export function functionPanel(scene) {
  const { events, event } = scene;
  const { function: name, part } = scene.state;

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
  showUsers(scene);
  return [panel, users];
}
