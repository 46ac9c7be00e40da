// The playing screen: it draws a table, and turns clicks and keys into the table's actions.

import { connectAnalysis, nearestMistake, showAnalysis } from "./analysis.js";
import { Board, leastLettering } from "./board.js";
import { Cursor } from "./cursor.js";
import { capitalised, find, forgetDrawn, input, onPress, part, toast } from "./dom.js";
import { showPanel } from "./panel.js";
import { connectRecord, showRecord, variations } from "./record.js";
import { skillOf } from "./session.js";
import { Table } from "./table.js";
import { following, lineOf, pathTo, siblings } from "./tree.js";

const element = find("board", SVGSVGElement);
const cursor = new Cursor(element, () => (showAdvice(), showHand()), choose);

/** @type {{table: Table, board: Board, shown: unknown[]} | null} */
let current = null;

export const currentTable = () => current?.table;

/** @param {Table} table */
function layBoard(table) {
  const { drawing } = table.start;
  current = { table, board: new Board(element, drawing, leastLettering(element, drawing)), shown: [] };
}

/** @param {Session} session @param {Start} start */
export function sitDown(session, start) {
  current?.table.stop();
  const table = new Table(session, start, show);
  layBoard(table);
  forgetDrawn();
  cursor.reset(start.drawing);
  table.refresh();
}

new ResizeObserver(() => {
  if (!current || leastLettering(element, current.board.drawing) === current.board.least) return;
  layBoard(current.table);
  show();
}).observe(element.parentElement ?? element);

function show() {
  if (!current) return;
  const { table, board, shown } = current;
  const { view, count, node, sheet } = table;
  part("game").dataset.activity = table.activity;
  if (table.activity === "loading") return;
  if (shown[0] !== view || shown[1] !== count) {
    board.show(view.position, { banned: table.isOver ? [] : view.banned, count });
    current.shown = [view, count];
  }
  const letters = variations(table).flatMap(({ letter, text }) => {
    const point = board.drawing.names.indexOf(text);
    return point < 0 ? [] : { kind: "variation", points: [point], text: letter };
  });
  const stake = (sheet.problem?.task?.stake ?? []).filter((point) => view.position.stones[point]);
  const own = [
    { kind: "concerned", points: view.concerned },
    { kind: "stake", points: stake },
  ];
  board.annotate([...own, ...(node.marks ?? [])], letters);
  showAdvice();
  showHand();
  showPanel(table);
  showAnalysis(table);
  showRecord(table);
}

function showAdvice() {
  if (!current || current.table.activity === "loading") return;
  const { view, report, session, sheet, activity, wantsHint } = current.table;
  const ownership = session.shows.ownership && !view.over && !sheet.problem ? report?.ownership : [];
  const candidates = (wantsHint && report?.candidates) || [];
  const pointed = candidates.find(({ points }) => points.includes(cursor.point ?? -1));
  // Between a move and the first report on it, the old shading stays rather than blink.
  if (ownership || activity === "idle")
    current.board.advise(ownership ?? [], candidates, pointed ?? candidates[0]);
}

function showHand() {
  if (!current) return;
  const { table, board } = current;
  const { view, held, brush } = table;
  const { point } = cursor;
  const offer = point !== null && table.isPersonsTurn ? view.offers[point] : {};
  const isEmpty = (/** @type {number | null} */ at) => at !== null && !view.position.stones[at];
  const places = brush ? brush !== "empty" : table.isPersonsTurn && !offer.why && !table.wantsHint;
  const ghosts = [held, places ? point : null].filter(isEmpty).map(Number);
  const isJumping = held !== null && !isEmpty(held);
  const targets = isJumping ? view.offers.flatMap(({ action }, at) => (action ? at : [])) : view.targets;
  const colour = brush && brush !== "empty" ? brush : view.toMove;
  board.hold({ colour, ghosts, held, targets, ring: cursor.needsRing ? point : null });
  const togglesDead = table.count?.negotiable && point !== null && !isEmpty(point);
  element.classList.toggle("inviting", Boolean(offer.action || offer.hold || togglesDead || brush));
  const about = point === null ? "" : (view.position.stones[point] ?? offer.why);
  const text = point === null ? "" : `${board.drawing.names[point]}${about ? `: ${about}` : ""}`;
  if (part("pointed").textContent !== text) part("pointed").textContent = text;
}

