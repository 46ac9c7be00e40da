// What the page says of the rules and of the game, and the dialog that starts one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, open, page, press, text, withFriend } from "./fixture.js";
import { click, confirm, doubleClick, fill, play, session, settled, stones } from "./harness.js";

/** @param {string} preset */
async function choose(preset) {
  if (await page.isVisible("#new")) await click(page, "#new");
  await click(page, `[data-rules=${preset}]`);
  await page.waitForSelector("#setup[open]");
}

/** Waits until the dialog's rules string is this. @param {string} rules */
const rulesBecome = (rules) =>
  page.waitForFunction(
    (rules) => /** @type {HTMLInputElement} */ (document.getElementById("rules-text")).value === rules,
    rules,
  );

/** @param {string} selector @param {string} value */
const enter = (selector, value) => fill(page, selector, value).then(() => page.keyboard.press("Tab"));

test("the text describes the rules in force, and each option's values", async () => {
  await withFriend("gonnect pie=false pass=true goal=none ko=simple board=torus:7");
  assert.equal(await text("title"), "Gonnect, modified");
  assert.match(await text("summary"), /torus[^]*You may pass[^]*simple ko[^]*2 passes[^]*most points win/);
  assert.doesNotMatch(await text("summary"), /swap|opposite|Nobody may pass/);
  await choose("japanese");
  const meanings = await page.locator("[data-of=ko]").allTextContents();
  assert(meanings.length === 7 && meanings.every((meaning) => meaning.endsWith(".")));
  assert.match((await page.textContent("[data-of=ko][aria-current=true]")) ?? "", /^simple No play may/);
  await click(page, "#cancel");
});

test("the page says why a turn or a game ended", async () => {
  await open("(;RU[progressive_atari]SZ[7];B[aa];W[ba])");
  assert.equal(await text("advice"), "B7 put the marked stones in atari, which ends white's turn.");
  assert.equal(await drawn(".concerned"), 1);
  for (const [record, reason] of [
    ["RU[atari];B[aa];W[ba];B[ee];W[ab]", "White made the first capture."],
    ["RU[nogo board=line:2];B[aa]", "White has no legal move."],
    [
      "RU[go ko=none cycle=draw]SZ[2];B[ab];W[ba];B[bb];W[aa];B[ab];W[bb];B[ab]",
      "Play has come back to the position after move 1 (black A1).",
    ],
  ]) {
    await open(`(;${record})`);
    assert.equal(await text("advice"), reason);
  }
});

test("a rosette cannot be marked dead, and a drawn count has no favourite", async () => {
  await withFriend("rosette board=honeycomb:2");
  assert.equal(await drawn(".label"), 24);
  await play(page, "D5 B6 E5 G6 F4 G2 E3 C2 D3 F6 C4 pass pass");
  const verdict = await text("status");
  await play(page, "D5");
  assert.match(await text("toast"), /can never be captured/);
  assert.equal(await text("status"), verdict);
  await withFriend("go board=square:3 komi=9");
  await play(page, "B2 pass pass");
  assert.deepEqual([await text("status"), await text("evaluation")], ["A draw", ""]);
  assert.equal((await session(page)).games[0].tree?.nodes[3].evaluation?.winrate, 0.5);
});

test("a double click passes once, and in Medusa one Undo takes the turn back", async () => {
  await withFriend("go board=square:5");
  await doubleClick(page, "#pass");
  await settled(page);
  assert.equal(await text("progress"), "Move 1");
  await withFriend("medusa board=medusa:4");
  await play(page, "C3");
  assert.match(await text("moves"), /C3\s+2\s+end of turn$/);
  await press("undo");
  assert.equal(await stones(page), "");
  await press("redo");
  assert.deepEqual([await stones(page), await text("status")], ["black C3", "White to move"]);
});

test("Start does nothing after a graph file was refused", async () => {
  await choose("go");
  await page.setInputFiles("#graph-file", {
    name: "x.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("a b c\n"),
  });
  await page.getByText("line 1").waitFor();
  await click(page, "#begin");
  await enter("#board-size", "5");
  await rulesBecome("go board=square:5");
  assert(await page.isVisible("#setup"));
  await click(page, "#cancel");
});

test("the handicap, the komi and the colour stay as they were chosen, and for that game only", async () => {
  await choose("chinese");
  await click(page, "[value=engine]");
  await click(page, "[name=colour][value=white]");
  await page.selectOption("#handicap", "9");
  await rulesBecome("chinese komi=0.5");
  await enter("#board-size", "7");
  await page.getByText("room for only 4 handicap stones").waitFor();
  await confirm(page);
  await settled(page);
  assert.match(await text("players"), /komi 0\.5 · 4 for the handicap/);
  await press("resign");
  await click(page, "#again");
  await page.waitForSelector("#setup[open]");
  assert.deepEqual(
    [await page.inputValue("#handicap"), await page.isChecked("[name=colour][value=white]")],
    ["4", true],
  );
  await page.selectOption("#handicap", "0");
  await rulesBecome("chinese board=square:7");
  await enter("[data-key=komi]", "3");
  for (const stones of ["2", "0"]) {
    await Promise.all([page.waitForResponse(/api\/start/), page.selectOption("#handicap", stones)]);
    await rulesBecome("chinese board=square:7 komi=3");
  }
  await click(page, "#cancel");
  await choose("dagger");
  assert(await page.isChecked("[name=colour][value=black]"));
  await click(page, "#cancel");
});
