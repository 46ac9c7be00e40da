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

/** @type {Map<string, string>} */
const drawn = new Map();

export const forgetDrawn = () => drawn.clear();

/**
 * Rebuilds an element only when what it shows has changed, so that reports do not disturb a click or a reader.
 * @param {string} id
 * @param {unknown} content
 * @param {() => (Node | string)[]} build
 */
export function update(id, content, build) {
  const key = JSON.stringify(content);
  if (drawn.get(id) === key) return false;
  drawn.set(id, key);
  part(id).replaceChildren(...build());
  return true;
}

/** @param {string} id @param {string} text */
export const write = (id, text) => update(id, text, () => [text]);

/** The rules in force, as text. @param {Start} start */
export const paragraphs = ({ headings, summary }) =>
  summary.map((text, at) => html("p", {}, html("strong", {}, `${headings[at]}. `), text));

/**
 * Runs `act` when a button is pressed, but only once for a double click or a key that is held down. A button that is
 * only out of use for a moment has `aria-disabled`, and so keeps the focus.
 * @param {string} id
 * @param {() => unknown} act
 */
export function onPress(id, act) {
  part(id).addEventListener(
    "click",
    (event) => event.detail <= 1 && part(id).ariaDisabled !== "true" && act(),
  );
  part(id).addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
  );
}

/**
 * Shows a dialog, and gives the value of the button that closed it. That is empty if it is open already.
 * @param {string} id
 */
export async function answerOf(id) {
  const dialog = find(id, HTMLDialogElement);
  if (dialog.open) return "";
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue;
}

/** A typed number, which may have a decimal comma or a true minus sign. @param {string} text */
export const decimal = (text) => text.trim().replace(",", ".").replace("−", "-");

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
 * Tells the user of a failure, unless the work was cancelled.
 * @param {unknown} error
 */
export function showError(error) {
  if (!(error instanceof DOMException && error.name === "AbortError")) toast(causeOf(error));
}
