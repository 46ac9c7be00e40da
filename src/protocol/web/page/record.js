// The box with the record: the way through it, its moves and variations, its comments and its other games.

import { drawBranches } from "./branches.js";
import { button, chip, find, html, part, update, write } from "./dom.js";
import { following, isOnMainLine, lineOf, moveNumbers, moveOf, restorable, siblings } from "./tree.js";

/** @import { Table } from "./table.js" */

/** The most moves listed at once, and the most variations: one for each letter. */
const [LISTED, LETTERS] = [400, 26];

const comment = find("comment", HTMLTextAreaElement);

/** The node whose comment is in the box. It stays there while it is being typed, even if the engine moves. */
let commented = { table: /** @type {Table | null} */ (null), id: 0 };

/** @param {Table} table @param {number} id */
function describe(table, id) {
  const node = table.sheet.nodes[id];
  const move = moveOf(node);
  const colour = node.resigned ?? move?.colour;
  const deed = node.resigned ? "resigns" : table.closesTurn(id) ? "end of turn" : move?.action;
  return { colour, text: deed ?? (node.steps.length > 0 ? "setup" : "note") };
}

/** @param {ReturnType<typeof describe>} description */
const named = ({ colour, text }) => (colour ? [chip(colour), text] : [text]);

/**
 * The ways on from the node on the board, if there is a choice.
 * @param {Table} table
 */
export function variations(table) {
  const { children } = table.node;
  const shown = children.length > 1 && !table.sheet.problem ? children.slice(0, LETTERS) : [];
  return shown.map((id, place) => ({ id, letter: String.fromCharCode(65 + place), ...describe(table, id) }));
}

/** @param {HTMLElement} box @param {Element | null} current */
function centre(box, current) {
  if (!current) return;
  const [outer, inner] = [box, current].map((element) => element.getBoundingClientRect());
  box.scrollLeft += inner.x + inner.width / 2 - outer.x - outer.width / 2;
  box.scrollTop += inner.y + inner.height / 2 - outer.y - outer.height / 2;
}

/** @param {Table} table */
function showMoves(table) {
  const { sheet } = table;
  const line = lineOf(sheet);
  const [numbers, place] = [moveNumbers(sheet, line), line.indexOf(sheet.at)];
  const last = numbers[line.length - 1];
  write("progress", numbers[place] === last ? `Move ${last}` : `${numbers[place]} of ${last}`);
  const from = Math.max(1, Math.min(place - LISTED / 2, line.length - LISTED));
  const listed = line.slice(from, from + LISTED).map((id, offset) => ({
    id,
    number: moveOf(sheet.nodes[id]) ? String(numbers[from + offset]) : "",
    forks: !sheet.problem && siblings(sheet, id).length > 1,
    ...describe(table, id),
  }));
  const hadFocus = part("moves").contains(document.activeElement);
  const changed = update("moves", [sheet.at, listed], () =>
    listed.map(({ id, number, forks, ...description }) => {
      const state =
        id === sheet.at ? { "aria-current": "step", tabindex: 0 } : { "aria-current": "false", tabindex: -1 };
      const move = html(
        "button",
        { "data-node": id, ...state },
        html("small", {}, number),
        ...named(description),
      );
      return html("li", { class: forks ? "forks" : "" }, move);
    }),
  );
  const current = part("moves").querySelector("[aria-current=step]");
  if (changed) centre(part("moves"), current);
  if (changed && hadFocus && current instanceof HTMLElement) current.focus({ preventScroll: true });
}

/** @param {Table} table */
function showVariations(table) {
  const { sheet, session } = table;
  const ways = variations(table);
  update("variations", ways, () =>
    ways.map(({ id, letter, ...description }) =>
      html("button", { "data-node": id }, html("small", {}, letter), ...named(description)),
    ),
  );
  const key = [sheet.at, sheet.nodes.length, session.changed, sheet.problem === null];
  if (update("branches", key, () => (sheet.problem ? [] : drawBranches(sheet)))) {
    centre(part("branches"), part("branches").querySelector(".here"));
  }
}

/** @param {Table} table */
function showButtons(table) {
  const { sheet, top, brush } = table;
  const restores = restorable(sheet) !== undefined;
  for (const id of ["first", "back", "remove"]) button(id).disabled = sheet.at === top;
  for (const id of ["redo", "forward", "last"])
    button(id).disabled = following(sheet, sheet.at) === undefined;
  button("undo").disabled = sheet.at === top && !restores;
  write("undo-label", restores ? "Undo delete" : "Undo");
  button("promote").hidden = sheet.problem !== null || isOnMainLine(sheet, sheet.at);
  button("set-up").ariaPressed = String(brush !== null);
  const isOpen = table.start.hasProblems && !table.isOver && table.view.position.stones.some(Boolean);
  button("practise").hidden = !isOpen && !sheet.problem;
  button("practise").ariaPressed = String(sheet.problem !== null);
  part("typing").hidden = table.people === 0 || table.isOver || brush !== null;
}

/** @param {Table} table */
export function showRecord(table) {
  const { sheet, session, node } = table;
  showButtons(table);
  showMoves(table);
  showVariations(table);
  if (document.activeElement !== comment || commented.table !== table) {
    commented = { table, id: sheet.at };
    comment.value = node.comment ?? "";
  }
  comment.rows = Math.min(
    8,
    Math.ceil(comment.value.length / 45) + comment.value.split("\n").length - 1 || 1,
  );
  update("facts", sheet.facts, () =>
    sheet.facts.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]),
  );
  const { pages } = session;
  part("pages").hidden = pages.length === 1;
  update("pages", null, () =>
    pages.map(({ title }, value) => {
      const option = html(
        "option",
        { value },
        `Game ${value + 1} of ${pages.length}${title && `: ${title}`}`,
      );
      return Object.assign(option, { selected: value === session.current });
    }),
  );
}

/** @param {() => Table | undefined} currentTable */
export function connectRecord(currentTable) {
  for (const id of ["moves", "variations", "branches"]) {
    part(id).addEventListener("click", ({ target }) => {
      const node = target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
      if (node) currentTable()?.goTo(Number(node));
    });
  }
  comment.addEventListener("input", () => commented.table?.annotate(commented.id, comment.value));
  comment.addEventListener("blur", () => {
    const table = currentTable();
    // Rebuilding the buttons now would swallow the click that has taken the focus.
    if (table && commented.id !== table.sheet.at) showRecord(table);
  });
}
