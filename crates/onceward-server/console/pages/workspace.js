// A workspace: what is installed in it, and the calls that were made.

import { at, get, list, request } from "../api.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { duration } from "../ui/format.js";
import { button, card, empty, heading, paged, row, when } from "../ui/parts.js";
import { statusOf } from "../ui/status.js";

/** @param {Visit} visit @returns {Promise<View>} */
export async function workspace(visit) {
  const path = at`workspaces/${visit.id}`;
  /** @type {[Workspace, Page<Installation>, Page<Invocation>]} */
  const [{ id, owner, members }, installations, calls] = await Promise.all([
    get(path),
    list(`${path}/installations`, { cursor: visit.query.get("installations") }),
    list(`${path}/invocations`, { cursor: visit.query.get("cursor") }),
  ]);
  const noInstallation = empty("agents", "Nothing is installed", [
    "Add an agent with ",
    h("code", "onceward agent install"),
    ".",
  ]);
  const noCall = empty(
    "operations",
    "No calls yet",
    "Each call to an installed agent appears here, with its trace.",
  );
  const summary = [
    "A workspace, owned by ",
    h("strong", owner),
    members.length > 0 && `. Members: ${members.join(", ")}`,
    ".",
  ];
  const content = [
    heading(id, summary, undefined, h("a", { href: "#/agents" }, "Agents")),
    card(
      "Installations",
      paged(visit, installations, (it) => installationRow(it, path), noInstallation, "installations"),
    ),
    card("Calls", paged(visit, calls, callRow, noCall)),
  ];
  return { title: id, content };
}

/** @param {Installation} installation @param {string} workspacePath */
function installationRow({ id, agentId, version, status, grants, workers, installedAt }, workspacePath) {
  const isEnabled = status === "enabled";
  const [verb, next] = isEnabled ? ["Disable", "disabled"] : ["Enable", "enabled"];
  const toggle = () =>
    ask({
      title: `${verb} ${agentId}`,
      text: isEnabled
        ? "Calls to it are refused, and what it proposed is denied at the claim. Its budgets stay as they are."
        : "It can be called again, with the permissions that it had.",
      verb,
      isGrave: isEnabled,
      action: () =>
        request("PATCH", `v1/${workspacePath}${at`/installations/${id}`}`, { status: next }).then(
          () => `${agentId} is ${next}.`,
        ),
    });
  const accepted = Object.entries(grants).map(([name, grant]) =>
    h("a", { href: at`#/grants/${grant}` }, name),
  );
  return row({
    key: id,
    status: statusOf(status),
    href: at`#/agents/${agentId}`,
    title: `${agentId}@${version}`,
    detail: [
      accepted.length > 0 ? ["Permissions:", accepted] : "No permissions",
      !!workers?.length && h("span", `Queues tasks for ${workers.join(", ")}`),
    ],
    aside: h(
      "div.actions",
      h("span", "Installed ", when(installedAt)),
      status !== "uninstalled" && button(`${verb}…`, toggle, isEnabled ? "danger" : "ordinary"),
    ),
  });
}

/** @param {Invocation} invocation */
function callRow({ id, traceId, agentId, version, callers, status, startedAt, endedAt }) {
  return row({
    key: id,
    status: statusOf(status),
    href: at`#/traces/${traceId}`,
    title: `${agentId}@${version}`,
    detail: `Called by ${callers.join(" → ")}`,
    aside: [
      when(startedAt),
      endedAt && h("span", `Took ${duration(Date.parse(endedAt) - Date.parse(startedAt))}`),
    ],
  });
}
