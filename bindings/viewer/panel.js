// The switches. Names from the recipe go in as text, never as markup.

/** @param {string} selector */
export function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} className
 * @param {string} text
 */
function span(className, text) {
  const properties = { className, textContent: text, title: text };
  return Object.assign(document.createElement("span"), properties);
}

export class Panel {
  form = /** @type {HTMLFormElement} */ (element("form"));

  /** @param {import("./manifest.js").Manifest} manifest */
  constructor({ title, layers, files }) {
    document.title = element("#title").textContent = title || "Strew";
    this.layers = layers.map(({ name }, index) => {
      const own = files.filter((file) => file.layers.includes(index));
      const count = own.reduce((sum, file) => sum + file.instances, 0);
      const box = Object.assign(document.createElement("input"), {
        type: "checkbox",
        name: `layer${index}`,
        checked: true,
      });
      const label = Object.assign(document.createElement("label"), { hidden: own.length === 0 });
      label.append(box, span("name", name));
      if (own.every((file) => file.layers.length === 1)) {
        label.append(span("count", count.toLocaleString("en")));
      }
      element("#layers").append(label);
      return box;
    });
  }

  /** @param {string} name */
  #control(name) {
    return /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
  }

  /** @param {URLSearchParams} settings By the controls' names; a checkbox takes 0 or 1. */
  set(settings) {
    for (const [name, value] of settings) {
      const control = this.#control(name);
      if (control?.type === "checkbox") control.checked = value !== "0";
      else if (control) control.value = value;
    }
    if (settings.has("panel")) element("#panel").hidden = settings.get("panel") === "0";
  }

  read() {
    return {
      layers: this.layers.map((box) => box.checked),
      wind: this.#control("wind").valueAsNumber,
      heading: this.#control("heading").valueAsNumber,
      channel: this.#control("channel").value,
      walker: this.#control("walker").checked,
      paused: this.#control("paused").checked,
      bounds: this.#control("bounds").checked,
      cull: this.#control("cull").checked,
      shadows: this.#control("shadows").checked,
    };
  }
}
