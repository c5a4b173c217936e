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

/**
 * "36", or "util.h:2" for a line outside the function's own file.
 * @param {number} fn
 * @param {string | undefined} file
 * @param {number} line
 */
export function placeIn(fn, file, line) {
  const name = file === data.functions[fn].file ? "" : file?.split(/[/\\]/).pop();
  return [name, line].filter(Boolean).join(":") || "?";
}

/**
 * By function: whether it calls a library function with such a name, or was seen inside one.
 * @param {(name: string) => boolean} isWanted
 */
export function usersOfLibrary(isWanted) {
  const users = data.functions.map(() => false);
  if (!data.lines) return users;
  const { texts, holders, kinds, contents } = data.lines;
  const [holderOf, kindOf, textOf] = [holders, kinds, contents].map(unpack);
  kindOf.forEach((kind, entry) => {
    if ((kind === LIBRARY_SITE || kind === LIBRARY_FUNCTION) && isWanted(texts[textOf[entry]]))
      users[holderOf[entry]] = true;
  });
  return users;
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
    /** @type {string | undefined} The one that the address names. */
    this.line = undefined;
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

  /** @param {number} entry */
  place(entry) {
    return placeIn(this.holders[entry], this.packed.texts[this.files[entry]], this.numbers[entry]);
  }

  /** @param {import("script/scene.js").Scene} scene */
  show({ subject, threads, current, metric, state }) {
    const ofThreads = this.packed.figures[threads.sides[threads.sides.length - 1]];
    const sums = new Figures([ofThreads], this.holders.length, current.runs);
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
        const value = values[which][entry];
        if (!value) return "";
        if (current instanceof SpanSums) return figure({ unit }, value, true);
        const errorNs = sums.errorOf("self", list, [entry]);
        return figure({ unit }, value, sums.isSampled("self", list, entry), errorNs);
      },
    }));
    this.table.show({
      columns: [
        { title: "Line", kind: "remark", value: Number, text: (entry) => this.place(entry) },
        { title: "Code", kind: "code", value: Number, text: (entry) => this.content(entry) },
        ...figures.filter(({ value }) => lines.some(value)),
      ],
      lines,
      sortedBy: 0,
      chosen: lines.find((entry) => this.place(entry) === state.line),
      classOf: (entry) => (isSource(entry) ? "source" : "site"),
      onChoose: (entry) =>
        this.callees[entry] !== NO_FUNCTION && go({ ...selecting(this.callees[entry]), match: "" }),
    });
    if (isNew || state.line !== this.line) this.table.revealChosen();
    this.line = state.line;
  }
}
