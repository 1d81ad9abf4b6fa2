// A process that calls LabelValues without a pause, with one caller for each label.  It is not the
// benchmark's, whose event loop would make uploads wait.  The messages are true, to start, and
// false, to stop; it answers each, once every caller is at work or at rest, with the calls made.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/** @type {{url: string, token: string, matchers: string[], labels: Record<string, string[]>}} */
const { url, token, matchers, labels } = JSON.parse(process.argv[2]);
const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
let isCalling = false;
let calls = 0;
/** @type {Promise<void>[]} */
let callers = [];

/** @param {string} name */
async function call(name) {
  const request = http.request(url, { method: "POST", headers });
  const [response] = await once(request.end(JSON.stringify({ name, matchers })), "response");
  assert.deepEqual(await json(response), { names: labels[name] });
  calls++;
}

process.on("message", async (starts) => {
  isCalling = starts === true;
  if (isCalling) {
    const firsts = Object.keys(labels).map(call);
    callers = Object.keys(labels).map(async (name, i) => {
      await firsts[i];
      while (isCalling) await call(name);
    });
    await Promise.all(firsts);
  } else await Promise.all(callers);
  process.send?.(calls);
});
