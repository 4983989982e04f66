// Deals from the deck for the choices made. Every judgement of a map was made by the engine, beforehand.
// All that is on the screen follows from `state` and from what the device remembers, by `render`.

import { changeBox, onBoxChange, recall, remember, theBox } from "./box.js";
import { showCard, showRecent } from "./card.js";
import { gridOf, holds } from "./cells.js";
import { copyText } from "./clipboard.js";
import { actionButton, byId, counted, segment } from "./dom.js";
import { couldBeCut, holdsMap, readCard, Unreadable } from "./link.js";
import { markPicker, tilePicker } from "./picker.js";
import { deck, drawCard, markShown, pileFor, pileName, playable, putBack, recentCards } from "./piles.js";
import { allTiles, learnTiles } from "./tiles.js";

const saved = recall("choices", {}); // the first decks kept Ketchup here too
const state = {
  players: saved.players ?? 4, // of the next map
  card: null, // the map on the table
  dry: false, // whether the last deal found no map
  unreadable: null, // why the address holds no map
};

const hasKetchup = () => theBox().ketchup ?? saved.ketchup ?? false;
const chosenPile = () => pileFor(state.players, hasKetchup()) ?? pileFor(deck.piles[0].players, hasKetchup());
const isOnTable = (name) => Boolean(state.card) && holds(gridOf(state.card.code).cells, name);
const tilesInPlay = () => allTiles().filter(({ name }) => chosenPile().pool.includes(name) || isOnTable(name));
const lostInPlay = () => tilesInPlay().filter(({ name }) => theBox().lost.includes(name));
const named = (tiles) => tiles.map(({ name, description }) => `${name} (${description})`).join(", ");
const grouped = (number) => number.toLocaleString("en");

/** A notice is its text and then its buttons. */
function dryNotice(pile, places) {
  if (places.length) {
    const again = () => {
      // The map on show stays out of the next round, or it could come twice running.
      putBack(pile, places.length > 1 ? places.filter((place) => place !== state.card?.place) : places);
      deal();
    };
    const text = `No map is left for these choices: you have seen all ${grouped(places.length)}.`;
    return [text, actionButton("Shuffle and start again", again)];
  }
  const other = pileFor(pile.players, !pile.ketchup);
  const change = actionButton(other.ketchup ? "Use Ketchup" : "Leave Ketchup out", () => setKetchup(other.ketchup));
  const offers = playable(other).all.length ? [change] : [];
  if (pile.maps.length === 0) return [`This deck has no map for ${pileName(pile)}: ${pile.shortfall}.`, ...offers];
  const text = `No map is left for ${pileName(pile)}: each one in this deck needs a lost tile. Lost: ${named(lostInPlay())}.`;
  return [text, ...offers, actionButton("Change lost tiles", pickLost)];
}

function cardNotice(card, pile, places) {
  const lost = lostInPlay().filter(({ name }) => isOnTable(name));
  const isUnowned = ({ name, set }) => set === "ketchup" && !hasKetchup() && !pile.ketchup && !pile.pool.includes(name);
  const unowned = tilesInPlay().filter(isUnowned);
  const text = [
    lost.length ? `This map needs a tile that you marked as lost: ${named(lost)}.` : "",
    unowned.length ? `This map needs Ketchup, which is switched off here: ${named(unowned)}.` : "",
    card.pile ? "" : "This map is not in this deck, so it comes with no verdict and no seat values.",
    !card.pile && couldBeCut(card) ? `Its size is for ${card.players} players: if you expected more, its last row was cut off.` : "",
  ].filter(Boolean);
  if (lost.length + unowned.length === 0) return [text.join(" ")];
  const [more, ...offers] = places.length ? ["", actionButton("Deal another", deal)] : dryNotice(pile, places);
  return [[...text, more].join(" ").trim(), ...offers];
}

const unreadableNotice = (what, { message, whole }) => [
  `${what} no map that this deck can draw: ${message}.`,
  whole ? actionButton("Show the whole map", () => goTo(whole)) : "",
];

function notice(pile, { all, fresh }) {
  if (state.unreadable) return unreadableNotice("The link holds", state.unreadable);
  if (state.dry && fresh.length === 0) return dryNotice(pile, all);
  return state.card ? cardNotice(state.card, pile, all) : ["Choose the number of players, or tap New map."];
}

function say(place, [text = "", ...buttons] = []) {
  byId(place).replaceChildren(text, ...buttons);
  byId(place).hidden = !text;
}

