// Shows the scene that the address names, whenever it changes.

import { Activity } from "script/activity.js";
import { currentState, followAddress } from "script/address.js";
import { setUpControls, showControls } from "script/controls.js";
import { data, element, isComparison, nameOf, NO_FUNCTION } from "script/data.js";
import { showDetails } from "script/details.js";
import { Flame } from "script/flame.js";
import { showFunctions } from "script/functions.js";
import { Lines } from "script/lines.js";
import { searchResult } from "script/matches.js";
import { paths } from "script/paths.js";
import { Scene } from "script/scene.js";
import { explain } from "script/surface.js";
import { showThreads } from "script/threads.js";
import { Timeline } from "script/timeline.js";

/** @type {Record<string, string>} */
const hints = {
  flame: "Each function is drawn below its caller. Click a frame to zoom in.",
  inverted: "The top row splits the whole by self cost, with callers below. Click to zoom in.",
  pair: "Click a frame to zoom in, or Shift-click it to select its function.",
  timeline: "Drag to pan, and hold Ctrl and scroll to zoom. Double-click a call to zoom in on it.",
  lines:
    "→ is a call, which you can click, and ↻ a loop." +
    (data.lines?.hasSource ? "" : " To see the source, make the page with --source=DIR."),
  threads: "Click a thread to see only its functions.",
};

/** @type {Record<string, string>} For a phone, which has no keys to hold. */
const touchHints = {
  pair: "Tap a frame to zoom in.",
  timeline: "Drag to pan, and zoom with the buttons + and −.",
};
const phone = matchMedia("(hover: none), (max-width: 600px)");

let pageScene = new Scene(currentState());
/** @type {Record<string, Flame>} Each is made when it is first shown. */
const flames = {};
/** @type {Timeline | undefined} */
let timeline;
/** @type {Lines | undefined} */
let lineView;
const activity = data.history && new Activity(data.history, pageScene);

/**
 * @param {Scene} scene
 * @param {number[] | undefined} marked
 */
function showView(scene, marked) {
  const { view, subject } = scene;
  if (view === "flame" || view === "inverted") {
    const towards = view === "flame" ? "callees" : "callers";
    flames[view] ??= new Flame(view, towards, "zoom", scene, NO_FUNCTION);
    flames[view].show(scene, NO_FUNCTION, marked);
  } else if (view === "pair") {
    for (const towards of /** @type {const} */ (["callers", "callees"])) {
      element(`${towards}-subject`).textContent = nameOf(subject);
      flames[towards] ??= new Flame(`${towards}-graph`, towards, towards, scene, subject);
      flames[towards].show(scene, subject);
    }
  } else if (view === "timeline") {
    (timeline ??= new Timeline(scene)).show(scene);
  } else if (view === "lines" && data.lines) {
    (lineView ??= new Lines(data.lines)).show(scene);
  } else {
    showThreads(scene);
  }
}

/** @param {import("script/address.js").State} state */
function showPage(state) {
  const before = pageScene;
  const scene = (pageScene = new Scene(state, pageScene));
  const { marked, status } = searchResult(scene);
  showControls(scene, status);
  const viewHadFocus = element("views").contains(document.activeElement);
  for (const view of element("views").children)
    view.toggleAttribute("hidden", view.id !== `${scene.view}-view`);
  document.body.dataset.view = scene.view;
  const legend =
    isComparison && !["lines", "threads"].includes(scene.view)
      ? "Red frames cost more in the new runs, and blue ones less. "
      : "";
  const hint = (phone.matches && touchHints[scene.view]) || hints[scene.view];
  element("hover").dataset.hint = `${legend}${hint} ~ marks estimates.`;
  explain();
  activity?.show(scene);
  showFunctions(scene);
  showDetails(scene);
  showView(scene, marked);
  const shown = element(`${scene.view}-view`);
  // In a narrow window the tables that lead to a view are far below it.
  if (scene.view !== before.view || state.call !== before.state.call)
    shown.scrollIntoView({ block: "nearest" });
  if (viewHadFocus && !shown.contains(document.activeElement))
    /** @type {HTMLElement | null} */ (shown.querySelector("[tabindex='0']"))?.focus();
}

element("views").style.setProperty("--levels", String(paths.depth + 1));
setUpControls(() => pageScene);
followAddress(showPage);
// A browser may restore the controls of an earlier visit after the script has run.
addEventListener("pageshow", () => showControls(pageScene, searchResult(pageScene).status));
document.body.ariaBusy = "false";
