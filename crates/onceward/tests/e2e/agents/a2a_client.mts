// Calls the support agent with the official client. Arguments: URL TOKEN CHARGE.

import { randomUUID } from "node:crypto";
import { CancelTaskRequest, GetTaskRequest, SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";

const [url, token, charge] = process.argv.slice(2);
const fetchImpl: typeof fetch = (to, init) =>
  fetch(to, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } });
const client = await new ClientFactory({
  transports: [new JsonRpcTransportFactory({ fetchImpl })],
  cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
}).createFromUrl(url);

const request = (text: string, taskId?: string) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], taskId },
  });
const ask = async (text: string) => (await client.sendMessage(request(text))) as Task;
const state = (task: Task) => TaskState[task.status?.state ?? 0];

async function stream(text: string, taskId?: string) {
  const payloads = [];
  for await (const event of client.sendMessageStream(request(text, taskId))) payloads.push(event.payload);
  return payloads;
}

const done = await ask(`refund ${charge} 1`);
const events = await stream(`refund ${charge} 2`);
const [paused, unwanted] = [await ask("hello"), await ask("hello")];
await stream("limit", paused.id);
const seen = {
  blocking: state(done),
  streamed: events.map((event) => event?.$case),
  got: state(await client.getTask(GetTaskRequest.fromJSON(events[0]?.value))),
  paused: state(paused),
  resumed: state(await client.getTask(GetTaskRequest.fromJSON({ id: paused.id }))),
  canceled: state(await client.cancelTask(CancelTaskRequest.fromJSON({ id: unwanted.id }))),
  failed: state(await ask(`refund ${charge} 99999`)),
};
console.log(JSON.stringify(seen));
