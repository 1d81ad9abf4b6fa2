// Output of perf script of any size, made up so that its totals are known.

const PERIOD = 1001001;
const FUNCTIONS = 20000;
const THREADS = 16;

/** @param {number} id @param {number} offset */
function frameLine(id, offset) {
  const address = (0x10000 + 512 * id + offset).toString(16).padStart(16);
  const name = `shop::part${id % 97}::Handler<int, long>::step${id}`;
  return `\t${address} ${name}+0x${offset.toString(16)} (/usr/lib/shop/libpart${id % 13}.so)\n`;
}

/**
 * Stacks of 8 to 40 frames, with a choice of callees at each, so that most samples have their own.
 * @param {number} megabytes @returns {import("./corpus.js").Recording}
 */
export function perfScript(megabytes) {
  let state = 1;
  const below = (/** @type {number} */ bound) => (state = (state * 48271) % 0x7fffffff) % bound;
  /** @type {Record<string, number>} */
  const threads = {};
  const samples = [];
  for (let size = 0; size < megabytes * 1e6; size += samples[samples.length - 1].length) {
    const thread = below(THREADS);
    const name = `worker ${thread}`;
    const time = (100 + samples.length / 1000).toFixed(6);
    let frames = "\n";
    for (let depth = 8 + below(33), id = 0; depth > 0; depth--) {
      frames = frameLine(id, below(512)) + frames;
      id = (31 * id + 1 + (below(4) ? 0 : below(8))) % FUNCTIONS;
    }
    threads[name] = (threads[name] ?? 0) + PERIOD;
    samples.push(
      Buffer.from(`${name} ${20000 + thread} [001] ${time}:    ${PERIOD} cpu-clock: \n${frames}`),
    );
  }
  return {
    name: `perf_script_${megabytes}`,
    data: Buffer.concat(samples),
    events: { "cpu-clock": { samples: samples.length, weight: samples.length * PERIOD, threads } },
    stacks: [],
    copies: 1,
  };
}
