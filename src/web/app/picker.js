// Ticking two rows of a list, to compare them.

import { button, element } from "../flame/dom.js";
import { ARROW } from "../flame/format.js";

/** @template Item */
export class Picker {
  /** @type {{ item: Item, label: string, box: HTMLInputElement }[]} In the order of ticking. */
  #ticked = [];
  #button;
  #byAge;

  /**
   * Lists have the newest or the dearest first, so the order of ticking would turn a change around.
   * @param {(a: Item, b: Item) => number} byAge Sorts the older first, which is the base.
   * @param {(base: Item, target: Item) => void} onCompare
   */
  constructor(byAge, onCompare) {
    this.#byAge = byAge;
    this.#button = button("", "The older is the base", () => {
      const [base, target] = this.#sides();
      onCompare(base.item, target.item);
    });
    this.element = element("div", { class: "px-switch picker" }, this.#button);
    this.#update();
  }

  /** @param {Item} item @param {string} label */
  checkbox(item, label) {
    const box = element("input", { type: "checkbox", "aria-label": `Compare ${label}` });

    box.addEventListener("change", () => {
      this.#ticked = this.#ticked.filter((each) => each.box !== box);
      if (box.checked) this.#ticked.push({ item, label, box });
      for (const dropped of this.#ticked.splice(0, this.#ticked.length - 2))
        dropped.box.checked = false;
      this.#update();
    });
    return box;
  }

  #sides() {
    return [...this.#ticked].sort((a, b) => this.#byAge(a.item, b.item));
  }

  #update() {
    const [base, target] = this.#sides();

    this.#button.disabled = !target;
    this.#button.textContent = target
      ? `Compare ${base.label}${ARROW}${target.label}`
      : "Tick two to compare";
  }
}
