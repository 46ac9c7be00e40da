// Everything beside the board: players, status, buttons, the count, the graph and the moves.

import { drawChart } from "./chart.js";
import { button, capitalised, chip, find, html, input, part, percent } from "./dom.js";
import { isAtEnd, levelOf } from "./session.js";

/** @import { Table } from "./table.js" */

/** The most moves listed at once. */
const LISTED = 400;

/** @type {Record<string, string | undefined>} */
const FACTS = { GN: "Game", EV: "Event", RO: "Round", DT: "Date", PC: "Place", RE: "Result", GC: "About" };

/** @type {Map<string, string>} */
const drawn = new Map();

/**
 * Rebuilds an element only when what it shows has changed, so that reports do not disturb a click or a reader.
 * @param {string} id
 * @param {unknown} content
 * @param {() => (Node | string)[]} build
 */
function update(id, content, build) {
  const key = JSON.stringify(content);
  if (drawn.get(id) === key) return false;
  drawn.set(id, key);
  part(id).replaceChildren(...build());
  return true;
}

/** @param {string} id @param {string} text */
const write = (id, text) => update(id, text, () => [text]);

/**
 * A player's name is a menu, which hands the colour to the engine or takes it back.
 * @param {Colour} colour
 * @param {string} person
 * @param {number} level
 * @param {number} levels
 */
function seat(colour, person, level, levels) {
  const engines = Array.from({ length: levels }, (_, below) => levels - below);
  const menu = html(
    "select",
    { "data-colour": colour, "aria-label": `Who plays ${colour}`, title: `Who plays ${colour}` },
    html("option", { value: 0 }, person),
    ...engines.map((value) =>
      html("option", { value }, value === levels ? "kalpa" : `kalpa, level ${value}`),
    ),
  );
  menu.value = String(level);
  return html("li", {}, chip(colour), menu, html("small"));
}

/** @param {Table} table */
function showPlayers({ view, session, start, people, activity, isOver }) {
  const seats = view.players.map(({ colour }) => {
    const level = levelOf(session, colour);
    const person =
      session.notes.names[colour] ?? (people === (level > 0 ? 0 : 1) ? "You" : capitalised(colour));
    return { colour, person, level };
  });
  update("players", seats, () =>
    seats.map(({ colour, person, level }) => seat(colour, person, level, start.levels)),
  );
  view.players.forEach(({ colour, notes }, at) => {
    const card = part("players").children[at];
    const isToMove = colour === view.toMove && !isOver;
    card.classList.toggle("to-move", isToMove);
    card.classList.toggle("thinking", isToMove && activity === "thinking");
    card.lastElementChild?.replaceChildren(notes.join(" · "));
  });
}

/** @param {Table} table */
function headline(table) {
  const { view, count, resigned, activity } = table;
  if (resigned) return `${capitalised(resigned)} resigned`;
  if (view.over) return capitalised(count?.verdict ?? "Counting…");
  if (activity === "thinking") return `${capitalised(view.toMove)} is thinking…`;
  return table.isPersonsTurn && table.people === 1 ? "Your move" : `${capitalised(view.toMove)} to move`;
}

/** @param {Table} table */
function advice(table) {
  const { view, count, report, session } = table;
  if (count?.negotiable) {
    const seki = count.seki.length > 0 ? " Stones with a violet square live in seki." : "";
    return `Choose a stone to mark its chain dead or alive.${seki}`;
  }
  if (table.isOver) return "";
  const best = table.wantsHint ? report?.candidates[0] : undefined;
  if (best)
    return `Hint: ${best.action}${best.variation.length > 0 ? `, then ${best.variation.join(" ")}` : ""}`;
  if (table.wantsHint) return "Looking for a good move…";
  const { colour, action } = session.game.steps[session.at - 1] ?? {};
  return capitalised(view.prompt ?? (action && action !== "pass" ? `${colour} played ${action}.` : ""));
}

/** @param {Table} table */
function showStatus(table) {
  const { stonesLeft, marker, toMove } = table.view;
  write("status", headline(table));
  write("advice", advice(table));
  const left = table.isOver ? null : stonesLeft;
  update("series", [left, toMove], () => {
    if (left === null) return [];
    const pips = Array.from({ length: Math.min(left, 12) }, () => chip(toMove));
    return [
      html("span", { "aria-hidden": "true" }, ...pips),
      `${left} ${left === 1 ? "stone" : "stones"} left`,
    ];
  });
  update("marker", marker, () => {
    if (!marker) return [];
    const [steps, range] = marker;
    const notches = Array.from({ length: 2 * range + 1 }, (_, at) =>
      html("i", { class: at - range === steps ? "here" : at === range ? "zero" : "" }),
    );
    return [chip("black"), ...notches, chip("white")];
  });
  const { count } = table;
  update("count", [count?.points, count?.winner], () =>
    (count?.points ?? []).map(([colour, points]) =>
      html("li", { class: colour === count?.winner ? "winner" : "" }, chip(colour), String(points)),
    ),
  );
}

