// What the page says of the rules and of the game, and the dialog that starts one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, open, page, press, text, withFriend } from "./fixture.js";
import {
  begin,
  centreOf,
  choose,
  click,
  clickAgain,
  confirm,
  play,
  session,
  settled,
  stones,
} from "./harness.js";

/** Has the engine answer with these actions, in place of its own. @param {string} actions */
const script = (actions) =>
  page.evaluate((choices) => {
    const real = window.fetch;
    window.fetch = async (address, request) => {
      if (!String(request?.body).includes('"purpose":"play"')) return real(address, request);
      if (choices.length === 1) window.fetch = real;
      return new Response(`${JSON.stringify({ choice: choices.shift() })}\n`);
    };
  }, actions.split(" "));

test("the text describes the rules in force, and each option's values", async () => {
  await withFriend("gonnect pie=false pass=true goal=none ko=simple board=torus:7");
  assert.equal(await text("title"), "Gonnect, modified");
  assert.match(await text("summary"), /torus[^]*You may pass[^]*simple ko[^]*2 passes[^]*most points win/);
  assert.doesNotMatch(await text("summary"), /swap|opposite|Nobody may pass/);
  await choose(page, "japanese");
  const meanings = await page.locator("[data-of=ko]").allTextContents();
  assert(meanings.length === 7 && meanings.every((meaning) => meaning.endsWith(".")));
  assert.match((await page.textContent("[data-of=ko][aria-current=true]")) ?? "", /^simple No play may/);
  await click(page, "#cancel");
});

test("the text follows a handicap, and allows the move that defines Simultaneous Capture", async () => {
  await open("(;SZ[9]HA[3]AB[aa][bc][ee])");
  assert.match(await text("summary"), /3 handicap stones[^]*White moves first/);
  assert.doesNotMatch(await text("summary"), /Black moves first/);
  await withFriend("simultaneous board=line:2");
  assert.match(await text("summary"), /You may give up your own chain only by a play that captures/);
  assert.doesNotMatch(await text("summary"), /may not leave/);
});

test("with a handicap in Kill-all Go, Black keeps its opening series", async () => {
  await choose(page, "killall");
  await click(page, "[value=friend]");
  await page.selectOption("#handicap", "2");
  await page.locator("#setup-summary", { hasText: /2 handicap stones[^]*Black moves first/ }).waitFor();
  await confirm(page);
  await settled(page);
  assert.deepEqual([await text("status"), await text("series")], ["Black to move", "4 stones left"]);
  assert.match(await text("summary"), /2 handicap stones[^]*Black moves first/);
});

test("the page says why a turn or a game ended", async () => {
  await open("(;RU[progressive_atari]SZ[7];B[aa];W[ba])");
  assert.equal(await text("advice"), "B7 put the marked stones in atari, which ends white's turn.");
  assert.equal(await drawn(".concerned"), 1);
  for (const [record, reason] of [
    ["RU[atari];B[aa];W[ba];B[ee];W[ab]", "White made the first capture."],
    ["RU[nogo board=line:2];B[aa]", "White has no legal move. B1 is empty: capturing is forbidden."],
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
  await press("pass");
  await clickAgain(page, await centreOf(page, "#pass"));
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

test("why a turn stopped, and a swap, are told until the player's next move", async () => {
  await begin(page, "progressive_atari", { size: "7", colour: "black" });
  await settled(page);
  await script("A1 G7 D4 D5 D6 E4");
  await play(page, "C3 B1");
  const told = "B1 put the marked stones in atari, which ends black's turn. White played D4, D5, D6, E4.";
  assert.deepEqual([await text("advice"), await drawn(".concerned")], [told, 1]);
  await page.reload();
  await settled(page);
  assert.equal(await text("advice"), told);
  await play(page, "F2");
  assert.deepEqual([await text("advice"), await drawn(".concerned")], ["Black played F2.", 0]);

  await script("B1 A1 A3");
  await begin(page, "gonnect", { size: "3", colour: "white" });
  await settled(page);
  await play(page, "swap");
  assert.equal(
    await text("advice"),
    "The players have swapped colours, and you are now Black. White played A1.",
  );
  await play(page, "B2");
  assert.equal(await text("advice"), "White played A3.");
  await play(page, "B3");
  assert.match(await text("advice"), /You won, as Black since the swap\.$/);
  await withFriend("gonnect board=square:3");
  await play(page, "B1 swap A1 B2 A3 B3");
  assert.match(await text("advice"), /The player who began as White won, as Black since the swap\.$/);
});

test("the end of Alak, Kill-all Go and Tibetan Go is explained", async () => {
  await withFriend("alak board=line:3");
  await play(page, "A1 C1 B1");
  assert.match(
    await text("advice"),
    /^White has no legal move\. C1 is empty and counts for nobody: delayed recapture/,
  );
  assert.equal(await drawn(".concerned"), 1);
  for (const [white, result, reason] of [
    ["W[aa];B[];W[]", "White wins", "and 1 survives."],
    ["W[];B[]", "Black wins", "and none survives."],
  ]) {
    await open(`(;RU[killall head_start=1]SZ[5];B[cc];${white})`);
    assert.equal(await text("status"), result);
    assert(
      (await text("advice")).endsWith(`Black had to kill every white stone, ${reason}`),
      await text("advice"),
    );
  }
  await open("(;RU[tibetan reach=none dead_stones=alive];W[ii];B[aq];W[];B[])");
  assert.match(
    await text("advice"),
    /White gains 5 for the first stone on the centre\. White loses 20 for its corners: black ends with A1\./,
  );
  assert.match(await text("count"), /Other rules\s+0\s+-15/);
});

test("in Medusa the engine's turn is told, and Undo takes back End turn alone", async () => {
  await begin(page, "medusa", { size: "4" });
  await settled(page);
  await script("E5 pass B5 pass");
  await play(page, "C3");
  assert.match(await text("advice"), /White played E5\. Place a stone/);
  assert.doesNotMatch(await text("advice"), /White's turn is over/);
  await play(page, "D3 pass");
  await press("undo");
  assert.deepEqual([await stones(page), await text("pass")], ["black C3, black D3, white E5", "End turn"]);
  await press("undo");
  assert.equal(await stones(page), "black C3, white E5");
});
