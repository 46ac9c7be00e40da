// A diagram of the game's tree: a column for each depth, and a row for each variation.

import { svg } from "./dom.js";
import { disc, strokes } from "./goban.js";
import { ROOT, moveOf } from "./tree.js";

/** Pixels from one node to the next. */
const STEP = 22;
/** The columns and rows that are drawn on each side of the node on the board. */
const REACH = [150, 25];

/**
 * Each line gets the highest row that is free along its whole length. The variation that branches off latest is placed
 * first, so that no two cross.
 * @param {TreeNode[]} nodes
 */
function layOut(nodes) {
  /** @type {Map<number, Vec2>} */
  const places = new Map();
  /** The first free row of each column. @type {number[]} */
  const free = [];
  const waiting = [{ first: ROOT, column: 0 }];
  for (let next; (next = waiting.pop());) {
    const { first, column } = next;
    const line = [];
    for (let id = first; id !== undefined; id = nodes[id].children[0]) line.push(id);
    const row = line.reduce((row, _, at) => Math.max(row, free[column + at] ?? 0), free[column - 1] ?? 0);
    if (column > 0) free[column - 1] = row;
    line.forEach((id, at) => {
      places.set(id, [column + at, row]);
      free[column + at] = row + 1;
      for (const first of nodes[id].children.slice(1).reverse())
        waiting.push({ first, column: column + at + 1 });
    });
  }
  return places;
}

/**
 * @param {GameTree} tree
 * @returns {SVGSVGElement[]} Nothing if the game has one line.
 */
export function drawBranches({ nodes, at }) {
  const places = layOut(nodes);
  const here = places.get(at) ?? [0, 0];
  if ([...places.values()].every(([, row]) => row === 0)) return [];
  const near = [...places].filter(([, place]) =>
    place.every((x, axis) => Math.abs(x - here[axis]) <= REACH[axis]),
  );
  const [[left, width], [top, height]] = [0, 1].map((axis) => {
    const least = Math.max(0, here[axis] - REACH[axis]);
    return [least - 0.5, near.reduce((most, [, place]) => Math.max(most, place[axis]), 0) - least + 1];
  });
  const links = near.flatMap(([id, [x, y]]) => {
    const parent = places.get(nodes[id].parent ?? -1);
    return parent ? [/** @type {Vec2[]} */ ([parent, [x - 1, Math.max(y - 1, parent[1])], [x, y]])] : [];
  });
  const discs = near.map(([id, place]) => {
    const kinds = [
      moveOf(nodes[id])?.colour ?? "other",
      nodes[id].comment && "commented",
      id === at && "here",
    ];
    const element = disc(place, 0.33, kinds.filter(Boolean).join(" "));
    element.dataset.node = String(id);
    return element;
  });
  const size = { viewBox: `${left} ${top} ${width} ${height}`, width: width * STEP, height: height * STEP };
  return [
    svg("svg", { ...size, role: "img", "aria-label": "The variations" }, strokes(links, "links"), ...discs),
  ];
}
