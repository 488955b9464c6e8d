// Says how an action ended.

import { refresh } from "../live.js";
import { h } from "./dom.js";
import { explain } from "./format.js";

const region = /** @type {HTMLElement} */ (document.getElementById("notices"));
const GOOD_NEWS_MS = 6000;

/** Anything but plain news stays until it is dismissed. @param {Tone} tone @param {Child} message */
export function notify(tone, message) {
  const dismiss = h("button", { type: "button", "aria-label": "Dismiss", onclick: clearNotice }, "×");
  const notice = h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, h("p", message), dismiss);
  region.replaceChildren(notice);
  if (tone === "plain") setTimeout(() => notice.remove(), GOOD_NEWS_MS);
}

export function clearNotice() {
  region.replaceChildren();
}

let isActing = false;

/** Makes a click handler of an action that gives its own news. A double click acts once.
 * @param {() => Promise<string>} action */
export function acting(action) {
  return async () => {
    if (isActing) return;
    isActing = true;
    await action().then(
      (news) => notify("plain", news),
      (error) => notify("bad", explain(error)),
    );
    await refresh();
    isActing = false;
  };
}
