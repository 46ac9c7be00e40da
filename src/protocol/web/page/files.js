// Starting a session from a new game or a file, and saving it.

import { call } from "./api.js";
import { answerOf, capitalised, html, part, toast } from "./dom.js";
import { fileName, newTree, today } from "./session.js";
import { loadSession } from "./storage.js";

/**
 * A win rate that was turned off stays off. One that was asked for is not carried into another game.
 * @param {string | null} name
 * @param {FileGame[]} games
 * @returns {Session}
 */
function newSession(name, games) {
  const { winrate, ownership = false } = loadSession()?.shows ?? {};
  return {
    name,
    games,
    current: 0,
    changed: 0,
    shows: { winrate: winrate === false ? false : null, ownership },
  };
}

/** @param {Start} start @param {GameTree["levels"]} levels @param {string | null} clock */
export function newGame(start, levels, clock = null) {
  const tree = newTree(start.game, { levels, clock, isOwn: true });
  return newSession(null, [{ title: start.title, text: null, date: today(), warnings: [], tree }]);
}

/**
 * Has the server parse a game into a tree, if that is not yet done, and shows its warnings.
 * @param {FileGame} game
 */
export async function loadTree(game) {
  if (game.tree) return game.tree;
  const { start, isProblem, warnings, ...content } = await call("tree", game.text ?? "");
  const problem = isProblem ? { from: content.at, task: null, verdicts: {} } : null;
  const all = [...game.warnings, ...warnings];
  if (all.length > 0) toast(all.map(capitalised).join("\n"));
  // Nobody is to lose on time for having opened a record.
  const paused = Boolean(content.clock && content.isOwn);
  return (game.tree = newTree(start, { ...content, problem, paused }));
}

/** @param {Blob} file @param {string | null} name */
export async function read(file, name) {
  const games = (await call("read", file)).map((source) => ({ ...source, date: null, tree: null }));
  await loadTree(games[0]);
  return newSession(name, games);
}

/** @param {Session} session */
export async function save(session) {
  const { changed } = session;
  const games = session.games.map(({ text, tree, date }) => ({ text, tree, info: { DT: date } }));
  const text = await call("write", games);
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-go-sgf" }));
  html("a", { href, download: fileName(session) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  // The engine may have moved meanwhile.
  if (session.changed === changed) session.changed = 0;
}

/**
 * Whether a session may be given up. An unsaved one is saved first, if the user wants that.
 * @param {Session | undefined} session
 */
export async function mayDrop(session) {
  if (!session?.changed) return true;
  part("unsaved-name").textContent = fileName(session);
  const answer = await answerOf("unsaved");
  if (answer === "save") await save(session);
  return answer !== "";
}
