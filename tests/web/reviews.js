// The review: one that a file brings, one that the page asks for, and the quiz on its lessons.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drawn, open, page, press, save, shape, text } from "./fixture.js";
import { begin, centreOf, click, locate, play, settled, stones, tree } from "./harness.js";

/** @param {string} line Such as `black B9, white C9`. */
const moves = (line) =>
  line.split(", ").map((move) => ({ colour: move.split(" ")[0], action: move.split(" ")[1] }));

/** The property that holds a lesson. @param {number} move @param {string} played @param {string} better */
function lesson(move, played, better, more = {}) {
  const [{ colour, action }] = moves(played);
  const figures = { win_rate: 0.5, lead: 0 };
  const fields = {
    ...{
      move,
      event: move - 1,
      colour,
      played: action,
      kind: "bigger_elsewhere",
      sentence: `About ${action}.`,
    },
    ...{ cost: 4, unit: "points", certainty: "estimated", stones: [], fate: null, repeats: [] },
    ...{ better: moves(better), punishment: [], answers: [moves(better)[0].action] },
    ...{ before: figures, after: figures, ...more },
  };
  return `KLESSON[${JSON.stringify(fields).replaceAll("]", "\\]")}]`;
}

const CORNER_DIES = lesson(3, "black G7", "black B9, white F6", {
  kind: "group_died",
  sentence: "G7 let the <b>corner</b> die (local). That costs about 18 points.",
  cost: 18,
  stones: ["D9", "A8", "B8", "C8", "D8"],
  fate: { owner: "black", better: "alive", played: "dead" },
  punishment: moves("white B9, black F4"),
});
// Nothing was evaluated after the fourth move.
const REVIEWED = `(;SZ[9]KM[7]RE[W+9]KREVIEW[1]AB[da][ab:db]AW[ea][eb][ac:ec]SBKV[50]SBKS[0]
  ;B[gg]SBKV[40]SBKS[-4]${lesson(1, "black G3", "black E5", { answers: ["E5", "F5"] })}
  ;W[cg]SBKV[61]SBKS[2.5]${lesson(2, "white C3", "white B9", { cost: 7 })}
  ;B[gc]SBKV[3]SBKS[-16]BM[2]${CORNER_DIES};W[ba];B[ee]SBKV[2]SBKS[-17]TE[1];W[eg]SBKV[2]SBKS[-17])`;

const listed = async () =>
  (await page.locator("#lessons li").allInnerTexts()).map((row) => row.replace(/\s+/g, " "));
const LISTED = ["3 G7: a group died 18 points", "2 C3: a bigger point elsewhere 7 points"].concat(
  "1 G3: a bigger point elsewhere 4 points",
);

/** @param {string} selector */
async function choose(selector) {
  await page.locator(selector).scrollIntoViewIfNeeded();
  await click(page, selector);
  await settled(page);
}

const reviewEnds = () => page.waitForSelector("#reviewed[aria-busy=false]", { state: "attached" });

async function review() {
  await choose("#review");
  await reviewEnds();
}

test("a reviewed file's lessons are listed in its order, and drawn, whatever is visited", async () => {
  await open(REVIEWED);
  assert.deepEqual([await listed(), await page.isVisible("#review")], [LISTED, true]);
  assert.deepEqual(await page.locator("#moves .sign").allInnerTexts(), ["?", "?", "??", "!"]);
  await choose("#lessons li:first-child button");
  assert.equal(await text("progress"), "3 of 6");
  assert.match(
    await text("lesson"),
    /G7 let the <b>corner<\/b> die \(local\)\. That costs about 18 points\./,
  );
  const [better, wanted] = [await locate(page, "B9"), await centreOf(page, "#board .better")];
  assert(Math.hypot(better[0] - wanted[0], better[1] - wanted[1]) < 2);
  assert.equal(await drawn(".concerned"), 5);
  // A search of the position leaves the review's figures as they are.
  await press("hint");
  assert.equal(await text("evaluation"), "White 97% · W+16.0");
  await page.focus("#board");
  for (const key of "<<>") await page.keyboard.press(key).then(() => settled(page));
  assert.deepEqual([await text("evaluation"), await listed()], ["Black 61% · B+2.5", LISTED]);
  assert.equal((await save()).replace(/\s/g, ""), REVIEWED.replace(/\s/g, ""));
});

test("a lesson's lines are followed as variations", async () => {
  await open(REVIEWED);
  for (const [line, last] of [
    ["better", "white F6"],
    ["punishment", "black F4"],
  ]) {
    await choose("#lessons li:first-child button");
    await choose(`[data-line=${line}]`);
    await press("forward");
    assert((await stones(page)).includes(last), line);
  }
  await choose("#lessons li:first-child button");
  assert.equal(await text("progress"), "3 of 6");
  const record = (await save()).replace("(local)", "");
  assert.equal(shape(record), "(B[gg]W[cg](B[gc]W[ba](B[ee]W[eg])(B[ff]))(B[ba]W[fd]))");
});

