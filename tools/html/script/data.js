// What the command has put into the page. Page.cpp writes what these types describe.

/**
 * @typedef {object} Packed Where a list of numbers lies in the packed bytes.
 * @property {number} at
 * @property {number} size
 * @property {boolean} isDelta Each number is stored as its difference from the one before.
 *
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} summary
 * @property {"count" | "ns" | "bytes"} unit
 *
 * @typedef {object} FunctionInfo
 * @property {string} name As the views show it.
 * @property {string} [bareName] Without template arguments, if that is another.
 * @property {string} [fullName]
 * @property {string} [symbol]
 * @property {string} [file]
 * @property {string} [location]
 * @property {string[]} [lacks] Metrics that the profile has, but not for this function's own code.
 *
 * @typedef {object} PackedFigures Figures of some nodes, functions or sites.
 * @property {Packed} places Which ones.
 * @property {Packed[]} self For each metric. An empty list stands for zeros.
 * @property {Packed[]} [total] Likewise, for functions.
 * @property {Packed} [selfSampled] A bit for each metric.
 * @property {Packed} [totalSampled]
 * @property {Packed[]} [selfMargins] The variances of the times, and the periods of their samples.
 * @property {Packed[]} [totalMargins]
 *
 * @typedef {object} Series A thread, or threads that the page does not tell apart.
 * @property {string} title
 * @property {boolean} isNew
 * @property {number} count Of its threads.
 * @property {number} calls Also those that are folded or filtered out.
 * @property {number} wallNs In their calls.
 * @property {number} cpuNs
 * @property {boolean} hasCpu Whether that is known of all of them.
 * @property {number} runnableNs Ready, but on no core.
 * @property {number} blockedNs
 * @property {boolean} hasAbsence Whether those two are known of all of them.
 * @property {PackedFigures} nodes
 * @property {string} [waitedIn]
 *
 * @typedef {object} SeriesSet Series of one side that are shown together. Its figures are complete,
 *   even where paths are left out.
 * @property {number[]} series
 * @property {PackedFigures} functions
 * @property {PackedFigures} callers By edge: its part of its callee's total.
 * @property {PackedFigures} callees Likewise, its part of its caller's total.
 *
 * @typedef {object} Choice An entry of the menu of threads.
 * @property {string} id
 * @property {string} title
 * @property {number[]} sides The set of the base runs, if there are any, and that of the new ones.
 *
 * @typedef {object} PackedTrack The calls of one thread, in the order of their entries.
 * @property {string} title
 * @property {number} series
 * @property {Packed} starts
 * @property {Packed} durations
 * @property {Packed} functions
 * @property {Packed} depths
 * @property {Packed} cuts 1 if the trace lacks the entry, and 2 if it lacks the exit.
 *
 * @typedef {object} PackedLines Sites and lines of source, by function and then by line.
 * @property {boolean} hasSource
 * @property {Packed} holders The function of each.
 * @property {Packed} files Indices into the texts.
 * @property {Packed} numbers
 * @property {Packed} kinds
 * @property {Packed} contents Likewise indices: source, or the name of a site.
 * @property {Packed} callees One more than the function that is called, or 0.
 * @property {string[]} texts
 * @property {PackedFigures[]} figures For each set. Counts and bytes follow the metrics.
 *
 * @typedef {{text: string, function: number, file?: string, line: number}} CallingPath
 *
 * @typedef {object} LockWaits Those for one lock, or of one path.
 * @property {string} name Of the lock, or of its kind.
 * @property {CallingPath} [waiter]
 * @property {CallingPath} [holder] The one that is most to blame.
 * @property {number} holderNs
 * @property {number} waits
 * @property {number} ns
 *
 * @typedef {object} PackedThread One thread's history. Its times are in microseconds.
 * @property {number} series
 * @property {Packed} starts Of the pieces of its life.
 * @property {Packed} ends
 * @property {Packed} ran The parts of each piece.
 * @property {Packed} blocked
 * @property {Packed} runnable
 * @property {Packed} moments Of its samples, and of the ends of its long calls.
 * @property {Packed} weights
 * @property {Packed} kinds 1 for a wait, and 2 if all of the weight lies right before the moment.
 * @property {Packed} places Where each was.
 *
 * @typedef {object} PackedHistory
 * @property {number} fromNs
 * @property {number} toNs
 * @property {PackedThread[]} threads
 * @property {Packed} parents Of the nodes of a tree of its own, parents first.
 * @property {Packed} functions
 * @property {Packed} nodes For each place.
 * @property {Packed} spots Likewise, one more than an entry of the lines that has its time, or 0.
 * @property {Packed} calls Another such entry.
 * @property {Packed} heapMoments In microseconds.
 * @property {Packed} heapBytes
 *
 * @typedef {object} Data
 * @property {string} command
 * @property {string} state How it ended.
 * @property {string[]} summary The lines of the terminal's header.
 * @property {string} [waitingThreads] Describes the idle threads.
 * @property {{callers: Packed, callees: Packed}} edges A caller is one more than its function.
 * @property {string[]} warnings
 * @property {number} minPercent
 * @property {boolean} foldsLibrary
 * @property {{title: string, runs: number}[]} sides The base and the new runs of a comparison.
 * @property {Metric[]} metrics
 * @property {string} firstMetric
 * @property {FunctionInfo[]} functions
 * @property {number} [busiest] The function with the most CPU time, if the one with the most wall
 *   time only waited for other threads.
 * @property {number} [smallPaths] The function that stands for the paths that are left out.
 * @property {{depths: Packed, functions: Packed}} paths Depth first, without the root.
 * @property {Series[]} series
 * @property {SeriesSet[]} sets
 * @property {Choice[]} choices
 * @property {LockWaits[]} [locks]
 * @property {LockWaits[]} [lockWaits]
 * @property {LockWaits[]} [wakeWaits] For conditions, semaphores and futexes.
 * @property {PackedLines} [lines]
 * @property {PackedHistory} [history]
 * @property {{fromNs: number, toNs: number, isWhole: boolean, tracks: PackedTrack[]}} [timeline]
 */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Data} */
export const data = JSON.parse(element("data").textContent ?? "");
export const isComparison = data.sides.length > 0;
/** -1 in a page of a span of a run, which has no counts. */
export const CALLS = data.metrics.findIndex(({ name }) => name === "calls");
export const TIME = data.metrics.findIndex(({ name }) => name === "time");
/** Stands for the root, which calls each thread's first functions. */
export const NO_FUNCTION = -1;

/** @param {number} fn */
export const nameOf = (fn) => (fn === NO_FUNCTION ? "(all)" : data.functions[fn].name);

/**
 * Whether a function's own figure was not recorded, which is not the same as 0.
 * @param {number} fn
 * @param {number} metric
 */
export const lacks = (fn, metric) =>
  Boolean(data.functions[fn]?.lacks?.includes(data.metrics[metric].name));

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const packedBytes = await inflate(element("numbers").textContent ?? "");

/**
 * Reads signed LEB128, by multiplying, since JavaScript's shifts have only 32 bits.
 * @param {Packed} packed
 */
export function unpack({ at, size, isDelta }) {
  const numbers = new Float64Array(size);
  for (let index = 0, previous = 0; index < size; index++) {
    let value = 0;
    let scale = 1;
    for (; packedBytes[at] & 128; scale *= 128) value += (packedBytes[at++] & 127) * scale;
    value += ((packedBytes[at++] << 25) >> 25) * scale;
    numbers[index] = previous = isDelta ? previous + value : value;
  }
  return numbers;
}
