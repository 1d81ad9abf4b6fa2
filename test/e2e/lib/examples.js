// The blocks of code in the manual, fenced or indented, and which of them no test accounts for.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{page: string, language: string, text: string}} Block */

const root = new URL("../../../", import.meta.url);
const BLOCK = /^ *```(.*)\n((?:.*\n)*?) *```$|(?<=\n\n)(?: {4}.*\n)+/gm;

/** @param {string} path in the checkout */
export const read = (path) => readFileSync(new URL(path, root), "utf8");

/** The Markdown pages, each as a path in the checkout. */
export const pages = ["./", "docs/guide/", "docs/reference/", "docs/internals/"]
  .flatMap((folder) => readdirSync(new URL(folder, root)).map((name) => join(folder, name)))
  .filter((page) => page.endsWith(".md"));

/** @type {Block[]} */
const blocks = pages
  .flatMap((page) => [...read(page).matchAll(BLOCK)].map(([all, language = "", fenced]) =>
    ({ page, language, text: fenced ?? all.replace(/^ {4}/gm, "") })));

const unclaimed = new Set(blocks);

/** @param {string} page @param {(block: Block) => boolean} isMeant */
export function claim(page, isMeant) {
  const found = blocks.filter((block) => block.page === page && isMeant(block));
  for (const block of found) unclaimed.delete(block);
  return found;
}

/**
 * The one block of a page that has some words.  What must differ in a test, such as an address, is
 * replaced, and has to be there: so a changed page cannot send a test elsewhere.
 * @param {string} page @param {string} words @param {Record<string, string>} [replacements]
 */
export function example(page, words, replacements = {}) {
  const found = claim(page, ({ text }) => text.includes(words));
  assert.equal(found.length, 1, `${page} must have one block with: ${words}`);
  return Object.entries(replacements).reduce((text, [from, to]) => {
    assert.ok(text.includes(from), `the example in ${page} no longer has: ${from}`);
    return text.replaceAll(from, () => to);
  }, found[0].text);
}

export const unclaimedBlocks = () =>
  [...unclaimed].map(({ page, text }) => `${page}: ${text.trim().split("\n")[0]}`);
