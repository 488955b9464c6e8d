// The page for someone with no session.

import { request } from "../api.js";
import { leaveForProvider, signIn } from "../session.js";
import { field } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { explain } from "../ui/format.js";
import { brand, button } from "../ui/parts.js";

/** @param {string | undefined} complaint @param {() => void} onSignedIn */
export async function signInPage(complaint, onSignedIn) {
  /** @type {{tenants: string[]}} */
  const { tenants } = await request("GET", "console/providers").catch(() => ({ tenants: [] }));
  const alert = h("div", { role: "alert" }, complaint && h("p.callout.bad", complaint));
  /** @param {unknown} error */
  const complain = (error) => alert.replaceChildren(h("p.callout.bad", explain(error)));
  const token = /** @type {HTMLInputElement} */ (
    h("input", { type: "password", required: true, autocomplete: "current-password" })
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    signIn({ token: token.value }).then(onSignedIn, complain);
  };
  const providers = tenants.map((tenant) =>
    button(`Single sign-on for ${tenant}`, () => leaveForProvider(tenant).catch(complain), "primary"),
  );
  const submit = h(
    providers.length > 0 ? "button.button" : "button.button.primary",
    { type: "submit" },
    "Sign in",
  );
  return h(
    "main.entrance",
    brand(),
    h(
      "div.card.stack",
      h("div", h("h1", "Sign in"), h("p.soft", "Review what agents propose, and see what they did.")),
      alert,
      providers.length > 0 && [providers, h("p.divider", "or")],
      h(
        "form.stack",
        { onsubmit },
        field("Token", token, "Your own, from the server's configuration."),
        submit,
      ),
    ),
  );
}
