// How long each thread ran and waited. The figures are of whole threads, whatever is filtered out.

import { go } from "./address.js";
import { textColumn } from "./columns.js";
import { data, isComparison } from "./data.js";
import { count, duration, percent } from "./format.js";
import { Table } from "./tables.js";

const threadTable = new Table("threads");

/** @param {import("./scene.js").Scene} scene */
export function showThreads({ threads }) {
  const { series, sides } = data;
  const perRun = (/** @type {"wallNs" | "cpuNs" | "count"} */ field) =>
    series.map((one) => one[field] / (sides[Number(one.isNew)]?.runs ?? 1));
  const [wall, running, counts] = [perRun("wallNs"), perRun("cpuNs"), perRun("count")];
  // A thread's CPU time includes what it did outside its calls, so the difference is an estimate.
  const waiting = wall.map((ns, at) => Math.max(ns - running[at], 0));
  /** @type {(title: string, values: number[], text: (at: number) => string) => Column} */
  const column = (title, values, text) => ({ title, value: (at) => values[at], text });
  /** @typedef {import("./tables.js").Column} Column */
  /** @type {(text: (at: number) => string) => (at: number) => string} */
  const ifKnown = (text) => (at) => (series[at].hasCpu ? text(at) : "–");
  const waited = (/** @type {number} */ at) =>
    `~${duration(waiting[at])} (${percent(waiting[at], wall[at])})`;
  const side = (/** @type {number} */ at) => (series[at].isNew ? ", new" : ", base");
  threadTable.show({
    columns: [
      textColumn("Thread", "name", (at) => series[at].title + (isComparison ? side(at) : "")),
      ...(counts.some((n) => n > 1) ? [column("Threads", counts, (at) => count(counts[at]))] : []),
      column("In calls", wall, (at) => duration(wall[at])),
      column(
        "Running",
        running,
        ifKnown((at) => duration(running[at])),
      ),
      column("Waiting", waiting, ifKnown(waited)),
    ],
    lines: [...series.keys()],
    sortedBy: isComparison ? 0 : -2,
    chosen: series.findIndex(({ title, isNew }) => isNew && title === threads.id),
    onChoose: (at) => go({ thread: series[at].title, match: "" }),
  });
}
