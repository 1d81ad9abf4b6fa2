// What is shipped beside the code agrees with it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Store } from "./lib/store.js";

/** @param {string} path in the checkout */
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** @param {string} program @param {string[]} args */
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

/** @param {string} text */
const squeeze = (text) => text.replace(/\s+/g, " ").trim();

for (const program of ["profilex", "profilex-gateway"])
  test(`the installed manual page of ${program} has every command and option`, () => {
    const page = `${process.env.PROFILEX_BINDIR}/../share/man/man1/${program}.1`;
    const shown = run("mandoc", "-Wwarning,stop", "-Tascii", "-Owidth=1000", page);
    const text = squeeze(shown.replace(/.[\b]/g, ""));
    const help = run(program, "--help");
    /** @type {string[]} */
    const commands = help.match(/^Commands:\n(.*?)\n\n/ms)?.[1].match(/(?<=^ {2})\S+/gm) ?? [];
    const helps = [help, ...commands.map((command) => run(program, command, "--help"))];
    const lines = helps.flatMap((each) => each.match(/(?<=^ {2}|^Usage: ).*/gm) ?? []);

    assert.equal(commands.includes("flamegraph"), program === "profilex");
    assert.ok(lines.some((line) => line.includes("--dbname")));
    assert.deepEqual(
      lines.filter((line) => !text.includes(squeeze(line))),
      [],
    );
  });

test("all that names a version names the same", async () => {
  const version = await new Store("postgres").value(
    "SELECT extversion FROM pg_extension WHERE extname = 'profilex'",
  );
  const meta = JSON.parse(read("META.json.in").replaceAll("@VERSION@", version));
  assert.equal(meta.version, version);
  assert.equal(meta.provides.profilex.version, version);
  assert.equal(run("profilex", "--version"), `profilex ${version}\n`);
});

test("the Debian packages ask for each library that a build installs", () => {
  const buildJobs = read("scripts/install-deps").match(/\tbuild\)(.*?);;/s)?.[1];
  const libraries = buildJobs?.match(/\S+-dev\b/g)?.filter((name) => name !== "libc6-dev");
  assert.ok(libraries);
  for (const file of ["debian/control.in", "debian/control"])
    assert.deepEqual(read(file).match(/(?<=^ )\S+-dev(?=,)/gm), libraries.sort(), file);
});

test("the container's first script makes a store that the gateway's role can fill", async () => {
  const store = await Store.create();
  const script = read("docker/create-store.sql");
  const use = "SET ROLE profilex; SELECT profilex.ingest('a;b 1'::bytea, 'shop');";
  try {
    await store.rows("DROP EXTENSION profilex CASCADE; DROP SCHEMA profilex CASCADE");
    const printed = execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1", store.database], {
      input: `BEGIN;\n${script}\n${use} ROLLBACK;`,
      env: { ...process.env, GATEWAY_PASSWORD: "it's" },
    });
    assert.match(`${printed}`, /\n1\n$/);
  } finally {
    await store.drop();
  }
});

test("the manual's steps for an upgrade add a table that the store lacks", async () => {
  const store = await Store.create();
  try {
    await store.rows("DROP TABLE profilex.instances");
    await store.rows(read("docs/reference/install.md").match(/^```sql\n(.*?)^```/ms)?.[1] ?? "");
    assert.equal(await store.value("SELECT count(*) FROM profilex.instances"), 0);
  } finally {
    await store.drop();
  }
});
