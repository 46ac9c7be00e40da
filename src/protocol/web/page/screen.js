// The game screen: it draws the game's state, and turns clicks and keys into its actions.

import { connectAnalysis, showAnalysis } from "./analysis.js";
import { Board, minFontSize } from "./board.js";
import { concerned } from "./commentary.js";
import { Cursor } from "./cursor.js";
import { answerOf, capitalised, find, forgetDrawn, input, onPress, part, toast } from "./dom.js";
import { connectReview, lessonMarks, showReview } from "./lessons.js";
import { showClocks, showPanel } from "./panel.js";
import { connectRecord, showRecord, variations } from "./record.js";
import { nearestLesson } from "./review.js";
import { skillOf } from "./session.js";
import { GameState } from "./state.js";
import { rejoinRecord, toggleProblem } from "./study.js";
import { following, lineOf, pathTo, siblings } from "./tree.js";

const element = find("board", SVGSVGElement);
const cursor = new Cursor(element, () => (showAdvice(), showPreview()), choose);

/** @type {{state: GameState, board: Board, shown: unknown[]} | null} */
let current = null;

export const currentState = () => current?.state;

/** @param {GameState} state */
function buildBoard(state) {
  const { drawing } = state.start;
  current = { state, board: new Board(element, drawing, minFontSize(element, drawing)), shown: [] };
}

/** @param {Session} session @param {Start} start */
export function showSession(session, start) {
  current?.state.stop();
  const state = new GameState(session, start, show, () => showClocks(state));
  buildBoard(state);
  forgetDrawn();
  cursor.reset(start.drawing);
  state.refresh();
}

new ResizeObserver(() => {
  if (!current || minFontSize(element, current.board.drawing) === current.board.minFont) return;
  buildBoard(current.state);
  show();
}).observe(element.parentElement ?? element);

function show() {
  if (!current) return;
  const { state, board, shown } = current;
  const { view, count, node, tree } = state;
  part("game").dataset.activity = state.activity;
  if (state.activity === "loading") return;
  if (shown[0] !== view || shown[1] !== count) {
    board.show(view.position, { banned: state.isOver ? [] : view.banned, count });
    current.shown = [view, count];
  }
  const letters = variations(state).flatMap(({ letter, text }) => {
    const point = board.drawing.names.indexOf(text);
    return point < 0 ? [] : { kind: "variation", points: [point], text: letter };
  });
  const stake = (tree.problem?.task?.stake ?? []).filter((point) => view.position.stones[point]);
  const own = [
    { kind: "concerned", points: concerned(state) },
    { kind: "stake", points: stake },
    ...lessonMarks(state),
  ];
  board.annotate([...own, ...((!state.hidesNotes && node.marks) || [])], letters);
  showAdvice();
  showPreview();
  const focused = document.activeElement;
  showPanel(state);
  showAnalysis(state);
  showReview(state);
  showRecord(state);
  // The focus would otherwise fall back to the top of the page.
  const isLost = focused?.matches(":disabled, [hidden], [hidden] *") || focused?.isConnected === false;
  if (isLost && [focused, document.body].includes(document.activeElement))
    element.focus({ preventScroll: true });
}

function showAdvice() {
  if (!current || current.state.activity === "loading") return;
  const { view, report, session, tree, activity, wantsHint } = current.state;
  const ownership = session.shows.ownership && !view.over && !tree.problem ? report?.ownership : [];
  const candidates = (wantsHint && report?.candidates) || [];
  const pointed = candidates.find(({ points }) => points.includes(cursor.point ?? -1));
  // Between a move and the first report on it, the old shading stays rather than blink.
  if (ownership || activity === "idle")
    current.board.advise(ownership ?? [], candidates, pointed ?? candidates[0]);
}

function showPreview() {
  if (!current) return;
  const { state, board } = current;
  const { view, selected, brush } = state;
  const { point } = cursor;
  const offer = point !== null && state.isPersonsTurn ? view.offers[point] : {};
  const isEmpty = (/** @type {number | null} */ at) => at !== null && !view.position.stones[at];
  const places = brush ? brush !== "empty" : state.isPersonsTurn && !offer.why && !state.wantsHint;
  const ghosts = [selected, places ? point : null].filter(isEmpty).map(Number);
  const isJumping = selected !== null && !isEmpty(selected);
  const targets = isJumping ? view.offers.flatMap(({ action }, at) => (action ? at : [])) : view.targets;
  const colour = brush && brush !== "empty" ? brush : view.toMove;
  const { names, neighbours } = board.drawing;
  const near = (point !== null && neighbours[point]) || [];
  board.preview({ colour, ghosts, selected, targets, near, ring: cursor.needsRing ? point : null });
  const choosesStone = (state.count?.negotiable || state.choosesGroup) && point !== null && !isEmpty(point);
  element.classList.toggle("inviting", Boolean(offer.action || offer.select || choosesStone || brush));
  const about = point === null ? "" : (view.position.stones[point] ?? offer.why);
  const joined = near.length > 0 ? ` · next to ${near.map((at) => names[at]).join(", ")}` : "";
  const text = point === null ? "" : `${names[point]}${about ? `: ${about}` : ""}${joined}`;
  if (part("pointed").textContent !== text) part("pointed").textContent = text;
}

