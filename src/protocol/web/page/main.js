// Starts the page, and moves between the gallery and the game.

import { call, callUntilAnswered } from "./api.js";
import { guardDoubleClicks } from "./clicks.js";
import { button, showError, find, input, onFile, onPress, part, toast } from "./dom.js";
import { mayDrop, newGame, read, save, loadNextTree, loadTree } from "./files.js";
import { buildGallery, showUnsaved } from "./gallery.js";
import { migrated } from "./migrate.js";
import { quizUnderWay } from "./review.js";
import { currentState, showSession } from "./screen.js";
import { seated, treeOf } from "./session.js";
import { buildSetup, openSetup, reopenSetup } from "./setup.js";
import { isAtRisk, leftUnsaved, loadSession, storeSession } from "./storage.js";
import { startQuiz } from "./study.js";

const GALLERY = "#games";
const defaults = callUntilAnswered("defaults", null);

/** @type {Promise<void> | undefined} */
let galleryReady;

/** The gallery and the dialog are built when first needed, so that a reload goes straight to the game. */
function prepareGallery() {
  galleryReady ??= Promise.all([callUntilAnswered("catalogue", null), defaults]).then(
    ([catalogue, given]) => {
      buildGallery(catalogue, (rules) => void openSetup(rules));
      buildSetup(catalogue, given, ({ start, levels, clock }) => {
        replaceWith(newGame(start, levels, clock)).catch(showError);
      });
    },
  );
  return galleryReady;
}

function route() {
  const state = currentState();
  const browses = !state || location.hash === GALLERY;
  part("gallery").hidden = !browses;
  part("game").hidden = part("title").hidden = part("new").hidden = part("save").hidden = browses;
  part("resume").hidden = !browses || !state;
  document.title = browses ? "kalpa" : `${state.start.title} · kalpa`;
  if (browses) {
    prepareGallery().catch(showError);
    showUnsaved((session) => void replaceWith(session).catch(showError));
  }
  window.scrollTo(0, 0);
}

/** @param {GameTree} tree */
const startOf = ({ start }, ask = call) =>
  ask("start", { rules: start.rules, placed: start.setup?.handicap });

/** @param {Session} session */
async function replaceWith(session) {
  const start = await startOf(treeOf(session));
  if (!(await mayDrop(currentState()?.session))) return;
  showSession(session, start);
  if (location.hash) history.pushState(null, "", location.pathname);
  route();
  find("board", SVGSVGElement).focus({ preventScroll: true });
}

/** @param {File} file */
const open = (file) => void read(file, file.name).then(replaceWith).catch(showError);

/** Shows another game of the file. @param {Session} session @param {number} number */
async function switchGame(session, number) {
  const start = await startOf(await loadTree(session.games[number]));
  if (session !== currentState()?.session) return;
  session.current = number;
  showSession(session, start);
}

/** Goes on to the next lesson of a quiz, or else to the next game of the file. */
async function nextProblem() {
  const state = currentState();
  if (!state) return;
  const [{ session }, { lessons, place }] = [state, quizUnderWay(state)];
  if (place >= 0) startQuiz(state, lessons[place + 1].id);
  else await switchGame(session, await loadNextTree(session.games, session.current + 1));
}

async function playAgain() {
  const state = currentState();
  if (!state) return;
  await prepareGallery();
  await reopenSetup(state.tree, state.start);
}

async function enter() {
  const { rules, level } = await defaults;
  const session = loadSession() ?? (await migrated());
  if (session) showSession(session, await startOf(treeOf(session), callUntilAnswered));
  else if (rules) {
    const start = await callUntilAnswered("start", { rules });
    const colours = start.view.players.map(({ colour }) => colour);
    const engines = colours.filter((colour) => colour !== start.view.toMove);
    await replaceWith(newGame(start, seated(engines, level)));
    if (leftUnsaved().length > 0) toast("An unsaved game is waiting under New.");
  }
}

guardDoubleClicks();
button("open").addEventListener("click", () => input("record-file").click());
onFile(input("record-file"), open);
onPress("save", () => {
  const session = currentState()?.session;
  if (session) save(session).then(() => storeSession(session), showError);
});
onPress("again", () => void playAgain().catch(showError));
onPress("next", () => void nextProblem().catch(showError));
button("help").addEventListener("click", () => find("keys", HTMLDialogElement).showModal());
const gameMenu = find("game-menu", HTMLSelectElement);
gameMenu.addEventListener("change", () => {
  const session = currentState()?.session;
  if (!session) return;
  switchGame(session, Number(gameMenu.value)).catch((error) => {
    gameMenu.value = String(session.current);
    showError(error);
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
  if (isAtRisk && currentState()?.session.changed) event.preventDefault();
});
window.addEventListener("pagehide", () => {
  const state = currentState();
  // A page kept for the Back button would otherwise keep its search running.
  state?.stop();
  // Another tab may have taken over or discarded the copy.
  if (state) storeSession(state.session);
});
window.addEventListener("pageshow", ({ persisted }) => persisted && currentState()?.refresh());

await enter().catch(showError);
route();
