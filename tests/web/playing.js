// Playing on the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { address, browser, drawn, faults, open, page, save, text, withFriend } from "./fixture.js";
import { ask, begin, click, confirm, fill, locate, newProfile, play, settled } from "./harness.js";
import { resign, startServer, stones, stored, tap } from "./harness.js";

/** @import { Page } from "playwright-core" */

test("in every game of the gallery, a click plays a move and the engine replies", async () => {
  const { ruleSets, sections } = await ask(address, "catalogue");
  const cards = [...ruleSets, ...sections.flatMap((section) => section.cards)];
  assert(cards.length >= 38);
  for (const { rules } of cards) {
    const { view } = await ask(address, "start", { rules });
    await begin(page, rules, { colour: view.toMove });
    await settled(page);
    const { offers } = await ask(address, "view", { game: (await stored(page)).game });
    const points = offers.flatMap((offer) => offer.action ?? []);
    const point = points[Math.floor(points.length / 3)];
    await play(page, point);
    const { game, at } = await stored(page);
    if (at === 1) {
      const rest = await ask(address, "view", { game, dagger: false, selected: null });
      await play(page, rest.pass ? "pass" : rest.offers.flatMap((offer) => offer.action ?? [])[0]);
    }
    const { steps } = (await stored(page)).game;
    assert.deepEqual(steps[0], { colour: view.toMove, action: point }, rules);
    const reply = steps.find(({ colour }) => colour !== view.toMove);
    assert(reply?.action, rules);
    const shown = `${await stones(page)},`;
    assert(shown.includes(`${view.toMove} ${point},`), rules);
    assert(
      ["pass", "swap"].includes(reply.action) || shown.includes(`${reply.colour} ${reply.action},`),
      rules,
    );
    assert.equal(await text("status"), "Your move", rules);
  }
});

test("a whole game ends in a count whose dead stones can be changed", async () => {
  await withFriend("chinese board=square:7 komi=0.5");
  await play(page, "D1 E1 D2 E2 D3 E3 D4 E4 D5 E5 D6 E6 D7 E7 B4 A1 B6 pass pass");
  assert.equal(await text("status"), "Black wins by 6.5");
  assert.equal(await page.getAttribute("#board .stone.faint", "data-point"), "A1");
  assert.deepEqual([await drawn(".territory.black"), await drawn(".territory.white")], [19, 14]);
  await play(page, "A1");
  assert.equal(await text("status"), "White wins by 13.5");
  await page.reload();
  await settled(page);
  assert.equal(await text("status"), "White wins by 13.5");
  assert.match(await save(), /RE\[W\+13\.5\]/);
});

test("a whole game can be played against the engine", async () => {
  await begin(page, "chinese", { size: "4" });
  await settled(page);
  await play(page, "B2");
  for (let turns = 0; turns < 40 && (await page.isVisible("#pass")); turns++) await play(page, "pass");
  assert.match(await text("status"), /^(Black|White) wins by \d+\.5$/);
});

test("a seki is shown at the count", async () => {
  await open(
    "(;SZ[5]KM[0]RU[Japanese]AB[ba][bb][ab][ac][bc][ad][bd][ae][be]AW[da][db][eb][dc][ec][dd][ed][de][ee]AB[cb][cc]AW[cd][ce];B[];W[])",
  );
  assert.equal(await drawn(".seki"), 22);
  assert.match(await text("advice"), /seki/);
});

test("a saved game opens as it was, jumps and all", async () => {
  await withFriend("medusa board=medusa:4");
  await play(page, "C3 E5 D3 C3");
  assert.equal(await drawn(".target"), 1);
  await play(page, "E3");
  assert.equal(await stones(page), "black D3, black E3, white E5");
  const [before, record] = [await stored(page), await save()];
  await open("(;SZ[9])");
  assert.equal(await stones(page), "");
  await open(record);
  const moves = (/** @type {{game: GameLine}} */ { game }) =>
    game.steps.map(({ colour, action }) => [colour, action]);
  assert.deepEqual(moves(await stored(page)), moves(before));
  assert.equal(await stones(page), "black D3, black E3, white E5");
  assert.equal(await save(), record);
});

