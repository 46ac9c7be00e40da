// Measuring a move's time, and showing the clocks. What a move leaves on a clock is for the server to say.

import { seatOf } from "./session.js";
import { moveOf, pathTo } from "./tree.js";

/** @import { ShownGame } from "./shown-game.js" */

/** The milliseconds between two looks at a running clock. */
const TICK = 200;

/**
 * The clocks after a node, as the server takes them.
 * @param {GameTree} tree
 * @param {number} id
 * @param {Clocks["charge"]} charge
 * @returns {Clocks | undefined}
 */
export function clocksAt(tree, id, charge = null) {
  if (!tree.clock) return;
  /** @type {Clocks["left"]} */
  const left = {};
  let isSwapped = false;
  for (const node of pathTo(tree, id).map((at) => tree.nodes[at])) {
    const move = moveOf(node);
    if (move && node.left) left[(move.colour === "black") !== isSwapped ? "black" : "white"] = node.left;
    isSwapped ||= move?.action === "swap";
  }
  return { control: tree.clock, left, charge };
}

/** Adds the time that passes to the node on the board, so that a reload or a look back loses none and gives none. */
export class MoveTimer {
  /** @type {{node: TreeNode, since: number, interval: number} | null} */
  #running = null;
  #game;
  #onTick;

  /** @param {ShownGame} game @param {() => void} onTick */
  constructor(game, onTick) {
    this.#game = game;
    this.#onTick = onTick;
  }

  get isRunning() {
    return this.#running !== null;
  }

  /** The milliseconds that the side to move has used. */
  get spent() {
    const { node } = this.#game;
    return (
      (node.spent ?? 0) + (this.#running?.node === node ? Math.max(0, Date.now() - this.#running.since) : 0)
    );
  }

  /** @param {boolean} runs */
  set(runs) {
    if (this.#running) {
      const { node, since, interval } = this.#running;
      node.spent = (node.spent ?? 0) + Math.max(0, Date.now() - since);
      clearInterval(interval);
    }
    const { node } = this.#game;
    this.#running = runs
      ? { node, since: Date.now(), interval: window.setInterval(this.#onTick, TICK) }
      : null;
  }

  /**
   * What a colour's clock shows now, if it has one. At 0 seconds it has run out.
   * @param {Colour} colour
   * @returns {ClockReading | undefined}
   */
  reading(colour) {
    const { view, tree, node } = this.#game;
    const countdown = view.clocks?.[seatOf(tree, colour)];
    if (!countdown) return;
    const hasLost = node.isTimeout && node.resigned === colour;
    let spent = hasLost ? Infinity : colour === view.toMove ? this.spent / 1000 : 0;
    for (const { seconds, count } of countdown) {
      if (spent < seconds) return { seconds: seconds - spent, count };
      spent -= seconds;
    }
    return { seconds: 0, count: 0 };
  }
}

/**
 * Such as `9:58`, and in overtime what is left of it.
 * @param {ClockReading} reading
 * @param {string} control
 */
export function describeReading({ seconds, count }, control) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const time = `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
  const unit = control.startsWith("canadian") ? "stone" : "period";
  return { time, overtime: count > 0 ? `${count} ${unit}${count === 1 ? "" : "s"}` : "" };
}
