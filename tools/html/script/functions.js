// The table of all functions, or of those that the search finds.

import { go, selecting } from "script/address.js";
import { figureColumn, readFunction, textColumn, titleOf } from "script/columns.js";
import { CALLS, data, isComparison, lacks } from "script/data.js";
import { percent } from "script/format.js";
import { Table } from "script/tables.js";

export const functionTable = new Table("functions", (sort) => go({ sort }));

/** @param {import("script/scene.js").Scene} scene */
export function showFunctions(scene) {
  const { sides, current, metric, found } = scene;
  /** @type {(title: string, extent: import("script/sums.js").Extent, which: number) => Column} */
  const figures = (title, extent, which) =>
    figureColumn(
      title,
      () => data.metrics[which],
      (side, fn) => readFunction(sides[side], extent, which, fn),
    );
  const own = current.functions.of("self", metric);
  /** @typedef {import("script/tables.js").Column} Column */
  /** @type {Column} */
  const share = {
    title: "Self %",
    kind: "share",
    value: (fn) => own[fn],
    text: (fn) =>
      lacks(fn, metric)
        ? "–"
        : percent(own[fn], current.whole(metric), current.functions.errorOf("self", metric, [fn])),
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
      textColumn("Function", "name", (fn) => titleOf(scene, fn)),
      ...(isComparison ? [] : [location]),
      figures("Self", "self", metric),
      ...(isComparison ? [] : [share]),
      figures("Total", "total", metric),
      ...(metric === CALLS || !scene.hasMetric(CALLS) ? [] : [figures("Calls", "self", CALLS)]),
    ],
    lines: [...own.keys()].filter((fn) => scene.hasRun(fn) && (found ? found[fn] : isLarge(fn))),
    sortedBy: isComparison ? 1 : 2,
    chosen: scene.subject,
    onChoose: (fn) => go({ ...selecting(fn), match: "" }),
  });
}
