// Puts a pasted map or a link on the board. All that is valid is kept, and the rest is flagged.

import { post, refusal } from "./api.js";
import { theBox } from "./box.js";
import { codeOf, gridOf } from "./cells.js";
import { byId } from "./dom.js";
import { showFailure } from "./failures.js";
import { legalStarts } from "./judging.js";
import { isForPage, readLink } from "./links.js";
import { showNotice } from "./messages.js";
import { PLAIN, conditionKey, ketchupTiles, named } from "./options.js";
import { deal, fitted, mapOf, search, takeMap } from "./searches.js";
import { amend, state } from "./store.js";

let catalog;

/** The map's grid. A board that implies no player count keeps the page's, with a `doubt` to show. */
async function readMap(map, players, signal) {
  const scored = await post("score", { map, players }, signal).catch(refusal);
  if (!(scored instanceof Error)) return { grid: mapOf(scored) };
  if (players !== null) throw scored;
  const odd = await post("score", { map, players: state.players }, signal);
  const { columns, cells } = gridOf(odd.code);
  const size = `${columns} × ${cells.length / columns} tiles`;
  return { grid: mapOf(odd), doubt: `No standard board has ${size}. Is the code cut off? It is judged for ${state.players} players.` };
}

/** For a map that does not say. Null leaves it to the box. */
async function ketchupOf(grid, preset, signal) {
  const isOwned = theBox().ketchup;
  if (grid.players === 6) return null;
  if (ketchupTiles(grid.cells).length) return isOwned ? null : true;
  if (!isOwned && !state.ketchup) return null;
  // A map that was dealt with Ketchup may happen to hold none of its tiles.
  const { balanced } = await post("score", { map: codeOf(grid), players: grid.players, preset, ketchup: true }, signal);
  return isOwned ? (balanced ? null : false) : balanced || null;
}

/** What a link asks for, over those of the user's own choices that still apply. `exclude` was the last link's. */
function overOwn({ preset, ownKetchup, fair, rules, conditions, locks }, own, players) {
  const before = { ...own, ...fitted(own, players) };
  const isKept = (mine) =>
    mine.kind !== "exclude" &&
    !conditions.some((each) => conditionKey(each) === conditionKey(mine)) &&
    !(mine.kind === "include" && named(conditions, "exclude").includes(mine.name));
  return {
    preset,
    ownKetchup,
    players,
    fair: fair ?? before.fair,
    rules: { ...before.rules, ...rules },
    conditions: [...conditions, ...before.conditions.filter(isKept)],
    locks: [...new Set([...locks, ...before.locks])],
  };
}

/** Says what of a link did not come to be in force. */
function flag(linked, faults = [], doubt = "") {
  const isLost = (name) => named(state.conditions, "exclude").includes(name);
  const why = (name) => (isLost(name) ? "that tile is lost" : linked.map ? "that tile is not on the map" : "it needs the link's map");
  const points = [
    ...linked.faults,
    ...named(linked.conditions, "include").filter(isLost).map((name) => `include=${name}: ${why(name)}`),
    ...linked.locks.filter((name) => !state.locks.includes(name)).map((name) => `lock=${name}: ${why(name)}`),
    ...faults,
  ];
  const text = [doubt, points.length && "Left out of the link:"].filter(Boolean).join(" ");
  if (text) showNotice(text, { points });
}

function dealLinked(linked, own) {
  const changes = { ...overOwn(linked, own, linked.players ?? state.players), cells: [], locks: [] };
  if (state.cells.length === 0) amend(changes); // a map on the board stays, for Undo
  const afterwards = () => flag(linked, linked.entrances.map((square) => `at=${square}: it needs the link's map`));
  deal({ ...changes, seed: linked.seed }, { afterwards });
}

function showLinked(linked, own, { onLoad, onRefusal, remark }) {
  const again = () => showLinked(linked, own, { onLoad, onRefusal, remark });

  async function question(signal) {
    const { grid, doubt } = await readMap(linked.map, linked.players, signal);
    const ownKetchup = linked.ownKetchup ?? (await ketchupOf(grid, linked.preset, signal));
    const starts = await legalStarts({ ...grid, entrances: linked.entrances }, signal);
    return { grid, doubt, ownKetchup, starts };
  }

  function onAnswer({ grid, doubt, ownKetchup, starts: { entrances, refused } }) {
    const changes = overOwn({ ...linked, ownKetchup }, own, grid.players);
    takeMap({ ...changes, ...grid, ...(linked.entrances.length && { entrances }) }, remark);
    onLoad?.();
    const seed = linked.seed === undefined ? [] : [`seed=${linked.seed}: the link has its map already`];
    flag(linked, [...seed, ...refused.map(({ entrance, why }) => `at=${entrance}: ${why}`)], doubt);
  }

  function onFailure(failure) {
    if (failure.code === "bad_input") return onRefusal(failure.message);
    showFailure(failure, again);
    // A tap that dealt a map now would take the link out of the address.
    document.documentElement.toggleAttribute("data-loading", state.cells.length === 0);
  }

  search({ words: "Reading the map…", isLoad: true, question, onAnswer, onFailure, again });
}

/** Shows what the page's own address asks for. If the server fails, the address stays for another try. */
export function openLink(query) {
  const [linked, own] = [readLink(query, catalog), { ...state, ...PLAIN, locks: [] }];
  if (linked.map === null) return dealLinked(linked, own);
  const onRefusal = (why) => dealLinked({ ...linked, map: null, faults: [`map=${linked.map}: ${why}. Here is a new one`, ...linked.faults] }, own);
  showLinked(linked, own, { onRefusal });
}

/** Loads a map as it was pasted, or a link to anyone's server or deck. `onRefusal(why)` is for text that is no map. */
export function load(text, onRefusal) {
  const deckQuery = text.match(/\S#(map=\S*)/i)?.[1]; // it holds a bare map
  const query = !deckQuery && text.match(/\?[^?#\s=]*=[^#\s]*/)?.[0];
  const conditions = state.conditions.filter(({ kind }) => kind === "exclude");
  const bare = { preset: state.preset, conditions, map: deckQuery ? readLink(deckQuery, catalog).map : text };
  const linked = query && isForPage(query, catalog) ? readLink(query, catalog) : { ...readLink("", catalog), ...bare };
  if (linked.map === null) return dealLinked(linked, state);
  const onLoad = () => byId("verdict").scrollIntoView({ block: "nearest" });
  showLinked(linked, state, { onLoad, onRefusal, remark: "Map loaded." });
}

export function startLoading(known) {
  catalog = known;
  amend({ players: catalog.players.includes(state.players) ? state.players : catalog.players[0] });
}
