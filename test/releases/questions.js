// What "make freeze" asks of a release.  Each query is frozen with its answer, so a change here
// reaches only later releases.

/** @import { Store } from "../e2e/lib/store.js" */

import { READER } from "../e2e/lib/releases.js";

/** Of the table "kept". @param {string} name */
export function aboutValue(name) {
  const value = `(SELECT p FROM kept WHERE name = '${name}')`;
  const ofEvents = (/** @type {string} */ call) =>
    `SELECT e.event AS asked, r.* FROM events(${value}) e, ${call.replace("?", value)} r`;
  const trees = ["function", "line", "module"].map((granularity) =>
    ofEvents(`stack_elements(?, e.event, granularity => '${granularity}')`));
  return [
    `SELECT digest(${value}), digest(${value}::text::profile) AS as_text`,
    `SELECT * FROM info(${value})`,
    `SELECT * FROM events(${value})`,
    `SELECT * FROM top_functions(${value}, measure => 'samples')`,
    ...trees,
    ofEvents("stacks(?, e.event)"),
  ];
}

/** Of the rows of "kept" that have what each view needs. */
export const aboutSamples = Object.entries({
  samples: ["jfr", "hiperf", "simpleperf", "pprof"],
  labels: ["jfr", "hiperf", "pprof"],
  threads: ["jfr", "hiperf", "simpleperf"],
}).flatMap(([view, names]) => names.map((name) =>
  `SELECT r.* FROM kept, events(p) e, ${view}(p, e.event) r WHERE name = '${name}'`));

/**
 * Every row of every table and view, but for the step, which a later release raises.
 * @param {Store} store @returns {Promise<string[]>}
 */
export async function aboutRows(store) {
  const relations = await store.rows(`
    SELECT table_name, string_agg(format(
      CASE WHEN udt_name LIKE '%profile' THEN 'digest(%I) AS %1$I' ELSE '%I' END, column_name),
      ', ' ORDER BY ordinal_position) AS columns
    FROM information_schema.columns WHERE table_schema = 'profilex'
      AND table_name <> 'store_version'
    GROUP BY 1 ORDER BY 1`);
  return relations.map(({ table_name: name, columns }) =>
    `SELECT * FROM (SELECT ${columns} FROM ${name}) t ORDER BY t::text COLLATE "C"`);
}

/** Of the store of fill_store.psql.  maintain() changes none of the answers. */
export const aboutStore = [
  "SELECT service, digest(service_profile(service)) FROM list_services()",
  `SELECT digest(service_profile('shop', '[2024-03-01, 2024-03-02)', '{"version": "2"}'))`,
  "SELECT * FROM list_profiles('shop')",
  "SELECT * FROM list_instances('orders')",
  "SELECT * FROM service_timeline('shop', '1 day')",
  "SELECT * FROM stacks(baseline('expired', 'March'))",
  `SELECT digest(select_profile('{service_name="jvm", instance!="pod-1"}'))`,
  `SELECT * FROM select_series('{service_name="go"}', NULL, '1 hour', 'lock')`,
  `SELECT * FROM select_labels('{service_name="released"}')`,
  "SELECT service, code_signature, base, target FROM select_findings('{}')",
  "SELECT * FROM find_function('f1')",
  "SELECT * FROM list_tasks('orders')",
  ...["task_status", "task_log", "analyze_task"].map((view) =>
    `SELECT r.* FROM list_tasks('orders') t, ${view}(t.task_id) r`),
  "SELECT * FROM cloud_schedule('cart')",
  "SELECT name, profile_type, labels, weight(parse(data)) FROM list_cloud_profiles('project')",
  "SELECT * FROM list_android_sessions('shop')",
  "SELECT * FROM stacks(android_allocations('shop', 41))",
  "SELECT * FROM stacks(android_live_objects('shop', 41))",
  "SELECT * FROM android_jni_leaks('shop', 41)",
  "SELECT digest(profile) FROM list_android_dumps('shop')",
  "SELECT md5(android_bytes('shop', 7, 20000000000))",
  "SELECT android_data('shop', 41, 0, 99000000000)::jsonb",
  ...["event", "context", "jni"].map((kind) =>
    `SELECT batch::jsonb FROM android_${kind}_batches('shop', 41, 0, 99000000000) batch`),
  "SELECT * FROM list_access()",
  `SET LOCAL ROLE ${READER}; SELECT DISTINCT service FROM profiles`,
  "SELECT service, shard_of(service, 4), shard_of(service, 7) FROM list_services()",
  // A repeated upload is known, even if the first has expired.
  ...["shop", "expired"].map((service) =>
    `SELECT ingest('main;work 10', '${service}', 'pod-2', '{"version": "2"}', '2024-03-01 10:00')`),
  "SELECT ingest('main;new 1', 'shop') > (SELECT max(profile_id) FROM profiles) AS has_new_id",
];
