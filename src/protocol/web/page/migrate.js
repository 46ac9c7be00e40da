// Reading the session of a tab that an earlier release stored.

import { call } from "./api.js";
import { loadTree, read } from "./files.js";
import { branch } from "./main-line.js";
import { newTree } from "./session.js";
import { fromVersion2, load } from "./storage.js";
import { lineOf, visit } from "./tree.js";

const NAME_PROPERTIES = { black: "PB", white: "PW", red: "KPR" };

/**
 * The line of play is saved as a record and opened again, so that it becomes a file's game like any other.
 * @param {SessionVersion1} stored
 */
async function fromVersion1({ game, at, notes, judged, resigned, levels, paused, evaluations, shows }) {
  const draft = newTree({ ...game, steps: [] }, {});
  const end = game.steps.reduce((parent, step) => branch(draft, parent, { steps: [step] }), draft.at);
  draft.nodes.forEach((node, steps) => (node.comment = notes.comments[steps]));
  if (resigned) branch(draft, end, { resigned });
  else draft.nodes[end].dead = judged?.dead;
  const names = Object.entries(notes.names).map(([colour, name]) => [
    NAME_PROPERTIES[/** @type {Colour} */ (colour)],
    name,
  ]);
  const info = Object.fromEntries([...names, ...notes.facts]);
  const session = await read(new Blob([await call("write", [{ text: null, tree: draft, info }])]), null);
  const tree = Object.assign(await loadTree(session.games[0]), { levels, paused, problem: null });
  const line = lineOf(tree);
  line.forEach((id, steps) => (tree.nodes[id].evaluation = evaluations[steps]));
  visit(tree, line[at < end ? at : line.length - 1]);
  return { ...session, shows, changed: end > 0 ? Date.now() : 0 };
}

export async function migrated() {
  const [first, second] = [1, 2].map((version) => load(sessionStorage, `kalpa.session.${version}`));
  return second ? fromVersion2(second) : first ? fromVersion1(first) : null;
}
