// Headless Chromium for the tests. CHROMIUM names one that is not on PATH.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

// Runs `use` with a page, and fails on a script error or a use of the network.
exports.withPage = async (use) => {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, offline: true });
    const troubles = [];
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => /^http/.test(request.url()) && troubles.push(request.url()));
    await use(page, (file) => page.goto(pathToFileURL(file).href));
    assert.deepEqual(troubles, []);
  } finally {
    await browser.close();
  }
};
