// The tree of one game. Nodes are appended and relinked, so nothing is lost and no node ever gets another number.

export const ROOT = 0;

/**
 * The nodes from the root to this one.
 * @param {GameTree} tree
 * @param {number} id
 */
export function pathTo({ nodes }, id) {
  const path = [];
  for (let at = /** @type {number | null} */ (id); at !== null; at = nodes[at].parent) path.push(at);
  return path.reverse();
}

/** @param {GameTree} tree @param {number[]} ids */
export const stepsOf = ({ nodes }, ids) => ids.flatMap((id) => nodes[id].steps);

/** @param {GameTree} tree @param {number} id @returns {GameLine} */
export const gameAt = (tree, id) => ({ ...tree.start, steps: stepsOf(tree, pathTo(tree, id)) });

/**
 * The child that was last on the board, or else the first. A problem does not give its solution away.
 * @param {GameTree} tree
 * @param {number} id
 * @returns {number | undefined}
 */
export function following({ nodes, problem }, id) {
  const { next, children } = nodes[id];
  return children.find((child) => child === next) ?? (problem ? undefined : children[0]);
}

/**
 * The whole line through a node.
 * @param {GameTree} tree
 */
export function lineOf(tree, id = tree.at) {
  const line = pathTo(tree, id);
  for (let at = following(tree, id); at !== undefined; at = following(tree, at)) line.push(at);
  return line;
}

/** The line of first children from a node. @param {GameTree} tree */
export function mainLine({ nodes }, from = ROOT) {
  const line = [];
  for (let id = from; id !== undefined; id = nodes[id].children[0]) line.push(id);
  return line;
}

/**
 * Adds a last child.
 * @param {GameTree} tree
 * @param {number} parent
 * @param {Partial<TreeNode>} content
 */
export function append(tree, parent, content) {
  const id = tree.nodes.push({ parent, children: [], steps: [], ...content }) - 1;
  tree.nodes[parent].children.push(id);
  return id;
}

/** Whether a node holds just this move. @param {TreeNode} node @param {Move} move */
export const holds = ({ steps }, { colour, action }) =>
  steps.length === 1 && steps[0].colour === colour && steps[0].action === action;

/** @param {TreeNode} node */
export const moveOf = (node) => /** @type {Move | undefined} */ (node.steps.findLast((step) => step.action));

/**
 * How many moves have been made after each node of a line.
 * @param {GameTree} tree
 * @param {number[]} line
 */
export function moveNumbers({ nodes }, line) {
  let moves = 0;
  return line.map((id) => (moves += nodes[id].steps.filter((step) => step.action).length));
}

/** @param {GameTree} tree @param {number} id */
export function visit(tree, id) {
  tree.at = id;
  for (const child of pathTo(tree, id)) {
    const { parent } = tree.nodes[child];
    if (parent !== null) tree.nodes[parent].next = child;
  }
}

/** A node and its alternatives. @param {GameTree} tree @param {number} id */
export function siblings({ nodes }, id) {
  const { parent } = nodes[id];
  return parent === null ? [id] : nodes[parent].children;
}

/** Takes a node and all after it out of the tree. @param {GameTree} tree @param {number} id */
export function cut(tree, id) {
  const place = siblings(tree, id).indexOf(id);
  siblings(tree, id).splice(place, 1);
  tree.cuts.push({ id, place, nodes: tree.nodes.length });
}

/**
 * The latest cut, unless the node on the board was made after it: Undo takes back the later thing first.
 * @param {GameTree} tree
 */
export function restorable({ cuts, at, problem }) {
  const latest = cuts.at(-1);
  return latest && !problem && at < latest.nodes ? latest : undefined;
}

/** Puts the latest cut back. @param {GameTree} tree */
export function restore(tree) {
  const latest = tree.cuts.pop();
  if (latest) siblings(tree, latest.id).splice(latest.place, 0, latest.id);
}
