// The gallery, and the dialog that starts a game.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, address, newTab, open, page, press, save, text } from "./fixture.js";
import { ask, begin, choose, click, confirm, enter, play, rulesBecome } from "./harness.js";
import { settled, startServer, tree } from "./harness.js";

/** @import { Page } from "playwright-core" */

/** @param {string} start */
const refusalBecomes = (start) =>
  page.waitForFunction(
    (start) => document.getElementById("setup-error")?.textContent?.startsWith(start),
    start,
  );

/** The opponent, the strength, the handicap and the komi that Play again offers. @param {Page} tab */
async function offeredAgain(tab) {
  await click(tab, "#again");
  await tab.waitForSelector("#setup[open]");
  const fields = ["[name=opponent]:checked", "#level", "#handicap", "[data-key=komi]"];
  return Promise.all(fields.map((field) => tab.inputValue(field)));
}

test("a beginner is offered a small board and a gentle opponent, and then what was last played", async (context) => {
  const server = await startServer("--visits", "16");
  context.after(server.stop);
  const tab = await newTab(context, {}, server.address);
  await choose(tab, "japanese");
  assert.deepEqual(await tab.locator("#sizes label").allInnerTexts(), ["9 × 9", "13 × 13", "19 × 19"]);
  assert.deepEqual([await tab.inputValue("[name=size]:checked"), await tab.inputValue("#level")], ["9", "1"]);
  const { ranks } = await ask(address, "start", { rules: "go" });
  const offered = await tab.$$eval("#level option", (all) =>
    all.map((option) => option.getAttribute("value")),
  );
  assert.deepEqual(offered.slice(-ranks.length), ranks);
  await click(tab, "[name=size][value='13']");
  await tab.selectOption("#level", "12k");
  await confirm(tab);
  await settled(tab);
  assert.equal((await tree(tab)).start.rules, "japanese board=square:13");
  await tab.reload();
  await settled(tab);
  await choose(tab, "chinese");
  assert.deepEqual([await tab.inputValue("#board-size"), await tab.inputValue("#level")], ["13", "12k"]);
  await click(tab, "#cancel");
  await choose(tab, "tibetan");
  assert(!(await tab.isVisible("#sizes")));
});

test("the win rate is off during a live game, unless it is asked for in that game", async (context) => {
  const tab = await newTab(context);
  for (const asks of [true, false]) {
    await begin(tab, "go", { opponent: "friend", size: "5" });
    await settled(tab);
    await play(tab, "C3");
    assert(!(await tab.isVisible("#graph")) && !(await tree(tab)).nodes[1].evaluation);
    await press(asks ? "show-winrate" : "resign", tab);
    assert(await tab.isVisible("#graph"));
  }
});

test("Play again offers the same opponent and komi, after a reload and on an opened game", async (context) => {
  const tab = await newTab(context);
  await choose(tab, "japanese");
  await tab.selectOption("#level", "2");
  await tab.selectOption("#handicap", "2");
  await rulesBecome(tab, "japanese board=square:9 komi=0.5");
  await enter(tab, "[data-key=komi]", "6.5");
  await confirm(tab);
  await settled(tab);
  await press("resign", tab);
  const record = await save(tab);
  await tab.reload();
  await settled(tab);
  assert.deepEqual(await offeredAgain(tab), ["engine", "2", "2", "6.5"]);
  await tab.selectOption("#handicap", "3");
  await confirm(tab);
  assert.equal((await tree(tab)).start.rules, "japanese board=square:9");
  await open(record.replace("KSEAT[W:2]", "KSEAT[W:14k]"), tab);
  assert.deepEqual(await offeredAgain(tab), ["engine", "14k", "2", "6.5"]);
  await click(tab, "#cancel");
  await open("(;SZ[9]RU[Japanese]KM[6.5]RE[B+R];B[cc])", tab);
  assert.deepEqual(await offeredAgain(tab), ["friend", "14k", "0", "6.5"]);
});