/** @param {Table} table */
function showButtons(table) {
  const { view, session, people, isPersonsTurn } = table;
  const offer = (/** @type {string} */ id, /** @type {boolean} */ shown, enabled = isPersonsTurn) => {
    [button(id).hidden, button(id).disabled] = [!shown, !enabled];
  };
  const plays = people > 0 && !table.isOver;
  offer("pass", plays && view.pass !== null);
  write("pass", view.pass ?? "Pass");
  offer("swap", isPersonsTurn && view.swap);
  offer("dagger", isPersonsTurn && view.dagger);
  offer("hint", plays);
  offer("resign", plays && view.players.length === 2, true);
  const isThinking = table.activity === "thinking";
  const isWaiting = table.activity !== "loading" && !isThinking;
  offer("pause", table.isEnginesTurn && (people === 0 || isWaiting), true);
  write("pause", !isWaiting ? "Pause" : isAtEnd(session) ? "Play on" : "Play on from here");
  offer("again", table.isOver, true);
  button("dagger").ariaPressed = String(table.hasDrawnDagger);
  button("hint").ariaPressed = String(table.wantsHint);
  button("first").disabled = session.at === 0;
  button("undo").disabled = session.at === 0 && !table.resigned;
  button("redo").disabled = button("last").disabled = isAtEnd(session);
  write(
    "progress",
    isAtEnd(session) ? `Move ${session.at}` : `${session.at} of ${session.game.steps.length}`,
  );
  part("typing").hidden = !plays;
}

/** @param {Evaluation} evaluation @param {number} players */
function outlook({ colour, winrate, lead }, players) {
  const other = colour === "black" ? "white" : "black";
  const flips = players === 2 && winrate < 0.5;
  const chance = `${capitalised(flips ? other : colour)} ${percent(flips ? 1 - winrate : winrate)}`;
  if (lead === null || players > 2) return chance;
  return `${chance} · ${(lead < 0 ? other : colour)[0].toUpperCase()}+${Math.abs(lead).toFixed(1)}`;
}

/** @param {Table} table */
function showAnalysis({ session, view, activity }) {
  const { shows, evaluations, game } = session;
  input("show-winrate").checked = shows.winrate;
  input("show-ownership").checked = shows.ownership;
  part("graph").hidden = !shows.winrate;
  const evaluation = evaluations[session.at] ?? evaluations[session.at - 1];
  write("outlook", evaluation ? outlook(evaluation, view.players.length) : "");
  const gaps = game.steps.filter((_, at) => !evaluations[at]).length;
  button("review").hidden = activity !== "reviewing" && gaps <= Math.max(2, game.steps.length / 2);
  write("review", activity === "reviewing" ? "Stop" : "Evaluate every move");
  const colours = view.players.map(({ colour }) => colour);
  drawChart(find("chart", SVGSVGElement), session, colours);
}

/** @param {Table} table */
function showRecord({ session: { game, at, notes }, start }) {
  const from = Math.max(0, Math.min(at - LISTED / 2, game.steps.length - LISTED));
  const steps = game.steps.slice(from, from + LISTED);
  const hadFocus = part("moves").contains(document.activeElement);
  const changed = update("moves", [at, steps], () =>
    steps.map(({ colour, action }, offset) => {
      const number = from + offset + 1;
      const current = number === at ? "step" : "false";
      const move = action ? [chip(colour), action] : ["setup"];
      const attributes = { "data-step": number, "aria-current": current, tabindex: number === at ? 0 : -1 };
      return html("li", {}, html("button", attributes, html("small", {}, String(number)), ...move));
    }),
  );
  const current = part("moves").querySelector("[aria-current=step]");
  if (changed && current instanceof HTMLElement) {
    part("moves").scrollTop = current.offsetTop - part("moves").clientHeight / 2;
    if (hadFocus) current.focus({ preventScroll: true });
  }
  write("comment", notes.comments[at] ?? "");
  update("facts", notes.facts, () =>
    notes.facts.flatMap(([property, text]) => {
      const label = FACTS[property];
      return label ? [html("dt", {}, label), html("dd", {}, text)] : [];
    }),
  );
  write("title", start.title);
  update("summary", start.summary, () => start.summary.map((line) => html("p", {}, line)));
  write("rules-string", game.rules);
}

/** @param {Table} table */
export function showPanel(table) {
  showPlayers(table);
  showStatus(table);
  showButtons(table);
  showAnalysis(table);
  showRecord(table);
}
