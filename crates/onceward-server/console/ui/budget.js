// Bars for what a grant has left.

import { h } from "./dom.js";
import { number } from "./format.js";

/** @param {string} name @param {number} used @param {number} limit @param {number} [asked] what one more operation would take */
export function meter(name, used, limit, asked = 0) {
  const share = (/** @type {number} */ amount) => (limit > 0 ? Math.min(100, (100 * amount) / limit) : 100);
  const left = Math.max(0, limit - used);
  const tone = left === 0 || asked > left ? "bad" : share(used + asked) >= 80 ? "warn" : "wait";
  return h(
    `div.meter.${tone}`,
    h("div", h("span", name), h("span", h("strong", number(left)), ` of ${number(limit)} left`)),
    h(
      "svg",
      { "aria-hidden": "true" },
      h("rect.asked", { width: `${share(used + asked)}%`, height: "100%" }),
      h("rect.used", { width: `${share(used)}%`, height: "100%" }),
    ),
    asked > 0 && h("small", `This takes ${number(asked)}`),
  );
}

/** @param {Grant} grant @param {Amounts} [asked] the spending of an operation that is yet to be charged */
export function budget({ limits, usage }, asked) {
  const per = limits.per ? ` per ${limits.per}` : "";
  const meters = [
    limits.commits != null && meter(`commits${per}`, usage.commits, limits.commits, asked ? 1 : 0),
    ...Object.entries(limits.spend ?? {}).map(([unit, limit]) =>
      meter(unit + per, usage.spend[unit] ?? 0, limit, asked?.[unit]),
    ),
    limits.concurrent != null && meter("at once", usage.inFlight + usage.unknown, limits.concurrent),
  ];
  return h("div.meters", meters.some(Boolean) ? meters : h("span.soft", "No limit"));
}
