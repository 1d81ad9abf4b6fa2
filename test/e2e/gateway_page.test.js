// The gateway's page, in a browser whose zone is five and a half hours ahead of UTC.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { addressOf, drag, drop, headline, pageTest, press, runCopiedSql } from "./lib/app.js";
import { RECORDING, colourAt, tableRows, textOf, tooltipAt } from "./lib/flame.js";
import { withGateway } from "./lib/gateway.js";
import { fixture } from "./lib/store.js";

/** @import { AddressInfo } from "node:net" */
/** @import { Settings } from "./lib/gateway.js" */
/** @import { Store } from "./lib/store.js" */

/** @type {Settings} */
const OPEN = { tokens: [] };
const SHOP_HOUR = "/?service=shop&period=2020-05-01T10:00:00Z/2020-05-01T11:00:00Z";

/** @param {Store} store @param {string} service @param {string} text @param {string} [start] */
function ingest(store, service, text, start) {
  const sql = "SELECT profilex.ingest($1, $2, started_at => $3)";
  return store.rows(sql, [Buffer.from(text), service, start]);
}

/** @param {Store} store */
async function fillShop(store) {
  await ingest(store, "shop", "main;parse 30\nmain;render 10", "2020-05-01 10:10Z");
  await ingest(store, "shop", "main;parse 20\nmain;render 60", "2020-05-01 10:40Z");
  await ingest(store, "shop", "main;early 1000", "2020-04-01 10:00Z");
  await ingest(store, "cart", "main;add 7");
}

pageTest("where only rollups are left, ranges are whole hours", OPEN, async (page, _, store) => {
  await fillShop(store);
  await store.rows("SELECT profilex.set_retention('shop', '1 day', now() - '2020-04-15')");
  await store.rows("CALL profilex.maintain()");

  await page.goto("/?service=shop");
  assert.equal(await headline(page), "CPU · 120 samples");
  await page.goto(`${SHOP_HOUR}&range=2020-05-01T10:30:00Z/2020-05-01T10:45:00Z`);
  assert.equal(await headline(page), "CPU · 120 samples");
  assert.equal(addressOf(page).range, "2020-05-01T10:00:00Z/2020-05-01T11:00:00Z");

  await page.goto("/?service=shop&period=2020-03-01T00:00:00Z/2020-06-01T00:00:00Z");
  assert.equal(await headline(page), "CPU · 120 samples");
  assert.equal(await page.getByLabel("Range from").inputValue(), "2020-04-02T05:30");
  await page.goto("/?service=shop&period=2020-04-01T10:00:00Z/2020-04-01T11:00:00Z");
  assert.equal(await headline(page), "This view could not be loaded");
  assert.match(await textOf(page, "main"), /range has expired/);
});

pageTest("a service, a period and a range are chosen, and the address follows", OPEN,
  async (page, _, store) => {
    await fillShop(store);
    await page.goto("/");
    assert.equal(await headline(page), "CPU · 7 samples");
    assert.deepEqual(addressOf(page), { service: "cart", event: "cpu", period: "1h" });

    await page.selectOption("#service", "shop");
    assert.equal(await headline(page), "No recordings in this period");
    await press(page, "Show the latest");
    assert.equal(await headline(page), "CPU · 120 samples");
    await page.selectOption("#period", "All time");
    await page.getByText("CPU · 1,120 samples").waitFor();

    await page.goto(SHOP_HOUR);
    assert.equal(await headline(page), "CPU · 120 samples");
    assert.equal(await page.locator(".plot i").count(), 2);
    assert.match(await textOf(page, ".plot"), /^15:35 15:40 .* 16:25$/);
    await drag(page, "range", 0.754, 0.504);
    assert.equal(await headline(page), "CPU · 80 samples");
    assert.equal(addressOf(page).range, "2020-05-01T10:30:00Z/2020-05-01T10:45:30Z");
    assert.equal(await page.getByLabel("Range from").inputValue(), "2020-05-01T16:00");
    assert.match(await tooltipAt(page, 0.3, 2) ?? "", /^render Total 60 samples 75.0%/);
    assert.deepEqual(await tableRows(page), [
      "render 75.0% 60 75.0% 60", "parse 25.0% 20 25.0% 20", "main 0.0% 0 100.0% 80",
    ]);
    const [, functions, timeline] = await runCopiedSql(page, store);
    assert.deepEqual(functions, [["render", 60, 60], ["parse", 20, 20], ["main", 0, 80]]);
    assert.deepEqual(timeline.map((row) => row[5]), ["40", "80"]);

    await page.goBack();
    assert.equal(await headline(page), "CPU · 120 samples");
    await page.goForward();
    assert.equal(await headline(page), "CPU · 80 samples");
    await page.reload();
    assert.equal(await headline(page), "CPU · 80 samples");

    await page.getByLabel("Range from").fill("2020-04-01T15:30");
    await page.keyboard.press("Enter");
    assert.equal(await headline(page), "CPU · 1,120 samples");
    assert.equal(addressOf(page).period, "2020-04-01T10:00:00Z/2020-05-01T11:00:00Z");
  });

