// What the scenarios share: Chromium, signing in, and the API as an agent calls it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

export const job: {
  url: string;
  tokens: Record<string, string>;
  link: string;
  folder: string;
  provider: { issuer: string; clientSecret: string };
} = JSON.parse(process.env.JOB ?? "{}");

export const PAY = "bank.pay.v1";
export const ANY_ACCOUNT = { connection: "bank", account: "*" };

/** Only a failing test waits this long. */
const PATIENCE_MS = 40_000;
const FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"].map(
  (it) => `--disable-${it}`,
);

export type Reply = {
  id: string;
  traceId: string;
  lifecycle: string;
  commit: string;
  status: string;
  code: string;
  version: number;
  commandHash: string;
  dispatchHash: string;
  grants: string[];
  reason: { code: string; message: string };
  approvals: { approver: string }[];
};

let browser: Browser;
const complaints: string[] = [];

/** Plays the scenario that the command line names. Any error or policy violation in a page fails it. */
export async function play(scenarios: Record<string, () => Promise<void>>) {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find(existsSync);
  assert(executablePath, "the console's tests need `chromium` on the PATH");
  browser = await chromium.launch({ executablePath, args: [...FLAGS, "--no-first-run"] });
  try {
    await scenarios[process.argv[2]]();
    assert.deepEqual(complaints, []);
    console.log("scenario passed");
  } catch (error) {
    console.error(error, complaints);
    for (const page of browser.contexts().flatMap((context) => context.pages())) {
      console.error(`---- ${page.url()}\n${await page.locator("body").innerText()}`);
    }
    process.exitCode = 1;
  }
  await browser.close();
  process.exit();
}

/** A browser of its own. Chromium logs each refused request as an error, which some scenarios intend. */
export async function visitor({ meetsRefusals = false } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("weberror", (error) => complaints.push(String(error.error().stack)));
  context.on("console", (message) => {
    const isIntended = meetsRefusals && message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !isIntended)
      complaints.push(`${message.text()} ${message.location().url}`);
  });
  return context.newPage();
}

/** Follows a link to `route`, and signs in with a token when asked to. */
export async function signedIn(name: string, route: string, options = {}) {
  const page = await visitor(options);
  await page.goto(`${job.url}/console#${route}`);
  await page.getByLabel("Token").fill(job.tokens[name]);
  await page.keyboard.press("Enter");
  await button(page, "Sign out").waitFor();
  return page;
}

export async function go(page: Page, route: string) {
  await page.goto(`${job.url}/console#${route}`);
  await page.locator(`main[data-key="#${route}"]:not([inert])`).waitFor();
}

export function button(within: Page | Locator, name: string) {
  return within.getByRole("button", { name, exact: true });
}

export function see(within: Page | Locator, text: string | RegExp) {
  return within.getByText(text).first().waitFor();
}

export function card(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

/** Presses the button that opens a dialog, gives any reason, and confirms. */
export async function confirm(page: Page, opener: string, reason?: string, verb = opener) {
  await button(page, `${opener}…`).first().click();
  const dialog = page.getByRole("dialog");
  if (reason) await dialog.getByLabel("Reason").fill(reason);
  await button(dialog, verb).click();
  await dialog.waitFor({ state: "detached" });
}

/** Holds back the page's live updates until the function that it gives is called. */
export async function pause(page: Page) {
  const [held, resumed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  await page.route(/\/v1\/operations\/[^/]+$/, async (route) => {
    held.resolve();
    await resumed.promise;
    await route.continue();
  });
  await held.promise;
  return resumed.resolve;
}

/** Waits while the Rust side takes its turn. */
export async function handOver() {
  console.log("handed over");
  while (!existsSync("handed-back")) await sleep(50);
}

/** `caller` is a name or a token. With a body it is a POST. */
export async function api(caller: string, path: string, body?: object): Promise<Reply> {
  const reply = await fetch(`${job.url}/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: {
      authorization: `Bearer ${job.tokens[caller] ?? caller}`,
      "content-type": "application/json",
      prefer: "wait=30",
    },
    body: JSON.stringify(body),
  });
  const text = await reply.text();
  assert(reply.ok, `${path}: ${text}`);
  return JSON.parse(text);
}

export function grant(more = {}) {
  const operations = [PAY, "bank.rehearse.v1", "bank.wire.v1"];
  const limits = { commits: 20, spend: { cents: 100 } };
  return api("ops", "grants", {
    holder: "deployer",
    operations,
    target: ANY_ACCOUNT,
    expiresIn: "8h",
    limits,
    ...more,
  });
}

export function propose(account: string, input: object, more = {}, caller = "deployer") {
  const proposal = {
    operation: PAY,
    target: { connection: "bank", account },
    input,
    idempotencyKey: randomUUID(),
  };
  return api(caller, "operations", { ...proposal, ...more });
}

export function read({ id }: Reply) {
  return api("ops", `operations/${id}`);
}

export function binding({ version, commandHash, dispatchHash }: Reply) {
  return { version, commandHash, dispatchHash };
}
