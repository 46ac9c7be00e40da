// The analysis box: the win-rate graph, its switches and legend, and the buttons that step between mistakes.

import { drawChart, mistakes, describeEvaluation, placeAt } from "./chart.js";
import { button, find, input, part, write } from "./dom.js";
import { lineOf, moveNumbers } from "./tree.js";

/** @import { GameState } from "./state.js" */

const chart = find("chart", SVGSVGElement);

/** How far across the graph the pointer is. @type {number | null} */
let pointer = null;

/**
 * The nearest marked mistake before or after the node on the board.
 * @param {GameState} state
 * @param {1 | -1} direction
 */
export function nearestMistake({ tree, view, destination }, direction) {
  const line = lineOf(tree, destination);
  const beyond = mistakes(tree, line, view.players.length).filter(
    ({ place }) => (place - line.indexOf(destination)) * direction > 0,
  );
  return beyond.at(direction > 0 ? 0 : -1)?.id;
}

/** @param {GameState} state */
export function showAnalysis(state) {
  const { session, tree, view, node, activity } = state;
  const [line, colours] = [lineOf(tree), view.players.map(({ colour }) => colour)];
  part("analysis").hidden = tree.problem !== null;
  input("show-winrate").checked = state.showsWinrate;
  input("show-ownership").checked = session.shows.ownership;
  part("graph").hidden = !state.showsWinrate;
  const pointed = pointer === null ? null : placeAt(line, pointer);
  const words = (/** @type {Evaluation | undefined} */ evaluation) =>
    evaluation ? describeEvaluation(evaluation, colours.length) : "";
  if (pointed !== null) {
    const value = words(tree.nodes[line[pointed]].evaluation) || "not evaluated";
    write("evaluation", `Move ${moveNumbers(tree, line)[pointed]}: ${value}`);
  } else {
    // The last value stays until the first report on a new move, rather than blink.
    const isAwaited = activity !== "idle" && node.parent !== null;
    const latest = node.evaluation ?? (isAwaited ? tree.nodes[node.parent ?? 0].evaluation : undefined);
    write("evaluation", state.isOver ? "" : words(latest));
  }
  const marked = mistakes(tree, line, colours.length);
  const shown = marked.find(({ id }) => id === (pointed === null ? tree.at : line[pointed]));
  part("mistakes").hidden = marked.length === 0;
  write(
    "mistake",
    shown?.text ?? (marked.length === 1 ? "The worst mistake" : `The ${marked.length} worst mistakes`),
  );
  button("earlier-mistake").disabled = nearestMistake(state, -1) === undefined;
  button("later-mistake").disabled = nearestMistake(state, 1) === undefined;
  button("review").hidden = activity !== "reviewing" && state.gaps.every((id) => id === tree.at);
  write("review", activity === "reviewing" ? "Stop" : "Evaluate every move");
  drawChart(chart, tree, line, colours, pointed);
}

/** @param {() => GameState | undefined} currentState */
export function connectAnalysis(currentState) {
  const share = (/** @type {MouseEvent} */ event) => {
    const { left, width } = chart.getBoundingClientRect();
    return (event.clientX - left) / width;
  };
  const point = (/** @type {number | null} */ at) => {
    const state = currentState();
    pointer = at;
    if (state) showAnalysis(state);
  };
  chart.addEventListener("pointermove", (event) => point(share(event)));
  chart.addEventListener("pointerleave", () => point(null));
  chart.addEventListener("click", (event) => {
    const state = currentState();
    if (!state) return;
    const line = lineOf(state.tree);
    state.goTo(line[placeAt(line, share(event))]);
  });
  for (const name of /** @type {const} */ (["winrate", "ownership"])) {
    const box = input(`show-${name}`);
    box.addEventListener("change", () => {
      const state = currentState();
      if (state) state.session.shows[name] = box.checked;
      state?.updateDisplay();
    });
  }
}
