// Headless browsers for the tests. CHROMIUM and FIREFOX name ones that are not on PATH.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium, firefox } = require("playwright-core");

const onPath = (...names) =>
  execSync(names.map((name) => `command -v ${name}`).join(" || "))
    .toString()
    .trim();

const launchers = {
  chromium: () =>
    chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    }),
  // This channel speaks WebDriver BiDi, and so drives a Firefox without Playwright's patches.
  // Playwright 1.66 sends it emulation.setMediaFeaturesOverride, which Firefox 153 refuses.
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
      firefoxUserPrefs: {
        // No host is looked up or reached, and the services that would try are off.
        "network.dns.disabled": true,
        "network.trr.mode": 5,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": false,
        "browser.region.network.url": "",
        "dom.push.connection.enabled": false,
      },
    }),
};

// Runs `use` with a page, and fails on a script error or a use of the network.
exports.withPage = async (use, browserName = "chromium") => {
  const browser = await launchers[browserName]();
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
