// Mandates: their terms, their feed, and the kill switch.

import { at, get, list, post, unlessHidden } from "../api.js";
import { budget, meter } from "../ui/budget.js";
import { ask, reasonField, stillRunning } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { clock, counted, sentence, words } from "../ui/format.js";
import { acting } from "../ui/notice.js";
import {
  agentLegend,
  agentText,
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
  pager,
  row,
  targetChips,
  varied,
  when,
} from "../ui/parts.js";
import { outcome, statusOf } from "../ui/status.js";

const FEED_PAGE = 30;

/** @param {Visit} visit @returns {Promise<View>} */
export async function mandates(visit) {
  /** @type {Page<Mandate>} */
  const page = await list("mandates", { cursor: visit.query.get("cursor") });
  const nothing = empty("mandates", "No mandates yet", [
    "Let an agent watch events and act, with ",
    h("code", "onceward mandate issue"),
    ".",
  ]);
  const content = [
    heading("Mandates", "Agents that act on their own, for as long as a person keeps renewing that."),
    card("Newest first", paged(visit, page, mandateRow, nothing)),
  ];
  return { title: "Mandates", content };
}

/** @param {Mandate} mandate */
function isLive({ status }) {
  return status === "active" || status === "escalated";
}

/** @param {Mandate} mandate */
export function mandateRow(mandate) {
  const { id, status, terms, issuer, lease } = mandate;
  return row({
    key: id,
    status: statusOf(status),
    href: at`#/mandates/${id}`,
    title: terms.agent,
    detail: h("span", "Watches ", h("code", terms.events.join(", "))),
    aside: [
      h("span", "Issued by ", h("strong", issuer)),
      isLive(mandate) && h("span", "Lapses ", when(lease.expiresAt)),
    ],
  });
}

/** @param {Visit} visit @returns {Promise<View>} */
export async function mandate(visit) {
  /** @type {Mandate} */
  const it = await get(at`mandates/${visit.id}`);
  const last = Math.min(Number(visit.query.get("until")) || Infinity, it.head.sequence);
  const after = Math.max(0, last - FEED_PAGE);
  /** @type {[Page<LedgerEvent>, Grant | undefined]} */
  const [feed, grant] = await Promise.all([
    get(at`mandates/${it.id}/feed`, { after }),
    get(at`grants/${it.grants.at(-1) ?? ""}`).catch(unlessHidden),
  ]);
  const entries = feed.items
    .filter((item) => item.sequence <= last)
    .reverse()
    .map(feedEntry);
  const links = pager([
    visit.query.has("until") && ["Newest", visit.path],
    after > 0 && ["Older", varied(visit, { until: after })],
  ]);
  const compute = Object.entries(it.terms.budget.compute).map(([unit, limit]) =>
    meter(`${unit}, by its own report`, it.computeUsed[unit] ?? 0, limit),
  );
  const summary = [
    "Issued by ",
    h("strong", it.issuer),
    isLive(it) && [". Lapses ", when(it.lease.expiresAt), " unless it is renewed"],
    ".",
  ];
  const above = [h("a", { href: "#/mandates" }, "Mandates"), " / ", h("code", it.id)];
  const content = [
    heading(
      [h("span", it.terms.agent), badge(statusOf(it.status))],
      summary,
      isLive(it) && controls(it),
      above,
    ),
    it.reason &&
      callout(statusOf(it.status).tone, words(it.reason.code), h("p", sentence(it.reason.message))),
    columns(card("Feed", [h("ol.timeline", entries), links], agentLegend()), [
      card(
        "Budget",
        h("div.padded.meters", grant && budget(grant), compute),
        grant && idLink("grants", grant.id),
      ),
      card("Terms", terms(it)),
    ]),
  ];
  return { title: `Mandate of ${it.terms.agent}`, content };
}

/** @param {Mandate} mandate */
function controls({ id, status, terms }) {
  const resume = () =>
    ask({
      title: `Resume the mandate of ${terms.agent}`,
      text: "The agent can act under it again.",
      fields: reasonField(),
      verb: "Resume",
      action: ({ reason }) => post(at`mandates/${id}/resume`, { reason }).then(() => "Resumed."),
    });
  const kill = () =>
    ask({
      title: `Kill the mandate of ${terms.agent}`,
      text: "It ends at once and for good, and all that waits under it is denied. What is already claimed runs on.",
      fields: reasonField(),
      verb: "Kill",
      isGrave: true,
      async action({ reason }) {
        /** @type {{inFlight: string[], otherGrants: string[]}} */
        const { inFlight, otherGrants } = await post(at`mandates/${id}/kill`, { reason });
        const others =
          otherGrants.length > 0
            ? ` ${terms.agent} still holds ${counted(otherGrants.length, "other grant")}.`
            : "";
        return `Killed. ${stillRunning(inFlight)}${others}`;
      },
    });
  return [
    status === "escalated" && button("Resume…", resume, "primary"),
    button(
      "Renew",
      acting(() => post(at`mandates/${id}/renew`).then(() => "Renewed.")),
    ),
    button("Kill…", kill, "danger"),
  ];
}

/** @param {Mandate} mandate */
function terms({ terms, endsAt, delivered }) {
  const { events, permitted, prohibited, rate, notifications, quiet, renewal, escalation } = terms;
  const periods = quiet.periods.map(({ days, from, to }) =>
    h("p", `${days?.join(", ") || "daily"} ${from}–${to}, ${quiet.timeZone}`),
  );
  return facts([
    ["Watches", [h("code", events.join(", ")), h("p.soft", `${counted(delivered, "event")} so far`)]],
    ["May", permitted.operations?.length ? describeScope(permitted) : "Only watch"],
    ["May not", prohibited.length > 0 && prohibited.map(describeScope)],
    ["Rate", `${counted(rate.count, "operation")} per ${rate.per}`],
    ["Notifies", `At most ${notifications.count} per ${notifications.per}`],
    ["Quiet", periods.length > 0 && periods],
    ["Escalates", `To ${escalation.to}${escalation.on.length > 0 ? `, on ${escalation.on.join(", ")}` : ""}`],
    ["Renewal", `Every ${renewal.every}`],
    ["Final end", when(endsAt)],
  ]);
}

/** @param {LedgerEvent} event */
function feedEntry({ sequence, at: time, kind, by, data, text }) {
  const stamp = h("time.soft", { datetime: time, title: time }, clock(time));
  if (kind === "operation") {
    const state = /** @type {Operation & {operationId: string, code: Maybe<string>}} */ (
      /** @type {unknown} */ (data)
    );
    const status = outcome(state, state.code);
    const link = h("a", { href: at`#/operations/${state.operationId}` }, state.operation);
    return h(
      `li.${status.tone}`,
      { key: sequence },
      h("div.spread", h("p", link, " ", badge(status)), stamp),
      targetChips(state.target),
    );
  }
  const label = kind === "event" ? ["Received ", h("code", String(data.type))] : words(kind);
  return h(
    `li.${statusOf(kind).tone}`,
    { key: sequence },
    h("div.spread", h("p", label, by && [" by ", h("strong", by)]), stamp),
    typeof data.reason === "string" && h("p.soft", sentence(data.reason)),
    text && h("p", agentText(text)),
  );
}
