// Every action on the game on the screen. At most one server job runs for it at a time, besides its review.

import { call, stream } from "./api.js";
import { MoveTimer, clocksAt } from "./clock.js";
import { showError, toast } from "./dom.js";
import { dropEmptySetup, editsAt, merged } from "./editing.js";
import { branch, noteEnd, notePlay, promote } from "./main-line.js";
import { closeProblem, hasOwnSolution, isTry, judge, pose } from "./problem.js";
import { ReviewJob } from "./review.js";
import { isEngine, levelOf, seatOf } from "./session.js";
import { ShownGame } from "./shown-game.js";
import { storeSession } from "./storage.js";
import { startProblem } from "./study.js";
import { ROOT, append, cut, gameAt, holds, pathTo, restorable, restore, visit } from "./tree.js";
import { redone, undone } from "./undo.js";

/** The least time in milliseconds between two of the engine's own actions, so that the eye can follow. */
const PACE = 350;

export class GameState extends ShownGame {
  /** The node that is being fetched. Keys pressed meanwhile count from there. @type {number | null} */
  #destination = null;
  /** Whether the engine is searching for its move, which is all that its clock is charged for. */
  #isChoosing = false;
  #work = new AbortController();
  #onChange;
  #onTick;
  timer = new MoveTimer(this, () => this.#tick());
  review = new ReviewJob(this, (isEdit) => (isEdit && this.#noteChange(), this.#onChange()));

  /**
   * @param {Session} session
   * @param {Start} start
   * @param {() => void} onChange
   * @param {() => void} onTick For when only a clock has changed.
   */
  constructor(session, start, onChange, onTick) {
    super(session, start);
    this.#onTick = onTick;
    this.#onChange = onChange;
  }

  get destination() {
    return this.#destination ?? this.tree.at;
  }

  /** Cancels whatever the engine is doing for this game, and stops the clock. */
  stop() {
    this.review.stop();
    this.#cancel();
  }

  #cancel() {
    this.#work.abort();
    this.timer.set(false);
    this.#isChoosing = false;
    this.#destination = null;
  }

  /**
   * Cancels the running job, and starts this one.
   * @param {GameState["activity"]} activity
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(activity, work) {
    this.#cancel();
    const { signal } = (this.#work = new AbortController());
    this.#setActivity(activity);
    await work(signal).catch(showError);
    if (signal.aborted) return;
    this.#destination = null;
    this.#isChoosing = false;
    this.#setActivity("idle");
  }

  /** @param {GameState["activity"]} activity */
  #setActivity(activity) {
    this.activity = activity;
    const isAwaited = this.#isChoosing || (this.isPersonsTurn && this.isAtEnd);
    this.timer.set(this.isTimed && isAwaited && !this.tree.paused && this.view.clocks !== null);
    storeSession(this.session);
    this.#onChange();
  }

  /** Ends the game if the side to move has run out of time, and says whether it has. */
  #checkTime() {
    const { toMove } = this.view;
    if (!this.timer.isRunning || this.timer.reading(toMove)?.seconds !== 0) return false;
    this.#appendLoss(toMove, true);
    this.refresh();
    return true;
  }

  #tick() {
    // A move that was made in time may still be on its way.
    if (this.activity === "loading" || !this.#checkTime()) this.#onTick();
  }

