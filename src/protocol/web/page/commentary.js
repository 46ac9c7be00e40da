// What the page says of the game: its headline, and the sentences under that.

import { capitalised } from "./dom.js";
import { quizUnderWay } from "./review.js";
import { isEngine, seatOf } from "./session.js";
import { moveOf, pathTo } from "./tree.js";

/** @import { ShownGame } from "./shown-game.js" */

/** @typedef {string | null | undefined | false} Sentence */

/** @param {Colour} colour */
const opponentOf = (colour) => (colour === "black" ? "white" : "black");

/** @param {ShownGame} game */
export function headline(game) {
  const { view, count, node, tree, activity } = game;
  const verdict = tree.problem?.verdicts[tree.at];
  if (game.brush) return "Setting up";
  if (tree.problem && activity === "thinking") return "Reading…";
  if (tree.problem?.task?.settled) return tree.problem.task.settled;
  if (verdict?.kind === "unlisted") return "Not the answer";
  if (verdict && verdict.kind !== "right") return capitalised(verdict.kind);
  if (node.resigned)
    return `${capitalised(opponentOf(node.resigned))} wins ${node.isTimeout ? "on time" : "by resignation"}`;
  if (view.over) return capitalised(count?.verdict ?? (activity === "counting" ? "Counting…" : "Game over"));
  if (activity === "thinking") return `${capitalised(view.toMove)} is thinking…`;
  return game.isPersonsTurn && game.people === 1 ? "Your move" : `${capitalised(view.toMove)} to move`;
}

/**
 * The nodes that are still news: the one on the board, and those back to the last action that a person chose. The engine
 * answers too soon for what is said of them to be read.
 * @param {ShownGame} game
 */
function news(game) {
  const path = pathTo(game.tree, game.tree.at);
  return game.isOver
    ? path.slice(-1)
    : path.slice(
        Math.max(
          0,
          path.findLastIndex((id) => !game.isAutomatic(id)),
        ),
      );
}

/** The points that the sentences are about. @param {ShownGame} game */
export function concerned(game) {
  const points = news(game).flatMap((id) => game.tree.nodes[id].seen?.concerned ?? []);
  return [...new Set([...points, ...(game.count?.concerned ?? [])])];
}

/** The actions of the latest turn, without the pass that closed it. @param {ShownGame} game */
function latestTurn(game) {
  const { tree, start } = game;
  const path = pathTo(tree, tree.at).slice(0, game.closesTurn(tree.at) ? -1 : undefined);
  const moves = path.slice(start.hasLongTurns ? 0 : -1).map((id) => moveOf(tree.nodes[id]));
  const colour = moves.at(-1)?.colour;
  const before = moves.findLastIndex(
    (move) => !move || move.colour !== colour || ["pass", "swap"].includes(move.action),
  );
  const actions = moves.slice(before + 1).map((move) => move?.action);
  return actions.length > 0 && `${colour} played ${actions.join(", ")}.`;
}

/** @param {ShownGame} game @param {number} id @returns {Sentence} */
function remarkOn(game, id) {
  const { tree, view, people } = game;
  if (moveOf(tree.nodes[id])?.action === "swap") {
    const own = people === 1 && view.players.find(({ colour }) => !isEngine(tree, colour))?.colour;
    return `The players have swapped colours${own ? `, and you are now ${capitalised(own)}` : ""}.`;
  }
  // How the engine came to close its turn is of no interest beside what it played.
  return !(game.closesTurn(id) && game.isEngineMove(id)) && tree.nodes[id].seen?.reason;
}

/** After a swap, the winning colour does not say who has won. @param {ShownGame} game */
function swappedWinner({ tree, node, count, people }) {
  const winner = node.resigned ? opponentOf(node.resigned) : count?.winner;
  if (!winner || seatOf(tree, winner) === winner) return;
  const [now, before] = [winner, opponentOf(winner)].map(capitalised);
  const name = tree.names[winner] ?? (people === 1 && (isEngine(tree, winner) ? "The engine" : "You"));
  return name
    ? `${name} won, as ${now} since the swap.`
    : `The player who began as ${before} won, as ${now} since the swap.`;
}

/** @param {ShownGame} game @returns {Sentence[]} */
function ending(game) {
  const { view, count, node } = game;
  const loss = node.resigned && `${node.resigned} ${node.isTimeout ? "ran out of time" : "resigned"}.`;
  return [
    loss ?? view.reason,
    ...(count?.reasons ?? []),
    swappedWinner(game),
    count?.negotiable && "Choose a stone to mark its chain dead or alive.",
    count?.negotiable && count.seki.length > 0 && "Stones with a violet square live in seki.",
  ];
}

/** @param {ShownGame} game @param {Problem} problem @returns {Sentence[]} */
function task(game, { verdicts, task }) {
  const [verdict, { lessons, place }] = [verdicts[game.tree.at], quizUnderWay(game)];
  if (verdict) return [verdict.text];
  return [
    place >= 0 && `Mistake ${place + 1} of ${lessons.length}.`,
    task?.text,
    game.choosesGroup && "To ask about another group, choose one of its stones.",
  ];
}

/** @param {ShownGame} game @returns {Sentence[]} */
function sentences(game) {
  const { view, report, tree } = game;
  if (game.brush) return ["Choose a point to put a stone there, and again to take it off."];
  if (tree.problem) return task(game, tree.problem);
  if (game.isOver) return ending(game);
  const remarks = news(game).map((id) => remarkOn(game, id));
  const latest = remarks.pop();
  const best = game.wantsHint ? report?.candidates[0] : undefined;
  const hint =
    best && `Hint: ${best.action}${best.variation.length > 0 ? `, then ${best.variation.join(" ")}` : ""}`;
  if (game.wantsHint) return [...remarks, latest, hint ?? "Looking for a good move…"];
  // A reason that is about a stone names it.
  const played = (!latest || game.closesTurn(tree.at)) && !game.node.lesson && latestTurn(game);
  return [...remarks, played, latest, view.prompt];
}

/** @param {ShownGame} game */
export const commentary = (game) =>
  sentences(game)
    .flatMap((sentence) => (sentence ? capitalised(sentence) : []))
    .join(" ");
