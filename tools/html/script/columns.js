// The columns that the tables have in common.

import { isComparison, lacks } from "./data.js";
import { figure, signedFigure } from "./format.js";

/**
 * @typedef {import("./tables.js").Column} Column
 * @typedef {(side: number, line: number) => [value: number, isSampled: boolean]} Reading
 *   The value is NaN if it was not recorded.
 */

/**
 * @param {string} title
 * @param {Column["kind"]} kind
 * @param {(line: number) => string} text
 * @returns {Column}
 */
export const textColumn = (title, kind, text) => ({ title, kind, value: text, text });

/**
 * The column of one figure and, in a comparison, that of its change before it.
 * @param {string} title
 * @param {(line: number) => import("./data.js").Metric} metricOf
 * @param {Reading} read
 * @returns {Column[]}
 */
export function figureColumns(title, metricOf, read) {
  const side = Number(isComparison);
  /** @type {Column} */
  const latest = {
    title: isComparison ? `New ${title.toLowerCase()}` : title,
    value: (line) => read(side, line)[0] || 0,
    text: (line) => figure(metricOf(line), ...read(side, line)),
  };
  if (!isComparison) return [latest];
  const value = (/** @type {number} */ line) => read(1, line)[0] - read(0, line)[0];
  const text = (/** @type {number} */ line) =>
    signedFigure(metricOf(line), value(line), read(0, line)[1] || read(1, line)[1]);
  return [{ title: `Δ ${title}`, kind: "change", value: (line) => value(line) || 0, text }, latest];
}

/**
 * @param {import("./sums.js").AnySums} sums
 * @param {import("./sums.js").Extent} extent
 * @param {number} metric
 * @param {number} fn
 * @returns {ReturnType<Reading>}
 */
export const readFunction = ({ functions }, extent, metric, fn) => [
  extent === "self" && lacks(fn, metric) ? NaN : functions.of(extent, metric)[fn],
  functions.isSampled(extent, metric, fn),
];
