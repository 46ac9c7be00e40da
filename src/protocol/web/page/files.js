// Starting a session from a new game or a file, and saving it.

import { Refusal, call } from "./api.js";
import { answerOf, capitalised, causeOf, html, part, toast } from "./dom.js";
import { openProblem, withoutTries } from "./problem.js";
import { applyReview } from "./review.js";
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
 * @param {string[]} notes To be shown before them.
 */
export async function loadTree(game, notes = []) {
  if (game.fault) throw new Refusal(game.fault);
  if (!game.tree) {
    const { start, review, warnings, ...content } = await call("tree", game.text ?? "").catch((error) => {
      if (error instanceof Refusal) game.fault = error.message;
      throw error;
    });
    // Nobody is to lose on time for having opened a record.
    game.tree = newTree(start, { ...content, paused: Boolean(content.clock && content.isOwn) });
    if (review) applyReview(game.tree, review);
    if (content.isProblem) openProblem(game.tree, content.at);
    notes = [...notes, ...game.warnings, ...warnings];
  }
  if (notes.length > 0) toast(notes.map(capitalised).join("\n"));
  return game.tree;
}

/**
 * Loads the first game from this one on that can be read, and gives its number.
 * @param {FileGame[]} games
 * @param {number} from
 */
export async function loadNextTree(games, from) {
  const failures = [];
  for (let number = from; number < games.length; number++) {
    const notes = failures.slice(0, 1).map((error) => `Game ${from + 1} cannot be read. ${causeOf(error)}`);
    try {
      await loadTree(games[number], notes);
      return number;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failures.push(error);
    }
  }
  throw failures[0];
}

/** @param {Blob} file @param {string | null} name */
export async function read(file, name) {
  const games = (await call("read", file)).map((source) => ({ ...source, date: null, tree: null }));
  return { ...newSession(name, games), current: await loadNextTree(games, 0) };
}

/** @param {Session} session */
export async function save(session) {
  const { changed } = session;
  const games = session.games.map(({ text, tree, date }) => ({
    text,
    tree: tree && withoutTries(tree),
    info: { DT: date },
  }));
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
