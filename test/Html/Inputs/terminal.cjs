// The page has the figures of the terminal's views, on a real and recursive program.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");

const LEVELS = ["tangled", "tangled-light"];
const FUNCTIONS = ["sum", "product", "atom", "parse"];

const terminal = (...words) =>
  execFileSync(process.env.PPPROFILER, words, { env: { COLUMNS: "200" } })
    .toString()
    .replaceAll(/(\d) us\b/g, "$1 µs");

// The rows of the table whose heading has that text.
const tableOf = (text, heading) =>
  text
    .split("\n\n")
    .find((part) => part.split("\n")[0].includes(heading))
    .split("\n")
    .slice(1)
    .map((line) => line.trim().split(/ {2,}/))
    .filter((cells) => cells.length > 2);

const choose = (page, name) => page.click(`#functions td:text-is('${name}')`);

exports.functionsAsInReport = async (user) => {
  for (const run of LEVELS) {
    await user.open(`${run}.html`);
    const text = terminal("report", "--limit=50", `${run}.ppp`);
    const rows = await user.cells("functions");
    for (const name of FUNCTIONS) {
      const [, self, total, calls] = tableOf(text, "self%").find((cells) => cells[6] === name);
      const own = rows.find(([shown]) => shown === name);
      assert.deepEqual([own[2], own[4], own[5]], [self, total, calls], `${name} in ${run}`);
    }
    const header = text.split("\n\n")[0].replace(" (--thread=all)", "").split("\n").slice(1);
    assert.deepEqual((await user.text("summary")).split("\n"), header);
  }
};

exports.neighboursAsInCallers = async (user, page) => {
  for (const run of LEVELS)
    for (const metric of ["time", "work"]) {
      await user.open(`${run}.html`, `#metric=${metric}`);
      for (const name of FUNCTIONS) {
        await choose(page, name);
        const words = [`--function=${name}`, `--metric=${metric}`, "--min-percent=0"];
        const text = terminal("callers", ...words, `${run}.ppp`);
        for (const [table, heading] of [
          ["callers", "called by"],
          ["callees", "calls to"],
        ]) {
          const wanted = tableOf(text, heading).map(([, total, calls, other]) => [
            other,
            total,
            calls,
          ]);
          assert.deepEqual(
            (await user.cells(table)).sort(),
            wanted.sort(),
            `${heading} ${name} in ${run}`,
          );
        }
      }
    }
};

exports.linesAsInAnnotate = async (user, page) => {
  await user.open("tangled.html", "#view=lines&metric=allocations");
  for (const name of FUNCTIONS) {
    await choose(page, name);
    const titles = await page.locator("#lines th").allTextContents();
    const rows = await user.cells("lines");
    const sumAt = (line, title) =>
      rows
        .filter((cells) => cells[0] === String(line) && !cells[1].startsWith("↳"))
        .reduce(
          (sum, cells) => sum + Number(cells[titles.indexOf(title)]?.replace(/\D/g, "") ?? 0),
          0,
        );
    const { lines } = JSON.parse(
      terminal("annotate", "--format=json", `--function=${name}`, "tangled.ppp"),
    );
    for (const { line, total_work } of lines)
      assert.equal(sumAt(line, "Work"), total_work, `${name}:${line}`);
    const allocating = lines.find(({ allocations }) => allocations);
    assert.equal(Boolean(allocating), name === "atom");
    if (allocating) assert.equal(sumAt(allocating.line, "Allocations"), allocating.allocations);
  }
  // A call of the program's own function has a time, too.
  const call = (await user.cells("lines")).find(([, code]) => code === "→ sum");
  assert.ok(
    call.some((cell) => / [mµ]?s$/.test(cell)),
    call,
  );
};

exports.theHeapOfAnIdleThread = async (user, page) => {
  await user.open("tangled.html");
  assert.ok(!(await user.names("functions")).includes("main"));
  for (const metric of ["peak", "leaked"]) {
    await page.selectOption("#metric", metric);
    const [name, , self] = (await user.cells("functions"))[0];
    assert.deepEqual([name, self], ["main", "50.0 MB"]);
    assert.match(terminal("report", `--metric=${metric}`, "tangled.ppp"), /50.0 MB .* main/);
  }
  assert.match(terminal("heap", "tangled.ppp"), /50.0 MB .* main/);
};

exports.threadsAndLocksAsInTheirViews = async (user) => {
  await user.open("locks.html", "#view=threads");
  const rows = await user.cells("threads");
  for (const [running, runnable, blocked, title, place = ""] of tableOf(
    terminal("threads", "locks.ppp"),
    "runnable",
  )) {
    const own = rows.find(([name]) => name === title);
    assert.deepEqual(
      [...own.slice(-5, -2), own.at(-1).replace(" us", " µs")],
      [running, runnable, blocked, place],
    );
  }
  const locks = tableOf(terminal("locks", "--limit=99", "locks.ppp"), "longest hold");
  const shown = (await user.cells("locks")).map(([, waited, waits]) => [waited, waits]);
  assert.deepEqual(
    shown,
    locks.map((cells) => cells.slice(0, 2)),
  );
};

exports.aFilesFunctionsAreFound = async (user, page) => {
  await user.open("initializer.html");
  await page.fill("#search", "scanner.cpp");
  assert.deepEqual((await user.names("functions")).sort(), [
    "scan",
    "{initializers of scanner.cpp}",
  ]);
};

exports.anImpossibleTimeReadsAsZero = async (user) => {
  await user.open("initializer.html");
  assert.match(terminal("report", "initializer.ppp"), /~0 .* scan/);
  assert.equal((await user.cells("functions")).find(([name]) => name === "scan")[2], "~0");
};
