// One operation: its review while it waits, and its record afterwards.

import { at, get, unlessHidden } from "../api.js";
import { delegation, requester } from "../operation/authority.js";
import { assurance, change } from "../operation/change.js";
import { dimensions, timeline } from "../operation/history.js";
import { review } from "../operation/review.js";
import { breakGlass, waysOut } from "../operation/ways-out.js";
import { h } from "../ui/dom.js";
import { sentence, words } from "../ui/format.js";
import { badge, callout, heading, idLink, targetChips } from "../ui/parts.js";
import { outcomeOf } from "../ui/status.js";

/** @param {Visit} visit @returns {Promise<View>} */
export async function operation(visit) {
  /** @type {Operation} */
  const it = await get(at`operations/${visit.id}`);
  /** @type {(Grant | undefined)[]} */
  const grants = await Promise.all(it.chain.map(({ grant }) => get(at`grants/${grant}`).catch(unlessHidden)));
  const links = [
    h("a.button", { href: at`#/traces/${it.traceId}` }, "Trace"),
    h("a.button", { href: at`#/operations/${it.id}/evidence` }, "Evidence"),
  ];
  const above = [h("a", { href: "#/operations" }, "Operations"), " / ", h("code", it.id)];
  const isUndecided = it.lifecycle === "AWAITING_APPROVAL";
  // Where the grant takes any value, the agent wrote it.
  const target = targetChips(it.target, (key) => grants.at(-1)?.target?.[key] === "*");
  const content = [
    heading([h("span", it.operation), badge(outcomeOf(it))], target, links, above),
    situation(it),
    dimensions(it),

    h(
      "div.columns.interleaved",
      h("div.stack", change(it), isUndecided ? [assurance(it), timeline(it)] : [timeline(it), assurance(it)]),
      h(
        "div.stack",
        waysOut(it, visit.me),
        breakGlass(it, visit.me),
        review(it, visit),
        requester(it),
        delegation(it, grants),
      ),
    ),
  ];
  return { title: it.operation, content };
}

/** @param {Operation} operation */
function situation({ reason, waiting, lifecycle, enrollment, integrity, attempts, vacated }) {
  /** @param {Reason} why */
  const told = (why) =>
    h("p", sentence(why.message), why.operationId && [" See ", idLink("operations", why.operationId), "."]);
  const isShadowed = reason?.code === "SHADOWED";
  const held = vacated ? "Do not retry it." : "It holds its target and its budget. Do not retry it.";
  return [
    (isShadowed || (enrollment?.shadow && attempts.length === 0)) &&
      callout("shadow", "Shadow mode: the target was not changed", isShadowed && told(reason)),
    reason &&
      !isShadowed &&
      (lifecycle === "UNKNOWN"
        ? callout("warn", `It may or may not have applied. ${held}`, told(reason))
        : callout("bad", words(reason.code), told(reason))),
    waiting && callout("wait", "Waiting", told(waiting.reason)),
    integrity === "mismatch" &&
      callout("warn", "Altered on arrival", h("p", "The target stored something other than what was sent.")),
  ];
}
