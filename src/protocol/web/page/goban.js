// The empty board: its wood or paper, lines, cells and coordinates.

import { svg } from "./dom.js";
import { bounds, hexagon, hull, middle, polygon, polyline, rounded, towards, widened } from "./geometry.js";

const CELL_RADIUS = 1 / Math.sqrt(3);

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
 */
export function caption([x, y], text, size, kind) {
  // Browsers round or enlarge fonts of less than a pixel, so the text is set large and scaled down.
  return svg("text", { transform: `translate(${x} ${y}) scale(${size / 20})`, class: kind }, text);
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
  const lines = [strokes(drawing.lines, "lines"), strokes(drawing.borders, "borders")];
  if (!drawing.named || (minFont === null && drawing.style === "lines")) return lines;
  const nodes = drawing.points.flatMap((place, point) => {
    const name = drawing.names[point];
    const size = Math.max(minFont ?? 0, Math.min(0.28, 0.68 / name.length));
    const radius = Math.max(0.27, Math.min(0.38, 0.3 * size * name.length));
    return [
      disc(place, radius, drawing.style === "nodes" ? "node" : "backdrop"),
      caption(place, name, size, "label"),
    ];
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
