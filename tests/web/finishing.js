// The end of a game: which line it belongs to, resigning, and the count.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, page, press, save, shape, text, withFriend } from "./fixture.js";
import { click, play, settled } from "./harness.js";

/** The result and the shape of the saved record. */
async function saved() {
  const record = await save();
  return [/RE\[(.*?)\]/.exec(record)?.[1], shape(record)];
}

test("what is tried while looking back over a finished game stays a variation", async () => {
  await withFriend("go board=square:3");
  await play(page, "B2 pass pass");
  await press("back back");
  await play(page, "A1");
  assert.deepEqual(await saved(), ["B+9", "(B[bb](W[]B[])(W[ac]))"]);
  await page.reload();
  await settled(page);
  await press("resign first");
  await play(page, "C3");
  assert.deepEqual(await saved(), ["B+9", "((B[bb](W[]B[])(W[ac]KRESIGN))(B[ca]))"]);
});

test("an end that is taken back holds until the game has another", async () => {
  await withFriend("go board=square:3");
  await play(page, "B2");
  await press("resign undo");
  await play(page, "pass");
  assert.deepEqual(await saved(), ["B+R", "(B[bb](KRESIGN)(W[]))"]);
  await play(page, "pass");
  assert.deepEqual(await saved(), ["B+9", "(B[bb](W[]B[])(KRESIGN))"]);
  await open(await save());
  await press("undo resign");
  assert.deepEqual(await saved(), ["W+R", "(B[bb](W[](KRESIGN)(B[]))(KRESIGN))"]);
  await open("(;SZ[3]RE[B+2];B[bb];W[aa])");
  await press("undo resign");
  assert.deepEqual(await saved(), ["B+2", "(B[bb](W[aa])(KRESIGN))"]);
});

test("a saved game that is reopened, taken back a move and finished has its result", async () => {
  await withFriend("go board=square:3");
  await play(page, "B2 A1");
  await open(await save());
  await press("undo");
  await play(page, "pass pass");
  assert.deepEqual(await saved(), ["B+9", "(B[bb](W[]B[])(W[ac]))"]);
});

test("resigning has a key, asks first, and names the winner", async () => {
  await withFriend("go board=square:5");
  await play(page, "C3");
  await page.keyboard.press("q");
  assert.equal(await text("resigning-title"), "Resign for White?");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#resigning", { state: "hidden" });
  await play(page, "B2");
  await page.keyboard.press("q");
  await click(page, "#resigning [value=resign]");
  await page.waitForSelector("#again");
  assert.deepEqual(
    [await text("status"), await text("advice")],
    ["White wins by resignation", "Black resigned."],
  );
});

test("the count gives the parts of each player's points", async () => {
  const walls = "AB[ba][bb][bc][bd][be]AW[ca][cb][cc][cd][ce]";
  for (const [rules, sum] of [
    ["Japanese", "Territory 5 10 Prisoners 0 1 Komi 0 6.4 Total 5 17.4"],
    ["Chinese", "Territory 5 10 Stones 5 5 Komi 0 6.4 Total 10 21.4"],
  ]) {
    await open(`(;SZ[5]KM[6.4]RU[${rules}]${walls};B[ec];W[];B[]KDEAD[ec])`);
    assert.equal((await text("count")).trim().replace(/\s+/g, " "), sum);
  }
});
