// Questions that are answered on the gateway's page, in a browser 5:30 hours ahead of UTC.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatWeight } from "../../src/web/flame/format.js";
import {
  HOUR,
  OPEN,
  addressOf,
  drag,
  headline,
  ingest,
  jobTest,
  linesOf,
  listed,
  pageTest,
  press,
  runShownSql,
  saved,
} from "./lib/app.js";
import { clickAt, colourAt, search, tableRows, textOf, tooltipAt } from "./lib/flame.js";
import { field, message } from "./lib/protobuf.js";
import { fixture } from "./lib/store.js";

/** @import { Page } from "playwright-core" */
/** @import { Store } from "./lib/store.js" */

const SHOP = `/?service=shop&${HOUR}`;

/**
 * Version 1 samples every 10 ms and uses half a core.  Version 2, every 2 ms, has six times the
 * samples, and uses 1.2 times as much.  It has one instance to the other's two.
 * @param {Store} store
 */
async function fillShop(store) {
  const minute = (
    /** @type {string} */ instance,
    /** @type {string} */ version,
    periodMs = 10,
  ) => ({ instance, labels: { version }, period_ns: periodMs * 1e6, duration: "60 s" });

  await ingest(store, "shop", "main;parse;read 2000\nmain;render 1000", 10, minute("a", "1"));
  await ingest(store, "shop", "main;parse;read 2000\nmain;render 1000", 40, minute("b", "1"));
  await ingest(
    store,
    "shop",
    "main;parse;read 9000\nmain;render;read 9000",
    50,
    minute("c", "2", 2),
  );
  await ingest(store, "cart", "main;add 12000", 20, minute("a", "1"));
}

/** The heights of a timeline's bars, as parts of the first. @param {Page} page */
async function bars(page) {
  const heights = await page
    .locator(".timeline .plot i")
    .evaluateAll((all) =>
      all
        .map(({ style }) => [parseFloat(style.left), parseFloat(style.height)])
        .sort(([a], [b]) => a - b),
    );
  return heights.map(([, height]) => Math.round((100 * height) / heights[0][1]) / 100);
}

jobTest(
  "from the overview to the function that a release made dearer",
  OPEN,
  async (page, _, store) => {
    await fillShop(store);
    await ingest(store, "batch", "main 7", 30);
    await ingest(store, "old", "main 7", -1000);
    await page.goto("/");
    assert.deepEqual(await listed(page), [
      "cart 2.00 min 0.0333 2.00 cores",
      "shop 1.60 min 0.0267 0.533 cores",
      "batch 7 samples",
      "old No CPU in this period",
    ]);
    assert.equal(await page.locator(".spark").count(), 3);
    const [lines] = await runShownSql(page, store);
    assert.equal(
      lines.reduce((sum, row) => sum + (row[1].service_name === "shop" ? row[2] : 0), 0),
      96e9,
    );

    await page.getByRole("link", { name: "shop" }).click();
    assert.equal(await headline(page), "CPU · 1.60 min · 0.533 cores per instance");
    assert.deepEqual(await bars(page), [1, 1, 1.2]);
    assert.match(await textOf(page, ".reading"), /^Up to 0.600 cores/);
    assert.deepEqual(await linesOf(page, "#measure option"), ["time", "samples"]);

    await press(page, "Groups");
    assert.deepEqual(await listed(page), [
      "1 1.00 min 0.0167 0.500 cores",
      "2 36.0 s 0.0100 0.600 cores",
    ]);
    await page.getByLabel("Compare 2").check();
    await page.getByLabel("Compare 1").check();
    await press(page, "Compare 1 → 2");
    assert.equal(await headline(page), "CPU · base 0.500 cores → target 0.600 cores");
    assert.equal((await tableRows(page))[0], `read${" +0.267 0.333→0.600 66.7%→100.0%".repeat(2)}`);
    const [, functions] = await runShownSql(page, store);
    assert.deepEqual(functions.find(([name]) => name === "read")?.slice(1, 3), [40e9, 36e9]);
    await press(page, "Amount");
    assert.equal(await headline(page), "CPU · base 1.00 min → target 36.0 s");
    await page.goBack();

    await page.locator("aside tbody tr", { hasText: "read" }).getByRole("button").click();
    await headline(page);
    await press(page, "Callers");
    await headline(page);
    assert.match(
      `${await tooltipAt(page, 0.95, 2)}`,
      /^render Base 0 cores 0.0% Target 0.300 cores 50.0%/,
    );
    await page.locator("#comparing").getByText("Compare").click();
    await headline(page);
    await press(page, "Remove version = 2");
    assert.equal(await headline(page), "CPU · 1.27 min · 0.422 cores per instance");
    assert.equal(
      await store.value(
        "SELECT profilex.weight(profilex.select_profile('{service_name=\"shop\"}'), 'read')",
      ),
      76e9,
    );
    assert.deepEqual(await bars(page), [1, 1, 1.8], "the function's history");
    assert.match(await textOf(page, "hgroup p"), /79.2% of all/);
  },
);

