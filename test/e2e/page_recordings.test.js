// Getting recordings on the gateway's page, by upload or by a task, and looking inside them.

import assert from "node:assert/strict";
import { formatWeight } from "../../src/web/flame/format.js";
import {
  OPEN,
  addressOf,
  drag,
  drop,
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
import { RECORDING, search, textOf, tooltipAt } from "./lib/flame.js";
import { fixture } from "./lib/store.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page @param {Record<string, string | Buffer>} files By name. */
function chooseFiles(page, files) {
  return page.setInputFiles(
    "#upload-files",
    Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "application/octet-stream",
      buffer: Buffer.from(content),
    })),
  );
}

/** Once the batch has ended. @param {Page} page */
async function outcomes(page) {
  await page.locator("#upload-dialog .primary:enabled").waitFor();
  return linesOf(page, "#upload-list li");
}

/** @param {Page} page */
const submitUpload = (page) => page.locator("#upload-dialog .primary").click();

jobTest(
  "six files are uploaded, two are compared, and one is deleted",
  OPEN,
  async (page, _, store) => {
    await page.goto("/");
    assert.equal(await headline(page), "Nothing is stored yet");
    await press(page, "Choose a file");
    await chooseFiles(page, {
      "a.txt": "main;x 10",
      "b.txt": "main;x 10\nmain;y 30",
      "<b>c.bin": Buffer.from([0, 1, 2, 3]),
      "d.txt": "main;x 10",
      "e.txt": "main;z 1",
      "f.pb": fixture("go-heap.pb"),
    });
    await page.fill("#upload-service", " ");
    await submitUpload(page);
    assert.equal(await textOf(page, "#upload-dialog [role=alert]"), "Name the service");
    await page.fill("#upload-service", "shop ");
    await submitUpload(page);
    assert.deepEqual(await outcomes(page), [
      "a.txt Stored",
      "b.txt Stored",
      "<b>c.bin Refused: This is not a recording in a format that profilex reads",
      "d.txt Already there",
      "e.txt Stored",
      "f.pb Stored",
    ]);
    assert.deepEqual(
      await store.rows("SELECT service, count(*) FROM profilex.profiles GROUP BY 1"),
      [{ service: "shop", count: 4 }],
    );

    assert.deepEqual(await linesOf(page, "#upload-dialog footer :visible"), [
      "Close",
      "Show what is stored",
    ]);
    await press(page, "Show what is stored");
    assert.equal(await headline(page), "4 recordings");
    await page.getByLabel("Compare b.txt").check();
    await page.getByLabel("Compare a.txt").check();
    await press(page, "Compare a.txt → b.txt");
    assert.equal(await headline(page), "CPU · base 10 samples → target 40 samples");
    assert.match((await linesOf(page, "aside tbody tr"))[0], /^y \+75.0 pp 0→30 0.0%→75.0%/);

    await page.goBack();
    await page.locator(".list tr", { hasText: "b.txt" }).getByText("Delete").click();
    await press(page, "Delete for good");
    await page.getByText("3 recordings").waitFor();
    await press(page, "Graph");
    assert.equal(await headline(page), "CPU · 11 samples");
  },
);

pageTest(
  "a batch stops when cancelled, and goes on while its dialog is closed",
  OPEN,
  async (page, _, store) => {
    const lock = await store.connect();
    const count = () => store.value("SELECT count(*) FROM profilex.profiles");
    const startHeld = async () => {
      await lock.query("BEGIN; LOCK profilex.profiles IN SHARE MODE");
      await submitUpload(page);
      await page.getByText("Sending").waitFor();
    };
    await page.goto("/?service=shop");
    await press(page, "Upload");
    await chooseFiles(page, { a: "a 1", b: "b 2", c: "c 4" });
    await startHeld();
    assert.ok(await page.isVisible("progress"));
    await page.locator("#upload-cancel").click();
    await lock.query("COMMIT");
    assert.deepEqual(await outcomes(page), ["a Stored", "b Not sent", "c Not sent"]);
    assert.equal(await count(), 1);

    await startHeld();
    await page.keyboard.press("Escape");
    await press(page, "Upload");
    await drop(page, "d", Buffer.from("d 8"));
    assert.deepEqual(await linesOf(page, "#upload-list li"), [
      "a Stored",
      "b Sending",
      "c Waiting",
      "d Waiting",
    ]);
    await lock.end();
    await page.getByText("4 recordings").waitFor();
  },
);

