// Nothing is lost: not by saving, not by starting another game, not by closing the tab, and not by any click.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
// @ts-expect-error It comes without types.
import sgf from "@sabaki/sgf";
import {
  address,
  browser,
  download,
  faults,
  offer,
  open,
  page,
  press,
  save,
  text,
  withFriend,
} from "./fixture.js";
import { begin, click, newProfile, play, settled, tree, stones } from "./harness.js";

/** @typedef {{data: Record<string, string[]>, children: Parsed[]}} Parsed */

/**
 * Each node of each game, as another program's parser reads it. `CA` tells how the file is written, not what it holds.
 * @param {string} record
 */
function nodesOf(record) {
  /** @type {{data: Parsed["data"], children: number}[]} */
  const nodes = [];
  /** @type {Parsed[]} */
  const waiting = sgf.parse(record.replace(/\r\n?/g, "\n")).reverse();
  for (let node; (node = waiting.pop()); waiting.push(...node.children.toReversed())) {
    delete node.data.CA;
    nodes.push({ data: node.data, children: node.children.length });
  }
  return nodes;
}

const AWKWARD = join(process.env.SHARED ?? "../../../shared", "data/awkward");
const skip = !existsSync(AWKWARD) && "the shared records are not here";

test("every awkward record has an equal tree after Open and Save", { skip }, async () => {
  const names = readdirSync(AWKWARD).filter((name) => name.endsWith(".sgf"));
  assert(names.length >= 39);
  await open("(;SZ[5])");
  await press("show-winrate");
  for (const name of names) {
    const bytes = readFileSync(join(AWKWARD, name));
    const encoding = /euc_kr|gbk|latin1|shift_jis/.exec(name)?.[0].replace("euc_", "euc-") ?? "utf-8";
    await open(bytes);
    assert.deepEqual(nodesOf(await save()), nodesOf(new TextDecoder(encoding).decode(bytes)), name);
  }
  await press("show-winrate");
});

test("saving changes only what the user did", async () => {
  const record =
    "(;FF[4]SZ[5]PB[ann]PW[bo]XY[1][2];B[cc]BL[12.5]LB[aa:x\\:y]C[old](;W[];B[])(;W[bb]TE[1]))(;SZ[9]GN[two];B[aa])";
  await open(record);
  assert.match(await text("status"), /wins/);
  assert.deepEqual(nodesOf(await save()), nodesOf(record));
  await press("back back");
  await page.fill("#comment", "new");
  await page.selectOption("[data-colour=black]", "4");
  await settled(page);
  assert.deepEqual(
    nodesOf(await save()),
    nodesOf(record.replace("old", "new").replace("XY", "KSEAT[B:4]XY")),
  );
});

test("a seat at a rank plays, and comes back from a record", async () => {
  await begin(page, "chinese", { size: "7" });
  await page.selectOption("[data-colour=white]", "8k");
  await settled(page);
  await play(page, "D4");
  assert.match(await stones(page), /white/);
  const record = await save();
  assert.match(record, /KSEAT\[W:8k\]/);
  await open(record);
  assert.equal(await page.inputValue("[data-colour=white]"), "8k");
});

