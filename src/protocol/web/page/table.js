// A game on the board: whose turn it is to act, and the one piece of work that the engine is doing for this tab.

import { call, stream } from "./api.js";
import { complain } from "./dom.js";
import { isEngine, levelOf, seatOf, sheetOf } from "./session.js";
import { remember } from "./storage.js";
import { ROOT, branch, cut, following, gameAt, lineOf, makeMainLine, moveOf } from "./tree.js";
import { pathTo, restorable, restore, stepsOf, visit } from "./tree.js";

/** The least time in milliseconds between two of the engine's own actions, so that the eye can follow. */
const PACE = 350;

export class Table {
  /** Always of the node `sheet.at`, once the first has loaded. @type {View} */
  view;
  /** @type {SearchReport | null} */
  report = null;
  /** @type {Count | null} */
  count = null;
  /** The first half of a pair or a jump. @type {number | null} */
  held = null;
  /** What a click sets a point to, while stones are set up by hand. @type {Colour | "empty" | null} */
  brush = null;
  hasDrawnDagger = false;
  wantsHint = false;
  /** @type {"loading" | "thinking" | "analysing" | "reviewing" | "counting" | "idle"} */
  activity = "loading";
  /** The node that is being fetched. Keys pressed meanwhile count from there. @type {number | null} */
  #heading = null;
  #work = new AbortController();
  #onChange;

  /**
   * @param {Session} session
   * @param {Start} start
   * @param {() => void} onChange
   */
  constructor(session, start, onChange) {
    this.session = session;
    this.sheet = sheetOf(session);
    this.start = start;
    this.view = start.view;
    this.#onChange = onChange;
  }

  get node() {
    return this.sheet.nodes[this.sheet.at];
  }

  get heading() {
    return this.#heading ?? this.sheet.at;
  }

  /** The earliest node that can be gone back to. */
  get top() {
    return this.sheet.problem?.from ?? ROOT;
  }

  get isOver() {
    return this.view.over || this.node.resigned !== undefined;
  }

  get isEnginesTurn() {
    return !this.isOver && isEngine(this.sheet, this.view.toMove);
  }

  get isPersonsTurn() {
    return !this.isOver && !this.isEnginesTurn && !this.brush;
  }

  /** Whether the side to move has yet to answer this position. */
  get isAtEnd() {
    const others = (/** @type {Colour | undefined} */ loser) => loser && loser !== this.view.toMove;
    return this.node.children.every((child) => others(this.sheet.nodes[child].resigned));
  }

  get people() {
    return this.view.players.filter(({ colour }) => !isEngine(this.sheet, colour)).length;
  }

  /** The nodes of the line that the graph has no point for. */
  get gaps() {
    const { nodes } = this.sheet;
    return lineOf(this.sheet).filter((id) => !nodes[id].evaluation && !nodes[id].resigned);
  }

  /** Whether a node is the pass that closes a turn in which something was played. @param {number} id */
  closesTurn(id) {
    const { nodes } = this.sheet;
    const [move, before] = [id, nodes[id].parent ?? id].map((at) => moveOf(nodes[at]));
    const follows = move?.colour === before?.colour && !["pass", "swap"].includes(before?.action ?? "pass");
    return this.start.hasLongTurns && move?.action === "pass" && follows;
  }

  /** Calls off whatever the engine is doing for this game. */
  stop() {
    this.#work.abort();
    this.#heading = null;
  }

