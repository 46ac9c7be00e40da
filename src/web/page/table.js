// A game in progress: whose turn it is to act, and the one piece of work that the engine is doing for this tab.

import { call, stream } from "./api.js";
import { complain } from "./dom.js";
import { cutOff, gameAt, isAtEnd, isEngine, levelOf, remember, seatOf } from "./session.js";

/** @import { Session } from "./session.js" */

/** The least time in milliseconds between two of the engine's own actions, so that the eye can follow. */
const PACE = 350;

export class Table {
  /** @type {View} */
  view;
  /** @type {SearchReport | null} */
  report = null;
  /** @type {Count | null} */
  count = null;
  /** The first half of a pair or a jump. @type {number | null} */
  held = null;
  hasDrawnDagger = false;
  wantsHint = false;
  /** `loading` means that the view is of an earlier position. @type {"loading" | "thinking" | "analysing" | "reviewing" | "counting" | "idle"} */
  activity = "loading";
  #work = new AbortController();
  #onChange;

  /**
   * @param {Session} session
   * @param {Start} start
   * @param {() => void} onChange
   */
  constructor(session, start, onChange) {
    this.session = session;
    this.start = start;
    this.view = start.view;
    this.#onChange = onChange;
  }

  get resigned() {
    return isAtEnd(this.session) ? this.session.resigned : null;
  }

  get isOver() {
    return this.view.over || this.resigned !== null;
  }

  get isEnginesTurn() {
    return !this.isOver && isEngine(this.session, this.view.toMove);
  }

  get isPersonsTurn() {
    return !this.isOver && !this.isEnginesTurn;
  }

  get people() {
    return this.view.players.filter(({ colour }) => !isEngine(this.session, colour)).length;
  }

  /** Calls off whatever the engine is doing for this game. */
  stop() {
    this.#work.abort();
  }

