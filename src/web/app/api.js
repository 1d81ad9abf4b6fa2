// Calls to the gateway.  The token goes in a header, and is asked for when one is refused.

import { Dialog, find } from "./dialog.js";
import { Refusal, explain } from "./problems.js";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Arguments */

const TOKEN_KEY = "profilex-token";
const MAX_ANSWERS_KEPT = 24;

const tokenField = find("#token", HTMLInputElement);
const tokenDialog = new Dialog("token-dialog", () => {
  sessionStorage.setItem(TOKEN_KEY, tokenField.value.trim());
  tokenField.value = "";
});

export const isSignedIn = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** Loading the page again leaves nothing of what was shown. */
export function signOut() {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

/** Resolves when the dialog closes, with or without a new token. @param {string} problem */
function askForToken(problem) {
  tokenDialog.open(problem);
  return new Promise((done) => tokenDialog.element.addEventListener("close", done, { once: true }));
}

/** @param {string} address @param {RequestInit} options @param {string | null} token */
async function send(address, options, token) {
  const headers = new Headers(options.headers);

  if (token) headers.set("Authorization", `Bearer ${token}`);
  try {
    return await fetch(address, { ...options, headers });
  } catch {
    throw new Error("the gateway does not answer");
  }
}

/** @param {string} route @param {Arguments} values */
function addressOf(route, values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) if (value) query.set(name, `${value}`);
  return `api/${route}?${query}`;
}

/** @param {string} route @param {Arguments} values @param {RequestInit} options */
export async function request(route, values = {}, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem(TOKEN_KEY);
    const response = await send(addressOf(route, values), options, token);
    if (response.ok) return response;

    const problem = new Refusal(response.status, (await response.text()).trim());
    // An agent's token is known, and fails the first call.  Any later 403 is the database's.
    const isRefused = response.status === 401 || (response.status === 403 && route === "services");
    if (!isRefused) throw problem;
    // It may have been replaced while this call was under way.
    if (sessionStorage.getItem(TOKEN_KEY) !== token) continue;
    sessionStorage.removeItem(TOKEN_KEY);
    await askForToken(token ? explain(problem) : "");
    if (!isSignedIn()) throw problem;
  }
}

/** @type {(route: string, values?: Arguments, options?: RequestInit) => Promise<any>} */
export const call = async (route, values, options) =>
  (await request(route, values, options)).json();

/** The last answers, so that a drag does not load the timeline again. */
const answers = new Map();

export const forgetAnswers = () => answers.clear();

/** The calls of one view.  They end when it is left, and what the database warns of is kept. */
export class Loader {
  /** @type {Set<string>} */
  warnings = new Set();

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  /** The answer may be shared. @param {string} route @param {Arguments} values */
  async load(route, values) {
    const key = addressOf(route, values);
    const answer = answers.get(key) ?? (await this.#fetch(route, values));

    this.signal.throwIfAborted();
    answers.delete(key);
    answers.set(key, answer);
    if (answers.size > MAX_ANSWERS_KEPT) answers.delete(answers.keys().next().value);
    if (answer.warning) this.warnings.add(answer.warning);
    return answer.value;
  }

  /** @param {string} route @param {Arguments} values */
  async #fetch(route, values) {
    const response = await request(route, values, { signal: this.signal });
    const encoded = response.headers.get("Profilex-Warning") ?? "";
    return { value: await response.json(), warning: new URLSearchParams(`w=${encoded}`).get("w") };
  }
}
