// The columns that the tables have in common.

import { CALLS, data, isComparison, lacks, nameOf } from "script/data.js";
import { figure, ratio, signedFigure } from "script/format.js";

/**
 * @typedef {import("script/tables.js").Column} Column
 * @typedef {import("script/format.js").Reading} Reading
 * @typedef {import("script/sums.js").AnySums} AnySums
 */

/** A cycle of a fast processor. The terminal's figureText has the same rule. */
const MOST_CALLS_A_NS = 5;

/**
 * @param {string} title
 * @param {Column["kind"]} kind
 * @param {(line: number) => string} text
 * @returns {Column}
 */
export const textColumn = (title, kind, text) => ({ title, kind, value: text, text });

/**
 * The column of one figure. In a comparison it has the change and the ratio, and below them both
 * sides.
 * @param {string} title
 * @param {(line: number) => import("script/data.js").Metric} metricOf
 * @param {(side: number, line: number) => Reading} read
 * @returns {Column}
 */
export function figureColumn(title, metricOf, read) {
  /** @type {(side: number, line: number) => string} */
  const spell = (side, line) => figure(metricOf(line), ...read(side, line));
  if (!isComparison)
    return { title, value: (line) => read(0, line)[0] || 0, text: (line) => spell(0, line) };
  const change = (/** @type {number} */ line) => read(1, line)[0] - read(0, line)[0];
  const text = (/** @type {number} */ line) => {
    const [base, latest] = [read(0, line), read(1, line)];
    const parts = [
      [signedFigure(metricOf(line), base, latest), ratio(base[0], latest[0])],
      [spell(0, line), `→ ${spell(1, line)}`],
    ];
    // A narrow cell wraps between two figures, and never inside one.
    const unbroken = (/** @type {string} */ part) => part.replaceAll(" ", "\u00a0");
    return parts.map((row) => row.filter(Boolean).map(unbroken).join(" ")).join("\n");
  };
  return { title, kind: "change", value: (line) => change(line) || 0, text };
}

/**
 * An estimate that is less than its calls can have taken says nothing, and reads as 0.
 * @param {number} metric
 * @param {Reading} reading
 * @param {number} calls
 * @returns {Reading}
 */
export function plausible(metric, [value, isSampled, errorNs], calls) {
  const isTime = data.metrics[metric].unit === "ns";
  const isTooShort = isSampled && isTime && value < Math.floor(calls / MOST_CALLS_A_NS);
  return [isTooShort ? 0 : value, isSampled, errorNs];
}

/**
 * @param {AnySums["functions"]} figures
 * @param {import("script/sums.js").Extent} extent
 * @param {number} metric
 * @param {number} place
 * @returns {Reading}
 */
export function readFigure(figures, extent, metric, place) {
  const value = figures.of(extent, metric)[place];
  const isSampled = figures.isSampled(extent, metric, place);
  const errorNs = figures.errorOf(extent, metric, [place]);
  return plausible(metric, [value, isSampled, errorNs], figures.of("self", CALLS)[place]);
}

/**
 * @param {AnySums} sums
 * @param {import("script/sums.js").Extent} extent
 * @param {number} metric
 * @param {number} fn
 * @returns {Reading}
 */
export const readFunction = ({ functions }, extent, metric, fn) =>
  extent === "self" && lacks(fn, metric) ? [NaN] : readFigure(functions, extent, metric, fn);

/**
 * In a comparison, it says so if only one side has the function.
 * @param {import("script/scene.js").Scene} scene
 * @param {number} fn
 */
export function titleOf(scene, fn) {
  const fate = scene.fateOf(fn);
  return nameOf(fn) + (fate && ` (${fate})`);
}
