// The selected function's call sites, loops and library functions in the order of its lines, with
// the time of each line, and its source if the page has that.

import { go, selecting } from "script/address.js";
import { data, element, isComparison, nameOf, NO_FUNCTION, unpack } from "script/data.js";
import { figure } from "script/format.js";
import { SpanSums } from "script/history.js";
import { Figures } from "script/sums.js";
import { Table } from "script/tables.js";

const [SOURCE_LINE, LOOP_SITE, LIBRARY_SITE, LIBRARY_FUNCTION] = [0, 1, 3, 4];
/** The lists that follow those of the metrics. */
const [COUNTS, BYTES] = [data.metrics.length, data.metrics.length + 1];

/**
 * The columns of figures: the chosen metric's comes last.
 * @param {number} metric
 * @returns {{title: string, unit: import("script/data.js").Metric["unit"], list: number}[]}
 */
function figuresFor(metric) {
  const usual = ["work", "time"].map((wanted) =>
    data.metrics.findIndex(({ name }) => name === wanted),
  );
  const metrics = [...usual.filter((which) => which !== metric), metric];
  return [
    { title: "Count", unit: "count", list: COUNTS },
    { title: "Bytes", unit: "bytes", list: BYTES },
    ...metrics
      .filter((which) => which >= 0)
      .map((list) => {
        const { name, unit } = data.metrics[list];
        return { title: name[0].toUpperCase() + name.slice(1), unit, list };
      }),
  ];
}

export class Lines {
  /** @param {import("script/data.js").PackedLines} packed */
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

  /** @param {import("script/scene.js").Scene} scene */
  show({ subject, threads, current, metric, state }) {
    const parts = this.packed.figures.filter(
      (_, at) => data.series[at].isNew && threads.includes(data.series[at]),
    );
    const sums = new Figures(parts, this.holders.length, current.runs);
    const listed = figuresFor(metric);
    const values = listed.map(({ list }) =>
      current instanceof SpanSums
        ? current.byLine(data.metrics[list]?.name, sums.size)
        : sums.of("self", list),
    );
    const isSource = (/** @type {number} */ entry) => this.kinds[entry] === SOURCE_LINE;
    /** @type {number[]} */
    const lines = [];
    for (let entry = this.holders.indexOf(subject); this.holders[entry] === subject; entry++)
      if ((isSource(entry) && this.packed.hasSource) || values.some((list) => list[entry]))
        lines.push(entry);

    const isNew = subject !== this.subject;
    if (isNew) this.table.element.parentElement?.scrollTo(0, 0);
    this.subject = subject;
    const file = data.functions[subject]?.file;
    element("lines-subject").textContent =
      nameOf(subject) + (file ? ` in ${file}` : "") + (isComparison ? ", in the new runs" : "");
    element("no-lines").hidden = lines.length > 0;
    const figures = listed.map(({ title, unit, list }, which) => ({
      title,
      value: (/** @type {number} */ entry) => values[which][entry],
      text(/** @type {number} */ entry) {
        const isSampled = current instanceof SpanSums || sums.isSampled("self", list, entry);
        return values[which][entry] ? figure({ unit }, values[which][entry], isSampled) : "";
      },
    }));
    this.table.show({
      columns: [
        { title: "Line", kind: "remark", value: Number, text: (entry) => this.place(entry, file) },
        { title: "Code", kind: "code", value: Number, text: (entry) => this.content(entry) },
        ...figures.filter(({ value }) => lines.some(value)),
      ],
      lines,
      sortedBy: 0,
      chosen: lines.find((entry) => String(this.numbers[entry]) === state.line),
      classOf: (entry) => (isSource(entry) ? "source" : "site"),
      onChoose: (entry) =>
        this.callees[entry] !== NO_FUNCTION && go({ ...selecting(this.callees[entry]), match: "" }),
    });
    if (isNew)
      this.table.element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
}
