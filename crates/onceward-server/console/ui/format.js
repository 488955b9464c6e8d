// Values as short text.

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  return seconds < 60 ? `${seconds.toFixed(seconds < 10 ? 2 : 1)} s` : roughly(seconds);
}

/** @param {string} time */
export function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (seconds > -45 && seconds < 5) return "just now";
  return seconds > 0 ? `in ${roughly(seconds)}` : `${roughly(-seconds)} ago`;
}

/** @param {number} seconds */
function roughly(seconds) {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

/** In the reader's time zone, with the day unless that is today. @param {string} time */
export function clock(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? "" : `${date.toLocaleDateString("en", { month: "short", day: "numeric" })} `;
  return day + date.toTimeString().slice(0, 8);
}

/** @param {number} amount */
export function number(amount) {
  return amount.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The end of a UUIDv7, since its start is only the time. @param {string} id */
export function shortId(id) {
  return id.slice(-8);
}

/** @param {string} name such as `timed_out` */
export function words(name) {
  return capitalized(name.toLowerCase().replaceAll("_", " "));
}

/** @param {string} text */
export function sentence(text) {
  // A message may begin with a name, whose case matters.
  const opening =
    /^(the|this|that|it|its|a|an|no|nobody|only|you|your|there|anything|mandate|commit)\b(?![-@.])/.test(
      text,
    );
  return (opening ? capitalized(text) : text) + (/[.!?]$/.test(text) ? "" : ".");
}

/** @param {string} text */
function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {unknown} error */
export function explain(error) {
  return sentence(error instanceof Error ? error.message : String(error));
}

/** @param {Constraint} constraint */
export function describeConstraint({ like, min, max, oneOf, pathUnder }) {
  const parts = [
    like != null && `like ${like}`,
    min != null && `at least ${number(min)}`,
    max != null && `at most ${number(max)}`,
    oneOf != null && `one of ${oneOf.map((value) => JSON.stringify(value)).join(", ")}`,
    pathUnder != null && `under ${pathUnder}`,
  ];
  return parts.filter(Boolean).join(", ") || "any value";
}
