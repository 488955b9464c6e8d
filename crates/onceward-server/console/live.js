// Runs one job again and again, while the tab can be seen.

const INTERVAL_MS = 2000;

/** @type {((isLatest: () => boolean) => Promise<void>) | undefined} */
let job;
let round = 0;
let timer = 0;

/** Replaces the job. A run that a later one has overtaken must draw nothing, and `isLatest` tells it so.
 * @param {typeof job} next */
export function keepRunning(next) {
  job = next;
  return refresh();
}

export async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  const isLatest = () => own === round;
  await job?.(isLatest);
  if (job && isLatest()) timer = setTimeout(() => document.hidden || refresh(), INTERVAL_MS);
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
