// Scenarios that visit every page, and use every control.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { api, button, card, confirm, go, play, propose, read, see, signedIn } from "./browser.mts";
import { call, seed } from "./seed.mts";

async function visitEach(page: Page, expected: Record<string, string>) {
  for (const [route, text] of Object.entries(expected)) {
    await go(page, route);
    const shown = await page.locator("main").innerText();
    assert(shown.includes(text), `${route} lacks "${text}"`);
    assert.doesNotMatch(shown, /undefined|NaN|\[object/, route);
    assert(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${route} is too wide`);
  }
}

async function tour() {
  const page = await signedIn("ops", "/");
  await page.setViewportSize({ width: 360, height: 740 });
  await visitEach(page, {
    "/": "Nothing is waiting",
    "/unknown": "No outcome is in doubt",
    "/operations": "No operations yet",
    "/grants": "No grants yet",
    "/agents": "No agent is published",
    "/mandates": "No mandates yet",
    "/freezes": "Nothing is frozen",
    "/nowhere": "Not found",
  });

  const { granted, committed, unknown, denied, broken, traceId, mandate, waiting } = await seed();
  await api("ops", "freezes", { scope: { agent: "helper" }, reason: "looping" });
  await visitEach(page, {
    "/": "Break-glass to acknowledge",
    "/unknown": "target held",
    "/operations?actor=firefighter": "outage",
    [`/operations/${waiting.id}`]: "Only a person with the approver role",
    [`/operations/${committed.id}`]: "Committed by the target",
    [`/operations/${committed.id}/evidence`]: "What it does not establish",
    [`/operations/${unknown.id}`]: "Do not retry",
    [`/operations/${denied.id}`]: "Resource busy",
    [`/operations/${broken.id}`]: "the provider has cut us off",
    "/grants": "1 of 5 left",
    [`/grants/${granted.id}`]: "97 of 100 left",
    "/agents?query=refunder": "refunder@1.0.0",
    "/agents/refunder": "built by our own pipeline",
    "/workspaces/desk": "Called by helper",
    "/mandates": "Escalated",
    [`/mandates/${mandate.id}`]: "Two invoices have <b>the same</b> number.",
    "/freezes": "looping",
    [`/traces/${traceId}`]: "3 calls and 1 operation",
  });
  const steps = await page.locator(".step").all();
  const tree = steps.map(
    async (step) => `${await step.getAttribute("aria-level")} ${await step.getByRole("link").innerText()}`,
  );
  assert.deepEqual(await Promise.all(tree), [
    "1 support@1.0.0",
    "2 lookup@1.0.0",
    "2 refunder@1.0.0",
    "3 bank.pay.v1",
  ]);
  assert.match(await steps[0].locator(".took").innerText(), /^[\d.]+ m?s$/);

  await Promise.all(Array.from({ length: 26 }, () => propose("many", { cents: 1 }, {}, "second-ops")));
  await go(page, "/operations?actor=second-ops");
  assert.equal(await page.locator(".row").count(), 25);
  await page.getByRole("link", { name: "Next page" }).click();
  await page.getByRole("link", { name: "First page" }).waitFor();
  assert.equal(await page.locator(".row").count(), 1);
}

async function controls() {
  const { granted, unknown, broken, mandate } = await seed();
  const page = await signedIn("ops", `/operations/${unknown.id}`);
  await button(page, "Reconcile").click();
  await see(card(page, "Timeline"), "Reconciliation requested by ops");
  await confirm(page, "Release", "their books show it", "Sign the release");
  await see(page, "A second admin must sign");
  const second = await signedIn("second-ops", `/operations/${unknown.id}`);
  await confirm(second, "Release", "agreed", "Sign the release");
  await see(second, "The target was freed");
  assert.equal((await read(unknown)).commit, "unknown");

  await go(page, `/operations/${broken.id}`);
  await confirm(page, "Acknowledge", "justified");
  await see(card(page, "Break-glass"), "ops acknowledged it");

  await go(page, `/mandates/${mandate.id}`);
  await confirm(page, "Resume", "they differ");
  await button(page, "Renew").click();
  await see(card(page, "Feed"), "Renewed by ops");
  await confirm(page, "Kill", "enough");
  assert.equal((await api("ops", `mandates/${mandate.id}`)).status, "killed");
  assert.equal((await propose("killed", { cents: 1 }, {}, "helper")).lifecycle, "DENIED");

  await go(page, "/workspaces/desk");
  await page.locator(".row", { hasText: "lookup@" }).getByRole("button").click();
  await button(page, "Disable").click();
  await see(page, "lookup is disabled");
  await assert.rejects(call("helper", "lookup"), /INSTALLATION_DISABLED/);
  await go(page, "/agents/refunder");
  await confirm(page, "Suspend", "under audit");
  await assert.rejects(call("helper", "refunder"), /AGENT_SUSPENDED/);

  await go(page, "/freezes");
  await button(page, "Freeze…").click();
  await page.getByLabel("Extent").selectOption("Some targets");
  await page.getByLabel("Target values").fill("connection=bank, account=thawed");
  await page.getByLabel("Reason").fill("incident 7");
  await button(page, "Freeze").click();
  await see(page.getByRole("status"), "Frozen: targets with account=thawed connection=bank");
  assert.equal((await propose("thawed", { cents: 2 })).reason.code, "FROZEN");
  await confirm(page, "Lift", "over");
  assert.equal((await propose("thawed", { cents: 1 })).commit, "committed");

  await go(page, `/grants/${granted.id}`);
  await confirm(page, "Revoke");
  assert.equal(
    (await propose("revoked", { cents: 1 }, { grantRef: granted.id })).reason.code,
    "GRANT_REVOKED",
  );
}

async function fence() {
  const page = await signedIn("ops", "/unknown");
  await page.getByRole("link", { name: "git.file.set_value.v1" }).click();
  await confirm(page, "Fence");
  await see(page.getByRole("heading", { level: 1 }), "Rejected");
  await page.getByRole("link", { name: "Trace" }).click();
  await see(page.locator('.step[aria-level="2"]'), "onceward.fence.v1");
}

await play({ tour, controls, fence });
