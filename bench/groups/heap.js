// Retained sizes of a large JDK heap dump, beside VisualVM's heap library.

import assert from "node:assert/strict";
import fs from "node:fs";
import { compile, makeDump, OBJECTS, VISUALVM } from "../lib/heap.js";
import { medians, scratchFile, timeCommand, timeQuery } from "../lib/measure.js";
import { atLeast, atMost, figure } from "../lib/report.js";
import { parseTime, withConnection } from "../lib/server.js";

const FACTOR = 10;
const SHOP = "HeapMaker$Shop";

// A JDK dumps the class objects of these, void among them, as instances.
const PRIMITIVE_TYPES = 9;

// VisualVM is stopped after this long, and its time is then a lower bound.
const PEER_SECONDS = 90;

/** @typedef {import("../lib/heap.js").Dump} Dump */

/**
 * Checks the dominator tree against what the program says that it built.
 * @param {import("pg").Client} db @param {Dump} dump
 * @returns {Promise<{objects: number, classes: number, retained: number}>}
 */
async function checkDump(db, { name, shop }) {
  const { rows } = await db.query(
    `WITH dump AS MATERIALIZED (SELECT profilex.parse(data) AS p FROM ${name})
     SELECT profilex.weight(p, NULL, 'HEAP_SHALLOW', 'samples') AS objects,
            profilex.weight(p, 'java.lang.Class', 'HEAP_SHALLOW', 'samples') AS classes,
            profilex.weight(p, $1) AS retained,
            profilex.weight(p, $1, NULL, 'samples') AS held,
            (SELECT json_object_agg(array_to_string(stack, ';'), ARRAY[samples, weight])
             FROM profilex.stacks(profilex.callees(p, $1))) AS paths
     FROM dump`,
    [SHOP],
  );
  const { held, paths, ...totals } = rows[0];
  assert.equal(held, shop.objects);

  // An order has two owners, so neither retains it.  A header has 12 bytes, and a reference 4.
  const order = `${SHOP};HeapMaker$Order`;
  const list = "java.util.ArrayList;java.lang.Object[]";
  assert.deepEqual(paths[order], [shop.orders, 24 * shop.orders]);
  assert.deepEqual(paths[`${order};${list};HeapMaker$Line`], [shop.lines, 24 * shop.lines]);
  assert.deepEqual(
    paths[`${SHOP};${list};java.util.LinkedList;java.util.LinkedList$Node;HeapMaker$Visit`],
    [shop.visits, 32 * shop.visits],
  );
  return totals;
}

/**
 * Each run has a fresh backend.  In a used one, malloc would have kept the memory of the small dump
 * and given back that of the large, so only one of them would pay for page faults.
 * @param {string} expression of the column "data" @param {Dump} dump @param {number} expected
 * @returns {import("../lib/measure.js").Trial}
 */
function trial(expression, { name }, expected) {
  return () =>
    withConnection(async (db) => {
      await db.query("LOAD 'profilex'");
      return timeQuery(db, `SELECT ${expression} AS answer FROM ${name}`, ([{ answer }]) =>
        assert.equal(answer, expected),
      )();
    });
}

/**
 * One run.  VisualVM keeps its results in a folder beside the dump, which a second would reuse.
 * @param {Dump} dump @param {number} instances
 */
async function visualVm({ file }, instances) {
  const java = ["java", `-Djava.io.tmpdir=${scratchFile("")}`];
  const driver = ["-cp", `${scratchFile("classes")}:${VISUALVM}`, "VisualVmRetained"];
  let finished = false;

  assert.ok(!fs.existsSync(`${file}.hwcache`));
  const ms = await timeCommand([...java, ...driver, file, SHOP, `${PEER_SECONDS}`], (output) => {
    const answer = JSON.parse(output);
    finished = answer !== null;
    if (!finished) return;

    // It guesses the JVM's layout, so its bytes are not those of the file.
    assert.equal(answer.instances, instances);
    assert.ok(answer.retained > 0.9 * answer.bytes && answer.retained < answer.bytes);
  })();
  figure(finished ? "VisualVM" : "VisualVM, stopped unfinished", ms, "ms");
  return ms;
}

/**
 * @param {import("pg").Client} db @param {string} name @param {number} shopObjects
 */
async function measure(db, name, shopObjects) {
  const dump = await makeDump(db, name, shopObjects);
  const { objects, classes, retained } = await checkDump(db, dump);
  const ms = await medians({
    fetch: trial("get_byte(data, 0)", dump, "J".charCodeAt(0)),
    fetchAndParse: trial(`profilex.weight(profilex.parse(data), '${SHOP}')`, dump, retained),
  });
  await db.query(`DROP TABLE ${name}`);
  figure(`dump of ${objects} objects`, fs.statSync(dump.file).size / 1e6, "MB");
  figure("fetch the bytea", ms.fetch, "ms");
  figure("retained sizes, less the fetch", parseTime(ms), "ms");
  return { ...ms, visualVm: await visualVm(dump, objects - classes + PRIMITIVE_TYPES) };
}

/** @param {import("pg").Client} db */
async function heap(db) {
  compile();

  // The JVM's own objects count too, or the small dump would have more than a tenth.
  const bare = await makeDump(db, "heap_bare", 0);
  const jvmObjects = (await checkDump(db, bare)).objects - bare.shop.objects;
  await db.query(`DROP TABLE ${bare.name}`);

  const tenth = await measure(db, "heap_tenth", OBJECTS / FACTOR - jvmObjects);
  const whole = await measure(db, "heap_whole", OBJECTS - jvmObjects);
  atLeast("VisualVM / fetch and retained sizes", whole.visualVm / whole.fetchAndParse, "x", 3);
  atMost("growth in time", parseTime(whole) / parseTime(tenth), "x", 12);
}

export const benchmarks = { heap };
