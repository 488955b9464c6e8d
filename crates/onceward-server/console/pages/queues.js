// Lists of operations: the inbox, the UNKNOWN queue, and all of them.

import { at, list, unlessHidden } from "../api.js";
import { h } from "../ui/dom.js";
import { words } from "../ui/format.js";
import {
  agentLegend,
  agentText,
  card,
  empty,
  heading,
  paged,
  row,
  search,
  targetChips,
  varied,
  when,
} from "../ui/parts.js";
import { outcomeOf } from "../ui/status.js";
import { mandateRow } from "./mandates.js";

const PREVIEW_CHARACTERS = 72;
const FILTERS = [
  ["", "All"],
  ["AWAITING_APPROVAL", "Waiting"],
  ["RESOLVED", "Resolved"],
  ["DENIED", "Denied"],
  ["UNKNOWN", "Unknown"],
];

/** @param {Visit} visit @returns {Promise<View>} */
export async function inbox(visit) {
  /** @type {[Page<Operation>, Page<Operation>, Page<Mandate> | undefined]} */
  const [waiting, broken, escalated] = await Promise.all([
    list("operations", { lifecycle: "AWAITING_APPROVAL", cursor: visit.query.get("cursor") }),
    list("operations", { unacknowledged: "true", cursor: visit.query.get("glass") }),
    list("mandates", { status: "escalated", cursor: visit.query.get("mandates") }).catch(unlessHidden),
  ]);
  const nothing = empty(
    "done",
    "Nothing is waiting for approval",
    "When an agent proposes a change that needs a person, it appears here by itself.",
  );
  const content = [
    heading("Inbox", "What is waiting for a person."),
    card(
      "Awaiting approval",
      paged(visit, waiting, operationRow, nothing),
      waiting.items.length > 0 && agentLegend(),
    ),
    broken.items.length > 0 &&
      card("Break-glass to acknowledge", paged(visit, broken, operationRow, "", "glass")),
    !!escalated?.items.length &&
      card("Escalated mandates", paged(visit, escalated, mandateRow, "", "mandates")),
  ];
  return { title: "Inbox", content };
}

/** @param {Visit} visit @returns {Promise<View>} */
export async function unknown(visit) {
  /** @type {Page<Operation>} */
  const page = await list("operations", { lifecycle: "UNKNOWN", cursor: visit.query.get("cursor") });
  const nothing = empty(
    "done",
    "No outcome is in doubt",
    "An operation comes here when its reply is lost and the target's history does not settle it.",
  );
  const content = [
    heading(
      "Unknown",
      "These may or may not have applied. Only evidence settles them; a person can free their targets.",
    ),
    card("Outcome unknown", paged(visit, page, operationRow, nothing)),
  ];
  return { title: "Unknown", content };
}

/** @param {Visit} visit @returns {Promise<View>} */
export async function operations(visit) {
  const { lifecycle = "", actor, cursor } = Object.fromEntries(visit.query);
  /** @type {Page<Operation>} */
  const page = await list("operations", { lifecycle, actor, cursor });
  const tabs = FILTERS.map(([value, label]) =>
    h(
      "a",
      {
        href: varied(visit, { lifecycle: value, cursor: null }),
        "aria-current": value === lifecycle && "true",
      },
      label,
    ),
  );
  const nothing =
    lifecycle || actor
      ? empty("operations", "No operation matches", h("a", { href: visit.path }, "Clear the filters"))
      : empty("operations", "No operations yet", [
          "Every proposal is kept here, even a refused one. Make one with ",
          h("code", "onceward propose"),
          ".",
        ]);
  const content = [
    heading("Operations", "Every change that was proposed, newest first."),
    h(
      "section.card",
      h(
        "header",
        h("nav.tabs", { "aria-label": "Lifecycle" }, tabs),
        search(visit, "actor", "Filter by actor"),
      ),
      paged(visit, page, operationRow, nothing),
    ),
  ];
  return { title: "Operations", content };
}

/** @param {Operation} operation */
function operationRow(operation) {
  const { id, actor, target, input, createdAt } = operation;
  const preview = [
    ...Object.entries(input)
      .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
      .join(", "),
  ];
  const cut =
    preview.slice(0, PREVIEW_CHARACTERS).join("") + (preview.length > PREVIEW_CHARACTERS ? "…" : "");
  return row({
    key: id,
    status: outcomeOf(operation),
    href: at`#/operations/${id}`,
    title: operation.operation,
    detail: [targetChips(target), cut && !operation.fences && agentText(cut)],
    aside: [h("span", h("strong", actor), " · ", when(createdAt)), h("span", progress(operation))],
  });
}

/** @param {Operation} operation @returns {Child} */
function progress({
  lifecycle,
  approvals,
  review,
  expiresAt,
  reason,
  enrollment,
  vacated,
  breakGlass,
  staging,
}) {
  if (lifecycle === "AWAITING_APPROVAL") {
    return [
      `${approvals.length} of ${review.required} ${staging ? "signed" : "approved"}`,
      expiresAt && [" · expires ", when(expiresAt)],
    ];
  }
  if (lifecycle === "UNKNOWN") return `Owner ${enrollment?.owner} · target ${vacated ? "freed" : "held"}`;
  if (breakGlass) return "Break-glass";
  const approvers = approvals.map(({ approver, standing }) =>
    standing ? `${approver} (standing)` : approver,
  );
  return reason ? words(reason.code) : approvers.length > 0 && `Approved by ${approvers.join(", ")}`;
}
