// The manual's links lead somewhere, and the README leads to all of it.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { pages } from "./lib/examples.js";

const root = new URL("../../", import.meta.url);

/** @param {URL} page */
const prose = (page) => readFileSync(page, "utf8").replace(/^ *```.*?^ *```/gms, "");

/** @param {URL} page */
const localLinks = (page) =>
  [...prose(page).replace(/`.*?`/g, "").matchAll(/\]\((.+?)\)/g)]
    .map(([, target]) => new URL(target, page))
    .filter((link) => link.protocol === "file:");

/** As GitHub makes them. @param {URL} page */
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(
    ([, heading]) => `#${heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")}`,
  );

/** @param {URL} link */
const resolves = (link) => existsSync(link) && (!link.hash || anchors(link).includes(link.hash));

test("each link names a file, and a heading of it", () => {
  const broken = pages.map((page) => new URL(page, root)).flatMap((page) =>
    localLinks(page).filter((link) => !resolves(link)).map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = localLinks(new URL("README.md", root)).map((link) => link.pathname);
  const unlinked = pages.filter((page) => !linked.includes(new URL(page, root).pathname));
  assert.deepEqual(unlinked, ["README.md"]);
});
