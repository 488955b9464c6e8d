// Signing in and out. The cookie is the browser's to keep; the proof is ours.

import { get, PROOF_KEY, Problem, request } from "./api.js";

const DESTINATION_KEY = "onceward-destination";

/** @param {object} means */
export async function signIn(means) {
  /** @type {{proof: string}} */
  const { proof } = await request("POST", "console/session", means);
  localStorage.setItem(PROOF_KEY, proof);
}

export async function signOut() {
  await request("DELETE", "console/session").catch(unlessSignedOut);
  localStorage.removeItem(PROOF_KEY);
}

/** @returns {Promise<Me | undefined>} */
export async function whoAmI() {
  return localStorage.getItem(PROOF_KEY) ? get("me").catch(unlessSignedOut) : undefined;
}

/** @param {string} tenant */
export async function leaveForProvider(tenant) {
  /** @type {{url: string}} */
  const { url } = await request("POST", "console/oidc", { tenant });
  sessionStorage.setItem(DESTINATION_KEY, location.hash);
  location.assign(url);
}

/** Spends an invitation or a provider's answer that is in the address, after taking it out of the history. */
export async function signInFromAddress() {
  const invitation = location.hash.match(/^#\/invitation\/(.*)$/)?.[1];
  const { code, state, iss, error } = Object.fromEntries(new URLSearchParams(location.search));
  if (invitation !== undefined) {
    history.replaceState(null, "", `${location.pathname}#/`);
    await signIn({ invitation });
  } else if (code || error) {
    history.replaceState(null, "", location.pathname + (sessionStorage.getItem(DESTINATION_KEY) ?? ""));
    sessionStorage.removeItem(DESTINATION_KEY);
    // Anyone can write this address, so only what looks like one of OAuth's codes is repeated.
    const why = /^[a-z_]{1,40}$/.test(error ?? "") ? ` (${error})` : "";
    if (!code) throw new Error(`the identity provider did not sign you in${why}`);
    await signIn({ oidc: { code, state: state ?? "", iss } });
  }
}

/** @param {unknown} error */
export function isSignedOut(error) {
  return error instanceof Problem && error.status === 401;
}

/** @param {unknown} error */
function unlessSignedOut(error) {
  if (!isSignedOut(error)) throw error;
  return undefined;
}

/** Someone known by groups is `USERNAME (GROUP, GROUP)`, and is one person whatever the groups.
 * @param {string} one @param {string} other */
export function isSamePerson(one, other) {
  return one.split(" (")[0] === other.split(" (")[0];
}
