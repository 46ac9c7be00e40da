// The game on the screen, and what may be asked about it. `GameState` adds the actions that change it.

import { isUnderWay } from "./main-line.js";
import { hasOwnSolution } from "./problem.js";
import { isEngine, treeOf } from "./session.js";
import { ROOT, lineOf, moveOf } from "./tree.js";

export class ShownGame {
  /** Always of the node `tree.at`, once the first has loaded. @type {View} */
  view;
  /** @type {SearchReport | null} */
  report = null;
  /** @type {Count | null} */
  count = null;
  /** The first half of a pair or a jump. @type {number | null} */
  selected = null;
  /** What a click sets a point to, while stones are set up by hand. @type {Colour | "empty" | null} */
  brush = null;
  /** The clicks of Set up that Redo would put back, the next last. @type {Step[]} */
  undoneEdits = [];
  hasDrawnDagger = false;
  wantsHint = false;
  /** @type {"loading" | "thinking" | "analysing" | "counting" | "idle"} */
  activity = "loading";

  /** @param {Session} session @param {Start} start */
  constructor(session, start) {
    this.session = session;
    this.tree = treeOf(session);
    // A problem that an earlier release stored has its tries in the record.
    if (this.tree.problem) this.tree.problem.firstTry ??= this.tree.nodes.length;
    this.start = start;
    this.view = start.view;
  }

  get node() {
    return this.tree.nodes[this.tree.at];
  }

  /** The earliest node that can be gone back to. */
  get top() {
    return this.tree.problem?.from ?? ROOT;
  }

  get isOver() {
    return this.view.over || this.node.resigned !== undefined;
  }

  get isEnginesTurn() {
    return !this.isOver && isEngine(this.tree, this.view.toMove);
  }

  get isPersonsTurn() {
    const { problem, at } = this.tree;
    const isClosed =
      problem && (!problem.task || problem.task.settled || problem.verdicts[at]?.kind === "solved");
    return !this.isOver && !this.isEnginesTurn && !this.brush && !isClosed;
  }

  /** Whether choosing a stone says which group the problem is about. */
  get choosesGroup() {
    const { problem, at } = this.tree;
    return problem?.from === at && problem.lesson === undefined && !hasOwnSolution(problem);
  }

  /** Whether the node's comment and marks are of the game that a quiz is taken from, and might give it away. */
  get hidesNotes() {
    return this.tree.problem?.lesson !== undefined && this.tree.at === this.top;
  }

  /** Whether the side to move has yet to answer this position. */
  get isAtEnd() {
    const others = (/** @type {Colour | undefined} */ loser) => loser && loser !== this.view.toMove;
    return this.node.children.every((child) => others(this.tree.nodes[child].resigned));
  }

  get people() {
    return this.view.players.filter(({ colour }) => !isEngine(this.tree, colour)).length;
  }

  /** The nodes of the line that the graph has no point for. */
  get gaps() {
    const { nodes } = this.tree;
    return lineOf(this.tree).filter((id) => !nodes[id].evaluation && !nodes[id].resigned);
  }

  /** Whether a node is the pass that closes a turn in which something was played. @param {number} id */
  closesTurn(id) {
    const { nodes } = this.tree;
    const [move, before] = [id, nodes[id].parent ?? id].map((at) => moveOf(nodes[at]));
    const follows = move?.colour === before?.colour && !["pass", "swap"].includes(before?.action ?? "pass");
    return this.start.hasLongTurns && move?.action === "pass" && follows;
  }

  /** Whether the players' own game is still to be decided. */
  get isLive() {
    return Boolean(this.tree.isOwn) && !this.tree.problem && isUnderWay(this.tree);
  }

  /** Whether a move is charged to a clock. */
  get isTimed() {
    return Boolean(this.tree.clock) && this.isLive;
  }

  get showsWinrate() {
    return this.session.shows.winrate ?? !(this.isLive && this.people > 0);
  }

  /** @param {number} id */
  isEngineMove(id) {
    const node = this.tree.nodes[id];
    const actor = node.resigned ?? moveOf(node)?.colour;
    return actor !== undefined && isEngine(this.tree, actor, node.parent ?? id);
  }

  /** Whether the engine answered with this node, or it closed a turn that had nothing left. @param {number} id */
  isAutomatic(id) {
    const { nodes } = this.tree;
    const hadChoice = nodes[nodes[id].parent ?? id].seen?.isTurnSpent === false;
    return (this.closesTurn(id) && !hadChoice) || (this.people > 0 && this.isEngineMove(id));
  }
}