  /**
   * Replaces the work in hand.
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async #run(work) {
    this.stop();
    const { signal } = (this.#work = new AbortController());
    await work(signal).catch(complain);
    if (!signal.aborted) this.#become("idle");
  }

  /** @param {Table["activity"]} activity */
  #become(activity) {
    this.activity = activity;
    remember(this.session);
    this.#onChange();
  }

  /** Fetches the position at `session.at`, and does what it calls for. */
  refresh() {
    this.#become("loading");
    void this.#run(async (signal) => {
      const game = gameAt(this.session, this.session.at);
      this.view = await call("view", { game, dagger: this.hasDrawnDagger, held: this.held }, signal);
      await this.#proceed(signal);
    });
  }

  #forgetPosition() {
    this.report = this.count = this.held = null;
    this.hasDrawnDagger = this.wantsHint = false;
  }

  /** @param {AbortSignal} signal */
  async #proceed(signal) {
    const { session } = this;
    while (this.isEnginesTurn && isAtEnd(session) && !session.paused) {
      const previous = session.game.steps.at(-1);
      const follows = previous && isEngine(session, previous.colour, session.at - 1);
      const paced = new Promise((resolve) => setTimeout(resolve, follows ? PACE : 0));
      this.#become("thinking");
      const choice = await this.#think("play", session.at, signal);
      await paced;
      signal.throwIfAborted();
      if (choice === null) throw new Error("the engine stopped before it had chosen");
      if (choice === "resign") session.resigned = this.view.toMove;
      else await this.#append(choice, signal);
    }
    if (this.view.over) await this.#settle(null, signal);
    else if (!this.report && (this.wantsHint || session.shows.winrate || session.shows.ownership)) {
      this.#become("analysing");
      await this.#think("analyse", session.at, signal);
    }
  }

  /**
   * @param {Calls["think"][0]["purpose"]} purpose
   * @param {number} at
   * @param {AbortSignal} signal
   */
  async #think(purpose, at, signal) {
    const { session } = this;
    // Hints and the graph are at full strength, whatever the opponent's level.
    const level = purpose === "play" ? levelOf(session, this.view.toMove) : this.start.levels;
    const request = { game: gameAt(session, at), purpose, level };
    let chosen = null;
    for await (const { report, choice } of stream("think", request, signal)) {
      chosen = choice ?? null;
      if (!report) continue;
      session.evaluations[at] = report.evaluation;
      if (at === session.at) this.report = report;
      this.#onChange();
    }
    return chosen;
  }

  /**
   * Adds an action to the game, once the server has accepted it.
   * @param {string} action
   * @param {AbortSignal} signal
   */
  async #append(action, signal) {
    const { session } = this;
    const [game, step] = [gameAt(session, session.at), { colour: this.view.toMove, action }];
    game.steps.push(step);
    this.view = await call("view", { game, dagger: false, held: null }, signal);
    step.action = this.view.lastAction ?? action;
    // People who retrace a record keep the rest of it. The engine only moves at the end of a line.
    const retraces =
      this.people === this.view.players.length && session.game.steps[session.at]?.action === step.action;
    if (!retraces) {
      cutOff(session);
      session.game = game;
    }
    session.at += 1;
    this.#forgetPosition();
  }

  /** @param {number | null} toggle @param {AbortSignal} signal */
  async #settle(toggle, signal) {
    const { session } = this;
    const judged = this.count ?? (isAtEnd(session) ? session.judged : null);
    this.#become("counting");
    this.count = await call("count", { game: gameAt(session, session.at), judged, toggle }, signal);
    if (isAtEnd(session)) session.judged = { dead: this.count.dead, seki: this.count.seki };
  }

  /** @param {string} action */
  play(action) {
    if (this.activity === "loading" || !this.isPersonsTurn) return;
    this.#become("loading");
    void this.#run(async (signal) => {
      await this.#append(action, signal);
      if (this.view.isTurnSpent) await this.#append("pass", signal);
      this.session.paused = false;
      await this.#proceed(signal);
    });
  }

  /**
   * Does what the server offers for a point.
   * @param {number} point
   * @returns {string | undefined} Why nothing can be done, if a rule forbids it.
   */
  choose(point) {
    if (this.count?.negotiable) void this.#run((signal) => this.#settle(point, signal));
    if (this.activity === "loading" || !this.isPersonsTurn) return;
    const { action, hold, why } = this.view.offers[point];
    if (action) this.play(action);
    if (hold) {
      this.held = point === this.held ? null : point;
      this.refresh();
    }
    return why;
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
    const { session, view } = this;
    const people = view.players.map(({ colour }) => colour).filter((colour) => !isEngine(session, colour));
    cutOff(session);
    session.resigned = people.length === 1 ? people[0] : view.toMove;
    this.refresh();
  }

  /** @param {Colour} colour @param {number} level The engine's, or 0 for a person. */
  reseat(colour, level) {
    this.session.levels[seatOf(this.session, colour)] = level;
    this.goTo(this.session.at);
  }

  /** Stops the engine, or lets it play on from the position on the board. */
  togglePause() {
    this.session.paused = this.activity === "thinking";
    if (!this.session.paused) cutOff(this.session);
    this.refresh();
  }

  /** @param {number} at */
  goTo(at) {
    this.session.at = Math.max(0, Math.min(at, this.session.game.steps.length));
    this.#forgetPosition();
    this.refresh();
  }

  /**
   * Undoes or redoes as far as the next action that was a person's to make.
   * @param {1 | -1} direction
   */
  travel(direction) {
    const { session } = this;
    if (direction < 0 && this.resigned) {
      session.resigned = null;
      if (!isEngine(session, this.view.toMove)) return this.refresh();
    }
    const { steps } = session.game;
    let at = session.at + direction;
    while (this.people > 0 && steps[at] && isEngine(session, steps[at].colour, at)) at += direction;
    this.goTo(at);
  }

  /** Fills the gaps in the win-rate graph with a quick look at each position. */
  review() {
    this.#become("reviewing");
    void this.#run(async (signal) => {
      for (let at = 0; at < this.session.game.steps.length; at++) {
        if (!this.session.evaluations[at]) await this.#think("glance", at, signal);
      }
      await this.#proceed(signal);
    });
  }
}