test("an amount that rounds up to the next unit is given in it", () =>
  assert.deepEqual([999.4e6, 999.6e6].map((ns) => formatWeight(ns, "ns")), ["999 ms", "1.00 s"]));

pageTest("cores allow for recording 10 s of each minute", OPEN, async (page, _, store) => {
  const turn = (/** @type {string} */ instance, /** @type {number} */ seconds) =>
    ({ instance, period_ns: 1e7, duration: `${seconds} s` });

  for (let minute = 50; minute < 60; minute++) {
    for (const instance of ["a", "b"])
      await ingest(store, "pausing", "main 500", minute, turn(instance, 10));
    if (minute !== 56) await ingest(store, "steady", "main 3000", minute, turn("a", 60));
  }
  await ingest(store, "once", "main 600", -30, turn("a", 3));
  await page.goto("/?period=2020-05-01T10:50:00Z/2020-05-01T11:00:00Z");
  assert.deepEqual((await listed(page)).slice(0, 2), [
    "pausing 1.67 min 1.00 0.500 cores",
    "steady 4.50 min 0.450 0.500 cores",
  ]);
  assert.match(await textOf(page, ".reading"), /^Up to 1.50 cores, allowing for pauses/);
  await page.getByRole("link", { name: "pausing" }).click();
  await headline(page);
  await press(page, "Groups");
  assert.deepEqual(await listed(page), ["a", "b"].map((pod) => `${pod} 50.0 s 0.500 0.500 cores`));

  await page.goto("/?service=pausing&view=groups&period=2020-05-01T00:00:00Z/2020-05-03T00:00:00Z");
  assert.equal((await listed(page))[0], "a 50.0 s 0.00174 0.500 cores");

  await page.goto("/?service=once");
  await headline(page);
  assert.match(await textOf(page, ".reading"), /^Up to 2.00 cores ·/);
});

jobTest(
  "a heap is the mean of an instance, and is compared by amount",
  OPEN,
  async (page, _, store) => {
    for (const [size, minute, instance] of [
      [8000, 10, "a"],
      [10000, 11, "b"],
      [49000, 40, "a"],
    ]) {
      await ingest(store, "shop", `main;cache ${size}\nmain;fixed 1000`, Number(minute), {
        instance,
        event: "inuse_space",
        unit: "bytes",
      });
    }
    await ingest(store, "shop", "main;read 3", 40, { event: "wait", unit: "seconds" });
    await page.goto(SHOP);
    const mean = await store.value(
      "SELECT profilex.weight(profilex.select_profile(''), NULL, 'heap')",
    );
    assert.equal(await headline(page), `Live heap · ${formatWeight(mean, "bytes")}`);
    assert.equal(mean, 23_333);
    assert.equal(
      await textOf(page, "hgroup p"),
      "inuse_space · mean of an instance, from 3 readings",
    );
    assert.match(await textOf(page, ".reading"), /^Up to 50.0 kB for an instance/);
    assert.deepEqual(await linesOf(page, "#measure option"), ["mean", "sum"]);

    await press(page, "Groups");
    assert.deepEqual(await listed(page), ["a 29.5 kB", "b 11.0 kB"]);
    await press(page, "Compare");
    assert.equal(await headline(page), "Live heap · base 10.0 kB → target 50.0 kB");
    assert.match((await tableRows(page))[0], /^cache \+40.0 kB 9.00 kB→49.0 kB 90.0%→98.0% /);

    await page.goto(`${SHOP}&measure=sum`);
    assert.equal(await headline(page), "Live heap · 70.0 kB");
    await page.selectOption("#event", { label: "Other waits" });
    assert.equal(await headline(page), "Other waits · 3.00 s");
  },
);

