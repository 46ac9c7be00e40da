// The dialog that sets up a game. It only writes a rules string; the server says what that means.

import { call } from "./api.js";
import { picture } from "./board.js";
import { button, capitalised, causeOf, chip, find, html, input, onFile, paragraphs, part } from "./dom.js";
import { rankName, seated, skillOf } from "./session.js";

/** @typedef {{start: Start, levels: GameTree["levels"]}} Choice */

const dialog = find("setup", HTMLDialogElement);
const form = find("setup-form", HTMLFormElement);
const select = (/** @type {string} */ id) => find(id, HTMLSelectElement);

/** The keys that have controls of their own. */
const PROMINENT = ["board", "komi"];

/** The komi that comes with a handicap, unless the user has set one. */
const HANDICAP_KOMI = "komi=0.5";

/** The rules that the controls were filled from, and the changes made to them since. */
let base = "";
/** @type {Map<string, string>} */
const changes = new Map();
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

/** @param {string} text */
function showRefusal(text) {
  part("setup-error").textContent = text;
  button("begin").ariaDisabled = String(text !== "");
}

/**
 * Makes this the answer that Start waits for, in place of any earlier one.
 * @param {(signal: AbortSignal) => Promise<Start>} ask
 */
function judge(ask) {
  checking.abort();
  const { signal } = (checking = new AbortController());
  isValid = ask(signal).then(
    (start) => {
      showRules((accepted = start));
      showRefusal("");
      return true;
    },
    (error) => {
      if (!signal.aborted) showRefusal(causeOf(error));
      return false;
    },
  );
}

/** Asks the server about the rules as they now stand. @param {AbortSignal} signal */
async function askRules(signal) {
  const rules = [base, ...[...changes].map(([key, value]) => `${key}=${value}`)].join(" ");
  const start = await call("start", { rules, handicap }, signal);
  if (start.handicap === 0 || /\bkomi=/i.test(rules)) return start;
  return call("start", { rules: `${rules} ${HANDICAP_KOMI}`, handicap }, signal);
}

const check = () => judge(askRules);

/** @param {string} key @param {string} value */
function change(key, value) {
  changes.set(key, value.replace(/\s/g, ""));
  check();
}

/** @param {string} rules */
function restart(rules) {
  base = rules;
  changes.clear();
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
 * @param {Skill} level The strength to offer first.
 * @param {(choice: Choice) => void} onBegin
 */
export function buildSetup(catalogue, level, onBegin) {
  part("options").replaceChildren(
    ...catalogue.keys.filter(({ name }) => !PROMINENT.includes(name)).map(option),
  );
  select("level").append(html("option", {}, String(level)));
  form.addEventListener("change", ({ target }) => {
    const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isControl && target.dataset.key) change(target.dataset.key, target.value);
    if (isControl && target.name === "colour") ownColour = /** @type {Colour} */ (target.value);
    showOpponent();
  });
  const kind = select("board-kind");
  kind.addEventListener("change", () => {
    change("board", accepted?.boards.find((board) => board.startsWith(`${kind.value}:`)) ?? kind.value);
  });
  input("board-size").addEventListener("change", () =>
    change("board", `${kind.value}:${input("board-size").value}`),
  );
  input("rules-text").addEventListener("change", () => restart(input("rules-text").value));
  select("handicap").addEventListener("change", () => {
    handicap = Number(select("handicap").value);
    check();
  });
  button("choose-graph").addEventListener("click", () => input("graph-file").click());
  onFile(input("graph-file"), (file) => {
    judge(async (signal) => {
      changes.set("board", await call("graph", file, signal));
      return askRules(signal);
    });
  });
  button("cancel").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!(await isValid) || !accepted || !dialog.open) return;
    const colours = accepted.view.players.map(({ colour }) => colour);
    const [opponent, own] = [chosen("opponent"), chosen("colour")];
    const engines = colours.filter(
      (colour) => opponent === "watch" || (opponent === "engine" && colour !== own),
    );
    dialog.close();
    onBegin({ start: accepted, levels: seated(engines, skillOf(select("level").value)) });
  });
}

/**
 * @param {string} rules
 * @param {number} stones The handicap.
 * @param {Colour} [colour] The user's. By default it is the one that moves first.
 */
export async function openSetup(rules, stones = 0, colour) {
  [handicap, ownColour] = [stones, colour];
  restart(
    stones > 0
      ? rules
          .split(" ")
          .filter((word) => word !== HANDICAP_KOMI)
          .join(" ")
      : rules,
  );
  await isValid;
  showOpponent();
  if (!dialog.open) dialog.showModal();
}
