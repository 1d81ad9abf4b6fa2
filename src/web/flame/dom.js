// Making elements.  A string only ever becomes a text node, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} label @param {string} hint @param {() => void} onClick */
export function button(label, hint, onClick) {
  const made = element("button", { type: "button", title: hint }, label);
  made.addEventListener("click", onClick);
  return made;
}

/** @param {Element} box It holds a switcher. @param {string} value */
export function showChosen(box, value) {
  for (const each of box.querySelectorAll("button[value]")) {
    each.setAttribute("aria-pressed", `${each.getAttribute("value") === value}`);
  }
}

/**
 * Buttons of which one is pressed.
 * @param {Record<string, string>} labels By value. @param {string} chosen
 * @param {(value: string) => void} onChoose
 */
export function switcher(labels, chosen, onChoose) {
  const group = element("div", { class: "px-switch", role: "group" });

  for (const [value, label] of Object.entries(labels)) {
    const choose = () => {
      showChosen(group, value);
      onChoose(value);
    };
    group.append(Object.assign(button(label, "", choose), { value }));
  }
  showChosen(group, chosen);
  return group;
}
