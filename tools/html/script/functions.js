// The table of all functions, or of those that the search finds.

import { go, selecting } from "./address.js";
import { figureColumns, readFunction, textColumn } from "./columns.js";
import { CALLS, data, isComparison, lacks, nameOf } from "./data.js";
import { percent } from "./format.js";
import { Table } from "./tables.js";

export const functionTable = new Table("functions", (sort) => go({ sort }));

/** @param {import("./scene.js").Scene} scene */
export function showFunctions(scene) {
  const { sides, current, metric, found } = scene;
  /** @type {(title: string, extent: import("./sums.js").Extent, which: number) => Column[]} */
  const figures = (title, extent, which) =>
    figureColumns(
      title,
      () => data.metrics[which],
      (side, fn) => readFunction(sides[side], extent, which, fn),
    );
  const own = current.functions.of("self", metric);
  /** @typedef {import("./tables.js").Column} Column */
  /** @type {Column} */
  const share = {
    title: "Self %",
    kind: "share",
    value: (fn) => own[fn],
    text: (fn) => (lacks(fn, metric) ? "–" : percent(own[fn], current.whole(metric))),
  };
  const location = textColumn("Location", "remark", (fn) => data.functions[fn].location ?? "");

  const isLarge = (/** @type {number} */ fn) =>
    sides.some(
      (sums) =>
        100 * sums.functions.of("total", metric)[fn] >= data.minPercent * sums.whole(metric),
    );
  functionTable.order = scene.state.sort ?? "";
  functionTable.show({
    columns: [
      textColumn("Function", "name", nameOf),
      ...(isComparison ? [] : [location]),
      ...figures("Self", "self", metric),
      ...(isComparison ? [] : [share]),
      ...figures("Total", "total", metric),
      ...(metric === CALLS || !scene.hasMetric(CALLS) ? [] : figures("Calls", "self", CALLS)),
    ],
    lines: [...own.keys()].filter((fn) => scene.hasRun(fn) && (found ? found[fn] : isLarge(fn))),
    sortedBy: isComparison ? 1 : 2,
    chosen: scene.subject,
    onChoose: (fn) => go({ ...selecting(fn), match: "" }),
  });
}
