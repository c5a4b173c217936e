// All that the page knows of the selected function.

import { go, selecting } from "script/address.js";
import { figureColumn, readFunction, textColumn, titleOf } from "script/columns.js";
import { CALLS, data, element, isComparison, NO_FUNCTION } from "script/data.js";
import { countOf, duration } from "script/format.js";
import { neighboursOf, noEdge } from "script/neighbours.js";
import { Table } from "script/tables.js";
import { showingCall, slowestCalls, spellCall } from "script/tracks.js";

/** @typedef {import("script/scene.js").Scene} Scene */

const SLOWEST_LISTED = 5;

const callerTable = new Table("callers");
const calleeTable = new Table("callees");
const slowestTable = new Table("slowest");
const metricTable = new Table("metrics");

/**
 * @param {Table} table
 * @param {string} title
 * @param {Scene} scene
 * @param {"callers" | "callees"} towards
 */
function showEdges(table, title, scene, towards) {
  const { descriptor, metric, subject } = scene;
  const sides = scene.sides.map((sums) => neighboursOf(sums, metric, subject, towards));
  /** @type {(side: number, other: number) => import("script/neighbours.js").Edge} */
  const edge = (side, other) => sides[side].get(other) ?? noEdge;
  const name = (/** @type {number} */ other) =>
    other === NO_FUNCTION
      ? "(start of a thread)"
      : titleOf(scene, other) + (other === subject ? " (itself)" : "");
  const totals = figureColumn(
    "Total",
    () => descriptor,
    (side, other) => edge(side, other).total,
  );
  const calls = figureColumn(
    "Calls",
    () => data.metrics[CALLS],
    (side, other) => [edge(side, other).calls],
  );
  table.show({
    columns: [
      textColumn(title, "name", name),
      ...(metric === CALLS ? [] : [totals]),
      ...(scene.hasMetric(CALLS) ? [calls] : []),
    ],
    lines: [...new Set(sides.flatMap((edges) => [...edges.keys()]))],
    sortedBy: 1,
    onChoose: (other) => other !== NO_FUNCTION && go({ ...selecting(other), match: "" }),
  });
}

/** @param {Scene} scene */
function showSlowest({ subject, namedThreads, state }) {
  const { slowest, durations } = slowestCalls(subject, namedThreads, SLOWEST_LISTED);
  const percentile = (/** @type {number} */ rank) =>
    duration(durations[Math.ceil((durations.length * rank) / 100) - 1]);
  // Without the shortest calls, percentiles would be too high.
  element("spread").textContent =
    data.timeline?.isWhole && durations.length > 1
      ? `${countOf(durations.length, "traced call")}: median ${percentile(50)}, ` +
        `99th percentile ${percentile(99)}, maximum ${percentile(100)}`
      : "";
  const startOf = (/** @type {number} */ at) => slowest[at].track.starts[slowest[at].index];
  slowestTable.show({
    columns: [
      textColumn("Slowest calls", "name", (at) => slowest[at].track.title),
      { title: "At", value: startOf, text: (at) => duration(startOf(at)) },
      {
        title: "Took",
        value: (at) => slowest[at].ns,
        text: (at) =>
          (slowest[at].track.cuts[slowest[at].index] ? ">" : "") + duration(slowest[at].ns),
      },
    ],
    lines: [...slowest.keys()],
    sortedBy: 2,
    chosen: slowest.findIndex((call) => spellCall(call) === state.call),
    onChoose: (at) => go({ ...selecting(subject), ...showingCall(slowest[at]) }),
  });
}

/** @param {Scene} scene */
function showMetrics(scene) {
  const { sides, subject, metric } = scene;
  /** @type {(title: string, extent: import("script/sums.js").Extent) => import("script/tables.js").Column} */
  const figures = (title, extent) =>
    figureColumn(
      title,
      (which) => data.metrics[which],
      (side, which) => readFunction(sides[side], extent, which, subject),
    );
  const names = textColumn("Metric", "name", (which) => data.metrics[which].name);
  metricTable.show({
    columns: [{ ...names, value: Number }, figures("Self", "self"), figures("Total", "total")],
    lines: [...data.metrics.keys()].filter((which) => scene.hasMetric(which)),
    sortedBy: 0,
    chosen: metric,
    onChoose: (which) => go({ metric: data.metrics[which].name, match: "" }),
  });
}

/** @param {Scene} scene */
export function showDetails(scene) {
  const { subject } = scene;
  element("details").hidden = subject === NO_FUNCTION;
  if (subject === NO_FUNCTION) return;
  const { name, fullName = "", location = "", file = "" } = data.functions[subject];
  if (element("selected").textContent !== name) element("details").scrollTo(0, 0);
  element("selected").textContent = name;
  element("full-name").textContent = `${location}  ${fullName}`.trim();
  element("full-name").title = file;
  showEdges(callerTable, "Called by", scene, "callers");
  showEdges(calleeTable, "Calls to", scene, "callees");
  if (!isComparison) showSlowest(scene);
  showMetrics(scene);
}
