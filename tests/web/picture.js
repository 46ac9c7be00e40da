// Draws docs/boards.png from the gallery.

import { fileURLToPath } from "node:url";
import { startBrowser, startServer } from "./harness.js";

const GAMES = [
  "progressive",
  "multi_hexgo",
  "rosette",
  "toroidal",
  "hexgonnect",
  "medusa",
  "dots",
  "Any graph",
];
const STYLE = `
  body { width: 1000px; background: #f5f1e9; }
  .cards { grid-template-columns: repeat(4, 1fr); gap: 0; padding: 10px; }
  .card, .card figure { background: none; box-shadow: none; }
  .card figure { height: 226px; padding: 10px 10px 0; }
  .card div { padding: 8px 0 10px; text-align: center; }
  .card p { display: none; }`;

const [{ address, stop }, browser] = await Promise.all([startServer(), startBrowser()]);
const page = await browser.newPage({ bypassCSP: true });
await page.goto(address);
await page.waitForSelector(".card");
await page.addStyleTag({ content: STYLE });
await page.evaluate((games) => {
  const titles = [...document.querySelectorAll(".card button")];
  const card = (/** @type {string} */ game) =>
    titles
      .find((title) => [title.getAttribute("data-rules"), title.textContent].includes(game))
      ?.closest(".card");
  const list = Object.assign(document.createElement("ul"), { className: "cards" });
  list.append(...games.flatMap((game) => card(game) ?? []));
  document.body.replaceChildren(...document.querySelectorAll(".paints"), list);
}, GAMES);
await page
  .locator(".cards")
  .screenshot({ path: fileURLToPath(new URL("../../docs/boards.png", import.meta.url)) });
await browser.close();
stop();
