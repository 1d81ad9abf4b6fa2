// The browsers that are installed, and how each is started.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import playwright from "playwright-core";

/** @import { Browser } from "playwright-core" */

/** @param {string[]} names */
const findProgram = (...names) => names
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)))
  .find((path) => existsSync(path));

/** It looks up no name, so it can reach only the tests' own address. */
const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "app.update.auto": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "toolkit.telemetry.enabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "fission.autostart": false,
};

/**
 * @type {Record<string, { executablePath?: string, launch: (path: string) => Promise<Browser> }>}
 */
export const ENGINES = {
  chromium: {
    // The first is the same engine with no window around it, for a fraction of the CPU time.
    executablePath:
      findProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    launch: (executablePath) =>
      playwright.chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }),
  },
  firefox: {
    executablePath: findProgram("firefox-esr"),
    // Playwright's "firefox" needs a patched browser.  This speaks WebDriver BiDi to any.
    launch: (executablePath) => /** @type {any} */ (playwright)._bidiFirefox.launch({
      executablePath, firefoxUserPrefs: QUIET_FIREFOX,
    }),
  },
};
