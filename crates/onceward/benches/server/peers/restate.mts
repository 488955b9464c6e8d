// Usage: node restate.mts PORT SINK

import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import * as restate from "@restatedev/restate-sdk";

type Credit = { account: string; amount: number };

const [port, sink] = process.argv.slice(2);
// Node's `fetch` costs several times as much, which would count against Restate.
const agent = new Agent({ keepAlive: true });

function post({ account, amount }: Credit): Promise<unknown> {
  return new Promise((resolve, reject) => {
    request(`http://${sink}/accounts/${account}/credits`, { method: "POST", agent }, (reply) =>
      resolve(json(reply)),
    )
      .on("error", reject)
      .end(JSON.stringify({ amount }));
  });
}

const credit = (context: restate.Context, asked: Credit) => context.run("post", () => post(asked));
restate.serve({ services: [restate.service({ name: "bank", handlers: { credit } })], port: Number(port) });
