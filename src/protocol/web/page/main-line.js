// Which line of a tree is the main one. A game that was played to its end stays it, and until then it is the latest.

import { ROOT, pathTo, siblings } from "./tree.js";

/** @param {TreeNode} node */
const isEnd = ({ resigned, dead, seen }) => Boolean(resigned || dead || seen?.over);

/**
 * Whether the line of first children from this node reaches the end of a game.
 * @param {GameTree} tree
 */
function isFinished({ nodes, recorded, facts }, from = ROOT) {
  const line = [];
  for (let id = from; id !== undefined; id = nodes[id].children[0]) line.push(id);
  if (line.some((id) => isEnd(nodes[id]))) return true;
  // A record with a result is whole, even if it leaves out the last passes.
  const last = line.findLast((id) => id < recorded);
  const hasResult = facts.some(([label]) => label === "Recorded result");
  return hasResult && !nodes.some(({ parent }, id) => id < recorded && parent === last);
}

/** Whether the game is still to be decided. @param {GameTree} tree */
export const isUnderWay = (tree) => tree.isEndTakenBack || !isFinished(tree);

/**
 * Adds a child. It becomes the first, unless the first came from the record or leads to the end of a game.
 * @param {GameTree} tree
 * @param {number} parent
 * @param {Partial<TreeNode>} content
 */
export function branch(tree, parent, content) {
  const id = tree.nodes.push({ parent, children: [], steps: [], ...content }) - 1;
  const { children } = tree.nodes[parent];
  const [first] = children;
  if (first === undefined || first < tree.recorded || isFinished(tree, first)) children.push(id);
  else children.unshift(id);
  return id;
}

/**
 * The nodes on the way to this one that are not their parent's first child.
 * @param {GameTree} tree
 * @param {number} id
 */
const forksTo = (tree, id) => pathTo(tree, id).filter((node) => siblings(tree, node)[0] !== node);

/** @param {GameTree} tree @param {number} id */
export const isOnMainLine = (tree, id) => forksTo(tree, id).length === 0;

/** @param {GameTree} tree @param {number} id */
export function makeMainLine(tree, id) {
  for (const node of forksTo(tree, id)) {
    const all = siblings(tree, node);
    all.unshift(...all.splice(all.indexOf(node), 1));
  }
}

/**
 * Notes that play has reached the node on the board. If that decides the game, its line becomes the main one.
 * @param {GameTree} tree
 */
export function notePlay(tree) {
  if (!isEnd(tree.nodes[tree.at]) || tree.problem) return;
  if (isUnderWay(tree)) makeMainLine(tree, tree.at);
  tree.isEndTakenBack = false;
}

/**
 * Notes that Undo has left a node, or that something else has come to it. Only the players' own game can be reopened.
 * @param {GameTree} tree
 * @param {number} id
 * @param {boolean} isUndone
 */
export function noteEnd(tree, id, isUndone) {
  if (tree.isOwn && isEnd(tree.nodes[id]) && isOnMainLine(tree, id)) tree.isEndTakenBack = isUndone;
}
