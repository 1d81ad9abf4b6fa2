// The dialogs of index.html.

import { explain } from "./problems.js";

/** @template {Element} T @param {string} selector @param {new () => T} type */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

export class Dialog {
  #alert;
  #submit;

  /**
   * It closes when "onSubmit" succeeds, unless that gives false.
   * @param {string} id @param {(submitter: HTMLElement | null) => unknown} onSubmit
   */
  constructor(id, onSubmit) {
    this.element = find(`#${id}`, HTMLDialogElement);
    this.#alert = find(`#${id} [role=alert]`, HTMLElement);
    this.#submit = find(`#${id} .primary`, HTMLButtonElement);
    this.element.querySelector(".close")?.addEventListener("click", () => this.element.close());
    this.element.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await this.attempt(() => onSubmit(event.submitter))) this.element.close();
    });
  }

  open(problem = "") {
    this.#alert.textContent = problem;
    if (!this.element.open) this.element.showModal();
  }

  /** Shows that it is busy, and then any failure. @param {() => unknown} work */
  async attempt(work) {
    this.#alert.textContent = "";
    this.#submit.disabled = true;
    try {
      return (await work()) !== false;
    } catch (error) {
      this.open(explain(error));
      return false;
    } finally {
      this.#submit.disabled = false;
    }
  }
}
