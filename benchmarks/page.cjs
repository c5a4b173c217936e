// page.cjs PAGE ROUNDS: uses a page of `paths`, and prints as JSON the milliseconds of each step in
// each round. A step lasts until the browser has drawn the frame after it.

const { withPage } = require("../test/Html/Inputs/browser.cjs");

// Runs in the page.
async function timeSteps() {
  const find = (selector) => document.querySelector(selector);
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = {};
  const time = async (step, act) => {
    await drawn();
    const start = performance.now();
    act();
    await drawn();
    times[step] = performance.now() - start;
  };
  const press = (target, ...keys) => {
    for (const key of keys)
      find(target).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  };
  // A pan of the timeline, or a step of the cursor, paints all that is in sight.
  const timeRedraws = async (redraw) => {
    const all = [];
    for (let frame = 0; frame < 20; frame++) {
      await time("redraw", () => redraw(frame));
      all.push(times.redraw);
    }
    times.redraw = all.sort((a, b) => a - b)[all.length / 2];
  };

  await drawn();
  times.open = performance.now();
  await timeRedraws((frame) => press("#flame", frame % 2 ? "ArrowUp" : "ArrowDown"));
  press("#flame", "ArrowDown", "ArrowDown", "ArrowDown");
  await time("zoom", () => press("#flame", "Enter"));
  if (!location.hash.includes("zoom=")) throw new Error("the page did not zoom");
  await time("select", () => find("#functions tbody tr").click());
  await time("search", () => {
    find("#search").value = "true";
    find("#search").dispatchEvent(new Event("input"));
  });
  await time("next match", () => press("body", "n"));
  await time("invert", () => press("body", "2"));
  await time("callers and callees", () => press("body", "3"));
  await time("another metric", () => press("body", "m"));
  if (!find("#tabs [value=timeline]")) return times;
  await time("timeline", () => press("body", "4"));
  press("#timeline", "+");
  await timeRedraws(() => find("#timeline").dispatchEvent(new WheelEvent("wheel", { deltaX: 9 })));
  await time("slowest call", () => press("body", "s"));
  return times;
}

withPage(async (page, open) => {
  const all = {};
  for (let round = 0; round < Number(process.argv[3]); round++) {
    await page.goto("about:blank");
    await open(process.argv[2]);
    await page.waitForSelector("body[aria-busy=false]");
    for (const [step, ms] of Object.entries(await page.evaluate(timeSteps)))
      (all[step] ??= []).push(ms);
  }
  console.log(JSON.stringify(all));
});
