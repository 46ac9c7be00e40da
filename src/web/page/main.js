// Starts the page, and moves between the gallery and the game.

import { call } from "./api.js";
import { button, capitalised, complain, find, html, input, onFile, part, toast } from "./dom.js";
import { buildGallery } from "./gallery.js";
import { currentTable, sitDown } from "./screen.js";
import { isEngine, newSession, recall, seated } from "./session.js";
import { buildSetup, openSetup } from "./setup.js";

/** @import { Session } from "./session.js" */

const GALLERY = "#games";
const defaults = call("defaults", null);

/** @type {Promise<void> | undefined} */
let catalogued;

/** The gallery and the dialog are built when first needed, so that a reload goes straight to the game. */
function prepareChoosing() {
  catalogued ??= Promise.all([call("catalogue", null), defaults]).then(([catalogue, given]) => {
    buildGallery(catalogue, (rules) => void openSetup(rules));
    buildSetup(catalogue, given.level, ({ start, ...choices }) =>
      begin(newSession(start.game, choices), start),
    );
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
  if (browses) prepareChoosing().catch(complain);
  window.scrollTo(0, 0);
}

/** @param {Session} session @param {Start} start */
function begin(session, start) {
  sitDown(session, start);
  if (location.hash) history.pushState(null, "", location.pathname);
  route();
  find("board", SVGSVGElement).focus({ preventScroll: true });
}

/** @param {File} file */
async function open(file) {
  const { game, notes, warnings } = await call("open", file);
  begin(newSession(game, { notes }), await call("start", { rules: game.rules }));
  if (warnings.length > 0) toast(warnings.map(capitalised).join("\n"));
}

async function save() {
  const table = currentTable();
  if (!table) return;
  const { session } = table;
  const { game, judged, resigned } = session;
  const notes = { ...session.notes, names: { ...session.notes.names } };
  for (const { colour } of table.view.players) {
    if (isEngine(session, colour, game.steps.length)) notes.names[colour] = "kalpa";
  }
  const text = await call("save", { game, notes, dead: judged?.dead ?? null, resigned });
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-go-sgf" }));
  html("a", { href, download: `${game.rules.split(" ")[0]}.sgf` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function enter() {
  const [session, { rules, level }] = [recall(), await defaults];
  if (session) sitDown(session, await call("start", { rules: session.game.rules }));
  else if (rules) {
    const start = await call("start", { rules });
    const engines = start.view.players
      .map(({ colour }) => colour)
      .filter((colour) => colour !== start.view.toMove);
    begin(newSession(start.game, { levels: seated(engines, level) }), start);
  }
}

button("open").addEventListener("click", () => input("record-file").click());
onFile(input("record-file"), (file) => void open(file).catch(complain));
button("save").addEventListener("click", () => void save().catch(complain));
button("help").addEventListener("click", () => find("keys", HTMLDialogElement).showModal());
button("again").addEventListener("click", () => {
  prepareChoosing()
    .then(() => openSetup(currentTable()?.session.game.rules ?? ""))
    .catch(complain);
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  open(file).catch(complain);
});
window.addEventListener("hashchange", route);
// A page kept for the Back button would otherwise keep its search running.
window.addEventListener("pagehide", () => currentTable()?.stop());
window.addEventListener("pageshow", ({ persisted }) => persisted && currentTable()?.refresh());

await enter().catch(complain);
route();
