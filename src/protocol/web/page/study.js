// Moving into and out of problems, quizzes and the lines of a lesson.

import { addVariation } from "./main-line.js";
import { closeProblem, openProblem } from "./problem.js";
import { ROOT, mainLine } from "./tree.js";

/** @import { GameState } from "./state.js" */

/** @param {GameState} state @param {number} from @param {Pick<Problem, "lesson" | "chosen">} about */
export function startProblem(state, from, about = {}) {
  state.brush = null;
  state.goTo(from, () => openProblem(state.tree, from, about), false);
}

/** Poses the position before a lesson's move. @param {GameState} state @param {number} lesson Its node. */
export const startQuiz = (state, lesson) =>
  startProblem(state, state.tree.nodes[lesson].parent ?? ROOT, { lesson });

/**
 * Goes to a node of the record, from which Forward then follows the first children.
 * @param {GameState} state
 * @param {number} id
 */
export function rejoinRecord(state, id) {
  const { tree } = state;
  const rejoin = () => {
    closeProblem(tree);
    for (const later of mainLine(tree, id)) delete tree.nodes[later].next;
  };
  state.goTo(id, rejoin, false);
}

/** A quiz is left for the lesson that it was about. @param {GameState} state */
export function toggleProblem(state) {
  const { problem, at } = state.tree;
  if (problem) rejoinRecord(state, problem.lesson ?? problem.from);
  else startProblem(state, at);
}

/**
 * Goes into the better line of the lesson on the board, or else its punishment.
 * @param {GameState} state
 * @param {boolean} isBetter
 */
export function followLesson(state, isBetter) {
  const { tree, node } = state;
  const [from, size] = [isBetter ? node.parent : tree.at, tree.nodes.length];
  if (!node.lesson || from === null || state.activity === "loading") return;
  const first = addVariation(tree, from, isBetter ? node.lesson.better : node.lesson.punishment);
  if (first !== undefined) state.goTo(first, undefined, tree.nodes.length > size);
}