/** @param {number} point */
function choose(point) {
  const why = current?.state.choose(point);
  if (why) toast(`${current?.board.drawing.names[point]}: ${capitalised(why)}.`);
}

/** @param {GameState} state */
async function confirmResignation(state) {
  const { resigner } = state;
  part("resigning-title").textContent =
    state.people === 1 ? "Resign this game?" : `Resign for ${capitalised(resigner)}?`;
  const isSure = (await answerOf("resigning")) === "resign";
  if (isSure && state === current?.state && resigner === state.resigner) state.resign();
}

/** @param {(state: GameState) => number | null | undefined} place @returns {(state: GameState) => void} */
const navigate = (place) => (state) => {
  const id = place(state) ?? null;
  if (id !== null) state.goTo(id);
};

/** The next variation at the latest fork. @param {1 | -1} direction */
const toSibling = (direction) =>
  navigate(({ tree, destination }) => {
    const fork = pathTo(tree, destination).findLast((id) => siblings(tree, id).length > 1);
    if (fork === undefined || tree.problem) return;
    return siblings(tree, fork)[siblings(tree, fork).indexOf(fork) + direction];
  });

/** @param {1 | -1} direction @returns {(state: GameState) => void} */
const toLesson = (direction) => (state) => {
  const id = nearestLesson(state.tree, state.destination, direction);
  if (id !== undefined && !state.tree.problem) rejoinRecord(state, id);
};

/** Buttons that a double click must not press twice, since the second press would be another player's.
 * @type {Record<string, (state: GameState) => void>} */
const ACTIONS = {
  pass: (state) => state.play("pass"),
  swap: (state) => state.play("swap"),
  dagger: (state) => state.drawDagger(!state.hasDrawnDagger),
  hint: (state) => state.toggleHint(),
  resign: (state) => void confirmResignation(state),
  pause: (state) => state.togglePause(),
  leave: (state) => (state.brush ? state.pickBrush(null) : toggleProblem(state)),
  remove: (state) => state.remove(),
  promote: (state) => state.promote(),
  "set-up": (state) => state.pickBrush(state.brush ? null : "black"),
  practise: toggleProblem,
  review: (state) => void state.review.toggle(),
};

/** @type {Record<string, (state: GameState) => void>} */
const NAVIGATION = {
  first: navigate((state) => state.top),
  retry: navigate((state) => state.top),
  back: navigate(({ tree, destination, top }) =>
    destination === top ? null : tree.nodes[destination].parent,
  ),
  forward: navigate(({ tree, destination }) => following(tree, destination)),
  last: navigate(({ tree, destination }) => lineOf(tree, destination).at(-1)),
  undo: (state) => state.undo(),
  redo: (state) => state.redo(),
};

/** Keys with no button of their own. The others are named by `aria-keyshortcuts` in the page.
 * @type {Record<string, ((state: GameState) => void) | undefined>} */
const KEYS = {
  "[": toSibling(-1),
  "]": toSibling(1),
  "<": toLesson(-1),
  ">": toLesson(1),
  b: () => element.focus(),
  m: () => input("typed").focus(),
  c: () => part("comment").focus(),
  Escape: (state) => (state.brush ? state.pickBrush(null) : state.drawDagger(false)),
};

for (const [id, act] of Object.entries(ACTIONS)) onPress(id, () => current && act(current.state));
for (const [id, act] of Object.entries(NAVIGATION))
  part(id).addEventListener("click", () => current && act(current.state));
connectAnalysis(currentState);
connectRecord(currentState);
connectReview(currentState);

part("players").addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  current?.state.reseat(/** @type {Colour} */ (target.dataset.colour), skillOf(target.value));
  element.focus({ preventScroll: true });
});

part("brushes").addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const colour = /** @type {Colour} */ (target.value);
  if (target.name === "brush") current?.state.pickBrush(colour);
  else current?.state.setUp([], colour);
});

part("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = input("typed");
  if (!current?.state.isPersonsTurn || !typed.value.trim()) return;
  current.state.play(typed.value.trim());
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
  // Only navigation keys repeat when held down.
  if (control instanceof HTMLElement) {
    if (!event.repeat || control.id in NAVIGATION) control.click();
  } else if (current && KEYS[key] && !part("game").hidden) KEYS[key](current.state);
  else return;
  event.preventDefault();
});
