// Setting up stones by hand. A run of clicks makes one node, which keeps each click so that Undo can take it back.

import { siblings } from "./tree.js";

/**
 * The clicks of the setup node that is being made. There are none if the node on the board is not one.
 * @param {GameTree} tree
 * @returns {Step[]}
 */
export function editsAt({ nodes, at, recorded }) {
  // Even a line that was cut depends on the node that it left.
  if (at < recorded || nodes.some(({ parent }) => parent === at)) return [];
  const { edits, steps } = nodes[at];
  return edits ?? steps[0]?.edit?.map((change) => ({ colour: steps[0].colour, edit: [change] })) ?? [];
}

/** The one step that does as much as these. @param {Step[]} edits @returns {Step} */
export const merged = (edits) => ({
  colour: edits[edits.length - 1].colour,
  edit: [...new Map(edits.flatMap(({ edit = [] }) => edit))],
});

/**
 * Drops a setup node whose clicks have all been taken back. Only the latest node can go, since no other may be renumbered.
 * @param {GameTree} tree
 * @param {number} id
 */
export function dropEmptySetup(tree, id) {
  if (id !== tree.nodes.length - 1) return;
  siblings(tree, id).splice(siblings(tree, id).indexOf(id), 1);
  tree.nodes.pop();
}
