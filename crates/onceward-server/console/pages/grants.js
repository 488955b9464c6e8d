// Grants, their budgets, and the standing approvals that they keep.

import { at, get, list, post } from "../api.js";
import { budget, meter } from "../ui/budget.js";
import { ask, stillRunning } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted, sentence } from "../ui/format.js";
import {
  badge,
  button,
  callout,
  card,
  columns,
  describeScope,
  empty,
  facts,
  heading,
  idLink,
  paged,
  row,
  search,
  when,
} from "../ui/parts.js";

/** @param {Visit} visit @returns {Promise<View>} */
export async function grants(visit) {
  const { holder, cursor } = Object.fromEntries(visit.query);
  /** @type {Page<Grant>} */
  const page = await list("grants", { holder, cursor });
  const nothing = holder
    ? empty("grants", "No grant matches", h("a", { href: visit.path }, "Clear the filter"))
    : empty("grants", "No grants yet", [
        "An agent can change nothing without one. Issue it with ",
        h("code", "onceward grant create"),
        ".",
      ]);
  const content = [
    heading("Grants", "Who may change what, and how much of it is left."),
    card("Newest first", paged(visit, page, grantRow, nothing), search(visit, "holder", "Filter by holder")),
  ];
  return { title: "Grants", content };
}

/** @param {Grant} grant */
function grantRow(grant) {
  const standing = (grant.standingApprovals ?? []).filter(
    (it) => standingStatus(it, grant).tone === "good",
  ).length;
  return row({
    key: grant.id,
    status: grantStatus(grant),
    href: at`#/grants/${grant.id}`,
    title: grant.holder,
    detail: [
      describeScope(grant),
      standing > 0 && badge({ label: counted(standing, "standing approval"), tone: "wait" }),
    ],
    aside: [budget(grant), grant.live && grant.expiresAt && h("span", "Expires ", when(grant.expiresAt))],
  });
}

/** @param {Grant} grant @returns {Status} */
function grantStatus({ live, reason }) {
  if (live) return { label: "Live", tone: "good" };
  if (reason?.code === "GRANT_REVOKED") return { label: "Revoked", tone: "bad" };
  return { label: reason?.code === "GRANT_EXPIRED" ? "Expired" : "Ended", tone: "plain" };
}

/** @param {Visit} visit @returns {Promise<View>} */
export async function grant(visit) {
  /** @type {Grant} */
  const it = await get(at`grants/${visit.id}`);
  const revoke = () =>
    ask({
      title: `Revoke this grant of ${it.holder}`,
      text: "It ends for good, with every grant that was delegated from it. What is already claimed runs on.",
      fields: describeScope(it),
      verb: "Revoke",
      isGrave: true,
      async action() {
        /** @type {{inFlight: string[]}} */
        const { inFlight } = await post(at`grants/${it.id}/revoke`);
        return `Revoked. ${stillRunning(inFlight)}`;
      },
    });
  const terms = facts([
    ["Allows", describeScope(it)],
    ["Enrollments", it.enrollments.join(", ")],
    [
      "Issued",
      [when(it.issuedAt), it.issuer ? ` by ${it.issuer}` : ` by the configuration, as ${it.standing}`],
    ],
    ["Expires", it.expiresAt ? when(it.expiresAt) : "Never"],
    ["Delegated from", it.parent && idLink("grants", it.parent)],
    ["May delegate", it.delegable ? "Yes" : "No"],
    ["Mandate", it.bond?.mandate && idLink("mandates", it.bond.mandate)],
    ["Revoked", it.revocation && [when(it.revocation.at), it.revocation.by && ` by ${it.revocation.by}`]],
  ]);
  const approvals = it.standingApprovals ?? [];
  const standing =
    approvals.length > 0
      ? h(
          "ul.rows",
          approvals.map((approval) => standingRow(approval, it)),
        )
      : h("p.padded.soft", "None. An approver can give one from a review.");
  const use = facts([
    ["In flight", it.usage.inFlight],
    ["Unknown", it.usage.unknown],
  ]);
  const above = [h("a", { href: "#/grants" }, "Grants"), " / ", h("code", it.id)];
  const theirs = h("a", { href: at`#/operations?actor=${it.holder}` }, "This holder's operations");
  const content = [
    heading(
      [h("span", it.holder), badge(grantStatus(it))],
      theirs,
      it.live && button("Revoke…", revoke, "danger"),
      above,
    ),
    it.reason && callout("plain", "It carries no authority", h("p", sentence(it.reason.message))),
    columns(card("Terms", terms), card("Budget", [h("div.padded", budget(it)), use])),
    card("Standing approvals", standing),
  ];
  return { title: `Grant of ${it.holder}`, content };
}

/** @param {StandingApproval} approval @param {Grant} grant @returns {Status} */
function standingStatus({ revocation, used, times, expiresAt }, grant) {
  if (revocation) return { label: "Revoked", tone: "bad" };
  if (used >= times) return { label: "Used up", tone: "plain" };
  return grant.live && Date.parse(expiresAt) > Date.now()
    ? { label: "Stands", tone: "good" }
    : { label: "Ended", tone: "plain" };
}

/** @param {StandingApproval} approval @param {Grant} grant */
function standingRow(approval, grant) {
  const { id, approver, operation, target, allow, used, times, expiresAt, reviewed } = approval;
  const status = standingStatus(approval, grant);
  const revoke = () =>
    ask({
      title: `Revoke this standing approval by ${approver}`,
      text: "Later operations will wait for a person again. The grant stays as it is.",
      verb: "Revoke",
      isGrave: true,
      action: () =>
        post(at`grants/${grant.id}/standing-approvals/${id}/revoke`).then(
          () => "The standing approval is revoked.",
        ),
    });
  return row({
    key: id,
    status,
    title: [`By ${approver}, on `, idLink("operations", reviewed)],
    detail: [
      describeScope({ operations: [operation], target, allow }),
      h("span", "Any other input as in that operation"),
    ],
    aside: [
      h("div.meters", meter("uses", used, times)),
      status.tone === "good" &&
        h("div.actions", h("span", "Ends ", when(expiresAt)), button("Revoke approval…", revoke, "danger")),
    ],
  });
}
