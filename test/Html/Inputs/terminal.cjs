// The page has the figures of the terminal's views. Each NAME in PROFILES has a NAME.ppp that
// tracked the heap, and a NAME.html; each in TRACES has a trace and its page. FUNCTIONS says how
// many functions of each are looked at closely.

const assert = require("node:assert/strict");
const {
  annotatedLines,
  assertOverlap,
  rangeOf,
  tableOf,
  terminal,
  withMicro,
} = require("./screen.cjs");

const listed = (variable) => process.env[variable].split(" ");

// Those that are called often and have most below them, where a program's recursion is.
function hubsOf(run, metric) {
  const text = terminal("report", `--metric=${metric}`, "--sort=total", "--limit=99", `${run}.ppp`);
  const names = tableOf(text, /self%/)
    .filter(([, , , calls]) => rangeOf([calls])[0] > 2)
    .map((cells) => cells.at(-2));
  assert.ok(names.length, `${run} has no function that is called often`);
  return names.slice(0, Number(process.env.FUNCTIONS));
}

// A name may stand for several functions, each with a section.
function sectionOf(text, name) {
  const sections = text.split(/^(?=\S.*\n[\d,]+ calls?[,;] )/m);
  return sections.find((one) => one.startsWith(`${name}  `)) ?? assert.fail(`${name} in ${text}`);
}

exports.functionsAsInReport = async (user) => {
  for (const run of [...listed("PROFILES"), ...listed("TRACES")]) {
    await user.open(`${run}.html`);
    const header = withMicro(terminal("report", `${run}.ppp`))
      .split("\n\n")[0]
      .split("\n");
    const [command, state] = header[0].split("  ");
    assert.deepEqual(
      [await user.text("command"), await user.text("state")],
      [command.split(" ")[0], state],
    );
    assert.deepEqual(
      (await user.text("summary")).split("\n").sort(),
      header
        .slice(1)
        .filter((line) => !line.startsWith("warning:"))
        .map((line) => line.replace(" (--thread=all)", ""))
        .sort(),
    );

    // No metric loses a thread that has a share of it.
    for (const metric of (await user.metrics()).filter((name) => name !== "calls")) {
      await user.pick("metric", metric);
      const shown = new Map(
        (await user.allCells("functions")).map(([name, , self, share, total, calls]) => [
          name,
          [share, self, total, calls],
        ]),
      );
      const text = terminal("report", `--metric=${metric}`, "--limit=9999", `${run}.ppp`);
      // The page has no row for what was never called and has none of the metric.
      const rows = tableOf(text, /self%/).filter(
        ([, , total, calls]) => total !== "0" && (total !== "~0" || calls !== "0"),
      );
      assert.ok(rows.length || metric !== "time", text);
      for (const cells of rows)
        assert.deepEqual(
          [run, metric, cells.at(-2), shown.get(cells.at(-2))],
          [run, metric, cells.at(-2), cells.slice(0, 4)],
        );
    }
  }
};