test("the agreed dead stones, a resignation and the engine's seats come back", async () => {
  await withFriend("chinese board=square:7 komi=0.5");
  await play(page, "D1 E1 D2 E2 D3 E3 D4 E4 D5 E5 D6 E6 D7 E7 B4 A1 B6 pass pass A1");
  await open(await save());
  assert.equal(await text("status"), "White wins by 13.5");
  assert.match(await text("facts"), /W\+13\.5/);
  await play(page, "A1");
  assert.match(await save(), /RE\[B\+6\.5\]/);

  await begin(page, "chinese", { size: "7" });
  await page.selectOption("[data-colour=white]", "3");
  await settled(page);
  await play(page, "D4");
  await press("resign");
  const { name, record } = await download();
  assert.match(name, /^\d{4}-\d\d-\d\d-black-vs-kalpa\.sgf$/);
  assert(
    record.includes(`DT[${name.slice(0, 10)}]`) && record.includes("RE[W+R]") && !record.includes("KRESIGN"),
    record,
  );
  await open(record);
  assert.deepEqual(
    [await text("status"), await page.inputValue("[data-colour=white]")],
    ["White wins by resignation", "3"],
  );
  await press("remove");
  await play(page, (await stones(page)).includes("B2") ? "F6" : "B2");
  assert.equal(await text("progress"), "Move 4");
  assert.doesNotMatch(await save(), /RE\[/);
});

test("a server's territory marks say which stones were dead, and an older save keeps kalpa's name", async () => {
  await open("(;SZ[3]KM[0]RU[Chinese];B[bb];W[aa];B[];W[]TW[bb])");
  assert.equal(await text("status"), "White wins by 9");
  await open("(;SZ[7]AP[kalpa:0.1.0]PW[kalpa];B[dd])");
  assert.equal(await page.textContent("[data-colour=white] :checked"), "kalpa");
  assert.match(await save(), /PW\[kalpa\]/);
});

test("an unsaved game is not replaced without asking", async () => {
  await withFriend("go board=square:5");
  await play(page, "C3");
  await offer("(;SZ[9])");
  await click(page, "#unsaved [value='']");
  assert.equal(await stones(page), "black C3");
  await offer("(;SZ[9];B[aa])");
  assert.match((await download("#unsaved [value=save]")).record, /B\[cc\]/);
  await page.waitForSelector("#board [data-point=A9]");
  await offer("(;SZ[9];B[bb])", page, "Saved Game.ngf");
  await page.waitForSelector("#board [data-point=B8]");
  assert.equal((await download()).name, "Saved Game.sgf");
});

test("a closed tab's game is offered again, and so is one that an earlier release stored", async () => {
  const profile = await newProfile(browser, address, faults);
  const [first, second] = [await profile.newPage(), await profile.newPage()];
  await first.goto(address);
  await first.evaluate(
    (earlier) => sessionStorage.setItem("kalpa.session.1", earlier),
    readFileSync("session-1.json", "utf8"),
  );
  await first.reload();
  await settled(first);
  assert.deepEqual(
    [await stones(first), await first.innerText("#progress")],
    ["black C3, white D4", "2 of 3"],
  );
  assert.deepEqual(
    [await first.inputValue("#comment"), await first.inputValue("[data-colour=white]")],
    ["two", "3"],
  );
  await first.close();
  await second.goto(address);
  await second.getByText("Resume").click();
  await settled(second);
  await press("last", second);
  assert.equal(await second.innerText("#status"), "Black wins by resignation");
  await click(second, "#new");
  await second.waitForSelector(".card");
  assert(!(await second.isVisible("#unsaved-games")));
  await profile.close();
});

test("what earlier releases stored is saved whole", async () => {
  const restore = async (/** @type {"sessionStorage" | "localStorage"} */ storage, key = "", file = "") => {
    // A page that is not kalpa's own leaves the storage alone when it closes.
    await page.goto(new URL("page.css", address).href);
    await page.evaluate(
      ([storage, key, text]) => {
        [sessionStorage, localStorage].forEach((old) => old.clear());
        window[storage].setItem(key, text);
      },
      /** @type {const} */ ([storage, key, readFileSync(file, "utf8")]),
    );
    await page.goto(address);
    if (storage === "localStorage") await page.getByText("Resume").click();
    await settled(page);
    return (await save()).replaceAll("\n", "");
  };
  const line = await restore("sessionStorage", "kalpa.session.1", "session-1-counted.json");
  for (const part of [
    "PB[ann]",
    "EV[Cup]",
    "BR[3k]",
    "RE[B+9]",
    "C[root]",
    ";B[bb];W[aa]C[two];B[];W[]",
    "KDEAD[aa]",
  ])
    assert(line.includes(part), `${part} in ${line}`);
  assert.match(await text("facts"), /Event\s+Cup/);
  const trees = [
    await restore("sessionStorage", "kalpa.session.2", "session-2.json"),
    await restore("localStorage", "kalpa.unsaved.1", "session-2.json"),
  ];
  // The release that wrote session-2.json saved session-2.sgf from it.
  assert.deepEqual(trees, Array(2).fill(readFileSync("session-2.sgf", "utf8").replaceAll("\n", "")));
  await press("undo");
  assert.equal(await stones(page), "black C3, black D2, white B4");
  // A timed game that was lost on time, and a new line in it, from before the page had clocks.
  assert.equal(
    await restore("sessionStorage", "kalpa.session.3", "session-3.json"),
    readFileSync("session-3.sgf", "utf8").replaceAll("\n", ""),
  );
  await press("resign");
  assert.match(await save(), /RE\[W\+T\]/);
  // A problem with a wrong try, from when tries were part of the record.
  const tried = await restore("sessionStorage", "kalpa.session.2", "session-2-problem.json");
  assert(tried.endsWith("(;B[ba])(;B[aa];W[ba]))"), tried);
  await press("retry");
  await play(page, "B9");
  assert.match(await text("advice"), /^(Right so far|Solved)/);
  assert.equal((await save()).replaceAll("\n", ""), tried);
});

test("while the server is down, Undo changes nothing", async () => {
  await withFriend("go board=square:5");
  await play(page, "C3 D4");
  await page.route("**/api/*", (route) => route.abort());
  await press("undo remove");
  await page.unroute("**/api/*");
  assert.match(await text("toast"), /does not answer/);
  assert.deepEqual([await stones(page), await text("progress")], ["black C3, white D4", "Move 2"]);
});

/** Each way from the root of the saved record, by its moves. @param {string} record */
function waysOf(record) {
  const ways = new Set();
  /** @type {[Parsed, string][]} */
  const waiting = [[sgf.parse(record)[0], ""]];
  for (const [{ data, children }, before] of waiting) {
    const way = before + ["B", "W"].flatMap((name) => (data[name] ? `${name}[${data[name]}]` : [])).join("");
    ways.add(way);
    for (const child of children) waiting.push([child, way]);
  }
  return ways;
}

test("random actions never lose a move that Undo cannot bring back", async () => {
  let state = 17;
  const below = (/** @type {number} */ count) =>
    Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * count);
  const buttons =
    "pass resign undo undo redo first back forward last remove remove promote set-up pause leave".split(" ");
  for (const start of [
    "(;SZ[5]RE[B+R];B[cc];W[bb](;B[dd];W[bd])(;B[cb]))",
    "(;RU[progressive]SZ[5]KSEAT[W:2];B[cc])",
  ]) {
    await open(start);
    const seen = waysOf(start);
    for (let count = 1; count <= 70; count++) {
      const [kind, choice] = [below(20), below(1000)];
      // Sent from within the page, and often without waiting for the action before.
      await page.evaluate(
        ([selector, choice]) => {
          const all = [...document.querySelectorAll(selector)].filter(
            (element) => !element.closest("[hidden]"),
          );
          const target = all[choice % all.length];
          const { x, y, width, height } = target?.getBoundingClientRect() ?? new DOMRect();
          const [across, down] = [choice % 5, Math.floor(choice / 5) % 5].map((line) => (line + 1.3) / 6.6);
          const place = { clientX: x + width * across, clientY: y + height * down };
          if (!target?.matches(":disabled"))
            target?.dispatchEvent(new MouseEvent("click", { bubbles: true, ...place }));
          document.querySelectorAll("dialog").forEach((dialog) => dialog.close("resign"));
        },
        /** @type {const} */ ([
          kind < 8 ? "#board .face" : kind < 10 ? "[data-node]" : `#${buttons[choice % buttons.length]}`,
          choice,
        ]),
      );
      if (below(3) > 0) await settled(page);
      if (count % 10 === 0)
        await settled(page)
          .then(() => save())
          .then(waysOf)
          .then((ways) => ways.forEach((way) => seen.add(way)));
      if (count === 35) await page.reload().then(() => settled(page));
    }
    // Whatever the timing made of that, it ends with a deletion.
    await settled(page);
    if (await page.isVisible("#leave")) await press("leave");
    await press("first forward remove");
    const { nodes, cuts } = await tree(page);
    assert(
      cuts.length > 0 && seen.size > waysOf(start).size,
      `${cuts.length} deletions and ${seen.size} ways`,
    );
    while ((await tree(page)).cuts.length > 0) await press("undo");
    const kept = waysOf(await save());
    assert.deepEqual(
      [...seen].filter((way) => !kept.has(way)),
      [],
    );
    const linked = (await tree(page)).nodes.flatMap((node) => node.children);
    assert(nodes.every((_, id) => id === 0 || linked.includes(id)));
  }
});
