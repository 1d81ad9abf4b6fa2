// Who may call each route: tokens, other origins and rebound names.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { browserTest } from "./lib/browser.js";
import { eventually, withGateway } from "./lib/gateway.js";
import { contents, expect, routes } from "./lib/routes.js";

/** @import { AddressInfo } from "node:net" */
/** @import { Call } from "./lib/gateway.js" */

const ROUTE_IN_C = /(?<=\{")(GET|POST|PUT|PATCH|DELETE)(?=",)|PX_UNARY\w*(?=\()/g;
const guarded = routes.filter(({ role }) => role !== "anyone");

/** @param {string} pair */
const basic = (pair) => ({ authorization: `Basic ${btoa(pair)}` });

test("there is a row for every route in the source", () => {
  const folder = new URL("../../src/gateway/", import.meta.url);
  const methods = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".c"))
    .flatMap((name) => readFileSync(new URL(name, folder), "utf8").match(ROUTE_IN_C) ?? [])
    .map((method) => method.replace(/PX_UNARY\w*/, "POST"));
  assert.deepEqual(routes.map(({ route }) => route.split(" ")[0]).sort(), methods.sort());
});

test("a missing or wrong token is refused everywhere, and changes nothing", () =>
  withGateway({}, async (gateway, store) => {
    const before = await contents(store);
    const token = gateway.userToken;
    /** @type {Call[]} */
    const wrong = [
      {},
      { tls: true },
      { token: token.slice(0, -1) },
      { token: `${token}x` },
      { token: "x".repeat(5000) },
      { headers: { authorization: "Bearer " } },
      { headers: { authorization: `Digest ${token}` } },
      { headers: { authorization: "Basic !" } },
      { headers: basic(":") },
      { headers: basic(`${token}:wrong`) },
      { headers: basic(`:${token}\0`) },
      { headers: { cookie: `token=${token}` } },
    ];
    for (const row of guarded) {
      for (const call of wrong) await expect(gateway, row, call, row.refusal ?? 401);
      if (row.role === "user") await expect(gateway, row, { token: gateway.agentToken }, 403);
    }
    assert.equal(await contents(store), before);
  }));

test("the right token is taken as Bearer or Basic, and is kept nowhere", () =>
  withGateway({ args: ["--log-requests"] }, async (gateway, store) => {
    const { agentToken, userToken } = gateway;
    for (const row of routes) {
      const token = { anyone: null, agent: agentToken, user: userToken }[row.role];
      await expect(gateway, row, { token });
      await expect(gateway, row, { token: userToken, tls: true });
      await expect(gateway, row, { headers: basic(`anybody:${token}`) });
      await expect(gateway, row, { headers: basic(`${token}:`) });
    }
    // Misplaced ones too.  The last comes back from the database in an error.
    await gateway.request(`/t/${agentToken}/ingest?name=a`, { body: "a 1", token: null });
    await gateway.request(`/${userToken}`, { headers: { host: userToken } });
    await gateway.request(`/ingest?name=a&format=${userToken}`, { body: "a 1" });
    await eventually("it is logged", () => /There is no format "\*+"/.test(gateway.log));

    const kept = (await contents(store)) + (await gateway.request("/metrics")).text + gateway.log;
    assert.match(kept, /<service>shop</);
    for (const token of [agentToken, userToken]) assert.ok(!kept.includes(token));
  }));

test("with agent tokens alone, nobody reads", () =>
  withGateway({ tokens: ["agent"] }, async (gateway) => {
    for (const row of guarded) {
      await expect(gateway, row, {}, row.refusal ?? 401);
      await expect(
        gateway,
        row,
        { token: gateway.agentToken },
        row.role === "user" ? 403 : undefined,
      );
    }
  }));

test("with user tokens alone, uploads need one too", () =>
  withGateway({ tokens: ["user"] }, async (gateway) => {
    for (const row of guarded) {
      await expect(gateway, row, {}, row.refusal ?? 401);
      await expect(gateway, row, { token: gateway.userToken });
    }
  }));

test("with no tokens, other origins and rebound names are still refused", () =>
  withGateway({ tokens: [], args: ["--allow-host", "profiles.test"] }, async (gateway, store) => {
    const before = await contents(store);
    /** @type {Record<string, string>[]} */
    const foreign = [
      { origin: "http://other.test" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
      { host: "other.test", origin: "http://other.test", "sec-fetch-site": "same-origin" },
      { host: "127.0.0.1.other.test" },
      { host: "localhost.other.test:80" },
    ];
    const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    for (const row of routes) {
      for (const headers of foreign) await expect(gateway, row, { headers }, 403);
      await expect(gateway, row, { method: "OPTIONS", body: undefined, headers: foreign[0] }, 403);
      await expect(gateway, row, { headers: link }, row.role === "anyone" ? undefined : 403);
    }
    assert.equal(await contents(store), before);

    for (const row of routes)
      for (const host of ["localhost:1", "[::1]:1", "PROFILES.test"])
        await expect(gateway, row, { headers: { host, origin: `https://${host}` } });
  }));

test("a token excuses an unknown host name, and not another origin", () =>
  withGateway({}, async (gateway) => {
    for (const row of routes) {
      const token = gateway.userToken;
      await expect(gateway, row, { headers: { host: "other.test" } }, 403);
      await expect(gateway, row, { token, headers: { host: "other.test" } });
      await expect(gateway, row, { token, headers: { origin: "http://other.test" } }, 403);
    }
  }));

browserTest("a real page on another origin reaches no route", async (_, browser) => {
  const site = createServer((_request, response) => response.end("another site"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  await withGateway({ tokens: [] }, async (gateway) => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${/** @type {AddressInfo} */ (site.address()).port}/`);
    for (const row of routes) {
      const [method, path] = row.route.split(" ");
      const body = method === "GET" ? undefined : `${row.body}`;
      const couldRead = await page.evaluate(
        ({ url, init }) =>
          fetch(url, init).then(
            () => true,
            () => false,
          ),
        { url: gateway.url + (row.path ?? path), init: { method, body } },
      );
      assert.equal(couldRead, false, row.route);
    }
    // The browser hides the answers in any case, so the gateway must have refused them as well.
    const statuses =
      (await gateway.request("/metrics")).text.match(/(?<=status=")\d+"} \d+/g) ?? [];
    const counts = statuses.map((line) => Number(line.match(/^403"} (\d+)/)?.[1]));
    assert.equal(
      counts.reduce((sum, count) => sum + count),
      routes.length,
    );
  }).finally(() => {
    site.close();
    site.closeAllConnections();
  });
});
