// Connects the controls, the flame graph and the tables.

import { Flame } from "./flame.js";
import { count, duration, percent, signed, time } from "./format.js";
import { NO_ROW, noTotals, Paths, SELF_SAMPLED, Sums, TOTAL_SAMPLED } from "./model.js";
import { Table } from "./tables.js";

/**
 * @typedef {import("./model.js").Totals} Totals
 * @typedef {import("./tables.js").Column} Column
 * @typedef {(row: number) => Totals} TotalsOf
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @type {import("./model.js").Data} */
const data = JSON.parse(element("data").textContent ?? "");
const isDiff = data.baseRuns > 0;
const paths = new Paths(data);
const flame = new Flame(/** @type {HTMLCanvasElement} */ (element("flame")), paths);
const functions = new Table(element("functions"), isDiff ? 1 : 2, choose);
const callers = new Table(element("callers"), 1, choose);
const callees = new Table(element("callees"), 1, choose);

let base = new Sums(paths, [], 1);
let current = base;
/** For each row, whether the search finds it; empty without a search. */
let found = new Uint8Array();

/** @param {number} row */
const nameOf = (row) => (row === NO_ROW ? "(all)" : data.rows[row].name);
const byCalls = () => control("metric").value === "calls";
/** @param {Sums} sums */
const widthsOf = (sums) => (byCalls() ? sums.totalCalls : sums.totalNs);
const shownSide = () => (control("side").value === "base" ? base : current);

const hues = data.rows.map(({ name }) => {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.charCodeAt(0)) % 9973;
  return `hsl(${14 + (hash % 38)} 90% ${66 + (hash % 11)}%)`;
});

/** @param {number} node */
function colourOf(node) {
  const row = paths.row[node];
  if (found.length) return found[row] ? "#d9a7ff" : "#dfe3e9";
  if (!isDiff) return row === NO_ROW ? "#dfe3e9" : hues[row];
  const [before, after] = [widthsOf(base)[node], widthsOf(current)[node]];
  const change = (after - before) / Math.max(before, after, 1);
  const strength = Math.abs(change);
  return `hsl(${change > 0 ? 4 : 215} ${Math.min(400 * strength, 90)}% ${90 - 24 * strength}%)`;
}

function showFlame() {
  flame.show({
    widths: widthsOf(shownSide()),
    label: (node) => nameOf(paths.row[node]),
    colour: colourOf,
  });
  control("reset").disabled = flame.zoom === 0;
  describe(undefined);
}

/** @param {number | undefined} node */
function describe(node) {
  let text = "Click a frame to zoom in. ~ marks times that come from samples.";
  if (node !== undefined && isDiff) {
    const calls = (/** @type {Sums} */ sums) => count((node ? sums.calls : sums.totalCalls)[node]);
    text =
      `${nameOf(paths.row[node])}: ${duration(base.totalNs[node])} → ` +
      `${duration(current.totalNs[node])}, calls ${calls(base)} → ${calls(current)}`;
  } else if (node !== undefined) {
    const { totalNs, selfNs, sampled } = current;
    text =
      `${nameOf(paths.row[node])}: ${time(totalNs[node], !!(sampled[node] & TOTAL_SAMPLED))} ` +
      `(${percent(totalNs[node], totalNs[0])}), ` +
      `self ${time(selfNs[node], !!(sampled[node] & SELF_SAMPLED))}, ` +
      `calls ${count((node ? current.calls : current.totalCalls)[node])}`;
  } else if (isDiff) {
    text = "Red frames grew and blue ones shrank. Click a frame to zoom in.";
  }
  element("hover").textContent = text;
}

/**
 * The column of one figure and, in a comparison, that of its change before it.
 * @param {string} title
 * @param {"selfNs" | "totalNs" | "calls"} field
 * @param {TotalsOf} before
 * @param {TotalsOf} after
 * @returns {Column[]}
 */
function figureColumns(title, field, before, after) {
  const spell = field === "calls" ? count : duration;
  const bit = { selfNs: SELF_SAMPLED, totalNs: TOTAL_SAMPLED, calls: 0 }[field];
  /** @type {Column} */
  const figure = {
    title,
    value: (row) => after(row)[field],
    text: (row) => (after(row).sampled & bit ? "~" : "") + spell(after(row)[field]),
  };
  if (!isDiff) return [figure];
  const value = (/** @type {number} */ row) => after(row)[field] - before(row)[field];
  const text = (/** @type {number} */ row) => signed(value(row), spell);
  return [{ title: `Δ ${title}`, kind: "change", value, text }, figure];
}

/**
 * @param {string} title
 * @returns {Column}
 */
function nameColumn(title) {
  const text = (/** @type {number} */ row) => (row === NO_ROW ? "(start)" : nameOf(row));
  return { title, kind: "name", value: text, text };
}

/** @param {Totals} totals */
const hasFigures = (totals) => totals.calls > 1e-6 || totals.totalNs > 0;

