// The gallery of games.

import { picture } from "./board.js";
import { html, part } from "./dom.js";

/**
 * @param {Catalogue} catalogue
 * @param {(rules: string) => void} onChoose
 */
export function buildGallery({ ruleSets, shelves }, onChoose) {
  const chooser = (/** @type {Card} */ card) => {
    const button = html("button", { "data-rules": card.rules, title: card.summary[0] }, card.title);
    button.addEventListener("click", () => onChoose(card.rules));
    return button;
  };
  const figure = (/** @type {Card | undefined} */ card) =>
    html("figure", {}, card?.picture ? picture(card.picture.drawing, card.picture.position) : "");
  const tile = (/** @type {Card} */ card) => {
    const lines = card.summary.map((line) => html("p", {}, line));
    const title = chooser(card);
    title.removeAttribute("title");
    return html("li", { class: "card" }, figure(card), html("div", {}, html("h3", {}, title), ...lines));
  };
  part("hero-picture").replaceChildren(figure(ruleSets.find((card) => card.picture)));
  part("rule-sets").replaceChildren(...ruleSets.map(chooser));
  part("shelves").replaceChildren(
    ...shelves.map(({ title, cards }) =>
      html("section", {}, html("h2", {}, title), html("ul", { class: "cards" }, ...cards.map(tile))),
    ),
  );
}