/** @param {number} point */
function choose(point) {
  const why = current?.table.choose(point);
  if (why) toast(`${current?.board.drawing.names[point]}: ${capitalised(why)}.`);
}

/** @param {(table: Table) => number | null | undefined} place @returns {(table: Table) => void} */
const going = (place) => (table) => {
  const id = place(table) ?? null;
  if (id !== null) table.goTo(id);
};

/** The next variation at the latest fork. @param {1 | -1} direction */
const sideways = (direction) =>
  going(({ sheet, heading }) => {
    const fork = pathTo(sheet, heading).findLast((id) => siblings(sheet, id).length > 1);
    if (fork === undefined || sheet.problem) return;
    return siblings(sheet, fork)[siblings(sheet, fork).indexOf(fork) + direction];
  });

/** Buttons that a double click must not press twice, since the second press would be another player's.
 * @type {Record<string, (table: Table) => void>} */
const DEEDS = {
  pass: (table) => table.play("pass"),
  swap: (table) => table.play("swap"),
  dagger: (table) => table.drawDagger(!table.hasDrawnDagger),
  hint: (table) => table.toggleHint(),
  resign: (table) => table.resign(),
  pause: (table) => table.togglePause(),
  leave: (table) => (table.brush ? table.pickBrush(null) : table.toggleProblem()),
  remove: (table) => table.remove(),
  promote: (table) => table.promote(),
  "set-up": (table) => table.pickBrush(table.brush ? null : "black"),
  practise: (table) => table.toggleProblem(),
};

/** @type {Record<string, (table: Table) => void>} */
const WAYS = {
  first: going((table) => table.top),
  retry: going((table) => table.top),
  back: going(({ sheet, heading, top }) => (heading === top ? null : sheet.nodes[heading].parent)),
  forward: going(({ sheet, heading }) => following(sheet, heading)),
  last: going(({ sheet, heading }) => lineOf(sheet, heading).at(-1)),
  undo: (table) => table.undo(),
  redo: (table) => table.redo(),
  "earlier-mistake": going((table) => nearestMistake(table, -1)),
  "later-mistake": going((table) => nearestMistake(table, 1)),
  review: (table) => (table.activity === "reviewing" ? table.refresh() : table.review()),
};

/** Keys with no button of their own. The others are named by `aria-keyshortcuts` in the page.
 * @type {Record<string, ((table: Table) => void) | undefined>} */
const KEYS = {
  "[": sideways(-1),
  "]": sideways(1),
  b: () => element.focus(),
  m: () => input("typed").focus(),
  c: () => part("comment").focus(),
  Escape: (table) => (table.brush ? table.pickBrush(null) : table.drawDagger(false)),
};

for (const [id, act] of Object.entries(DEEDS)) onPress(id, () => current && act(current.table));
for (const [id, act] of Object.entries(WAYS))
  part(id).addEventListener("click", () => current && act(current.table));
connectAnalysis(currentTable);
connectRecord(currentTable);

part("players").addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  current?.table.reseat(/** @type {Colour} */ (target.dataset.colour), skillOf(target.value));
  element.focus({ preventScroll: true });
});

part("brushes").addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const colour = /** @type {Colour} */ (target.value);
  if (target.name === "brush") current?.table.pickBrush(colour);
  else current?.table.setUp([], colour);
});

part("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = input("typed");
  if (!current?.table.isPersonsTurn || !typed.value.trim()) return;
  current.table.play(typed.value.trim());
  typed.value = "";
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("[type=text], select, textarea");
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (isTyping) return void (event.key === "Escape" && element.focus());
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (control) => control.ariaKeyShortcuts === key && !control.closest("[hidden]"),
  );
  // A key that is held down only travels.
  if (control instanceof HTMLElement) {
    if (!event.repeat || control.id in WAYS) control.click();
  } else if (current && KEYS[key] && !part("game").hidden) KEYS[key](current.table);
  else return;
  event.preventDefault();
});