jobTest(
  "a view is kept through a drag, a refresh, the history and its address",
  OPEN,
  async (page, _, store) => {
    const view = async () => [
      await headline(page),
      await textOf(page, ".px-zoomed b"),
      await textOf(page, "output"),
      await page.getByText("Inverted").getAttribute("aria-pressed"),
    ];
    const whole = ["CPU · 1.60 min · 0.533 cores per instance", "parse", "39.6% · 38.0 s", "true"];
    const late = ["CPU · 1.10 min · 0.550 cores per instance", "parse", "42.4% · 28.0 s", "true"];
    await fillShop(store);
    await page.goto(SHOP);
    await headline(page);
    await press(page, "Inverted");
    await clickAt(page, 0.2, 2);
    await search(page, "rend");
    assert.deepEqual(await view(), whole);

    await drag(page, "range", 0.99, 0.504);
    assert.deepEqual(await view(), late);
    assert.equal(addressOf(page).range, "2020-05-01T10:30:00Z/2020-05-01T11:00:00Z");
    await press(page, "Refresh");
    assert.deepEqual(await view(), late);
    await page.goBack();
    assert.deepEqual(await view(), whole);
    await page.goForward();
    await page.goto(page.url());
    assert.deepEqual(await view(), late);
  },
);

pageTest(
  "a filter is chosen from what there is, by keyboard alone",
  OPEN,
  async (page, _, store) => {
    /** @param {string} text Of what the keys should come to. */
    const tabTo = async (text) => {
      for (let tabs = 0; tabs < 60; tabs++) {
        await page.keyboard.press("Tab");
        if ((await page.evaluate(() => document.activeElement?.textContent)) === text) return;
      }
      assert.fail(`Tab does not reach ${text}`);
    };
    const choose = async (/** @type {string} */ text) => {
      await page.getByText(text, { exact: true }).last().waitFor({ state: "attached" });
      await tabTo(text);
      await page.keyboard.press("Enter");
    };
    await store.rows("SELECT profilex.ingest($1, 'api', 'a', started_at => now())", [
      fixture("go-cpu-labels.pb.gz"),
    ]);
    const [{ value, weight }] = await store.rows(
      "SELECT l.* FROM profilex.profiles, profilex.labels(profile) l WHERE key = 'route' LIMIT 1",
    );

    await page.goto("/");
    await headline(page);
    await choose("api");
    await headline(page);
    await choose("+ Filter");
    await choose("route");
    await choose(value);
    assert.ok((await headline(page)).startsWith(`CPU · ${formatWeight(weight, "nanoseconds")} · `));
    assert.equal(addressOf(page).select, `{route="${value}"}`);

    await tabTo("Total");
    await page.keyboard.press("Tab");
    const name = await page.locator("aside tr:focus td").first().getAttribute("title");
    await page.keyboard.press("ArrowRight");
    await headline(page);
    assert.equal(addressOf(page).function, name);

    await page.goto(`/?select={service_name="api",route!="${value}",instance="b"}`);
    assert.equal(await headline(page), "Nothing matches the filter");
    assert.equal(addressOf(page).service, "api");
    await page.goto("/?select={route=");
    assert.equal(await headline(page), "This view could not be loaded");
    await press(page, "Remove the filter");
    assert.equal(await headline(page), "CPU by service");
  },
);

jobTest("a recording with no duration is in no rate", OPEN, async (page, _, store) => {
  await fillShop(store);
  await ingest(store, "shop", "main 6000", 30, { labels: { version: "1" }, period_ns: 1e7 });
  await page.goto(`/?${HOUR}`);
  assert.equal((await listed(page))[0], "shop 2.60 min 0.0433 0.533 cores");
  await page.goto(SHOP);
  assert.equal(await headline(page), "CPU · 2.60 min");
  await press(page, "Groups");
  assert.deepEqual(await listed(page), ["1 2.00 min 0.0333", "2 36.0 s 0.0100 0.600 cores"]);
});

pageTest(
  "what cannot be added is named, and can be reached; warnings are shown",
  OPEN,
  async (page, _, store) => {
    await fillShop(store);
    await ingest(store, "shop", "main;script 40", 30);
    await page.goto(SHOP);
    assert.equal(await headline(page), "CPU · 1.60 min · 0.533 cores per instance");
    assert.match(await textOf(page, "#notes"), /^Not in .*: 40 samples of 1 recording from shop,/);
    assert.equal((await runShownSql(page, store))[0][0][3], 96e9);
    await press(page, "Show that instead");
    assert.equal(await headline(page), "CPU · 40 samples");
    assert.match(await textOf(page, "#notes"), /^Not in this graph: 1.60 min of 3 recordings/);

    await page.selectOption("#measure", "samples");
    assert.match(await headline(page), /^CPU · 24,040 samples/);
    assert.match(await textOf(page, "#notes"), /^Adding samples of unlike periods: Some/);
  },
);

