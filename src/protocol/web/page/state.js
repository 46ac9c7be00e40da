// The state of the game on the screen, and every action on it. At most one server job runs for it at a time.

import { call, stream } from "./api.js";
import { showError } from "./dom.js";
import { isEngine, levelOf, seatOf, treeOf } from "./session.js";
import { storeSession } from "./storage.js";
import { ROOT, branch, cut, following, gameAt, lineOf, makeMainLine, moveOf } from "./tree.js";
import { pathTo, restorable, restore, stepsOf, visit } from "./tree.js";

/** The least time in milliseconds between two of the engine's own actions, so that the eye can follow. */
const PACE = 350;

export class GameState {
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
  hasDrawnDagger = false;
  wantsHint = false;
  /** @type {"loading" | "thinking" | "analysing" | "reviewing" | "counting" | "idle"} */
  activity = "loading";
  /** The node that is being fetched. Keys pressed meanwhile count from there. @type {number | null} */
  #destination = null;
  #work = new AbortController();
  #onChange;

  /**
   * @param {Session} session
   * @param {Start} start
   * @param {() => void} onChange
   */
  constructor(session, start, onChange) {
    this.session = session;
    this.tree = treeOf(session);
    this.start = start;
    this.view = start.view;
    this.#onChange = onChange;
  }

  get node() {
    return this.tree.nodes[this.tree.at];
  }

  get destination() {
    return this.#destination ?? this.tree.at;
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
    return !this.isOver && !this.isEnginesTurn && !this.brush;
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

  /** Cancels whatever the engine is doing for this game. */
  stop() {
    this.#work.abort();
    this.#destination = null;
  }

  /**
   * Cancels the running job, and starts this one.
   * @param {GameState["activity"]} activity
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(activity, work) {
    this.stop();
    const { signal } = (this.#work = new AbortController());
    this.#setActivity(activity);
    await work(signal).catch(showError);
    if (signal.aborted) return;
    this.#destination = null;
    this.#setActivity("idle");
  }

  /** @param {GameState["activity"]} activity */
  #setActivity(activity) {
    this.activity = activity;
    storeSession(this.session);
    this.#onChange();
  }

