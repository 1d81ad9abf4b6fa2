// The pages of flamegraph and diff_flamegraph, in a browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { ROW_HEIGHT } from "../../src/web/flame/layout.js";
import { browserTest, select } from "./lib/browser.js";
import {
  RECORDING, clickAt, colourAt, diffFlamegraph, drawn, flamegraph, pixelAt, profileOf, search,
  stacks, tableRows, textOf, tooltip, tooltipAt,
} from "./lib/flame.js";

/** @import { AddressInfo } from "node:net" */
/** @import { Page } from "playwright-core" */

// 0          .3   .4            .8       1
// |all                                   |
// |main                                  |
// |parse          |render                |
// |read      |    |draw         |read    |
//                 |draw         |
const SHOP = stacks({
  "main;parse": 10,
  "main;parse;read": 30,
  "main;render;draw;draw": 40,
  "main;render;read": 20,
});

const shopPage = async () => flamegraph(await profileOf(SHOP));

/** @param {Page} page @param {string[]} keys */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

browserTest("frames lie where their weights put them", async (open) => {
  const page = await open(await shopPage());

  assert.equal(await textOf(page, "hgroup"), "Flame graph cpu · 100 samples");
  assert.equal(
    await tooltipAt(page, 0.39, 2),
    "parse Total 40 samples 40.0% Self 10 samples 10.0%",
  );
  assert.equal(await tooltipAt(page, 0.41, 2), "render Total 60 samples 60.0% Self 0 samples 0.0%");
  assert.equal(await tooltipAt(page, 0.35, 3), null);
  assert.equal(await colourAt(page, 0.35, 3), "blank");
  assert.equal((await pixelAt(page, 0.29, 3))[3], 255);
});

browserTest("a click zooms in, and a button zooms out", async (open) => {
  const page = await open(await shopPage());
  const read = await pixelAt(page, 0.2, 3);

  await clickAt(page, 0.2, 2);
  assert.deepEqual(await pixelAt(page, 0.74, 3), read);
  assert.equal(await colourAt(page, 0.76, 3), "blank");
  assert.equal(await colourAt(page, 0.5, 4), "blank");
  assert.equal(await colourAt(page, 0.5, 1), "faded");
  assert.match(`${await tooltipAt(page, 0.9, 2)}`, /^parse /);
  assert.equal(await textOf(page, ".px-zoomed"), "parse 40.0% Reset zoom");

  await page.getByText("Reset zoom").click();
  assert.match(`${await tooltipAt(page, 0.9, 2)}`, /^render /);
});

browserTest("search marks frames, and counts each sample once", async (open) => {
  const page = await open(await shopPage());

  assert.equal(await search(page, "READ"), "50.0% · 50 samples");
  assert.equal(await colourAt(page, 0.2, 3), "violet");
  assert.equal(await colourAt(page, 0.9, 3), "violet");
  assert.equal(await colourAt(page, 0.6, 3), "faded");
  assert.equal(await colourAt(page, 0.2, 0), "violet", "the strip above matching stacks");
  assert.equal(await colourAt(page, 0.35, 0), "faded");
  assert.deepEqual(await tableRows(page), ["read 50.0% 50 50.0% 50"]);

  assert.equal(await search(page, "draw"), "40.0% · 40 samples");
  assert.equal(await search(page, "~^re"), "90.0% · 90 samples");
  assert.equal(await search(page, "=rea"), "No match");
  assert.equal(await search(page, "all"), "No match");
  assert.equal(await search(page, "~("), "Bad expression");
  assert.equal(await search(page, ""), "");
  assert.equal((await pixelAt(page, 0.6, 3))[3], 255);
});

browserTest("the inverted view has leaves on top, heaviest first", async (open) => {
  const page = await open(await shopPage());

  await page.getByText("Inverted").click();
  assert.equal(await tooltipAt(page, 0.25, 1), "read Total 50 samples 50.0%");
  assert.equal(await tooltipAt(page, 0.7, 1), "draw Total 40 samples 40.0%");
  assert.equal(await tooltipAt(page, 0.95, 1), "parse Total 10 samples 10.0%");
  assert.equal(await tooltipAt(page, 0.4, 2), "render Total 20 samples 20.0%");
  assert.equal(await tooltipAt(page, 0.7, 4), "main Total 40 samples 40.0%");
  assert.equal(await colourAt(page, 0.95, 3), "blank");

  await search(page, "render");
  assert.equal(await colourAt(page, 0.2, 0), "faded");
  assert.equal(await colourAt(page, 0.4, 0), "violet");
});

