// What a search has found, and the steps through it: in the flame graph from frame to frame, and
// elsewhere from function to function, the largest first.

import { go, selecting, spellPath } from "script/address.js";
import { data } from "script/data.js";
import { count, countOf, percent } from "script/format.js";
import { paths } from "script/paths.js";
import { coveredBy } from "script/search.js";
import { showingCall, slowestCalls } from "script/tracks.js";

/** @typedef {import("script/scene.js").Scene} Scene */

/** A step zooms in until the match has this much of the width. */
const LEAST_MATCH_WIDTH = 0.05;

/** @param {Scene} scene */
const foundFunctions = (scene) =>
  [...data.functions.keys()].filter((fn) => scene.found?.[fn] && scene.hasRun(fn));

/**
 * Nodes in the flame graph, and functions elsewhere.
 * @param {Scene} scene
 */
function matchesOf(scene) {
  const { view, found, shown, metric } = scene;
  const sizes =
    view === "flame"
      ? shown.nodes.of("total", metric)
      : shown.functions.of(view === "inverted" ? "self" : "total", metric);
  const all =
    view === "flame"
      ? paths.nodesOf((fn) => found?.[fn]).filter((node) => sizes[node])
      : foundFunctions(scene);
  return all.sort((a, b) => sizes[b] - sizes[a]);
}

/**
 * The path in the scene's graph of the match that was stepped to, and a line about the search.
 * @param {Scene} scene
 * @returns {{marked?: number[], status: string}}
 */
export function searchResult(scene) {
  const { found, metric, descriptor } = scene;
  if (!found) return { status: "" };
  const functions = foundFunctions(scene).length;
  if (!functions && found.includes(true)) return { status: "No match in the chosen threads" };
  if (!functions) {
    const isFolded = data.foldsLibrary && scene.search.includes("std::");
    return {
      status: `No match${isFolded ? ". To see the standard library, make the page with --expand" : ""}`,
    };
  }
  const shares = scene.sides.map((sums) =>
    percent(coveredBy(found, sums.nodes.of("total", metric)), sums.whole(metric)),
  );
  const fates = new Set(foundFunctions(scene).map((fn) => scene.fateOf(fn)));
  const fate = fates.size === 1 ? [...fates][0] : "";
  const share = shares.length > 1 ? `base ${shares[0]} → new ${shares[1]}` : shares[0];
  // The share of its users would be taken for that of the library function.
  const status = scene.finds?.isInLibrary
    ? `In a library, used by ${countOf(functions, "function")}`
    : `${countOf(functions, fate ? `${fate} function` : "function")}, ${share} of all ${descriptor.name}`;
  const matches = scene.state.match ? matchesOf(scene) : [];
  const ordinal = Number(scene.state.match);
  const match = matches[ordinal - 1];
  if (match === undefined) return { status };
  return {
    marked: scene.view === "flame" ? paths.pathTo(match) : [match],
    status: `${status}; match ${count(ordinal)} of ${count(matches.length)}`,
  };
}

/**
 * @param {Scene} scene
 * @param {1 | -1} step
 */
export function stepThroughMatches(scene, step) {
  const matches = scene.found ? matchesOf(scene) : [];
  if (!matches.length) return;
  const from = parseInt(scene.state.match ?? "") || Number(step < 0);
  const at = (((from - 1 + step) % matches.length) + matches.length) % matches.length;
  const [found, match] = [matches[at], String(at + 1)];
  if (scene.view === "flame") {
    const totals = scene.shown.nodes.of("total", scene.metric);
    let zoom = found;
    while (zoom && totals[found] >= LEAST_MATCH_WIDTH * totals[paths.parent[zoom]])
      zoom = paths.parent[zoom];
    go({ ...selecting(paths.fn[found]), match, zoom: spellPath(paths.pathTo(zoom)) });
  } else if (scene.view === "inverted") {
    go({ ...selecting(found), match, zoom: spellPath([found]) });
  } else {
    const [call] = scene.view === "timeline" ? slowestCalls(found, scene.threads, 1).slowest : [];
    go({ ...selecting(found), match, ...(call && showingCall(call)) });
  }
}
