// The dialog that sets up a game. It only gathers choices; the server says what they mean.

import { call } from "./api.js";
import { picture } from "./board.js";
import { chosenClock, connectClock, fillClock, offerClock } from "./clock-fields.js";
import { button, capitalised, causeOf, chip, decimal, find, html, input } from "./dom.js";
import { onFile, paragraphs, part } from "./dom.js";
import { rankName, seated, skillOf } from "./session.js";
import { loadPreferences, storePreferences } from "./storage.js";

/** @typedef {{start: Start, levels: GameTree["levels"], clock: string | null}} Choice */

const dialog = find("setup", HTMLDialogElement);
const form = find("setup-form", HTMLFormElement);
const select = (/** @type {string} */ id) => find(id, HTMLSelectElement);

/** The keys that have controls of their own. */
const PROMINENT = ["board", "komi"];

/** The komi that comes with a handicap, unless the user has set one. */
const HANDICAP_KOMI = "0.5";

/** What someone who has yet to play here is offered. */
const FOR_A_BEGINNER = { level: 1, board: "square:9" };

/** The names of the rule sets, which share a preferred board. @type {string[]} */
let ruleSets = [];

/** The rules that the controls were filled from, and the changes made to them since. */
let base = "";
/** @type {Record<string, string>} */
let changes = {};
/** Whether the komi is the user's own, which a handicap leaves alone. */
let isKomiChosen = false;
/** What was asked for, which a small board may not have room for. */
let handicap = 0;
/** The colour that was chosen for this game, if any. @type {Colour | undefined} */
let ownColour;
/** The latest rules that the server accepted. @type {Start | null} */
let accepted = null;
let checking = new AbortController();
/** @type {Promise<boolean>} */
let isValid = Promise.resolve(false);

/** @param {string} name */
const chosen = (name) => String(new FormData(form).get(name) ?? "");

/**
 * @param {HTMLSelectElement} menu
 * @param {[value: string, label: string][]} options
 * @param {string} value
 */
function fillMenu(menu, options, value) {
  menu.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
  menu.value = options.some(([known]) => known === value) ? value : (options[0]?.[0] ?? "");
}

/**
 * An answer that arrives late must not replace what is being typed.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {string} value
 */
function fillField(field, value) {
  if (field !== document.activeElement) field.value = value;
}

/** @param {number[]} sizes @param {string} size */
function showSizes(sizes, size) {
  part("size-field").hidden = sizes.length === 0;
  const radios = () => [...part("sizes").querySelectorAll("input")];
  if (String(radios().map(({ value }) => value)) !== String(sizes)) {
    const choice = (/** @type {number} */ value) =>
      html("label", {}, html("input", { type: "radio", name: "size", value }), `${value} × ${value}`);
    part("sizes").replaceChildren(...sizes.map(choice));
  }
  for (const radio of radios()) radio.checked = radio.value === size;
}

/** @param {Start} start */
function showRules(start) {
  const { settings, view, boards, mostHandicap } = start;
  part("setup-title").textContent = start.title;
  part("setup-picture").replaceChildren(picture(start.drawing, view.position));
  part("setup-summary").replaceChildren(...paragraphs(start));
  const [kind, size] = settings.board.split(":");
  const isGraph = kind === "edges";
  const names = boards.map((board) => board.split(":")[0]);
  const kinds = names.map((name) => /** @type {[string, string]} */ ([name, capitalised(name)]));
  fillMenu(select("board-kind"), isGraph ? [[kind, "Graph"], ...kinds] : kinds, kind);
  input("board-size").disabled = isGraph;
  showSizes(start.sizes, size);
  // With three colours a loss on time would leave no winner.
  offerClock(view.players.length === 2);
  fillField(input("board-size"), isGraph ? `${start.drawing.points.length} points` : size);
  fillField(input("rules-text"), start.game.rules);
  for (const control of form.querySelectorAll("[data-key]")) {
    if (control instanceof HTMLInputElement || control instanceof HTMLSelectElement) {
      fillField(control, settings[control.dataset.key ?? ""]);
    }
  }
  for (const meaning of part("options").querySelectorAll("li")) {
    meaning.ariaCurrent = String(settings[meaning.dataset.of ?? ""] === meaning.dataset.word);
  }
  const levels = Array.from({ length: start.levels }, (_, below) => {
    const level = start.levels - below;
    const remark = below === 0 ? ", full strength" : level === 1 ? ", for a beginner" : "";
    return /** @type {[string, string]} */ ([String(level), `Level ${level}${remark}`]);
  });
  /** @type {[string, string][]} */
  const ranks = start.ranks.map((rank) => [rank, `About ${rankName(rank)}`]);
  fillMenu(select("level"), [...levels, ...ranks], select("level").value);
  const counts = Array.from({ length: Math.max(0, mostHandicap - 1) }, (_, at) => String(at + 2));
  const handicaps = counts.map((count) => /** @type {[string, string]} */ ([count, `${count} stones`]));
  fillMenu(select("handicap"), [["0", "None"], ...handicaps], String(start.handicap));
  select("handicap").disabled = counts.length === 0;
  const room = start.handicap > 0 ? `only ${start.handicap}` : "no";
  part("setup-note").textContent =
    start.handicap < handicap ? `This game has room for ${room} handicap stones.` : "";
  const colours = view.players.map(({ colour }) => colour);
  ownColour ??= view.toMove;
  const wanted = colours.find((colour) => colour === ownColour) ?? view.toMove;
  if (part("colours").children.length === colours.length && chosen("colour") === wanted) return;
  part("colours").replaceChildren(
    ...colours.map((colour) => {
      const radio = html("input", { type: "radio", name: "colour", value: colour });
      radio.checked = colour === wanted;
      return html("label", {}, radio, chip(colour), capitalised(colour));
    }),
  );
}

