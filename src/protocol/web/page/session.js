// What a tab holds: the games of one file, and who sits where.

import { ROOT, moveOf, pathTo, visit } from "./tree.js";

/**
 * @param {Game} start
 * @param {Partial<Sheet>} content
 * @returns {Sheet}
 */
export function newSheet(start, content) {
  const { nodes = [{ parent: null, children: [], steps: [] }], at = ROOT } = content;
  const blank = { levels: {}, names: {}, facts: [], paused: false, cuts: [], problem: null };
  const sheet = { ...blank, ...content, start, nodes, at, recorded: nodes.length };
  visit(sheet, at);
  return sheet;
}

/** The local date, as SGF writes it. */
export function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {Session} session */
export const sheetOf = ({ pages, current }) => /** @type {Sheet} */ (pages[current].sheet);

/**
 * Who has this colour after a node. A seat is named for the colour that it began with, which a swap changes.
 * @param {Sheet} sheet
 * @param {Colour} colour
 * @returns {Colour}
 */
export function seatOf(sheet, colour, at = sheet.at) {
  if (!pathTo(sheet, at).some((id) => moveOf(sheet.nodes[id])?.action === "swap")) return colour;
  return colour === "black" ? "white" : "black";
}

/**
 * The level or rank at which the engine plays this colour, or 0 if a person does.
 * @param {Sheet} sheet
 * @param {Colour} colour
 */
export const levelOf = (sheet, colour, at = sheet.at) => sheet.levels[seatOf(sheet, colour, at)] ?? 0;

/**
 * In a problem the solver has the other side, whoever is seated.
 * @param {Sheet} sheet
 * @param {Colour} colour
 */
export function isEngine(sheet, colour, at = sheet.at) {
  if (!sheet.problem) return levelOf(sheet, colour, at) !== 0;
  return sheet.problem.task !== null && colour !== sheet.problem.task.solver;
}

/**
 * @param {string} value That of a menu's option.
 * @returns {Skill}
 */
export const skillOf = (value) => (/^\d+$/.test(value) ? Number(value) : value);

/** @param {string} rank */
export const rankName = (rank) => rank.replace(/k$/, " kyu").replace(/d$/, " dan");

/**
 * Seats the engine at each of these colours.
 * @param {Colour[]} colours
 * @param {Skill} level
 * @returns {Sheet["levels"]}
 */
export const seated = (colours, level) => Object.fromEntries(colours.map((colour) => [colour, level]));

/**
 * The opened file's name, or else the date and the players.
 * @param {Session} session
 */
export function fileName(session) {
  if (session.name !== null) return `${session.name.replace(/\.\w{2,4}$/, "")}.sgf`;
  const sheet = sheetOf(session);
  const player = (/** @type {Colour} */ colour) =>
    levelOf(sheet, colour) !== 0 ? "kalpa" : (sheet.names[colour] ?? colour);
  return `${session.pages[0].date ?? today()}-${player("black")}-vs-${player("white")}.sgf`;
}