test("the graph has the lead beside the win rate, and a gap where nothing was evaluated", async () => {
  await open(REVIEWED);
  for (const curve of [".share.black", ".lead"])
    assert.equal((await page.getAttribute(`#chart ${curve}`, "d"))?.match(/M/g)?.length, 2, curve);
  assert.deepEqual(
    [await text("lead-scale"), await page.locator("#chart .mistake").count()],
    ["Lead, to ±20", 3],
  );
  const { width = 0 } = (await page.locator("#chart").boundingBox()) ?? {};
  for (const [move, value] of /** @type {const} */ ([
    [1, "White 60% · W+4.0"],
    [4, "not evaluated"],
  ])) {
    await page.hover("#chart", { position: { x: (width * move) / 20, y: 10 } });
    assert.equal(await text("evaluation"), `Move ${move}: ${value}`);
  }
  await page.mouse.move(0, 0);
});

test("stepping does not stop a review, and Save keeps it", async () => {
  await open("(;SZ[7]KM[9]C[mine];B[dd];W[aa];B[gg];W[dc];B[ag];W[de])");
  /** @type {import("playwright-core").Route[]} */
  const held = [];
  await page.route("**/api/review", (route) => void held.push(route));
  await choose("#review");
  await choose("#review");
  assert.equal(await text("review"), "Continue the review");
  await Promise.all([page.waitForRequest("**/api/review"), choose("#review")]);
  await press("back back first forward");
  assert.equal(await text("review"), "Stop");
  await held.at(-1)?.continue();
  await reviewEnds();
  await page.unroute("**/api/review");
  const lessons = await listed();
  const figures = async () => (await tree(page)).nodes.slice(0, 7).map((node) => node.figures?.lead ?? NaN);
  const leads = await figures();
  assert(lessons.length > 0 && !(await page.isVisible("#review")), String(lessons));
  await page.reload();
  await settled(page);
  await choose("#lessons li:first-child button");
  const [sentence, record] = [await page.innerText("#lesson p"), await save()];
  assert(record.includes(sentence) && record.includes("C[mine]"), record);
  assert.equal(await save(), record);
  await open(record);
  assert.deepEqual([await listed(), await page.isVisible("#review")], [lessons, false]);
  assert((await figures()).every((lead, at) => Math.abs(lead - leads[at]) < 0.01));
});

test("a first release's review is shown, and a new one takes its words away", async () => {
  await open(readFileSync("../data/records/0.1.0/review.sgf"));
  await choose("#lessons button");
  assert.match(await text("lesson"), /A4 was better/);
  assert.match(await page.inputValue("#comment"), /A4 is better/);
  await review();
  assert.deepEqual([(await listed()).length, await page.inputValue("#comment")], [1, ""]);
  assert.doesNotMatch(await text("lesson"), /A4 was better \(/);
  const record = await save();
  assert(record.includes("KLESSON") && !record.includes("A4 is better"), record);
});

test("a game against the engine is reviewed for the person, and one of three colours is evaluated", async () => {
  await open("(;AP[kalpa:0.1.0]SZ[7]KM[9]RE[W+R]KSEAT[W:1];B[dd];W[aa];B[gg];W[ag];B[ga];W[dc])");
  await review();
  const colours = (await tree(page)).nodes.flatMap((node) => node.lesson?.colour ?? []);
  assert.deepEqual([[...new Set(colours)], await text("quizzes")], [["black"], "Quiz me"]);
  await begin(page, "multi_hexgo", { opponent: "friend", size: "3" });
  await settled(page);
  await play(page, "C3 B2 pass");
  await press("show-winrate");
  await review();
  assert((await tree(page)).nodes.every((node) => node.evaluation));
});

test("a quiz replays one player's mistakes, and marks those that are solved", async () => {
  await open(REVIEWED);
  await choose("[data-quiz=black]");
  assert.equal(await text("advice"), "Mistake 1 of 2. Black to play and save the marked stones.");
  assert.deepEqual([await drawn(".stake"), await drawn(".better"), await text("lesson")], [5, 0, ""]);
  assert(!(await page.isVisible("#lessons")) && !(await text("moves")).includes("G7"));
  await play(page, "G7");
  assert.deepEqual([await text("status"), (await stones(page)).includes("white B9")], ["Wrong", true]);
  await press("retry");
  await play(page, "B9");
  assert.equal(await text("status"), "Solved");
  assert.match(await text("advice"), /G7 let the <b>corner<\/b> die/);
  await press("next");
  assert.equal(await text("advice"), "Mistake 2 of 2. Black to play. Find the best move.");
  await play(page, "J1");
  assert.deepEqual([await text("status"), await page.isVisible("#next")], ["Not the answer", false]);
  assert.equal((await save()).replace(/\s/g, ""), REVIEWED.replace(/\s/g, ""));
  await press("leave");
  assert.deepEqual(
    [await page.innerText("#lesson p"), await page.locator("#lessons i").count()],
    ["About G3.", 1],
  );
  await choose("[data-quiz=black]");
  await play(page, "F5");
  assert.equal(await text("status"), "Solved");
});