browserTest("the table ranks functions, and finds the one that is picked", async (open) => {
  const page = await open(await shopPage());

  assert.deepEqual(await tableRows(page), [
    "read 50.0% 50 50.0% 50",
    "draw 40.0% 40 40.0% 40",
    "parse 10.0% 10 40.0% 40",
    "main 0.0% 0 100.0% 100",
    "render 0.0% 0 60.0% 60",
  ]);
  await page.getByRole("button", { name: "Total" }).click();
  await page.locator("aside tbody tr").nth(1).click();
  assert.equal(await textOf(page, "output"), "60.0% · 60 samples");
  assert.equal(await colourAt(page, 0.6, 2), "violet");

  await search(page, "draw");
  await page.locator("aside tbody tr").dblclick();
  assert.equal((await tableRows(page)).length, 5, "picking twice ends the search");
});

browserTest("the keyboard does it all", async (open) => {
  const page = await open(await shopPage());

  await page.getByRole("application").focus();
  await press(page, "ArrowDown", "ArrowDown", "ArrowLeft");
  assert.match(`${await tooltip(page)}`, /^parse /);
  assert.match(await textOf(page, "[aria-live]"), /^parse Total 40 samples/);
  await press(page, "Enter");
  assert.match(await textOf(page, ".px-zoomed"), /^parse /);
  await press(page, "Backspace");
  assert.match(await textOf(page, ".px-zoomed"), /^main /);
  await press(page, "Escape", "i", "ArrowDown");
  assert.equal(await tooltip(page), "read Total 50 samples 50.0%");
  await press(page, "Tab", "Tab", "Tab", "ArrowDown", "Enter");
  assert.equal(await page.getByRole("searchbox").inputValue(), "=draw");
  await press(page, "t", "/", "i", "n");
  assert.equal(await page.isVisible("aside"), false);
  assert.equal(await textOf(page, "output"), "100.0% · 100 samples");
});

browserTest("a recording's page agrees with SQL", async (open) => {
  const profile = await select("SELECT profilex.parse($1)", RECORDING);
  const page = await open(await flamegraph(profile));
  const top = await select("SELECT json_agg(t) FROM profilex.top_functions($1) t", profile);
  const weight = await select("SELECT profilex.weight($1, '~Pattern|Matcher')", profile);
  const rows = await page
    .locator("aside tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) =>
      cell.getAttribute("title") ?? Number(cell.lastChild?.textContent?.replace(",", "")))));

  assert.equal(rows.length, 100);
  for (const [name, self, total] of rows) {
    const expected = top.find((/** @type {any} */ row) => row.code_signature === name);
    assert.deepEqual({ code_signature: name, self, total }, expected);
  }
  assert.match(await search(page, "~Pattern|Matcher"), new RegExp(` ${weight} samples$`));

  // Following the heaviest callers down the inverted view meets the weights of invert().
  const inverted = await select(
    "SELECT json_agg(e ORDER BY total DESC) FROM profilex.stack_elements(profilex.invert($1)) e",
    profile,
  );
  await page.getByRole("application").press("i");
  for (let depth = 1, id = 0; depth <= 5; depth++) {
    const heaviest = inverted.find((/** @type {any} */ row) => row.parent_id === id);
    await press(page, "ArrowDown");
    const [name, total] = `${await tooltip(page)}`.split(/ Total | samples /);
    assert.deepEqual([name, Number(total)], [heaviest.code_signature, heaviest.total]);
    id = heaviest.id;
  }
});

browserTest("colours follow the frame type, in both themes", async (open) => {
  const html = await select("SELECT profilex.flamegraph(profilex.parse($1))", RECORDING);
  const page = await open(html, { colorScheme: "dark", deviceScaleFactor: 2 });
  const colours = async () => [
    await colourAt(page, 0.2, 1),
    await colourAt(page, 0.2, 4),
    await colourAt(page, 0.8, 1),
  ];

  assert.equal(await textOf(page, ".px-legend"), "Managed Native C++ Kernel Too narrow");
  assert.match(`${await tooltipAt(page, 0.2, 1)}`, /^clone3 .* Native$/);
  assert.match(`${await tooltipAt(page, 0.2, 4)}`, /^Thread::call_run .* C\+\+$/);
  assert.match(`${await tooltipAt(page, 0.8, 1)}`, /^java.lang.Thread.run .* Managed$/);
  assert.deepEqual(await colours(), ["red", "yellow", "green"]);
  assert.ok((await pixelAt(page, 0.5, 0))[0] < 100);

  await page.getByTitle("Switch theme").click();
  assert.deepEqual(await colours(), ["red", "yellow", "green"]);
  assert.ok((await pixelAt(page, 0.5, 0))[0] > 200);
});

