// Runs the terminal's views, and reads their tables and figures.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");

exports.terminal = (...words) =>
  execFileSync(process.env.PPPROFILER, words, {
    env: { COLUMNS: "4000", LINES: "200" },
    maxBuffer: Infinity,
  }).toString();

// The page has a µ where a terminal may have none.
const withMicro = (text) => text.replaceAll(/(\d) us\b/g, "$1 µs");
exports.withMicro = withMicro;

// The rows of the first table whose heading matches, with a cell under each title; [] if there is
// no such table. A row starts with a figure.
exports.tableOf = (text, heading) => {
  const lines = withMicro(text).split("\n");
  const first = lines.findIndex((line) => / {2}/.test(line) && heading.test(line));
  if (first < 0) return [];
  const partsOf = (line) => [...line.matchAll(/\S+( \S+)*/g)];
  const starts = partsOf(lines[first]).map(({ index }) => index);
  return lines
    .slice(first + 1, lines.indexOf("", first))
    .filter((line) => /^ *[~>]?\d\S*( \S+)? {2}/.test(line))
    .map((line) => {
      const cells = starts.map(() => []);
      for (const { 0: part, index } of partsOf(line))
        cells[starts.findLastIndex((start) => start < index + part.length)].push(part);
      return cells.map((parts) => parts.join(" "));
    });
};

// The lines that `annotate` prints of one function, each with its figures by their titles.
exports.annotatedLines = (text) => {
  const lines = withMicro(text).split("\n");
  const first = lines.findIndex((line) => /^[ a-z]+ line$/.test(line));
  const titles = [...lines[first].matchAll(/ *(\w+)/g)];
  // Only a function with lines in several files has their names between them.
  let file = lines[0].match(/ {2}(\S+):\d+$/)[1];
  return lines.slice(first + 1, lines.indexOf("", first)).flatMap((line) => {
    const cells = titles.map(({ 0: all, 1: title, index }) => [
      title,
      line.slice(index, index + all.length).trim(),
    ]);
    if (/^\d+$/.test(cells.at(-1)[1])) return [{ ...Object.fromEntries(cells), file }];
    if (line.trim() !== "...") file = line.trim();
    return [];
  });
};

const SCALES = { "": 1, ns: 1, µs: 1e3, ms: 1e6, s: 1e9, B: 1, kB: 1e3, MB: 1e6, GB: 1e9 };

// The least and the most that some figures can add up to, given that they are rounded.
exports.rangeOf = (figures) => {
  const range = [0, 0];
  for (const figure of figures.filter(Boolean)) {
    const [, mark, digits, unit = ""] =
      figure.replaceAll(",", "").match(/^(~?)([\d.]+)(?: (\S+))?$/) ?? assert.fail(figure);
    // The zeros at the end of an estimate may stand for digits that are unknown.
    const zeros = mark ? digits.match(/0*$/)[0].length : 0;
    const step = unit ? 10 ** -(digits.split(".")[1]?.length ?? -zeros) : 0;
    range[0] += (Number(digits) - step / 2) * SCALES[unit];
    range[1] += (Number(digits) + step / 2) * SCALES[unit];
  }
  return range;
};

exports.assertOverlap = ([least, most], [otherLeast, otherMost = otherLeast], what) =>
  assert.ok(
    least <= otherMost * (1 + 1e-12) && otherLeast <= most * (1 + 1e-12),
    `${what}: ${least} to ${most}, but ${otherLeast} to ${otherMost}`,
  );
