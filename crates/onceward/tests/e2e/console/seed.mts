// Fills a node with something of every kind that the console shows.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { ANY_ACCOUNT, api, grant, PAY, propose } from "./browser.mts";

export function call(caller: string, agentId: string) {
  return api(caller, "workspaces/desk/invocations", { agentId, input: { parts: [{ text: agentId }] } });
}

/** Serves every agent: `support` calls `lookup` and then `refunder`, which pays. */
async function serveAgents() {
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.method === "GET") return response.end(JSON.stringify(card));
    const { id, params } = (await json(request)) as {
      id: string;
      params: { message: { parts: { text: string }[] } };
    };
    const credential = request.headers.authorization?.replace("Bearer ", "") ?? "";
    const agent = params.message.parts[0].text;
    if (agent === "support") for (const next of ["lookup", "refunder"]) await call(credential, next);
    if (agent === "refunder") await propose("refunds", { cents: 4 }, {}, credential);
    const message = { messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text: "done" }] };
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { message } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const card = {
    name: "Desk",
    description: "Answers questions about orders, and refunds them.",
    version: "1.0.0",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: {},
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "orders", name: "Orders", description: "Orders", tags: ["billing"] }],
  };
  return url;
}

async function installAgents() {
  const url = await serveAgents();
  await api("ops", "workspaces", { id: "desk", members: ["helper"] });
  const agents = {
    lookup: [],
    refunder: [
      { id: "refund", operations: [PAY], target: ANY_ACCOUNT, limits: { per: "24h", spend: { cents: 5 } } },
    ],
    support: [{ id: "ask", calls: ["lookup", "refunder"] }],
  };
  for (const [agentId, permissions] of Object.entries(agents)) {
    const release = { agentId, version: "1.0.0" };
    await api("ops", "agents", { ...release, url, permissions });
    await api("ops", `agents/${agentId}/versions/1.0.0/publish`, {
      attestation: "built by our own pipeline",
    });
    await api("ops", "workspaces/desk/installations", {
      ...release,
      acceptedPermissions: permissions.map((it) => it.id),
    });
  }
}

async function issueMandate() {
  const mandate = await api("ops", "mandates", {
    agent: "helper",
    events: ["com.example.invoice.*"],
    permitted: { operations: [PAY], target: ANY_ACCOUNT },
    prohibited: [{ target: { account: "payroll" } }],
    rate: { count: 5, per: "1h" },
    notifications: { count: 10, per: "1h" },
    quiet: { timeZone: "UTC", periods: [] },
    budget: { money: { cents: 50 }, compute: { tokens: 1000 } },
    data: { fields: [], retention: "15m" },
    renewal: { every: "12h" },
    lifetime: "168h",
    escalation: { to: "ops", on: ["unknown"] },
    approvals: [],
  });
  await api("ops", "events", {
    specversion: "1.0",
    id: "1",
    source: "billing",
    type: "com.example.invoice.due",
  });
  await propose("hosting", { cents: 2 }, {}, "helper");
  await api("helper", `mandates/${mandate.id}/usage`, { compute: { tokens: 310 } });
  await api("helper", `mandates/${mandate.id}/escalate`, {
    text: "Two invoices have <b>the same</b> number.",
  });
  return mandate;
}

export async function seed() {
  const granted = await grant();
  const committed = await propose("payroll", { cents: 3 });
  const unknown = await propose("supplier", {}, { operation: "bank.wire.v1" });
  const denied = await propose("supplier", { cents: 1 });
  const broken = await propose(
    "outage",
    { cents: 9 },
    { breakGlass: "the provider has cut us off" },
    "firefighter",
  );
  await installAgents();
  const { traceId } = await call("helper", "support");
  const mandate = await issueMandate();
  const waiting = await propose("rent", { cents: 8, note: `For March. ${"long".repeat(40)} \u202etxt.exe` });
  const shadow = await propose("trial", {}, { operation: "bank.rehearse.v1" });
  return { granted, committed, unknown, denied, broken, traceId, mandate, waiting, shadow };
}