test("a field takes a number as people write it, and its faults are told in plain words", async () => {
  await choose(page, "go");
  await enter(page, "#board-size", "7 × 5");
  await enter(page, "[data-key=komi]", "6,5");
  await rulesBecome(page, "go board=square:7x5 komi=6.5");
  for (const [field, wrong, refusal, right] of [
    ["[data-key=komi]", " ", "Komi must be a number", "0"],
    ["[data-key=komi]", 'six "', "Komi must be a number", "0"],
    ["#board-size", "big", "This board needs a size such as 19", "5"],
  ]) {
    await enter(page, field, wrong);
    await refusalBecomes(refusal);
    assert.doesNotMatch(await text("setup-error"), /[=`:]/);
    await enter(page, field, right);
    await page.waitForSelector("#begin[aria-disabled=false]");
  }
  await click(page, "#cancel");
  await choose(page, "tibetan");
  await enter(page, "#board-size", "9");
  await page.waitForSelector("#begin[aria-disabled=true]");
  assert.doesNotMatch(await text("setup-error"), /[=`]/);
  await click(page, "#cancel");
});

test("a graph file that is refused changes nothing, and the game can still be started", async () => {
  for (const [preset, graph, cause] of [
    ["hexgo", "a b c\n", "Line 1"],
    ["gonnect", "a b\n", "Only square and hex boards"],
  ]) {
    await choose(page, preset);
    await click(page, "[value=friend]");
    await page.setInputFiles("#graph-file", {
      name: "x.txt",
      mimeType: "text/plain",
      buffer: Buffer.from(graph),
    });
    await refusalBecomes(`x.txt was not used. ${cause}`);
    assert.equal(await page.getAttribute("#begin", "aria-disabled"), "false");
    await confirm(page);
    await settled(page);
    assert.equal((await tree(page)).start.rules, preset);
  }
});

test("the dialog shows the whole of the rules, and keeps them beside the options", async (context) => {
  const tab = await newTab(context, { viewport: { width: 1280, height: 720 } });
  const hidden = () => tab.$eval(".about", (rules) => rules.scrollHeight - rules.clientHeight);
  for (const preset of ["japanese", "tibetan", "medusa"]) {
    await choose(tab, preset);
    assert.equal(await hidden(), 0, preset);
    if (preset !== "medusa") await click(tab, "#cancel");
  }
  await tab.setViewportSize(PHONE.viewport);
  assert.equal(await hidden(), 0);
  await click(tab, "#setup summary");
  for (const viewport of [PHONE.viewport, { width: 1280, height: 720 }]) {
    await tab.setViewportSize(viewport);
    const boxes = await tab.evaluate(() => {
      document.querySelector("#options > :last-child")?.scrollIntoView();
      const parts = [".about", "#options > :last-child select", "#begin"];
      return parts.map((part) => document.querySelector(part)?.getBoundingClientRect().toJSON());
    });
    assert(
      boxes.every(({ top, bottom }) => top >= 0 && bottom <= viewport.height),
      JSON.stringify(boxes),
    );
  }
});

test("a request that fails is made again, for the gallery and for a reloaded game", async (context) => {
  const tab = await newTab(context);
  await begin(tab, "go", { opponent: "friend" });
  await settled(tab);
  const failing = new Set(["defaults", "start", "catalogue"]);
  await tab.route("**/api/*", (route) =>
    failing.delete(route.request().url().replace(/.*\//, "")) ? route.abort() : route.continue(),
  );
  await tab.reload();
  await settled(tab);
  await choose(tab, "hexgo");
  assert.equal(failing.size, 0);
});

test("the handicap, the komi and the colour stay as they were chosen, and for that game only", async () => {
  await choose(page, "chinese");
  await click(page, "[value=engine]");
  await click(page, "[name=colour][value=white]");
  await click(page, "[name=size][value='19']");
  await page.selectOption("#handicap", "9");
  await rulesBecome(page, "chinese komi=0.5");
  await enter(page, "#board-size", "7");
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
  await rulesBecome(page, "chinese board=square:7");
  await enter(page, "[data-key=komi]", "3");
  for (const stones of ["2", "0"]) {
    await Promise.all([page.waitForResponse(/api\/start/), page.selectOption("#handicap", stones)]);
    await rulesBecome(page, "chinese board=square:7 komi=3");
  }
  await click(page, "#cancel");
  await choose(page, "dagger");
  assert(await page.isChecked("[name=colour][value=black]"));
  await click(page, "#cancel");
});
