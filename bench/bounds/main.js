// Checks that no input can hold a backend for long, or make it grow; see docs/internals/bounds.md.

import { run } from "../lib/run.js";
import { benchmarks as cancel } from "./cancel.js";
import { benchmarks as inputs } from "./inputs.js";
import { benchmarks as leaks } from "./leaks.js";

await run({ ...inputs, ...cancel, ...leaks }, "Each figure is the worst of its trials.");
