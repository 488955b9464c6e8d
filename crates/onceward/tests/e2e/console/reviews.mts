// Scenarios in which a person decides on an operation.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import {
  api,
  button,
  card,
  confirm,
  go,
  grant,
  handOver,
  job,
  pause,
  play,
  propose,
  read,
  see,
  signedIn,
  visitor,
} from "./browser.mts";

const outcome = (page: Page, label: string) => see(page.getByRole("heading", { level: 1 }), label);

/** Reaches a control with the Tab key alone, and presses Enter. */
async function pressByKeyboard(page: Page, label: string) {
  for (
    let presses = 0;
    !(await page.locator(":is(a, button):focus").allInnerTexts()).includes(label);
    presses++
  ) {
    assert(presses < 40, `the Tab key does not reach ${label}`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

async function newcomer() {
  // An update that is under way at sign-out is refused.
  const page = await visitor({ meetsRefusals: true });
  await page.goto(job.link);
  await see(page, "Nothing is waiting for approval");
  assert.equal(page.url(), `${job.url}/console#/`);

  const operation = "git.file.set_value.v1";
  const target = { connection: "shop", branch: "main", path: "values.yaml", pointer: "/image/tag" };
  await api("deployer", "operations", {
    operation,
    target,
    input: { value: "v2" },
    idempotencyKey: "release",
  });
  await see(page, operation);
  await pressByKeyboard(page, operation);
  assert.equal(await page.locator(".diff del").innerText(), '"v1"');
  assert.equal(await page.locator(".diff ins").innerText(), '"v2"');
  assert.match(await card(page, "Requester").innerText(), /deployer.*owner\s+ops/s);
  await see(card(page, "Delegation and budget"), "20 of 20 left");
  await see(card(page, "Review"), /Expires in \d/);

  await pressByKeyboard(page, "Approve");
  await outcome(page, "Committed");
  await see(card(page, "Timeline"), "Approved by reviewer");
  await see(card(page, "Delegation and budget"), "19 of 20 left");
  assert.match(
    await page.locator(".dimensions").innerText(),
    /Resolved.*Committed.*Observation.*Consumed.*Matched/s,
  );

  await page.getByRole("link", { name: "Evidence" }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  await download.saveAs(join(job.folder, "evidence.json"));
  await writeFile(join(job.folder, "keys.json"), JSON.stringify(await api("deployer", "keys")));

  const second = await visitor({ meetsRefusals: true });
  await second.goto(job.link);
  await see(second.getByRole("alert"), "link has been used");

  const otherTab = await page.context().newPage();
  await go(otherTab, "/operations");
  await button(otherTab, "Sign out").click();
  await page.getByLabel("Token").waitFor();
  assert.deepEqual(await page.context().cookies(), []);
}

async function late() {
  await grant();
  const { id } = await propose("first", { cents: 7 });
  const first = await signedIn("reviewer", `/operations/${id}`);
  const second = await signedIn("second-reviewer", `/operations/${id}`, { meetsRefusals: true });
  const resume = await pause(second);

  await button(first, "Approve").dblclick();
  await outcome(first, "Committed");
  await button(second, "Approve").click();
  await see(second.getByRole("alert"), "already approved by reviewer");
  resume();
  await see(card(second, "Review"), "reviewer approved");
  assert.equal(await button(second, "Approve").count(), 0);

  await second.context().setOffline(true);
  await see(second.getByRole("status"), "Not live");
  await see(card(second, "Review"), "reviewer approved");
  await second.context().clearCookies();
  await second.context().setOffline(false);
  await see(second.getByRole("alert"), "Your session has ended");
}

async function stale() {
  await grant();
  const payment = await propose("rent", { cents: 7 });
  const behind = await signedIn("reviewer", `/operations/${payment.id}`, { meetsRefusals: true });
  const live = await signedIn("second-reviewer", `/operations/${payment.id}`, { meetsRefusals: true });
  await button(live, "Approve this and later ones…").click();
  const resume = await pause(behind);
  await handOver();

  await button(behind, "Approve").click();
  await see(behind.getByRole("alert"), "your approval was not taken");
  resume();

  // The page beneath the dialog knows the new version, and the dialog still names the old one.
  await see(live, "This review has changed");
  await button(live, "Approve and let it stand").click();
  await see(live.getByRole("dialog"), "your approval was not taken");
  await live.keyboard.press("Escape");
  assert.equal(await button(live, "Approve").count(), 0);
  assert.deepEqual((await read(payment)).approvals, []);

  await button(live, "Review it afresh").click();
  await button(live, "Approve").click();
  await see(card(live, "Review"), "1 of 2 approved");
}

async function markup() {
  await grant();
  const tags = "<img src=x onerror=alert(1)><b>safe</b>";
  const payment = await propose("<i>rent", { cents: 7, note: `${tags} \u202egnp.exe\u200b\u{e0041} שלום` });
  const page = await signedIn("reviewer", "/");
  await see(page.locator(".agent-text"), tags);
  await see(page, "<i>rent");

  await page.getByRole("link", { name: "bank.pay.v1" }).click();
  const note = page.locator(".inputs .agent-text", { hasText: tags });
  assert.equal(await note.innerText(), `"${tags} \\u202egnp.exe\\u200b\\udb40\\udc41 שלום"`);
  assert.equal(await note.locator("mark").count(), 3);
  assert.equal(await page.locator("main :is(img, i), .agent-text b").count(), 0);
  assert.doesNotMatch((await page.locator("main").textContent()) ?? "", /[\u202e\u200b]/);

  const compared = String.raw`import("./console/operation/diff.js").then(({ diff }) =>
    [...diff("a\nb\nc\nd", "a\nx\nc\ne\nd").children].map((line) => line.textContent))`;
  assert.deepEqual(await page.evaluate(compared), [" a", "−b", "+x", " c", "+e", " d"]);

  await page.getByText("The exact request").click();
  await button(page, "Reject…").click();
  await page.keyboard.type("the note hides ");
  await propose("other", { cents: 8 });
  await see(page.locator(".count.inbox"), "2");
  await page.keyboard.type("something");
  await button(page, "Reject").click();
  await outcome(page, "Denied");
  assert.equal((await read(payment)).reason.message, "reviewer rejected it: the note hides something");
  assert.equal(await page.locator("details[open]").count(), 1);
}

async function standing() {
  const granted = await grant();
  const page = await signedIn("reviewer", `/operations/${(await propose("rent", { cents: 7 })).id}`);
  await button(page, "Approve this and later ones…").click();
  await page.getByLabel("Later ones may differ").check();
  await page.getByLabel("To", { exact: true }).fill("8");
  await page.getByLabel("How many more").fill("3");
  await button(page, "Approve and let it stand").click();
  await outcome(page, "Committed");

  const covered = await propose("rent", { cents: 8 });
  assert.equal(covered.commit, "committed");
  assert.equal((await propose("rent", { cents: 9 })).lifecycle, "AWAITING_APPROVAL");
  assert.equal((await propose("other", { cents: 8 })).lifecycle, "AWAITING_APPROVAL");
  await go(page, `/operations/${covered.id}`);
  await see(card(page, "Review"), "By a standing approval");
  await go(page, `/operations/${covered.id}/evidence`);
  await see(page, "reviewer, by standing approval");

  await go(page, `/grants/${granted.id}`);
  await see(card(page, "Standing approvals"), "2 of 3 left");
  await confirm(page, "Revoke approval", undefined, "Revoke");
  await see(card(page, "Standing approvals"), "Revoked");
  assert.equal((await propose("rent", { cents: 8 })).lifecycle, "AWAITING_APPROVAL");
}

async function special() {
  await grant();
  const page = await signedIn("reviewer", `/operations/${(await propose("rent", { cents: 7 })).id}`);
  await see(page, "Policy rules out a standing approval");
  assert.deepEqual(await card(page, "Review").getByRole("button").allInnerTexts(), ["Approve", "Reject…"]);

  const staged = await propose("staged", { cents: 7 }, { staged: true });
  await go(page, `/operations/${staged.id}`);
  await see(page, `onceward approve ${staged.id} --key FILE`);
  assert.deepEqual(await card(page, "Review").getByRole("button").allInnerTexts(), ["Reject…"]);

  const rehearsal = await propose("shadow", {}, { operation: "bank.rehearse.v1" });
  for (const route of [
    `/operations/${rehearsal.id}/evidence`,
    `/traces/${rehearsal.traceId}`,
    "/operations",
    `/operations/${rehearsal.id}`,
  ]) {
    await go(page, route);
    await see(page, "Shadow: not sent");
    assert.equal(await page.locator("main .good").count(), 0, route);
  }
  await see(page, "otherwise it would have waited for 1 approval");
}

await play({ newcomer, late, stale, markup, standing, special });
