// The pieces that pages are made of.

import { at, withQuery } from "../api.js";
import { h } from "./dom.js";
import { describeConstraint, relative, shortId } from "./format.js";
import { icon } from "./icons.js";

export function brand() {
  return h("span.brand", h("img", { src: "console/icon.svg", alt: "", width: 22, height: 22 }), "Onceward");
}

/** @param {Child} title @param {Child} summary @param {Child} [actions] @param {Child} [above] */
export function heading(title, summary, actions, above) {
  return h(
    "header.heading",
    h("div", above && h("p.above", above), h("h1", title), h("div.summary", summary)),
    h("div.actions", actions),
  );
}

/** @param {string} title @param {Child} body @param {Child} [aside] */
export function card(title, body, aside) {
  return h("section.card", { key: title, "aria-label": title }, h("header", h("h2", title), aside), body);
}

/** The second column comes after the first on a narrow screen. @param {Child} wide @param {Child} narrow */
export function columns(wide, narrow) {
  return h("div.columns", h("div.stack", wide), h("div.stack", narrow));
}

/** @param {Tone} tone @param {string} title @param {Child} body */
export function callout(tone, title, body) {
  return h(`div.callout.${tone}`, { key: title }, h("strong", title), body);
}

/** Leaves out those with no value. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== false && value != null && value !== "");
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", { key: name }, h("dt", name), h("dd", value))),
  );
}

/** @param {Status} status */
export function badge({ label, tone }) {
  return h(`span.badge.${tone}`, label);
}

/** Keyed by its label, so that a live update never turns the focused button into another.
 * @param {string} label @param {() => unknown} onclick @param {"primary" | "danger" | "ordinary"} [kind] */
export function button(label, onclick, kind = "ordinary") {
  return h(`button.button.${kind}`, { type: "button", key: label, onclick }, label);
}

/** @param {string} time */
export function when(time) {
  return h("time", { datetime: time, title: new Date(time).toString() }, relative(time));
}

/** @param {"operations" | "grants" | "mandates"} kind @param {string} id */
export function idLink(kind, id) {
  return h("a.id", { href: at`#/${kind}/${id}`, title: id }, shortId(id));
}

/** Text that an agent chose, which a reader must not take for Onceward's. @param {Child} text */
export function agentText(text) {
  return h("bdi.agent-text", { title: "Written by an agent" }, text);
}

export function agentLegend() {
  return h("span.legend", h("span.agent-text", "Marked text"), " is an agent's, and unverified");
}

/** @param {unknown} value */
export function json(value) {
  const lines = (JSON.stringify(value, null, 2) ?? "null").split("\n");
  return h(
    "pre.code",
    { tabindex: 0 },
    lines.map((line) => h("span.line", line)),
  );
}

/** @param {string} text */
export function command(text) {
  return h("pre.code.command", text);
}

/** @param {string} summary @param {Child} body */
export function disclosure(summary, body) {
  return h("details", { key: summary }, h("summary", summary), body);
}

/** @param {Record<string, string | string[]>} target @param {(key: string) => boolean} [isAgents] */
export function targetChips(target, isAgents) {
  const chips = Object.entries(target).map(([key, values]) => {
    const text = [values].flat().join(", ");
    return h("span.chip", h("span.chip-key", key), " ", isAgents?.(key) ? agentText(text) : h("bdi", text));
  });
  return h("span.chips", chips);
}

/** @param {Scope} scope */
export function describeScope({ operations = [], calls = [], target = {}, allow = {} }) {
  return h(
    "div.scope",
    operations.length > 0 && h("code", operations.join(", ")),
    calls.length > 0 && h("span", "calls ", h("code", calls.join(", "))),
    Object.keys(target).length > 0 && targetChips(target),
    Object.entries(allow).map(([name, rule]) =>
      h("span.soft", h("code", name), " ", describeConstraint(rule)),
    ),
  );
}

/** @param {Parameters<typeof icon>[0]} picture @param {string} title @param {Child} advice */
export function empty(picture, title, advice) {
  return h("div.empty", icon(picture), h("strong", title), h("p", advice));
}

/** @param {{key: string, status?: Status, href?: string, title: Child, detail?: Child, aside?: Child}} parts */
export function row({ key, status, href, title, detail, aside }) {
  return h(
    "li.row",
    { key },
    status && h("div.row-status", badge(status)),
    h(
      "div.row-main",
      href ? h("a.row-title", { href }, title) : h("span.row-title", title),
      h("div.row-detail", detail),
    ),
    h("div.row-aside", aside),
  );
}

/**
 * One page of a list, with links to the first and the next.
 * @template T @param {Visit} visit @param {Page<T>} page @param {(item: T) => Child} draw @param {Child} whenEmpty
 * @param {string} [parameter] where the address keeps this list's cursor
 */
export function paged(visit, { items, nextCursor }, draw, whenEmpty, parameter = "cursor") {
  const isFirst = !visit.query.has(parameter);
  const nothing = isFirst && !nextCursor ? whenEmpty : h("p.padded.soft", "Nothing on this page.");
  return [
    items.length > 0 ? h("ul.rows", items.map(draw)) : nothing,
    pager([
      !isFirst && ["First page", varied(visit, { [parameter]: null })],
      !!nextCursor && ["Next page", varied(visit, { [parameter]: nextCursor })],
    ]),
  ];
}

/** @param {([label: string, href: string] | false)[]} links */
export function pager(links) {
  return (
    links.some(Boolean) &&
    h(
      "div.pager",
      links.map((link) => link && h("a.button", { href: link[1] }, link[0])),
    )
  );
}

/** This page's address with some parameters changed. @param {Visit} visit @param {Record<string, Maybe<string | number>>} changes */
export function varied(visit, changes) {
  return withQuery(visit.path, { ...Object.fromEntries(visit.query), ...changes });
}

/** @param {Visit} visit @param {string} name the parameter that it sets @param {string} label */
export function search(visit, name, label) {
  const input = h("input", {
    type: "search",
    value: visit.query.get(name),
    placeholder: label,
    "aria-label": label,
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = /** @type {Element} */ (event.target).querySelector("input")?.value.trim();
    location.hash = varied(visit, { [name]: typed, cursor: null });
  };
  return h("form.search", { onsubmit }, input);
}