browserTest("the canvas has the screen's pixels, at any width", async (open) => {
  const page = await open(await shopPage(), { deviceScaleFactor: 2 });

  await page.setViewportSize({ width: 360, height: 700 });
  await drawn(page);
  const [shown, pixels, whole] = await page
    .locator("canvas")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas) => [
      canvas.clientWidth,
      canvas.width,
      document.documentElement.scrollWidth,
    ]);
  assert.ok(shown > 300 && shown < 360);
  assert.deepEqual([pixels, whole], [2 * shown, 360]);
  assert.match(`${await tooltipAt(page, 0.9, 3)}`, /^read /);
});

browserTest("weights are told in the event's unit", async (open) => {
  for (const [unit, weight, text] of /** @type {const} */ ([
    ["nanoseconds", 1_250_000, "1.25 ms"],
    ["us", 90_000_000, "1.50 min"],
    ["bytes", 3 * 2 ** 20, "3.15 MB"],
    ["requests", 12_345, "12,345 requests"],
  ])) {
    const page = await open(await flamegraph(await profileOf([[["a"], weight]], "work", unit)));
    assert.equal(await tooltipAt(page, 0.5, 1), `a Total ${text} 100.0% Self ${text} 100.0%`);
  }
});

browserTest("negative weights keep their width, even where they cancel", async (open) => {
  const page = await open(await flamegraph(await profileOf(stacks({ "a;down": -5, "a;up": 5 }))));

  assert.equal(await tooltipAt(page, 0.5, 1), "a Total 0 samples 0.0% Self 0 samples 0.0%");
  assert.match(`${await tooltipAt(page, 0.45, 2)}`, /^down Total −5 samples −50.0%/);
  assert.equal(await colourAt(page, 0.45, 2), "blue");
  assert.notEqual(await colourAt(page, 0.55, 2), "blue");
  assert.match(await textOf(page, ".px-legend"), /Negative/);
});

browserTest("an empty profile says so, and so does an empty side", async (open) => {
  const shop = await profileOf(SHOP);
  const nothing = await select("SELECT profilex.focus($1, 'absent')", shop);

  assert.match(await textOf(await open(await flamegraph(nothing)), "main"), /^No samples/);
  const page = await open(await diffFlamegraph(nothing, shop));
  assert.match(await textOf(page, ".px-legend"), /The base is empty/);
  assert.equal(
    await tooltipAt(page, 0.5, 1),
    "main Base 0 samples – Target 100 samples 100.0% Change –",
  );
  assert.equal(await colourAt(page, 0.5, 1), "grey");
});

browserTest("a diff is coloured by change of share, not of weight", async (open) => {
  const base = await profileOf(stacks({ a_gone: 30, b_less: 30, c_same: 20, d_more: 20 }));
  const target = await profileOf(stacks({ b_less: 200, c_same: 200, d_more: 300, e_new: 300 }));
  const html = await diffFlamegraph(base, target);

  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const page = await open(html, { colorScheme });
    const colours = [];
    for (const x of [0.1, 0.3, 0.5, 0.7, 0.9]) colours.push(await colourAt(page, x, 1));
    assert.deepEqual(colours, ["blue", "blue", "grey", "red", "red"]);

    const [[moreRed, moreGreen], [newRed, newGreen]] = [
      await pixelAt(page, 0.7, 1),
      await pixelAt(page, 0.9, 1),
    ];
    assert.ok(newRed - newGreen > moreRed - moreGreen, "the greater change is the stronger");
    assert.match(await textOf(page, ".px-legend"), /−30.0 pp \+30.0 pp/);
    assert.match(
      `${await tooltipAt(page, 0.3, 1)}`,
      /^b_less Base 30 samples 30.0% Target 200 samples 20.0% Change −10.0 pp/,
    );
    assert.equal((await tableRows(page))[0], `a_gone${" −30.0 pp 30→0 30.0%→0.0%".repeat(2)}`);
    await page.getByText("Growth").click();
    assert.match((await tableRows(page))[0], /^e_new \+30.0 pp 0→300 /);
    assert.equal(await search(page, "~more|new"), "20.0% → 60.0%");
  }

  const alike = await open(await diffFlamegraph(base, base));
  assert.equal(await colourAt(alike, 0.1, 1), "grey");
});

