// Asks for the bounds of a standing approval.

import { at, post } from "../api.js";
import { ask, field, select } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { agentText, facts, targetChips } from "../ui/parts.js";

/** @type {[string, string][]} */
const SPANS = [
  ["1h", "1 hour"],
  ["8h", "8 hours"],
  ["24h", "1 day"],
  ["168h", "7 days"],
  ["720h", "30 days"],
];

/** @param {Operation} operation @param {Binding} shown */
export function askForStanding({ id, actor, operation, target, input }, shown) {
  const inputs = Object.entries(input);
  const times = h("input", { name: "times", type: "number", min: 1, max: 1000, value: 5, required: true });
  ask({
    title: "Approve this and later ones",
    text: "Your approval will also count for later operations within these bounds. Each names you in its evidence, and you can revoke it on the grant's page.",
    fields: [
      facts([
        ["Agent", h("strong", actor)],
        ["Operation", h("code", operation)],
        ["Target", targetChips(target)],
      ]),
      inputs.map(([name, value], index) => bounds(name, value, index)),
      h("div.pair", field("How many more", times), field("For how long", select("expiresIn", SPANS))),
    ],
    verb: "Approve and let it stand",
    async action(answers) {
      const rules = inputs.map(([name], index) => [name, constraint(answers, index)]);
      const allow = Object.fromEntries(rules.filter(([, rule]) => rule));
      const standing = { times: Number(answers.times), expiresIn: answers.expiresIn, allow };
      await post(at`operations/${id}/approve`, { ...shown, standing });
      return `Your approval is recorded, and stands for ${counted(standing.times, "more operation")}.`;
    },
  });
}

/** @param {string} name @param {unknown} value @param {number} index */
function bounds(name, value, index) {
  const legend = h("legend", agentText(name), " is ", agentText(JSON.stringify(value)));
  const isInteger = Number.isInteger(value);
  if (!isInteger && typeof value !== "string")
    return h("fieldset", legend, h("p.soft", "Later ones must have the same."));
  /** @param {string} bound */
  const control = (bound) =>
    h("input", {
      name: `${bound}-${index}`,
      type: isInteger ? "number" : "text",
      // Never the agent's own text, in which a `*` would widen the bounds unnoticed.
      value: isInteger ? `${value}` : "",
      required: true,
    });
  const controls = isInteger
    ? [field("From", control("min")), field("To", control("max"))]
    : field("Pattern", control("like"), "* stands for any text.");
  const wider = h("fieldset.pair", { hidden: true, disabled: true }, controls);
  const onchange = () => ["hidden", "disabled"].map((state) => wider.toggleAttribute(state));
  const toggle = h("label.check", h("input", { type: "checkbox", onchange }), "Later ones may differ");
  return h("fieldset", legend, toggle, wider);
}

/** @param {Record<string, string | undefined>} answers @param {number} index @returns {Constraint | undefined} */
function constraint(answers, index) {
  const [like, min, max] = ["like", "min", "max"].map((bound) => answers[`${bound}-${index}`]);
  if (like !== undefined) return { like };
  return min === undefined ? undefined : { min: Number(min), max: Number(max) };
}
