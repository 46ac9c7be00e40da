// The win-rate graph.

import { svg } from "./dom.js";
import { areas, strokes } from "./slab.js";

/** @import { Session } from "./session.js" */

const [WIDTH, HEIGHT] = [300, 90];

/** The steps across the graph: never so few that the first moves are stretched. @param {Session} session */
export const span = (session) => Math.max(session.game.steps.length, 20);

/**
 * With two players, Black's share of the height is Black's chance. With three, each has a line.
 * @param {SVGSVGElement} element
 * @param {Session} session
 * @param {Colour[]} colours
 */
export function drawChart(element, session, colours) {
  const across = (/** @type {number} */ at) => (WIDTH * at) / span(session);
  const curve = (/** @type {Colour} */ colour) =>
    Object.entries(session.evaluations).flatMap(([at, evaluation]) => {
      if (!evaluation || (evaluation.colour !== colour && colours.length > 2)) return [];
      const chance = evaluation.colour === colour ? evaluation.winrate : 1 - evaluation.winrate;
      return [/** @type {Place} */ ([across(Number(at)), HEIGHT * (1 - chance)])];
    });
  const band = (/** @type {Place[]} */ line, /** @type {number} */ edge, /** @type {Colour} */ colour) => {
    const ends = [line[line.length - 1], line[0]].map(([x]) => /** @type {Place} */ ([x, edge]));
    return areas([[...line, ...ends]], `share ${colour}`);
  };
  const black = curve("black");
  const lines = colours.length > 2 ? colours.map((colour) => ({ colour, line: curve(colour) })) : [];
  const now = across(session.at);
  element.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  element.replaceChildren(
    ...(lines.length === 0 && black.length > 0
      ? [band(black, HEIGHT, "black"), band(black, 0, "white")]
      : []),
    ...lines.flatMap(({ colour, line }) => (line.length > 0 ? strokes([line], `curve ${colour}`) : [])),
    svg("path", { d: `M0 ${HEIGHT * (1 - 1 / colours.length)}H${WIDTH}`, class: "even" }),
    svg("path", { d: `M${now} 0V${HEIGHT}`, class: "now" }),
  );
}