test("a record's text stays text, and a damaged record changes nothing", async () => {
  const markup = "<img src=x><b>bold</b>";
  await open(`(;SZ[9]PB[${markup}]GN[${markup}];B[cc]C[${markup}])`);
  for (const id of ["players", "facts"]) assert((await page.textContent(`#${id}`))?.includes(markup), id);
  assert.equal(await page.inputValue("#comment"), markup);
  assert.equal(await page.locator("#game :is(img, b)").count(), 0);
  assert.equal((await save()).split(markup).length, 4);
  await page.setInputFiles("#record-file", {
    name: "b.sgf",
    mimeType: "text/plain",
    buffer: Buffer.from("hello"),
  });
  await page.getByText("No SGF game was found").waitFor();
  assert.equal(await stones(page), "black C7");
});

test("the engine can take over a colour in an opened record", async () => {
  await open("(;SZ[9];B[cc])");
  await page.selectOption("[data-colour=white]", "3");
  await page.waitForSelector("#board .stone.white");
  await settled(page);
  assert.equal(await text("status"), "Your move");
});

test("a file past the limit is refused by name", async () => {
  await page.setInputFiles("#record-file", {
    name: "c.sgf",
    mimeType: "text/plain",
    buffer: Buffer.alloc(5 << 20),
  });
  await page.getByText("Larger than the limit of 4 MB").waitFor();
});

test("a forbidden point explains itself", async () => {
  await withFriend("go board=square:5");
  await play(page, "A2 B2 B1 C1 E5 A1 B1");
  assert.equal(
    await text("toast"),
    "B1: Positional superko forbids repeating the position after move 5 (black E5).",
  );
  assert.deepEqual([await drawn(".banned"), (await stored(page)).at], [1, 6]);
});

test("daggers, swaps, series and each game's marks are shown", async () => {
  await withFriend("dagger board=square:5");
  await play(page, "dagger B2 D4");
  assert.equal(await stones(page), "black B2, black D4");
  assert.match(await text("players"), /0 daggers/);
  await withFriend("progressive");
  await play(page, "E5 C3 G7 C7");
  assert.match(await text("series"), /2 stones left/);
  await withFriend("gonnect board=square:3");
  await play(page, "B1 swap A1 B2 A3 B3");
  assert.equal(await text("status"), "Black wins");
  assert.equal((await page.getAttribute("#board .connection", "d"))?.split("M").length, 3);
  await open("(;RU[dots board=square:5];B[bc];W[cc];B[cb];W[aa];B[dc];W[ab];B[cd])");
  assert.equal((await page.getAttribute("#board .fence.black", "d"))?.split("M").length, 5);
  await withFriend("rosette board=honeycomb:2");
  await play(page, "D5 B6 E5 G6 F4 G2 E3 C2 D3 F6 C4");
  assert.equal(await drawn(".rosette"), 1);
  await open("(;RU[paper board=square:3];B[ba];W[aa];B[ab])");
  assert.equal(await drawn(".marked"), 1);
});

test("the keyboard plays, hints, undoes and redoes", async () => {
  await begin(page, "chinese", { size: "9" });
  const press = async (/** @type {string} */ keys) => {
    for (const key of keys.split(" ")) await settled(page).then(() => page.keyboard.press(key));
    await settled(page);
  };
  await press("ArrowUp ArrowUp ArrowLeft Enter");
  const played = await stones(page);
  assert.match(played, /^black D6, white \w+$/);
  await press("u");
  assert.equal(await stones(page), "");
  await press("r h");
  assert.equal(await stones(page), played);
  assert.equal(await drawn(".hint.best"), 1);
  assert.equal(await drawn(".ownership"), 0);
  await press("o w");
  assert((await drawn(".ownership")) > 0);
  assert.equal(await page.locator("#chart .share").count(), 2);
  await press("o u m a 1 Enter");
  assert.match(await stones(page), /^black A1, white \w+$/);
});