function render() {
  const [pile, lost] = [chosenPile(), lostInPlay()];
  const { all, fresh } = playable(pile);
  byId("players").querySelector(`[value="${pile.players}"]`).checked = true;
  byId("ketchup").checked = pile.ketchup;
  byId("ketchup").disabled = pileFor(pile.players, !pile.ketchup) === pile;
  byId("mark-lost").textContent = lost.length ? counted(lost.length, "lost tile") : "Lost tiles";
  byId("left").textContent = all.length ? `${grouped(fresh.length)} of ${grouped(all.length)} maps not yet seen.` : "No map fits.";
  byId("lost-left").textContent = `${grouped(all.length)} of ${grouped(pile.maps.length)} maps fit, for ${pileName(pile)}.`;
  byId("recipe").textContent = (state.card?.pile ?? pile).recipe;
  if (byId("lost").open) markPicker(byId("lost-tiles").firstChild, (name) => (theBox().lost.includes(name) ? "lost" : ""));
  say("notice", notice(pile, { all, fresh }));
  showCard(state.card);
  showRecent(recentCards().filter(({ code }) => code !== state.card?.code), goTo);
}

function show(card, trouble = {}) {
  Object.assign(state, { card, dry: false, unreadable: null }, trouble);
  if (card) markShown(card);
  if (pileFor(card?.players)) state.players = card.players;
  say("paste-notice");
  render();
}

/** The map on show is in the address, so that a link, a reload and Back all find it. */
function addressOf(card) {
  const players = card && !card.pile ? `&players=${card.players}` : "";
  return new URL(card ? `#map=${card.code}${players}` : "#", location.href.replace(/\?.*/, ""));
}

function goTo(card, trouble) {
  if (card?.code !== state.card?.code) history.pushState(null, "", addressOf(card));
  show(card, trouble);
  scrollTo(0, 0);
}

function deal() {
  const pile = chosenPile();
  const next = drawCard(pile);
  goTo(next ?? (state.card?.pile === pile ? state.card : null), { dry: !next });
}

function setPlayers(players) {
  remember("choices", { ...saved, players });
  state.players = players;
  deal();
}

function setKetchup(ketchup) {
  changeBox({ ketchup });
  deal();
}

function read(text, onCard, onUnreadable) {
  try {
    onCard(readCard(text));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    onUnreadable(error);
  }
}

function followAddress() {
  if (!holdsMap(location.href)) return show(null);
  read(location.href, show, (unreadable) => show(null, { unreadable }));
}

function showPasted() {
  const accept = (card) => {
    byId("pasted").value = "";
    byId("pasted").blur(); // puts the phone's keyboard away
    goTo(card);
  };
  read(byId("pasted").value, accept, (error) => {
    say("paste-notice", unreadableNotice("That is", error));
    byId("paste").scrollIntoView({ block: "nearest" });
  });
}

function setLost(names, areLost) {
  changeBox({ lost: Object.fromEntries(names.map((name) => [name, areLost])) });
  render();
}

function pickLost() {
  byId("lost-tiles").replaceChildren(tilePicker(tilesInPlay(), (name) => setLost([name], !theBox().lost.includes(name))));
  byId("lost").showModal();
  render();
}

async function copy(what, text) {
  const copied = await copyText(text);
  byId("left").textContent = copied ? `${what} copied.` : `The browser would not copy it. Here it is: ${text}`;
}

async function share() {
  const url = addressOf(state.card).href;
  if (!navigator.share) return copy("Link", url);
  await navigator.share({ title: document.title, url }).catch(({ name }) => name === "AbortError" || copy("Link", url));
}

const on = (id, event, action) => byId(id).addEventListener(event, action);

learnTiles(deck.tiles);
const counts = new Set(deck.piles.map(({ players }) => players));
byId("players").append(...[...counts].map((players) => segment("players", players, players)));
byId("share").hidden = !location.protocol.startsWith("http");

// A click, since a tap on the count that is already chosen must deal too.
on("players", "click", ({ target }) => target.value && setPlayers(Number(target.value)));
on("ketchup", "change", ({ target }) => setKetchup(target.checked));
on("choices", "submit", deal);
on("paste", "submit", showPasted);
on("pasted", "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  showPasted();
});
for (const id of ["choices", "paste"]) on(id, "submit", (event) => event.preventDefault());
on("mark-lost", "click", pickLost);
on("none-lost", "click", () => setLost(tilesInPlay().map(({ name }) => name), false));
on("lost", "close", () => state.dry && !state.card && deal()); // the deal that failed may now succeed
on("copy", "click", () => copy("Code", state.card.code));
on("share", "click", share);
on("print", "click", () => print());
addEventListener("popstate", followAddress);
onBoxChange(render);

const [last] = recentCards();
if (last && !holdsMap(location.href)) history.replaceState(null, "", addressOf(last));
followAddress();
