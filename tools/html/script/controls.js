// The heading and the controls. A control only changes the address, and is then set from the scene
// like all else, so it cannot disagree with what is shown.

import { endGesture, go, selecting } from "script/address.js";
import { CALLS, data, element, isComparison, NO_FUNCTION } from "script/data.js";
import { amount, countOf, withUnitsAttached } from "script/format.js";
import { functionTable } from "script/functions.js";
import { bindKeys } from "script/keys.js";
import { stepThroughMatches } from "script/matches.js";
import { threadChoices, views } from "script/scene.js";
import { showingCall, slowestCalls, spellCall } from "script/tracks.js";

/** @typedef {import("script/scene.js").Scene} Scene */

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (element(id));
const wholeView = { zoom: "", callers: "", callees: "", from: "", to: "", match: "" };

function focusView() {
  const stops = "#views > :not([hidden]) [tabindex='0']";
  /** @type {HTMLElement | null} */ (document.querySelector(stops))?.focus();
}

/** @param {string} view */
function openView(view) {
  go({ ...wholeView, view: view === views[0].id ? "" : view });
}

/**
 * Shows the selected function's slowest call, or the next slowest.
 * @param {Scene} scene
 */
function stepThroughSlowest({ subject, namedThreads, state }) {
  const { slowest } = slowestCalls(subject, namedThreads, 100);
  const at = slowest.findIndex((call) => spellCall(call) === state.call) + 1;
  if (subject === NO_FUNCTION || !slowest.length) return;
  go({ ...selecting(subject), ...showingCall(slowest[at % slowest.length]) });
  focusView();
}

/** @param {string} id A menu's. */
function chooseNext(id, step = 1) {
  const menu = /** @type {HTMLSelectElement} */ (element(id));
  do menu.selectedIndex = (menu.selectedIndex + step + menu.length) % menu.length;
  while (menu.selectedOptions[0].disabled);
  menu.dispatchEvent(new Event("change"));
}

/** @param {() => Scene} sceneNow */
function bindShortcuts(sceneNow) {
  const step = (/** @type {1 | -1} */ by) => () => stepThroughMatches(sceneNow(), by);
  const help = /** @type {HTMLDialogElement} */ (element("help"));
  element("next").addEventListener("click", step(1));
  element("previous").addEventListener("click", step(-1));
  element("keys").addEventListener("click", () => help.showModal());
  help.addEventListener("keydown", (event) => event.stopPropagation());
  bindKeys(element("search"), {
    Enter: step(1),
    "Shift+Enter": step(-1),
    Escape() {
      go({ search: "", match: "" });
      focusView();
    },
  });
  const viewKeys = views.map(({ id }, at) => [at + 1, () => (openView(id), focusView())]);
  bindKeys(document.body, {
    ...Object.fromEntries(viewKeys),
    "/": () => (control("search").focus(), control("search").select()),
    n: step(1),
    N: step(-1),
    m: () => chooseNext("metric"),
    M: () => chooseNext("metric", -1),
    t: () => chooseNext("thread"),
    T: () => chooseNext("thread", -1),
    b: () => isComparison && chooseNext("side"),
    g: focusView,
    f: () => functionTable.focus(),
    d: () => element("selected").focus(),
    s: () => stepThroughSlowest(sceneNow()),
    Escape: () => go(wholeView),
    "?": () => help.showModal(),
  });
}

/** @param {() => Scene} sceneNow */
export function setUpControls(sceneNow) {
  document.title = `${data.command} – PPProfiler`;
  element("command").textContent = element("command").title = data.command;
  element("state").textContent = data.state && `(${data.state})`;
  for (const warning of data.warnings)
    element("warnings").appendChild(document.createElement("li")).textContent = warning;
  element("side-label").hidden = element("sides").hidden = !isComparison;

  for (const { id, title } of views) {
    const button = element("tabs").appendChild(document.createElement("button"));
    [button.textContent, button.value] = [title, id];
    button.addEventListener("click", () => openView(id));
  }
  for (const { id, title } of threadChoices) element("thread").append(new Option(title, id));
  for (const { name, summary } of data.metrics)
    element("metric").appendChild(new Option(name, name)).title = summary;
  for (const id of ["thread", "metric", "side"])
    element(id).addEventListener("change", () => go({ [id]: control(id).value, match: "" }));
  element("search").addEventListener("input", () => {
    // Typing on is one step for Back, and so is erasing. Any other change is a new search.
    const [before, search] = [sceneNow().state.search ?? "", control("search").value];
    if (!before || !(search.startsWith(before) || before.startsWith(search))) endGesture();
    go(
      { search, match: "" },
      search.length < before.length && before.startsWith(search) ? "erasing" : "typing",
    );
  });
  element("search").addEventListener("blur", endGesture);
  element("reset").addEventListener("click", () => go(wholeView));
  bindShortcuts(sceneNow);
}

/**
 * @param {Scene} scene
 * @param {string} searchStatus
 */
export function showControls(scene, searchStatus) {
  const { state, metric } = scene;
  for (const button of element("tabs").querySelectorAll("button"))
    button.ariaPressed = String(button.value === scene.view);
  control("thread").value = scene.threads.id;
  control("metric").value = scene.descriptor.name;
  for (const option of element("metric").querySelectorAll("option"))
    option.disabled = !scene.hasMetric(option.index);
  control("metric").title = scene.descriptor.summary;
  control("side").value = scene.shown === scene.current ? "new" : "base";
  // Setting it to what it holds would end a composition of characters.
  if (control("search").value !== (state.search ?? ""))
    control("search").value = state.search ?? "";
  element("matches").textContent = searchStatus;
  element("steps").hidden = !scene.found?.includes(true);
  element("timeline-zoom").hidden = scene.view !== "timeline";
  // A disabled button would drop the focus.
  const isZoomed = state.zoom || state.callers || state.callees || state.from;
  element("reset").ariaDisabled = String(!isZoomed);

  const leftOut = scene.threads.id === "working" ? [data.waitingThreads] : [];
  element("summary").textContent = withUnitsAttached([...data.summary, ...leftOut].join("\n"));
  data.sides.forEach(({ title, runs }, side) => {
    const figures =
      metric === CALLS ? [] : [amount(scene.descriptor, scene.sides[side].whole(metric))];
    const { series } = data.sets[scene.threads.sides[side]];
    const calls = series.reduce((sum, at) => sum + data.series[at].calls, 0);
    if (CALLS >= 0) figures.push(amount(data.metrics[CALLS], calls / runs));
    const mean = runs > 1 ? `, the mean of ${countOf(runs, "run")}` : "";
    element(side ? "new-side" : "base-side").textContent =
      `${title}: ${withUnitsAttached(figures.join(", "))}${mean}`;
  });
}
