// The box with the graph: its switches, its legend, and the way from one mistake to the next.

import { drawChart, mistakes, outlook, placeAt } from "./chart.js";
import { button, find, input, part, write } from "./dom.js";
import { lineOf, moveNumbers } from "./tree.js";

/** @import { Table } from "./table.js" */

const chart = find("chart", SVGSVGElement);

/** How far across the graph the pointer is. @type {number | null} */
let pointer = null;

/**
 * The nearest marked mistake before or after the node on the board.
 * @param {Table} table
 * @param {1 | -1} direction
 */
export function nearestMistake({ sheet, view, heading }, direction) {
  const line = lineOf(sheet, heading);
  const beyond = mistakes(sheet, line, view.players.length).filter(
    ({ place }) => (place - line.indexOf(heading)) * direction > 0,
  );
  return beyond.at(direction > 0 ? 0 : -1)?.id;
}

/** @param {Table} table */
export function showAnalysis(table) {
  const { session, sheet, view, node, activity } = table;
  const [line, colours] = [lineOf(sheet), view.players.map(({ colour }) => colour)];
  part("analysis").hidden = sheet.problem !== null;
  input("show-winrate").checked = session.shows.winrate;
  input("show-ownership").checked = session.shows.ownership;
  part("graph").hidden = !session.shows.winrate;
  const pointed = pointer === null ? null : placeAt(line, pointer);
  const words = (/** @type {Evaluation | undefined} */ evaluation) =>
    evaluation ? outlook(evaluation, colours.length) : "";
  if (pointed !== null) {
    const value = words(sheet.nodes[line[pointed]].evaluation) || "not evaluated";
    write("outlook", `Move ${moveNumbers(sheet, line)[pointed]}: ${value}`);
  } else {
    // The last value stays until the first report on a new move, rather than blink.
    const isAwaited = activity !== "idle" && node.parent !== null;
    const latest = node.evaluation ?? (isAwaited ? sheet.nodes[node.parent ?? 0].evaluation : undefined);
    write("outlook", table.isOver ? "" : words(latest));
  }
  const marked = mistakes(sheet, line, colours.length);
  const shown = marked.find(({ id }) => id === (pointed === null ? sheet.at : line[pointed]));
  part("mistakes").hidden = marked.length === 0;
  write(
    "mistake",
    shown?.text ?? (marked.length === 1 ? "The worst mistake" : `The ${marked.length} worst mistakes`),
  );
  button("earlier-mistake").disabled = nearestMistake(table, -1) === undefined;
  button("later-mistake").disabled = nearestMistake(table, 1) === undefined;
  button("review").hidden = activity !== "reviewing" && table.gaps.every((id) => id === sheet.at);
  write("review", activity === "reviewing" ? "Stop" : "Evaluate every move");
  drawChart(chart, sheet, line, colours, pointed);
}

/** @param {() => Table | undefined} currentTable */
export function connectAnalysis(currentTable) {
  const share = (/** @type {MouseEvent} */ event) => {
    const { left, width } = chart.getBoundingClientRect();
    return (event.clientX - left) / width;
  };
  const point = (/** @type {number | null} */ at) => {
    const table = currentTable();
    pointer = at;
    if (table) showAnalysis(table);
  };
  chart.addEventListener("pointermove", (event) => point(share(event)));
  chart.addEventListener("pointerleave", () => point(null));
  chart.addEventListener("click", (event) => {
    const table = currentTable();
    if (!table) return;
    const line = lineOf(table.sheet);
    table.goTo(line[placeAt(line, share(event))]);
  });
  for (const name of /** @type {const} */ (["winrate", "ownership"])) {
    const box = input(`show-${name}`);
    box.addEventListener("change", () => {
      const table = currentTable();
      if (table) table.session.shows[name] = box.checked;
      table?.reconsider();
    });
  }
}
