// Trials of other programs on the same inflated bytes.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { scratchFile, timeCommand } from "./measure.js";

/** @typedef {import("./corpus.js").Recording} Recording */

/** @param {Recording} recording */
function inflatedFile({ name, data }) {
  // jfr and jfrconv go by the suffix, and md5sum does not mind it.
  const file = scratchFile(`${name}.jfr`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, data);
  return file;
}

/** @param {Recording} recording */
export function md5sum(recording) {
  const sum = createHash("md5").update(recording.data).digest("hex");
  return timeCommand(["md5sum", inflatedFile(recording)], (output) =>
    assert.equal(output.split(" ")[0], sum),
  );
}

/**
 * The JDK's tool, listing the CPU samples.  One frame each keeps it from spending its time on
 * printing.
 * @param {Recording} recording
 */
export function jfr(recording) {
  const options = ["--events", "jdk.ExecutionSample", "--stack-depth", "1"];
  return timeCommand(["jfr", "print", ...options, inflatedFile(recording)], (output) =>
    assert.equal(
      output.match(/^jdk\.ExecutionSample /gm)?.length,
      recording.events.EXECUTION_SAMPLE.samples,
    ),
  );
}

/**
 * The JDK's tool, printing one type as JSON.  It gives five frames of each stack, and not all.
 * @param {Recording} recording @param {string} type @param {number} count
 */
export function jfrJson(recording, type, count) {
  const script = 'jfr print --json --events "$0" "$1" | grep -cF "\\"type\\": \\"$0\\""';
  return timeCommand(["sh", "-c", script, type, inflatedFile(recording)], (output) =>
    assert.equal(Number(output), count),
  );
}

/**
 * async-profiler's converter, collapsing the allocation samples, which are most of each file.
 * @param {Recording} recording @param {string} program its launcher or its jar
 */
export function jfrconv(recording, program) {
  const launcher = program.endsWith(".jar") ? ["java", "-jar", program] : [program];
  const collapsed = scratchFile("collapsed.txt");
  const options = ["--alloc", "-o", "collapsed"];
  const { OBJECT_ALLOCATION_IN_NEW_TLAB: inside, OBJECT_ALLOCATION_OUTSIDE_TLAB: outside } =
    recording.events;
  return timeCommand([...launcher, ...options, inflatedFile(recording), collapsed], () => {
    const counts = fs.readFileSync(collapsed, "utf8").match(/\d+$/gm) ?? [];
    fs.rmSync(collapsed);
    assert.equal(
      counts.map(Number).reduce((sum, count) => sum + count, 0),
      inside.samples + outside.samples,
    );
  });
}
