// page.cjs BROWSER [CHECK...]: uses the pages in the current directory, in one browser. A CHECK is
// the name of one, or of a file of them. The default is all.

const { withPage } = require("./browser.cjs");
const { User } = require("./user.cjs");

const FILES = ["counts", "graphs", "history", "state", "terminal", "timeline"];
// Firefox's driver can neither switch the colour scheme nor make two clicks a double one.
const ONLY_IN_CHROMIUM = ["lightAndDark", "aDoubleClickZoomsOnce"];

const files = Object.fromEntries(FILES.map((file) => [file, require(`./${file}.cjs`)]));
const checks = Object.assign({}, ...Object.values(files));
const [browser, ...named] = process.argv.slice(2);
const wanted = (named.length ? named : FILES)
  .flatMap((name) => (name in files ? Object.keys(files[name]) : name))
  .filter((name) => browser === "chromium" || !ONLY_IN_CHROMIUM.includes(name));

withPage(async (page) => {
  for (const name of wanted)
    await checks[name](new User(page), page).catch((error) => {
      console.error(`${name} in ${browser}: ${error.stack}`);
      process.exitCode = 1;
    });
}, browser);
