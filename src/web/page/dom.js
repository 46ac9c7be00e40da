// Building and finding elements. Strings only ever become text nodes, so no record can inject markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no ${kind.name} called ${id}.`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {Colour} colour */
export const chip = (colour) => html("span", { class: `chip ${colour}`, role: "img", "aria-label": colour });

/** @param {unknown} error */
export const causeOf = (error) => capitalised(error instanceof Error ? error.message : String(error));

/**
 * Runs `use` on each file that the user picks.
 * @param {HTMLInputElement} picker
 * @param {(file: File) => void} use
 */
export function onFile(picker, use) {
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    // Emptied, so that picking the same file again is a change too.
    picker.value = "";
    if (file) use(file);
  });
}

let toastTimer = 0;

/**
 * Shows a passing message.
 * @param {string} text
 */
export function toast(text) {
  const note = part("toast");
  note.textContent = text;
  note.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (note.hidden = true), 4000 + 30 * text.length);
}

/**
 * Tells the user of a failure, unless the work was called off.
 * @param {unknown} error
 */
export function complain(error) {
  if (!(error instanceof DOMException && error.name === "AbortError")) toast(causeOf(error));
}