/** @param {string} text @param {boolean} blocksStart */
function showRefusal(text, blocksStart) {
  part("setup-error").textContent = text;
  button("begin").ariaDisabled = String(blocksStart);
}

/**
 * Makes this the answer that Start waits for, in place of any earlier one.
 * @param {(signal: AbortSignal) => Promise<{start: Start, remark?: string}>} ask
 */
function judge(ask) {
  checking.abort();
  const { signal } = (checking = new AbortController());
  isValid = ask(signal).then(
    ({ start, remark = "" }) => {
      showRules((accepted = start));
      showRefusal(remark, false);
      return true;
    },
    (error) => {
      if (!signal.aborted) showRefusal(causeOf(error), true);
      return false;
    },
  );
}

/**
 * Asks the server about the choices as they now stand.
 * @param {AbortSignal} signal
 * @param {Record<string, string>} more Changes that are being tried.
 */
async function askRules(signal, more = {}) {
  const request = { rules: base, changes: { ...changes, ...more }, handicap, clock: chosenClock() };
  const start = await call("start", request, signal);
  if (start.handicap === 0 || isKomiChosen) return start;
  return call("start", { ...request, changes: { ...request.changes, komi: HANDICAP_KOMI } }, signal);
}

const check = () => judge(async (signal) => ({ start: await askRules(signal) }));

/** A file that is refused changes nothing, so the game can still be started. @param {File} file */
function useGraph(file) {
  judge(async (signal) => {
    try {
      const board = await call("graph", file, signal);
      const start = await askRules(signal, { board });
      changes.board = board;
      return { start };
    } catch (error) {
      return { start: await askRules(signal), remark: `${file.name} was not used. ${causeOf(error)}` };
    }
  });
}

/** @param {string} key @param {string} value */
function change(key, value) {
  changes[key] = key === "komi" ? decimal(value) : value.replace(/\s/g, "").replace("×", "x");
  isKomiChosen ||= key === "komi";
  check();
}

/**
 * Starts afresh from a rules string. It leaves out a komi that is its preset's, so under a handicap no word about the
 * komi means that the user has chosen that one.
 * @param {string} rules
 * @param {boolean} hasHandicap
 * @param {Record<string, string>} changed
 */
function restart(rules, hasHandicap, changed = {}) {
  const words = rules.split(" ");
  const others = words.filter((word) => !hasHandicap || word !== `komi=${HANDICAP_KOMI}`);
  isKomiChosen = hasHandicap ? others.length === words.length : /\bkomi=/i.test(rules);
  [base, changes] = [others.join(" "), changed];
  check();
}

function showOpponent() {
  part("colour-field").hidden = chosen("opponent") !== "engine";
  part("level-field").hidden = chosen("opponent") === "friend";
}

