// The record box: navigation buttons, the move list, variations, comments, and the file's other games.

import { drawBranches } from "./branches.js";
import { button, chip, find, html, part, update, write } from "./dom.js";
import { editsAt } from "./editing.js";
import { isOnMainLine } from "./main-line.js";
import { following, lineOf, moveNumbers, moveOf, restorable, siblings } from "./tree.js";

/** @import { GameState } from "./state.js" */

/** The most moves listed at once, and the most variations: one for each letter. */
const [LISTED, LETTERS] = [400, 26];

const comment = find("comment", HTMLTextAreaElement);

/** The node whose comment is in the box. It stays there while it is being typed, even if the engine moves. */
let commented = { state: /** @type {GameState | null} */ (null), id: 0 };

/** @param {GameState} state @param {number} id */
function describe(state, id) {
  const node = state.tree.nodes[id];
  const move = moveOf(node);
  const colour = node.resigned ?? move?.colour;
  const loss = node.isTimeout ? "out of time" : "resigns";
  const action = node.resigned ? loss : state.closesTurn(id) ? "end of turn" : move?.action;
  const sign = node.judgement ?? (node.lesson && (node.lesson.isVeryBad ? "??" : "?"));
  return { colour, text: action ?? (node.steps.length > 0 ? "setup" : "note"), sign };
}

/** @param {ReturnType<typeof describe>} description */
const named = ({ colour, text, sign }) => [
  ...(colour ? [chip(colour)] : []),
  text,
  ...(sign ? [html("b", { class: sign.startsWith("?") ? "sign bad" : "sign" }, sign)] : []),
];

/**
 * The children of the current node, if it has several.
 * @param {GameState} state
 */
export function variations(state) {
  const { children } = state.node;
  const shown = children.length > 1 && !state.tree.problem ? children.slice(0, LETTERS) : [];
  return shown.map((id, place) => ({ id, letter: String.fromCharCode(65 + place), ...describe(state, id) }));
}

/** @param {HTMLElement} box @param {Element | null} current */
function centre(box, current) {
  if (!current) return;
  const [outer, inner] = [box, current].map((element) => element.getBoundingClientRect());
  box.scrollLeft += inner.x + inner.width / 2 - outer.x - outer.width / 2;
  box.scrollTop += inner.y + inner.height / 2 - outer.y - outer.height / 2;
}

/** @param {GameState} state */
function showMoves(state) {
  const { tree } = state;
  const line = lineOf(tree);
  const [numbers, place] = [moveNumbers(tree, line), line.indexOf(tree.at)];
  const last = numbers[line.length - 1];
  write("progress", numbers[place] === last ? `Move ${last}` : `${numbers[place]} of ${last}`);
  const from = Math.max(1, Math.min(place - LISTED / 2, line.length - LISTED));
  const listed = line.slice(from, from + LISTED).map((id, offset) => ({
    id,
    number: moveOf(tree.nodes[id]) ? String(numbers[from + offset]) : "",
    forks: !tree.problem && siblings(tree, id).length > 1,
    ...describe(state, id),
  }));
  const hadFocus = part("moves").contains(document.activeElement);
  const changed = update("moves", [tree.at, listed], () =>
    listed.map(({ id, number, forks, ...description }) => {
      const attributes =
        id === tree.at ? { "aria-current": "step", tabindex: 0 } : { "aria-current": "false", tabindex: -1 };
      const move = html(
        "button",
        { "data-node": id, ...attributes },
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

/** @param {GameState} state */
function showVariations(state) {
  const { tree, session } = state;
  const ways = variations(state);
  update("variations", ways, () =>
    ways.map(({ id, letter, ...description }) =>
      html(
        "button",
        { "data-node": id },
        html("small", {}, letter),
        ...named(description),
        html("span", { class: "name" }, tree.nodes[id].name ?? ""),
      ),
    ),
  );
  const key = [tree.at, tree.nodes.length, session.changed, tree.problem === null];
  if (update("branches", key, () => (tree.problem ? [] : drawBranches(tree)))) {
    centre(part("branches"), part("branches").querySelector(".here"));
  }
}

/** @param {GameState} state */
function showButtons(state) {
  const { tree, top, brush } = state;
  const restores = restorable(tree) !== undefined;
  for (const id of ["first", "back", "remove"]) button(id).disabled = tree.at === top;
  for (const id of ["redo", "forward", "last"]) button(id).disabled = following(tree, tree.at) === undefined;
  button("undo").disabled = !restores && (brush ? editsAt(tree).length === 0 : tree.at === top);
  if (brush) button("redo").disabled = state.undoneEdits.length === 0;
  button("remove").hidden = tree.problem !== null;
  write("undo-label", restores ? "Undo delete" : "Undo");
  button("promote").hidden = tree.problem !== null || isOnMainLine(tree, tree.at);
  button("set-up").ariaPressed = String(brush !== null);
  const isOpen = state.start.hasProblems && !state.isOver && state.view.position.stones.some(Boolean);
  button("practise").hidden = !isOpen && !tree.problem;
  button("practise").ariaPressed = String(tree.problem !== null);
  part("typing").hidden = state.people === 0 || state.isOver || brush !== null;
}

/** @param {GameState} state */
export function showRecord(state) {
  const { tree, session, node } = state;
  showButtons(state);
  showMoves(state);
  showVariations(state);
  if (document.activeElement !== comment || commented.state !== state) {
    commented = { state, id: tree.at };
    comment.value = node.comment ?? "";
  }
  comment.readOnly = tree.problem !== null;
  comment.hidden = comment.readOnly && (!comment.value || state.hidesNotes);
  write("node-name", state.hidesNotes ? "" : (node.name ?? ""));
  comment.rows = Math.min(
    8,
    Math.ceil(comment.value.length / 45) + comment.value.split("\n").length - 1 || 1,
  );
  update("facts", tree.facts, () =>
    tree.facts.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]),
  );
  const { games } = session;
  part("game-menu").hidden = games.length === 1;
  const states = games.map(({ tree, fault }) => (fault ? " (cannot be read)" : tree?.isSolved ? " ✓" : ""));
  update("game-menu", states, () =>
    games.map(({ title }, value) => {
      const label = `Game ${value + 1} of ${games.length}${states[value]}${title && `: ${title}`}`;
      return Object.assign(html("option", { value }, label), { selected: value === session.current });
    }),
  );
}

/** @param {() => GameState | undefined} currentState */
export function connectRecord(currentState) {
  for (const id of ["moves", "variations", "branches"]) {
    part(id).addEventListener("click", ({ target }) => {
      const node = target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
      if (node) currentState()?.goTo(Number(node));
    });
  }
  comment.addEventListener("input", () => commented.state?.annotate(commented.id, comment.value));
  comment.addEventListener("blur", () => {
    const state = currentState();
    // Rebuilding the buttons now would swallow the click that has taken the focus.
    if (state && commented.id !== state.tree.at) showRecord(state);
  });
}
