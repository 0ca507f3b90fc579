// The column of tools. Their keys are those of Unreal, Unity, Blender and Photoshop.

import { element, make } from "../elements.js";

const PADLOCK = "M3 7.5h10V14H3zM8 10v1.5";

/** Groups of a name, a key, and an icon as a path on a square of 16. */
const GROUPS = [
  [
    ["Inspect", "i", "M11 11l3.5 3.5M2 7a5 5 0 1 0 10 0A5 5 0 0 0 2 7"],
    ["Select", "q", "M3.5 2l9 6.5-4.2.8-2.6 4.2z"],
    ["Brush select", "c", "M6.5 2.2h3M6.5 13.8h3M2.2 6.5v3M13.8 6.5v3M3.4 4.2l.8-.8M11.8 12.6l.8-.8M3.4 11.8l.8.8M11.8 3.4l.8.8M8 8h.1"],
    ["Move", "w", "M8 1v14M1 8h14M6 3l2-2 2 2M6 13l2 2 2-2M3 6L1 8l2 2M13 6l2 2-2 2"],
    ["Turn", "e", "M13.5 9A5.6 5.6 0 1 1 12.5 4.7M13 1.5V5H9.5"],
    ["Scale", "r", "M2 9h5v5H2zM8.5 7.5L14 2M10 2h4v4"],
  ],
  [
    ["Paint", "b", "M14 2L7 7.5 8.5 9zM6 9.5c-3 0-1.5 3.5-4 4.5 4 .5 6-1.5 4-4.5"],
    ["Erase", "x", "M6 14l-4-4 8-8 4.5 4.5L7 14h7M5.5 6.5L10 11"],
    ["Reapply", "u", "M2 4h12M2 8h12M2 12h12M5 2.5v3M11 6.5v3M7 10.5v3"],
    ["Add", "a", "M6.5 3L2 12h9zM6.5 12v3M12.5 1.5v5M10 4h5"],
  ],
  [
    ["Lock", "l", `${PADLOCK}M5 7.5V5a3 3 0 0 1 6 0v2.5`],
    ["Unlock", "", `${PADLOCK}M5 7.5V4.5a3 3 0 0 1 5.8-1`],
  ],
  [
    ["Path", "p", "M2 13.5C10 14 4 2 14 2.5"],
    ["Polygon", "g", "M7 2l7 3.5-2 8.5-8.5-1L2 6z"],
    ["Circle", "m", "M2 8a6 6 0 1 0 12 0A6 6 0 0 0 2 8"],
    ["Reshape", "h", "M1.5 11h3.5v3.5H1.5zM11 1.5h3.5V5H11zM5 11l6-6"],
  ],
  [
    ["Undo", "", "M5.5 2.5L2 6l3.5 3.5M2 6h8a3.8 3.8 0 0 1 0 7.5H7"],
    ["Redo", "", "M10.5 2.5L14 6l-3.5 3.5M14 6H6a3.8 3.8 0 0 0 0 7.5h3"],
  ],
];

/** @param {string} outline */
function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.appendChild(path).setAttribute("d", outline);
  return svg;
}

/**
 * Returns the buttons and their keys, by name.
 * @param {(name: string) => void} run
 */
export function makeToolbar(run) {
  /** @type {Map<string, {button: HTMLButtonElement, key: string}>} */
  const entries = new Map();
  for (const group of GROUPS) {
    if (entries.size > 0) element("#tools").append(make("hr", {}));
    for (const [name, key, outline] of group) {
      const onclick = () => {
        run(name);
        element("#scene").focus();
      };
      const button = make("button", { name, onclick }, icon(outline), name, make("kbd", {}, key.toUpperCase()));
      element("#tools").append(button);
      entries.set(name, { button, key });
    }
  }
  return entries;
}
