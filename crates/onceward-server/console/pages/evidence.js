// An operation's signed bundle. The page shows it and hands it over; only `onceward verify` vouches for it.

import { at, get } from "../api.js";
import { h } from "../ui/dom.js";
import { counted, sentence } from "../ui/format.js";
import {
  badge,
  button,
  card,
  columns,
  command,
  disclosure,
  facts,
  heading,
  idLink,
  json,
  when,
} from "../ui/parts.js";
import { outcomeOf } from "../ui/status.js";

/** @typedef {{payload: string, signatures: {keyid: string}[]}} Envelope */
/** @typedef {{exportedAt: string, operation: Operation, events: unknown[], grants: unknown[], notEstablished: string[]}} Bundle */

/** Each export is signed afresh, so one is kept until the operation moves on.
 * @type {WeakMap<Visit, {envelope: Envelope, bundle: Bundle}>} */
const exported = new WeakMap();

/** @param {Visit} visit @returns {Promise<View>} */
export async function evidence(visit) {
  /** @type {Operation} */
  const { id, events } = await get(at`operations/${visit.id}`);
  const kept = exported.get(visit);
  const { envelope, bundle } = kept?.bundle.events.length === events.length ? kept : await fetchBundle(id);
  exported.set(visit, { envelope, bundle });

  const { operation } = bundle;
  const file = `evidence-${id}.json`;
  const approvals = operation.approvals.map(({ approver, standing }) =>
    h("p", approver, standing && [", by standing approval ", h("code", standing.id)]),
  );
  const says = facts([
    ["Operation", [operation.operation, " ", idLink("operations", id)]],
    ["Outcome", badge(outcomeOf(operation))],
    ["Proposed by", operation.actor],
    ["Approved by", approvals.length > 0 ? approvals : "Nobody"],
    ["Command hash", operation.commandHash && h("code", operation.commandHash)],
    [
      "Holds",
      [
        counted(bundle.events.length, "event"),
        counted(bundle.grants.length, "grant"),
        counted(operation.attempts.length, "attempt"),
      ].join(", "),
    ],
    ["Signing key", h("code", envelope.signatures.map((signature) => signature.keyid).join(", "))],
    ["Exported", when(bundle.exportedAt)],
  ]);
  const verify = [
    h("p", "This page does not check the signature. Do that offline, with keys that you keep yourself:"),
    command("onceward keys > keys.json"),
    command(`onceward verify ${file} --keys keys.json`),
  ];
  const limits = h(
    "ul.timeline",
    bundle.notEstablished.map((text) => h("li", sentence(text))),
  );
  const above = [
    h("a", { href: "#/operations" }, "Operations"),
    " / ",
    h("a", { href: at`#/operations/${id}` }, h("code", id)),
  ];
  const content = [
    heading(
      "Evidence",
      "The signed record of this operation as it now stands.",
      button("Download", () => save(file, envelope), "primary"),
      above,
    ),
    columns(
      [
        card("What it says", [says, disclosure("The whole payload", json(bundle))]),
        card("What it does not establish", limits),
      ],
      card("Verify it", h("div.padded.stack.tight", verify)),
    ),
  ];
  return { title: "Evidence", content };
}

/** @param {string} id @returns {Promise<{envelope: Envelope, bundle: Bundle}>} */
async function fetchBundle(id) {
  /** @type {Envelope} */
  const envelope = await get(at`operations/${id}/evidence`);
  const bytes = Uint8Array.from(atob(envelope.payload), (character) => character.charCodeAt(0));
  return { envelope, bundle: JSON.parse(new TextDecoder().decode(bytes)) };
}

/** @param {string} name @param {Envelope} envelope */
function save(name, envelope) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(envelope)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
