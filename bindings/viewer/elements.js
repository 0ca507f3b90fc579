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
  const choice = {
    // lil-gui shows a value that is not listed, such as one from the address, as markup too.
    get value() {
      const value = object[property];
      return options.some((option) => option[1] === value) ? value : /** @type {T[K]} */ (escaped(String(value)));
    },
    set value(value) {
      object[property] = value;
    },
  };
  return folder.add(choice, "value", Object.fromEntries(labelled));
}

/**
 * A lil-gui tick box with a name from the recipe. The name must not be the property, since that is
 * the row's first label.
 * @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder
 * @param {string} name
 * @param {() => boolean} get
 * @param {(on: boolean) => void} set
 */
export function addTick(folder, name, get, set) {
  const row = folder.add(Object.defineProperty({ on: false }, "on", { get, set }), "on").name(escaped(name));
  row.domElement.title = name;
  return row;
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