pageTest(
  "a recording is opened, cut by time and thread, and downloaded",
  OPEN,
  async (page, _, store) => {
    /** The headline is SQL's for what the address selects. */
    const agrees = async () => {
      const shown = await headline(page);
      const { select, range } = addressOf(page);
      const weight = await store.value(
        "SELECT profilex.weight(profilex.select_profile($1, $2), NULL, 'cpu', 'nanoseconds')",
        [select, range ? `[${range.replace("/", ",")})` : null],
      );
      assert.ok(shown.startsWith(`CPU · ${formatWeight(weight, "nanoseconds")} · `), shown);
      return weight;
    };
    await page.goto("/");
    await headline(page);
    await drop(page, "run.jfr.gz", RECORDING);
    await page.fill("#upload-service", "java");
    await page.getByLabel("Keep the original").check();
    await submitUpload(page);
    await page.waitForURL(/profile_id/);
    assert.equal(await agrees(), 2097 * 2e6);
    assert.match(await textOf(page, "#recording h2"), /^run.jfr.gz ?jfr · .* · 3.31 s$/);

    await drag(page, "range", 0.25, 0.5);
    const part = await agrees();
    assert.ok(part > 0 && part < 2097 * 1e6);
    await drag(page, "lane", 0.5, 0.75);
    assert.ok((await agrees()) > 0);
    const [{ thread_name: busiest }] = await store.rows(
      "SELECT thread_name FROM profilex.profiles, profilex.threads(profile, 'cpu') LIMIT 1",
    );
    assert.equal(addressOf(page).select, `{profile_id="1", thread_name="${busiest}"}`);

    assert.deepEqual(await saved(page, "Original"), { name: "run.jfr.gz", bytes: RECORDING });
    const { bytes } = await saved(page, "pprof");
    assert.equal(
      await store.value("SELECT profilex.weight(profilex.parse($1), NULL, 'cpu')", [bytes]),
      2097,
    );

    const empty = await store.value(
      "SELECT profilex.to_pprof(profilex.focus(profilex.parse($1), 'absent'), 'cpu')",
      [RECORDING],
    );
    await drop(page, "empty.pb.gz", empty);
    await submitUpload(page);
    assert.deepEqual(await outcomes(page), ["empty.pb.gz Stored, but it has no samples"]);
    await press(page, "Show what is stored");
    assert.equal(await headline(page), "This recording has no samples");
    await press(page, "All recordings");
    assert.match((await listed(page)).join(), /empty.pb.gz/);
  },
);

pageTest(
  "a task is started, followed through a failed poll, and its view is kept",
  OPEN,
  async (page, _, store) => {
    const refusal = async () => {
      await press(page, "Start task");
      await page.locator("#task-dialog .primary:enabled").waitFor();
      return textOf(page, "#task-dialog [role=alert]");
    };
    const finish = (/** @type {string} */ instance) =>
      store.rows("SELECT profilex.finish_task($1, $2, $3)", [
        addressOf(page).task,
        instance,
        RECORDING,
      ]);
    await store.rows(`SELECT profilex.register_instance('shop',
      CASE WHEN n > 57 THEN 'canary-' ELSE 'pod-' END || n) FROM generate_series(1, 60) n`);
    await page.goto("/?service=shop");
    assert.equal(await headline(page), "No recordings yet");
    await press(page, "Tasks");
    await page.getByLabel("canary-58").uncheck();
    assert.equal(await refusal(), "Choose at least one instance");
    await page.getByLabel("Filter instances").fill("canary");
    await page.getByLabel("All", { exact: true }).check();
    assert.equal(await textOf(page, "#task-count"), "3 of 60 chosen");
    await page.fill("#task-duration", "0");
    assert.equal(await refusal(), "Give a whole number of seconds, from 1 to 86,400");
    await page.fill("#task-duration", "600");
    await page.getByLabel("ALLOC").check();
    await page.fill("#task-options", "file=/tmp/x");
    assert.equal(await refusal(), "Option 'file=/tmp/x' is not allowed in the options");
    await page.fill("#task-options", "alloc=256k, live");
    await press(page, "Start task");
    await page.getByText("Waiting for recordings").waitFor();

    const [command] = await store.rows("SELECT * FROM profilex.poll_tasks('shop', 'canary-58')");
    assert.equal(command.exec_args, "event=cpu,alloc,alloc=256k,live");
    await page.getByText(/0 of 3 finished · (9|10) min \d+ s left/).waitFor();
    await page.route("**/task/status*", (route) => route.abort(), { times: 1 });
    await page.getByText("trying again").waitFor();
    await finish("canary-58");
    await page.getByText("CPU · 4.19 s").waitFor();
    const share = (await search(page, "deflate")).split(" ")[0];

    await finish("canary-59");
    await store.rows(
      "SELECT profilex.fail_task($1, 'canary-60', 'EXECUTION_TASK_ERROR', '<i>no perf</i>')",
      [command.task_id],
    );
    await page.getByText("CPU · 8.39 s").waitFor();
    assert.equal((await textOf(page, "output")).split(" ")[0], share);
    assert.equal(await page.locator("input:focus").inputValue(), "deflate");
    await page.getByText("Failed: <i>no perf</i>").waitFor();
    assert.equal((await runShownSql(page, store))[0][0][3], 2 * 2097 * 2e6);

    await press(page, "Back to the timeline");
    await press(page, "Tasks");
    await page.getByText("CPU, ALLOC · 600 s · 3 instances").click();
    await page.getByText("2 of 3 finished").waitFor();
  },
);

pageTest("a heap dump's class leads to what holds it", OPEN, async (page, _, store) => {
  const dump = (/** @type {string} */ text, /** @type {string} */ event) =>
    ingest(store, "app", text, null, { event, unit: "bytes" });
  await dump("Order 900\nString 100", "HEAP_RETAINED");
  await dump("static;Cache.items;Order 900\nstatic;String 100", "HEAP_PATHS");

  await page.goto("/?service=app&function=Order");
  await press(page, "What holds it");
  assert.equal(await headline(page), "HEAP_PATHS · 900 B");
  assert.match(`${await tooltipAt(page, 0.5, 2)}`, /^Cache.items /);
});
