// With no token, the gateway serves other machines only if it is told to.  All of this runs in a
// network namespace of its own, so that no port is ever open to the outside.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { listeners, program } from "./lib/gateway.js";

const ISOLATED = [process.getuid?.() === 0 ? "-n" : "-rn",
  "sh", "-c", 'ip link set lo up && exec "$@"', "-"];
const skip =
  spawnSync("unshare", [...ISOLATED, "true"]).status !== 0 && "no network namespace can be made";

/** Its status and its log, once it has started and been stopped. @param {string[]} args */
async function run(...args) {
  const off = listeners.flatMap((name) => [`--${name}`, "off"]);
  const child =
    spawn("unshare", [...ISOLATED, program, "--maintain-every", "off", ...off, ...args]);
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
    if (log.includes(" info ready\n") && !child.killed) child.kill();
  });
  const [status] = await once(child, "close");
  return { status, log };
}

test("each listener refuses an address that is not loopback", { skip }, async () => {
  for (const name of listeners) {
    for (const address of ["0.0.0.0:0", "[::]:0", "0:0"]) {
      const { status, log } = await run(`--${name}`, address);
      assert.equal(status, 2, log);
      assert.match(log, new RegExp(`^\\S+ error with no token.* --${name} .*--open-to-anyone\n$`));
    }
  }
});

test("loopback needs no token, and --open-to-anyone lifts the rule", { skip }, async () => {
  for (const args of [["0"], ["127.0.0.2:0"], ["localhost:0"], ["0.0.0.0:0", "--open-to-anyone"]]) {
    const { status, log } = await run("--http", ...args);
    assert.equal(status, 0, log);
  }
});

test("the container and the package start as shipped, and are not open", { skip }, async (t) => {
  const read = (/** @type {string} */ path) =>
    readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const folder = mkdtempSync(join(tmpdir(), "profilex-secrets-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const compose = read("docker/compose.yaml");
  for (const name of compose.match(/(?<=secrets: \[).*(?=\])/)?.[0].split(", ") ?? [])
    writeFileSync(join(folder, name), `a-long-token-in-${name}`);
  for (const options of [
    compose.match(/(?<=command: >-\n)( {6}.*\n)+/)?.[0],
    read("debian/profilex-gateway.default").match(/(?<=^OPTIONS=").*(?=")/m)?.[0],
  ]) {
    assert.ok(options && !options.includes("--open-to-anyone"));
    const { status, log } =
      await run(...options.replaceAll("/run/secrets", folder).trim().split(/\s+/));
    assert.equal(status, 0, log);
  }
});
