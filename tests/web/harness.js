// Starts kalpa and Chromium, and uses the page as a person would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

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

export function startBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "put chromium on PATH, or name it in CHROMIUM");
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
  profile.setDefaultTimeout(60_000);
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
 * Starts a game from the gallery.
 * @param {Page} page
 * @param {string} preset
 * @param {{opponent?: string, colour?: Colour, size?: string, rules?: string}} choices
 */
export async function begin(page, preset, { opponent = "engine", colour = "black", size, rules } = {}) {
  if (await page.isVisible("#new")) await click(page, "#new");
  await click(page, `[data-rules="${preset}"]`);
  await page.waitForSelector("#setup[open]");
  if (!(await page.isChecked(`[value=${opponent}]`))) await click(page, `[value=${opponent}]`);
  if (opponent === "engine") await click(page, `[value=${colour}]`);
  if (size) await page.fill("#board-size", size);
  if (rules) {
    if (!(await page.isVisible("#rules-text"))) await click(page, "#setup summary");
    await page.fill("#rules-text", rules);
  }
  await click(page, "#begin");
  await page.waitForSelector("#game");
}

/**
 * The game that the tab has stored.
 * @param {Page} page
 * @returns {Promise<{game: Game, at: number}>}
 */
export const stored = (page) => page.evaluate(() => JSON.parse(sessionStorage["kalpa.session.1"]));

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
    return /** @type {Place} */ ([place.x, place.y]);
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
