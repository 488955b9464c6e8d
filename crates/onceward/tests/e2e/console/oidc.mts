// Signing in through `oidc-provider`, which insists on PKCE.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import type { Page } from "playwright-core";
import { binding, button, card, grant, job, play, propose, read, see, visitor } from "./browser.mts";

type Claims = { email: string; email_verified?: boolean; groups: string[] };

/** Whoever the provider signs in next, or nobody if they decline. */
let person: Claims | undefined;

async function serveProvider() {
  const { issuer, clientSecret } = job.provider;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "onceward", client_secret: clientSecret, redirect_uris: [`${job.url}/console`] }],
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...person }) }),
  });
  const answer = provider.callback();
  const server = createServer(async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return answer(request, response);
    if (request.method === "GET") {
      response.setHeader("content-type", "text/html");
      return response.end(
        '<link rel="icon" href="data:,"><form method="post"><button>Continue</button></form>',
      );
    }
    if (!person) return provider.interactionFinished(request, response, { error: "access_denied" });
    const consent = new provider.Grant({ accountId: person.email, clientId: "onceward" });
    consent.addOIDCScope("openid email groups");
    const result = { login: { accountId: person.email }, consent: { grantId: await consent.save() } };
    return provider.interactionFinished(request, response, result);
  });
  await once(server.listen(Number(new URL(issuer).port), "127.0.0.1"), "listening");
}

async function arrive(claims: Claims | undefined, route = "/", prepare?: (page: Page) => Promise<unknown>) {
  person = claims;
  const page = await visitor({ meetsRefusals: true });
  await prepare?.(page);
  await page.goto(`${job.url}/console#${route}`);
  await button(page, "Single sign-on for acme").click();
  await button(page, "Continue").click();
  return page;
}

async function assertRefused(page: Page, why: string) {
  await see(page.getByRole("alert"), why);
  assert(!(await page.context().cookies(job.url)).some((cookie) => cookie.name === "onceward"));
  await page.context().close();
}

/** Changes one parameter of the request that the browser takes to the provider. */
function tampering(parameter: string) {
  return (page: Page) =>
    page.route("**/console/oidc", async (route) => {
      const response = await route.fetch();
      const url = new URL((await response.json()).url);
      url.searchParams.set(parameter, "x".repeat(43));
      await route.fulfill({ response, json: { url } });
    });
}

async function provider() {
  await serveProvider();
  await grant();
  const payment = await propose("rent", { cents: 7 });
  const link = `/operations/${payment.id}`;
  const member = { email: "Member@example.com", groups: ["Change Reviewers", "unrelated"] };

  await assertRefused(await arrive({ ...member, groups: ["unrelated"] }), "is in no group that has a role");
  await assertRefused(await arrive({ ...member, email_verified: false }), "has not verified your email");
  await assertRefused(await arrive(undefined), "access_denied");
  await assertRefused(
    await arrive(member, "/", tampering("state")),
    "not for the sign-in that this browser began",
  );
  await assertRefused(await arrive(member, "/", tampering("nonce")), "ID token is not for this sign-in");

  const first = await arrive(member, link);
  await button(first, "Approve").click();
  await see(card(first, "Review"), "member@example.com (reviewers) approved");
  assert.equal(first.url(), `${job.url}/console#${link}`);
  assert.equal(await first.locator(".me small").innerText(), "approver");

  const promoted = await arrive({ ...member, groups: ["Change Reviewers", "admins"] }, link);
  await see(promoted, "Your approval is in");
  assert.equal(await promoted.locator(".me small").innerText(), "admin, approver");
  const again = `import("./console/api.js").then((api) => api.post("${link.slice(1)}/approve", ${JSON.stringify(binding(payment))})).catch((problem) => problem.code)`;
  assert.equal(await promoted.evaluate(again), "ALREADY_APPROVED");
  assert.equal((await read(payment)).lifecycle, "AWAITING_APPROVAL");

  const declared = await arrive({ email: "declared@example.com", groups: [] }, link);
  await button(declared, "Approve").click();
  await see(card(declared, "Timeline"), "Committed by the target");
  const approvers = (await read(payment)).approvals.map((approval) => approval.approver);
  assert.deepEqual(approvers, ["member@example.com (reviewers)", "reviewer"]);
}

await play({ provider });
