// The panel beside the board: players, status, buttons, the count and the rules.

import { describeReading } from "./clock.js";
import { commentary, headline } from "./commentary.js";
import { button, capitalised, chip, html, paragraphs, part, update, write } from "./dom.js";
import { quizUnderWay } from "./review.js";
import { levelOf, rankName } from "./session.js";

/** @import { GameState } from "./state.js" */

/**
 * A player's name is a menu, which hands the colour to the engine or takes it back.
 * @param {Colour} colour
 * @param {string} person
 * @param {Skill} level
 * @param {Start} start
 */
function seat(colour, person, level, { levels, ranks }) {
  const engines = Array.from({ length: levels }, (_, below) => levels - below);
  const menu = html(
    "select",
    { "data-colour": colour, "aria-label": `Who plays ${colour}`, title: `Who plays ${colour}` },
    html("option", { value: 0 }, person),
    ...engines.map((value) =>
      html("option", { value }, value === levels ? "kalpa" : `kalpa, level ${value}`),
    ),
    ...ranks.map((value) => html("option", { value }, `kalpa, ${rankName(value)}`)),
  );
  menu.value = String(level);
  return html("li", {}, chip(colour), menu, html("small"), html("span", { class: "clock", role: "timer" }));
}

/** @param {GameState} state */
function showPlayers({ view, tree, start, people, activity, isOver }) {
  part("players").hidden = tree.problem !== null;
  const seats = view.players.map(({ colour }) => {
    const level = levelOf(tree, colour);
    const person = tree.names[colour] ?? (people === (level === 0 ? 1 : 0) ? "You" : capitalised(colour));
    const rank = tree.ranks?.[colour];
    return { colour, person: rank ? `${person} (${rank})` : person, level };
  });
  update("players", seats, () =>
    seats.map(({ colour, person, level }) => seat(colour, person, level, start)),
  );
  view.players.forEach(({ colour, notes }, at) => {
    const card = part("players").children[at];
    const isToMove = colour === view.toMove && !isOver;
    card.classList.toggle("to-move", isToMove);
    card.classList.toggle("thinking", isToMove && activity === "thinking");
    card.querySelector("small")?.replaceChildren(notes.join(" · "));
  });
}

/** A clock turns red with this many seconds to go. */
const SHORT_OF_TIME = 10;

/** @param {GameState} state */
export function showClocks({ view, tree, timer }) {
  part("players").classList.toggle("timed", Boolean(tree.clock));
  part("players")
    .querySelectorAll(".clock")
    .forEach((face, at) => {
      const { colour } = view.players[at];
      const reading = timer.reading(colour);
      if (!reading || !tree.clock) return;
      const { time, overtime } = describeReading(reading, tree.clock);
      const isRunning = timer.isRunning && colour === view.toMove;
      face.classList.toggle("running", isRunning);
      face.classList.toggle(
        "short",
        reading.seconds === 0 || (isRunning && reading.seconds <= SHORT_OF_TIME),
      );
      if (face.textContent !== time + overtime) face.replaceChildren(time, html("span", {}, overtime));
    });
}

/** @type {[keyof CountParts, string][]} */
const PARTS = [
  ["territory", "Territory"],
  ["stones", "Stones"],
  ["prisoners", "Prisoners"],
  ["komi", "Komi"],
  ["other", "Other rules"],
  ["total", "Total"],
];

/** Each player's points, with a row for each part that anybody has. @param {Count} count */
function sum({ sums, winner }) {
  // Rounding hides the binary fractions of a komi such as 6.4.
  const rounded = (/** @type {number} */ points) => Number(points.toFixed(6));
  const shown = PARTS.filter(
    ([name]) => name === "total" || sums.some(([, parts]) => rounded(parts[name]) !== 0),
  );
  const rows = shown.map(([name, label]) => {
    const cells = sums.map(([colour, parts]) =>
      html("td", { class: colour === winner ? "winner" : "" }, String(rounded(parts[name]))),
    );
    return html("tr", {}, html("th", { scope: "row" }, label), ...cells);
  });
  const heads = sums.map(([colour]) => html("th", { scope: "col" }, chip(colour)));
  return [html("tr", {}, html("td"), ...heads), ...rows];
}

/** @param {GameState} state */
function showStatus(state) {
  const { stonesLeft, marker, toMove } = state.view;
  write("status", headline(state));
  write("advice", commentary(state));
  const left = state.isOver ? null : stonesLeft;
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
  const { count } = state;
  update("count", [count?.sums, count?.winner], () => (count?.sums.length ? sum(count) : []));
}

/** @param {GameState} state */
function showButtons(state) {
  const { view, people, isPersonsTurn, brush, tree, session } = state;
  const offer = (/** @type {string} */ id, /** @type {boolean} */ shown, enabled = isPersonsTurn) => {
    [button(id).hidden, button(id).ariaDisabled] = [!shown, String(!enabled)];
  };
  const isGame = !brush && !tree.problem;
  const plays = isGame && people > 0 && !state.isOver;
  offer("pass", plays && view.pass !== null);
  write("pass", view.pass ?? "Pass");
  offer("swap", isPersonsTurn && view.swap);
  offer("dagger", isPersonsTurn && view.dagger);
  offer("hint", plays);
  offer("resign", plays && view.players.length === 2, true);
  const isWaiting = state.activity !== "thinking" && !state.timer.isRunning;
  const waitsForEngine = state.isEnginesTurn && (people === 0 || isWaiting);
  offer("pause", isGame && (waitsForEngine || (state.isTimed && !state.isOver && state.isAtEnd)), true);
  button("pause").classList.toggle("primary", isWaiting || people === 0);
  write("pause", !isWaiting ? "Pause" : state.isAtEnd ? "Play on" : "Play on from here");
  offer("again", isGame && state.isOver, true);
  offer("retry", tree.problem !== null, tree.at !== state.top);
  offer("leave", !isGame, true);
  const { lessons, place } = quizUnderWay(state);
  write("leave", brush ? "Done" : place >= 0 ? "Show the lesson" : "Show the record");
  const hasLaterGame = session.games.some(({ fault }, number) => number > session.current && !fault);
  offer(
    "next",
    place >= 0 ? place + 1 < lessons.length : !brush && Boolean(tree.isProblem) && hasLaterGame,
    true,
  );
  button("next").classList.toggle("primary", tree.problem?.verdicts[tree.at]?.kind === "solved");
  button("dagger").ariaPressed = String(state.hasDrawnDagger);
  button("hint").ariaPressed = String(state.wantsHint);
}

/** @param {GameState} state */
function showBrushes({ brush, view }) {
  const colours = view.players.map(({ colour }) => colour);
  const choices = (/** @type {string} */ name, /** @type {(Colour | "empty")[]} */ values) =>
    values.map((value) => {
      const label = value === "empty" ? ["Empty"] : [chip(value), capitalised(value)];
      return html("label", {}, html("input", { type: "radio", name, value }), ...label);
    });
  part("brushes").hidden = !brush;
  update("brush", colours, () => choices("brush", [...colours, "empty"]));
  update("mover", colours, () => choices("mover", colours));
  for (const radio of part("brushes").querySelectorAll("input")) {
    radio.checked = radio.value === (radio.name === "brush" ? brush : view.toMove);
  }
}

/** @param {GameState} state */
export function showPanel(state) {
  const { start, tree } = state;
  showPlayers(state);
  showClocks(state);
  showStatus(state);
  showButtons(state);
  showBrushes(state);
  write("title", start.title);
  update("summary", start.summary, () => paragraphs(start));
  write("rules-string", tree.start.rules);
}