  /**
   * Replaces the work in hand.
   * @param {Table["activity"]} activity
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(activity, work) {
    this.stop();
    const { signal } = (this.#work = new AbortController());
    this.#become(activity);
    await work(signal).catch(complain);
    if (signal.aborted) return;
    this.#heading = null;
    this.#become("idle");
  }

  /** @param {Table["activity"]} activity */
  #become(activity) {
    this.activity = activity;
    remember(this.session);
    this.#onChange();
  }

  #noteChange() {
    // Each change gets a later time, so that one made during a save can be told.
    this.session.changed = Math.max(Date.now(), this.session.changed + 1);
  }

  /** @param {number} id @param {Step[]} more @param {AbortSignal} signal */
  #fetch(id, more, signal) {
    const { fault } = this.sheet.nodes[pathTo(this.sheet, id).find((at) => this.sheet.nodes[at].fault) ?? id];
    if (fault) throw new Error(fault);
    const game = gameAt(this.sheet, id);
    game.steps.push(...more);
    return call("view", { game, dagger: false, held: null }, signal);
  }

  /** The place in the tree changes only here, together with its view. @param {number} id @param {View} view */
  #arrive(id, view) {
    visit(this.sheet, id);
    this.view = view;
    this.report = this.count = this.held = this.#heading = null;
    this.hasDrawnDagger = this.wantsHint = false;
  }

  /**
   * Fetches the position again, and does what it calls for.
   * @param {boolean} isLive Whether the engine may move even where the tree already goes on.
   */
  refresh(isLive = false) {
    void this.#run("loading", async (signal) => {
      const game = gameAt(this.sheet, this.sheet.at);
      this.view = await call("view", { game, dagger: this.hasDrawnDagger, held: this.held }, signal);
      await this.#proceed(isLive, signal);
    });
  }

  /**
   * @param {number} id
   * @param {() => void} [change] Made to the tree once the server has answered.
   */
  goTo(id, change) {
    void this.#run("loading", async (signal) => {
      this.#heading = id;
      const view = await this.#fetch(id, [], signal);
      change?.();
      if (change) this.#noteChange();
      if (!pathTo(this.sheet, id).includes(this.top)) this.sheet.problem = null;
      this.#arrive(id, view);
      await this.#proceed(false, signal);
    });
  }

  /** @param {boolean} isLive @param {AbortSignal} signal */
  async #proceed(isLive, signal) {
    const { sheet, session } = this;
    if (this.brush) return;
    if (sheet.problem) return this.#oppose(sheet.problem, isLive, signal);
    const mayPlay = (isLive || this.isAtEnd) && !sheet.paused;
    while (mayPlay && this.isEnginesTurn) await this.#playEngine(signal);
    if (this.view.over) await this.#settle(null, signal);
    else if (this.isOver || this.report) return;
    else if (this.wantsHint || session.shows.winrate || session.shows.ownership) {
      this.#become("analysing");
      await this.#think("analyse", sheet.at, signal);
    }
  }

  /** @param {AbortSignal} signal */
  async #playEngine(signal) {
    const { sheet, node } = this;
    const paced = new Promise((resolve) => setTimeout(resolve, this.#isEngines(sheet.at) ? PACE : 0));
    this.#become("thinking");
    const isGentle = levelOf(sheet, this.view.toMove) !== this.start.levels;
    if (isGentle && this.session.shows.winrate && !node.evaluation)
      await this.#think("glance", sheet.at, signal);
    const choice = await this.#think("play", sheet.at, signal);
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
    const { sheet, start } = this;
    const level = purpose === "play" ? levelOf(sheet, this.view.toMove) : start.levels;
    let chosen = null;
    for await (const { report, choice } of stream(
      "think",
      { game: gameAt(sheet, id), purpose, level },
      signal,
    )) {
      chosen = choice ?? null;
      // Hints and the graph are at full strength, whatever the opponent's level.
      if (!report || level !== start.levels) continue;
      sheet.nodes[id].evaluation = report.evaluation;
      if (id === sheet.at) this.report = report;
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
  async #oppose(problem, isLive, signal) {
    const { sheet } = this;
    const game = gameAt(sheet, problem.from);
    if (!problem.task) {
      this.#become("thinking");
      const marks = sheet.nodes[problem.from].marks ?? [];
      const marked = (/** @type {Mark["role"]} */ role) =>
        marks.flatMap((mark) => (mark.role === role ? mark.points : []));
      problem.task = await call(
        "pose",
        { game, stake: marked("stake"), region: marked("region") },
        signal,
      ).catch((error) => {
        if (!signal.aborted) sheet.problem = null;
        throw error;
      });
    }
    if (!this.isEnginesTurn || (problem.verdicts[sheet.at] && !isLive)) return;
    this.#become("thinking");
    const path = pathTo(sheet, sheet.at);
    const steps = stepsOf(sheet, path.slice(path.indexOf(problem.from) + 1));
    const verdict = await call("answer", { game, task: problem.task, steps }, signal);
    problem.verdicts[sheet.at] = verdict;
    if (verdict.reply) await this.#append(verdict.reply, signal);
    problem.verdicts[sheet.at] = verdict;
  }

  /**
   * Goes to the child that is wanted, and makes one if there is none.
   * @param {(child: TreeNode) => boolean} isWanted
   * @param {Partial<TreeNode>} content
   * @param {View} view
   */
  #descend(isWanted, content, view) {
    const { sheet } = this;
    const known = this.node.children.find((child) => isWanted(sheet.nodes[child]));
    if (known === undefined) this.#noteChange();
    this.#arrive(known ?? branch(sheet, sheet.at, content), view);
  }

  /**
   * Plays an action, once the server has accepted it.
   * @param {string} typed
   * @param {AbortSignal} signal
   */
  async #append(typed, signal) {
    const colour = this.view.toMove;
    const view = await this.#fetch(this.sheet.at, [{ colour, action: typed }], signal);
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
  async #settle(toggle, signal) {
    const { sheet, node } = this;
    const judged = this.count ?? (node.dead ? { dead: node.dead, seki: node.seki ?? null } : null);
    this.#become("counting");
    this.count = await call("count", { game: gameAt(sheet, sheet.at), judged, toggle }, signal);
    const { dead, seki, evaluation } = this.count;
    // Merely looking at the end of a record gives it no result.
    Object.assign(node, { evaluation }, (toggle !== null || sheet.at >= sheet.recorded) && { dead, seki });
    if (toggle !== null) this.#noteChange();
  }

  /** @param {string} action */
  play(action) {
    const isPosing = this.sheet.problem?.task === null;
    if (this.activity === "loading" || !this.isPersonsTurn || isPosing) return;
    void this.#run("loading", async (signal) => {
      await this.#append(action, signal);
      if (this.view.isTurnSpent) await this.#append("pass", signal);
      this.sheet.paused = false;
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
    } else if (this.count?.negotiable) void this.#run("counting", (signal) => this.#settle(point, signal));
    if (!this.isPersonsTurn) return;
    const { action, hold, why } = this.view.offers[point];
    if (action) this.play(action);
    if (hold) {
      this.held = point === this.held ? null : point;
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
    const { sheet, node } = this;
    // Even a line that was cut depends on the node that it left.
    const isBuiltOn = sheet.nodes.some(({ parent }) => parent === sheet.at);
    const earlier = sheet.at < sheet.recorded || isBuiltOn ? undefined : node.steps[0]?.edit;
    const [isAmended, step] = [
      earlier !== undefined,
      { colour, edit: [...new Map([...(earlier ?? []), ...changes])] },
    ];
    void this.#run("loading", async (signal) => {
      const view = await this.#fetch(isAmended ? (node.parent ?? ROOT) : sheet.at, [step], signal);
      if (isAmended) Object.assign(node, { steps: [step], evaluation: undefined });
      this.#noteChange();
      this.#arrive(isAmended ? sheet.at : branch(sheet, sheet.at, { steps: [step] }), view);
    });
  }

  /** @param {Table["brush"]} brush `null` goes back to playing. */
  pickBrush(brush) {
    this.brush = brush;
    this.sheet.problem = null;
    this.goTo(this.node.resigned ? (this.node.parent ?? ROOT) : this.sheet.at);
  }

  toggleProblem() {
    const { sheet } = this;
    sheet.problem = sheet.problem ? null : { from: sheet.at, task: null, verdicts: {} };
    if (sheet.problem) delete this.node.next;
    this.brush = null;
    this.goTo(sheet.at);
  }

  /** @param {number} id @param {string} comment */
  annotate(id, comment) {
    this.sheet.nodes[id].comment = comment;
    this.#noteChange();
    remember(this.session);
  }

  /** @param {boolean} drawn */
  drawDagger(drawn) {
    [this.hasDrawnDagger, this.held] = [drawn, null];
    this.refresh();
  }

  toggleHint() {
    this.wantsHint = !this.wantsHint;
    this.reconsider();
  }

  /** Follows a change in what is shown, without disturbing a search that is under way. */
  reconsider() {
    if (this.activity === "idle" && !this.report) this.refresh();
    else this.#become(this.activity);
  }

  resign() {
    const { sheet, view } = this;
    if (this.activity === "loading") return;
    const people = view.players.map(({ colour }) => colour).filter((colour) => !isEngine(sheet, colour));
    this.#appendResignation(people.length === 1 ? people[0] : view.toMove);
    this.refresh();
  }

  /** @param {Colour} colour @param {Skill} level The engine's, or 0 for a person. */
  reseat(colour, level) {
    this.sheet.levels[seatOf(this.sheet, colour)] = level;
    if (this.sheet.nodes.length > 1) this.#noteChange();
    this.goTo(this.sheet.at);
  }

  /** Stops the engine, or lets it play on from the position on the board. */
  togglePause() {
    this.sheet.paused = this.activity === "thinking";
    this.refresh(true);
  }

  promote() {
    const { at } = this.sheet;
    this.goTo(at, () => makeMainLine(this.sheet, at));
  }

  /** Deletes the node on the board, and all that follows it. */
  remove() {
    const { sheet } = this;
    const { at } = sheet;
    if (at === this.top || this.activity === "loading") return;
    this.goTo(this.node.parent ?? ROOT, () => {
      cut(sheet, at);
      // Otherwise the engine would at once put back a move of its own.
      sheet.paused = true;
    });
  }

  /** @param {number} id */
  #isEngines(id) {
    const node = this.sheet.nodes[id];
    const actor = node.resigned ?? moveOf(node)?.colour;
    return actor !== undefined && isEngine(this.sheet, actor, node.parent ?? id);
  }

  /** Undo and Redo go by what a person chose to do. @param {number} id */
  #isPassedOver = (id) => this.closesTurn(id) || (this.people > 0 && this.#isEngines(id));

  undo() {
    const { sheet } = this;
    const latest = restorable({ ...sheet, at: this.heading });
    if (latest) return this.goTo(latest.id, () => restore(sheet));
    const path = pathTo(sheet, this.heading);
    const undone = path.findLastIndex((id) => id === this.top || !this.#isPassedOver(id));
    this.goTo(path[undone] === this.top ? this.top : path[undone - 1]);
  }

  redo() {
    let id = following(this.sheet, this.heading) ?? this.heading;
    for (let next; (next = following(this.sheet, id)) !== undefined && this.#isPassedOver(next);) id = next;
    this.goTo(id);
  }

  /** Fills the gaps in the win-rate graph with a quick look at each position. */
  review() {
    void this.#run("reviewing", async (signal) => {
      for (const id of this.gaps) await this.#think("glance", id, signal);
      await this.#proceed(false, signal);
    });
  }
}
