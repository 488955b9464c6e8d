// What an operation changes, and what Onceward can establish about it.

import { h } from "../ui/dom.js";
import { agentLegend, agentText, card, disclosure, facts, json, when } from "../ui/parts.js";
import { diff } from "./diff.js";

/** @param {Operation} operation */
export function change(operation) {
  const { command, input, idempotencyKey, purgedAt, commandHash, dispatchHash, version } = operation;
  if (purgedAt) {
    const text = [
      "Retention removed the input and the command ",
      when(purgedAt),
      ". Their digests and the events remain.",
    ];
    return card("Change", h("p.padded.soft", text));
  }
  const inputs = Object.entries(input).map(([name, value]) =>
    h("div", h("dt", agentText(name)), h("dd", agentText(JSON.stringify(value)))),
  );
  const digests = facts([
    ["Endpoint", h("code", command?.endpoint)],
    ["Command hash", h("code", commandHash)],
    ["Dispatch hash", h("code", dispatchHash)],
    ["Review version", version],
  ]);
  return card(
    "Change",
    [
      comparison(operation),
      inputs.length > 0 && h("dl.facts.inputs", { "aria-label": "Input" }, inputs),
      facts([["Idempotency key", agentText(idempotencyKey)]]),
      command && disclosure("The exact request", [digests, json(command.request)]),
      command && disclosure("The baseline that was read", json(command.baseline)),
    ],
    agentLegend(),
  );
}

/** @param {Operation} operation */
function comparison({ command, behavior, reason }) {
  if (!command) return h("p.caption", "No command has been planned, so there is nothing to compare.");
  const { before = null, after = null } = command.change;
  if (before === null && after === null && behavior.effect !== "sets_value") {
    const effect = behavior.effect === "reads" ? "only reads" : "is an action";
    return h("p.caption", `This ${effect}, so it has no value before and after.`);
  }
  return [h("p.caption", "Before and after"), diff(before, after, reason?.code === "SHADOWED")];
}

/** @param {Operation} operation */
export function assurance({ assurance, enrollment, policy, behavior }) {
  /** @param {string} text */
  const lacking = (text) => behavior.effect !== "reads" && h("span.lacking", text);
  const assumptions = enrollment?.assumptions ?? [];
  return card(
    "Assurance",
    facts([
      ["Native identity", assurance.nativeIdentity ?? lacking("None: the target is known only by its name")],
      ["Precondition", assurance.precondition ?? lacking("None: the target will not notice if it has moved")],
      ["After a lost reply", assurance.reconciliation ?? lacking("It stays UNKNOWN")],
      ["Fence", assurance.fence],
      ["Undoing restores", assurance.compensationRestores ?? lacking("Nothing: no rollback is declared")],
      ["Undoing leaves", assurance.compensationLeaves],
      ["Assumes", assumptions.length > 0 && assumptions.map((text) => h("p", text))],
      ["Policy rules", policy?.rules.join(", ")],
    ]),
  );
}
