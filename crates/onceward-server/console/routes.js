// Which page an address names. Notifications link to `#/operations/ID` and `#/mandates/ID`.

import { Problem } from "./api.js";
import { agent, agents } from "./pages/agents.js";
import { evidence } from "./pages/evidence.js";
import { freezes } from "./pages/freezes.js";
import { grant, grants } from "./pages/grants.js";
import { mandate, mandates } from "./pages/mandates.js";
import { operation } from "./pages/operation.js";
import { inbox, operations, unknown } from "./pages/queues.js";
import { trace } from "./pages/trace.js";
import { workspace } from "./pages/workspace.js";

/** Each has its section of the navigation. @type {[RegExp, string, (visit: Visit) => Promise<View>][]} */
const ROUTES = [
  [/^\/?$/, "", inbox],
  [/^\/unknown$/, "unknown", unknown],
  [/^\/operations$/, "operations", operations],
  [/^\/operations\/([\w-]+)$/, "operations", operation],
  [/^\/operations\/([\w-]+)\/evidence$/, "operations", evidence],
  [/^\/traces\/([\w-]+)$/, "operations", trace],
  [/^\/grants$/, "grants", grants],
  [/^\/grants\/([\w-]+)$/, "grants", grant],
  [/^\/agents$/, "agents", agents],
  [/^\/agents\/(\w[\w.-]*)$/, "agents", agent],
  [/^\/workspaces\/(\w[\w.-]*)$/, "agents", workspace],
  [/^\/mandates$/, "mandates", mandates],
  [/^\/mandates\/([\w-]+)$/, "mandates", mandate],
  [/^\/freezes$/, "freezes", freezes],
];

/** @param {string} hash @param {Me} me @returns {{section?: string, load: () => Promise<View>}} */
export function resolve(hash, me) {
  const [path = "", query] = hash.slice(1).split("?");
  for (const [pattern, section, page] of ROUTES) {
    const match = path.match(pattern);
    if (!match) continue;
    const visit = { me, id: match[1] ?? "", path: `#${path}`, query: new URLSearchParams(query) };
    return { section, load: () => page(visit) };
  }
  return { load: () => Promise.reject(new Problem(404, "NOT_FOUND", "the console has no such page")) };
}
