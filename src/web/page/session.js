// What a tab remembers. It lives in session storage, so a reload keeps it and no other tab shares it.

import { toast } from "./dom.js";

const KEY = "kalpa.session.1";

/**
 * @typedef {object} Session
 * @property {Game} game
 * @property {number} at The number of steps on the board. Those after it can be redone.
 * @property {Partial<Record<Colour, number>>} levels The engine's strength in each seat that it holds.
 * @property {boolean} paused
 * @property {Notes} notes
 * @property {Record<number, Evaluation | undefined>} evaluations By the number of steps played.
 * @property {Colour | null} resigned
 * @property {Judgement | null} judged The dead stones and sekis after the last step.
 * @property {{winrate: boolean, ownership: boolean}} shows
 */

/**
 * @param {Game} game
 * @param {Partial<Session>} choices
 * @returns {Session}
 */
export function newSession(game, choices) {
  return {
    game,
    at: game.steps.length,
    levels: {},
    paused: false,
    notes: { names: {}, facts: [], comments: {} },
    evaluations: {},
    resigned: null,
    judged: null,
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
 * Who has this colour after so many steps. A seat is named for the colour that it began with, which a swap changes.
 * @param {Session} session
 * @param {Colour} colour
 * @returns {Colour}
 */
export function seatOf(session, colour, at = session.at) {
  const swap = session.game.steps.findIndex((step) => step.action === "swap");
  if (swap < 0 || swap >= at) return colour;
  return colour === "black" ? "white" : "black";
}

/**
 * The level at which the engine plays this colour, or 0 if a person does.
 * @param {Session} session
 * @param {Colour} colour
 */
export const levelOf = (session, colour, at = session.at) => session.levels[seatOf(session, colour, at)] ?? 0;

/** @param {Session} session @param {Colour} colour */
export const isEngine = (session, colour, at = session.at) => levelOf(session, colour, at) > 0;

/**
 * Seats the engine at each of these colours.
 * @param {Colour[]} colours
 * @param {number} level
 * @returns {Session["levels"]}
 */
export const seated = (colours, level) => Object.fromEntries(colours.map((colour) => [colour, level]));

/**
 * Forgets everything after the position on the board.
 * @param {Session} session
 */
export function cutOff(session) {
  session.notes.facts = session.notes.facts.filter(([property]) => property !== "RE");
  session.game = gameAt(session, session.at);
  for (const byStep of [session.evaluations, session.notes.comments]) {
    for (const at of Object.keys(byStep).map(Number)) if (at > session.at) delete byStep[at];
  }
  session.resigned = session.judged = null;
}
