// The deck's maps, in a pile for each player count and pool, and which of them have been dealt.

import { recall, remember, theBox } from "./box.js";
import { gridOf, holds } from "./cells.js";
import { byId } from "./dom.js";

const MOST_RECENT = 8;

export const deck = JSON.parse(byId("deck").textContent);

/** The pile for a player count. Where it has only one, that one, whatever the pool. */
export function pileFor(players, ketchup) {
  const piles = deck.piles.filter((pile) => pile.players === players);
  return piles.find((pile) => pile.ketchup === ketchup) ?? piles[0];
}

export const pileName = ({ players, ketchup }) => `${players} players${ketchup ? " with Ketchup" : ""}`;

const dealtKey = (pile) => `${deck.id} ${pileName(pile)}`;
const dealt = (pile) => new Set(recall(dealtKey(pile), []));

function cardAt(pile, place) {
  const [code, fairness, ...seats] = pile.maps[place];
  const numbers = [...pile.drafts[place]].map((sign) => sign.codePointAt(0) - "0".codePointAt(0));
  const among = (items, bits) => items.filter((_, at) => (bits >> at) & 1);
  const starts = seats.map(([percent, row, column, top, left], seat) => ({
    player: seat + 1,
    percent,
    entrance: [row, column],
    squares: [[top, left]],
    drinks: among(deck.drinks, numbers[seat]),
  }));
  const contested = [];
  for (let at = starts.length; at < numbers.length; at += 2) {
    contested.push({ house: deck.houses[numbers[at]], contenders: among(starts, numbers[at + 1]) });
  }
  return { pile, place, code, players: pile.players, fairness, starts, contested, fillsUp: pile.notLively.includes(place) };
}

export function cardOf(code) {
  for (const pile of deck.piles) {
    const place = pile.maps.findIndex(([own]) => own === code);
    if (place >= 0) return cardAt(pile, place);
  }
  return null;
}

/** The places of the maps that need no lost tile: all of them, and those not yet dealt. */
export function playable(pile) {
  const [lost, seen] = [theBox().lost, dealt(pile)];
  const all = [...pile.maps.keys()].filter((place) => {
    const { cells } = gridOf(pile.maps[place][0]);
    return !lost.some((name) => holds(cells, name));
  });
  return { all, fresh: all.filter((place) => !seen.has(place)) };
}

/** A map that only fills the pile up comes when no lively one is left. */
export function drawCard(pile) {
  const { fresh } = playable(pile);
  const lively = fresh.filter((place) => !pile.notLively.includes(place));
  const places = lively.length ? lively : fresh;
  return places.length ? cardAt(pile, places[Math.floor(Math.random() * places.length)]) : null;
}

/** The cards last on show, the latest first, each with the `time` at which it was. */
export const recentCards = () => recall(`${deck.id} recent`, []).map((each) => ({ ...each, ...cardOf(each.code) }));

export function markShown({ pile, place, code, players }) {
  if (pile) remember(dealtKey(pile), [...dealt(pile).add(place)]);
  const others = recall(`${deck.id} recent`, []).filter((each) => each.code !== code);
  remember(`${deck.id} recent`, [{ code, players, time: Date.now() }, ...others].slice(0, MOST_RECENT));
}

export function putBack(pile, places) {
  remember(dealtKey(pile), [...dealt(pile)].filter((place) => !places.includes(place)));
}
