// Problems: by their own solution, against the solver, and in collections.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, newTab, open, page, press, save, shape, text } from "./fixture.js";
import { play, settled, startServer, stones } from "./harness.js";

/** White has three points in a row, and Black kills at B9. */
const THREE = "SZ[9]AB[ea][eb][ac:ec]AW[da][ab:db]";
/** Nothing lives or dies here, so only the record can say what is right. */
const SHAPE = "SZ[9]AB[cc][dd]AW[gg][ff]";

const said = async (tab = page) => [await tab.innerText("#status"), await tab.innerText("#advice")];

test("a problem is played by its own solution", async () => {
  await open(`(;${SHAPE}C[Find the shape.](;B[ee];W[ef]C[<i>Too slow</i>];B[de];W[df])
    (;B[fe];W[ef]C[And now?]TR[ef](;B[ge]C[Wrong])(;B[df];W[eg]C[Correct]))(;B[ef]C[Also correct]))`);
  assert.deepEqual([await said(), await text("moves")], [["Your move", "Black to play."], ""]);
  assert.equal(await page.inputValue("#comment"), "Find the shape.");
  await play(page, "E5");
  assert.deepEqual(await said(), ["Wrong", "<i>Too slow</i>\nThe line goes on D5 D4."]);
  await press("retry");
  await play(page, "F5");
  assert.deepEqual([await said(), await drawn(".triangle")], [["Your move", "And now?"], 1]);
  await play(page, "G5");
  assert.equal(await text("status"), "Wrong");
  await press("undo");
  await play(page, "D4");
  assert.deepEqual([await said(), (await stones(page)).includes("white E3")], [["Solved", "Correct"], true]);
  await press("retry");
  await play(page, "A1");
  assert.deepEqual(await said(), ["Not the answer", "That move is not in the record's solution."]);
  await press("retry");
  await play(page, "E4");
  assert.equal(await text("status"), "Solved");
});

test("a solution may be unmarked, headed by a name, or repeat its first move", async () => {
  for (const lines of [
    ";B[fe];W[ef];B[df]",
    "(;N[Failure];B[ee];W[ef])(;N[Correct];B[fe];W[ef];B[df])",
    "(;B[fe];W[ef];B[ge]C[Wrong])(;B[fe];W[ef];B[df]C[RIGHT])",
  ]) {
    await open(`(;${SHAPE}${lines})`);
    assert.equal(await text("node-name"), "");
    await play(page, "F5");
    assert.deepEqual(await said(), ["Your move", "Right so far."], lines);
    await play(page, "D4");
    assert.equal(await text("status"), "Solved", lines);
  }
});

test("tries never enter the record, and cannot be deleted with its solution", async () => {
  await open(`(;${SHAPE};B[fe];W[ef];B[df])`);
  await play(page, "F5 A1");
  await page.keyboard.press("Delete");
  await page.reload();
  await settled(page);
  assert.deepEqual([await text("progress"), shape(await save())], ["Move 3", "(B[fe]W[ef]B[df])"]);
  await press("leave last");
  assert.deepEqual([await text("progress"), shape(await save())], ["Move 3", "(B[fe]W[ef]B[df])"]);
  assert.doesNotMatch(await stones(page), /A1/);
  await open(`(;${THREE})`);
  await play(page, "A9");
  assert.deepEqual([await text("status"), shape(await save())], ["Wrong", "()"]);
});

test("Next goes through a collection, past games that cannot be read, and what is solved is marked", async () => {
  const damaged = "(;SZ[9];B[aa];[bb])";
  await open(`(;GM[4])(;${SHAPE};B[fe])${damaged}(;${SHAPE};W[ee])`);
  assert.match(await text("toast"), /^Game 1 cannot be read\. .*not Go/);
  await play(page, "F5");
  await press("next");
  await page.getByText("White to play.").waitFor();
  await page.reload();
  await settled(page);
  assert.deepEqual(
    (await page.locator("#game-menu option").allTextContents()).map((label) => label.slice(11)),
    [" (cannot be read)", " ✓", " (cannot be read)", ""],
  );
  assert(!(await page.isVisible("#next")) && (await save()).includes(damaged));
});

test("the solver poses the group that is chosen, says what is settled, and refutes a try", async (context) => {
  const server = await startServer("--visits", "300");
  context.after(server.stop);
  const tab = await newTab(context, {}, server.address);
  const staked = () => tab.locator("#board .stake").count();
  await open("(;SZ[19]AB[fa][fb][ac:fc]AW[ba][da][ea][ab:eb])", tab);
  assert.deepEqual([await tab.innerText("#status"), await staked()], ["Already alive", 8]);
  assert.match(await tab.innerText("#advice"), /^The marked stones are already alive/);

  // A second corner, in which White has only two points.
  await open(`(;${THREE}AB[fi][fh][fg:ig]AW[gi][gh:ih]C[White to play])`, tab);
  await play(tab, "G1");
  assert.deepEqual([await tab.innerText("#status"), await staked()], ["Already dead", 4]);
  await play(tab, "A8");
  assert.match(await tab.innerText("#advice"), /^White to play and save the marked stones\./);
  await play(tab, "B9");
  assert.deepEqual([await said(tab), await staked()], [["Solved", "Solved: white lives."], 5]);

  await open(`(;${THREE};B[ba]C[the answer])`, tab);
  await play(tab, "A9");
  assert.deepEqual(await said(tab), ["Wrong", "Wrong. After B9, white lives."]);
  assert.doesNotMatch(await stones(tab), /A9/);
});