function showFunctions() {
  /** @type {TotalsOf[]} */
  const [before, after] = [(row) => base.rows[row], (row) => current.rows[row]];
  const place = (/** @type {number} */ row) => data.rows[row].location;
  /** @type {Column} */
  const location = { title: "Location", kind: "location", value: place, text: place };
  /** @type {Column} */
  const share = {
    title: "Self %",
    value: (row) => after(row).selfNs,
    text: (row) => percent(after(row).selfNs, current.totalNs[0]),
  };
  /** @type {Column[]} */
  const columns = [
    nameColumn("Function"),
    ...(isDiff ? [] : [location]),
    ...figureColumns("Self", "selfNs", before, after),
    ...(isDiff ? [] : [share]),
    ...figureColumns("Total", "totalNs", before, after),
    ...figureColumns("Calls", "calls", before, after),
  ];
  const isListed = (/** @type {Sums} */ sums, /** @type {number} */ row) =>
    hasFigures(sums.rows[row]) && 100 * sums.rows[row].totalNs >= data.minPercent * sums.totalNs[0];
  const rows = [...data.rows.keys()].filter(
    (row) => (isListed(base, row) || isListed(current, row)) && (!found.length || found[row]),
  );
  functions.show(columns, rows);
  element("more").hidden = !functions.hasMore();
}

/** @param {number} row */
function choose(row) {
  if (row === NO_ROW) return;
  functions.chosen = row;
  functions.render();
  const { name, fullName, location } = data.rows[row];
  element("selected").textContent = name;
  element("full-name").textContent = `${location}  ${fullName === name ? "" : fullName}`;
  const sides = [base.neighbours(row), current.neighbours(row)];
  for (const [table, title, lists] of /** @type {const} */ ([
    [callers, "Called by", sides.map((side) => side.callers)],
    [callees, "Calls to", sides.map((side) => side.callees)],
  ])) {
    /** @type {TotalsOf[]} */
    const [before, after] = lists.map((list) => (other) => list.get(other) ?? noTotals());
    const columns = [
      nameColumn(title),
      ...figureColumns("Time", "totalNs", before, after),
      ...figureColumns("Calls", "calls", before, after),
    ];
    const others = [...lists[1].keys()];
    table.show(
      columns,
      others.filter((other) => hasFigures(before(other)) || hasFigures(after(other))),
    );
  }
}

function search() {
  const wanted = control("search").value.trim().toLowerCase();
  found = Uint8Array.from(wanted ? data.rows : [], ({ name }) =>
    Number(name.toLowerCase().includes(wanted)),
  );
  const widths = widthsOf(shownSide());
  const covered = new Uint8Array(paths.size);
  let matched = 0;
  for (let node = 1; wanted && node < paths.size; node++) {
    covered[node] = covered[paths.parent[node]] || found[paths.row[node]];
    if (covered[node] && !covered[paths.parent[node]]) matched += widths[node];
  }
  const whole = byCalls() ? "calls" : "time";
  element("matches").textContent = wanted && `${percent(matched, widths[0])} of the ${whole}`;
  showFunctions();
  showFlame();
}

/** @type {[string, (series: import("./model.js").Series) => boolean][]} */
const threadChoices = [["all", () => true]];

function chooseThreads() {
  const series = data.series.filter(threadChoices[Number(control("thread").value)][1]);
  const sumsOf = (/** @type {boolean} */ isNew, /** @type {number} */ runs) =>
    new Sums(
      paths,
      series.filter((one) => one.isNew === isNew),
      runs,
    );
  current = sumsOf(true, data.newRuns);
  if (isDiff) base = sumsOf(false, data.baseRuns);
  element("summary").textContent = isDiff
    ? `calls ${count(base.totalCalls[0])} → ${count(current.totalCalls[0])}, ` +
      `time ${duration(base.totalNs[0])} → ${duration(current.totalNs[0])}`
    : data.summary;
  search();
  choose(functions.chosen ?? functions.rows[0] ?? NO_ROW);
}

/** @param {number} node */
function zoomTo(node) {
  flame.zoom = node;
  showFlame();
}

function start() {
  document.title = `${data.command} – PPProfiler`;
  element("command").textContent = data.command;
  for (const warning of data.warnings)
    element("warnings").appendChild(document.createElement("li")).textContent = warning;
  element("side-label").hidden = !isDiff;
  if (data.series.some((one) => one.isWaiting))
    threadChoices.unshift(["those that work", (one) => !one.isWaiting]);
  for (const title of new Set(data.series.map((one) => one.title)))
    threadChoices.push([title, (one) => one.title === title]);
  for (const [index, [title]] of threadChoices.entries())
    element("thread").append(new Option(title, String(index)));

  element("thread").addEventListener("change", chooseThreads);
  element("metric").addEventListener("change", search);
  element("side").addEventListener("change", search);
  element("search").addEventListener("input", search);
  element("reset").addEventListener("click", () => zoomTo(0));
  element("more").addEventListener("click", () => {
    functions.showMore();
    showFunctions();
  });
  flame.canvas.addEventListener("mousemove", (event) => describe(flame.nodeAt(event)));
  flame.canvas.addEventListener("mouseleave", () => describe(undefined));
  flame.canvas.addEventListener("click", (event) => {
    const node = flame.nodeAt(event);
    if (node === undefined) return;
    zoomTo(node);
    choose(paths.row[node]);
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && zoomTo(0));
  addEventListener("resize", showFlame);
  chooseThreads();
  // The graph's scroll bar, if it needs one, takes some of its width.
  showFlame();
}

start();
