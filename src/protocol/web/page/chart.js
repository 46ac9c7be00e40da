// The graph of the win rate and the lead.

import { capitalised, percent, svg } from "./dom.js";
import { areas, strokes } from "./goban.js";
import { evaluationOf } from "./review.js";

const [WIDTH, HEIGHT] = [300, 90];
/** The lead's scale grows by this many points at a time. */
const LEAD_STEP = 10;

/** The graph's width in nodes: at least 20, so that a short game is not stretched. @param {number[]} line */
const span = (line) => Math.max(line.length - 1, 20);

/**
 * The index in the line of the node at this fraction of the graph's width.
 * @param {number[]} line
 * @param {number} share
 */
export const placeAt = (line, share) =>
  Math.max(0, Math.min(Math.round(share * span(line)), line.length - 1));

/** With two players only. @param {Evaluation} evaluation @param {Colour} colour */
const winrateFor = (evaluation, colour) =>
  evaluation.colour === colour ? evaluation.winrate : 1 - evaluation.winrate;

/** @param {Evaluation | undefined} evaluation */
const blacksLead = (evaluation) =>
  typeof evaluation?.lead === "number"
    ? evaluation.lead * (evaluation.colour === "black" ? 1 : -1)
    : undefined;

/** @param {Evaluation} evaluation @param {number} players */
export function describeEvaluation({ colour, winrate, lead }, players) {
  const other = colour === "black" ? "white" : "black";
  const flips = players === 2 && winrate < 0.5;
  const chance = `${capitalised(flips ? other : colour)} ${percent(flips ? 1 - winrate : winrate)}`;
  if (lead === null || players > 2) return chance;
  return `${chance} · ${(lead < 0 ? other : colour)[0].toUpperCase()}+${Math.abs(lead).toFixed(1)}`;
}

/**
 * The unbroken runs of a curve. A value that is `undefined` breaks it, and one that is `null` is bridged. Each run reaches
 * halfway to the gaps beside it, so that a lone value can be seen.
 * @param {(number | null | undefined)[]} values From 0 at the bottom to 1.
 * @param {number} step The width of one node.
 */
function runs(values, step) {
  /** @type {Vec2[][]} */
  const all = [[]];
  values.forEach((value, place) => {
    if (value === undefined) all.push([]);
    else if (value !== null) all[all.length - 1].push([place * step, HEIGHT * (1 - value)]);
  });
  return all.flatMap((run) => {
    if (run.length === 0) return [];
    const [[left, first], [right, last]] = [run[0], run[run.length - 1]];
    return [/** @type {Vec2[]} */ ([[left - step / 2, first], ...run, [right + step / 2, last]])];
  });
}

/**
 * With two players, Black's share of the height is Black's chance, and a line is the lead. With three, each has a line.
 * @param {SVGSVGElement} element
 * @param {GameTree} tree
 * @param {number[]} line
 * @param {Colour[]} colours
 * @param {number | null} pointed The place in the line that the pointer is on.
 * @returns {number} Black's lead at the top of the graph, or 0 if no lead is drawn.
 */
export function drawChart(element, tree, line, colours, pointed) {
  const step = WIDTH / span(line);
  const upright = (/** @type {number} */ place, /** @type {string} */ kind) =>
    svg("path", { d: `M${place * step} 0V${HEIGHT}`, class: kind });
  const evaluations = line.map((id) => evaluationOf(tree.nodes[id]));
  // With three players, a win rate is known only on its player's own turns.
  const curve = (/** @type {Colour} */ colour) =>
    runs(
      evaluations.map(
        (it) => it && (it.colour === colour || colours.length === 2 ? winrateFor(it, colour) : null),
      ),
      step,
    );
  const band = (/** @type {number} */ edge, /** @type {Colour} */ colour) =>
    areas(
      curve("black").map((run) => [...run, [run[run.length - 1][0], edge], [run[0][0], edge]]),
      `share ${colour}`,
    );
  const leads = colours.length === 2 ? evaluations.map(blacksLead) : [];
  const widest = Math.max(0, ...leads.map((lead) => (lead === undefined ? 0 : 1 + Math.abs(lead))));
  const scale = LEAD_STEP * Math.ceil(widest / LEAD_STEP);
  const heights = leads.map((lead) => (lead === undefined ? lead : (1 + lead / scale) / 2));
  element.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  element.replaceChildren(
    ...(colours.length === 2
      ? [band(HEIGHT, "black"), band(0, "white")]
      : colours.map((colour) => strokes(curve(colour), `curve ${colour}`))),
    svg("path", { d: `M0 ${HEIGHT * (1 - 1 / colours.length)}H${WIDTH}`, class: "even" }),
    ...line.flatMap((id, place) => (tree.nodes[id].lesson ? upright(place, "mistake") : [])),
    strokes(runs(heights, step), "lead"),
    ...(pointed === null ? [] : [upright(pointed, "pointed")]),
    upright(line.indexOf(tree.at), "now"),
  );
  return scale;
}
