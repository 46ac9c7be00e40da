// What a tab holds: the games of one file, and which colours the engine plays.

import { ROOT, moveOf, pathTo, visit } from "./tree.js";

/**
 * @param {GameLine} start
 * @param {Partial<GameTree>} content
 * @returns {GameTree}
 */
export function newTree(start, content) {
  const { nodes = [{ parent: null, children: [], steps: [] }], at = ROOT } = content;
  const blank = { levels: {}, names: {}, facts: [], paused: false, cuts: [], problem: null };
  const tree = { ...blank, ...content, start, nodes, at, recorded: nodes.length };
  visit(tree, at);
  return tree;
}

/** The local date, as SGF writes it. */
export function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {Session} session */
export const treeOf = ({ games, current }) => /** @type {GameTree} */ (games[current].tree);

/**
 * Who has this colour after a node. A seat is named for the colour that it began with, which a swap changes.
 * @param {GameTree} tree
 * @param {Colour} colour
 * @returns {Colour}
 */
export function seatOf(tree, colour, at = tree.at) {
  if (!pathTo(tree, at).some((id) => moveOf(tree.nodes[id])?.action === "swap")) return colour;
  return colour === "black" ? "white" : "black";
}

/**
 * The level or rank at which the engine plays this colour, or 0 if a person does.
 * @param {GameTree} tree
 * @param {Colour} colour
 */
export const levelOf = (tree, colour, at = tree.at) => tree.levels[seatOf(tree, colour, at)] ?? 0;

/**
 * In a problem the solver has the other side, whoever is seated.
 * @param {GameTree} tree
 * @param {Colour} colour
 */
export function isEngine(tree, colour, at = tree.at) {
  if (!tree.problem) return levelOf(tree, colour, at) !== 0;
  return tree.problem.task !== null && colour !== tree.problem.task.solver;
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
 * @returns {GameTree["levels"]}
 */
export const seated = (colours, level) => Object.fromEntries(colours.map((colour) => [colour, level]));

/**
 * The opened file's name, or else the date and the players.
 * @param {Session} session
 */
export function fileName(session) {
  if (session.name !== null) return `${session.name.replace(/\.\w{2,4}$/, "")}.sgf`;
  const tree = treeOf(session);
  const player = (/** @type {Colour} */ colour) =>
    levelOf(tree, colour) !== 0 ? "kalpa" : (tree.names[colour] ?? colour);
  return `${session.games[0].date ?? today()}-${player("black")}-vs-${player("white")}.sgf`;
}
