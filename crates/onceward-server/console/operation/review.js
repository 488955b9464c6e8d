// The decision. An approval names the review that was first shown on this visit, and never a later one.

import { at, post } from "../api.js";
import { refresh } from "../live.js";
import { isSamePerson } from "../session.js";
import { ask, reasonField } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { acting } from "../ui/notice.js";
import { button, callout, card, command, idLink, when } from "../ui/parts.js";
import { askForStanding } from "./standing.js";

/** @param {Operation} operation @param {Visit} visit */
export function review(operation, visit) {
  const { review, approvals, lifecycle, expiresAt, grantRef, staging } = operation;
  if (review.required === 0 && lifecycle !== "ADMITTED") return undefined;
  if (!operation.commandHash || operation.reason?.code === "SHADOWED") return undefined;
  const votes = approvals.map(({ approver, at, standing, signature }) =>
    h(
      "li.good",
      h("p", h("strong", approver), signature ? " signed " : " approved ", h("span.soft", when(at))),
      standing &&
        grantRef &&
        h(
          "p.soft",
          "By a standing approval, given on ",
          idLink("operations", standing.reviewed),
          " and kept with grant ",
          idLink("grants", grantRef),
        ),
    ),
  );
  const { rejection } = review;
  const refusal =
    rejection &&
    h(
      "li.bad",
      h("p", h("strong", rejection.by), " rejected ", h("span.soft", when(rejection.at))),
      h("p", rejection.reason),
    );
  const isOpen = lifecycle === "AWAITING_APPROVAL";
  const body = [
    (votes.length > 0 || refusal) && h("ul.timeline", votes, refusal),
    isOpen &&
      h(
        "div.padded.stack.tight",
        decision(operation, visit),
        expiresAt && h("p.soft", "Expires ", when(expiresAt), "."),
      ),
    lifecycle === "ADMITTED" &&
      h(
        "div.padded.stack.tight",
        h(
          "p.soft",
          "Nothing is sent until its agent commits it",
          staging?.commitBy && ["; that chance ends ", when(staging.commitBy)],
          ".",
        ),
        !whyNot(operation, visit.me) && h("div.actions", rejectButton(operation)),
      ),
    !isOpen &&
      lifecycle === "DENIED" &&
      votes.length === 0 &&
      !refusal &&
      h("p.padded.soft", "It ended with no decision."),
  ];
  return card("Review", body, h("span.soft", `${approvals.length} of ${review.required} approved`));
}

/** @param {Operation} operation @param {Visit} visit */
function decision(operation, visit) {
  const { id, version, commandHash, dispatchHash, approvals, review } = operation;
  const obstacle = whyNot(operation, visit.me);
  if (obstacle || !commandHash || !dispatchHash) return h("p", obstacle);

  const current = { version, commandHash, dispatchHash };
  visit.shown ??= current;
  const { shown } = visit;
  if (JSON.stringify(shown) !== JSON.stringify(current)) {
    const accept = () => {
      visit.shown = current;
      refresh();
    };
    const text = h(
      "p",
      `You opened version ${shown.version}, and this is version ${version}. Earlier approvals are void.`,
    );
    // The button is not where Approve was, so a click that was meant for that lands on nothing.
    return [
      callout("warn", "This review has changed", text),
      h("div.actions", button("Review it afresh", accept)),
    ];
  }
  if (approvals.some(({ approver }) => isSamePerson(approver, visit.me.name))) {
    return [
      h("p", "Your approval is in. It needs another person's."),
      h("div.actions", rejectButton(operation)),
    ];
  }
  if (operation.staging) {
    const how = h("p", "It is staged, so an approval is a signature with your own SSH key:");
    return [how, command(`onceward approve ${id} --key FILE`), h("div.actions", rejectButton(operation))];
  }

  const approve = acting(async () => {
    await post(at`operations/${id}/approve`, shown);
    return "Your approval is recorded.";
  });
  const isLast = approvals.length + 1 >= review.required;
  const consequence = isLast
    ? "This exact command is sent at most once."
    : "Nothing is sent until others approve too.";
  return [
    h("p", consequence),
    h("div.actions.even", button("Approve", approve, "primary"), rejectButton(operation)),
    operation.policy?.noStanding
      ? h("p.soft", "Policy rules out a standing approval for this.")
      : button("Approve this and later ones…", () => askForStanding(operation, shown)),
  ];
}

/** Only spares a person a refusal: the server decides. @param {Operation} operation @param {Me} me */
function whyNot({ review, actor, chain, origin }, me) {
  const parties = [actor, ...chain.map((link) => link.holder), ...(origin?.callers ?? [])];
  if (parties.some((name) => isSamePerson(name, me.name)))
    return "You had a part in this, so another person must review it.";
  if (review.approvers)
    return !review.approvers.includes(me.name) && `Only ${review.approvers.join(" or ")} may review this.`;
  return !me.roles.includes("approver") && "Only a person with the approver role may review this.";
}

/** @param {Operation} operation */
function rejectButton({ id, actor }) {
  const question = () =>
    ask({
      title: "Reject this operation",
      text: `One rejection ends it, and nothing is sent. ${actor} is told your reason.`,
      fields: reasonField(),
      verb: "Reject",
      isGrave: true,
      action: ({ reason }) =>
        post(at`operations/${id}/reject`, { reason }).then(() => "Rejected. Nothing was sent."),
    });
  return button("Reject…", question, "danger");
}
