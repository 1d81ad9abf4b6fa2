// The gateway's page in a browser, with a real gateway and store behind it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { browserTest, watchedPage } from "./browser.js";
import { textOf } from "./flame.js";
import { withGateway } from "./gateway.js";

/** @import { Page } from "playwright-core" */
/** @import { Gateway, Settings } from "./gateway.js" */
/** @import { Store } from "./store.js" */

/**
 * A test that also fails if the page asks another origin, breaks its policy, or throws.
 * @param {string} name @param {Settings} settings
 * @param {(page: Page, gateway: Gateway, store: Store) => Promise<void>} body
 */
export function pageTest(name, settings, body, engine = "chromium") {
  browserTest(name, (_, browser) =>
    withGateway(settings, async (gateway, store) => {
      /** @type {string[]} */
      const faults = [];
      const options = { baseURL: gateway.url, timezoneId: "Asia/Kolkata" };
      const isAllowed = (/** @type {string} */ url) =>
        url.startsWith(`${gateway.url}/`) && !url.includes(gateway.userToken);
      const page = await watchedPage(browser, options, isAllowed, faults);

      await body(page, gateway, store);
      await page.close();
      assert.deepEqual(faults, []);
    }), engine,
  );
}

/** One of the main jobs, which are done in both browsers. @type {typeof pageTest} */
export function jobTest(name, settings, body) {
  for (const engine of ["chromium", "firefox"]) {
    pageTest(`${name} (${engine})`, settings, body, engine);
  }
}

/** @type {Settings} */
export const OPEN = { tokens: [] };
export const HOUR = "period=2020-05-01T10:00:00Z/2020-05-01T11:00:00Z";

/**
 * Stores collapsed text, at a minute of that hour.
 * @param {Store} store @param {string} service @param {string} text @param {number | null} minute
 * @param {Record<string, unknown>} more Further arguments of ingest.
 */
export function ingest(store, service, text, minute = null, more = {}) {
  const named = Object.keys(more).map((name, i) => `, ${name} => $${i + 4}`).join("");
  const start = minute === null ? null : new Date(Date.UTC(2020, 4, 1, 10, minute));
  return store.value(`SELECT profilex.ingest($1, $2, started_at => $3${named})`,
    [Buffer.from(text), service, start, ...Object.values(more)]);
}

/** @param {Page} page @param {string} selector @returns {Promise<string[]>} Each on one line. */
export async function linesOf(page, selector) {
  const texts = await page.locator(selector).allInnerTexts();
  return texts.map((text) => text.trim().replace(/\s+/g, " "));
}

/** The rows of a list, once it has loaded. @param {Page} page */
export async function listed(page) {
  await headline(page);
  return linesOf(page, ".list tbody tr");
}

/** What a click saves. @param {Page} page @param {string} name Of the button. */
export async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** The heading of the view, or the notice in its place, once it has loaded. @param {Page} page */
export async function headline(page) {
  await page.waitForSelector("main[aria-busy=false]", { state: "attached" });
  return textOf(page, (await page.isVisible("h1")) ? "h1" : "main h2");
}

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page */
export const addressOf = (page) => Object.fromEntries(new URL(page.url()).searchParams);

/**
 * Between two fractions of its width.
 * @param {Page} page @param {string} strip Its class. @param {number[]} ends
 */
export async function drag(page, strip, ...ends) {
  const box = await page.locator(`#panels .${strip} .plot`).first().boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + ends[0] * box.width, box.y + 10);
  await page.mouse.down();
  await page.mouse.move(box.x + ends[1] * box.width, box.y + 10);
  await page.mouse.up();
}

/** @param {Page} page @param {string} name @param {Buffer} bytes */
export function drop(page, name, bytes) {
  return page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      const content = Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0));
      dataTransfer.items.add(new File([content], file.name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    { name, base64: bytes.toString("base64") },
  );
}

/**
 * Runs the view's SQL.  Gives the rows of each statement, as arrays.
 * @param {Page} page @param {Store} store @returns {Promise<any[][][]>}
 */
export async function runShownSql(page, store) {
  await press(page, "SQL");
  const text = `${await page.textContent("#sql-dialog pre")}`;
  await page.locator("#sql-dialog .close").click();
  const client = await store.connect();

  assert.doesNotMatch(text, /(?!\n)\p{Cc}/u);
  try {
    const results = [await client.query({ text, rowMode: "array" })].flat();
    return results.map(({ rows }) => rows);
  } finally {
    await client.end();
  }
}