  #noteChange() {
    // The time always increases, so that a change made during a save is noticed.
    this.session.changed = Math.max(Date.now(), this.session.changed + 1);
  }

  /** @param {number} id @param {Step[]} more @param {AbortSignal} signal */
  #fetch(id, more, signal) {
    const { fault } = this.tree.nodes[pathTo(this.tree, id).find((at) => this.tree.nodes[at].fault) ?? id];
    if (fault) throw new Error(fault);
    const game = gameAt(this.tree, id);
    game.steps.push(...more);
    return call("view", { game, dagger: false, selected: null }, signal);
  }

  /** The current node changes only here, together with its view. @param {number} id @param {View} view */
  #moveTo(id, view) {
    visit(this.tree, id);
    this.view = view;
    this.report = this.count = this.selected = this.#destination = null;
    this.hasDrawnDagger = this.wantsHint = false;
  }

  /**
   * Fetches the position again, and then lets the engine move, count or analyse.
   * @param {boolean} isLive Whether the engine may move even where the tree already goes on.
   */
  refresh(isLive = false) {
    void this.#run("loading", async (signal) => {
      const game = gameAt(this.tree, this.tree.at);
      this.view = await call("view", { game, dagger: this.hasDrawnDagger, selected: this.selected }, signal);
      await this.#proceed(isLive, signal);
    });
  }

  /**
   * @param {number} id
   * @param {() => void} [change] Made to the tree once the server has answered.
   */
  goTo(id, change) {
    void this.#run("loading", async (signal) => {
      this.#destination = id;
      const view = await this.#fetch(id, [], signal);
      change?.();
      if (change) this.#noteChange();
      if (!pathTo(this.tree, id).includes(this.top)) this.tree.problem = null;
      this.#moveTo(id, view);
      await this.#proceed(false, signal);
    });
  }

  /** @param {boolean} isLive @param {AbortSignal} signal */
  async #proceed(isLive, signal) {
    const { tree, session } = this;
    if (this.brush) return;
    if (tree.problem) return this.#runProblem(tree.problem, isLive, signal);
    const mayPlay = (isLive || this.isAtEnd) && !tree.paused;
    while (mayPlay && this.isEnginesTurn) await this.#playEngine(signal);
    if (this.view.over) await this.#score(null, signal);
    else if (this.isOver || this.report) return;
    else if (this.wantsHint || session.shows.winrate || session.shows.ownership) {
      this.#setActivity("analysing");
      await this.#think("analyse", tree.at, signal);
    }
  }

  /** @param {AbortSignal} signal */
  async #playEngine(signal) {
    const { tree, node } = this;
    const paced = new Promise((resolve) => setTimeout(resolve, this.#isEngineMove(tree.at) ? PACE : 0));
    this.#setActivity("thinking");
    const isWeak = levelOf(tree, this.view.toMove) !== this.start.levels;
    if (isWeak && this.session.shows.winrate && !node.evaluation)
      await this.#think("review", tree.at, signal);
    const choice = await this.#think("play", tree.at, signal);
    await paced;
    signal.throwIfAborted();
    if (choice === null) throw new Error("the engine stopped before it had chosen");
    if (choice === "resign") this.#appendResignation(this.view.toMove);
    else await this.#append(choice, signal);
  }

  /**
   * @param {Calls["think"][0]["purpose"]} purpose
   * @param {number} id
   * @param {AbortSignal} signal
   */
  async #think(purpose, id, signal) {
    const { tree, start } = this;
    const level = purpose === "play" ? levelOf(tree, this.view.toMove) : start.levels;
    let chosen = null;
    for await (const { report, choice } of stream(
      "think",
      { game: gameAt(tree, id), purpose, level },
      signal,
    )) {
      chosen = choice ?? null;
      // Hints and the graph are at full strength, whatever the opponent's level.
      if (!report || level !== start.levels) continue;
      tree.nodes[id].evaluation = report.evaluation;
      if (id === tree.at) this.report = report;
      this.#onChange();
    }
    return chosen;
  }

  /**
   * Poses the problem, or answers the latest try at it.
   * @param {Problem} problem
   * @param {boolean} isLive
   * @param {AbortSignal} signal
   */
  async #runProblem(problem, isLive, signal) {
    const { tree } = this;
    const game = gameAt(tree, problem.from);
    if (!problem.task) {
      this.#setActivity("thinking");
      const marks = tree.nodes[problem.from].marks ?? [];
      const marked = (/** @type {Markup["role"]} */ role) =>
        marks.flatMap((mark) => (mark.role === role ? mark.points : []));
      problem.task = await call(
        "pose",
        { game, stake: marked("stake"), region: marked("region") },
        signal,
      ).catch((error) => {
        if (!signal.aborted) tree.problem = null;
        throw error;
      });
    }
    if (!this.isEnginesTurn || (problem.verdicts[tree.at] && !isLive)) return;
    this.#setActivity("thinking");
    const path = pathTo(tree, tree.at);
    const steps = stepsOf(tree, path.slice(path.indexOf(problem.from) + 1));
    const verdict = await call("answer", { game, task: problem.task, steps }, signal);
    problem.verdicts[tree.at] = verdict;
    if (verdict.reply) await this.#append(verdict.reply, signal);
    problem.verdicts[tree.at] = verdict;
  }

  /**
   * Goes to the child that is wanted, and makes one if there is none.
   * @param {(child: TreeNode) => boolean} isWanted
   * @param {Partial<TreeNode>} content
   * @param {View} view
   */
  #descend(isWanted, content, view) {
    const { tree } = this;
    const known = this.node.children.find((child) => isWanted(tree.nodes[child]));
    if (known === undefined) this.#noteChange();
    this.#moveTo(known ?? branch(tree, tree.at, content), view);
  }

  /**
   * Plays an action, once the server has accepted it.
   * @param {string} typed
   * @param {AbortSignal} signal
   */
  async #append(typed, signal) {
    const colour = this.view.toMove;
    const view = await this.#fetch(this.tree.at, [{ colour, action: typed }], signal);
    const action = view.lastAction ?? typed;
    const isSame = (/** @type {TreeNode} */ { steps }) =>
      steps.length === 1 && steps[0].colour === colour && steps[0].action === action;
    this.#descend(isSame, { steps: [{ colour, action }] }, view);
  }

  /** @param {Colour} resigned */
  #appendResignation(resigned) {
    this.#descend((child) => child.resigned === resigned, { resigned }, this.view);
  }

  /** @param {number | null} toggle @param {AbortSignal} signal */
  async #score(toggle, signal) {
    const { tree, node } = this;
    const judged = this.count ?? (node.dead ? { dead: node.dead, seki: node.seki ?? null } : null);
    this.#setActivity("counting");
    this.count = await call("count", { game: gameAt(tree, tree.at), judged, toggle }, signal);
    const { dead, seki, evaluation } = this.count;
    // Merely looking at the end of a record gives it no result.
    Object.assign(node, { evaluation }, (toggle !== null || tree.at >= tree.recorded) && { dead, seki });
    if (toggle !== null) this.#noteChange();
  }

  /** @param {string} action */
  play(action) {
    const isPosing = this.tree.problem?.task === null;
    if (this.activity === "loading" || !this.isPersonsTurn || isPosing) return;
    void this.#run("loading", async (signal) => {
      await this.#append(action, signal);
      if (this.view.isTurnSpent) await this.#append("pass", signal);
      this.tree.paused = false;
      await this.#proceed(true, signal);
    });
  }

  /**
   * Does what the server offers for a point.
   * @param {number} point
   * @returns {string | undefined} Why nothing can be done, if a rule forbids it.
   */
  choose(point) {
    if (this.activity === "loading") return;
    if (this.brush) {
      const clears = this.brush === "empty" || this.view.position.stones[point] === this.brush;
      this.setUp([[point, clears ? null : /** @type {Colour} */ (this.brush)]], this.view.toMove);
    } else if (this.count?.negotiable) void this.#run("counting", (signal) => this.#score(point, signal));
    if (!this.isPersonsTurn) return;
    const { action, select, why } = this.view.offers[point];
    if (action) this.play(action);
    if (select) {
      this.selected = point === this.selected ? null : point;
      this.refresh();
    }
    return why;
  }

  /**
   * Sets points and the side to move, in the setup node that is being made or else in a new one.
   * @param {Change[]} changes
   * @param {Colour} colour
   */
  setUp(changes, colour) {
    const { tree, node } = this;
    // Even a line that was cut depends on the node that it left.
    const isBuiltOn = tree.nodes.some(({ parent }) => parent === tree.at);
    const earlier = tree.at < tree.recorded || isBuiltOn ? undefined : node.steps[0]?.edit;
    const [isAmended, step] = [
      earlier !== undefined,
      { colour, edit: [...new Map([...(earlier ?? []), ...changes])] },
    ];
    void this.#run("loading", async (signal) => {
      const view = await this.#fetch(isAmended ? (node.parent ?? ROOT) : tree.at, [step], signal);
      if (isAmended) Object.assign(node, { steps: [step], evaluation: undefined });
      this.#noteChange();
      this.#moveTo(isAmended ? tree.at : branch(tree, tree.at, { steps: [step] }), view);
    });
  }

  /** @param {GameState["brush"]} brush `null` goes back to playing. */
  pickBrush(brush) {
    this.brush = brush;
    this.tree.problem = null;
    this.goTo(this.node.resigned ? (this.node.parent ?? ROOT) : this.tree.at);
  }

  toggleProblem() {
    const { tree } = this;
    tree.problem = tree.problem ? null : { from: tree.at, task: null, verdicts: {} };
    if (tree.problem) delete this.node.next;
    this.brush = null;
    this.goTo(tree.at);
  }

  /** @param {number} id @param {string} comment */
  annotate(id, comment) {
    this.tree.nodes[id].comment = comment;
    this.#noteChange();
    storeSession(this.session);
  }

  /** @param {boolean} drawn */
  drawDagger(drawn) {
    [this.hasDrawnDagger, this.selected] = [drawn, null];
    this.refresh();
  }

  toggleHint() {
    this.wantsHint = !this.wantsHint;
    this.updateDisplay();
  }

  /** Applies a change of the display options, without restarting a running search. */
  updateDisplay() {
    if (this.activity === "idle" && !this.report) this.refresh();
    else this.#setActivity(this.activity);
  }

  resign() {
    const { tree, view } = this;
    if (this.activity === "loading") return;
    const people = view.players.map(({ colour }) => colour).filter((colour) => !isEngine(tree, colour));
    this.#appendResignation(people.length === 1 ? people[0] : view.toMove);
    this.refresh();
  }

  /** @param {Colour} colour @param {Skill} level The engine's, or 0 for a person. */
  reseat(colour, level) {
    this.tree.levels[seatOf(this.tree, colour)] = level;
    if (this.tree.nodes.length > 1) this.#noteChange();
    this.goTo(this.tree.at);
  }

  /** Stops the engine, or lets it play on from the position on the board. */
  togglePause() {
    this.tree.paused = this.activity === "thinking";
    this.refresh(true);
  }

  promote() {
    const { at } = this.tree;
    this.goTo(at, () => makeMainLine(this.tree, at));
  }

  /** Deletes the node on the board, and all that follows it. */
  remove() {
    const { tree } = this;
    const { at } = tree;
    if (at === this.top || this.activity === "loading") return;
    this.goTo(this.node.parent ?? ROOT, () => {
      cut(tree, at);
      // Otherwise the engine would at once put back a move of its own.
      tree.paused = true;
    });
  }

  /** @param {number} id */
  #isEngineMove(id) {
    const node = this.tree.nodes[id];
    const actor = node.resigned ?? moveOf(node)?.colour;
    return actor !== undefined && isEngine(this.tree, actor, node.parent ?? id);
  }

  /** Undo and Redo stop only at actions that a person chose. @param {number} id */
  #isSkipped = (id) => this.closesTurn(id) || (this.people > 0 && this.#isEngineMove(id));

  undo() {
    const { tree } = this;
    const latest = restorable({ ...tree, at: this.destination });
    if (latest) return this.goTo(latest.id, () => restore(tree));
    const path = pathTo(tree, this.destination);
    const undone = path.findLastIndex((id) => id === this.top || !this.#isSkipped(id));
    this.goTo(path[undone] === this.top ? this.top : path[undone - 1]);
  }

  redo() {
    let id = following(this.tree, this.destination) ?? this.destination;
    for (let next; (next = following(this.tree, id)) !== undefined && this.#isSkipped(next);) id = next;
    this.goTo(id);
  }

  /** Fills the gaps in the win-rate graph with a short search of each position. */
  review() {
    void this.#run("reviewing", async (signal) => {
      for (const id of this.gaps) await this.#think("review", id, signal);
      await this.#proceed(false, signal);
    });
  }
}
