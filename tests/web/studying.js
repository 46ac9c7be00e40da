// Variations, the main line, the graph, hints and setting up.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  address,
  browser,
  drawn,
  faults,
  open,
  page,
  press,
  save,
  shape,
  text,
  withFriend,
} from "./fixture.js";
import { begin, click, locate, newProfile, play, settled, tree, startServer, stones } from "./harness.js";

const RECORD = "(;SZ[9]RE[W+3.5];B[cc];W[gg];B[cg]C[third];W[gc];B[ee])";

/** @param {string} keys */
async function type(keys) {
  await page.focus("#board");
  for (const key of keys.split(" ")) await page.keyboard.press(key).then(() => settled(page));
}

test("a new move, a stray pass and a stray resignation each make a branch", async () => {
  await open(RECORD);
  await press("back back back");
  await play(page, "E3 E7");
  await press("undo undo pass undo resign undo");
  assert.deepEqual((await text("variations")).split(/\s+/), "A C3 B E3 C pass D resigns".split(" "));
  assert.deepEqual([await drawn(".mark.variation"), await page.locator("#branches circle").count()], [2, 10]);
  const record = await save();
  assert.equal(shape(record), "(B[cc]W[gg](B[cg]W[gc]B[ee])(B[eg]W[ec])(B[])(KRESIGN))");
  assert.match(record, /RE\[W\+3\.5\]/);
  await click(page, "#variations button:nth-child(2)");
  await settled(page);
  await type("End [");
  assert.deepEqual([await text("progress"), await page.inputValue("#comment")], ["3 of 5", "third"]);
  await click(page, "#branches [data-node='7']");
  await settled(page);
  assert.equal(await stones(page), "black C7, black E3, white E7, white G3");
  await press("promote");
  assert.match(shape(await save()) ?? "", /^\(B\[cc\]W\[gg\]\(B\[eg\]W\[ec\]\)\(B\[cg\]/);
});

test("in a game that is being played, the latest line is the main one", async () => {
  await withFriend("go board=square:5");
  await play(page, "A1 B2");
  await press("undo");
  await play(page, "C3");
  assert.equal(shape(await save()), "(B[ae](W[cc])(W[bd]))");
});

test("a deletion is undone, even after other moves and a reload", async () => {
  await open(RECORD);
  await press("back back remove");
  assert.deepEqual([shape(await save()), await text("undo")], ["(B[cc]W[gg])", "Undo delete"]);
  await play(page, "A1");
  await page.reload();
  await settled(page);
  await press("undo undo");
  assert.equal(shape(await save()), "(B[cc]W[gg](B[cg]W[gc]B[ee])(B[ai]))");
});

test("markup is drawn, and each game of a file can be shown", async () => {
  await open(
    "(;SZ[9];B[cc]TR[cc]SQ[dd:ee]LB[aa:<b>]AR[ff:hh])(;GM[1]SZ[5]GN[second];B[aa](;W[bb])(;W[zz]))(;GM[4])",
  );
  assert.deepEqual([await drawn(".triangle"), await drawn(".square"), await drawn(".drawn")], [1, 4, 1]);
  assert.equal(await page.textContent("#board .mark.label"), "<b>");
  await page.selectOption("#game-menu", { label: "Game 2 of 3: second" });
  await page.waitForSelector("#board .stone.white");
  await settled(page);
  await type("]");
  assert.match(await text("toast"), /no point “zz”/);
  assert.equal(await stones(page), "black A5, white B4");
  await page.selectOption("#game-menu", "2");
  await page.getByText("the game is not Go").waitFor();
  assert.match(await save(), /TR\[cc\][^]*W\[zz\][^]*GM\[4\]/);
});

test("stones are set up by hand, and comments edited", async () => {
  await begin(page, "chinese", { size: "7", opponent: "friend" });
  await settled(page);
  await press("set-up");
  await play(page, "A1 B1 C1 B1");
  await click(page, "[name=brush][value=white]");
  await settled(page);
  await play(page, "C1 D4");
  await click(page, "[name=mover][value=white]");
  await settled(page);
  await press("leave");
  assert.deepEqual(
    [await stones(page), await text("status")],
    ["black A1, white C1, white D4", "White to move"],
  );
  await page.fill("#comment", "a ] b \\ ü");
  await play(page, "E5");
  assert.equal(await page.inputValue("#comment"), "");
  await open(await save());
  await press("leave last");
  assert.equal(await stones(page), "black A1, white C1, white D4, white E5");
  await press("back");
  assert.equal(await page.inputValue("#comment"), "a ] b \\ ü");
});

test("in Set up, Undo and Redo take one click at a time", async () => {
  await open("(;SZ[5];B[cc])");
  await press("set-up");
  await play(page, "A1 B1 A1");
  await page.reload();
  await settled(page);
  await press("set-up");
  for (const [buttons, left] of [
    ["undo", "black A1, black B1, black C3"],
    ["undo", "black A1, black C3"],
    ["redo", "black A1, black B1, black C3"],
    ["undo undo", "black C3"],
  ]) {
    await press(buttons);
    assert.equal(await stones(page), left, buttons);
  }
  assert.deepEqual([await page.isDisabled("#undo"), await save()], [true, "(;SZ[5];B[cc])\n"]);
});

test("a promoted line stays the main one, and the record keeps its result", async () => {
  await open("(;SZ[5]RE[W+R];B[cc];W[bb])");
  await press("first forward");
  await play(page, "D2 A1");
  await press("promote");
  assert.match(await text("toast"), /keeps its result, W\+R/);
  await press("back");
  await play(page, "A2");
  await press("back back");
  await play(page, "E1");
  await press("resign");
  const record = await save();
  assert.equal(shape(record), "(B[cc](W[dd](B[ae])(B[ad]))(W[bb]KRESIGN)(W[ee]KRESIGN))");
  assert.match(record, /RE\[W\+R\]/);
  await press("back back");
  await play(page, "pass pass");
  await press("promote");
  assert.match(await text("toast"), /this line's result, in place of W\+R/);
  assert.match(await save(), /RE\[B\+25\]/);
});

test("ranks and the names of nodes are shown", async () => {
  await open("(;SZ[5]PB[ann]BR[3k]WR[<i>1d];B[cc]N[<b>Tengen](;W[bb]N[Inside])(;W[bc]))");
  assert.deepEqual(await page.locator("#players :checked").allTextContents(), ["ann (3k)", "White (<i>1d)"]);
  await press("back");
  assert.equal(await text("node-name"), "<b>Tengen");
  assert.match(await text("variations"), /B4\s+Inside/);
});

test("a weak opponent's own opinion never reaches the graph", async () => {
  await begin(page, "chinese", { size: "7" });
  await page.selectOption("[data-colour=white]", "1");
  await settled(page);
  await press("show-winrate");
  await page.evaluate(() => {
    const report = {
      evaluation: { colour: "white", winrate: 0.125, lead: 0 },
      ownership: [],
      candidates: [],
    };
    const real = window.fetch;
    window.fetch = async (address, request) => {
      if (!String(request?.body).endsWith('"level":1}')) return real(address, request);
      window.fetch = real;
      return new Response(`${JSON.stringify({ report })}\n{"choice":"A1"}\n`);
    };
  });
  await play(page, "D4");
  assert.equal(await stones(page), "black D4, white A1");
  const rates = (await tree(page)).nodes.map((node) => node.evaluation?.winrate);
  assert(rates.length === 3 && rates.every((rate) => rate !== undefined && rate !== 0.125), String(rates));
});

test("with more thought, a hint shows its variation", async (context) => {
  const server = await startServer("--visits", "300");
  const profile = await newProfile(browser, server.address, faults);
  context.after(() => profile.close().then(server.stop));
  const tab = await profile.newPage();
  await tab.goto(server.address);
  await open("(;SZ[7]KM[9];B[dd])", tab);
  await press("hint", tab);
  const [, best, reply] = /^Hint: (\w+), then (\w+)/.exec(await tab.innerText("#advice")) ?? [];
  const [x, y] = await locate(tab, reply);
  const box = await tab.locator("#board .pv").last().boundingBox();
  assert(box && Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 2, `${best} ${reply}`);
});

test("on a phone, coordinates and hints can be read, and nothing is cut off on a laptop", async () => {
  const profile = await newProfile(browser, address, faults, { viewport: { width: 360, height: 700 } });
  const tab = await profile.newPage();
  await tab.goto(address);
  for (const preset of ["chinese", "dots", "medusa", "rosette"]) {
    await begin(tab, preset, { opponent: "friend", size: preset === "chinese" ? "19" : undefined });
    await settled(tab);
    await press("hint", tab);
    for (const kind of [".label", ".winrate-label"]) {
      const sizes = await tab.$$eval(`#board ${kind}`, (all) =>
        all.map((text) => (text instanceof SVGTextElement ? 20 * (text.getScreenCTM()?.d ?? 0) : 0)),
      );
      assert(sizes.length > 0 && Math.min(...sizes) >= 10, `${preset} ${kind}: ${Math.min(...sizes)}`);
    }
  }
  await tab.setViewportSize({ width: 1280, height: 720 });
  await begin(tab, "multi_hexgo", {
    opponent: "friend",
    rules: "multi_hexgo komi=0.5 ko=natural_situational suicide=true",
  });
  await tab.selectOption("[data-colour=red]", "3");
  const spare = await tab.evaluate(() => {
    const menu = /** @type {HTMLSelectElement} */ (document.querySelector("[data-colour=red]"));
    const rules = /** @type {HTMLElement} */ (document.getElementById("rules-string"));
    const room = menu.offsetWidth;
    menu.style.width = "max-content";
    return [
      room - menu.offsetWidth,
      rules.clientWidth - rules.scrollWidth,
      rules.clientHeight - rules.scrollHeight,
    ];
  });
  assert(Math.min(...spare) >= 0, String(spare));
  await profile.close();
});
