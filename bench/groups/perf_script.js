// The text of perf script: its time beside md5sum's, its memory, and their growth.

import { medians } from "../lib/measure.js";
import { md5sum } from "../lib/peers.js";
import { perfScript } from "../lib/perf_script.js";
import { atMost, figure } from "../lib/report.js";
import { parseTime, parseTrials } from "../lib/server.js";
import { parseGrowth } from "./memory.js";

/** @param {import("pg").Client} db */
async function parse(db) {
  const input = perfScript(100);
  const ms = await medians({ ...(await parseTrials(db, input)), md5sum: md5sum(input) });
  const tenth = await medians(await parseTrials(db, perfScript(10)));
  figure("parse 100 MB, less the fetch", parseTime(ms), "ms");
  figure("md5sum", ms.md5sum, "ms");
  atMost("parse / md5sum", parseTime(ms) / ms.md5sum, "x", 4);
  atMost("growth in time from 10 MB", parseTime(ms) / parseTime(tenth), "x", 12);
  const growth = await parseGrowth(input.name);
  atMost("peak memory beyond the input", (growth - input.data.length) / 1e6, "MB", 200);
}

export const benchmarks = { "parse-perf-script": parse };