pageTest(
  "times are typed and compared, and the last hour is the present one",
  OPEN,
  async (page, _, store) => {
    await fillShop(store);
    await page.clock.setFixedTime("2020-05-01T10:59:50Z");
    await page.goto("/?service=shop");
    await headline(page);
    assert.equal(await textOf(page, ".zone"), "UTC+5:30");
    await page.getByLabel("Range from").fill("2020-05-01T16:00");
    await page.getByRole("searchbox").click();
    assert.match(await headline(page), /^CPU · 1.10 min/);
    await page.keyboard.type("rend");
    assert.equal(await textOf(page, "output"), "42.4% · 28.0 s");
    await page.getByLabel("Range from").fill("2020-05-01T16:15");
    await press(page, "Zoom in");
    assert.match(await headline(page), /^CPU · 36.0 s/);
    assert.equal(addressOf(page).period, "2020-05-01T10:45:00Z/2020-05-01T11:00:00Z");

    await page.goto("/?service=shop");
    await headline(page);
    await press(page, "Compare");
    assert.equal(await headline(page), "CPU · base 0.500 cores → target 0.550 cores");
    assert.deepEqual([await colourAt(page, 0.2, 2), await colourAt(page, 0.9, 2)], ["blue", "red"]);
    await press(page, "Swap");
    assert.equal(await headline(page), "CPU · base 0.550 cores → target 0.500 cores");
    await drag(page, "base", 0.9, 0.99);
    await headline(page);
    assert.match(await textOf(page, ".px-legend"), /The base is empty/);

    await page.goto("/?service=shop");
    await headline(page);
    await ingest(store, "cart", "main;late 3", 200);
    await page.clock.setFixedTime("2020-05-01T13:30:00Z");
    await page.selectOption("#service", "cart");
    assert.equal(await headline(page), "CPU · 3 samples");
    await page.selectOption("#service", "shop");
    assert.equal(await headline(page), "No recordings in this period");
    await press(page, "Show the latest");
    assert.match(await headline(page), /^CPU · 1.60 min/);
    await page.selectOption("#period", "All time");
    await page.waitForURL(/period=2020-05-01T10:10:00Z\/2020-05-01T10:51:00Z/);
  },
);

pageTest("where only rollups are left, ranges are whole hours", OPEN, async (page, _, store) => {
  await fillShop(store);
  await ingest(store, "shop", "main;early 1000", -30 * 24 * 60);
  await store.rows("SELECT profilex.set_retention('shop', '1 day', now() - '2020-04-15')");
  await store.rows("CALL profilex.maintain()");

  for (const address of [
    "/?service=shop",
    `${SHOP}&range=2020-05-01T10:30:00Z/2020-05-01T10:45:00Z`,
  ]) {
    await page.goto(address);
    assert.match(await headline(page), /^CPU · 1.60 min/);
  }
  assert.equal(await page.getByLabel("Range from").inputValue(), "2020-05-01T15:30");
  await page.goto("/?period=2020-03-01T00:00:00Z/2020-06-01T00:00:00Z");
  assert.match((await listed(page))[1], /^shop 1.60 min/);
  await page.goto("/?service=shop&period=2020-04-01T10:00:00Z/2020-04-01T11:00:00Z");
  assert.equal(await headline(page), "This view could not be loaded");
  assert.match(await textOf(page, "main"), /range has expired/);

  await ingest(store, "shop", "main 5", null, { instance: "d" });
  const until = new Date(Date.now() + 60_000).toISOString();
  await page.goto(`/?service=shop&view=groups&by=instance&period=2020-05-01T00:00:00Z/${until}`);
  await press(page, "Leave out what has expired");
  assert.deepEqual(await listed(page), ["d 5 samples"]);
});

pageTest("a graph names all its events, and the older release is the base", OPEN,
  async (page, _, store) => {
    for (const [version, minute] of Object.entries({ "5.10": 10, 5.9: 10, abc: 40, "0ff": 50 })) {
      const event = version === "abc" ? "EXECUTION_SAMPLE" : "cpu";
      await ingest(store, "shop", `main;v${version} 1`, minute, { labels: { version }, event });
    }
    await page.goto(SHOP);
    await headline(page);
    assert.match(await textOf(page, "hgroup p"), /^EXECUTION_SAMPLE \+ cpu/);

    await press(page, "Groups");
    for (const [base, target] of [["5.9", "5.10"], ["abc", "0ff"]]) {
      for (const version of [target, base]) await page.getByLabel(`Compare ${version}`).check();
      assert.equal(await textOf(page, ".picker"), `Compare ${base} → ${target}`);
    }
  },
);

