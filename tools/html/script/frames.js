// What a frame of a flame graph says, and which colour it has.

import { changeColour, functionColour } from "script/colours.js";
import { plausible, titleOf } from "script/columns.js";
import { CALLS, data, isComparison, lacks, NO_FUNCTION } from "script/data.js";
import { amount, figure, percent, ratio, signedFigure } from "script/format.js";

/**
 * @typedef {import("script/graphs.js").Frame} Frame
 * @typedef {import("script/graphs.js").Graph} Graph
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
 * @param {Scene} scene
 * @param {Graph} graph
 * @param {Frame} frame
 */
export function describeFrame(scene, graph, frame) {
  const { sides, current, metric, descriptor } = scene;
  /** @type {(sums: Sums, extent: import("script/sums.js").Extent, which: number) => boolean} */
  const isSampled = (sums, extent, which) =>
    frame.members.some((node) => sums.nodes.isSampled(extent, which, node));
  /** @type {(sums: Sums) => number} */
  const callsOf = (sums) => frame.sum(sums.nodes.of("self", CALLS));
  /** @type {(sums: Sums, which: number) => string} */
  const own = (sums, which) => {
    const value =
      frame.fn === NO_FUNCTION ? sums.whole(which) : frame.sum(sums.nodes.of("self", which));
    const isEstimate = isSampled(sums, "self", which);
    return figure(
      data.metrics[which],
      plausible(which, value, isEstimate, callsOf(sums)),
      isEstimate,
    );
  };

  const sampled = sides.map((sums) => isSampled(sums, graph.extent, metric));
  const values = sides.map((sums, side) =>
    plausible(metric, frame.sum(graph.weights(sums, metric)), sampled[side], callsOf(sums)),
  );
  const [first, second] = values.map((value, side) => amount(descriptor, value, sampled[side]));
  const change = signedFigure(descriptor, values[1] - values[0], sampled.includes(true));
  const parts = [
    isComparison
      ? `base ${first} → new ${second} (${[change, ratio(values[0], values[1])].filter(Boolean).join(", ")})`
      : `${first} (${percent(values[0], current.whole(metric))})`,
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
