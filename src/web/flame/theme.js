// What a page must watch for, since a canvas does not repaint by itself.

import { button, element } from "./dom.js";

const THEME_KEY = "profilex-theme";

/** A browser may deny storage, above all to a page that is a file. @param {string} [choice] */
function rememberedTheme(choice) {
  try {
    if (choice) localStorage.setItem(THEME_KEY, choice);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return choice;
  }
}

/** The theme follows the system's, until the button overrules it. @param {() => void} redraw */
export function themeSwitch(redraw) {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (/** @type {string | undefined} */ choice = undefined) => {
    dataset.theme = rememberedTheme(choice) ?? (system.matches ? "dark" : "light");
    redraw();
  };
  const other = () => (dataset.theme === "dark" ? "light" : "dark");
  const toggle = button("", "Switch theme", () => apply(other()));

  toggle.className = "theme";
  system.addEventListener("change", () => apply());
  apply();
  return element("div", { class: "px-switch" }, toggle);
}

/**
 * Moving to another screen changes the density of pixels, and no element's size.
 * @param {() => void} redraw
 */
export function followDensity(redraw) {
  const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  density.addEventListener("change", () => followDensity(redraw), { once: true });
  redraw();
}
