// What the page tells its user: a banner for what lasts, and a line for what has just happened.

import { element, figure, make } from "./elements.js";

const SHOWN_MS = 5000;

/**
 * Plain news goes away by itself.
 * @param {string} text
 * @param {{trouble?: boolean, offer?: [string, () => void]}} [options]
 */
export function say(text, { trouble = false, offer } = {}) {
  const status = element("#status");
  status.classList.toggle("trouble", trouble);
  status.replaceChildren(...(text ? [make("span", {}, text)] : []));
  if (offer) status.append(make("button", { className: "offer", onclick: offer[1] }, offer[0]));
  if (trouble) status.append(closer(() => say("")));
  for (const fading of status.getAnimations()) fading.cancel();
  if (!trouble) status.animate({ visibility: ["visible", "hidden"] }, { delay: SHOWN_MS, fill: "forwards" });
}

/**
 * As "12 removed in trees; 3 added in ferns"; empty if the reply counts none.
 * @param {import("./edit/editing.js").Reply} reply
 */
export function countsOf({ layers = [] }) {
  const clauses = layers.map(({ name, added, removed, changed }) => {
    const counts = Object.entries({ added, removed, changed }).filter(([, count]) => count > 0);
    return `${counts.map(([what, count]) => `${figure(count)} ${what}`).join(", ")} in ${name}`;
  });
  return clauses.join("; ");
}

/** @param {() => void} onclick */
export function closer(onclick) {
  return make("button", { className: "close", ariaLabel: "Close", onclick }, "×");
}

/**
 * @param {string} heading
 * @param {(Node | false | undefined)[]} details
 */
function banner(heading, ...details) {
  element("#alert").replaceChildren(make("div", {}, make("strong", {}, heading), ...details));
}

export function showStopped() {
  if (document.body.classList.contains("stopped")) return;
  document.body.classList.add("stopped");
  const advice = "Start strew view again, and this page carries on from where it is.";
  banner("The server has stopped", make("p", {}, advice));
}

/**
 * @param {import("./server.js").State} state
 * @param {boolean} edits The server takes edits.
 */
export function showState({ error, warnings, can_write }, edits) {
  document.body.classList.remove("stopped");
  if (error) {
    const source = error.source?.trim();
    banner(
      "There is an error, so this is the last good world",
      make("p", {}, error.text),
      !!error.line && make("pre", {}, make("span", {}, `Line ${error.line}`), source),
    );
  } else if (edits && !can_write) {
    const advice = "Open the address that strew view printed last, here or in another tab.";
    banner("This page cannot save yet", make("p", {}, advice));
  } else {
    element("#alert").replaceChildren();
  }
  element("#warnings").hidden = warnings.length === 0;
  element("#warnings summary").textContent = `${warnings.length} warning${warnings.length > 1 ? "s" : ""}`;
  element("#warnings ul").replaceChildren(...warnings.map(({ text }) => make("li", {}, text)));
}