/** @param {Catalogue["keys"][number]} key */
function option({ name, about, words, meanings }) {
  const control =
    words.length > 0
      ? html("select", { "data-key": name }, ...words.map((word) => html("option", {}, word)))
      : html("input", { "data-key": name, type: "text" });
  const label = html(
    "label",
    {},
    html("span", {}, html("code", {}, name), html("small", {}, about)),
    control,
  );
  const values = words.map((word, at) =>
    html("li", { "data-of": name, "data-word": word }, html("code", {}, word), ` ${meanings[at]}`),
  );
  return html("div", {}, label, html("ul", {}, ...values));
}

/**
 * Fills in and connects the dialog's controls.
 * @param {Catalogue} catalogue
 * @param {Defaults} defaults
 * @param {(choice: Choice) => void} onBegin
 */
export function buildSetup(catalogue, defaults, onBegin) {
  ruleSets = catalogue.ruleSets.map(({ rules }) => rules);
  part("options").replaceChildren(
    ...catalogue.keys.filter(({ name }) => !PROMINENT.includes(name)).map(option),
  );
  offerLevel(defaults.isLevelChosen ? defaults.level : (loadPreferences().level ?? FOR_A_BEGINNER.level));
  fillClock(null);
  connectClock(check);
  // Typing the komi that is there already makes no change, but it is a choice.
  form.querySelector("[data-key=komi]")?.addEventListener("input", () => (isKomiChosen = true));
  form.addEventListener("change", ({ target }) => {
    const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isControl && target.dataset.key) change(target.dataset.key, target.value);
    if (isControl && target.name === "colour") ownColour = /** @type {Colour} */ (target.value);
    if (isControl && target.name === "size") change("board", `square:${target.value}`);
    showOpponent();
  });
  const kind = select("board-kind");
  kind.addEventListener("change", () => {
    change("board", accepted?.boards.find((board) => board.startsWith(`${kind.value}:`)) ?? kind.value);
  });
  input("board-size").addEventListener("change", () =>
    change("board", `${kind.value}:${input("board-size").value}`),
  );
  input("rules-text").addEventListener("change", () =>
    restart(input("rules-text").value, Boolean(accepted?.handicap)),
  );
  select("handicap").addEventListener("change", () => {
    handicap = Number(select("handicap").value);
    check();
  });
  button("choose-graph").addEventListener("click", () => input("graph-file").click());
  onFile(input("graph-file"), useGraph);
  button("cancel").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // The refusal may have been a request that failed.
    if (button("begin").ariaDisabled === "true") void isValid.then((was) => was || check());
    if (!(await isValid) || !accepted || !dialog.open) return;
    const colours = accepted.view.players.map(({ colour }) => colour);
    const [opponent, own] = [chosen("opponent"), chosen("colour")];
    const engines = colours.filter(
      (colour) => opponent === "watch" || (opponent === "engine" && colour !== own),
    );
    const level = skillOf(select("level").value);
    const { board } = accepted.settings;
    const isUsual = ruleSets.includes(base) && accepted.sizes.some((side) => board === `square:${side}`);
    storePreferences(isUsual ? { level, board } : { level });
    dialog.close();
    onBegin({ start: accepted, levels: seated(engines, level), clock: chosenClock() });
  });
}

/** The menu is filled when the server next answers. @param {Skill} level */
const offerLevel = (level) => select("level").replaceChildren(html("option", {}, String(level)));

async function showDialog() {
  await isValid;
  showOpponent();
  if (!dialog.open) dialog.showModal();
}

/** @param {string} rules A game of the gallery. */
export function openSetup(rules) {
  [handicap, ownColour] = [0, undefined];
  restart(
    rules,
    false,
    ruleSets.includes(rules) ? { board: loadPreferences().board ?? FOR_A_BEGINNER.board } : {},
  );
  return showDialog();
}

/**
 * Offers this game again. Everything comes from its tree, since the dialog may never have seen it.
 * @param {GameTree} tree
 * @param {Start} start
 */
export function reopenSetup({ start: { rules, setup }, levels, clock }, { view }) {
  const colours = view.players.map(({ colour }) => colour);
  const people = colours.filter((colour) => !levels[colour]);
  const level = Object.values(levels).find(Boolean);
  const opponent = people.length === 0 ? "watch" : level ? "engine" : "friend";
  for (const radio of form.querySelectorAll("input"))
    if (radio.name === "opponent") radio.checked = radio.value === opponent;
  if (level) offerLevel(level);
  fillClock(clock);
  [handicap, ownColour] = [setup?.handicap ?? 0, opponent === "engine" ? people[0] : undefined];
  restart(rules, handicap > 0);
  return showDialog();
}
