// Finds functions by what a user types, and says how much of the profile they cover.

import { data } from "script/data.js";
import { usersOfLibrary } from "script/lines.js";
import { paths } from "script/paths.js";

/**
 * @typedef {object} Finds
 * @property {boolean[]} found By function.
 * @property {boolean} [isInLibrary] The text names library functions, which have no frames, and
 *   those that are found use them.
 */

/**
 * Whether the text holds the pieces in their order. A regular expression could take exponential
 * time.
 * @param {string[]} pieces
 * @param {string} text
 */
function holdsPieces(pieces, text) {
  let at = 0;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return true;
}

/**
 * Marks the functions whose name holds the text, in which * stands for any, and those of the file
 * that it names. Only if there are none does it try library functions, and then parameters, symbols
 * and parts of paths, which hold many common words.
 * @param {string} typed
 * @returns {Finds}
 */
export function findFunctions(typed) {
  const wanted = typed.toLowerCase();
  const pieces = wanted.split("*");
  const holds = (text = "") => holdsPieces(pieces, text.toLowerCase());
  // No path has a zero byte, so that one stands for the end.
  const [wholeName, isFile] = [`/${wanted}\0`.split("*"), wanted.includes(".")];
  const isInFile = (file = "") => isFile && holdsPieces(wholeName, `/${file.toLowerCase()}\0`);
  const best = data.functions.map(
    (one) => holds(one.name) || holds(one.bareName) || isInFile(one.file),
  );
  // Initializers are named after their file, and must not hide the rest of it.
  if (data.functions.some(({ name }, fn) => best[fn] && !name.startsWith("{initializers of ")))
    return { found: best };
  const users = best.includes(true) ? [] : usersOfLibrary(holds);
  if (users.includes(true)) return { found: users, isInLibrary: true };
  return {
    found: data.functions.map(
      ({ fullName, symbol, file, location }, fn) =>
        best[fn] || [fullName, symbol, file, location].some((text) => holds(text)),
    ),
  };
}

/**
 * The sum over the found functions and all that they call, with nothing counted twice.
 * @param {boolean[]} found
 * @param {Float64Array} totals By node.
 */
export function coveredBy(found, totals) {
  let covered = 0;
  for (let node = 1; node < paths.size; node = found[paths.fn[node]] ? paths.end[node] : node + 1)
    if (found[paths.fn[node]]) covered += totals[node];
  return covered;
}
