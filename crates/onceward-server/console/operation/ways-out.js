// What a person can do about an UNKNOWN, and after a break-glass. None of it sets the outcome.

import { at, post } from "../api.js";
import { isSamePerson } from "../session.js";
import { ask, reasonField } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { shortId } from "../ui/format.js";
import { acting } from "../ui/notice.js";
import { button, card, idLink, when } from "../ui/parts.js";

/** @param {Operation} operation @param {Me} me */
export function waysOut({ id, lifecycle, wayOut, vacated, release, enrollment }, me) {
  if (lifecycle !== "UNKNOWN") return undefined;
  const isAdmin = me.roles.includes("admin");
  const reconcile = acting(() =>
    post(at`operations/${id}/reconcile`).then(() => "Onceward will read the target again. Nothing is sent."),
  );
  const fence = () =>
    ask({
      title: "Fence this operation",
      text: "A fence is a new write to the target. It uses up the request's precondition, so that the request fails if it ever arrives.",
      verb: "Fence",
      isGrave: true,
      async action() {
        /** @type {Operation} */
        const raised = await post(at`operations/${id}/fence`);
        return `The fence is operation ${shortId(raised.id)}, in this one's trace.`;
      },
    });
  const sign = () =>
    ask({
      title: "Release the target",
      text: "Check the target by hand first. The outcome stays unknown, the budget stays spent, and the request can still land. It takes two admins within 24 hours.",
      fields: reasonField(),
      verb: "Sign the release",
      isGrave: true,
      async action({ reason }) {
        /** @type {Operation} */
        const signed = await post(at`operations/${id}/release`, { reason });
        return signed.vacated
          ? "The target is free. The outcome is still unknown."
          : "Signed. A second admin must sign too.";
      },
    });
  return card("Ways out", [
    h(
      "div.ways",
      way("Read the target again, for evidence.", button("Reconcile", reconcile)),
      wayOut === "fence" &&
        way(
          "Stop the request from landing later.",
          isAdmin || enrollment?.owner === me.name
            ? button("Fence…", fence, "danger")
            : h("span.soft", "For its owner"),
        ),
      !vacated &&
        way(
          "Free the target, if no evidence will come.",
          isAdmin ? button("Release…", sign, "danger") : h("span.soft", "For two admins"),
        ),
    ),
    (release.length > 0 || vacated) &&
      h(
        "ul.timeline",
        release.map((remark) => signature(remark, "signed a release")),
        vacated &&
          h(
            "li",
            h(
              "p",
              "The target was freed ",
              when(vacated.at),
              vacated.fence && [" by fence ", idLink("operations", vacated.fence)],
            ),
          ),
      ),
  ]);
}

/** @param {string} purpose @param {Child} control */
function way(purpose, control) {
  return h("div.spread", { key: purpose }, h("p", purpose), control);
}

/** @param {Remark} remark @param {string} deed */
function signature({ by, at, reason }, deed) {
  return h("li", h("p", h("strong", by), ` ${deed} `, h("span.soft", when(at))), h("p", reason));
}

/** @param {Operation} operation @param {Me} me */
export function breakGlass({ id, actor, breakGlass, createdAt }, me) {
  if (!breakGlass) return undefined;
  const acknowledge = () =>
    ask({
      title: "Acknowledge this break-glass",
      text: "This records that a second person has looked at it. It changes nothing at the target.",
      fields: reasonField(),
      verb: "Acknowledge",
      action: ({ reason }) => post(at`operations/${id}/acknowledge`, { reason }).then(() => "Acknowledged."),
    });
  const may = !isSamePerson(actor, me.name) && me.roles.some((role) => ["admin", "approver"].includes(role));
  return card("Break-glass", [
    h(
      "ul.timeline",
      signature({ by: actor, at: createdAt, reason: breakGlass.reason }, "went past grants and review"),
      breakGlass.review && signature(breakGlass.review, "acknowledged it"),
    ),
    !breakGlass.review &&
      h(
        "div.padded",
        may
          ? button("Acknowledge…", acknowledge, "primary")
          : h("p.soft", "Another admin or approver must acknowledge it."),
      ),
  ]);
}