pageTest("a heap is the mean of its readings, and is compared by amount", OPEN,
  async (page, _, store) => {
    const sql = "SELECT profilex.ingest($1, 'shop', started_at => $2, event => $3, unit => $4)";
    for (const [text, minute, event, unit] of [
      ["main;cache 8000\nmain;fixed 1000", 10, "inuse_space", "bytes"],
      ["main;cache 10000\nmain;fixed 1000", 11, "inuse_space", "bytes"],
      ["main;cache 49000\nmain;fixed 1000", 40, "inuse_space", "bytes"],
      ["main;read 3", 40, "wait", "seconds"],
    ]) {
      await store.rows(sql, [Buffer.from(text), `2020-05-01 10:${minute}Z`, event, unit]);
    }
    await page.goto(SHOP_HOUR);
    assert.equal(await headline(page), "Live heap · 23.3 kB");
    assert.equal(await textOf(page, "hgroup p"), "inuse_space · mean of 3 readings");
    assert.match(await textOf(page, ".reading"), /^Up to 50.0 kB · /);

    await press(page, "Compare");
    assert.equal(await headline(page), "Live heap · base 10.0 kB → target 50.0 kB");
    const rows = await tableRows(page);
    assert.equal(rows[0], "cache +40.0 kB 9.00 kB→49.0 kB +40.0 kB 9.00 kB→49.0 kB");
    assert.equal(rows.at(-1), "fixed 0 B 1.00 kB→1.00 kB 0 B 1.00 kB→1.00 kB");

    await page.goto(`${SHOP_HOUR}&measure=sum`);
    assert.equal(await headline(page), "Live heap · 70.0 kB");
    await page.selectOption("#event", { label: "Other waits" });
    assert.equal(await headline(page), "Other waits · 3.00 s");
  });

pageTest("two ranges are compared", OPEN, async (page, _, store) => {
  await fillShop(store);
  await page.goto(SHOP_HOUR);
  await headline(page);
  await press(page, "Compare");
  assert.equal(await headline(page), "CPU · base 40 samples → target 80 samples");
  assert.equal(await colourAt(page, 0.2, 2), "blue");
  assert.equal(await colourAt(page, 0.8, 2), "red");
  assert.ok((await tableRows(page)).includes("render +50.0 pp 25.0%→75.0% +50.0 pp 25.0%→75.0%"));
  const [tree] = await runCopiedSql(page, store);
  assert.deepEqual(tree.at(-1), [3, 1, "render", 10, 10, 60, 60, 2]);

  await drag(page, "base", 0.01, 0.99);
  assert.equal(await headline(page), "CPU · base 120 samples → target 80 samples");
  await drag(page, "base", 0.9, 0.99);
  await headline(page);
  assert.match(await textOf(page, ".px-legend"), /The base is empty/);
  await press(page, "Compare");
  assert.equal(await headline(page), "CPU · 80 samples");
});

pageTest("a dropped file is stored and shown, however old", OPEN, async (page, _, store) => {
  // A pprof file whose own clock is long past.
  const old = await store.value(
    "SELECT profilex.to_pprof(profilex.parse($1, started_at => '2015-03-04 05:06:07.8Z'), 'cpu')",
    [RECORDING],
  );
  await page.goto("/");
  assert.equal(await headline(page), "Nothing is stored yet");

  await drop(page, "<b>notes.txt", Buffer.from([0, 1, 2, 3]));
  await page.fill("#upload-service", "shop");
  await page.keyboard.press("Enter");
  await page.getByText(/^Could not store <b>notes.txt: ./).waitFor();
  assert.equal(await store.value("SELECT count(*) FROM profilex.profiles"), 0);

  await drop(page, "old.pb.gz", old);
  await page.keyboard.press("Enter");
  await page.waitForURL(/service=shop/);
  await page.selectOption("#measure", "samples");
  assert.equal(await headline(page), "CPU · 2,097 samples");
  assert.equal(addressOf(page).range, "2015-03-04T05:06:07Z/2015-03-04T05:06:08Z");

  await press(page, "Upload");
  await page.setInputFiles("#upload-files", { name: "a.jfr", mimeType: "a/b", buffer: RECORDING });
  await page.fill("#upload-service", "java");
  await page.keyboard.press("Enter");
  await page.waitForURL(/service=java/);
  assert.equal(await headline(page), "CPU · 2,097 samples");
  assert.match(await textOf(page, ".px-legend"), /Managed Native C\+\+ Kernel/);
  await page.selectOption("#event", { label: "Allocation" });
  assert.equal(await headline(page), "Allocation · 781 MB");

  // One counts its CPU time in samples, and the other in nanoseconds.
  await store.rows("SELECT profilex.ingest($1, 'java')", [fixture("go-cpu-labels.pb.gz")]);
  await page.goto("/?service=java&period=2000-01-01/2100-01-01");
  assert.match(await headline(page), /^CPU · [\d.]+ s$/);
  assert.match(await textOf(page, ".reading"), /^Up to [\d.]+ s in /);
  await page.selectOption("#measure", "samples");
  const samples = await store.value(
    "SELECT sum(profilex.weight(profile, NULL, 'cpu', 'samples'))::int FROM profilex.profiles " +
      "WHERE service = 'java'",
  );
  assert.equal(await headline(page), `CPU · ${samples.toLocaleString("en-US")} samples`);
});

