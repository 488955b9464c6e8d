// Requests to the node that served the page.

/** `publicUrl` may have a path, so nothing is addressed from the host's root. */
const ROOT = new URL("../", import.meta.url);
const PATIENCE_MS = 20_000;
const PAGE_SIZE = 25;
const STALE = "The review has changed since you were shown it, so your approval was not taken";

export const PROOF_KEY = `onceward-proof:${ROOT.pathname}`;

export class Problem extends Error {
  /** @param {number} status 0 if no reply came @param {string} code @param {string} detail */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** @template T @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<T>} */
export async function request(method, path, body) {
  const reply = await fetch(new URL(path, ROOT), {
    method,
    headers: {
      "content-type": "application/json",
      "x-onceward-proof": localStorage.getItem(PROOF_KEY) ?? "none",
    },
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => undefined);
  const answer = await reply?.json().catch(() => undefined);
  if (reply?.ok && answer !== undefined) return answer;
  if (reply && typeof answer?.detail === "string") {
    throw new Problem(reply.status, answer.code, answer.code === "APPROVAL_MISMATCH" ? STALE : answer.detail);
  }
  const doubt = method === "GET" ? "" : ", and may or may not have taken the request";
  throw new Problem(0, "NO_REPLY", `Onceward did not answer${doubt}`);
}

/** @template T @param {string} path @param {Record<string, Maybe<string | number>>} [query] @returns {Promise<T>} */
export function get(path, query = {}) {
  return request("GET", withQuery(`v1/${path}`, query));
}

/** @template T @param {string} path @param {Record<string, Maybe<string | number>>} [query] @returns {Promise<Page<T>>} */
export function list(path, query = {}) {
  return get(path, { limit: PAGE_SIZE, ...query });
}

/** @template T @param {string} path @param {unknown} [body] @returns {Promise<T>} */
export function post(path, body = {}) {
  return request("POST", `v1/${path}`, body);
}

/** For what a page can do without: a person may see an operation, and not every grant behind it.
 * @param {unknown} error */
export function unlessHidden(error) {
  if (error instanceof Problem && [403, 404].includes(error.status)) return undefined;
  throw error;
}

/** @param {string} path @param {Record<string, Maybe<string | number>>} query */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

/** A template tag that keeps each value within one segment of a path.
 * @param {TemplateStringsArray} parts @param {string[]} values */
export function at(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
