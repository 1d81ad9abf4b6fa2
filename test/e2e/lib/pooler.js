// PgBouncer in transaction mode, on a socket, in front of the server that the PG* variables name.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { eventually } from "./gateway.js";

/**
 * Every setting but the mode and the size of the pool is PgBouncer's default.
 * @param {number} size @param {(folder: string) => Promise<void>} work
 */
export async function withPooler(size, work) {
  const { PATH, PGHOST, PGPORT = "5432", PGUSER } = process.env;
  const folder = mkdtempSync("/tmp/profilex-pooler-");
  chmodSync(folder, 0o777);
  writeFileSync(`${folder}/pgbouncer.ini`, [
    "[databases]", `* = host=${PGHOST} port=${PGPORT} user=${PGUSER}`,
    "[pgbouncer]", `unix_socket_dir = ${folder}`, `listen_port = ${PGPORT}`, "auth_type = any",
    "pool_mode = transaction", `default_pool_size = ${size}`, "",
  ].join("\n"));
  const user = process.getuid?.() === 0 ? ["--user", "nobody"] : [];
  const child = spawn("pgbouncer", [...user, "--quiet", `${folder}/pgbouncer.ini`],
    { stdio: "inherit", env: { PATH: `${PATH}:/usr/sbin` } });
  await once(child, "spawn");
  try {
    await eventually("PgBouncer listens", () => existsSync(`${folder}/.s.PGSQL.${PGPORT}`));
    await work(folder);
  } finally {
    if (child.kill("SIGKILL")) await once(child, "close");
    rmSync(folder, { recursive: true });
  }
}
