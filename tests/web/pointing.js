// Clicks, taps and the focus, and boards on which it is hard to see what is where.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, drawn, elapse, newTab, open, page, press, text, withFriend } from "./fixture.js";
import { begin, centreOf, choose, click, clickAgain, locate, play } from "./harness.js";
import { settled, stones, tap, tapSlowly } from "./harness.js";

const PETERSEN = "a/b,b/c,c/d,d/e,e/a,a/f,b/g,c/h,d/i,e/j,f/h,h/j,j/g,g/i,i/f";

/** @param {string} edges */
const graph = (edges) => `(;RU[go board=edges:${edges}])`;

test("the second half of a double click does not reach what the first has uncovered", async () => {
  await withFriend("go board=square:9");
  await play(page, "C3");
  await choose(page, "go");
  await click(page, "#begin");
  await page.waitForSelector("#unsaved[open]");
  const place = await centreOf(page, "#unsaved [value=discard]");
  await page.mouse.click(...place);
  await page.waitForSelector("#game");
  await settled(page);
  await clickAgain(page, place);
  await settled(page);
  assert.equal(await stones(page), "");
  await page.mouse.click(...place);
  await settled(page);
  assert.match(await stones(page), /^black \w+$/);
});

test("nor does the second half of a slow double tap", async (context) => {
  const phone = await newTab(context, PHONE);
  await choose(phone, "go");
  const place = await centreOf(phone, "#begin");
  await tap(phone, place);
  await phone.waitForSelector("#game");
  await settled(phone);
  // What lies there depends on the phone's size and fonts, so Resign is put there.
  await phone.$eval(
    "#resign",
    ({ style }, [x, y]) =>
      void Object.assign(style, { position: "fixed", zIndex: 1, left: `${x - 20}px`, top: `${y - 20}px` }),
    place,
  );
  for (const isReached of [false, true]) {
    await elapse(phone, 0.7);
    await tapSlowly(phone, place);
    assert.equal(await phone.isVisible("#resigning"), isReached);
  }
});

test("the focus stays on Pass, and goes to the board when its button has gone", async () => {
  const focused = () => page.evaluate(() => document.activeElement?.id);
  await begin(page, "chinese", { size: "9" });
  await settled(page);
  await page.focus("#pass");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#board .stone.white");
  await settled(page);
  assert.equal(await focused(), "pass");
  await withFriend("go board=square:3");
  await page.focus("#pass");
  for (const expected of ["pass", "board"]) {
    await page.keyboard.press("Enter");
    await settled(page);
    assert.equal(await focused(), expected);
  }
});

test("a hint of 100 stays inside its disc on a phone", async (context) => {
  const phone = await newTab(context, PHONE);
  const best = { action: "A9", from: null, points: [20], winrate: 1, variation: [], stones: [] };
  const report = { evaluation: { colour: "black", winrate: 1, lead: 9 }, ownership: [], candidates: [best] };
  await phone.route("**/api/think", (route) => route.fulfill({ body: `${JSON.stringify({ report })}\n` }));
  for (const size of [9, 13, 19]) {
    await open(`(;SZ[${size}])`, phone);
    await press("hint", phone);
    const [label, disc] = await phone.$$eval("#board :is(.winrate-label, .hint).best", (all) =>
      all.reverse().map((part) => ({ text: part.textContent, width: part.getBoundingClientRect().width })),
    );
    assert(label.text?.startsWith("100") && label.width < 0.95 * disc.width, JSON.stringify([label, disc]));
  }
});

/** How near an edge, as it is drawn, comes to a point that it does not end at, and whether all the edges are straight. */
const measureEdges = () =>
  page.evaluate(() => {
    const points = [...document.querySelectorAll("#board .node")].map((node) =>
      ["cx", "cy"].map((axis) => Number(node.getAttribute(axis))),
    );
    const paths = document.querySelector("#board .lines")?.getAttribute("d")?.split("M").slice(1) ?? [];
    const edges = paths.map((path) => path.split("L").map((place) => place.split(" ").map(Number)));
    let nearest = Infinity;
    for (const edge of edges) {
      const ends = [edge[0], edge[edge.length - 1]];
      for (const [x, y] of points.filter(([x, y]) =>
        ends.every(([u, v]) => Math.hypot(x - u, y - v) > 0.01),
      )) {
        edge.slice(1).forEach(([u, v], at) => {
          const [dx, dy] = [edge[at][0] - u, edge[at][1] - v];
          const share = Math.max(0, Math.min(1, ((x - u) * dx + (y - v) * dy) / (dx * dx + dy * dy || 1)));
          nearest = Math.min(nearest, Math.hypot(u + share * dx - x, v + share * dy - y));
        });
      }
    }
    return { nearest, count: edges.length, areStraight: edges.every((edge) => edge.length === 2) };
  });

test("no edge of any graph passes under another point", async () => {
  await open(graph(PETERSEN));
  const petersen = await measureEdges();
  assert(petersen.nearest > 0.55 && petersen.areStraight, JSON.stringify(petersen));
  let state = 5;
  const below = (/** @type {number} */ count) => (state = (state * 48271) % 2147483647) % count;
  for (const [points, tries] of [
    [5, 40],
    [9, 20],
    [12, 300],
    [20, 35],
    [30, 90],
    [64, 100],
    [150, 400],
  ]) {
    const pairs = Array.from({ length: tries }, () => [below(points), below(points)].sort());
    const edges = new Set(pairs.filter(([a, b]) => a !== b).map(([a, b]) => `p${a}/p${b}`));
    await open(graph([...edges].join(",")));
    const { nearest, count } = await measureEdges();
    // A stone's radius is 0.44.
    assert(count === edges.size && nearest > 0.55, `${nearest} on ${[...edges]}`);
  }
});

test("pointing at a point shows its neighbours, on a graph and on the cube", async () => {
  for (const [board, point, neighbours] of [
    [`edges:${PETERSEN}`, "A", "B E F"],
    ["cube:3", "E2", "B2 D2 E1 E3 F2 H2"],
  ]) {
    await open(`(;RU[go board=${board}])`);
    await page.mouse.move(...(await locate(page, point)));
    await page.waitForSelector("#board .near");
    const named = (await text("pointed")).replace(`${point} · next to `, "").split(", ");
    assert.deepEqual([named.sort().join(" "), await drawn(".near")], [neighbours, named.length]);
  }
});

test("long names do not overprint, and pointing gives the whole name", async (context) => {
  const edges = PETERSEN.replace(/\w/g, "the_very_long_name_of_point_$&");
  const phone = await newTab(context, PHONE);
  for (const tab of [phone, page]) {
    await tab.bringToFront();
    await open(graph(edges), tab);
    const labels = await tab.$$eval("#board .label", (all) =>
      all.map((label) => ({ text: label.textContent, ...label.getBoundingClientRect().toJSON() })),
    );
    assert.equal(new Set(labels.map(({ text }) => text)).size, 10);
    for (const [at, a] of labels.entries()) {
      const isClear = (/** @type {DOMRect} */ b) =>
        a.right < b.left || b.right < a.left || a.bottom < b.top || b.bottom < a.top;
      assert(labels.slice(0, at).every(isClear), a.text);
    }
  }
  await page.mouse.move(...(await locate(page, "THE_VERY_LONG_NAME_OF_POINT_A")));
  await page.getByText(/^THE_VERY_LONG_NAME_OF_POINT_A · /).waitFor();
});
