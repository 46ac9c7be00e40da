// Which line of a tree is the main one. A line stays it once it is played to its end, promoted or reviewed, and until then
// it is the latest.

import { ROOT, append, holds, mainLine, pathTo, siblings } from "./tree.js";

/** @param {TreeNode} node */
const isEnd = ({ resigned, dead, seen }) => Boolean(resigned || dead || seen?.over);

/** Whether the user has chosen the line through a node, or had it reviewed. @param {TreeNode} node */
const isChosen = ({ isPromoted, figures }) => Boolean(isPromoted || figures);

/** @param {GameTree} tree */
const recordedResult = ({ facts }) => facts.find(([label]) => label === "Recorded result")?.[1];

/**
 * Whether the line of first children from this node reaches the end of a game.
 * @param {GameTree} tree
 */
function isFinished(tree, from = ROOT) {
  const [{ nodes, recorded }, line] = [tree, mainLine(tree, from)];
  if (line.some((id) => isEnd(nodes[id]))) return true;
  // A record with a result is whole, even if it leaves out the last passes.
  const last = line.findLast((id) => id < recorded);
  const hasResult = recordedResult(tree) !== undefined;
  return hasResult && !nodes.some(({ parent }, id) => id < recorded && parent === last);
}

/** Whether the game is still to be decided. @param {GameTree} tree */
export const isUnderWay = (tree) => tree.isEndTakenBack || !isFinished(tree);

/**
 * Adds a child. It becomes the first, unless the first came from the record, was chosen or leads to the end of a game.
 * @param {GameTree} tree
 * @param {number} parent
 * @param {Partial<TreeNode>} content
 */
export function branch(tree, parent, content) {
  const { children } = tree.nodes[parent];
  const id = append(tree, parent, content);
  const [first] = children;
  if (first >= tree.recorded && !isChosen(tree.nodes[first]) && !isFinished(tree, first))
    children.unshift(...children.splice(-1));
  return id;
}

/**
 * Adds a variation, as far as it does not make the main line longer, and makes it the way forward.
 * @param {GameTree} tree
 * @param {number} from
 * @param {Move[]} moves
 * @returns {number | undefined} Its first node.
 */
export function addVariation(tree, from, moves) {
  const [line, end] = [[from], mainLine(tree).at(-1)];
  for (const move of moves) {
    const at = line[line.length - 1];
    if (at === end) break;
    const node = tree.nodes[at];
    node.next =
      node.children.find((id) => holds(tree.nodes[id], move)) ?? append(tree, at, { steps: [move] });
    line.push(node.next);
  }
  return line[1];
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
function makeMainLine(tree, id) {
  for (const node of forksTo(tree, id)) {
    const all = siblings(tree, node);
    all.unshift(...all.splice(all.indexOf(node), 1));
  }
}

/**
 * Makes the line through a node the main one, for good.
 * @param {GameTree} tree
 * @param {number} id
 * @returns {string | undefined} What that means for the game's result, if it has one.
 */
export function promote(tree, id) {
  const [[fork], hadEnd, result] = [forksTo(tree, id), isFinished(tree), recordedResult(tree)];
  makeMainLine(tree, id);
  for (const node of mainLine(tree, fork)) tree.nodes[node].isPromoted = true;
  if (mainLine(tree).some((node) => isEnd(tree.nodes[node])))
    return `Save now gives the game this line's result${result ? `, in place of ${result}` : ""}.`;
  if (result) return `The record keeps its result, ${result}, unless this line is played to an end.`;
  if (hadEnd) return "This line is unfinished, so Save now gives the game no result.";
}

/**
 * Notes that play has reached the node on the board. If that decides the game, its line becomes the main one.
 * @param {GameTree} tree
 */
export function notePlay(tree) {
  if (!isEnd(tree.nodes[tree.at]) || tree.problem) return;
  const leavesChoice = forksTo(tree, tree.at).some((id) => isChosen(tree.nodes[siblings(tree, id)[0]]));
  if (isUnderWay(tree) && (tree.isOwn || !leavesChoice)) makeMainLine(tree, tree.at);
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
