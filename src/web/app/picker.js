// Ticking two rows of a list, to compare them.

import { button, element } from "../flame/dom.js";

/** @template Item */
export class Picker {
  /** @type {{ item: Item, label: string, box: HTMLInputElement }[]} In the order of ticking. */
  #ticked = [];
  #button;

  /** @param {(base: Item, target: Item) => void} onCompare */
  constructor(onCompare) {
    this.#button = button("", "The first is the base", () => {
      onCompare(this.#ticked[0].item, this.#ticked[1].item);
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

  #update() {
    const [base, target] = this.#ticked;

    this.#button.disabled = !target;
    this.#button.textContent = target
      ? `Compare ${base.label} with ${target.label}`
      : "Tick two to compare";
  }
}
