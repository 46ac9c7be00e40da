// A position that is played as a problem. Its tries are nodes like any other while it lasts, but no part of the record.

import { call } from "./api.js";
import { gameAt, moveOf, pathTo, stepsOf } from "./tree.js";

/** @import { ShownGame } from "./shown-game.js" */

/** @param {GameTree} tree @param {number} id */
export const isTry = ({ problem }, id) => problem !== null && id >= problem.firstTry;

/** The tree as it is saved. @param {GameTree} tree @returns {GameTree} */
export function withoutTries(tree) {
  if (!tree.problem) return tree;
  const nodes = tree.nodes
    .slice(0, tree.problem.firstTry)
    .map((node) => ({ ...node, children: node.children.filter((child) => !isTry(tree, child)) }));
  return { ...tree, nodes, at: isTry(tree, tree.at) ? tree.problem.from : tree.at, problem: null };
}

/** @param {GameTree} tree */
export const closeProblem = (tree) => void Object.assign(tree, withoutTries(tree));

/**
 * @param {GameTree} tree
 * @param {number} from
 * @param {Pick<Problem, "lesson" | "chosen">} about
 */
export function openProblem(tree, from, about = {}) {
  closeProblem(tree);
  tree.problem = { from, firstTry: tree.nodes.length, task: null, verdicts: {}, ...about };
  // Forward would otherwise give the solution away.
  delete tree.nodes[from].next;
}

/** Whether the record or a lesson says what is right, rather than the solver. @param {Problem} problem */
export const hasOwnSolution = ({ task }) => task?.grade === null && !task.settled;

/**
 * Where the problem's own solution would be. Moves that the user has added to a position are not one.
 * @param {ShownGame} game
 * @param {Problem} problem
 * @returns {ProblemSource | null}
 */
function sourceOf({ session, tree }, { from, lesson: id }) {
  const lesson = tree.nodes[id ?? -1]?.lesson;
  if (id !== undefined && lesson) return { lesson: { game: gameAt(tree, id), lesson } };
  const { text } = session.games[session.current];
  const isSetUp = from < tree.recorded && !pathTo(tree, from).some((at) => moveOf(tree.nodes[at]));
  return text !== null && isSetUp ? { record: { text, node: from } } : null;
}

/** @param {ShownGame} game @param {Problem} problem @param {AbortSignal} signal */
export function pose(game, problem, signal) {
  const { tree } = game;
  const marks = tree.nodes[problem.from].marks ?? [];
  const marked = (/** @type {Markup["role"]} */ role) =>
    marks.flatMap((mark) => (mark.role === role && problem.lesson === undefined ? mark.points : []));
  const about = { stake: marked("stake"), region: marked("region"), chosen: problem.chosen ?? null };
  return call(
    "pose",
    { game: gameAt(tree, problem.from), source: sourceOf(game, problem), ...about },
    signal,
  );
}

/**
 * The verdict on the try that is on the board. A problem that it solves is marked so.
 * @param {ShownGame} game
 * @param {Problem} problem
 * @param {ProblemTask} task
 * @param {AbortSignal} signal
 */
export async function judge(game, problem, task, signal) {
  const { tree } = game;
  const path = pathTo(tree, tree.at);
  const steps = stepsOf(tree, path.slice(path.indexOf(problem.from) + 1));
  const request = { game: gameAt(tree, problem.from), source: sourceOf(game, problem), task, steps };
  const verdict = await call("answer", request, signal);
  const solved = tree.nodes[problem.lesson ?? -1]?.lesson ?? (tree.isProblem ? tree : undefined);
  if (solved && verdict.kind === "solved") solved.isSolved = true;
  return verdict;
}
