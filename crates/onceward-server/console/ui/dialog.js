// Asks before an action. A dialog is outside the page, so no live update touches what is typed into it.

import { refresh } from "../live.js";
import { h } from "./dom.js";
import { explain } from "./format.js";
import { notify } from "./notice.js";
import { button } from "./parts.js";

/**
 * @param {object} question
 * @param {string} question.title
 * @param {Child} question.text
 * @param {Child} [question.fields]
 * @param {string} question.verb
 * @param {boolean} [question.isGrave]
 * @param {(answers: Record<string, string>) => Promise<string>} question.action gives the news
 */
export function ask({ title, text, fields, verb, isGrave, action }) {
  const dialog = document.createElement("dialog");
  const complaint = h("div", { role: "alert" });
  const submit = h(`button.button.${isGrave ? "grave" : "primary"}`, { type: "submit" }, verb);
  let isSending = false;

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    const answers = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
    try {
      const news = await action(Object.fromEntries(answers.map(([name, value]) => [name, String(value)])));
      dialog.close();
      notify("plain", news);
    } catch (error) {
      if (dialog.open) complaint.replaceChildren(h("p.callout.bad", explain(error)));
      else notify("bad", explain(error));
    }
    isSending = false;
    refresh();
  }

  const buttons = h(
    "div.actions.closing",
    button("Cancel", () => dialog.close()),
    submit,
  );
  dialog.append(
    h(
      "form",
      { onsubmit },
      h("h2", { id: "question" }, title),
      h("p.soft", text),
      fields,
      complaint,
      buttons,
    ),
  );
  dialog.setAttribute("aria-labelledby", "question");
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {Child} label @param {Element} control @param {string} [hint] */
export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function reasonField() {
  const reason = h("textarea", { name: "reason", required: true, maxlength: 1000, rows: 3 });
  return field("Reason", reason, "It stays in the ledger, with your name.");
}

/** @param {string} name @param {[value: string, label: string][]} options @param {import("./dom.js").Attributes} [more] */
export function select(name, options, more = {}) {
  return h(
    "select",
    { name, ...more },
    options.map(([value, label]) => h("option", { value }, label)),
  );
}

/** What a stop could not recall. @param {string[]} inFlight */
export function stillRunning(inFlight) {
  if (inFlight.length === 0) return "Nothing was in flight.";
  return `Already claimed, and not recalled: ${inFlight.join(", ")}.`;
}
