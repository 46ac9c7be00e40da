// Starts kalpa and a browser, and uses the page as a person would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";
import { gameAt, lineOf } from "../../src/protocol/web/page/tree.js";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const KALPA = process.env.KALPA ?? fileURLToPath(new URL("../../target/release/kalpa", import.meta.url));

/** @param {string[]} options */
export async function startServer(...options) {
  const args = ["web", "--port", "0", "--threads", "1", "--seed", "1", ...options];
  const child = spawn(KALPA, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [address] = await once(createInterface({ input: child.stdout }), "line");
  return { address: String(address), stop: () => child.kill() };
}

/** @param {string} variable @param {string[]} names */
function program(variable, ...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert(path, `put ${names[0]} on PATH, or name it in ${variable}`);
  return path;
}

export const IS_FIREFOX = process.env.ENGINE === "firefox";

/**
 * Chromium, or a stock Firefox by WebDriver BiDi.
 * @param {string} [downloadsPath]
 */
export function startBrowser(downloadsPath) {
  if (IS_FIREFOX) {
    const executablePath = program("FIREFOX", "firefox", "firefox-esr");
    // A field reports a change only in a window that has the focus, which the list of downloads would take.
    const firefoxUserPrefs = {
      "focusmanager.testmode": true,
      "browser.download.alwaysOpenPanel": false,
      "browser.download.panel.shown": true,
      "ui.prefersReducedMotion": 1,
    };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs, downloadsPath });
  }
  const executablePath = program("CHROMIUM", "chromium");
  const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: quiet.map((feature) => `--disable-${feature}`) });
}

/**
 * A browser profile that lists its pages' script errors, and their requests to anywhere but `address`.
 * @param {Browser} browser
 * @param {string} address
 * @param {string[]} faults
 * @param {BrowserContextOptions} options
 */
export async function newProfile(browser, address, faults, options = {}) {
  const viewport = { width: 840, height: 560 };
  const profile = await browser.newContext({ viewport, reducedMotion: "reduce", ...options });
  profile.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  profile.on("weberror", (error) => faults.push(error.error().message));
  profile.on(
    "console",
    (message) => message.text().includes("Content Security") && faults.push(message.text()),
  );
  profile.on("request", (request) => request.url().includes(address) || faults.push(request.url()));
  return profile;
}

/**
 * Waits until the engine has done all that the last action called for.
 * @param {Page} page
 */
export const settled = (page) =>
  page.waitForFunction(() => document.getElementById("game")?.dataset.activity === "idle");

/**
 * Clicks with the mouse, without waiting for the element to hold still: nothing moves in these tests.
 * @param {Page} page
 * @param {string} selector
 */
export const click = (page, selector) => page.click(`${selector} >> visible=true`, { force: true });

/**
 * The second click of a double click, on whatever is at that place by now. Playwright's own all count as the first in
 * Firefox, and in Chromium they do not wait for the page in between.
 * @param {Page} page
 * @param {Vec2} place
 */
export const clickAgain = (page, place) => dispatchClick(page, place, { pointerType: "mouse", detail: 2 });

/**
 * A tap that the browser takes for a single one, however soon it follows another.
 * @param {Page} page
 * @param {Vec2} place
 */
export const tapSlowly = (page, place) => dispatchClick(page, place, { pointerType: "touch", detail: 1 });

/**
 * @param {Page} page
 * @param {Vec2} place
 * @param {{pointerType: string, detail?: number}} how
 */
function dispatchClick(page, [clientX, clientY], how) {
  return page.evaluate(
    (init) => {
      for (const kind of ["pointerdown", "pointerup", "click"])
        document.elementFromPoint(init.clientX, init.clientY)?.dispatchEvent(new PointerEvent(kind, init));
    },
    { bubbles: true, cancelable: true, clientX, clientY, ...how },
  );
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<Vec2>}
 */
export async function centreOf(page, selector) {
  const box = await page.locator(selector).boundingBox();
  assert(box, selector);
  return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
}

/**
 * Replaces a field's text. The last character is typed, since Firefox reports no change that a script has made.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
export async function fill(page, selector, text) {
  await page.fill(selector, text.slice(0, -1));
  await page.keyboard.press("End");
  await page.keyboard.type(text.slice(-1));
}

/**
 * Opens the dialog for a game of the gallery.
 * @param {Page} page
 * @param {string} preset
 */
export async function choose(page, preset) {
  if (await page.isVisible("#new")) await click(page, "#new");
  await click(page, `[data-rules="${preset}"]`);
  await page.waitForSelector("#setup[open]");
}

/**
 * Fills in a field and leaves it.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
export const enter = (page, selector, text) =>
  fill(page, selector, text).then(() => page.keyboard.press("Tab"));

/**
 * Waits until the dialog's rules string is this.
 * @param {Page} page
 * @param {string} rules
 */
