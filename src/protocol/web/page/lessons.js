// Showing the review: its button, the list of lessons, the lesson on the board, and the way into a quiz.

import { button, capitalised, chip, find, html, part, percent, update, write } from "./dom.js";
import { isReviewed, lessonsOf, quizOf } from "./review.js";
import { followLesson, rejoinRecord, startQuiz } from "./study.js";
import { mainLine, moveOf } from "./tree.js";

/** @import { GameState } from "./state.js" */

/** A problem keeps its lesson to itself. @param {GameState} state */
const lessonAt = ({ tree, node, brush }) => (tree.problem || brush ? undefined : node.lesson);

/**
 * The better move and the stones at stake, of the lesson on the board.
 * @param {GameState} state
 * @returns {Markup[]}
 */
export function lessonMarks(state) {
  const lesson = lessonAt(state);
  if (!lesson) return [];
  const { from, points, stones } = lesson;
  return [
    { kind: "concerned", points: stones.map((name) => state.start.drawing.names.indexOf(name)) },
    ...(from === null ? [] : [{ kind: "arrow", points: [from, points[0]] }]),
    { kind: "better", points },
  ];
}

/** @param {GameState} state */
function showLesson(state) {
  const lesson = lessonAt(state);
  update("lesson", [lesson?.sentence, lesson?.lines, state.tree.at], () => {
    if (!lesson) return [];
    const lines = lesson.lines.map((text, at) =>
      html("button", { class: "link", "data-line": at === 0 ? "better" : "punishment" }, text),
    );
    const heading = `${capitalised(lesson.colour)} ${lesson.played}: ${lesson.title}`;
    return [html("h3", {}, heading), html("p", {}, lesson.sentence), ...lines];
  });
}

/** @param {GameState} state */
function showList(state) {
  const { tree, view } = state;
  const lessons = lessonsOf(tree);
  const hadFocus = part("lessons").contains(document.activeElement);
  const isRedrawn = update("lessons", [lessons, tree.at], () =>
    lessons.map(({ id, lesson }) => {
      const parts = [
        html("small", {}, String(lesson.move)),
        chip(lesson.colour),
        html("span", {}, `${lesson.played}: ${lesson.title}`),
        ...(lesson.isSolved ? [html("i", { role: "img", "aria-label": "solved" }, "✓")] : []),
        html("b", {}, lesson.loss),
      ];
      const current = id === tree.at ? "step" : "false";
      return html("li", {}, html("button", { "data-lesson": id, "aria-current": current }, ...parts));
    }),
  );
  const current = part("lessons").querySelector("[aria-current=step]");
  if (isRedrawn && hadFocus && current instanceof HTMLElement) current.focus({ preventScroll: true });
  const colours = view.players.map(({ colour }) => colour).filter((it) => quizOf(state, it).length > 0);
  update("quizzes", colours, () =>
    colours.map((colour) => {
      const label = colours.length > 1 ? `Quiz me as ${capitalised(colour)}` : "Quiz me";
      return html("button", { "data-quiz": colour }, label);
    }),
  );
  return lessons.length;
}

/** @param {GameState} state */
export function showReview(state) {
  const { tree, view, review } = state;
  const { status } = review;
  const [count, hasTwoColours] = [showList(state), view.players.length === 2];
  const isDone = hasTwoColours ? isReviewed(tree) : state.gaps.every((id) => id === tree.at);
  const hasMoves = mainLine(tree).some((id) => moveOf(tree.nodes[id]));
  // Like the graph, it is not put before somebody who is still playing.
  const isOffered = hasMoves && !isDone && (state.showsWinrate || (hasTwoColours && !state.isLive));
  const stage = status?.stage === "checking" ? "Checking the mistakes" : "Evaluating";
  const found = count > 0 ? "Lessons" : hasTwoColours && isDone ? "No move lost much" : "";
  part("reviewed").hidden = tree.problem !== null || !(status || isOffered || found);
  part("reviewed").ariaBusy = String(status !== null);
  write("review-status", status ? `${stage}… ${percent(status.progress)}` : found);
  button("review").hidden = !status && !isOffered;
  const start = hasTwoColours ? "Review the game" : "Evaluate every move";
  write("review", status ? "Stop" : review.isStopped ? "Continue the review" : start);
  showLesson(state);
}

/** @param {() => GameState | undefined} currentState */
export function connectReview(currentState) {
  /** @param {string} id @param {string} name @param {(state: GameState, value: string) => void} act */
  const onChoice = (id, name, act) =>
    part(id).addEventListener("click", ({ target }) => {
      const value = target instanceof Element && target.closest(`[${name}]`)?.getAttribute(name);
      const state = currentState();
      if (!value || !state) return;
      act(state, value);
      // On a phone these buttons are far below the board.
      find("board", SVGSVGElement).scrollIntoView({ block: "nearest" });
    });
  onChoice("lessons", "data-lesson", (state, id) => rejoinRecord(state, Number(id)));
  onChoice("lesson", "data-line", (state, line) => followLesson(state, line === "better"));
  onChoice("quizzes", "data-quiz", (state, colour) => {
    const lessons = quizOf(state, /** @type {Colour} */ (colour));
    startQuiz(state, (lessons.find(({ lesson }) => !lesson.isSolved) ?? lessons[0]).id);
  });
}
