// What a frame of a flame graph says, and which colour it has.

import { changeColour, functionColour } from "./colours.js";
import { CALLS, data, isComparison, lacks, nameOf, NO_FUNCTION } from "./data.js";
import { amount, figure, percent, signedFigure } from "./format.js";

/**
 * @typedef {import("./graphs.js").Frame} Frame
 * @typedef {import("./graphs.js").Graph} Graph
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./sums.js").AnySums} Sums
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
 * @param {Scene} scene
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function describeFrame(scene, graph, frame) {
  const { sides, current, metric, descriptor } = scene;
  /** @type {(sums: Sums, extent: import("./sums.js").Extent, which: number) => boolean} */
  const isSampled = (sums, extent, which) =>
    frame.members.some((node) => sums.nodes.isSampled(extent, which, node));
  /** @type {(sums: Sums, which: number) => string} */
  const own = (sums, which) =>
    figure(
      data.metrics[which],
      frame.fn === NO_FUNCTION ? sums.whole(which) : frame.sum(sums.nodes.of("self", which)),
      isSampled(sums, "self", which),
    );

  const values = sides.map((sums) => frame.sum(graph.weights(sums, metric)));
  const sampled = sides.map((sums) => isSampled(sums, graph.extent, metric));
  const [first, second] = values.map((value, side) => amount(descriptor, value, sampled[side]));
  const change = signedFigure(descriptor, values[1] - values[0], sampled.includes(true));
  const parts = [
    isComparison
      ? `base ${first} → new ${second} (${change})`
      : `${first} (${percent(values[0], current.whole(metric))})`,
  ];
  const goesDown = graph.towards === "callees";
  if (goesDown && frame.fn !== NO_FUNCTION && !isComparison)
    parts.push(`self ${lacks(frame.fn, metric) ? "not recorded" : own(current, metric)}`);
  // Further up a graph of callers, the members' calls are not those of the frame's function.
  const listsCalls = metric !== CALLS && scene.hasMetric(CALLS);
  if (listsCalls && (goesDown || frame.depth <= Number(graph.subject === NO_FUNCTION)))
    parts.push(`calls ${sides.map((sums) => own(sums, CALLS)).join(" → ")}`);
  return `${nameOf(frame.fn)}: ${parts.join(", ")}`;
}
