// Makes the page's elements. Names from the recipe go in as text, never as markup.

/** @param {string} selector */
export function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | false | undefined)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * lil-gui takes its labels as markup.
 * @param {string} text
 */
export function escaped(text) {
  return make("span", {}, text).innerHTML;
}

/**
 * A lil-gui drop-down, whose labels stay text.
 * @template {object} T
 * @template {keyof T} K
 * @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder
 * @param {T} object
 * @param {K} property
 * @param {[string, T[K]][]} options Labels and values.
 */
export function addChoice(folder, object, property, options) {
  if (!options.some(([, value]) => value === object[property])) object[property] = options[0]?.[1];
  // The space keeps a label that is a number in its place.
  const labelled = options.map(([label, value]) => [`${escaped(label)} `, value]);
  return folder.add(object, property, Object.fromEntries(labelled));
}

/** @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder */
export function empty(folder) {
  for (const child of [...folder.children]) child.destroy();
  return folder;
}

/** @param {Event} event */
export function isTyping({ target }) {
  return target instanceof Element && target.matches("select, input:not([type=checkbox])");
}

/**
 * @param {number} value
 * @param {number} [decimals] At most.
 */
export function figure(value, decimals = 0) {
  return (value || 0).toLocaleString("en", { maximumFractionDigits: decimals });
}