browserTest("every one of 100,000 nodes is within reach", async (open) => {
  const page = await open(
    await select(`SELECT profilex.flamegraph(profilex.from_stacks(
                    ARRAY['group' || i / 20000, 'leaf' || to_char(i, 'FM00000')], 1))
                  FROM generate_series(0, 99999) i`),
  );

  assert.match(`${await tooltipAt(page, 0.9, 1)}`, /^group4 Total 20,000 samples/);
  assert.match(`${await tooltipAt(page, 0.9, 2)}`, /^[\d,]+ frames /);
  for (let clicks = 0; clicks < 3; clicks++) await clickAt(page, 0.9, 2);
  assert.match(`${await tooltipAt(page, 0.5, 2)}`, /^leaf[89]\d{4} Total 1 sample /);

  assert.equal(await search(page, "leaf7"), "10.0% · 10,000 samples");
  await page.getByText("Inverted").click();
  assert.equal(await colourAt(page, 0.75, 1), "violet");
  assert.equal(await colourAt(page, 0.5, 1), "faded");

  await search(page, "leaf12345");
  await press(page, "Enter");
  assert.match(await textOf(page, ".px-zoomed"), /^leaf12345 /, "too narrow to see, so zoomed to");
});

browserTest("a tree 5,000 deep scrolls, zooms and inverts", async (open) => {
  // A stack ends at every level, so the whole inverted tree would have 12 million nodes.
  const page = await open(
    await select(`SELECT profilex.flamegraph(profilex.from_stacks(
                    path[:i], CASE i WHEN 5000 THEN 45001 ELSE 1 END))
                  FROM (SELECT array_agg('f' || n) FROM generate_series(1, 5000) n) p (path),
                       generate_series(1, 5000) i`),
  );
  const view = page.getByRole("application");
  const scrollToEnd = async () => {
    await view.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await drawn(page);
  };
  const lastRow = (await view.evaluate((element) => element.clientHeight)) / ROW_HEIGHT - 1;

  await scrollToEnd();
  assert.match(`${await tooltipAt(page, 0.5, lastRow)}`, /^f5000 Total 45,001 samples 90.0%/);
  assert.equal(await colourAt(page, 0.95, lastRow), "blank");
  assert.ok(Number(await page.getAttribute("canvas", "height")) < 700);
  await clickAt(page, 0.5, lastRow);
  assert.match(`${await tooltipAt(page, 0.95, lastRow)}`, /^f5000 /);

  await page.getByText("Inverted").click();
  assert.equal(await search(page, "=f2500"), "95.0% · 47,501 samples");
  await press(page, "Enter");
  assert.equal(await colourAt(page, 0.5, Math.floor((lastRow + 1) / 3)), "violet");
  await scrollToEnd();
  assert.match(`${await tooltipAt(page, 0.5, lastRow)}`, /^f1 Total 45,001 samples/);
});

browserTest("names, titles, events and units stay text", async (open) => {
  const texts = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "</title></style>--> &amp; @DATA@",
    "line\u2028paragraph\u2029return\r\nend",
    "\"'`\\u0041${alert(1)}\\",
    "größe 計算 🔥",
    "__proto__",
  ];

  for (const text of texts) {
    const profile = await profileOf([[[text], 1]], text, text);
    const html = await select("SELECT profilex.flamegraph($1, title => $2)", profile, text);
    const page = await open(html);

    await page.locator("aside tbody tr").click();
    await clickAt(page, 0.5, 1);
    for (const place of ["title", "h1", "[role=tooltip] p", ".px-zoomed b", "aside td[title]"]) {
      assert.equal(await page.textContent(place), text, place);
    }
    assert.equal(await page.textContent("hgroup p"), `${text} · 1 ${text}`);
    assert.equal(await page.textContent("output"), `100.0% · 1 ${text}`);
    assert.equal(await page.locator("img, script, style").count(), 3);
  }
});

browserTest("the page's policy stops any request", async (open) => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`${++requests}`));
  const page = await open(await shopPage());

  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const outcome = await page.evaluate(
    (port) => {
      Object.assign(window, { expectsViolations: true });
      return fetch(`http://127.0.0.1:${port}`, { mode: "no-cors" }).then(
        () => "sent",
        () => "refused",
      );
    },
    /** @type {AddressInfo} */ (server.address()).port,
  );
  server.close();
  assert.deepEqual([outcome, requests], ["refused", 0]);
});
