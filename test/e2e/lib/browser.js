// Tests that open, in a headless browser, a page that the server has made.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import pg from "pg";
import { ENGINES } from "./engines.js";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */
/** @typedef {(html: string, options?: BrowserContextOptions) => Promise<Page>} Open */

/** @type {Record<string, Promise<Browser>>} */
const launched = {};

after(() => Promise.all(Object.values(launched).map(async (browser) => (await browser).close())));

/** The one value that a query gives. @param {string} text @param {unknown[]} values */
export async function select(text, ...values) {
  const db = new pg.Client();
  await db.connect();
  try {
    return (await db.query({ text, values, rowMode: "array" })).rows[0][0];
  } finally {
    await db.end();
  }
}

/**
 * @param {Browser} browser @param {BrowserContextOptions | undefined} options
 * @param {(address: string) => boolean} isAllowed @param {string[]} faults
 */
export async function watchedPage(browser, options, isAllowed, faults) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 700 }, ...options });

  page.on("request", (sent) => isAllowed(sent.url()) || faults.push(sent.url()));
  page.on("pageerror", (error) => faults.push(`${error.stack}`));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  // A request that the policy stops is a fault too.
  await page.exposeFunction("reportFault", (/** @type {string} */ text) => faults.push(text));
  await page.addInitScript(`addEventListener("securitypolicyviolation",
    (event) => window.expectsViolations || reportFault("blocked: " + event.blockedURI))`);
  return page;
}

/**
 * A test that also fails if one of its pages makes a request, throws, or opens a dialog.
 * @param {string} name @param {(open: Open, browser: Browser) => Promise<void>} body
 */
export function browserTest(name, body, engine = "chromium") {
  const { executablePath, launch } = ENGINES[engine];

  test(name, { skip: executablePath ? false : `no ${engine} on the PATH` }, async (context) => {
    const browser = await (launched[engine] ??= launch(`${executablePath}`));
    const folder = await mkdtemp(join(tmpdir(), "profilex-page-"));
    const address = pathToFileURL(join(folder, "page.html"));
    const isOwn = (/** @type {string} */ url) => url === address.href;
    /** @type {string[]} */
    const faults = [];
    /** @type {Page | undefined} */
    let page;

    context.after(async () => {
      await Promise.all(browser.contexts().map((opened) => opened.close()));
      await rm(folder, { recursive: true });
    });
    await body(async (html, options) => {
      // A new tab is slow to start, so only new options get one.
      if (!page || options) page = await watchedPage(browser, options, isOwn, faults);
      await writeFile(address, html);
      await page.goto(address.href);
      return page;
    }, browser);
    assert.deepEqual(faults, []);
  });
}
