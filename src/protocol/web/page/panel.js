// What stands beside the board about the position itself: players, status, buttons, the count and the rules.

import { button, capitalised, chip, html, paragraphs, part, update, write } from "./dom.js";
import { levelOf, rankName } from "./session.js";
import { moveOf } from "./tree.js";

/** @import { Table } from "./table.js" */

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

/** @param {Table} table */
function showPlayers({ view, sheet, start, people, activity, isOver }) {
  part("players").hidden = sheet.problem !== null;
  const seats = view.players.map(({ colour }) => {
    const level = levelOf(sheet, colour);
    const person = sheet.names[colour] ?? (people === (level === 0 ? 1 : 0) ? "You" : capitalised(colour));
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

/** @param {Table} table */
function headline(table) {
  const { view, count, node, sheet, activity } = table;
  const verdict = sheet.problem?.verdicts[sheet.at];
  if (table.brush) return "Setting up";
  if (sheet.problem && activity === "thinking") return "Reading…";
  if (verdict && verdict.kind !== "right") return capitalised(verdict.kind);
  if (node.resigned) return `${capitalised(node.resigned)} resigned`;
  if (view.over) return capitalised(count?.verdict ?? (activity === "counting" ? "Counting…" : "Game over"));
  if (activity === "thinking") return `${capitalised(view.toMove)} is thinking…`;
  return table.isPersonsTurn && table.people === 1 ? "Your move" : `${capitalised(view.toMove)} to move`;
}

/** @param {Table} table @returns {(string | null | undefined | false)[]} */
function advice(table) {
  const { view, count, report, sheet, node } = table;
  if (table.brush) return ["Choose a point to put a stone there, and again to take it off."];
  if (sheet.problem) return [(sheet.problem.verdicts[sheet.at] ?? sheet.problem.task)?.text];
  if (count?.negotiable) {
    const seki = count.seki.length > 0 && "Stones with a violet square live in seki.";
    return [view.reason, "Choose a stone to mark its chain dead or alive.", seki];
  }
  if (table.isOver) return [view.over && view.reason];
  const best = table.wantsHint ? report?.candidates[0] : undefined;
  if (best)
    return [`Hint: ${best.action}${best.variation.length > 0 ? `, then ${best.variation.join(" ")}` : ""}`];
  if (table.wantsHint) return ["Looking for a good move…"];
  const { colour, action } = moveOf(node) ?? {};
  const played = !view.reason && action && action !== "pass" && `${colour} played ${action}.`;
  return [view.reason, view.prompt ?? played];
}

/** @param {Table} table */
function showStatus(table) {
  const { stonesLeft, marker, toMove } = table.view;
  write("status", headline(table));
  write(
    "advice",
    advice(table)
      .flatMap((sentence) => (sentence ? capitalised(sentence) : []))
      .join(" "),
  );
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
  const { view, people, isPersonsTurn, brush, sheet } = table;
  const offer = (/** @type {string} */ id, /** @type {boolean} */ shown, enabled = isPersonsTurn) => {
    [button(id).hidden, button(id).disabled] = [!shown, !enabled];
  };
  const isGame = !brush && !sheet.problem;
  const plays = isGame && people > 0 && !table.isOver;
  offer("pass", plays && view.pass !== null);
  write("pass", view.pass ?? "Pass");
  offer("swap", isPersonsTurn && view.swap);
  offer("dagger", isPersonsTurn && view.dagger);
  offer("hint", plays);
  offer("resign", plays && view.players.length === 2, true);
  const isWaiting = table.activity !== "thinking";
  offer("pause", isGame && table.isEnginesTurn && (people === 0 || isWaiting), true);
  write("pause", !isWaiting ? "Pause" : table.isAtEnd ? "Play on" : "Play on from here");
  offer("again", isGame && table.isOver, true);
  offer("retry", sheet.problem !== null, sheet.at !== table.top);
  offer("leave", !isGame, true);
  write("leave", brush ? "Done" : "Show the record");
  button("dagger").ariaPressed = String(table.hasDrawnDagger);
  button("hint").ariaPressed = String(table.wantsHint);
}

/** @param {Table} table */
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

/** @param {Table} table */
export function showPanel(table) {
  const { start, sheet } = table;
  showPlayers(table);
  showStatus(table);
  showButtons(table);
  showBrushes(table);
  write("title", start.title);
  update("summary", start.summary, () => paragraphs(start));
  write("rules-string", sheet.start.rules);
}