  #noteChange() {
    // The time always increases, so that a change made during a save is noticed.
    this.session.changed = Math.max(Date.now(), this.session.changed + 1);
  }

  /**
   * @param {number} id
   * @param {Step[]} more
   * @param {AbortSignal} signal
   * @param {Clocks["charge"]} [charge]
   */
  #fetch(id, more, signal, charge) {
    const { fault } = this.tree.nodes[pathTo(this.tree, id).find((at) => this.tree.nodes[at].fault) ?? id];
    if (fault) throw new Error(fault);
    const game = gameAt(this.tree, id);
    game.steps.push(...more);
    return call(
      "view",
      { game, dagger: false, selected: null, clocks: clocksAt(this.tree, id, charge) },
      signal,
    );
  }

  /** @param {View} view That of the current node. */
  #show(view) {
    const { over, isTurnSpent, reason, concerned } = (this.view = view);
    // Most nodes have nothing to remember, and the browser has little room.
    if (over || reason || this.start.hasLongTurns) this.node.seen = { over, isTurnSpent, reason, concerned };
    else delete this.node.seen;
  }

  /** The current node changes only here, together with its view. @param {number} id @param {View} view */
  #moveTo(id, view) {
    this.timer.set(false);
    visit(this.tree, id);
    this.#show(view);
    this.report = this.count = this.selected = this.#destination = null;
    this.hasDrawnDagger = this.wantsHint = false;
    this.undoneEdits = [];
  }

  /**
   * Fetches the position again, and then lets the engine move, count or analyse.
   * @param {boolean} isLive Whether the engine may move even where the tree already goes on.
   */
  refresh(isLive = false) {
    void this.#run("loading", async (signal) => {
      const game = gameAt(this.tree, this.tree.at);
      const partial = { dagger: this.hasDrawnDagger, selected: this.selected };
      this.#show(await call("view", { game, ...partial, clocks: clocksAt(this.tree, this.tree.at) }, signal));
      await this.#proceed(isLive, signal);
    });
  }

  /**
   * @param {number} id
   * @param {() => void} [change] Made to the tree once the server has answered.
   * @param {boolean} isEdit Whether the tree has a change to save.
   */
  goTo(id, change, isEdit = Boolean(change)) {
    void this.#run("loading", async (signal) => {
      this.#destination = id;
      const view = await this.#fetch(id, [], signal);
      change?.();
      if (isEdit) this.#noteChange();
      if (!pathTo(this.tree, id).includes(this.top)) closeProblem(this.tree);
      this.#moveTo(id, view);
      noteEnd(this.tree, id, false);
      await this.#proceed(false, signal);
    });
  }

  /** @param {boolean} isLive @param {AbortSignal} signal */
  async #proceed(isLive, signal) {
    const { tree, session } = this;
    if (this.brush) return;
    if (tree.problem) return this.#runProblem(tree.problem, isLive, signal);
    const needsFigures = () => this.showsWinrate && !this.node.figures && !this.review.status;
    const mayPlay = (isLive || this.isAtEnd) && !tree.paused;
    while (mayPlay && this.isEnginesTurn) await this.#playEngine(signal);
    if (this.view.over) await this.#score(null, signal);
    else if (this.isOver || this.report) return;
    else if (this.wantsHint || needsFigures() || session.shows.ownership) {
      this.#setActivity("analysing");
      await this.#think("analyse", tree.at, signal);
    }
  }

  /** @param {AbortSignal} signal */
  async #playEngine(signal) {
    const { tree, node } = this;
    const paced = new Promise((resolve) => setTimeout(resolve, this.isEngineMove(tree.at) ? PACE : 0));
    this.#setActivity("thinking");
    const isWeak = levelOf(tree, this.view.toMove) !== this.start.levels;
    if (isWeak && this.showsWinrate && !node.evaluation) await this.#think("glance", tree.at, signal);
    if (this.isTimed) await paced;
    signal.throwIfAborted();
    this.#isChoosing = true;
    this.#setActivity("thinking");
    const choice = await this.#think("play", tree.at, signal);
    this.#checkTime();
    signal.throwIfAborted();
    this.#isChoosing = false;
    this.timer.set(false);
    await paced;
    signal.throwIfAborted();
    if (choice === null) throw new Error("the engine stopped before it had chosen");
    if (choice === "resign") this.#appendLoss(this.view.toMove, false);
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
    const left = this.#isChoosing && this.isTimed ? this.timer.reading(this.view.toMove) : undefined;
    const clock = left && tree.clock ? { control: tree.clock, left } : undefined;
    let chosen = null;
    for await (const { report, choice } of stream(
      "think",
      { game: gameAt(tree, id), purpose, clock, level },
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
    if (!problem.task) {
      this.#setActivity("thinking");
      problem.task = await pose(this, problem, signal);
    }
    const isTried = hasOwnSolution(problem) ? tree.at !== problem.from : this.isEnginesTurn;
    if (!isTried || (problem.verdicts[tree.at] && !isLive)) return;
    this.#setActivity("thinking");
    const verdict = await judge(this, problem, problem.task, signal);
    problem.verdicts[tree.at] = verdict;
    for (const reply of verdict.replies) {
      // A record's reply is played as it is written, like any move of a record.
      await this.#append(reply, signal, hasOwnSolution(problem));
      problem.verdicts[tree.at] = verdict;
    }
    this.node.marks = verdict.marks;
  }

  /**
   * Goes to the child that is wanted, and makes one if there is none.
   * @param {(child: TreeNode) => boolean} isWanted
   * @param {Partial<TreeNode>} content
   * @param {View} view
   */
  #descend(isWanted, content, view) {
    const { tree, node } = this;
    // A try at a problem never enters the record's own lines.
    const known = node.children.find((id) => (!tree.problem || isTry(tree, id)) && isWanted(tree.nodes[id]));
    if (known === undefined && !tree.problem) this.#noteChange();
    this.#moveTo(known ?? (tree.problem ? append : branch)(tree, tree.at, content), view);
    if (content.left) this.node.left = content.left;
    // A move that is taken back gives its time back too.
    delete node.spent;
    notePlay(tree);
  }

  /**
   * Plays an action, once the server has accepted it.
   * @param {string} typed
   * @param {AbortSignal} signal
   */
  async #append(typed, signal, isForced = false) {
    const colour = this.view.toMove;
    const [seat, { isTimed }] = [seatOf(this.tree, colour), this];
    const step = { colour, action: typed, ...(isForced && { forced: true }) };
    const view = await this.#fetch(this.tree.at, [step], signal, isTimed ? [seat, this.timer.spent] : null);
    const left = isTimed ? view.clocks?.[seat]?.[0] : undefined;
    const action = view.lastAction ?? typed;
    this.#descend((child) => holds(child, { colour, action }), { steps: [{ ...step, action }], left }, view);
  }

  /** @param {Colour} resigned @param {boolean} isTimeout */
  #appendLoss(resigned, isTimeout) {
    const isSame = (/** @type {TreeNode} */ child) =>
      child.resigned === resigned && !child.isTimeout === !isTimeout;
    this.#descend(isSame, { resigned, isTimeout }, this.view);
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
    if (this.activity === "loading" || !this.isPersonsTurn || this.#checkTime()) return;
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
    if (this.choosesGroup && this.view.position.stones[point])
      return void startProblem(this, this.top, { chosen: point });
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
    this.#edit([...editsAt(this.tree), { colour, edit: changes }], []);
  }

  /** @param {Step[]} edits All of the setup node's clicks. @param {Step[]} undone Those for Redo. */
  #edit(edits, undone) {
    const { tree, node } = this;
    const isAmended = editsAt(tree).length > 0;
    const [parent, steps] = [
      isAmended ? (node.parent ?? ROOT) : tree.at,
      edits.length > 0 ? [merged(edits)] : [],
    ];
    void this.#run("loading", async (signal) => {
      const [view, { at }] = [await this.#fetch(parent, steps, signal), tree];
      this.#noteChange();
      if (steps.length === 0) {
        this.#moveTo(parent, view);
        dropEmptySetup(tree, at);
      } else {
        this.#moveTo(isAmended ? at : branch(tree, parent, {}), view);
        Object.assign(this.node, { steps, edits, evaluation: undefined, figures: undefined });
      }
      this.undoneEdits = undone;
    });
  }

  /** @param {GameState["brush"]} brush `null` goes back to playing. */
  pickBrush(brush) {
    const { tree, node } = this;
    this.brush = brush;
    if (tree.problem) this.goTo(this.top, () => closeProblem(tree), false);
    else this.goTo(node.resigned ? (node.parent ?? ROOT) : tree.at);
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

  /** The only person, or else the one to move. */
  get resigner() {
    const people = this.view.players
      .map(({ colour }) => colour)
      .filter((colour) => !isEngine(this.tree, colour));
    return people.length === 1 ? people[0] : this.view.toMove;
  }

  resign() {
    if (this.activity === "loading" || this.isOver) return;
    this.#appendLoss(this.resigner, false);
    this.refresh();
  }

  /** @param {Colour} colour @param {Skill} level The engine's, or 0 for a person. */
  reseat(colour, level) {
    this.tree.levels[seatOf(this.tree, colour)] = level;
    if (this.tree.nodes.length > 1) this.#noteChange();
    this.goTo(this.tree.at);
  }

  /** Stops the engine and the clock, or lets play go on from the position on the board. */
  togglePause() {
    this.tree.paused = this.activity === "thinking" || this.timer.isRunning;
    this.refresh(true);
  }

  promote() {
    const { at } = this.tree;
    this.goTo(at, () => {
      const note = promote(this.tree, at);
      if (note) toast(note);
    });
  }

  /** Deletes the node on the board, and all that follows it. */
  remove() {
    const { tree } = this;
    const { at } = tree;
    if (at === ROOT || tree.problem || this.activity === "loading") return;
    this.goTo(this.node.parent ?? ROOT, () => {
      cut(tree, at);
      // Otherwise the engine would at once put back a move of its own.
      tree.paused = true;
    });
  }

  undo() {
    const { tree } = this;
    const latest = restorable({ ...tree, at: this.destination });
    if (latest) return this.goTo(latest.id, () => restore(tree));
    if (this.brush) {
      const edits = editsAt(tree);
      if (edits.length > 0) this.#edit(edits.slice(0, -1), [...this.undoneEdits, ...edits.slice(-1)]);
      return;
    }
    noteEnd(tree, this.destination, true);
    this.goTo(undone(this, this.destination));
  }

  redo() {
    const { tree, undoneEdits: edits } = this;
    if (!this.brush) this.goTo(redone(this, this.destination));
    else if (edits.length > 0) this.#edit([...editsAt(tree), ...edits.slice(-1)], edits.slice(0, -1));
  }
}
