// The selected function's call sites, loops and library functions in the order of its lines, with
// the time of each line, and its source if the page has that.

import { go, selecting } from "./address.js";
import { data, element, isComparison, nameOf, NO_FUNCTION, unpack } from "./data.js";
import { figure } from "./format.js";
import { SpanSums } from "./history.js";
import { Figures } from "./sums.js";
import { Table } from "./tables.js";

const [SOURCE_LINE, LOOP_SITE, LIBRARY_SITE, LIBRARY_FUNCTION] = [0, 1, 3, 4];
/** In the order of their packed lists. */
const siteFigures = /** @type {const} */ ([
  { title: "Count", unit: "count" },
  { title: "Bytes", unit: "bytes" },
  { title: "Work", unit: "count" },
  { title: "Time", unit: "ns" },
]);

export class Lines {
  /** @param {import("./data.js").PackedLines} packed */
  constructor(packed) {
    this.packed = packed;
    this.holders = unpack(packed.holders);
    this.files = unpack(packed.files);
    this.numbers = unpack(packed.numbers);
    this.kinds = unpack(packed.kinds);
    this.contents = unpack(packed.contents);
    this.callees = unpack(packed.callees).map((plusOne) => plusOne - 1);
    this.subject = NO_FUNCTION;
    this.table = new Table("lines");
    this.table.standIn = element("no-lines");
  }

  /** @param {number} entry */
  content(entry) {
    const text = this.packed.texts[this.contents[entry]];
    if (this.kinds[entry] === SOURCE_LINE) return text || (this.packed.hasSource ? "" : "own code");
    if (this.kinds[entry] === LOOP_SITE) return `↻ ${text}`;
    if (this.kinds[entry] === LIBRARY_SITE) return `→ ${text} (library)`;
    if (this.kinds[entry] === LIBRARY_FUNCTION) return `↳ ${text} (library function)`;
    return `→ ${text}`;
  }

  /**
   * @param {number} entry
   * @param {string | undefined} ownFile Goes without saying.
   */
  place(entry, ownFile) {
    const file = this.packed.texts[this.files[entry]];
    const name = file === ownFile ? "" : file.split(/[/\\]/).pop();
    return [name, this.numbers[entry]].filter(Boolean).join(":") || "?";
  }

  /** @param {import("./scene.js").Scene} scene */
  show({ subject, threads, current }) {
    const parts = this.packed.figures.filter(
      (_, at) => data.series[at].isNew && threads.includes(data.series[at]),
    );
    const sums = new Figures(parts, this.holders.length, current.runs);
    const values = siteFigures.map(({ unit }, which) => {
      if (!(current instanceof SpanSums)) return sums.of("self", which);
      return unit === "ns" ? current.timeByLine(sums.size) : new Float64Array(sums.size);
    });
    const isSource = (/** @type {number} */ entry) => this.kinds[entry] === SOURCE_LINE;
    /** @type {number[]} */
    const lines = [];
    for (let entry = this.holders.indexOf(subject); this.holders[entry] === subject; entry++)
      if ((isSource(entry) && this.packed.hasSource) || values.some((list) => list[entry]))
        lines.push(entry);

    if (subject !== this.subject) this.table.element.parentElement?.scrollTo(0, 0);
    this.subject = subject;
    const file = data.functions[subject]?.file;
    element("lines-subject").textContent =
      nameOf(subject) + (file ? ` in ${file}` : "") + (isComparison ? ", in the new runs" : "");
    element("no-lines").hidden = lines.length > 0;
    const figures = siteFigures.map(({ title, unit }, which) => ({
      title,
      value: (/** @type {number} */ entry) => values[which][entry],
      // The time of a line or a library call is only what was seen there.
      text: (/** @type {number} */ entry) =>
        values[which][entry] ? figure({ unit }, values[which][entry], unit === "ns") : "",
    }));
    this.table.show({
      columns: [
        { title: "Line", kind: "remark", value: Number, text: (entry) => this.place(entry, file) },
        { title: "Code", kind: "code", value: Number, text: (entry) => this.content(entry) },
        ...figures.filter(({ value }) => lines.some(value)),
      ],
      lines,
      sortedBy: 0,
      classOf: (entry) => (isSource(entry) ? "source" : "site"),
      onChoose: (entry) =>
        this.callees[entry] !== NO_FUNCTION && go({ ...selecting(this.callees[entry]), match: "" }),
    });
  }
}
