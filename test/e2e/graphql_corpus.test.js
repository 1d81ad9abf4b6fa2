// With CORPUS: each JFR recording goes in by gRPC, and its trees from /graphql are held against its
// expected rows.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runTask } from "./lib/agent.js";
import { withGateway } from "./lib/gateway.js";
import { analyze, weightsByPath } from "./lib/graphql.js";

const suffix = ".expected.jsonl.xz";

/** @typedef {{event: string, weight: number, stack: string[], lines: number[]}} Row */

/** The events that count as each of SkyWalking's types. @param {Row[]} rows */
function eventTypes(rows) {
  const hasTlab = rows.some((row) => row.event.endsWith("_TLAB"));
  return {
    EXECUTION_SAMPLE: ["EXECUTION_SAMPLE", "NATIVE_METHOD_SAMPLE", "WALL_CLOCK_SAMPLE"],
    LOCK: ["LOCK"],
    OBJECT_ALLOCATION_IN_NEW_TLAB: ["OBJECT_ALLOCATION_IN_NEW_TLAB"],
    OBJECT_ALLOCATION_OUTSIDE_TLAB:
      [hasTlab ? "OBJECT_ALLOCATION_OUTSIDE_TLAB" : "OBJECT_ALLOCATION_SAMPLE"],
    PROFILER_LIVE_OBJECT: ["PROFILER_LIVE_OBJECT"],
  };
}

/** The corpus keeps the counters of generated classes. @param {string} name */
const withoutCounter = (name) =>
  name.replace(/(Generated\w+Accessor|\$Proxy|jdk\.proxy)\d+/g, "$1");

/** @param {Row[]} rows */
function expectedWeights(rows) {
  const weights = new Map();
  for (const { stack, lines, weight } of rows) {
    const path = stack.map(withoutCounter)
      .map((name, i) => `\n${name}${lines[i] ? `:${lines[i]}` : ""}`).join("");
    if (weight) weights.set(path, (weights.get(path) ?? 0) + weight);
  }
  return weights;
}

/** @param {string} file @returns {Row[]} */
function readRows(file) {
  const text = execFileSync("xz", ["-dc", "--", file], { encoding: "utf8", maxBuffer: 1 << 29 });
  return text.trimEnd().split("\n").slice(1).map((line) => JSON.parse(line));
}

if (process.env.CORPUS) {
  const folder = join(process.env.CORPUS, "jfr");
  const names = readdirSync(folder).filter((name) => name.endsWith(suffix));

  test("the trees equal the corpus's expected rows", (t) =>
    withGateway({}, async (gateway) => {
      assert.ok(names.length > 0);
      for (const name of names.map((found) => found.slice(0, -suffix.length))) {
        await t.test(name, async () => {
          const taskId = await runTask(gateway, name, readFileSync(join(folder, name)));
          const rows = readRows(join(folder, name + suffix));
          for (const [type, events] of Object.entries(eventTypes(rows)))
            assert.deepEqual(weightsByPath(await analyze(gateway, taskId, type)),
              expectedWeights(rows.filter((row) => events.includes(row.event))), type);
        });
      }
    }));
}
