// What the store finds by itself, on the gateway's page.

import assert from "node:assert/strict";
import { HOUR, OPEN, addressOf, headline, ingest, linesOf, pageTest } from "./lib/app.js";

pageTest("from a finding to its comparison, and on to another service", OPEN,
  async (page, _, store) => {
    for (let n = 0; n < 12; n++) {
      const version = n < 6 ? 1 : 2;
      await ingest(store, "shop", `main;parse 4800\nmain;render 4800\nmain;<b>sum ${400 * version}`,
        5 * n, { labels: { version: `${version}` }, duration: "60 s" });
    }
    await ingest(store, "cart", "main;<b>sum 70\nmain;add 30", 10);
    await ingest(store, "batch", "main;add 30", 10);
    await store.rows("CALL profilex.maintain()");

    await page.goto(`/?${HOUR}`);
    await headline(page);
    const [finding, ...more] = await linesOf(page, ".findings li");
    assert.match(finding, /^\+100% <b>sum shop 1\s*→\s*2 · 4.0%\s*→\s*7.7% of CPU/);
    assert.deepEqual(more, []);

    await page.getByRole("link", { name: "<b>sum" }).click();
    assert.match(await headline(page), /^CPU/);
    const { select, base_select: baseSelect, range } = addressOf(page);
    assert.deepEqual([baseSelect, select, range],
      ['{version="1"}', '{version="2"}', "2020-05-01T10:30:00Z/2020-05-01T10:55:01Z"]);
    assert.equal(await page.locator(".findings").count(), 0);

    await page.goto(`/?service=shop&function=<b>sum&${HOUR}`);
    await headline(page);
    assert.deepEqual(await linesOf(page, ".release.has-findings"), ["2"]);
    assert.equal(await page.locator(".release").evaluate(({ style }) => style.left), "50%");
    await page.waitForSelector("#function-users a");
    assert.deepEqual(await linesOf(page, "#function-users"), ["Also in cart 70 samples"]);
    await page.locator("#function-users a").click();
    await headline(page);
    assert.deepEqual([addressOf(page).service, addressOf(page).function], ["cart", "<b>sum"]);
  });
