// What surrounds every page: the navigation, who is signed in, and the freezes that stand.

import { get, list } from "./api.js";
import { describeExtent } from "./pages/freezes.js";
import { h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { brand, button } from "./ui/parts.js";

const COUNTED = 9;

/** @type {[section: string, label: string, icon: Parameters<typeof icon>[0]][]} */
const SECTIONS = [
  ["", "Inbox", "inbox"],
  ["unknown", "Unknown", "unknown"],
  ["operations", "Operations", "operations"],
  ["grants", "Grants", "grants"],
  ["agents", "Agents", "agents"],
  ["mandates", "Mandates", "mandates"],
  ["freezes", "Freezes", "freezes"],
];

export async function readOverview() {
  /** @param {string} lifecycle */
  const count = async (lifecycle) => {
    const { items, nextCursor } = await list("operations", { lifecycle, limit: COUNTED });
    return nextCursor ? `${COUNTED}+` : items.length;
  };
  /** @type {Promise<Page<Freeze>>} */
  const standing = get("freezes");
  const [waiting, unknown, freezes] = await Promise.all([
    count("AWAITING_APPROVAL"),
    count("UNKNOWN"),
    standing,
  ]);
  /** @type {Record<string, string | number>} */
  const counts = { "": waiting, unknown, freezes: freezes.items.length };
  return { counts, freezes: freezes.items };
}

/**
 * @param {object} around
 * @param {Me} around.me
 * @param {string | undefined} around.section
 * @param {Awaited<ReturnType<typeof readOverview>> | undefined} around.overview
 * @param {string | undefined} around.trouble why the page is no longer live
 * @param {() => void} around.leave
 * @param {Element} main
 */
export function shell({ me, section, overview, trouble, leave }, main) {
  const links = SECTIONS.map(([path, label, picture]) => {
    const count = overview?.counts[path];
    const link = { href: `#/${path}`, "aria-current": path === section && "page" };
    return h("a", link, icon(picture), label, !!count && h(`span.count.${path || "inbox"}`, count));
  });
  const [freeze, ...others] = overview?.freezes ?? [];
  return h(
    "div.shell",
    h(
      "button.skip",
      { type: "button", onclick: () => document.querySelector("main")?.focus() },
      "Skip to content",
    ),
    h(
      "header.side",
      h("a.home", { href: "#/" }, brand(), h("span.tenant", me.tenant)),
      h("nav", { "aria-label": "Sections" }, links),
      h(
        "div.me",
        h("div", h("strong", me.name), h("small", me.roles.join(", ") || "no role")),
        button("Sign out", leave),
      ),
    ),
    h(
      "div.content",
      h(
        "div.strips",
        { role: "status" },
        trouble && h("p.strip.warn", h("strong", "Not live. "), trouble, " This page may be out of date."),
        freeze &&
          h(
            "a.strip.wait",
            { href: "#/freezes" },
            icon("freezes"),
            h(
              "span",
              h("strong", "Frozen: "),
              describeExtent(freeze.scope),
              others.length > 0 && `, and ${others.length} more`,
            ),
          ),
      ),
      main,
    ),
  );
}
