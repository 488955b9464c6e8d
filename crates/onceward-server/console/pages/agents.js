// The registry: published agents, their versions, and the workspaces that install them.

import { at, list, post } from "../api.js";
import { ask, reasonField } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import {
  agentLegend,
  agentText,
  button,
  card,
  describeScope,
  empty,
  heading,
  paged,
  row,
  search,
  when,
} from "../ui/parts.js";
import { statusOf } from "../ui/status.js";

const CHANGES = {
  suspend: {
    verb: "Suspend",
    from: ["published"],
    text: "Nobody can install or call it until it is resumed, and what it proposed is denied at the claim.",
  },
  resume: { verb: "Resume", from: ["suspended"], text: "It can be installed and called again." },
  revoke: {
    verb: "Revoke",
    from: ["draft", "published", "suspended"],
    text: "Nobody can ever install or call this version again.",
  },
};

/** @param {Visit} visit @returns {Promise<View>} */
export async function agents(visit) {
  const { query, cursor, workspaces: workspaceCursor } = Object.fromEntries(visit.query);
  /** @type {[Page<Release>, Page<Workspace>]} */
  const [published, workspaces] = await Promise.all([
    list("agents", { query, cursor }),
    list("workspaces", { cursor: workspaceCursor }),
  ]);
  const noAgent = query
    ? empty("agents", "No agent matches", h("a", { href: visit.path }, "Clear the search"))
    : empty("agents", "No agent is published", [
        "Add an A2A agent with ",
        h("code", "onceward agent register"),
        ".",
      ]);
  const noWorkspace = empty("inbox", "No workspaces yet", [
    "Agents are installed in one. Make it with ",
    h("code", "onceward workspace create"),
    ".",
  ]);
  const content = [
    heading("Agents", "What is published, and where it is installed."),
    card("Workspaces", paged(visit, workspaces, workspaceRow, noWorkspace, "workspaces")),
    card(
      "Published",
      paged(visit, published, publishedRow, noAgent),
      search(visit, "query", "Search agents"),
    ),
  ];
  return { title: "Agents", content };
}

/** @param {Workspace} workspace */
function workspaceRow({ id, owner, members, installed }) {
  const names = Object.keys(installed);
  return row({
    key: id,
    href: at`#/workspaces/${id}`,
    title: id,
    detail: names.length > 0 ? `${counted(names.length, "agent")}: ${names.join(", ")}` : "Nothing installed",
    aside: [h("span", "Owner ", h("strong", owner)), h("span", counted(members.length, "member"))],
  });
}

/** @param {Release} release */
function publishedRow({ id, agentId, version, description, owner, permissions }) {
  return row({
    key: id,
    href: at`#/agents/${agentId}`,
    title: `${agentId}@${version}`,
    detail: description && agentText(description),
    aside: [
      h("span", "Owner ", h("strong", owner)),
      h("span", `Asks for ${counted(permissions.length, "permission")}`),
    ],
  });
}

/** @param {Visit} visit @returns {Promise<View>} */
export async function agent(visit) {
  /** @type {Page<Release>} */
  const page = await list(at`agents/${visit.id}/versions`, { cursor: visit.query.get("cursor") });
  const nothing = empty("agents", "No version to show", "Only its managers and overseers see a draft.");
  const content = [
    heading(
      visit.id,
      "A published version never changes. What runs behind its endpoint can.",
      undefined,
      h("a", { href: "#/agents" }, "Agents"),
    ),
    card(
      "Versions",
      paged(visit, page, (release) => versionRow(release, visit.me), nothing),
      agentLegend(),
    ),
  ];
  return { title: visit.id, content };
}

/** @param {Release} release @param {Me} me */
function versionRow(
  { id, agentId, version, status, description, owner, permissions, hosting, attestation, halt, registeredAt },
  me,
) {
  const changes = Object.entries(CHANGES).filter(([, { from }]) => from.includes(status));
  const buttons = changes.map(([change, { verb, text }]) => {
    const isGrave = change !== "resume";
    /** @param {Record<string, string>} answers */
    const action = ({ reason }) =>
      post(at`agents/${agentId}/versions/${version}/${change}`, { reason }).then(
        () => `${agentId}@${version} has changed status.`,
      );
    const question = () =>
      ask({ title: `${verb} ${agentId}@${version}`, text, fields: reasonField(), verb, isGrave, action });
    return button(`${verb}…`, question, isGrave ? "danger" : "ordinary");
  });
  return row({
    key: id,
    status: statusOf(status),
    title: version,
    detail: h(
      "div.stack.tight",
      description && h("p", agentText(description)),
      hosting && h("code", hosting.endpoint),
      permissions.map((permission) => h("div.scope", h("strong", permission.id), describeScope(permission))),
      attestation && h("p", `Attested by ${attestation.by}: ${attestation.reason}`),
      halt && h("p.lacking", `Stopped by ${halt.by}: ${halt.reason}`),
    ),
    aside: [
      h("span", h("strong", owner), " · ", when(registeredAt)),
      (me.roles.includes("admin") || me.name === owner) && h("div.actions", buttons),
    ],
  });
}
