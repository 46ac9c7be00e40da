// Where Undo and Redo go. They stop only at actions that a person chose.

import { following, pathTo } from "./tree.js";

/** @import { ShownGame } from "./shown-game.js" */

/** The node before the latest such action. @param {ShownGame} game @param {number} from */
export function undone(game, from) {
  const path = pathTo(game.tree, from);
  const last = path.findLastIndex((id) => id === game.top || !game.isAutomatic(id));
  return path[last] === game.top ? game.top : path[last - 1];
}

/** The node after the next such action, and after all that followed by itself. @param {ShownGame} game @param {number} from */
export function redone(game, from) {
  let id = following(game.tree, from) ?? from;
  for (let next; (next = following(game.tree, id)) !== undefined && game.isAutomatic(next);) id = next;
  return id;
}
