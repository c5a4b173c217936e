// The page's state, all of which lives in the fragment of its address. Nothing else is trusted to
// remember it, so Back, a reload and a link all show the same.

import { data } from "script/data.js";

/**
 * @typedef {"view" | "thread" | "metric" | "side" | "search" | "match" | "function" | "sort"
 *   | "zoom" | "callers" | "callees" | "from" | "to" | "call" | "open" | "span" | "range"
 *   | "line"} Field
 * @typedef {Partial<Record<Field, string>>} State A field that is empty has its default.
 */

/** A hash of each function's name, so that an address outlives a new profile of the program. */
export const functionIds = new Uint32Array(data.functions.length);
/** @type {Map<number, number>} */
const functionsById = new Map();
data.functions.forEach(({ name }, fn) => {
  let id = 0;
  for (let at = 0; at < name.length; at++) id = Math.imul(id ^ name.charCodeAt(at), 0x1000193);
  id >>>= 2;
  while (functionsById.has(id)) id++;
  functionsById.set(id, fn);
  functionIds[fn] = id;
});

/** @param {number[]} path */
export const spellPath = (path) => path.map((fn) => functionIds[fn].toString(36)).join(".");

/**
 * The changes that select a function.
 * @param {number} fn
 * @returns {State}
 */
export const selecting = (fn) => ({
  function: spellPath([fn]),
  callers: "",
  callees: "",
  call: "",
  line: "",
});

/**
 * Stops at the first function that this profile does not have.
 * @param {string} [text]
 */
export function readPath(text = "") {
  const path = [];
  for (const id of text.split(".")) {
    const fn = functionsById.get(parseInt(id, 36));
    if (fn === undefined) break;
    path.push(fn);
  }
  return path;
}

/** @returns {State} */
export const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {string | undefined} */
let lastGesture;
/** @type {(state: State) => void} */
let showState = () => {};

/**
 * Changes the state, as a step that Back undoes.
 * @param {State} changes
 * @param {string} [gesture] Changes of one gesture that follow each other, as in typing, are one step.
 */
export function go(changes, gesture) {
  const fields = Object.entries({ ...currentState(), ...changes }).filter(([, value]) => value);
  const fragment = String(new URLSearchParams(fields));
  if (fragment !== location.hash.slice(1)) {
    const continues = gesture && gesture === lastGesture;
    history[continues ? "replaceState" : "pushState"](null, "", `#${fragment}`);
    lastGesture = gesture;
  }
  showState(currentState());
}

/** The next change is a step of its own, whatever its gesture. */
export function endGesture() {
  lastGesture = undefined;
}

/** @param {(state: State) => void} show Is called now, and after each change. */
export function followAddress(show) {
  showState = show;
  addEventListener("popstate", () => {
    endGesture();
    show(currentState());
  });
  show(currentState());
}
