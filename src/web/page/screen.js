// The playing screen: it draws a table, and turns clicks and keys into the table's actions.

import { Board } from "./board.js";
import { span } from "./chart.js";
import { Cursor } from "./cursor.js";
import { button, capitalised, find, input, part, toast } from "./dom.js";
import { showPanel } from "./panel.js";
import { Table } from "./table.js";

/** @import { Session } from "./session.js" */

const element = find("board", SVGSVGElement);
const cursor = new Cursor(element, showHand, choose);

/** @type {{table: Table, board: Board, shown: unknown[]} | null} */
let current = null;

export const currentTable = () => current?.table;

/** @param {Session} session @param {Start} start */
export function sitDown(session, start) {
  current?.table.stop();
  const table = new Table(session, start, show);
  current = { table, board: new Board(element, start.drawing, true), shown: [] };
  cursor.reset(start.drawing);
  table.refresh();
}

function show() {
  if (!current) return;
  const { table, board, shown } = current;
  const { view, count, report, session } = table;
  part("game").dataset.activity = table.activity;
  if (table.activity === "loading") return;
  if (shown[0] !== view || shown[1] !== count) {
    board.show(view.position, { banned: table.isOver ? [] : view.banned, count });
    current.shown = [view, count];
  }
  const ownership = session.shows.ownership && !view.over ? report?.ownership : [];
  // Between a move and the first report on it, the old shading stays rather than blink.
  if (ownership || table.activity === "idle") {
    board.advise(ownership ?? [], (table.wantsHint && report?.candidates) || []);
  }
  showHand();
  showPanel(table);
}

function showHand() {
  if (!current) return;
  const { table, board } = current;
  const { view, held } = table;
  const { point } = cursor;
  const offer = point !== null && table.isPersonsTurn ? view.offers[point] : {};
  const isEmpty = (/** @type {number | null} */ at) => at !== null && !view.position.stones[at];
  const ghosts = [held, offer.why || !table.isPersonsTurn ? null : point].filter(isEmpty).map(Number);
  const isJumping = held !== null && !isEmpty(held);
  const targets = isJumping ? view.offers.flatMap(({ action }, at) => (action ? at : [])) : [];
  board.hold({ colour: view.toMove, ghosts, held, targets, ring: cursor.needsRing ? point : null });
  const togglesDead = table.count?.negotiable && point !== null && !isEmpty(point);
  element.classList.toggle("inviting", Boolean(offer.action || offer.hold || togglesDead));
  const about = point === null ? "" : (view.position.stones[point] ?? offer.why);
  const text = point === null ? "" : `${board.drawing.names[point]}${about ? `: ${about}` : ""}`;
  if (part("pointed").textContent !== text) part("pointed").textContent = text;
}

/** @param {number} point */
function choose(point) {
  const why = current?.table.choose(point);
  if (why) toast(`${current?.board.drawing.names[point]}: ${capitalised(why)}.`);
}

/** @type {Record<string, (table: Table) => void>} */
const BUTTONS = {
  pass: (table) => table.play("pass"),
  swap: (table) => table.play("swap"),
  dagger: (table) => table.drawDagger(!table.hasDrawnDagger),
  hint: (table) => table.toggleHint(),
  resign: (table) => table.resign(),
  pause: (table) => table.togglePause(),
  first: (table) => table.goTo(0),
  undo: (table) => table.travel(-1),
  redo: (table) => table.travel(1),
  last: (table) => table.goTo(Infinity),
  review: (table) => (table.activity === "reviewing" ? table.refresh() : table.review()),
};

/** Keys with no button of their own. The others are named by `aria-keyshortcuts` in the page.
 * @type {Record<string, ((table: Table) => void) | undefined>} */
const KEYS = {
  ",": (table) => table.goTo(table.session.at - 1),
  ".": (table) => table.goTo(table.session.at + 1),
  b: () => element.focus(),
  m: () => input("typed").focus(),
  Escape: (table) => table.drawDagger(false),
};

for (const [id, act] of Object.entries(BUTTONS)) {
  button(id).addEventListener("click", () => current && act(current.table));
}

for (const name of /** @type {const} */ (["winrate", "ownership"])) {
  const box = input(`show-${name}`);
  box.addEventListener("change", () => {
    if (current) current.table.session.shows[name] = box.checked;
    current?.table.reconsider();
  });
}

part("players").addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  current?.table.reseat(/** @type {Colour} */ (target.dataset.colour), Number(target.value));
  element.focus({ preventScroll: true });
});

part("moves").addEventListener("click", ({ target }) => {
  const step = target instanceof Element && target.closest("button")?.dataset.step;
  if (step) current?.table.goTo(Number(step));
});

find("chart", SVGSVGElement).addEventListener("click", (event) => {
  const { left, width } = find("chart", SVGSVGElement).getBoundingClientRect();
  current?.table.goTo(Math.round(((event.clientX - left) / width) * span(current.table.session)));
});

part("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = input("typed");
  if (!current?.table.isPersonsTurn || !typed.value.trim()) return;
  current.table.play(typed.value.trim());
  typed.value = "";
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("[type=text], select");
  if (isTyping && event.key === "Escape" && event.target === input("typed")) return element.focus();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
    return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (control) => control.ariaKeyShortcuts === key && !control.closest("[hidden]"),
  );
  if (control instanceof HTMLElement) control.click();
  else if (current && KEYS[key] && !part("game").hidden) KEYS[key](current.table);
  else return;
  event.preventDefault();
});
