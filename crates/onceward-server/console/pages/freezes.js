// Stopping changes, and letting them go on.

import { at, get, post } from "../api.js";
import { ask, field, reasonField, select, stillRunning } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { button, card, empty, heading, paged, row, when } from "../ui/parts.js";

/** @param {Visit} visit @returns {Promise<View>} */
export async function freezes(visit) {
  /** @type {Page<Freeze>} */
  const page = await get("freezes");
  const nothing = empty(
    "freezes",
    "Nothing is frozen",
    "A freeze stops one agent, some targets or the whole tenant at once, until it is lifted.",
  );
  const content = [
    heading(
      "Freezes",
      "No node sends anything that a freeze covers.",
      button("Freeze…", () => askToFreeze(visit.me), "danger"),
    ),
    card("In force", paged(visit, page, freezeRow, nothing)),
  ];
  return { title: "Freezes", content };
}

/** @param {Extent} extent */
export function describeExtent(extent) {
  if (typeof extent === "string") return extent === "tenant" ? "the whole tenant" : "every tenant";
  const values = Object.entries(extent.target ?? {}).map(([key, value]) => `${key}=${value}`);
  return extent.agent ? `the agent ${extent.agent}` : `targets with ${values.join(" ")}`;
}

/** @param {Freeze} freeze */
function freezeRow({ id, scope, reason, by, at: time }) {
  const lift = () =>
    ask({
      title: `Lift the freeze of ${describeExtent(scope)}`,
      text: "What it denied stays denied. What is still waiting can be approved again.",
      fields: reasonField(),
      verb: "Lift",
      action: ({ reason }) => post(at`freezes/${id}/lift`, { reason }).then(() => "The freeze is lifted."),
    });
  return row({
    key: id,
    title: `Freeze of ${describeExtent(scope)}`,
    detail: reason,
    aside: h("div.actions", h("span", h("strong", by), " · ", when(time)), button("Lift…", lift)),
  });
}

/** @param {Me} me */
function askToFreeze(me) {
  /** @param {string} name */
  const input = (name) => h("input", { name, required: true, autocapitalize: "none", spellcheck: "false" });
  /** @type {Record<string, Element | undefined>} */
  const details = {
    agent: field("Agent", input("agent"), "An installed one is WORKSPACE/AGENT."),
    target: field("Target values", input("target"), "Such as cluster=prod, namespace=checkout"),
  };
  const detail = h("div", details.agent);
  /** @param {Event} event */
  const onchange = ({ target }) =>
    detail.replaceChildren(details[/** @type {HTMLSelectElement} */ (target).value] ?? "");
  /** @type {[string, string][]} */
  const extents = [
    ["agent", "One agent"],
    ["target", "Some targets"],
    ["tenant", `All of ${me.tenant}`],
    ["everything", "Every tenant"],
  ];
  ask({
    title: "Freeze changes",
    text: "It takes hold at once, on every node. What is already claimed runs on.",
    fields: [field("Extent", select("extent", extents, { onchange })), detail, reasonField()],
    verb: "Freeze",
    isGrave: true,
    async action({ extent, agent, target, reason }) {
      const scope = agent ? { agent: agent.trim() } : target ? { target: parseTarget(target) } : extent;
      /** @type {{inFlight: string[]}} */
      const { inFlight } = await post("freezes", { scope, reason });
      return `Frozen. ${stillRunning(inFlight)}`;
    },
  });
}

/** @param {string} text */
function parseTarget(text) {
  const pairs = text.split(",").map((pair) => {
    const [, key, value] = pair.trim().match(/^([^=\s]+)\s*=\s*([^=]+)$/) ?? [];
    if (!key) throw new Error("Write each target value as KEY=VALUE, with commas between them");
    return [key, value];
  });
  return Object.fromEntries(pairs);
}
