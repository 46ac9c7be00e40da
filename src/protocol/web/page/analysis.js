// The analysis box: the graph, its switches and its legend.

import { drawChart, describeEvaluation, placeAt } from "./chart.js";
import { find, input, part, write } from "./dom.js";
import { evaluationOf } from "./review.js";
import { lineOf, moveNumbers } from "./tree.js";

/** @import { GameState } from "./state.js" */

const chart = find("chart", SVGSVGElement);

/** How far across the graph the pointer is. @type {number | null} */
let pointer = null;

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
    const value = words(evaluationOf(tree.nodes[line[pointed]])) || "not evaluated";
    write("evaluation", `Move ${moveNumbers(tree, line)[pointed]}: ${value}`);
  } else {
    // The last value stays until the first report on a new move, rather than blink.
    const isAwaited = activity !== "idle" && node.parent !== null;
    const latest = evaluationOf(node) ?? (isAwaited ? evaluationOf(tree.nodes[node.parent ?? 0]) : undefined);
    write("evaluation", state.isOver ? "" : words(latest));
  }
  const scale = drawChart(chart, tree, line, colours, pointed);
  write("lead-scale", scale > 0 ? `Lead, to ±${scale}` : "");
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
