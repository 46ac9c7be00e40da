// Timed games. Time passes only when a test says so.

import assert from "node:assert/strict";
import { test } from "node:test";
import { elapse, newTab, open, press, save } from "./fixture.js";
import { begin, choose, click, enter, locate, play, settled, startServer } from "./harness.js";

/** @import { Page } from "playwright-core" */

/** Waits until the clocks show this, Black's first. @param {Page} tab @param {string} expected */
async function clocksShow(tab, expected) {
  const read = () =>
    tab
      .locator(".clock")
      .allInnerTexts()
      .then((all) => all.join(" | ").replace(/\s+/g, " ").trim());
  for (let tries = 0; tries < 300 && (await read()) !== expected; tries++) await tab.waitForTimeout(50);
  assert.equal(await read(), expected);
}

/** Makes moves such as `20 C3`, each after that many seconds. @param {Page} tab @param {string} moves */
async function playAfter(tab, moves) {
  for (const [seconds, move] of moves.split(", ").map((words) => words.split(" "))) {
    await elapse(tab, Number(seconds));
    await play(tab, move);
  }
}

test("each kind of clock runs down by its own rule, is kept in the record, and can lose the game", async (context) => {
  const tab = await newTab(context);
  for (const [clock, shown, written, left] of /** @type {const} */ ([
    ["absolute 2", "0:45 | 1:50", /TM\[120\][^]*BL\[50\][^]*WL\[110\][^]*BL\[45\]/, 110],
    ["fischer 1,5 10", "0:35 | 1:30", /TM\[90\]OT\[10 fischer\][^]*BL\[35\]/, 90],
    ["byoyomi 1 8 3", "0:08 2 periods | 0:50", /OT\[3x8 byo-yomi\][^]*BL\[8\]OB\[2\]/, 74],
    ["canadian 1 30 5", "0:15 3 stones | 0:50", /OT\[5\/30 Canadian\][^]*BL\[15\]OB\[3\]/, 80],
  ])) {
    await begin(tab, "go", { opponent: "friend", size: "5", clock });
    await settled(tab);
    await playAfter(tab, "70 C3, 10 B2, 5 D4");
    await clocksShow(tab, shown);
    const record = await save(tab);
    assert.match(record.replaceAll("\n", ""), written);
    // An opened game waits for its players.
    await open(record, tab);
    await elapse(tab, 1000);
    await press("pause", tab);
    await clocksShow(tab, shown);
    await elapse(tab, left - 0.5);
    await tab.waitForSelector(".clock.short");
    assert.equal(await tab.innerText("#status"), "White to move");
    await elapse(tab, 0.5);
    await tab.getByText("Black wins on time").waitFor();
  }
  await settled(tab);
  const record = await save(tab);
  assert.match(record, /RE\[B\+T\]/);
  await open(record, tab);
  assert.equal(await tab.innerText("#advice"), "White ran out of time.");
  await clocksShow(tab, "0:15 3 stones | 0:00");
  await press("remove", tab);
  assert.doesNotMatch(await save(tab), /RE\[/);
});

test("a clock is kept through a reload, a pause, a look back and a swap", async (context) => {
  const tab = await newTab(context);
  await begin(tab, "gonnect", { opponent: "friend", size: "5", clock: "absolute 1" });
  await settled(tab);
  await playAfter(tab, "5 C3");
  await elapse(tab, 20);
  await tab.reload();
  await settled(tab);
  await clocksShow(tab, "0:55 | 0:40");
  for (const [stop, resume] of [
    ["pause", "pause"],
    ["back", "forward"],
  ]) {
    await press(stop, tab);
    await elapse(tab, 100);
    await press(resume, tab);
    await clocksShow(tab, "0:55 | 0:40");
  }
  await playAfter(tab, "1 swap, 2 B2");
  await clocksShow(tab, "0:39 | 0:53");
  await press("resign", tab);
  await tab.reload();
  await settled(tab);
  await click(tab, "#again");
  await tab.waitForSelector("#setup[open]");
  assert.deepEqual(
    [await tab.inputValue("#clock-kind"), await tab.inputValue("#clock-main")],
    ["absolute", "1"],
  );
  await enter(tab, "#clock-main", "0");
  await tab.getByText("leave time to play").waitFor();
  await tab.selectOption("#clock-kind", "fischer");
  await click(tab, "#cancel");
  await choose(tab, "multi_hexgo");
  assert(await tab.isDisabled("#clock-kind"));
});

test("the engine plays to its clock, and can lose on time too", async (context) => {
  // Its search would outlast the test, so only the clock can end it.
  const server = await startServer("--visits", "1000000000", "--memory", "64", "--level", "10");
  context.after(server.stop);
  const tab = await newTab(context, {}, server.address);
  await begin(tab, "chinese", { clock: "byoyomi 0 0.4 1" });
  await settled(tab);
  await play(tab, "E5");
  assert.equal(await tab.innerText("#progress"), "Move 2");
  await begin(tab, "chinese", { clock: "byoyomi 0 3600 1" });
  await settled(tab);
  await tab.mouse.click(...(await locate(tab, "E5")));
  await tab.waitForSelector("#players li:last-child .clock.running");
  await elapse(tab, 3600);
  await tab.getByText("Black wins on time").waitFor();
});
