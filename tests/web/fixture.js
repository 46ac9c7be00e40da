// The server, browser and tab that the tests share.

import assert from "node:assert/strict";
import { mkdtemp, readFile, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, beforeEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  IS_FIREFOX,
  begin,
  click,
  newProfile,
  replacing,
  resign,
  settled,
  startBrowser,
  startServer,
} from "./harness.js";

const downloads = await mkdtemp(join(tmpdir(), "kalpa-"));
export const [{ address, stop }, browser] = await Promise.all([
  startServer("--visits", "16", "--no-resign", "--level", "10"),
  startBrowser(downloads),
]);
/** @type {string[]} */
export const faults = [];
export const page = await (await newProfile(browser, address, faults)).newPage();
await page.goto(address);

beforeEach(() => page.bringToFront());
afterEach(() => assert.deepEqual(faults.splice(0), []));
after(async () => {
  await browser.close();
  stop();
  await rm(downloads, { recursive: true });
});

/**
 * A tab of a browser that has never seen kalpa. Time stands still in it, except when `elapse` moves it on.
 * @param {import("node:test").TestContext} context
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function newTab(context, options = {}, at = address) {
  const profile = await newProfile(browser, at, faults, options);
  context.after(() => profile.close());
  await profile.addInitScript(() => (Date.now = () => 1.8e12 + Number(localStorage.elapsed ?? 0)));
  const tab = await profile.newPage();
  await tab.goto(at);
  await tab.bringToFront();
  return tab;
}

/** @param {import("playwright-core").Page} tab @param {number} seconds */
export const elapse = (tab, seconds) =>
  tab.evaluate(
    (seconds) => (localStorage.elapsed = Number(localStorage.elapsed ?? 0) + 1000 * seconds),
    seconds,
  );

export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true };

/** The moves and brackets of a record. @param {string} record */
export const shape = (record) => record.match(/[()]|(?<=;)[BW]\[\w*\]|KRESIGN/g)?.join("");

/** @param {string} id */
export const text = (id) => page.innerText(`#${id}`);

/** @param {string} selector */
export const drawn = (selector) => page.locator(`#board ${selector}`).count();

/** Presses each of these buttons, and waits for what follows. @param {string} ids */
export async function press(ids, tab = page) {
  for (const id of ids.split(" "))
    await (id === "resign" ? resign(tab) : click(tab, `#${id}`).then(() => settled(tab)));
}

/** @param {string} rules */
export async function withFriend(rules) {
  await begin(page, "go", { opponent: "friend", rules });
  await settled(page);
}

/** @param {string | Buffer} record */
export const offer = (record, tab = page, name = "a.sgf") =>
  tab.setInputFiles("#record-file", { name, mimeType: "text/plain", buffer: Buffer.from(record) });

/** @param {string | Buffer} record */
export async function open(record, tab = page) {
  await replacing(tab, () => offer(record, tab));
  await settled(tab);
}

/** Playwright hears of no download from Firefox, so this waits for a whole record in the folder. */
async function arrival() {
  for (let tries = 0; tries < 3000; tries++, await sleep(20)) {
    const name = (await readdir(downloads)).find((name) => name.endsWith(".sgf"));
    const record = name ? await readFile(join(downloads, name), "utf8").catch(() => "") : "";
    if (name && record.endsWith(")\n")) return rm(join(downloads, name)).then(() => ({ name, record }));
  }
  assert.fail("nothing was saved");
}

/** The file that a click saves. */
export async function download(selector = "#save", tab = page) {
  if (IS_FIREFOX) return click(tab, selector).then(arrival);
  const [file] = await Promise.all([tab.waitForEvent("download"), click(tab, selector)]);
  return { name: file.suggestedFilename(), record: await readFile(await file.path(), "utf8") };
}

export const save = async (tab = page) => (await download("#save", tab)).record;
