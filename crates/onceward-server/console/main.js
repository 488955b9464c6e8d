// Starts the console, and keeps the page that the address names up to date.

import { PROOF_KEY, Problem } from "./api.js";
import { keepRunning } from "./live.js";
import { signInPage } from "./pages/sign-in.js";
import { resolve } from "./routes.js";
import { isSignedOut, signInFromAddress, signOut, whoAmI } from "./session.js";
import { readOverview, shell } from "./shell.js";
import { closeDialogs } from "./ui/dialog.js";
import { h, patch } from "./ui/dom.js";
import { explain } from "./ui/format.js";
import { clearNotice, notify } from "./ui/notice.js";
import { empty } from "./ui/parts.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {Me | undefined} */
let me;

/** @param {string} [complaint] why the person is asked to sign in */
async function start(complaint) {
  leavePage();
  try {
    await signInFromAddress();
  } catch (error) {
    complaint = explain(error);
  }
  try {
    me = await whoAmI();
  } catch (error) {
    [me, complaint] = [undefined, explain(error)];
  }
  if (me) {
    open(me);
    if (complaint) notify("warn", complaint);
  } else {
    document.title = "Sign in · Onceward";
    app.replaceChildren(await signInPage(complaint, () => start()));
  }
}

function leavePage() {
  keepRunning(undefined);
  closeDialogs();
  clearNotice();
}

/** @param {Me} me */
function open(me) {
  leavePage();
  // The last page's buttons must not act under the next page's address.
  app.querySelector("main")?.setAttribute("inert", "");
  const { section, load } = resolve(location.hash, me);
  const key = location.hash;
  const leave = () =>
    signOut().then(
      () => start(),
      (error) => notify("bad", explain(error)),
    );
  /** @type {View | undefined} */
  let view;
  /** @type {Awaited<ReturnType<typeof readOverview>> | undefined} */
  let overview;
  let isDrawn = false;

  keepRunning(async (isLatest) => {
    const [page, around] = await Promise.allSettled([load(), readOverview()]);
    if (!isLatest()) return;
    const error = page.status === "rejected" ? page.reason : undefined;
    if (isSignedOut(error)) return start("Your session has ended. Sign in again.");
    if (around.status === "fulfilled") overview = around.value;
    const isStale = Boolean(error && view);
    view = page.status === "fulfilled" ? page.value : view;
    const { title, content } = view ?? failure(error);
    const main = h("main", { key, tabindex: -1 }, !isStale && content);
    const trouble = isStale ? explain(error) : undefined;
    patch(app, shell({ me, section, overview, trouble, leave }, main), isStale ? "main" : undefined);
    document.title = `${title} · Onceward`;
    if (!isDrawn) {
      scrollTo(0, 0);
      app.querySelector("main")?.focus({ preventScroll: true });
    }
    isDrawn = true;
  });
}

/** @param {unknown} error @returns {View} */
function failure(error) {
  if (!(error instanceof Problem)) reportError(error);
  const isMissing = error instanceof Problem && error.status === 404;
  const title = isMissing ? "Not found" : "This page could not be loaded";
  const back = h("a.button", { href: "#/" }, "Go to the inbox");
  return { title, content: [h("h1", title), h("div.card", empty("unknown", explain(error), back))] };
}

addEventListener("hashchange", () => (me && !location.hash.startsWith("#/invitation/") ? open(me) : start()));
// Another tab has signed in or out, and this one must not go on showing the earlier person's name.
addEventListener("storage", ({ key }) => (key === PROOF_KEY || key === null) && start());
start();
