// A trace's calls, with a track for each thread. Calls are numbered in the order of their entries,
// and those of one depth never overlap.

import { data, unpack } from "script/data.js";
import { duration } from "script/format.js";

/** @typedef {{track: Track, index: number}} Call */

export class Track {
  /**
   * @param {import("script/data.js").PackedTrack} packed
   * @param {number} number
   */
  constructor(packed, number) {
    this.number = number;
    this.title = packed.title;
    this.series = data.series[packed.series];
    this.starts = unpack(packed.starts);
    this.durations = unpack(packed.durations);
    this.functions = unpack(packed.functions);
    this.depths = unpack(packed.depths);
    this.cuts = unpack(packed.cuts);
    /** @type {number[][]} The calls of each depth. */
    this.levels = [];
    for (let call = 0; call < this.depths.length; call++)
      (this.levels[this.depths[call]] ??= []).push(call);
  }

  /** @param {number} call */
  endOf(call) {
    return this.starts[call] + this.durations[call];
  }

  /**
   * The place in a level of the first call that ends at or after a moment.
   * @param {number[]} level
   * @param {number} ns
   */
  firstUntil(level, ns, low = 0) {
    for (let high = level.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.endOf(level[middle]) < ns) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The call of a depth that is nearest to a moment, and how far from it.
   * @param {number} depth
   * @param {number} ns
   */
  nearest(depth, ns) {
    const level = this.levels[depth];
    const at = this.firstUntil(level, ns);
    const ahead = at < level.length ? Math.max(this.starts[level[at]] - ns, 0) : Infinity;
    const behind = at ? ns - this.endOf(level[at - 1]) : Infinity;
    return { index: level[ahead <= behind ? at : at - 1], gapNs: Math.min(ahead, behind) };
  }

  /** @param {number} call */
  durationText(call) {
    const cut = [
      "",
      "began before the trace",
      "still running",
      "began before the trace, still running",
    ];
    return duration(this.durations[call]) + (this.cuts[call] ? ` (${cut[this.cuts[call]]})` : "");
  }
}

export const tracks = data.timeline?.tracks.map((packed, at) => new Track(packed, at)) ?? [];

/** @param {Call} call */
export const spellCall = ({ track, index }) => `${track.number}.${index}`;

/**
 * @param {string} [text]
 * @returns {Call | undefined}
 */
export function readCall(text = "") {
  const [number, index] = text.split(".").map((part) => parseInt(part));
  return tracks[number]?.starts[index] === undefined ? undefined : { track: tracks[number], index };
}

/**
 * The changes that fill the timeline with a call and a little around it.
 * @param {Call} call
 * @returns {import("script/address.js").State}
 */
export function showingCall(call) {
  const { track, index } = call;
  const margin = Math.ceil(track.durations[index] / 8) + 10;
  const [from, to] = [track.starts[index] - margin, track.endOf(index) + margin].map(String);
  return { view: "timeline", call: spellCall(call), from, to };
}

/**
 * A function's slowest calls, and the durations of all, the shortest first. Under recursion only
 * the outermost call counts.
 * @param {number} fn
 * @param {import("script/scene.js").ThreadChoice} threads
 * @param {number} most
 */
export function slowestCalls(fn, threads, most) {
  /** @type {(Call & {ns: number})[]} */
  const slowest = [];
  const durations = [];
  for (const track of tracks.filter(({ series }) => threads.includes(series)))
    for (let index = 0, outermost = Infinity; index < track.depths.length; index++) {
      if (track.depths[index] > outermost) continue;
      outermost = track.functions[index] === fn ? track.depths[index] : Infinity;
      if (outermost === Infinity) continue;
      const ns = track.durations[index];
      durations.push(ns);
      if (slowest.length === most && ns <= slowest[most - 1].ns) continue;
      slowest.splice(slowest.filter((call) => call.ns >= ns).length, 0, { track, index, ns });
      slowest.splice(most);
    }
  return { slowest, durations: Float64Array.from(durations).sort() };
}
