// Variations, the graph, hints, setting up and problems.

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

test("the graph shows values under the pointer, and steps between the worst mistakes", async () => {
  await open("(;SZ[9]KM[7];B[ee];W[aa];B[ii];W[ec];B[ai];W[eg])");
  // The evaluation is stopped at its third position.
  let searches = 0;
  await page.route("**/api/think", (route) => (++searches === 3 ? undefined : route.continue()));
  await click(page, "#review");
  await page.waitForFunction(
    () => document.querySelector("#chart .share")?.getAttribute("d")?.split("L").length === 5,
  );
  await press("review");
  await page.unroute("**/api/think");
  assert.equal(await text("review"), "Evaluate every move");
  await press("review");
  assert((await tree(page)).nodes.every((node) => node.evaluation));
  assert(!(await page.isVisible("#review")));
  assert((await page.locator("#chart .mistake").count()) >= 2);
  // Whether the first move is a mistake is a matter of taste.
  await press("first forward later-mistake");
  assert.match(await text("mistake"), /^White's A9 went from \d+% to \d+%; \w+ was better\.$/);
  await type(">");
  assert.match(await text("mistake"), /^Black's J1/);
  await press("earlier-mistake");
  assert.equal(await text("progress"), "2 of 6");
  const { width = 0 } = (await page.locator("#chart").boundingBox()) ?? {};
  await page.hover("#chart", { position: { x: (width * 4) / 20, y: 10 } });
  assert.match(await text("evaluation"), /^Move 4: (Black|White) \d+% · [BW]\+\d/);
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

test("with more thought, a hint shows its variation and a problem is played against the solver", async (context) => {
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

  await open("(;SZ[19]AB[ea][eb][ac:ec]AW[da][ab:db];B[ba]C[the answer])", tab);
  assert.equal(await tab.innerText("#advice"), "Black to play and kill the marked stones.");
  assert.deepEqual([await tab.locator("#board .stake").count(), await tab.innerText("#moves")], [5, ""]);
  await play(tab, "A19");
  assert.equal(await tab.innerText("#status"), "Wrong");
  assert.equal(await tab.innerText("#advice"), "Wrong. After B19, white lives.");
  assert.doesNotMatch(await stones(tab), /A19/);
  await press("retry", tab);
  await play(tab, "B19");
  assert.equal(await tab.innerText("#advice"), "Solved: white dies.");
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
