// The engine's review of the main line: asking for it, keeping it on the tree's nodes, and reading it from there.

import { stream } from "./api.js";
import { showError } from "./dom.js";
import { withoutTries } from "./problem.js";
import { isEngine } from "./session.js";
import { storeSession } from "./storage.js";
import { gameAt, lineOf, mainLine, moveOf } from "./tree.js";

/** @import { ShownGame } from "./shown-game.js" */

/** A review's figures come first, so that a quicker search does not contradict its lessons. @param {TreeNode} node */
export const evaluationOf = ({ figures, evaluation }) =>
  figures
    ? { colour: /** @type {Colour} */ ("black"), winrate: figures.win_rate, lead: figures.lead }
    : evaluation;

/** The lessons of the main line with their nodes, the dearest first. @param {GameTree} tree */
export const lessonsOf = (tree) =>
  mainLine(tree)
    .flatMap((id) => {
      const { lesson } = tree.nodes[id];
      return lesson ? { id, lesson } : [];
    })
    .sort((a, b) => a.lesson.rank - b.lesson.rank);

/** Whether a review has been made of all the main line as it now is. @param {GameTree} tree */
export const isReviewed = (tree) =>
  Boolean(tree.isReviewed) &&
  mainLine(tree).every((id) => tree.nodes[id].figures || tree.nodes[id].steps.length === 0);

/**
 * The lessons that can be put to a colour as problems: those whose position is a node's, with that colour to move.
 * @param {ShownGame} game
 * @param {Colour} colour
 */
export const quizOf = ({ tree, start }, colour) =>
  lessonsOf(tree).flatMap(({ id, lesson }) => {
    const { parent, steps } = tree.nodes[id];
    if (lesson.colour !== colour || parent === null || steps.length > 1) return [];
    return start.hasLongTurns || moveOf(tree.nodes[parent])?.colour !== colour ? { id, lesson } : [];
  });

/** The lessons of the quiz that is being taken, and the place of the one on the board. @param {ShownGame} game */
export function quizUnderWay(game) {
  const id = game.tree.problem?.lesson;
  const colour = game.tree.nodes[id ?? -1]?.lesson?.colour;
  const lessons = colour ? quizOf(game, colour) : [];
  return { lessons, place: lessons.findIndex((other) => other.id === id) };
}

/** @param {GameTree} tree @param {ReviewView} review */
export function applyReview(tree, { figures, lessons, isComplete }) {
  // A setup node may have been taken back since.
  for (const [id, values] of figures) if (id < tree.nodes.length) tree.nodes[id].figures = values;
  if (isComplete) tree.nodes.forEach((node) => delete node.lesson);
  for (const [id, lesson] of lessons) tree.nodes[id].lesson = lesson;
  tree.isReviewed = isComplete;
}

/** It runs beside whatever else the game asks of the server, so that moving about does not stop it. */
export class ReviewJob {
  /** `null` unless it is running. @type {Pick<ReviewMessage, "stage" | "progress"> | null} */
  status = null;
  /** Whether it was stopped before its end. */
  isStopped = false;
  #work = new AbortController();
  #game;
  #onChange;

  /**
   * @param {ShownGame} game
   * @param {(isEdit: boolean) => void} onChange Is told whether there is more to save.
   */
  constructor(game, onChange) {
    this.#game = game;
    this.#onChange = onChange;
  }

  stop() {
    this.#work.abort();
    this.isStopped ||= this.status !== null;
    this.status = null;
  }

  async toggle() {
    if (this.status) this.stop();
    else {
      const { signal } = (this.#work = new AbortController());
      this.status = { stage: "quick_pass", progress: 0 };
      this.#onChange(false);
      await (this.#game.view.players.length > 2 ? this.#evaluate(signal) : this.#review(signal)).catch(
        showError,
      );
      if (signal.aborted) return;
      [this.status, this.isStopped] = [null, false];
    }
    storeSession(this.#game.session);
    this.#onChange(false);
  }

  /** @param {AbortSignal} signal */
  async #review(signal) {
    const { tree, session, view } = this.#game;
    const game = { text: session.games[session.current].text, tree: withoutTries(tree) };
    // Nobody wants to be taught a weak engine's mistakes in place of their own.
    const people = view.players.filter(({ colour }) => !isEngine(tree, colour, mainLine(tree).at(-1)));
    const player = tree.isOwn && people.length === 1 ? people[0].colour : null;
    for await (const { review, erased, ...status } of stream("review", { game, player }, signal)) {
      applyReview(tree, review);
      for (const { id, was, now } of erased) {
        const node = tree.nodes[id];
        Object.assign(node, { marks: now.marks, judgement: now.judgement });
        if (node.comment === was) node.comment = now.comment;
      }
      [this.status, tree.hasNewReview] = [status, true];
      this.#onChange(true);
    }
  }

  /** A review needs two colours. With three, a short search of each position fills the graph. @param {AbortSignal} signal */
  async #evaluate(signal) {
    const { tree, start, gaps } = this.#game;
    for (const [done, id] of gaps.entries()) {
      const request = {
        game: gameAt(tree, id),
        purpose: /** @type {const} */ ("glance"),
        level: start.levels,
      };
      const node = tree.nodes[id];
      for await (const { report } of stream("think", request, signal)) node.evaluation = report?.evaluation;
      this.status = { stage: "quick_pass", progress: (done + 1) / gaps.length };
      this.#onChange(false);
    }
  }
}

/**
 * The nearest lesson before or after the node on the board.
 * @param {GameTree} tree
 * @param {number} from
 * @param {1 | -1} direction
 */
export function nearestLesson(tree, from, direction) {
  const place = lineOf(tree, from).indexOf(from);
  const beyond = mainLine(tree).filter((id, at) => tree.nodes[id].lesson && (at - place) * direction > 0);
  return beyond.at(direction > 0 ? 0 : -1);
}
