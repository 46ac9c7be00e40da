// What a tab remembers. It lives in session storage, so a reload keeps it and no other tab shares it.

import { toast } from "./dom.js";

const KEY = "kalpa.session.1";

/**
 * @typedef {object} Session
 * @property {Game} game
 * @property {number} at The number of steps on the board. Those after it can be redone.
 * @property {Colour[]} engines The colours that the engine began with.
 * @property {number} level The engine's strength, from 1 to `Defaults.levels`.
 * @property {boolean} paused
 * @property {Notes} notes
 * @property {Record<number, Evaluation | undefined>} evaluations By the number of steps played.
 * @property {Colour | null} resigned
 * @property {number[] | null} dead The dead stones after the last step, once they have been judged.
 * @property {{winrate: boolean, ownership: boolean}} shows
 */

/**
 * @param {Game} game
 * @param {Partial<Session> & {level: number}} choices
 * @returns {Session}
 */
export function newSession(game, choices) {
  return {
    game,
    at: game.steps.length,
    engines: [],
    paused: false,
    notes: { names: {}, facts: [], comments: {} },
    evaluations: {},
    resigned: null,
    dead: null,
    shows: recall()?.shows ?? { winrate: true, ownership: false },
    ...choices,
  };
}

/** @returns {Session | null} */
export function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {
    return null;
  }
}

let hasWarned = false;

/** @param {Session} session */
export function remember(session) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(session));
  } catch {
    if (!hasWarned) toast("The browser will not store this game, so save it before you reload.");
    hasWarned = true;
  }
}

/** @param {Session} session @param {number} at */
export const gameAt = ({ game }, at) => ({ ...game, steps: game.steps.slice(0, at) });

/** @param {Session} session */
export const isAtEnd = (session) => session.at === session.game.steps.length;

/**
 * Whether the engine has this colour after so many steps. A swap makes the players change seats.
 * @param {Session} session
 * @param {Colour} colour
 */
export function isEngine(session, colour, at = session.at) {
  const swap = session.game.steps.findIndex((step) => step.action === "swap");
  const other = colour === "black" ? "white" : "black";
  return session.engines.includes(swap >= 0 && swap < at ? other : colour);
}

/**
 * Forgets everything after the position on the board.
 * @param {Session} session
 */
export function cutOff(session) {
  if (!isAtEnd(session)) session.notes.facts = session.notes.facts.filter(([property]) => property !== "RE");
  session.game = gameAt(session, session.at);
  for (const byStep of [session.evaluations, session.notes.comments]) {
    for (const at of Object.keys(byStep).map(Number)) if (at > session.at) delete byStep[at];
  }
  session.resigned = session.dead = null;
}
