// Starts the page, and moves between the gallery and the game.

import { call } from "./api.js";
import { button, complain, find, input, onFile, onPress, part, toast } from "./dom.js";
import { mayDrop, newGame, read, save, unfold, upgrade } from "./files.js";
import { buildGallery, showUnsaved } from "./gallery.js";
import { currentTable, sitDown } from "./screen.js";
import { isEngine, seated, sheetOf } from "./session.js";
import { buildSetup, openSetup } from "./setup.js";
import { isAtRisk, leftUnsaved, recall, recallEarlier, remember } from "./storage.js";

const GALLERY = "#games";
const defaults = call("defaults", null);

/** @type {Promise<void> | undefined} */
let catalogued;

/** The gallery and the dialog are built when first needed, so that a reload goes straight to the game. */
function prepareChoosing() {
  catalogued ??= Promise.all([call("catalogue", null), defaults]).then(([catalogue, given]) => {
    buildGallery(catalogue, (rules) => void openSetup(rules));
    buildSetup(catalogue, given.level, ({ start, levels }) => {
      replaceWith(newGame(start, levels)).catch(complain);
    });
  });
  return catalogued;
}

function route() {
  const table = currentTable();
  const browses = !table || location.hash === GALLERY;
  part("gallery").hidden = !browses;
  part("game").hidden = part("title").hidden = part("new").hidden = part("save").hidden = browses;
  part("resume").hidden = !browses || !table;
  document.title = browses ? "kalpa" : `${table.start.title} · kalpa`;
  if (browses) {
    prepareChoosing().catch(complain);
    showUnsaved((session) => void replaceWith(session).catch(complain));
  }
  window.scrollTo(0, 0);
}

/** @param {Sheet} sheet */
const startOf = (sheet) => call("start", { rules: sheet.start.rules });

/** @param {Session} session */
async function replaceWith(session) {
  const start = await startOf(sheetOf(session));
  if (!(await mayDrop(currentTable()?.session))) return;
  sitDown(session, start);
  if (location.hash) history.pushState(null, "", location.pathname);
  route();
  find("board", SVGSVGElement).focus({ preventScroll: true });
}

/** @param {File} file */
const open = (file) => void read(file, file.name).then(replaceWith).catch(complain);

/** Shows another game of the file. @param {Session} session @param {number} number */
async function turnTo(session, number) {
  const start = await startOf(await unfold(session.pages[number]));
  if (session !== currentTable()?.session) return;
  session.current = number;
  sitDown(session, start);
}

async function playAgain() {
  const table = currentTable();
  if (!table) return;
  const { start } = table.sheet;
  const colours = table.view.players.map(({ colour }) => colour);
  const people = colours.filter((colour) => !isEngine(table.sheet, colour, 0));
  await prepareChoosing();
  await openSetup(start.rules, start.setup?.handicap, people.length === 1 ? people[0] : undefined);
}

async function enter() {
  const [earlier, { rules, level }] = [recallEarlier(), await defaults];
  const session = recall() ?? (earlier && (await upgrade(earlier)));
  if (session) sitDown(session, await startOf(sheetOf(session)));
  else if (rules) {
    const start = await call("start", { rules });
    const colours = start.view.players.map(({ colour }) => colour);
    const engines = colours.filter((colour) => colour !== start.view.toMove);
    await replaceWith(newGame(start, seated(engines, level)));
    if (leftUnsaved().length > 0) toast("An unsaved game is waiting under New.");
  }
}

button("open").addEventListener("click", () => input("record-file").click());
onFile(input("record-file"), open);
onPress("save", () => {
  const session = currentTable()?.session;
  if (session) save(session).then(() => remember(session), complain);
});
onPress("again", () => void playAgain().catch(complain));
button("help").addEventListener("click", () => find("keys", HTMLDialogElement).showModal());
const pages = find("pages", HTMLSelectElement);
pages.addEventListener("change", () => {
  const session = currentTable()?.session;
  if (!session) return;
  turnTo(session, Number(pages.value)).catch((error) => {
    pages.value = String(session.current);
    complain(error);
  });
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  open(file);
});
window.addEventListener("hashchange", route);
window.addEventListener("beforeunload", (event) => {
  if (isAtRisk && currentTable()?.session.changed) event.preventDefault();
});
window.addEventListener("pagehide", () => {
  const table = currentTable();
  // A page kept for the Back button would otherwise keep its search running.
  table?.stop();
  // Another tab may have taken over or discarded the copy.
  if (table) remember(table.session);
});
window.addEventListener("pageshow", ({ persisted }) => persisted && currentTable()?.refresh());

await enter().catch(complain);
route();
