// Keeping a tab's session. Session storage brings it through a reload, and no other tab shares that. While it is
// unsaved, local storage has a copy, which outlives the tab.

import { toast } from "./dom.js";

const KEY = "kalpa.session.3";
const COPIES = "kalpa.unsaved.";
const PREFERENCES = "kalpa.preferences";

/** New with each load, since a duplicated tab starts with the same session storage. */
const ownCopy = COPIES + crypto.randomUUID();

/** @param {Storage} storage @param {string} key */
export function load(storage, key) {
  try {
    return JSON.parse(storage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Version 2 had `pages` for `games`, and `sheet` for `tree`. A later session is returned as it is.
 * @param {Session & {pages?: (FileGame & {sheet: GameTree | null})[]}} stored
 * @returns {Session}
 */
export function fromVersion2({ pages, ...session }) {
  return {
    ...session,
    games: pages?.map(({ sheet, ...game }) => ({ ...game, tree: sheet })) ?? session.games,
  };
}

/** @returns {Session | null} */
export const loadSession = () => load(sessionStorage, KEY);

/** Whether the browser has refused the latest session. */
export let isAtRisk = false;

/** @param {Session} session */
export function storeSession(session) {
  try {
    if (session.copy) localStorage.removeItem(session.copy);
    localStorage.removeItem(ownCopy);
    session.copy = ownCopy;
    const text = JSON.stringify(session);
    // If the new one does not fit, a reload must not bring back an old one.
    sessionStorage.clear();
    if (session.changed) localStorage.setItem(ownCopy, text);
    sessionStorage.setItem(KEY, text);
    isAtRisk = false;
  } catch {
    if (!isAtRisk) toast("The browser will not store this game, so save it before you reload.");
    isAtRisk = true;
  }
}

/**
 * What other tabs have left unsaved, the latest first.
 * @returns {Session[]}
 */
export function leftUnsaved() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(COPIES) && key !== ownCopy);
  return keys
    .flatMap((key) => load(localStorage, key) ?? [])
    .map(fromVersion2)
    .sort((a, b) => b.changed - a.changed);
}

/** @param {Session} session */
export const discard = (session) => localStorage.removeItem(session.copy ?? "");

/** @returns {Preferences} */
export const loadPreferences = () => load(localStorage, PREFERENCES) ?? {};

/** @param {Preferences} changed */
export function storePreferences(changed) {
  try {
    localStorage.setItem(PREFERENCES, JSON.stringify({ ...loadPreferences(), ...changed }));
  } catch {
    // A full store must not keep the game from starting.
  }
}
