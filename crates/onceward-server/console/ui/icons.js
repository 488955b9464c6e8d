// Line drawings on a grid of 16.

import { h } from "./dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  inbox: "M2 9l1.8-5.5h8.4L14 9v4H2ZM2 9h3.5l1 1.7h3l1-1.7H14",
  unknown: `${RING}M6.2 6.3a1.85 1.85 0 1 1 2.7 1.7c-.6.3-.9.6-.9 1.2M8 11.4v.1`,
  operations: "M1.5 8h3l2-5 3 10 2-5h3",
  grants: "M5.2 8a2.9 2.9 0 1 0 0 5.8 2.9 2.9 0 0 0 0-5.8ZM7.3 8.8 13.5 2.5M11 5l2 2",
  agents: "M3 5.5h10V13H3ZM8 5.5v-3M6 8.5v1.3M10 8.5v1.3M1 8.5v2M15 8.5v2",
  mandates: "M1.5 8Q4 3.5 8 3.5T14.5 8Q12 12.5 8 12.5T1.5 8ZM8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4Z",
  freezes: "M8 1.5v13M2.4 4.75l11.2 6.5M2.4 11.25l11.2-6.5M6.2 2.5 8 4l1.8-1.5M6.2 13.5 8 12l1.8 1.5",
  done: `${RING}M5.3 8.2l1.9 1.9 3.5-4`,
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
}
