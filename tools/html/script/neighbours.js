// One function's callers and callees. A caller and a callee have the figures of all that happens
// while the one calls the other, counted once however often that call is on the stack.

import { CALLS, data } from "./data.js";
import { paths } from "./paths.js";

/**
 * @typedef {object} Edge
 * @property {number} total
 * @property {number} calls
 * @property {boolean} isTotalSampled
 * @property {boolean} areCallsSampled
 * @property {boolean} hasPath Without one, all its calls are collapsed recursion.
 * @property {boolean} isRecursive
 * @property {number} countedUpTo The end of the last node whose total it has.
 */

/** @returns {Edge} */
export const noEdge = () => ({
  total: 0,
  calls: 0,
  isTotalSampled: false,
  areCallsSampled: false,
  hasPath: false,
  isRecursive: false,
  countedUpTo: 0,
});

/**
 * @param {Map<number, Edge>} edges
 * @param {number} other
 */
function edgeWith(edges, other) {
  const edge = edges.get(other) ?? noEdge();
  edges.set(other, edge);
  return edge;
}

/**
 * @param {import("./sums.js").AnySums} sums
 * @param {number} metric
 * @param {number} subject
 */
export function neighboursOf(sums, metric, subject) {
  const { fn, parent, end } = paths;
  const [totals, calls] = [sums.nodes.of("total", metric), sums.nodes.of("self", CALLS)];
  /** @type {Record<"callers" | "callees", Map<number, Edge>>} */
  const { callers, callees } = { callers: new Map(), callees: new Map() };

  /** @type {(edge: Edge, node: number) => void} */
  const add = (edge, node) => {
    edge.calls += calls[node];
    edge.areCallsSampled ||= sums.nodes.isSampled("self", CALLS, node);
    edge.hasPath = true;
    if (node < edge.countedUpTo) return;
    edge.countedUpTo = end[node];
    edge.total += totals[node];
    edge.isTotalSampled ||= sums.nodes.isSampled("total", metric, node);
  };
  for (let node = 1, outermostEnd = 0; node < paths.size; node++) {
    if (!totals[node] && !calls[node]) continue;
    if (fn[parent[node]] === subject) add(edgeWith(callees, fn[node]), node);
    if (fn[node] !== subject) continue;
    const edge = edgeWith(callers, fn[parent[node]]);
    add(edge, node);
    edge.isRecursive ||= node < outermostEnd;
    outermostEnd = Math.max(outermostEnd, end[node]);
  }

  /** @type {(caller: number, callee: number, change: number) => void} */
  const moveCalls = (caller, callee, change) => {
    if (callee === subject) edgeWith(callers, caller).calls += change;
    if (callee === subject && change > 0) edgeWith(callers, caller).isRecursive = true;
    if (caller === subject) edgeWith(callees, callee).calls += change;
  };
  for (const list of sums.crossCalls)
    for (let at = 0; at < list.length; at += 3) {
      const [callee, moved] = [list[at + 1], list[at + 2] / sums.runs];
      moveCalls(fn[list[at]], fn[callee], moved);
      moveCalls(fn[parent[callee]], fn[callee], -moved);
    }
  if (callees.has(subject)) edgeWith(callees, subject).isRecursive = true;

  if (data.smallPaths !== undefined) {
    // What the function has beyond its paths in the page, it has on those that are left out.
    const rest = { ...noEdge(), hasPath: true };
    rest.calls = sums.functions.of("self", CALLS)[subject];
    rest.total = sums.functions.of("total", metric)[subject];
    rest.isTotalSampled = sums.functions.isSampled("total", metric, subject);
    for (const edge of callers.values()) rest.calls -= edge.calls;
    for (let node = 1; node < paths.size; node = fn[node] === subject ? end[node] : node + 1)
      if (fn[node] === subject) rest.total -= totals[node];
    if (rest.calls >= 0.5) callers.set(data.smallPaths, rest);
  }
  return { callers, callees };
}