pageTest("a task is started, followed, and its result shown", OPEN, async (page, _, store) => {
  await store.rows("SELECT profilex.register_instance('shop', unnest('{a,b,c}'::text[]))");
  await page.goto("/");
  assert.equal(await headline(page), "No recordings yet");
  await press(page, "Tasks");
  await page.getByLabel("b", { exact: true }).check();
  await page.getByLabel("ALLOC").check();
  await page.fill("#task-options", "file=/tmp/x");
  await press(page, "Start task");
  await page.locator("#task-dialog [role=alert]", { hasText: "file" }).waitFor();
  await page.fill("#task-options", "alloc=256k");
  await press(page, "Start task");
  await page.getByText("Waiting for recordings").waitFor();
  assert.equal(await textOf(page, ".progress ul"), "a Waiting b Waiting");

  const [command] = await store.rows("SELECT * FROM profilex.poll_tasks('shop', 'a')");
  assert.equal(command.exec_args, "event=cpu,alloc,alloc=256k");
  assert.equal(addressOf(page).task, command.task_id);
  await page.locator(".progress").getByText("Recording").waitFor();
  await store.rows(
    "SELECT profilex.finish_task($1, 'a', $2), " +
      "profilex.fail_task($1, 'b', 'EXECUTION_TASK_ERROR', '<i>no perf</i>')",
    [command.task_id, RECORDING],
  );
  await page.getByText("CPU · 2,097 samples").waitFor();
  assert.equal(await textOf(page, ".progress ul"), "a Finished b Failed: <i>no perf</i>");
  assert.deepEqual((await runCopiedSql(page, store))[0][0], [0, -1, "all", 2097, 0, 0]);

  await press(page, "Back to the timeline");
  await press(page, "Tasks");
  await page.getByText("CPU, ALLOC · 60 s · 2 instances").click();
  await page.getByText("1 of 2 finished").waitFor();
});

pageTest("hostile names stay text, on the page and in its SQL", OPEN, async (page, _, store) => {
  const service = `<img src=x onerror=alert(1)>'); DROP TABLE x; --\\' &task=1#%2F+\n\x1b\u202e😀`;
  const event = `"><script>alert(2)</script>'\\`;
  const frames = ["</script><svg onload=alert(3)>", "__proto__", `'"\\u0000`];
  await store.rows(
    `INSERT INTO profilex.profiles (service, instance, started_at, ended_at, profile)
     SELECT $1, $2, now(), now(), profilex.from_stacks($3::text[], 5, $2, '<u>')`,
    [service, event, frames],
  );
  await page.goto("/");
  await headline(page);
  await page.reload();
  assert.equal(await headline(page), `${event} · 5 <u>`);
  assert.deepEqual(addressOf(page), { service, event, period: "1h" });
  assert.equal(await page.inputValue("#service"), service);
  assert.match(await tooltipAt(page, 0.5, 1) ?? "", /^<\/script><svg onload=alert\(3\)> Total 5/);

  const [tree, , timeline] = await runCopiedSql(page, store);
  assert.deepEqual(tree.map((row) => row[2]), ["all", ...frames]);
  assert.equal(timeline.length, 1);

  await press(page, "Tasks");
  await page.getByRole("checkbox", { name: event }).waitFor();
  await page.goto(`/?event=${encodeURIComponent("<img src=y>")}&range=x&period=y`);
  assert.equal(await headline(page), "This view could not be loaded");
  assert.match(await textOf(page, "main"), /<img src=y>/);
  assert.equal(await page.locator("img, svg, script, u").count(), 2);
});

pageTest("a large tree is cut, and its top functions are still true", OPEN,
  async (page, gateway, store) => {
    const lines = Array.from({ length: 30_000 }, (_, i) => `main;caller${i};thin 1`);
    await ingest(store, "wide", lines.join("\n"));
    await page.goto("/");
    assert.equal(await headline(page), "CPU · 30,000 samples");
    assert.match(await textOf(page, "hgroup p"), /the lightest frames are in \[other\]/);
    assert.equal((await tableRows(page))[0], "thin 100.0% 30,000 100.0% 30,000");
    const { frames } = JSON.parse((await gateway.request("/api/flame?service=wide")).text);
    assert.ok(frames.length <= 20_000);
    assert.equal((await runCopiedSql(page, store))[0].length, frames.length);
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
      assert.deepEqual(outcomes, [true, true, true, false, true]);
      assert.deepEqual(await counts(), [1, 5]);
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
      "diff?measure=x", "timeline", "timeline?bucket=0", "timeline?bucket=1+month",
    ]) assert.equal((await gateway.request(`/api/${path}`)).status, 400, path);
    for (const body of ["", "[]", '{"duration":"x"}', '{"instances":1}', '{"service":"\\u0000"}']) {
      const call = { body, headers: { "content-type": "application/json" } };
      assert.equal((await gateway.request("/api/tasks", call)).status, 400, body);
    }
  }));
