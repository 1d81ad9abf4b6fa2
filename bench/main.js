// Runs the benchmarks against the server that the PG* variables name.
// See docs/internals/benchmarks.md.

import { benchmarks as android } from "./groups/android.js";
import { benchmarks as findings } from "./groups/findings.js";
import { benchmarks as fleet } from "./groups/fleet.js";
import { benchmarks as gateway } from "./groups/gateway.js";
import { benchmarks as grafana } from "./groups/grafana.js";
import { benchmarks as heap } from "./groups/heap.js";
import { benchmarks as jfr } from "./groups/jfr.js";
import { benchmarks as memory } from "./groups/memory.js";
import { benchmarks as merge } from "./groups/merge.js";
import { benchmarks as otlp } from "./groups/otlp.js";
import { benchmarks as packing } from "./groups/packing.js";
import { benchmarks as page } from "./groups/page.js";
import { benchmarks as parse } from "./groups/parse.js";
import { benchmarks as perfScript } from "./groups/perf_script.js";
import { benchmarks as rollups } from "./groups/rollups.js";
import { benchmarks as regressions } from "./groups/regressions.js";
import { benchmarks as scale } from "./groups/scale.js";
import { benchmarks as selectors } from "./groups/selectors.js";
import { benchmarks as sizing } from "./groups/sizing.js";
import { benchmarks as store } from "./groups/store.js";
import { benchmarks as stored } from "./groups/stored.js";
import { benchmarks as symbols } from "./groups/symbols.js";
import { benchmarks as transform } from "./groups/transform.js";
import { benchmarks as upkeep } from "./groups/upkeep.js";
import { ROUNDS } from "./lib/measure.js";
import { run } from "./lib/run.js";

/** @type {Record<string, import("./lib/server.js").Work<void>>} */
const benchmarks = {
  ...parse,
  ...perfScript,
  ...jfr,
  ...merge,
  ...fleet,
  ...stored,
  ...transform,
  ...memory,
  ...scale,
  ...heap,
  ...store,
  ...rollups,
  ...selectors,
  ...packing,
  ...symbols,
  ...upkeep,
  ...regressions,
  ...findings,
  ...sizing,
  ...gateway,
  ...page,
  ...grafana,
  ...otlp,
  ...android,
};

await run(benchmarks, `Warm; each time is the median of ${ROUNDS} runs.`);