test("a graph file from the user's disk becomes the board, and a conflict names its keys", async () => {
  await click(page, "#new");
  await click(page, "[data-rules=go]");
  await click(page, "[value=friend]");
  await fill(page, "#rules-text", "go players=3 pie=true");
  await page.keyboard.press("Enter");
  await page.getByText("only two players can swap").waitFor();
  await fill(page, "#rules-text", "go");
  await page.keyboard.press("Tab");
  const buffer = Buffer.from("# a kite\r\nhub left\r\nhub right\r\nleft right\r\nhub tail\r\n");
  await page.setInputFiles("#graph-file", { name: "kite.txt", mimeType: "text/plain", buffer });
  await page.waitForSelector("#board-size:disabled");
  await confirm(page);
  await settled(page);
  await play(page, "TAIL HUB");
  assert.equal(await stones(page), "white HUB");
});

test("an opened record can be evaluated, and a resignation saved or taken back", async () => {
  await open("(;SZ[9];B[cc];W[gg];B[cg];W[gc])");
  await page.click("#review");
  await page.waitForSelector("#review", { state: "hidden" });
  await settled(page);
  assert.equal((await page.getAttribute("#chart .share.black", "d"))?.split("L").length, 9);
  await resign(page);
  assert.match(await save(), /RE\[W\+R\]/);
  await click(page, "#undo");
  await settled(page);
  assert.deepEqual([await text("status"), await text("progress")], ["Black to move", "Move 4"]);
});

test("a handicap game opens with the engine's move", async () => {
  await click(page, "#new");
  await click(page, "[data-rules=japanese]");
  await click(page, "[value=engine]");
  await click(page, "[name=colour][value=black]");
  await click(page, "[name=size][value='19']");
  await page.selectOption("#handicap", "2");
  await confirm(page);
  await settled(page);
  assert.match(await stones(page), /^black D4, black Q16, white \w+$/);
  assert.match(await text("players"), /komi 0\.5/);
});

test("the engine plays itself until it is paused", async () => {
  await begin(page, "hexgo", { opponent: "watch" });
  await page.waitForSelector("#board .stone.white");
  await click(page, "#pause");
  await settled(page);
  assert.equal(await text("pause"), "Play on");
});

test("on a phone's crowded board, the first tap only aims", async () => {
  const profile = await newProfile(browser, address, faults, {
    viewport: { width: 375, height: 700 },
    hasTouch: true,
  });
  const phone = await profile.newPage();
  await phone.goto(address);
  await begin(phone, "chinese", { opponent: "friend", size: "19" });
  for (const expected of ["", "black Q16"]) {
    await settled(phone);
    await tap(phone, await locate(phone, "Q16"));
    await settled(phone);
    assert.equal(await stones(phone), expected);
  }
  assert((await phone.evaluate(() => document.documentElement.scrollWidth)) <= 375);
  await profile.close();
});

test("two tabs hold separate games, and closing one stops its search", async (context) => {
  // These searches would outlast the test, so only a tab can have stopped one.
  const slow = await startServer(
    "--visits",
    "1000000000",
    "--memory",
    "64",
    "--rules",
    "chinese board=square:9",
  );
  context.after(slow.stop);
  const searchesBecome = async (/** @type {number} */ count) => {
    for (let tries = 0; (await ask(slow.address, "status")).searches !== count; tries++) {
      assert(tries < 600, `expected ${count} searches`);
      await sleep(50);
    }
  };
  const profile = await newProfile(browser, slow.address, faults);
  /** @type {Page[]} */
  const tabs = [];
  for (const point of ["C3", "G7"]) {
    const tab = await profile.newPage();
    await tab.goto(slow.address);
    await tab.bringToFront();
    await settled(tab);
    await click(tab, "#show-winrate");
    await tab.waitForSelector("[data-activity=analysing]");
    await tab.mouse.click(...(await locate(tab, point)));
    await tab.waitForSelector("[data-activity=thinking]");
    tabs.push(tab);
  }
  await tabs[0].reload();
  await tabs[0].waitForSelector("[data-activity=thinking]");
  assert.deepEqual(await Promise.all(tabs.map(stones)), ["black C3", "black G7"]);
  await searchesBecome(2);
  await tabs[0].close();
  await searchesBecome(1);
  assert.equal(await tabs[1].innerText("#status"), "White is thinking…");
  // The page answers while the engine thinks.
  await click(tabs[1], "#undo");
  await tabs[1].waitForSelector("[data-activity=analysing]");
  assert.equal(await stones(tabs[1]), "");
  await tabs[1].close();
  await searchesBecome(0);
});
