// The gallery of games.

import { picture } from "./board.js";
import { showError, html, part } from "./dom.js";
import { mayDrop } from "./files.js";
import { fileName, treeOf } from "./session.js";
import { discard, leftUnsaved } from "./storage.js";
import { lineOf, moveNumbers } from "./tree.js";

/**
 * Lists the games that other tabs, open or closed, have not saved.
 * @param {(session: Session) => void} onResume
 */
export function showUnsaved(onResume) {
  const entry = (/** @type {Session} */ session) => {
    const tree = treeOf(session);
    const moves = moveNumbers(tree, lineOf(tree)).at(-1);
    const when = new Date(session.changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const about = `${session.name ?? (session.games[0].title || fileName(session))}, move ${moves}, ${when}`;
    const [resume, drop] = [html("button", { class: "primary" }, "Resume"), html("button", {}, "Discard")];
    resume.addEventListener("click", () => onResume(session));
    drop.addEventListener("click", async () => {
      if (await mayDrop(session).catch(showError)) discard(session);
      showUnsaved(onResume);
    });
    return html("li", {}, html("span", {}, about), resume, drop);
  };
  const sessions = leftUnsaved();
  part("unsaved-games").hidden = sessions.length === 0;
  part("unsaved-list").replaceChildren(...sessions.map(entry));
}

/**
 * @param {Catalogue} catalogue
 * @param {(rules: string) => void} onChoose
 */
export function buildGallery({ ruleSets, sections }, onChoose) {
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
  part("sections").replaceChildren(
    ...sections.map(({ title, cards }) =>
      html("section", {}, html("h2", {}, title), html("ul", { class: "cards" }, ...cards.map(tile))),
    ),
  );
}
