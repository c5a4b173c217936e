// What the counters and the threads' clocks add: metrics, lines, and running and waiting.

const assert = require("node:assert/strict");

exports.everyMetric = async (user, page) => {
  await user.open("counts.html");
  const offered = await page.locator("#metric option").allTextContents();
  assert.deepEqual(offered, ["calls", "time", "iterations", "allocated", "work", "leaked"]);
  await page.selectOption("#metric", "allocated");
  const parse = "parse: 640 B allocated (90.9%), self 640 B, calls 10";
  assert.equal(await user.hover("flame", 2, 0.5), parse);
  assert.deepEqual((await user.cells("metrics")).slice(2), [
    ["iterations", "207", "207"],
    ["allocated", "704 B", "704 B"],
    ["work", "5,050", "5,050"],
    ["leaked", "64 B", "64 B"],
  ]);
  // What was not counted is not 0.
  const old = (await user.cells("functions")).find(([name]) => name === "old");
  assert.deepEqual(old.slice(2, 4), ["–", "–"]);
};

exports.sitesByLine = async (user, page) => {
  await user.open("counts.html");
  await page.click("#tabs >> text=Lines");
  assert.equal(await user.text("lines-subject"), "parse in src/app.c");
  assert.deepEqual(await user.cells("lines"), [
    ["3", "own code", "", "", "929", "76.0 ms"],
    ["4", "→ malloc (library)", "10", "640 B", "500", ""],
    ["5", "↻ loop", "207", "", "621", ""],
    ["6", "→ memcpy (library)", "200", "8.00 kB", "3,000", "~4.00 ms"],
    ["util.h:2", "→ fail (library)", "1", "", "", ""],
  ]);
  await page.selectOption("#thread", { label: "helper (tid 10)" });
  assert.deepEqual(await user.cells("lines"), [
    ["3", "own code", "", "29", "20.0 ms"],
    ["5", "↻ loop", "7", "21", ""],
  ]);
  await user.back();

  await page.click("#callers td:text-is('main')");
  await user.press("g", "ArrowDown", "ArrowDown", "Enter");
  assert.equal(await user.text("selected"), "old");
  assert.match(await user.focus(), /^lines/);

  // The sites of a folded function stand at the call that leads to them.
  await user.open("folded.html", "#view=lines");
  await page.click("#functions td:text-is('main')");
  assert.deepEqual((await user.cells("lines"))[1].slice(0, 3), ["13", "↻ loop in parse", "200"]);

  await user.open("counts-twice.html", "#view=lines");
  await page.click("#functions td:text-is('parse')");
  assert.deepEqual((await user.cells("lines"))[2].slice(0, 3), ["5", "↻ loop", "207"]);
};

exports.sourceStaysText = async (user, page) => {
  await user.open("source.html", "#view=lines");
  const lines = (await user.cells("lines")).map((cells) => cells.slice(0, 3).join("|"));
  assert.deepEqual(lines.slice(0, 7), [
    "3|void parse(char *Text) {|",
    '4|  char *Copy = malloc(64); // </script><img src=x onerror=alert(1)> "NUMBERS"|',
    "4|→ malloc (library)|10",
    "5|  for (int At = 0; Text[At]; ++At)|",
    "5|↻ loop|207",
    "6|    memcpy(Copy, Text, 40);|",
    "6|→ memcpy (library)|200",
  ]);
  assert.deepEqual(lines.slice(-3), ["8|}|", "util.h:2|  fail();|", "util.h:2|→ fail (library)|1"]);
  assert.equal(await page.locator("img").count(), 0);
  await page.click("#callers td:text-is('main')");
  assert.equal((await user.cells("lines"))[1][1], '  parse("é");');
};

exports.runningAndWaiting = async (user) => {
  await user.open("counts.html", "#view=threads");
  assert.deepEqual(await user.cells("threads"), [
    ["counts (tid 1)", "100 ms", "60.0 ms", "~40.0 ms (40.0%)"],
    ["helper (tid 10)", "20.0 ms", "10.0 ms", "~10.0 ms (50.0%)"],
  ]);
  await user.press("g", "ArrowDown", "Enter");
  assert.deepEqual(await user.names("functions"), ["parse", "gone"]);
  assert.equal(await user.focus(), "threads helper (tid 10)");

  await user.open("deep.html", "#view=threads");
  assert.deepEqual(await user.cells("threads"), [["large (tid 1)", "120 ms", "–", "–"]]);
};

exports.locks = async (user, page) => {
  await user.open("locks.html", "#metric=iterations");
  await page.click("#tabs >> text=Threads");
  assert.doesNotMatch(await user.text("lock-waits"), /condition/);
  assert.match(await user.text("wake-waits"), /condition/);

  // Each row leads to its line, which has a time whatever the metric and the threads were.
  for (const table of ["locks", "lock-waits", "wake-waits"])
    for (const [at, cells] of (await user.cells(table)).entries()) {
      const [, name, line] = cells[table === "locks" ? 3 : 0].match(/^(\w+), locks\.cpp:(\d+): /);
      await page.locator(`#${table} tbody tr`).nth(at).click();
      assert.match(await user.text("lines-subject"), new RegExp(`^${name} in .*locks\\.cpp$`));
      assert.equal(await page.textContent("#lines [aria-current] td"), line);
      assert.match((await user.cells("callers"))[0][1], /^~?[1-9].* m?s$/);
      await user.back();
    }
};

exports.aLineFarDownIsBroughtIntoSight = async (user, page) => {
  await user.open("lengthy.html", "#view=lines&line=250");
  assert.equal(await page.textContent("#lines [aria-current] td"), "250");
  const [row, box] = await Promise.all(
    ["#lines [aria-current]", "#lines-view section"].map((part) =>
      page.locator(part).boundingBox(),
    ),
  );
  assert.ok(row.y >= box.y && row.y + row.height <= box.y + box.height + 1);
};

exports.theHeapOfAnIdleThread = async (user, page) => {
  // Whether the main thread of a real run counts as idle depends on the machine.
  for (const run of ["idle", "tangled"]) {
    await user.open(`${run}.html`);
    if (run === "idle") assert.deepEqual(await user.names("functions"), ["work"]);
    for (const metric of ["peak", "leaked"]) {
      await page.selectOption("#metric", metric);
      const [name, , self] = (await user.cells("functions"))[0];
      assert.deepEqual([name, self], ["main", "50.0 MB"]);
    }
  }
};
