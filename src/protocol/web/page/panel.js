// The panel beside the board: players, status, buttons, the count and the rules.

import { button, capitalised, chip, html, paragraphs, part, update, write } from "./dom.js";
import { levelOf, rankName } from "./session.js";
import { moveOf } from "./tree.js";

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
  return html("li", {}, chip(colour), menu, html("small"));
}

/** @param {GameState} state */
function showPlayers({ view, tree, start, people, activity, isOver }) {
  part("players").hidden = tree.problem !== null;
  const seats = view.players.map(({ colour }) => {
    const level = levelOf(tree, colour);
    const person = tree.names[colour] ?? (people === (level === 0 ? 1 : 0) ? "You" : capitalised(colour));
    return { colour, person, level };
  });
  update("players", seats, () =>
    seats.map(({ colour, person, level }) => seat(colour, person, level, start)),
  );
  view.players.forEach(({ colour, notes }, at) => {
    const card = part("players").children[at];
    const isToMove = colour === view.toMove && !isOver;
    card.classList.toggle("to-move", isToMove);
    card.classList.toggle("thinking", isToMove && activity === "thinking");
    card.lastElementChild?.replaceChildren(notes.join(" · "));
  });
}

/** @param {GameState} state */
function headline(state) {
  const { view, count, node, tree, activity } = state;
  const verdict = tree.problem?.verdicts[tree.at];
  if (state.brush) return "Setting up";
  if (tree.problem && activity === "thinking") return "Reading…";
  if (verdict && verdict.kind !== "right") return capitalised(verdict.kind);
  if (node.resigned) return `${capitalised(node.resigned)} resigned`;
  if (view.over) return capitalised(count?.verdict ?? (activity === "counting" ? "Counting…" : "Game over"));
  if (activity === "thinking") return `${capitalised(view.toMove)} is thinking…`;
  return state.isPersonsTurn && state.people === 1 ? "Your move" : `${capitalised(view.toMove)} to move`;
}

/** @param {GameState} state @returns {(string | null | undefined | false)[]} */
function advice(state) {
  const { view, count, report, tree, node } = state;
  if (state.brush) return ["Choose a point to put a stone there, and again to take it off."];
  if (tree.problem) return [(tree.problem.verdicts[tree.at] ?? tree.problem.task)?.text];
  if (count?.negotiable) {
    const seki = count.seki.length > 0 && "Stones with a violet square live in seki.";
    return [view.reason, "Choose a stone to mark its chain dead or alive.", seki];
  }
  if (state.isOver) return [view.over && view.reason];
  const best = state.wantsHint ? report?.candidates[0] : undefined;
  if (best)
    return [`Hint: ${best.action}${best.variation.length > 0 ? `, then ${best.variation.join(" ")}` : ""}`];
  if (state.wantsHint) return ["Looking for a good move…"];
  const { colour, action } = moveOf(node) ?? {};
  const played = !view.reason && action && action !== "pass" && `${colour} played ${action}.`;
  return [view.reason, view.prompt ?? played];
}

/** @param {GameState} state */
function showStatus(state) {
  const { stonesLeft, marker, toMove } = state.view;
  write("status", headline(state));
  write(
    "advice",
    advice(state)
      .flatMap((sentence) => (sentence ? capitalised(sentence) : []))
      .join(" "),
  );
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
  update("count", [count?.points, count?.winner], () =>
    (count?.points ?? []).map(([colour, points]) =>
      html("li", { class: colour === count?.winner ? "winner" : "" }, chip(colour), String(points)),
    ),
  );
}

/** @param {GameState} state */
function showButtons(state) {
  const { view, people, isPersonsTurn, brush, tree } = state;
  const offer = (/** @type {string} */ id, /** @type {boolean} */ shown, enabled = isPersonsTurn) => {
    [button(id).hidden, button(id).disabled] = [!shown, !enabled];
  };
  const isGame = !brush && !tree.problem;
  const plays = isGame && people > 0 && !state.isOver;
  offer("pass", plays && view.pass !== null);
  write("pass", view.pass ?? "Pass");
  offer("swap", isPersonsTurn && view.swap);
  offer("dagger", isPersonsTurn && view.dagger);
  offer("hint", plays);
  offer("resign", plays && view.players.length === 2, true);
  const isWaiting = state.activity !== "thinking";
  offer("pause", isGame && state.isEnginesTurn && (people === 0 || isWaiting), true);
  write("pause", !isWaiting ? "Pause" : state.isAtEnd ? "Play on" : "Play on from here");
  offer("again", isGame && state.isOver, true);
  offer("retry", tree.problem !== null, tree.at !== state.top);
  offer("leave", !isGame, true);
  write("leave", brush ? "Done" : "Show the record");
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
  showStatus(state);
  showButtons(state);
  showBrushes(state);
  write("title", start.title);
  update("summary", start.summary, () => paragraphs(start));
  write("rules-string", tree.start.rules);
}
