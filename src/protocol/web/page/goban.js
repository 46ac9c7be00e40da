// The empty board: its wood or paper, lines, cells and coordinates.

import { svg } from "./dom.js";
import {
  bounds,
  detour,
  hexagon,
  hull,
  middle,
  polygon,
  polyline,
  rounded,
  towards,
  widened,
} from "./geometry.js";

const CELL_RADIUS = 1 / Math.sqrt(3);
/** How far a graph's edges keep from the centres of other points. Those are 1.25 apart, and a stone's radius is 0.44. */
const EDGE_CLEARANCE = 0.6;
/** Text is set at this size and scaled down, since browsers round or enlarge fonts of less than a pixel. */
const FONT_SIZE = 20;
/** The least share of its width that a name is squeezed to, before it is shortened instead. */
const NARROWEST = 0.65;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `600 ${FONT_SIZE}px ${getComputedStyle(document.documentElement).fontFamily}`;

/** In units of the font's size. @param {string} text */
const widthOf = (text) => ruler.measureText(text).width / FONT_SIZE;

/**
 * @param {Vec2} place
 * @param {number} r
 * @param {string} kind
 */
export const disc = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });

/**
 * @param {Vec2} place
 * @param {string} text
 * @param {number} size
 * @param {string} kind
 * @param {number} [room] The width that it is squeezed to, if it is wider.
 */
export function caption([x, y], text, size, kind, room) {
  const squeezed = room && Math.min(size, room / widthOf(text));
  const scale = [squeezed ?? size, size].map((side) => side / FONT_SIZE);
  return svg("text", { transform: `translate(${x} ${y}) scale(${scale})`, class: kind }, text);
}

/**
 * A name, with as much of its middle left out as it takes to fit. Names often differ only at one end.
 * @param {string} name
 * @param {number} room In units of the font's size.
 */
function shortened(name, room) {
  const letters = [...name];
  let text = name;
  for (let kept = letters.length - 1; widthOf(text) > room; kept--) {
    if (kept < 2) return "";
    text = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
  }
  return text;
}

/** @param {Vec2[][]} lines @param {string} kind */
export const strokes = (lines, kind) => svg("path", { d: lines.map(polyline).join(""), class: kind });

/** @param {Vec2[][]} shapes @param {string} kind */
export const areas = (shapes, kind) => svg("path", { d: shapes.map(polygon).join(""), class: kind });

/**
 * The outline of the wood: a hexagon under a hexagonal board, and otherwise a rectangle.
 * @param {Drawing} drawing
 * @param {number} margin
 * @returns {Vec2[]}
 */
function outline(drawing, margin) {
  const places = [...drawing.points, ...drawing.wrapped.map(([place]) => place)];
  const corners = hull(places);
  if (drawing.style !== "nodes" && drawing.wrapped.length === 0 && corners.length > 4)
    return widened(corners, margin);
  const { x, y, width, height } = bounds(places, margin);
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/** @param {Drawing} drawing @param {number | null} minFont */
function lattice(drawing, minFont) {
  if (drawing.style === "cells") {
    const cells = (/** @type {Vec2[]} */ places) => places.map((place) => hexagon(place, CELL_RADIUS));
    const homes = drawing.homes.map(([point, colour]) =>
      areas(cells([drawing.points[point]]), `home ${colour}`),
    );
    return [areas(cells(drawing.holes), "holes"), ...homes, areas(cells(drawing.points), "cells")];
  }
  const isGraph = drawing.style === "nodes";
  const edges = drawing.lines.map(([from, to]) =>
    isGraph ? detour(from, to, drawing.points, EDGE_CLEARANCE) : [from, to],
  );
  const lines = [strokes(edges, "lines"), strokes(drawing.borders, "borders")];
  if (!drawing.named || (minFont === null && !isGraph)) return lines;
  // A name stays under the stone that is played on it, unless it could not be read there.
  const room = Math.min(0.95, Math.max(0.76, 1.6 * (minFont ?? 0)));
  const nodes = drawing.points.flatMap((place, point) => {
    const name = drawing.names[point];
    const size = Math.max(minFont ?? 0.16, Math.min(0.28, room / widthOf(name)));
    const text = size > room ? "" : shortened(name, room / size / NARROWEST);
    const radius = Math.max(0.27, Math.min(0.42, (size * widthOf(text)) / 2 + 0.05));
    return [disc(place, radius, isGraph ? "node" : "backdrop"), caption(place, text, size, "label", room)];
  });
  return [...lines, ...nodes];
}

/**
 * A coloured band beyond each side that a connection needs.
 * @param {Drawing} drawing
 * @param {number} gap
 */
function sides(drawing, gap) {
  const centre = middle(drawing.points);

  return drawing.sides.map(([ends, group]) => {
    const [a, b] = ends.map((point) => drawing.points[point]);
    const places = [towards(a, b, -gap / 3), towards(b, a, -gap / 3)];
    const [x, y] = middle(places);
    const [dx, dy] = towards([0, 0], [x - centre[0], y - centre[1]], gap);
    return strokes([places.map(([u, v]) => [u + dx, v + dy])], `side side-${group}`);
  });
}

/**
 * Draws the empty board, and gives the box that holds it.
 * @param {Drawing} drawing
 * @param {number | null} minFont The smallest legible font size. A thumbnail has `null`, and no coordinates.
 */
export function goban(drawing, minFont) {
  const stride = Math.ceil((minFont ?? 0) / 0.7);
  const labels =
    minFont === null ? [] : drawing.labels.filter(([, , order]) => (order - 1) % (stride || 1) === 0);
  const isRoomy = drawing.style === "cells" || drawing.sides.length > 0;
  const margin = labels.length === 0 ? 0.95 : Math.max(isRoomy ? 1.48 : 1.3, 0.97 + 0.6 * (minFont ?? 0));
  const corners = outline(drawing, margin);
  const box = bounds(corners, 0);
  const size = Math.max(box.width, box.height);
  const [d, depth] = [rounded(corners, Math.min(0.5, size / 35)), size / 110];
  const fontSize = Math.max(minFont ?? 0, Math.min(0.5, 0.22 + size / 130));
  const group = svg(
    "g",
    { class: "goban" },
    svg("path", { d, class: "edge", transform: `translate(0 ${depth})` }),
    svg("path", { d, class: "face" }),
    svg("path", { d, class: "grain" }),
    ...sides(drawing, margin - 0.17),
    ...lattice(drawing, minFont),
    ...drawing.stars.map((point) => disc(drawing.points[point], 0.095, "star")),
    ...labels.map(([place, text]) => caption(place, text, fontSize, "label")),
  );
  return { group, box: { ...box, height: box.height + depth } };
}
