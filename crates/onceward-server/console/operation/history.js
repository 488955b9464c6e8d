// Where an operation stands, and how it got there.

import { h } from "../ui/dom.js";
import { clock, sentence, words } from "../ui/format.js";
import { card, disclosure, json } from "../ui/parts.js";
import { statusOf } from "../ui/status.js";

const DIMENSIONS = /** @type {const} */ (["lifecycle", "commit", "observation", "reservation", "integrity"]);

/** @type {Record<string, [string, Tone]>} */
const EVENTS = {
  planned: ["Target read and command planned", "plain"],
  claimed: ["Claimed for sending", "wait"],
  committed: ["Committed by the target", "good"],
  accepted: ["Taken by the target, which is still working", "wait"],
  already_satisfied: ["The target already had the value", "plain"],
  denied: ["Denied", "bad"],
  rejected: ["Not applied by the target", "bad"],
  unknown: ["Outcome unknown", "warn"],
  glass_broken: ["Glass broken", "warn"],
  review_changed: ["Review changed", "warn"],
  check_requested: ["Reconciliation requested", "plain"],
  traced: ["Joined its caller's trace", "plain"],
  vacated: ["Target freed", "plain"],
};

/** @param {Operation} operation */
export function dimensions(operation) {
  const cells = DIMENSIONS.map((name) => {
    const { label, tone } = statusOf(operation[name]);
    const isShadowed = name === "lifecycle" && operation.reason?.code === "SHADOWED";
    return h(`div.dimension.${isShadowed ? "shadow" : tone}`, h("dt", words(name)), h("dd", label));
  });
  return h("dl.dimensions", cells);
}

/** @param {Operation} operation */
export function timeline({ events, attempts, observations, result }) {
  const entries = events.map(({ sequence, at, kind, by, data }) => {
    const [label, tone] =
      data.code === "SHADOWED"
        ? ["Stopped by shadow mode", "shadow"]
        : (EVENTS[kind] ?? [words(kind), "plain"]);
    const sighting = kind === "observed" ? observations.find((seen) => seen.at === at) : undefined;
    return h(
      `li.${sighting ? statusOf(sighting.observation).tone : tone}`,
      { key: sequence },
      h(
        "div.spread",
        h(
          "p",
          label,
          by && [" by ", h("strong", by)],
          !!data.standing && ", through a standing approval",
          typeof data.code === "string" && [" ", h("code.soft", data.code)],
        ),
        h("time.soft", { datetime: at, title: at }, clock(at)),
      ),
      sighting && h("p.soft", `${words(sighting.observation)}: ${sentence(sighting.detail)}`),
    );
  });
  return card("Timeline", [
    h("ol.timeline", entries),
    attempts.map(
      ({ reply, history }, index) =>
        (reply || history) &&
        disclosure(`What the target said of attempt ${index + 1}`, json({ reply, history })),
    ),
    result != null && disclosure("The result, as the target gave it", json(result)),
  ]);
}