pageTest(
  "search finds what a large tree's cut hides, and an export has it all",
  OPEN,
  async (page, gateway, store) => {
    const lines = Array.from(
      { length: 22_000 },
      (_, i) => `main;caller${i} 2\nmain;caller${i};thin 1`,
    );
    await ingest(store, "wide", `${lines.join("\n")}\nmain;rare;needle 1`);
    await page.goto("/?service=wide");
    assert.equal(await headline(page), "CPU · 66,001 samples");
    assert.equal((await tableRows(page))[0], "thin 33.3% 22,000 33.3% 22,000");
    const { frames } = JSON.parse((await gateway.request("/api/flame?service=wide")).text);
    assert.ok(frames.length <= 20_000);

    await page.locator("aside tbody tr").first().click();
    await page.locator("output", { hasText: "33.3% · 22,000 samples" }).waitFor();
    await search(page, "NEEDLE");
    await page.locator("output", { hasText: "<0.01% · 1 sample" }).waitFor();
    assert.deepEqual(await tableRows(page), ["needle <0.01% 1 <0.01% 1"]);
    await page.keyboard.press("Enter");
    assert.equal(await headline(page), "CPU · 1 sample");
    assert.match(`${await tooltipAt(page, 0.5, 3)}`, /^needle /);

    await press(page, "Export");
    const image = await saved(page, "Image");
    assert.deepEqual([image.name, image.bytes.toString("latin1", 1, 4)], ["wide-cpu.png", "PNG"]);
    await press(page, "Show all");
    await headline(page);
    await press(page, "Export");
    assert.match((await saved(page, "Page")).bytes.toString(), /^<!DOCTYPE html>.*"needle"/s);
    await press(page, "Export");
    const { bytes } = await saved(page, "pprof");
    assert.equal(await store.value("SELECT profilex.weight(profilex.parse($1))", [bytes]), 66_001);
  },
);

pageTest(
  "every view and dialog fits 360 pixels, and the theme is remembered",
  OPEN,
  async (page, _, store) => {
    const overflowing = () =>
      page.evaluate(() =>
        [...document.querySelectorAll("html, .list, #panels, dialog[open]")]
          .filter(
            (box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > 360,
          )
          .map((box) => box.id || box.className || box.tagName),
      );
    await fillShop(store);
    await ingest(store, "shop", "a 1", 5, {
      instance: "long".repeat(40),
      file_name: "name".repeat(40),
    });
    await page.setViewportSize({ width: 360, height: 640 });
    await page.emulateMedia({ colorScheme: "dark" });

    for (const rest of [
      "",
      "&view=groups&by=instance",
      "&view=recordings",
      '&select={profile_id="5"}',
      '&function=read&base_select={version="1"}',
    ]) {
      await page.goto(rest ? SHOP + rest : "/");
      await headline(page);
      assert.deepEqual(await overflowing(), [], rest);
    }
    for (const name of ["Tasks", "Upload", "Export", "SQL", "+ Filter"]) {
      await page.getByRole("button", { name, exact: true }).first().click();
      assert.deepEqual(await overflowing(), [], name);
      await page.keyboard.press("Escape");
    }
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
    await page.getByTitle("Switch theme").click();
    await page.reload();
    assert.equal(await page.getAttribute("html", "data-theme"), "light");
  },
);

pageTest("code without names is weighed, and its build named", OPEN, async (page, _, store) => {
  const file = Buffer.concat([
    field(1, message({ 1: 1, 2: 2 })),
    ...[message({ 1: 1, 2: 1000 }), message({ 1: 2, 2: 3000 })].map((sample) => field(2, sample)),
    field(3, message({ 1: 1, 5: 3, 6: 4 })),
    field(4, message({ 1: 1, 2: 1, 3: 4096 })),
    field(4, message({ 1: 2, 4: message({ 1: 1 }) })),
    field(5, message({ 1: 1, 2: 5 })),
    ...["", "cpu", "nanoseconds", "libpay.so", "4f2a", "main"].map((text) => field(6, text)),
  ]);

  await store.rows("SELECT profilex.ingest($1, 'shop', started_at => '2020-05-01 10:10Z')", [file]);
  await page.goto(SHOP);
  await headline(page);
  assert.match(await textOf(page, "#notes"),
    /^25(\.0+)?% of the weight .* no name.* 4f2a \(libpay\.so\)$/);
});
