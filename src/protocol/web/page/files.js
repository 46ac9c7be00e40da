// Sessions from files, and files from sessions.

import { call } from "./api.js";
import { capitalised, find, html, part, toast } from "./dom.js";
import { fileName, newSheet, today } from "./session.js";
import { recall } from "./storage.js";
import { lineOf, visit } from "./tree.js";

/** @param {string | null} name @param {Page[]} pages @returns {Session} */
const newSession = (name, pages) => ({
  name,
  pages,
  current: 0,
  changed: 0,
  shows: recall()?.shows ?? { winrate: true, ownership: false },
});

/** @param {Start} start @param {Sheet["levels"]} levels */
export function newGame(start, levels) {
  const sheet = newSheet(start.game, { levels });
  return newSession(null, [{ title: start.title, text: null, date: today(), warnings: [], sheet }]);
}

/**
 * Gives a game of a file its sheet, if it has none yet, and tells what had to be assumed.
 * @param {Page} page
 */
export async function unfold(page) {
  if (page.sheet) return page.sheet;
  const { start, poses, warnings, ...content } = await call("sheet", page.text ?? "");
  const problem = poses ? { from: content.at, task: null, verdicts: {} } : null;
  const all = [...page.warnings, ...warnings];
  if (all.length > 0) toast(all.map(capitalised).join("\n"));
  return (page.sheet = newSheet(start, { ...content, problem }));
}

/** @param {Blob} file @param {string | null} name */
export async function read(file, name) {
  const pages = (await call("read", file)).map((source) => ({ ...source, date: null, sheet: null }));
  await unfold(pages[0]);
  return newSession(name, pages);
}

/**
 * Earlier releases stored one line of play.
 * @param {EarlierSession} earlier
 */
export async function upgrade({ game, at, notes, judged, resigned, levels, paused, evaluations, shows }) {
  const text = await call("save", { game, notes, dead: judged?.dead ?? null, resigned });
  const session = await read(new Blob([text]), null);
  const sheet = Object.assign(await unfold(session.pages[0]), { levels, paused, problem: null });
  const line = lineOf(sheet);
  line.forEach((id, steps) => (sheet.nodes[id].evaluation = evaluations[steps]));
  if (judged && !resigned) Object.assign(sheet.nodes[line[game.steps.length]], judged);
  visit(sheet, at < game.steps.length ? line[at] : line[line.length - 1]);
  return { ...session, shows, changed: game.steps.length > 0 ? Date.now() : 0 };
}

/** @param {Session} session */
export async function save(session) {
  const { changed } = session;
  const text = await call("write", session.pages);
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
