// The win-rate graph, and the mistakes that it shows.

import { capitalised, percent, svg } from "./dom.js";
import { areas, strokes } from "./goban.js";
import { moveOf } from "./tree.js";

const [WIDTH, HEIGHT] = [300, 90];
/** As in `kalpa review`: a point of lead is worth a percent, and the worst few losses from 8% are marked. */
const [POINT, MISTAKE, MOST_MISTAKES] = [0.01, 0.08, 5];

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

/** @param {Evaluation} evaluation @param {Colour} colour */
const utility = (evaluation, colour) =>
  winrateFor(evaluation, colour) + POINT * (evaluation.lead ?? 0) * (evaluation.colour === colour ? 1 : -1);

/** @param {Evaluation} evaluation @param {number} players */
export function describeEvaluation({ colour, winrate, lead }, players) {
  const other = colour === "black" ? "white" : "black";
  const flips = players === 2 && winrate < 0.5;
  const chance = `${capitalised(flips ? other : colour)} ${percent(flips ? 1 - winrate : winrate)}`;
  if (lead === null || players > 2) return chance;
  return `${chance} · ${(lead < 0 ? other : colour)[0].toUpperCase()}+${Math.abs(lead).toFixed(1)}`;
}

/**
 * The worst moves of a line, in order of play. There are none with three players, whose win rates are known only on
 * their own turns.
 * @param {GameTree} tree
 * @param {number[]} line
 * @param {number} players
 */
export function mistakes({ nodes }, line, players) {
  const losses = line.flatMap((id, place) => {
    const [before, after] = [nodes[line[place - 1]]?.evaluation, nodes[id].evaluation];
    const { colour, action } = moveOf(nodes[id]) ?? {};
    if (players > 2 || !before?.best || !after || !colour || [before.best, "swap"].includes(action ?? ""))
      return [];
    const [from, to] = [before, after].map((evaluation) => percent(winrateFor(evaluation, colour)));
    const text = `${capitalised(colour)}'s ${action} went from ${from} to ${to}; ${before.best} was better.`;
    return { id, place, text, loss: utility(before, colour) - utility(after, colour) };
  });
  const worst = losses.filter(({ loss }) => loss >= MISTAKE).sort((a, b) => b.loss - a.loss);
  return worst.slice(0, MOST_MISTAKES).sort((a, b) => a.place - b.place);
}

/**
 * With two players, Black's share of the height is Black's chance. With three, each has a line.
 * @param {SVGSVGElement} element
 * @param {GameTree} tree
 * @param {number[]} line
 * @param {Colour[]} colours
 * @param {number | null} pointed The place in the line that the pointer is on.
 */
export function drawChart(element, tree, line, colours, pointed) {
  const across = (/** @type {number} */ place) => (WIDTH * place) / span(line);
  const upright = (/** @type {number} */ place, /** @type {string} */ kind) =>
    svg("path", { d: `M${across(place)} 0V${HEIGHT}`, class: kind });
  const curve = (/** @type {Colour} */ colour) =>
    line.flatMap((id, place) => {
      const { evaluation } = tree.nodes[id];
      if (!evaluation || (evaluation.colour !== colour && colours.length > 2)) return [];
      return [/** @type {Vec2} */ ([across(place), HEIGHT * (1 - winrateFor(evaluation, colour))])];
    });
  const band = (/** @type {Vec2[]} */ places, /** @type {number} */ edge, /** @type {Colour} */ colour) => {
    const ends = [places[places.length - 1], places[0]].map(([x]) => /** @type {Vec2} */ ([x, edge]));
    return areas([[...places, ...ends]], `share ${colour}`);
  };
  const black = colours.length > 2 ? [] : curve("black");
  const curves = colours.length > 2 ? colours.map((colour) => ({ colour, places: curve(colour) })) : [];
  element.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  element.replaceChildren(
    ...(black.length > 0 ? [band(black, HEIGHT, "black"), band(black, 0, "white")] : []),
    ...curves.flatMap(({ colour, places }) =>
      places.length > 0 ? strokes([places], `curve ${colour}`) : [],
    ),
    svg("path", { d: `M0 ${HEIGHT * (1 - 1 / colours.length)}H${WIDTH}`, class: "even" }),
    ...mistakes(tree, line, colours.length).map(({ place }) => upright(place, "mistake")),
    ...(pointed === null ? [] : [upright(pointed, "pointed")]),
    upright(line.indexOf(tree.at), "now"),
  );
}
