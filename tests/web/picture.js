// Draws docs/boards.png from the gallery, and docs/board.png from a game of self-play. Needs pngquant.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { begin, click, settled, startBrowser, startServer } from "./harness.js";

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
  .cards { grid-template-columns: repeat(4, 1fr); gap: 0; padding: 10px; pointer-events: none; }
  .card, .card figure { background: none; box-shadow: none; }
  .card figure { height: 226px; padding: 10px 10px 0; }
  .card div { padding: 8px 0 10px; text-align: center; }
  .card p { display: none; }`;

/** @param {string} name @param {Buffer} input */
const write = (name, input) =>
  writeFileSync(
    new URL(`../../docs/${name}`, import.meta.url),
    execFileSync("pngquant", ["--nofs", "--speed=1", "128", "-"], { input }),
  );

const [{ address, stop }, browser] = await Promise.all([
  startServer("--visits", "200", "--level", "10"),
  startBrowser(),
]);
const page = await browser.newPage({ bypassCSP: true, viewport: { width: 1090, height: 716 } });
await page.goto(address);
await begin(page, "chinese", { opponent: "watch", size: "19" });
await page.waitForSelector("#moves li:nth-child(70)", { timeout: 0 });
// Only a person's turn has hints.
await page.selectOption("[data-colour=black]", "0");
for (const selector of ["#show-winrate", "#show-ownership", "#hint"])
  await settled(page).then(() => click(page, selector));
await settled(page);
write("board.png", await page.screenshot({ animations: "disabled" }));

await click(page, "#new");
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
write("boards.png", await page.locator(".cards").screenshot());
await browser.close();
stop();
