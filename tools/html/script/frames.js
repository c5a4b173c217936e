// What a frame of a flame graph says, and which colour it has.

import { changeColour, functionColour } from "script/colours.js";
import { plausible, readFunction, titleOf } from "script/columns.js";
import { CALLS, data, isComparison, lacks, NO_FUNCTION } from "script/data.js";
import { amount, figure, percent, ratio, signedFigure } from "script/format.js";
import { neighboursOf, noEdge } from "script/neighbours.js";

/**
 * @typedef {import("script/graphs.js").Frame} Frame
 * @typedef {import("script/graphs.js").Graph} Graph
 * @typedef {import("script/format.js").Reading} Reading
 * @typedef {import("script/scene.js").Scene} Scene
 * @typedef {import("script/sums.js").AnySums} Sums
 */

/**
 * @param {Scene} scene
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function frameColour(scene, graph, frame) {
  if (!isComparison || scene.found) return functionColour(frame.fn, scene.found);
  const [before, after] = scene.sides.map((sums) => frame.sum(graph.weights(sums, scene.metric)));
  return changeColour(before, after);
}

/**
 * Whether a frame has all paths of its function, and so the figures of the table of functions.
 * @param {Graph} graph
 * @param {Frame} frame
 */
const isWholeFunction = ({ subject, towards }, { depth, fn }) =>
  fn !== data.smallPaths &&
  (subject === NO_FUNCTION ? towards === "callers" && depth === 1 : depth === 0);

/**
 * @param {Sums} sums
 * @param {import("script/sums.js").Extent} extent
 * @param {number} metric
 * @param {Graph} graph
 * @param {Frame} frame
 * @param {Float64Array} figures By node.
 * @returns {Reading}
 */
function readFrame(sums, extent, metric, graph, frame, figures) {
  const { nodes } = sums;
  // An estimate divides the whole among the paths, and leaves the whole as it is.
  if (frame.fn === NO_FUNCTION) return [sums.whole(metric)];
  if (isWholeFunction(graph, frame)) return readFunction(sums, extent, metric, frame.fn);
  const isSampled = frame.members.some((node) => nodes.isSampled(extent, metric, node));
  const errorNs = nodes.errorOf(extent, metric, frame.members);
  const calls = frame.sum(nodes.of("self", CALLS));
  return plausible(metric, [frame.sum(figures), isSampled, errorNs], calls);
}

/**
 * What a frame's width stands for.
 * @param {Sums} sums
 * @param {number} metric
 * @param {Graph} graph
 * @param {Frame} frame
 */
function readWidth(sums, metric, graph, frame) {
  const { subject, towards, extent } = graph;
  if (subject !== NO_FUNCTION && frame.depth === 1 && frame.fn !== data.smallPaths)
    return (neighboursOf(sums, metric, subject, towards).get(frame.fn) ?? noEdge).total;
  return readFrame(sums, extent, metric, graph, frame, graph.weights(sums, metric));
}

/**
 * @param {Scene} scene
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function describeFrame(scene, graph, frame) {
  const { sides, current, metric, descriptor } = scene;
  /** @type {(sums: Sums, which: number) => string} */
  const own = (sums, which) =>
    figure(
      data.metrics[which],
      ...readFrame(sums, "self", which, graph, frame, sums.nodes.of("self", which)),
    );

  const [base, latest = base] = sides.map((sums) => readWidth(sums, metric, graph, frame));
  const [first, second] = [base, latest].map((reading) => amount(descriptor, ...reading));
  const change = signedFigure(descriptor, base, latest);
  const parts = [
    isComparison
      ? `base ${first} → new ${second} (${[change, ratio(base[0], latest[0])].filter(Boolean).join(", ")})`
      : `${first} (${percent(base[0], current.whole(metric), base[2])})`,
  ];
  const goesDown = graph.towards === "callees";
  if (goesDown && frame.fn !== NO_FUNCTION && !isComparison)
    parts.push(`self ${lacks(frame.fn, metric) ? "not recorded" : own(current, metric)}`);
  // In a graph of callers, the members' calls are mostly not those of the frame's function.
  const listsCalls = metric !== CALLS && scene.hasMetric(CALLS);
  if (listsCalls && (goesDown || (graph.subject === NO_FUNCTION && frame.depth <= 1)))
    parts.push(`calls ${sides.map((sums) => own(sums, CALLS)).join(" → ")}`);
  return `${titleOf(scene, frame.fn)}: ${parts.join(", ")}`;
}
