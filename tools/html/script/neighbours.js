// One function's callers and callees, with the figures of `ppprofiler callers`.

import { readFigure } from "script/columns.js";
import { CALLS, data, unpack } from "script/data.js";
import { Graph } from "script/graphs.js";
import { SpanSums } from "script/history.js";

/** @typedef {{total: import("script/format.js").Reading, calls: number}} Edge */

/** @type {Edge} */
export const noEdge = { total: [0], calls: 0 };

const ends = {
  callers: unpack(data.edges.callers).map((plusOne) => plusOne - 1),
  callees: unpack(data.edges.callees),
};

/**
 * The command cannot know the span, so its figures are the first level of the function's graph.
 * @param {SpanSums} sums
 * @param {number} metric
 * @param {number} subject
 * @param {"callers" | "callees"} towards
 */
function neighboursInSpan(sums, metric, subject, towards) {
  const graph = new Graph(towards, subject);
  const weights = graph.weights(sums, metric);
  /** @type {Map<number, Edge>} */
  const found = new Map();
  for (const frame of graph.childrenOf(graph.root))
    if (frame.sum(weights)) found.set(frame.fn, { total: [frame.sum(weights), true], calls: 0 });
  return found;
}

/**
 * @param {import("script/sums.js").AnySums} sums
 * @param {number} metric
 * @param {number} subject
 * @param {"callers" | "callees"} towards
 */
export function neighboursOf(sums, metric, subject, towards) {
  if (sums instanceof SpanSums) return neighboursInSpan(sums, metric, subject, towards);
  const figures = sums.edges(towards);
  const own = ends[towards === "callers" ? "callees" : "callers"];
  /** @type {Map<number, Edge>} */
  const found = new Map();
  for (let edge = own.indexOf(subject); edge >= 0; edge = own.indexOf(subject, edge + 1)) {
    const calls = figures.of("self", CALLS)[edge] || 0;
    if (calls || figures.of("total", metric)[edge])
      found.set(ends[towards][edge], { total: readFigure(figures, "total", metric, edge), calls });
  }
  return found;
}
