// Finds functions by what a user types, and says how much of the profile they cover.

import { data } from "./data.js";
import { paths } from "./paths.js";

/**
 * Whether the pieces, with any text between them, are all of the text. A regular expression
 * could take exponential time.
 * @param {string[]} pieces
 * @param {string} text
 * @param {string} separator The match may also start after one of these.
 */
function matchesPieces([first, ...others], text, separator) {
  const last = others.pop() ?? "";
  const start = (separator + text).indexOf(separator + first);
  if (start < 0) return false;
  let at = start + first.length;
  for (const piece of others) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.endsWith(last) && at <= text.length - last.length;
}

/**
 * Marks the functions whose name holds the text, or is the pattern in any scope. Only if there are
 * none does it try parameters, symbols and files, which hold many common words.
 * @param {string} typed
 */
export function findFunctions(typed) {
  const wanted = typed.toLowerCase();
  const pieces = wanted.split("*");
  /** @type {(text: string | undefined, separator?: string) => boolean} */
  const matches = (text = "", separator = "::") => {
    const lower = text.toLowerCase();
    return lower.includes(wanted) || (pieces.length > 1 && matchesPieces(pieces, lower, separator));
  };
  const byName = data.functions.map((one) => matches(one.name) || matches(one.bareName));
  if (byName.includes(true)) return byName;
  return data.functions.map(
    ({ fullName, symbol, file, location }) =>
      matches(fullName) || matches(symbol) || matches(file, "/") || matches(location),
  );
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
