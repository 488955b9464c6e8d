// A value before and after, line by line.

import { h } from "../ui/dom.js";

/** Beyond this many pairs of lines, all the old ones are shown and then all the new. */
const MAX_COMPARISONS = 250_000;
const SIGNS = { same: " ", removed: "−", added: "+" };

/** @typedef {{kind: keyof typeof SIGNS, text: string}} Line */

/** @param {unknown} before null if the operation replaces nothing @param {unknown} after
 * @param {boolean} isRehearsed it is drawn in grey, since nothing changed */
export function diff(before, after, isRehearsed) {
  const lines = compare(before === null ? [] : linesOf(before), linesOf(after));
  const drawn = lines.map(({ kind, text }, index) => {
    const first = kind === "removed" ? index : index - 1;
    const [above, removed, added, below] = [-1, 0, 1, 2].map((step) => lines[first + step]?.kind ?? "same");
    // In a longer run, nothing says which old line became which new one.
    const isPaired = above === "same" && removed === "removed" && added === "added" && below === "same";
    const other = lines[kind === "removed" ? index + 1 : first];
    const tag = { same: "span", removed: "del", added: "ins" }[kind];
    const shown = isPaired ? emphasize(text, other.text) : text;
    return h(`div.${kind}`, h("span.sign", SIGNS[kind]), h(tag, kind === "added" ? h("bdi", shown) : shown));
  });
  return h(isRehearsed ? "div.diff.rehearsed" : "div.diff", drawn);
}

/** As JSON, so that `"1"` and `1` differ; but text of several lines as those lines. @param {unknown} value */
function linesOf(value) {
  const isText = typeof value === "string" && value.includes("\n");
  return (isText ? value : (JSON.stringify(value, null, 2) ?? "null")).split("\n");
}

/** Keeps a longest common subsequence. @param {string[]} old @param {string[]} fresh @returns {Line[]} */
function compare(old, fresh) {
  const width = fresh.length + 1;
  const isSmall = old.length * fresh.length <= MAX_COMPARISONS;
  const table = new Uint32Array(isSmall ? (old.length + 1) * width : 0);
  const common = (/** @type {number} */ i, /** @type {number} */ j) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; isSmall && i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      const skipping = Math.max(common(i + 1, j), common(i, j + 1));
      table[i * width + j] = old[i] === fresh[j] ? common(i + 1, j + 1) + 1 : skipping;
    }
  }
  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < fresh.length; ) {
    if (old[i] === fresh[j]) {
      lines.push({ kind: "same", text: old[i++] });
      j++;
    } else if (i < old.length && (j === fresh.length || common(i + 1, j) >= common(i, j + 1))) {
      lines.push({ kind: "removed", text: old[i++] });
    } else {
      lines.push({ kind: "added", text: fresh[j++] });
    }
  }
  return lines;
}

/** Sets off what lies between the start and the end that two lines share. @param {string} text @param {string} other */
function emphasize(text, other) {
  const [own, theirs] = [[...text], [...other]];
  const shortest = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shortest && own[start] === theirs[start]) start++;
  while (start + end < shortest && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const stop = own.length - end;
  return [own.slice(0, start).join(""), h("b", own.slice(start, stop).join("")), own.slice(stop).join("")];
}
