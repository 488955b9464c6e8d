// Builds elements, and updates those on the page in place. Every string becomes text, never markup.

import { pieces } from "./visible.js";

const SVG_TAGS = ["svg", "path", "rect"];
const HANDLERS = /** @type {const} */ (["onclick", "onsubmit", "onchange"]);

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/** @param {string} selector a tag and its classes, as in `a.button` @param {(Attributes | Child)[]} parts */
export function h(selector, ...parts) {
  const [tag = "div", ...classes] = selector.split(".");
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const part of parts) {
    if (part && typeof part === "object" && !(part instanceof Node) && !Array.isArray(part)) {
      setAttributes(element, part);
    } else {
      append(element, part);
    }
  }
  return element;
}

/** @param {Element} element @param {Attributes} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null)
      element.setAttribute(name === "key" ? "data-key" : name, `${value}`);
  }
}

/** @param {Element} element @param {Child} child */
function append(element, child) {
  if (Array.isArray(child)) {
    for (const each of child) append(element, each);
  } else if (child instanceof Node) {
    element.append(child);
  } else if (child !== false && child != null) {
    for (const { text, isSpelled } of pieces(String(child))) {
      element.append(isSpelled ? h("mark.unseen", { title: "An invisible character" }, text) : text);
    }
  }
}

/**
 * Makes `wanted` the content of `parent`, keeping each element that is still wanted, and so its focus,
 * its selection and what was typed into it. An element with a `key` only ever becomes one with that key.
 * @param {Element} parent @param {Node} wanted @param {string} [spared] selects what is left as it is
 */
export function patch(parent, wanted, spared) {
  patchChildren(parent, [wanted], spared);
}

/** @param {Element} parent @param {Node[]} wanted @param {string} [spared] */
function patchChildren(parent, wanted, spared) {
  /** @type {Map<string, ChildNode[]>} */
  const present = Map.groupBy(parent.childNodes, identity);
  for (const nodes of present.values()) nodes.reverse();
  const pairs = wanted.map((node) => ({ node, old: present.get(identity(node))?.pop() }));
  for (const left of [...present.values()].flat()) left.remove();
  let place = parent.firstChild;
  for (const { node, old } of pairs) {
    if (old && old === place) place = old.nextSibling;
    else parent.insertBefore(old ?? node, place);
    if (old) update(old, node, spared);
  }
}

/** @param {Node} node */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.classList[0]} ${node.getAttribute("data-key")}`;
}

/** @param {Node} old @param {Node} wanted @param {string} [spared] */
function update(old, wanted, spared) {
  if (!(old instanceof Element && wanted instanceof Element)) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  if (spared && old.matches(spared)) return;
  for (const name of old.getAttributeNames()) {
    // Whether a disclosure is open is the reader's choice.
    if (name !== "open" && !wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLElement && wanted instanceof HTMLElement) {
    for (const name of HANDLERS) Object.assign(old, { [name]: wanted[name] });
  }
  patchChildren(old, [...wanted.childNodes], spared);
}
