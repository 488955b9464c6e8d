// Who asked, who answers for it, and under which grants.

import { at } from "../api.js";
import { budget } from "../ui/budget.js";
import { h } from "../ui/dom.js";
import { card, facts, idLink, when } from "../ui/parts.js";

/** @param {Operation} operation */
export function requester({ actor, actorOwner, origin, under, enrollment, createdAt, compensates, fences }) {
  return card(
    "Requester",
    facts([
      ["Proposed by", [h("strong", actor), " ", h("span.soft", when(createdAt))]],
      ["Its owner", actorOwner ?? origin?.owner],
      ["Acting for it", under?.by],
      ["Called by", origin?.callers.join(" → ")],
      ["Workspace", origin && h("a", { href: at`#/workspaces/${origin.workspaceId}` }, origin.workspaceId)],
      ["Enrollment", enrollment && [enrollment.name, h("span.soft", `, owned by ${enrollment.owner}`)]],
      ["Rolls back", compensates && idLink("operations", compensates)],
      ["Fences", fences && idLink("operations", fences)],
    ]),
  );
}

/** @param {Operation} operation @param {(Grant | undefined)[]} grants those of its chain that the reader may see */
export function delegation({ chain, reservation, lifecycle, enrollment, behavior }, grants) {
  if (chain.length === 0) return undefined;
  const isYetToPay = reservation === "none" && !["DENIED", "RESOLVED"].includes(lifecycle);
  const asked = isYetToPay && behavior.effect !== "reads" ? enrollment?.spends : undefined;
  const links = chain.map(({ grant: id, holder, bond }, index) => {
    const grant = grants[index];
    const source = grant && (grant.issuer ? `From ${grant.issuer}` : "From the configuration");
    const end = grant?.live
      ? grant.expiresAt && [", expires ", when(grant.expiresAt)]
      : grant && h("span.lacking", ", no longer live");
    return h(
      "li",
      { key: id },
      h("div.spread", h("strong", holder), idLink("grants", id)),
      h("p.soft", source, end, bond?.mandate && [", under mandate ", idLink("mandates", bond.mandate)]),
      grant && budget(grant, asked),
    );
  });
  return card("Delegation and budget", h("ol.timeline.chain", links));
}
