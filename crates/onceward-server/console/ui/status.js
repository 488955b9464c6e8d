// One label and colour for a state. Green is kept for what has happened and is well.

import { words } from "./format.js";

/** @type {Record<string, Tone>} */
const TONES = {
  ...tones("good", "committed converged matched succeeded completed active published enabled"),
  ...tones("bad", "DENIED rejected degraded mismatch failed killed revoked"),
  ...tones("warn", "UNKNOWN unknown unobserved timed_out interrupted escalated suspended disabled"),
  ...tones("wait", "PROPOSED AWAITING_APPROVAL REVALIDATING ADMITTED DISPATCH_RECORDED PENDING"),
  ...tones("wait", "pending reserved running paused queued leased"),
};

/** @param {Tone} tone @param {string} states */
function tones(tone, states) {
  return Object.fromEntries(states.split(" ").map((state) => [state, tone]));
}

/** @param {string} state @returns {Status} */
export function statusOf(state) {
  return { label: words(state), tone: TONES[state] ?? "plain" };
}

/**
 * @param {{lifecycle: string, commit?: Maybe<string>, observation?: string, integrity?: string}} state
 * @param {Maybe<string>} code @returns {Status}
 */
export function outcome({ lifecycle, commit, observation, integrity }, code) {
  if (code === "SHADOWED") return { label: "Shadow: not sent", tone: "shadow" };
  if (lifecycle === "AWAITING_APPROVAL") return { label: "Needs approval", tone: "wait" };
  if (lifecycle === "ADMITTED") return { label: "Awaits commit", tone: "wait" };
  if (lifecycle === "DISPATCH_RECORDED") return { label: "In flight", tone: "wait" };
  if (lifecycle !== "RESOLVED") return statusOf(lifecycle);
  if (commit === "not_dispatched") return { label: "Nothing to send", tone: "plain" };
  if (commit === "committed" && integrity === "mismatch")
    return { label: "Committed, altered", tone: "warn" };
  if (commit === "committed" && observation === "degraded")
    return { label: "Committed, degraded", tone: "warn" };
  return statusOf(commit ?? lifecycle);
}

/** @param {Operation} operation */
export function outcomeOf(operation) {
  return outcome(operation, operation.reason?.code);
}
