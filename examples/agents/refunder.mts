// A refund agent on the official JavaScript SDK. It asks `support` for the limit, then proposes.
// Usage: node refunder.mts PORT. It needs ONCEWARD_URL, and serves ./challenge to prove its endpoint.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import {
  AgentCard,
  SendMessageRequest,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { createRemoteJWKSet, jwtVerify } from "jose";

const port = Number(process.argv[2]);
const endpoint = `http://127.0.0.1:${port}/`;
const onceward = process.env.ONCEWARD_URL;
const keys = createRemoteJWKSet(new URL(`${onceward}/v1/keys`));

type CallHeaders = Record<"authorization" | "onceward-workspace" | "onceward-invocation", string>;

const card = AgentCard.fromJSON({
  name: "Refunder",
  description: "Refunds a charge, within the limit that support sets.",
  version: "1.0.0",
  supportedInterfaces: ["1.0", "0.3"].map((protocolVersion) => ({
    url: endpoint,
    protocolBinding: "JSONRPC",
    protocolVersion,
  })),
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "refund", name: "Refund", description: "refund CHARGE CENTS", tags: ["billing"] }],
});

/** Calls another agent with a stock client. Passing the credential on is all it takes. */
async function ask(agent: string, text: string, headers: CallHeaders): Promise<string> {
  const fetchImpl: typeof fetch = (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, authorization: headers.authorization } });
  const client = await new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  }).createFromUrl(`${onceward}/v1/workspaces/${headers["onceward-workspace"]}/agents/${agent}/a2a`);
  const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] };
  const reply = await client.sendMessage(SendMessageRequest.fromJSON({ message }));
  const answer = "artifacts" in reply ? reply.artifacts[0]?.parts[0]?.content : undefined;
  if (answer?.$case !== "text") throw new Error(`${agent} gave no answer`);
  return answer.value;
}

async function refund(order: string, headers: CallHeaders): Promise<string> {
  const [, charge, cents] = order.split(" ");
  const limit = Number(await ask("support", "limit", headers));
  if (!(Number(cents) <= limit)) throw new Error(`a refund is at most ${limit} cents`);

  const reply = await fetch(`${onceward}/v1/operations`, {
    method: "POST",
    headers: { authorization: headers.authorization, prefer: "wait=30" },
    body: JSON.stringify({
      operation: "billing.refund.v1",
      target: { connection: "billing", charge },
      input: { amount: Number(cents) },
      // It names the intent, so asking this agent twice refunds once.
      idempotencyKey: `${charge}/${cents}`,
    }),
  });
  const { next, nextStep, result } = (await reply.json()) as Record<string, unknown>;
  if (next === "done") return `Refunded: ${JSON.stringify(result)}`;
  if (next === "ask_person") return `Not refunded yet. ${nextStep}`;
  throw new Error(String(nextStep));
}

const executor: AgentExecutor = {
  async execute({ taskId, contextId, userMessage, context }, bus) {
    const finish = (status: object) =>
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    bus.publish(
      AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })),
    );
    try {
      const order = String(userMessage.parts[0]?.content?.value);
      const text = await refund(order, context.state.get("headers") as CallHeaders);
      const artifact = { artifactId: "outcome", parts: [{ text }] };
      bus.publish(
        AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })),
      );
      finish({ state: "TASK_STATE_COMPLETED" });
    } catch (error) {
      const message = { messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text: String(error) }] };
      finish({ state: "TASK_STATE_FAILED", message });
    }
    bus.finished();
  },

  async cancelTask(taskId, bus) {
    const status = { state: "TASK_STATE_CANCELED" };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, status })));
    bus.finished();
  },
};

const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
const legacyCompat = { enabled: true };

express()
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }))
  .get("/.well-known/onceward-challenge", async (_, response) => {
    response.type("text").send(await readFile("challenge", "utf8").catch(() => ""));
  })
  // It takes calls only from the router.
  .use((request, response, proceed) => {
    const token = request.get("authorization")?.replace("Bearer ", "") ?? "";
    jwtVerify(token, keys, { audience: endpoint, issuer: "onceward" }).then(
      () => proceed(),
      () => response.sendStatus(401),
    );
  })
  .use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat }))
  .listen(port, "127.0.0.1");