// Follows the widest frames down.
exports.framesAsInTree = async (user) => {
  for (const run of listed("PROFILES")) {
    await user.open(`${run}.html`);
    const rows = tableOf(terminal("tree", "--min-percent=1", `${run}.ppp`), /total%/).map(
      ([share, total, self, calls, name]) =>
        `${name.replace(/^[ |+`*]+/, "")}: ${total} (${share}), self ${self}, calls ${calls}`,
    );
    const frames = await user.widestFrames("flame", 5);
    for (const frame of frames.slice(1).filter((text) => /\((\d\d+|[2-9])[.\d]*%/.test(text)))
      assert.ok(rows.includes(frame), `${frame} is not among\n${rows.slice(0, 20).join("\n")}`);
  }
};

exports.neighboursAsInCallers = async (user) => {
  for (const run of listed("PROFILES")) {
    await user.open(`${run}.html`, "#view=pair&thread=all");
    for (const name of hubsOf(run, "work"))
      for (const metric of ["time", "work"]) {
        await user.pick("metric", metric);
        await user.choose(name);
        const words = [`--function=${name}`, `--metric=${metric}`, "--min-percent=0"];
        const text = sectionOf(terminal("callers", ...words, "--thread=all", `${run}.ppp`), name);
        for (const [table, heading] of [
          ["callers", /called by/],
          ["callees", /calls to/],
        ]) {
          const where = `${table} of ${name} in ${run}`;
          const wanted = tableOf(text, heading)
            .filter(([, total, calls]) => total !== "0" || calls !== "0")
            .map(([, total, calls, other]) => [
              other.replace(/^\(start.*/, "(start of a thread)"),
              total,
              calls,
            ]);
          assert.ok(wanted.length || table === "callees", text);
          const shown = await user.allCells(table);
          assert.deepEqual([where, shown.sort()], [where, wanted.sort()]);
          const [root, widest] = await user.widestFrames(`${table}-graph`, 1);
          assert.ok(
            root.startsWith(`${name}: ${withMicro(text).match(/total (.*?) \(/)[1]} `),
            root,
          );
          assert.ok(
            widest === root ||
              wanted.some(([other, total]) => widest.startsWith(`${other}: ${total} `)),
            `${widest} among the ${where}`,
          );
        }
      }
  }
};

// Reads the range of what the selected function has on one line, under one title. The row of a call
// has its callee's figures.
async function linesOf(user) {
  const [titles, rows] = [await user.titles("lines"), await user.allCells("lines")];
  const subject = await user.text("lines-subject");
  const isCall = (code) => code.startsWith("→") && !code.endsWith("(library)");
  return (file, line, title, extent) => {
    const place = subject.endsWith(file) ? String(line) : `${file.split("/").pop()}:${line}`;
    const all = rows.filter(
      ([own, code]) => own === place && (extent === "total" || !isCall(code)),
    );
    const rangeIn = (some) => rangeOf(some.map((cells) => cells[titles.indexOf(title)]));
    // A library function repeats a part of the figures of the library call that it ran in, if any.
    return [rangeIn(all.filter(([, code]) => !code.startsWith("↳")))[0], rangeIn(all)[1]];
  };
}

exports.linesAsInAnnotate = async (user) => {
  for (const run of listed("PROFILES")) {
    await user.open(`${run}.html`, "#view=lines&metric=allocations");
    for (const name of hubsOf(run, "work")) {
      await user.choose(name);
      const rangeAt = await linesOf(user);
      const text = sectionOf(terminal("annotate", `--function=${name}`, `${run}.ppp`), name);
      const lines = annotatedLines(text);
      assert.ok(
        lines.some(({ work }) => work),
        text,
      );
      const start = text.match(/:(\d+)\n/)[1];
      for (const { file, line, work, time, allocs } of lines) {
        const where = `${name} at ${file}:${line} in ${run}`;
        const [works, times] = ["Work", "Time"].map((title) => rangeAt(file, line, title, "total"));
        const allocations = rangeAt(file, line, "Allocations", "self");
        assertOverlap(works, rangeOf([work]), `work of ${where}`);
        assertOverlap(allocations, rangeOf([allocs]), `allocations of ${where}`);
        // In the page, a function's first line also has the time that was seen on no line.
        const [least, most] = rangeOf([time]);
        assertOverlap(times, [least, line === start ? Infinity : most], `time of ${where}`);
      }
    }
  }
};

exports.bytesAsInHeap = async (user) => {
  for (const run of listed("PROFILES")) {
    const text = terminal("heap", "--limit=99999", `${run}.ppp`);
    const [, peak, leaked, allocations] = text.match(
      /^Heap: peak (.*?), \D+(.*?), ([\d,]+) allocation/m,
    );
    await user.open(`${run}.html`);
    for (const [metric, whole] of Object.entries({ peak, leaked, allocations })) {
      await user.pick("view", "flame");
      await user.pick("metric", metric);
      const [all] = await user.widestFrames("flame", 0);
      assert.ok(all.startsWith(`(all): ${whole} `), `${all} in ${run}, and not ${whole}`);

      // The line with the largest path, over all of its paths.
      const rows = tableOf(text, new RegExp(`^ *share +${metric} `))
        .map(([, figure, , path, location]) => [path.split(" > ").pop(), location, figure])
        .filter(([, location]) => /:\d+$/.test(location));
      assert.ok(rows.length || metric === "leaked", text);
      if (!rows.length) continue;
      const [name, location] = rows[0];
      const figures = rows.filter((row) => row[0] === name && row[1] === location);
      await user.pick("view", "lines");
      await user.choose(name);
      const title = metric[0].toUpperCase() + metric.slice(1);
      const rangeAt = await linesOf(user);
      assertOverlap(
        rangeAt(...location.split(":"), title, "self"),
        rangeOf(figures.map(([, , figure]) => figure)),
        `${metric} of ${name} at ${location} in ${run}`,
      );
    }
  }
};

exports.callsAsInSlowest = async (user) => {
  for (const run of listed("TRACES")) {
    await user.open(`${run}.html`);
    let compared = 0;
    for (const name of hubsOf(run, "time")) {
      const text = withMicro(terminal("slowest", `--function=${name}`, "--limit=5", `${run}.ppp`));
      // The terminal takes the functions of one name together.
      if (/more functions? of that name/.test(text)) continue;
      compared++;
      await user.choose(name);
      const wanted = [...text.matchAll(/^#\d+ {2}(\S+ \S+).* at (.*?), .*?(\S+ \(tid \d+\))$/gm)];
      assert.deepEqual(
        (await user.cells("slowest")).map((cells) => cells.join().replace(">", "")),
        wanted.map(([, took, at, thread]) => [thread, at, took].join()),
      );
      assert.ok(wanted.length, text);
      const [, calls, spread] = text.match(/^([\d,]+) calls?: (.*)$/m);
      if (calls !== "1")
        assert.equal(await user.text("spread"), `${calls} traced calls: ${spread}`);
    }
    assert.ok(compared, `no function of ${run} has a name of its own`);
  }
};

exports.threadsAsInTheirView = async (user) => {
  for (const run of ["locks", ...listed("PROFILES")]) {
    await user.open(`${run}.html`, "#view=threads");
    const rows = await user.cells("threads");
    const wanted = tableOf(terminal("threads", `${run}.ppp`), /runnable +blocked/);
    assert.equal(rows.length, wanted.length);
    for (const [running, runnable, blocked, title, place = ""] of wanted) {
      const [, total, ...figures] = rows.find(([name]) => name === title);
      const [waiting, waitedIn = ""] = figures.splice(3);
      assert.deepEqual([...figures, waitedIn], [running, runnable, blocked, place]);
      assertOverlap(rangeOf([total]), rangeOf(figures), `the total of ${title}`);
      const waited = rangeOf([waiting.replace(/ \(.*/, "")]);
      assertOverlap(waited, rangeOf([runnable, blocked]), `the waiting of ${title}`);
    }
  }
};

exports.waitsAsInLocks = async (user) => {
  await user.open("locks.html", "#view=threads");
  const text = terminal("locks", "--limit=99", "locks.ppp");
  const locks = tableOf(text, /longest hold/).map(([ns, waits, , name]) => [name, ns, waits]);
  assert.deepEqual(locks.map(([name]) => name).sort(), ["Plain", "Shared"]);
  assert.deepEqual(
    (await user.cells("locks")).map((cells) => cells.slice(0, 3)),
    locks,
  );
  // The paths that waited for a lock come first, and those that waited to be woken last.
  const parts = text.split("\n\n").filter((part) => / kind /.test(part));
  for (const [table, part] of [
    ["lock-waits", parts[0]],
    ["wake-waits", parts[1]],
  ]) {
    const rows = tableOf(`${part}\n`, / kind /);
    const wanted = rows.flatMap(([ns, waits, , kind, name, location], at) => {
      if (!kind) return [];
      const [holder, place] = rows[at + 1].slice(-2);
      const blamed = place ? `${holder.replace(/^\w+ by /, "")}, ${place}` : "(not seen)";
      return [[`${name}, ${location}: ${kind}`, ns, waits, blamed]];
    });
    assert.ok(wanted.length, text);
    const shown = await user.cells(table);
    assert.deepEqual(
      shown.map((cells) => [...cells.slice(0, 3), cells[3].replace(/: [\d.]+%$/, "")]),
      wanted,
    );
  }
};
