// How long each thread ran and waited, and for which locks. The figures are of whole threads,
// whatever is filtered out.

import { go, selecting } from "./address.js";
import { textColumn } from "./columns.js";
import { data, element, isComparison } from "./data.js";
import { count, duration, percent } from "./format.js";
import { clocksOf, lives } from "./history.js";
import { Table } from "./tables.js";

const threadTable = new Table("threads");
const lockTable = new Table("locks");

/** @typedef {import("./tables.js").Column} Column */
/** @type {(title: string, values: number[], text: (at: number) => string) => Column} */
const figures = (title, values, text) => ({ title, value: (at) => values[at], text });

function showLocks() {
  const { locks, functions } = data;
  element("locks-part").hidden = !locks.length;
  const nameOf = (/** @type {import("./data.js").CallingLine | undefined} */ call) =>
    call ? `${functions[call.function].name}, ${call.location}` : "(not seen)";
  const [waits, times] = [locks.map((one) => one.waits), locks.map((one) => one.ns)];
  lockTable.show({
    columns: [
      textColumn("Waited in", "name", (at) => nameOf(locks[at].waiter)),
      textColumn("For", "remark", (at) => locks[at].kind),
      textColumn("Held or woken by", "name", (at) => nameOf(locks[at].holder)),
      figures("Waits", waits, (at) => count(waits[at])),
      figures("Time", times, (at) => duration(times[at])),
    ],
    lines: [...locks.keys()],
    sortedBy: -1,
    onChoose(at) {
      const { waiter } = locks[at];
      if (waiter) go({ ...selecting(waiter.function), view: "lines" });
    },
  });
}

/**
 * @param {import("./data.js").Series} series
 * @param {import("./history.js").Span} span
 */
function narrowed(series, span) {
  const own = lives.filter((life) => life.series === series);
  const [[cpuNs], [runnableNs], [blockedNs]] = clocksOf(own, span);
  return { ...series, cpuNs, runnableNs, blockedNs, wallNs: cpuNs + runnableNs + blockedNs };
}

/** @param {import("./scene.js").Scene} scene */
export function showThreads({ threads, span }) {
  const { sides } = data;
  const series = data.series.map((one) => (span ? narrowed(one, span) : one));
  const perRun = (/** @type {"wallNs" | "cpuNs" | "count" | "runnableNs" | "blockedNs"} */ field) =>
    series.map((one) => one[field] / (sides[Number(one.isNew)]?.runs ?? 1));
  const [wall, running, counts] = [perRun("wallNs"), perRun("cpuNs"), perRun("count")];
  // A thread's CPU time includes what it did outside its calls, so the difference is an estimate.
  const waiting = wall.map((ns, at) => Math.max(ns - running[at], 0));
  const absence = (/** @type {string} */ title, /** @type {number[]} */ values) =>
    figures(title, values, (at) => (series[at].hasAbsence ? duration(values[at]) : "–"));
  const offCore = series.some((one) => one.hasAbsence)
    ? [absence("Runnable", perRun("runnableNs")), absence("Blocked", perRun("blockedNs"))]
    : [];
  /** @type {(text: (at: number) => string) => (at: number) => string} */
  const ifKnown = (text) => (at) => (series[at].hasCpu ? text(at) : "–");
  const waited = (/** @type {number} */ at) =>
    `~${duration(waiting[at])} (${percent(waiting[at], wall[at])})`;
  const side = (/** @type {number} */ at) => (series[at].isNew ? ", new" : ", base");
  threadTable.show({
    columns: [
      textColumn("Thread", "name", (at) => series[at].title + (isComparison ? side(at) : "")),
      ...(counts.some((n) => n > 1) ? [figures("Threads", counts, (at) => count(counts[at]))] : []),
      figures("In calls", wall, (at) => duration(wall[at])),
      figures(
        "Running",
        running,
        ifKnown((at) => duration(running[at])),
      ),
      ...offCore,
      figures("Waiting", waiting, ifKnown(waited)),
    ],
    lines: [...series.keys()],
    sortedBy: isComparison ? 0 : -2 - offCore.length,
    chosen: series.findIndex(({ title, isNew }) => isNew && title === threads.id),
    onChoose: (at) => go({ thread: series[at].title, match: "" }),
  });
  showLocks();
}
