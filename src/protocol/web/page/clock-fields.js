// The fields of the start dialog that choose a clock. They write a time control as `kalpa match` takes it.

import { decimal, find, input, part } from "./dom.js";

const menu = find("clock-kind", HTMLSelectElement);
const FIELDS = ["clock-main", "clock-period", "clock-count"];
/** The first field is in minutes, and a time control in seconds. */
const UNITS = [60, 1, 1];

/** Each kind's fields, with the numbers that they start from. @type {Record<string, [label: string, usual: number][]>} */
const KINDS = {
  none: [],
  absolute: [["Minutes each", 20]],
  byoyomi: [
    ["Minutes each", 10],
    ["Then seconds", 30],
    ["Periods", 5],
  ],
  canadian: [
    ["Minutes each", 10],
    ["Then seconds", 300],
    ["For stones", 25],
  ],
  fischer: [
    ["Minutes each", 5],
    ["Plus seconds", 10],
  ],
};

/** @param {string | null | undefined} control Its kind alone gives the usual numbers. */
export function fillClock(control) {
  const [kind, ...numbers] = (control ?? "none").split(" ");
  menu.value = kind;
  part("clock-terms").hidden = KINDS[kind].length === 0;
  FIELDS.forEach((id, at) => {
    const [label, usual] = KINDS[kind][at] ?? [];
    const field = input(id);
    field.value = String(at < numbers.length ? Number(numbers[at]) / UNITS[at] : (usual ?? ""));
    field.parentElement?.toggleAttribute("hidden", !label);
    field.previousElementSibling?.replaceChildren(label ?? "");
  });
}

export function chosenClock() {
  const numbers = KINDS[menu.value].map((_, at) => Number(decimal(input(FIELDS[at]).value)) * UNITS[at]);
  return numbers.length === 0
    ? null
    : [menu.value, ...numbers.map((number) => Number(number.toFixed(3)))].join(" ");
}

/** @param {boolean} isOffered */
export function offerClock(isOffered) {
  menu.disabled = !isOffered;
  if (!isOffered) fillClock(null);
}

/** @param {() => void} onChange */
export function connectClock(onChange) {
  menu.addEventListener("change", () => (fillClock(menu.value), onChange()));
  part("clock-terms").addEventListener("change", onChange);
}
