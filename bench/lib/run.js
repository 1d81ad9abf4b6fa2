// Runs the benchmarks whose names ONLY matches.  A wrong answer or a miss sets the exit status.

import os from "node:os";
import { heading, verdicts } from "./report.js";
import { withConnection } from "./server.js";

/** @param {Record<string, import("./server.js").Work<void>>} benchmarks @param {string} method */
export async function run(benchmarks, method) {
  const only = process.env.ONLY ?? "";
  const chosen = Object.keys(benchmarks).filter((name) => new RegExp(only).test(name));
  if (chosen.length === 0) {
    console.error(`ONLY=${only} matches none of: ${Object.keys(benchmarks).join(", ")}`);
    process.exit(2);
  }

  const { rows } = await withConnection((db) => db.query("SHOW server_version"));
  console.log(`${os.cpus().length} x ${os.cpus()[0]?.model}; PostgreSQL ${rows[0].server_version}`);
  console.log(method);

  for (const name of chosen) {
    heading(name);
    await withConnection(benchmarks[name]).catch((error) => {
      console.log(error);
      verdicts.missed++;
    });
  }

  console.log(`\n${verdicts.met} targets met, ${verdicts.missed} missed`);
  process.exitCode = verdicts.missed > 0 ? 1 : 0;
}
