// The colours of what is drawn, in the light and the dark scheme. Labels are readable on all.

import { functionIds } from "script/address.js";
import { data, NO_FUNCTION } from "script/data.js";

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {"text" | "faint" | "line" | "back" | "focus"} name One of the style sheet's. */
export const styleColour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * @param {number} hue
 * @param {number} saturation
 * @param {number} strength From 0, which is near the background, to 1.
 */
function shade(hue, saturation, strength) {
  return darkScheme.matches
    ? `hsl(${hue} ${0.7 * saturation}% ${21 + 10 * strength}%)`
    : `hsl(${hue} ${saturation}% ${90 - 24 * strength}%)`;
}

export const neutralColour = () => shade(216, 16, 0);

/**
 * @param {number} fn
 * @param {boolean[] | undefined} found
 */
export function functionColour(fn, found) {
  if (found) return found[fn] ? shade(274, 100, 0.6) : neutralColour();
  if (fn === NO_FUNCTION || fn === data.smallPaths) return neutralColour();
  const id = functionIds[fn];
  // Dark yellow is olive.
  const hue = darkScheme.matches ? 4 + (id % 31) : 14 + (id % 37);
  return shade(hue, 90, 0.55 + (id % 11) / 24);
}

/** @param {"running" | "runnable" | "blocked" | "heap"} what */
export function activityColour(what) {
  if (what === "blocked") return neutralColour();
  return shade({ running: 135, runnable: 32, heap: 215 }[what], 70, 1);
}

/**
 * Red for growth and blue for shrinking.
 * @param {number} before
 * @param {number} after
 */
export function changeColour(before, after) {
  const strength = Math.abs(after - before) / Math.max(before, after, 1);
  return shade(after > before ? 4 : 215, Math.min(400 * strength, 90), strength);
}