export const rulesBecome = (page, rules) =>
  page.waitForFunction(
    (rules) => /** @type {HTMLInputElement} */ (document.getElementById("rules-text")).value === rules,
    rules,
  );

/**
 * Starts a game from the gallery. A `clock` is its kind and then the numbers of its fields.
 * @param {Page} page
 * @param {string} preset
 * @param {{opponent?: string, colour?: Colour, size?: string, rules?: string, clock?: string}} choices
 */
export async function begin(
  page,
  preset,
  { opponent = "engine", colour = "black", size, rules, clock } = {},
) {
  await choose(page, preset);
  if (!(await page.isChecked(`[value=${opponent}]`))) await click(page, `[value=${opponent}]`);
  if (opponent === "engine") await click(page, `[name=colour][value=${colour}]`);
  if (clock) {
    const [kind, ...numbers] = clock.split(" ");
    await page.selectOption("#clock-kind", kind);
    for (const [at, number] of numbers.entries())
      await enter(page, `#clock-${["main", "period", "count"][at]}`, number);
  }
  if (size) await fill(page, "#board-size", size);
  if (rules) {
    if (!(await page.isVisible("#rules-text"))) await click(page, "#setup summary");
    await fill(page, "#rules-text", rules);
  }
  await confirm(page);
}

/**
 * Gives up the current game if the page asks, and waits for the next.
 * @param {Page} page
 * @param {() => Promise<unknown>} act
 */
export async function replacing(page, act) {
  await page.evaluate(() => document.getElementById("game")?.removeAttribute("data-activity"));
  const isChanged = (await session(page))?.changed;
  await act();
  if (isChanged) await click(page, "#unsaved [value=discard]");
  await page.waitForSelector("#game[data-activity]");
}

/** Presses Resign, and confirms it. @param {Page} page */
export async function resign(page) {
  await click(page, "#resign");
  await click(page, "#resigning [value=resign]");
  await page.waitForSelector("#again");
  await settled(page);
}

/** Presses Start. @param {Page} page */
export const confirm = (page) => replacing(page, () => click(page, "#begin"));

/** @param {Page} page @returns {Promise<Session>} */
export const session = (page) => page.evaluate(() => JSON.parse(sessionStorage["kalpa.session.3"] ?? "null"));

/** @param {Page} page */
export async function tree(page) {
  const { games, current } = await session(page);
  return /** @type {GameTree} */ (games[current].tree);
}

/**
 * The line that is on the board, and the number of its steps that have been played.
 * @param {Page} page
 */
export async function stored(page) {
  const shown = await tree(page);
  return { game: gameAt(shown, lineOf(shown).at(-1) ?? 0), at: gameAt(shown, shown.at).steps.length };
}

/**
 * @template {keyof Calls | "status"} Name
 * @param {string} address
 * @param {Name} name
 * @param {unknown} request
 * @returns {Promise<(Calls & {status: [null, {searches: number}]})[Name][1]>}
 */
export async function ask(address, name, request = null) {
  const response = await fetch(new URL(`api/${name}`, address), {
    method: "POST",
    body: JSON.stringify(request),
  });
  return response.json();
}

/**
 * Where a point is in the window.
 * @param {Page} page
 * @param {string} name
 */
export async function locate(page, name) {
  const { drawing } = await ask(page.url(), "start", { rules: (await stored(page)).game.rules });
  assert(drawing.names.includes(name), `no point ${name}`);
  return page.evaluate(([x, y]) => {
    const board = /** @type {SVGSVGElement} */ (document.querySelector("#board"));
    board.scrollIntoView({ block: "nearest" });
    const place = new DOMPoint(x, y).matrixTransform(board.getScreenCTM() ?? undefined);
    return /** @type {Vec2} */ ([place.x, place.y]);
  }, drawing.points[drawing.names.indexOf(name)]);
}

/**
 * Clicks each of these points, or `pass`, `swap` or `dagger`, and waits for what follows.
 * @param {Page} page
 * @param {string} words
 */
export async function play(page, words) {
  for (const word of words.split(" ")) {
    if (["pass", "swap", "dagger"].includes(word)) await click(page, `#${word}`);
    else await page.mouse.click(...(await locate(page, word)));
    await settled(page);
  }
}

/**
 * Playwright cannot touch Firefox's screen, so there the page gets the events that a finger would cause.
 * @param {Page} page
 * @param {Vec2} place
 */
export function tap(page, place) {
  if (!IS_FIREFOX) return page.touchscreen.tap(...place);
  return tapSlowly(page, place);
}

/**
 * The stones that are drawn, such as `black C3, white D4`.
 * @param {Page} page
 */
export function stones(page) {
  return page.$$eval("#board .stone:not(.leaving)", (all) =>
    all
      .map((stone) => `${stone.classList[1]} ${stone.getAttribute("data-point")}`)
      .sort()
      .join(", "),
  );
}
