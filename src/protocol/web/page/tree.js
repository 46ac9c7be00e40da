// The tree of one game. Nodes are only ever appended and relinked, so nothing is lost and a number names a node for good.

export const ROOT = 0;

/**
 * The nodes from the root to this one.
 * @param {Sheet} sheet
 * @param {number} id
 */
export function pathTo({ nodes }, id) {
  const path = [];
  for (let at = /** @type {number | null} */ (id); at !== null; at = nodes[at].parent) path.push(at);
  return path.reverse();
}

/** @param {Sheet} sheet @param {number[]} ids */
export const stepsOf = ({ nodes }, ids) => ids.flatMap((id) => nodes[id].steps);

/** @param {Sheet} sheet @param {number} id @returns {Game} */
export const gameAt = (sheet, id) => ({ ...sheet.start, steps: stepsOf(sheet, pathTo(sheet, id)) });

/**
 * The child that was last on the board, or else the first. A problem does not give its solution away.
 * @param {Sheet} sheet
 * @param {number} id
 * @returns {number | undefined}
 */
export function following({ nodes, problem }, id) {
  const { next, children } = nodes[id];
  return children.find((child) => child === next) ?? (problem ? undefined : children[0]);
}

/**
 * The whole line through a node.
 * @param {Sheet} sheet
 */
export function lineOf(sheet, id = sheet.at) {
  const line = pathTo(sheet, id);
  for (let at = following(sheet, id); at !== undefined; at = following(sheet, at)) line.push(at);
  return line;
}

/** @param {TreeNode} node */
export const moveOf = (node) => /** @type {Move | undefined} */ (node.steps.findLast((step) => step.action));

/**
 * How many moves have been made after each node of a line.
 * @param {Sheet} sheet
 * @param {number[]} line
 */
export function moveNumbers({ nodes }, line) {
  let moves = 0;
  return line.map((id) => (moves += nodes[id].steps.filter((step) => step.action).length));
}

/** @param {Sheet} sheet @param {number} id */
export function visit(sheet, id) {
  sheet.at = id;
  for (const child of pathTo(sheet, id)) {
    const { parent } = sheet.nodes[child];
    if (parent !== null) sheet.nodes[parent].next = child;
  }
}

/**
 * Adds a child. It takes the place of a line that was played here before, but never of a record's own.
 * @param {Sheet} sheet
 * @param {number} parent
 * @param {Partial<TreeNode>} content
 */
export function branch(sheet, parent, content) {
  const id = sheet.nodes.push({ parent, children: [], steps: [], ...content }) - 1;
  const { children } = sheet.nodes[parent];
  if (children[0] < sheet.recorded) children.push(id);
  else children.unshift(id);
  return id;
}

/**
 * The nodes on the way to this one that are not their parent's first child.
 * @param {Sheet} sheet
 * @param {number} id
 */
const turnings = (sheet, id) => pathTo(sheet, id).filter((node) => siblings(sheet, node)[0] !== node);

/** A node and its alternatives. @param {Sheet} sheet @param {number} id */
export function siblings({ nodes }, id) {
  const { parent } = nodes[id];
  return parent === null ? [id] : nodes[parent].children;
}

/** @param {Sheet} sheet @param {number} id */
export const isOnMainLine = (sheet, id) => turnings(sheet, id).length === 0;

/** @param {Sheet} sheet @param {number} id */
export function makeMainLine(sheet, id) {
  for (const node of turnings(sheet, id)) {
    const all = siblings(sheet, node);
    all.unshift(...all.splice(all.indexOf(node), 1));
  }
}

/** Takes a node and all after it out of the tree. @param {Sheet} sheet @param {number} id */
export function cut(sheet, id) {
  const place = siblings(sheet, id).indexOf(id);
  siblings(sheet, id).splice(place, 1);
  sheet.cuts.push({ id, place, nodes: sheet.nodes.length });
}

/**
 * The latest cut, unless the node on the board was made after it: Undo takes back the later thing first.
 * @param {Sheet} sheet
 */
export function restorable({ cuts, at }) {
  const latest = cuts.at(-1);
  return latest && at < latest.nodes ? latest : undefined;
}

/** Puts the latest cut back. @param {Sheet} sheet */
export function restore(sheet) {
  const latest = sheet.cuts.pop();
  if (latest) siblings(sheet, latest.id).splice(latest.place, 0, latest.id);
}
