// The gateway's page: who may use it, and what others' text cannot do to it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import {
  HOUR, OPEN, addressOf, headline, ingest, listed, pageTest, press, runShownSql,
} from "./lib/app.js";
import { tableRows, textOf, tooltipAt } from "./lib/flame.js";
import { withGateway } from "./lib/gateway.js";

/** @import { AddressInfo } from "node:net" */
/** @import { Store } from "./lib/store.js" */

const SHOP_HOUR = `/?service=shop&${HOUR}`;
const TENANT = '{tenant="a"}';

/** @param {Store} store */
async function fillShop(store) {
  await ingest(store, "shop", "main;parse 30\nmain;render 10", 10, { labels: { tenant: "a" } });
  await ingest(store, "shop", "main;parse 20\nmain;render 60", 40);
  await ingest(store, "shop", "main;early 1000", -100);
  await ingest(store, "cart", "main;add 7");
}

pageTest("hostile names stay text, on the page and in its SQL", OPEN, async (page, _, store) => {
  const service = `<img src=x onerror=alert(1)>'); DROP TABLE x; --\\' &task=1#%2F+\n\x1b\u202e😀"}`;
  const event = `"><script>alert(2)</script>'\\`;
  const frames = ["~%</script><svg onload=alert(3)>(", "__proto__", `'"\\u0000`];
  await store.rows(
    `INSERT INTO profilex.profiles (service, instance, labels, started_at, ended_at, profile,
       file_name)
     SELECT $1, $2, jsonb_build_object($2::text, $1::text), now(), now(),
       profilex.from_stacks($3::text[], 5, $2, '<u>'), $2`,
    [service, event, frames],
  );
  await page.goto("/");
  await page.locator(".list a").click();
  assert.equal(await headline(page), `${event} · 5 <u>`);
  assert.deepEqual(addressOf(page), { service, period: "1h" });
  assert.equal(await page.inputValue("#service"), service);
  assert.match(await tooltipAt(page, 0.5, 1) ?? "", /^~%<\/script><svg .*\( Total 5/);

  await press(page, "+ Filter");
  await page.locator("#filter-keys button", { hasText: "script" }).click();
  await page.locator("#filter-values button", { hasText: "DROP" }).click();
  await headline(page);
  await page.locator("aside tr", { hasText: "svg" }).getByRole("button").click();
  await page.reload();
  assert.equal(await headline(page), `${event} · 5 <u>`);
  const [tree, , timeline] = await runShownSql(page, store);
  assert.deepEqual(tree.map((row) => row[2]), ["all", ...frames]);
  assert.equal(timeline.length, 1);

  await press(page, "Recordings");
  assert.ok((await listed(page))[0].startsWith(event));
  await press(page, "Tasks");
  await page.locator("#task-dialog").getByRole("checkbox", { name: event }).waitFor();
  await page.goto(`/?event=${encodeURIComponent("<img src=y>")}&range=x&<u>=y&view=graph`);
  assert.equal(await headline(page), "No <img src=y> here");
  assert.match(await textOf(page, "#notes"), /its address: range=x, <u>=y$/);
  assert.equal(await page.locator("img, svg, script, u").count(), 2);
});

pageTest("a tenant's token sees its own part, in every view", { selectors: [TENANT] },
  async (page, gateway, store) => {
    await fillShop(store);
    await page.goto("/");
    await page.fill("#token", gateway.limitedToken("user", TENANT));
    await page.keyboard.press("Enter");
    assert.deepEqual(await listed(page), ["shop 40 samples"]);
    assert.equal(await textOf(page, "#service"), "All services shop");
    await page.getByRole("link", { name: "shop" }).click();
    assert.equal(await headline(page), "CPU · 40 samples");
    await page.goto(`${SHOP_HOUR}&base_select={tenant=""}`);
    assert.equal(await headline(page), "CPU · base 0 → target 40 samples");
    assert.equal((await tableRows(page)).length, 3);
    await press(page, "Recordings");
    assert.equal(await headline(page), "1 recording");
  });

pageTest("a user's token is asked for, and an outage is told", {}, async (page, gateway, store) => {
  const enter = async (/** @type {string} */ token) => {
    await page.fill("#token", token);
    await page.keyboard.press("Enter");
  };
  await fillShop(store);
  await page.goto(SHOP_HOUR);
  for (const token of ["wrong", gateway.agentToken]) {
    await enter(token);
    await page.locator("#token-dialog[open] [role=alert]", { hasText: "token" }).waitFor();
    assert.equal(await page.locator("#service option, canvas").count(), 0);
  }
  await enter(gateway.userToken);
  assert.equal(await headline(page), "CPU · 120 samples");
  await page.reload();
  assert.equal(await headline(page), "CPU · 120 samples");
  assert.ok(!page.url().includes(gateway.userToken));

  await gateway.kill();
  await press(page, "Refresh");
  assert.equal(await headline(page), "This view could not be loaded");
  await gateway.start();
  await press(page, "Try again");
  assert.equal(await headline(page), "CPU · 120 samples");

  await press(page, "Sign out");
  await page.locator("#token-dialog[open]").waitFor();
  assert.equal(await page.locator("canvas").count(), 0);
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

pageTest("a page on another origin reads nothing and starts no task", OPEN,
  async (own, gateway, store) => {
    const site = createServer((_, response) => response.end("another site"));
    const task = '{"service": "shop", "instances": ["a"], "duration": 9, "events": ["CPU"]}';
    const attempts = async (/** @type {{ url: string, body: string }} */ { url, body }) => {
      const json = { method: "POST", body, headers: { "content-type": "application/json" } };
      /** @type {[string, RequestInit][]} */
      const calls = [
        ["services", {}],
        ["flame?service=shop", {}],
        ["recording?service=cart&id=4", { method: "DELETE" }],
        ["tasks", json],
        ["tasks", { method: "POST", body, mode: "no-cors" }],
        ["upload?service=new", { method: "POST", body: "main 1", mode: "no-cors" }],
      ];
      const sent = calls.map(([path, init]) => fetch(`${url}/api/${path}`, init));
      return Promise.all(sent.map((answer) => answer.then(({ ok }) => ok, () => false)));
    };
    const counts = () => store.value(
      "SELECT ARRAY[(SELECT count(*) FROM profilex.tasks), count(*)]::int[] FROM profilex.profiles",
    );

    await fillShop(store);
    await once(site.listen(0, "127.0.0.1"), "listening");
    try {
      const other = await own.context().browser()?.newPage();
      assert.ok(other);
      await other.goto(`http://127.0.0.1:${/** @type {AddressInfo} */ (site.address()).port}/`);
      assert.ok(!(await other.evaluate(attempts, { url: gateway.url, body: task })).includes(true));
      assert.deepEqual(await counts(), [0, 4]);

      // It may link to the page, which then works; and from there so do the same calls.
      await other.evaluate((url) => location.assign(url), gateway.url + SHOP_HOUR);
      assert.equal(await headline(other), "CPU · 120 samples");
      const outcomes = await other.evaluate(attempts, { url: gateway.url, body: task });
      assert.deepEqual(outcomes, [true, true, true, true, false, true]);
      assert.deepEqual(await counts(), [1, 4]);
    } finally {
      site.close();
      site.closeAllConnections();
    }
  });

test("the page has a strict policy, and its routes refuse bad arguments", () =>
  withGateway({}, async (gateway) => {
    const { headers } = await gateway.request("/", { token: null });
    const policy = `${headers["content-security-policy"]}`;
    assert.match(policy, /^default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|\*|:/);
    assert.equal((await gateway.request("/static/app/none.js")).status, 404);

    for (const path of [
      "flame?service=a%00b", "flame?during=soon", "flame?max_nodes=1", "flame?max_nodes=x",
      "diff?measure=x", "series?bucket=0", "series?bucket=1+month",
      "series", "flame?select=%7Ba", "scope?filter=%7Ba", "recordings?max_rows=-1",
    ]) assert.equal((await gateway.request(`/api/${path}`)).status, 400, path);
    const deletion = await gateway.request("/api/recording?service=a", { method: "DELETE" });
    assert.equal(deletion.status, 400);
    assert.equal((await gateway.request("/api/upload?service=+", { body: "a 1" })).status, 400);
    for (const body of ["", "[]", '{"duration":"x"}', '{"instances":1}', '{"service":"\\u0000"}']) {
      const call = { body, headers: { "content-type": "application/json" } };
      assert.equal((await gateway.request("/api/tasks", call)).status, 400, body);
    }
  }));
