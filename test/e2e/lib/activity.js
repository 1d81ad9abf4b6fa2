// What the gateway's connections are doing in the database.

import { eventually } from "./gateway.js";

/** @import { Store } from "./store.js" */

/** Makes whoever reads or writes a table wait, until the result is ended. @param {Store} store */
export async function lockTable(store, table = "profiles") {
  const blocker = await store.connect();
  await blocker.query(`BEGIN; LOCK profilex.${table}`);
  return blocker;
}

/** @param {Store} store @param {number} count @param {string} statement a pattern */
export function untilWaiting(store, count, statement) {
  const sql = `SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock' AND query ~ $1`;
  return eventually(`${count} of ${statement} wait`,
    async () => await store.value(sql, [statement]) === count, 30_000);
}
