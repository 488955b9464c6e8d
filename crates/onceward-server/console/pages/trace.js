// The calls, tasks and operations that one first call led to, as a tree against time.

import { at, get } from "../api.js";
import { h } from "../ui/dom.js";
import { counted, duration, words } from "../ui/format.js";
import { badge, card, heading, pager, varied, when } from "../ui/parts.js";
import { outcome, statusOf } from "../ui/status.js";

/** So that the briefest step can still be seen. */
const NARROWEST_PERCENT = 0.8;

/** @type {Record<string, {verb: string, page?: (id: string, name: string) => string}>} */
const KINDS = {
  operation: { verb: "proposed", page: (id) => at`#/operations/${id}` },
  invocation: { verb: "called", page: (_, name) => at`#/agents/${name.split("@")[0] ?? ""}` },
  task: { verb: "queued" },
  mandate: { verb: "issued", page: (id) => at`#/mandates/${id}` },
};

/** @param {Visit} visit @returns {Promise<View>} */
export async function trace(visit) {
  const cursor = visit.query.get("cursor");
  /** @type {Page<TraceItem>} */
  const { items, nextCursor } = await get(at`traces/${visit.id}`, { cursor });
  // A mandate may be weeks older than what happens under it.
  const timed = items.filter((item) => item.kind !== "mandate");
  const times = timed.flatMap((item) => [item.startedAt, item.endedAt ?? item.startedAt]).map(Date.parse);
  const start = Math.min(...times);
  // The scale ends with the last thing that happened, or an hour's review would flatten every call.
  const length = Math.max(1, Math.max(...times) - start);
  const ids = new Set(items.map((item) => item.id));
  const children = Map.groupBy(items, ({ parentId }) => (parentId && ids.has(parentId) ? parentId : ""));

  /** @param {string} parent @param {boolean[]} lines for each level above, whether it has more to come @returns {Child} */
  const branch = (parent, lines) =>
    (children.get(parent) ?? [])
      .toSorted((one, other) => Date.parse(one.startedAt) - Date.parse(other.startedAt))
      .map((item, index, all) => {
        const own = parent ? [...lines, index < all.length - 1] : [];
        return [step(item, own, start, length), branch(item.id, own)];
      });

  /** @param {string} kind */
  const count = (kind) => items.filter((item) => item.kind === kind).length;
  const summary = [
    count("invocation") > 0 && `${counted(count("invocation"), "call")} and `,
    counted(count("operation"), "operation"),
    timed[0] && [", begun by ", h("strong", timed[0].by), " ", when(timed[0].startedAt)],
  ];
  const scale =
    items.length > 0 &&
    h("div.scale", h("span", "0"), h("span", duration(length / 2)), h("span", duration(length)));
  const links = pager([
    !!cursor && ["First page", visit.path],
    !!nextCursor && ["Earlier operations", varied(visit, { cursor: nextCursor })],
  ]);
  const content = [
    heading("Trace", summary, undefined, h("code", visit.id)),
    card("Calls and operations", [h("ol.trace", branch("", [])), links], scale),
  ];
  return { title: "Trace", content };
}

/** @param {TraceItem} item @param {boolean[]} lines @param {number} start @param {number} length */
function step(
  { id, kind, name, by, status, commit, code, startedAt, endedAt, refusedCalls },
  lines,
  start,
  length,
) {
  const { verb, page } = KINDS[kind] ?? { verb: "made" };
  const state = kind === "operation" ? outcome({ lifecycle: status, commit }, code) : statusOf(status);
  const began = Date.parse(startedAt);
  const took = endedAt ? Date.parse(endedAt) - began : undefined;
  const x = Math.min(100 - NARROWEST_PERCENT, (100 * Math.max(0, began - start)) / length);
  const width = took === undefined ? 100 - x : Math.max(NARROWEST_PERCENT, (100 * took) / length);
  const guides = lines.map((goesOn, level) =>
    h(`span.guide${goesOn ? ".goes-on" : ""}${level === lines.length - 1 ? ".elbow" : ""}`),
  );
  return h(
    `li.step.${state.tone}`,
    { key: id, "aria-level": lines.length + 1 },
    h(
      "div.step-name",
      guides,
      h(
        "div",
        page ? h("a.row-title", { href: page(id, name) }, name) : h("span.row-title", name),
        h("p.soft", `${verb} by ${by}`, code && ` · ${words(code)}`),
        refusedCalls.map((call) =>
          h("p.lacking", "Refused a call to ", h("bdi", call.agentId), `: ${words(call.code)}`),
        ),
      ),
    ),
    h("div", badge(state)),
    h("span.took", took === undefined ? "open" : duration(took)),
    h(
      "svg.span",
      { "aria-hidden": "true" },
      h(took === undefined ? "rect.open" : "rect", { x: `${x}%`, width: `${width}%`, height: "100%", rx: 3 }),
    ),
  );
}
