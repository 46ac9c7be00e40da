// Starting a session from a new game or a file, and saving it.

import { call } from "./api.js";
import { capitalised, find, html, part, toast } from "./dom.js";
import { fileName, newTree, today } from "./session.js";
import { loadSession } from "./storage.js";

/** @param {string | null} name @param {FileGame[]} games @returns {Session} */
const newSession = (name, games) => ({
  name,
  games,
  current: 0,
  changed: 0,
  shows: loadSession()?.shows ?? { winrate: true, ownership: false },
});

/** @param {Start} start @param {GameTree["levels"]} levels */
export function newGame(start, levels) {
  const tree = newTree(start.game, { levels });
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
  return (game.tree = newTree(start, { ...content, problem }));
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
  const dialog = find("unsaved", HTMLDialogElement);
  if (dialog.open) return false;
  part("unsaved-name").textContent = fileName(session);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue === "save") await save(session);
  return ["save", "discard"].includes(dialog.returnValue);
}
