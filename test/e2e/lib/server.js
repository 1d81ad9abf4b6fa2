// A PostgreSQL server of a test's own, which it may crash.  It needs scripts/with-server's PATH.

import { execFile, spawnSync } from "node:child_process";
import { appendFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const common = fileURLToPath(new URL("../../../scripts/common.sh", import.meta.url));

/** Calls a function of scripts/common.sh. @param {string[]} words */
async function call(...words) {
  const { stdout } = await promisify(execFile)("bash", ["-c", '. "$0" && "$@"', common, ...words]);
  return stdout.trim();
}

const ownMounts = ["--mount", ...process.getuid?.() ? ["--map-current-user", "--keep-caps"] : []];

export const cannotMount = () =>
  spawnSync("unshare", [...ownMounts, "true"]).status !== 0 && "no mount namespace can be made";

export class Server {
  /** @param {string} folder for its data and its socket */
  constructor(folder) {
    this.folder = folder;
  }

  /** @param {string[]} more lines for postgresql.conf */
  static async create(...more) {
    const folder = await call("make_temp_dir");
    const settings = `listen_addresses = ''\nunix_socket_directories = '${folder}'\n`;
    await call("give_to_server_user", folder);
    await call(
      "as_server_user",
      folder,
      ...`initdb -D data -U postgres -E UTF8 --no-locale --no-sync`.split(" "),
    );
    await appendFile(`${folder}/data/postgresql.conf`, `${settings}${more.join("\n")}\n`);
    const server = new Server(folder);
    await server.start();
    return server;
  }

  /** A streaming copy of this one. */
  async createStandby() {
    const folder = await call("make_temp_dir");
    await call("give_to_server_user", folder);
    await call("as_server_user", folder, "pg_basebackup", "-h", this.folder,
      ..."-D data --write-recovery-conf --checkpoint=fast --no-sync".split(" "));
    await appendFile(`${folder}/data/postgresql.conf`, `unix_socket_directories = '${folder}'\n`);
    const standby = new Server(folder);
    await standby.start();
    return standby;
  }

  /** Starts it again with a file system that it alone sees. @param {number} megabytes */
  async addSmallDisk(megabytes) {
    const disk = `${this.folder}/disk`;
    const script = `. "$0" && mkdir "$1" && mount -t tmpfs -o "size=$2m" tmpfs "$1" &&
      give_to_server_user "$1" && as_server_user "$1/.." pg_ctl -D data start --log=log`;
    await this.#control("stop");
    await promisify(execFile)("unshare",
      [...ownMounts, "bash", "-c", script, common, disk, `${megabytes}`]);
    return disk;
  }

  promote() {
    return this.#control("promote");
  }

  /** @param {string[]} words */
  #control(...words) {
    return call("as_server_user", this.folder, "pg_ctl", "-D", "data", ...words);
  }

  start() {
    return this.#control("start", "--log=log");
  }

  /** With no checkpoint, so that the next start recovers from the log. */
  crash() {
    return this.#control("stop", "--mode=immediate");
  }

  async remove() {
    await this.crash().catch(() => {}); // a failed test may have left it down
    await rm(this.folder, { recursive: true });
  }
}
