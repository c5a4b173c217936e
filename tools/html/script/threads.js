// How long each thread ran and waited, and in what. The figures are of whole threads,
// whatever is filtered out.

import { go } from "script/address.js";
import { textColumn } from "script/columns.js";
import { data, isComparison } from "script/data.js";
import { count, duration, percent } from "script/format.js";
import { clocksOf, lives } from "script/history.js";
import { showLocks } from "script/locks.js";
import { Table } from "script/tables.js";

const threadTable = new Table("threads");

/** @typedef {import("script/tables.js").Column} Column */
/** @type {(title: string, values: number[], text: (at: number) => string) => Column} */
const figures = (title, values, text) => ({ title, value: (at) => values[at], text });

/**
 * @param {import("script/data.js").Series} series
 * @param {import("script/history.js").Span} span
 */
function narrowed(series, span) {
  const own = lives.filter((life) => life.series === series);
  const [[cpuNs], [runnableNs], [blockedNs]] = clocksOf(own, span);
  return {
    ...series,
    waitedIn: "",
    cpuNs,
    runnableNs,
    blockedNs,
    wallNs: cpuNs + runnableNs + blockedNs,
  };
}

/** @param {import("script/scene.js").Scene} scene */
export function showThreads({ threads, span }) {
  const { sides } = data;
  const series = data.series.map((one) => (span ? narrowed(one, span) : one));
  const perRun = (/** @type {"wallNs" | "cpuNs" | "count" | "runnableNs" | "blockedNs"} */ field) =>
    series.map((one) => one[field] / (sides[Number(one.isNew)]?.runs ?? 1));
  const [inCalls, running, counts] = [perRun("wallNs"), perRun("cpuNs"), perRun("count")];
  const [runnable, blocked] = [perRun("runnableNs"), perRun("blockedNs")];
  // A thread's CPU time includes what it did outside its calls, so the difference is an estimate.
  const waiting = series.map(({ hasAbsence }, at) =>
    hasAbsence ? runnable[at] + blocked[at] : Math.max(inCalls[at] - running[at], 0),
  );
  const wall = series.map(({ hasAbsence }, at) =>
    hasAbsence ? running[at] + waiting[at] : inCalls[at],
  );
  const absence = (/** @type {string} */ title, /** @type {number[]} */ values) =>
    figures(title, values, (at) => (series[at].hasAbsence ? duration(values[at]) : "–"));
  const offCore = series.some((one) => one.hasAbsence)
    ? [absence("Runnable", runnable), absence("Blocked", blocked)]
    : [];
  /** @type {(text: (at: number) => string) => (at: number) => string} */
  const ifKnown = (text) => (at) => (series[at].hasCpu ? text(at) : "–");
  const waited = (/** @type {number} */ at) =>
    `${series[at].hasAbsence ? "" : "~"}${duration(waiting[at])} (${percent(waiting[at], wall[at])})`;
  const side = (/** @type {number} */ at) => (series[at].isNew ? ", new" : ", base");
  const places = series.some((one) => one.waitedIn)
    ? [textColumn("Waited most in", "note", (at) => series[at].waitedIn ?? "")]
    : [];
  threadTable.show({
    columns: [
      textColumn("Thread", "name", (at) => series[at].title + (isComparison ? side(at) : "")),
      ...(counts.some((n) => n > 1) ? [figures("Threads", counts, (at) => count(counts[at]))] : []),
      figures("Total", wall, (at) => duration(wall[at])),
      figures(
        "Running",
        running,
        ifKnown((at) => duration(running[at])),
      ),
      ...offCore,
      figures("Waiting", waiting, ifKnown(waited)),
      ...places,
    ],
    lines: [...series.keys()],
    sortedBy: isComparison ? 0 : -2 - offCore.length - places.length,
    chosen: series.findIndex(({ title, isNew }) => isNew && title === threads.id),
    onChoose: (at) => go({ thread: series[at].title, match: "" }),
  });
  showLocks(span);
}
