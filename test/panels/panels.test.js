// Other projects' own code shows what the gateway answers.  Run it with "make test-panels".

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { browserTest } from "../e2e/lib/browser.js";
import { withGateway } from "../e2e/lib/gateway.js";
import { connect, nodesOf, SAMPLES } from "../e2e/lib/querier.js";
import { fixture } from "../e2e/lib/store.js";

/** @import { BuildOptions } from "esbuild" */
/** @import { Store } from "../e2e/lib/store.js" */

/** @param {string} name */
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

/** @param {string} name @param {BuildOptions} options */
const bundle = (name, options) => build({ entryPoints: [pathOf(name)], bundle: true, ...options });

/** Stores a recording, and returns its tree. @param {Store} store */
async function record(store) {
  await store.rows("SELECT profilex.ingest($1, 'shop', started_at => now())", [
    fixture("go-cpu-labels.pb.gz"),
  ]);
  return store.rows(`SELECT code_signature AS name, total, self, depth
    FROM profilex.stack_elements(profilex.select_profile(''), 'cpu', 'samples')`);
}

browserTest("Grafana's flame graph draws the answer", (_, browser) =>
  withGateway({}, async (gateway, store) => {
    const rows = await record(store);
    const { flamegraph } = await connect(gateway)("SelectMergeStacktraces", {
      profileTypeID: SAMPLES,
      start: 1,
      end: Date.now(),
    });
    const { outputFiles } = await bundle("grafana_panel.js", {
      write: false,
      loader: { ".css": "empty" },
      define: { "process.env.NODE_ENV": '"production"', global: "window" },
    });
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    // The component needs local storage, and so an origin.  No request leaves the browser.
    const body = '<main style="height: 850px"></main>';
    await page.route("**", (route) => route.fulfill({ contentType: "text/html", body }));
    await page.goto(gateway.url);
    await page.addScriptTag({ content: outputFiles[0].text });
    assert.deepEqual(faults, []);
    await page.evaluate((nodes) => window.draw(nodes), nodesOf(flamegraph));

    // Its table has reckoned the hottest function, and its canvas has the root where it belongs.
    const [hottest] = await store.rows(
      "SELECT * FROM profilex.top_functions(profilex.select_profile(''), 'cpu', 'samples')",
    );
    const row = page.getByRole("row").filter({ hasText: hottest.code_signature }).first();
    await row.waitFor();
    assert.deepEqual((await row.getByRole("cell").allInnerTexts()).slice(1), [
      hottest.code_signature,
      `${hottest.self}`,
      `${hottest.total}`,
    ]);
    const canvas = page.getByTestId("flameGraph");
    const { width } = await canvas.boundingBox();
    const tops = rows.filter(({ depth }) => depth === 1);
    const widest = tops.reduce((a, b) => (b.total > a.total ? b : a));
    const before = tops.slice(0, tops.indexOf(widest)).reduce((sum, { total }) => sum + total, 0);
    await canvas.hover({
      position: { x: (width * (before + widest.total / 2)) / rows[0].total, y: 33 },
    });
    const tooltip = await page.locator("p", { hasText: "Total:" }).locator("..").innerText();
    assert.ok(
      tooltip.startsWith(widest.name) && tooltip.includes(`Total: ${widest.total} `),
      tooltip,
    );
    assert.deepEqual(faults, []);
  }),
);

test("Perses's plugin fills its menus, and rebuilds the tree", () =>
  withGateway({}, async (gateway, store) => {
    const rows = await record(store);
    const plugin = pathOf("node_modules/@perses-dev/pyroscope-plugin/lib");
    const outfile = join(gateway.folder, "perses.cjs");
    await bundle("perses_client.js", { outfile, platform: "node", alias: { plugin } });
    const perses = createRequire(import.meta.url)(outfile);
    const headers = {
      authorization: `Bearer ${gateway.userToken}`,
      "content-type": "application/json",
    };
    const options = { datasourceUrl: gateway.url, headers };

    const { profileTypes } = await perses.searchProfileTypes({}, options, {});
    assert.ok(profileTypes.some(({ ID }) => ID === SAMPLES));
    assert.deepEqual(await perses.searchServices({}, options), { names: ["shop"] });
    assert.ok((await perses.searchLabelNames({}, options, {})).names.includes("service_name"));

    const client = { searchProfiles: (query) => perses.searchProfiles(query, options) };
    const { profile, timeline } = await perses.getProfileData(
      { profileType: SAMPLES, service: "shop" },
      { datasourceStore: { getDatasourceClient: () => client } },
    );
    const walk = ({ name, total, self, level, children }) => [
      { name: level ? name : "all", total, self, depth: level },
      ...children.flatMap(walk),
    ];
    assert.deepEqual(walk(profile.stackTrace), rows);
    assert.equal(
      timeline.samples.reduce((a, b) => a + b),
      rows[0].total,
    );
  }));
