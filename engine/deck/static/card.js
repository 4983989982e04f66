// Shows one map: its picture, the key for laying it, and its seats.

import { theBox } from "./box.js";
import { gridOf, holds } from "./cells.js";
import { actionButton, byId, counted, element, sentence } from "./dom.js";
import { drawMap } from "./mapview.js";
import { restaurant } from "./overlay.js";
import { deck, pileName } from "./piles.js";
import { allTiles, tagKey, tileFace, tileNamed } from "./tiles.js";

const heading = (text) => element("h3", { class: "caption" }, text);
const isLost = (cell) => theBox().lost.includes(cell?.tile);
const stamp = (cell) => (isLost(cell) ? { "data-lost": "Lost" } : {});

function tileItem(cell, label, detail = "") {
  const picture = element("span", { class: "tile cell", ...stamp(cell) }, tileFace(cell));
  const words = [element("b", {}, label), sentence(tileNamed(cell.tile).description), element("small", {}, detail)];
  return element("li", {}, picture, element("span", {}, ...words, isLost(cell) ? element("strong", {}, "Lost") : ""));
}

function rowItems(cells) {
  const turns = ({ turns }) => (turns ? `${counted(turns, "quarter turn")} clockwise` : "not turned");
  const item = (cell) => (cell ? tileItem(cell, cell.tile + cell.turns, turns(cell)) : element("li", {}, "No tile"));
  return element("ol", { class: "parts" }, ...cells.map(item));
}

/** The tiles that a player has to sort through. The expansion's are among them only if it is in play. */
function spareTiles(cells, pile) {
  const ofKetchup = ({ set }) => set === "ketchup";
  const inPlay = ({ name }) => pile?.pool.includes(name) || holds(cells, name);
  const expanded = allTiles().filter(ofKetchup).some(inPlay);
  const box = allTiles().filter((tile) => expanded || !ofKetchup(tile));
  return box.map(({ name }) => ({ tile: name, turns: 0 })).filter((cell) => !holds(cells, cell.tile) && !isLost(cell));
}

function showKey({ columns, cells }, { pile, players }) {
  const rows = Array.from({ length: cells.length / columns }, (_, row) => [
    heading(`Row ${row + 1}, from the left`),
    rowItems(cells.slice(row * columns, (row + 1) * columns)),
  ]);
  byId("rows").style.setProperty("--columns", columns);
  byId("rows").replaceChildren(...rows.flat());

  const items = spareTiles(cells, pile).map((cell) => tileItem(cell, cell.tile));
  const box = [heading("Leave in the box"), element("ol", { class: "parts" }, ...items)];
  byId("box").replaceChildren(...(items.length ? box : []));

  const { facts } = pile ?? deck.boards.find((board) => board.players === players);
  const fact = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  byId("facts").replaceChildren(...Object.entries(facts).map(fact));
}

const seatMark = ({ player }) => element("span", { class: `seat player-${player}`, title: `Player ${player}` }, player);

/** Why a map that fills the pile up is not lively. */
function dullness({ starts, contested }) {
  const lone = starts.find((start) => !contested.some(({ contenders }) => contenders.includes(start)));
  const dry = starts.find(({ drinks }) => drinks.length === 0);
  if (lone) return `player ${lone.player} has no rival`;
  return dry ? `player ${dry.player} reaches no drink` : "some house is out of everyone’s reach";
}

function showSeats(card) {
  const { starts, contested, fairness, pile } = card;
  const seat = (start) => element("li", {}, seatMark(start), ` ${start.percent}%`);
  const drinks = (start) => element("li", {}, seatMark(start), sentence(start.drinks.join(", ") || "none"));
  const contest = ({ house, contenders }) => element("li", {}, element("b", {}, house), ...contenders.map(seatMark));
  byId("seat-values").replaceChildren(...starts.map(seat));
  byId("seat-drinks").replaceChildren(...starts.map(drinks));
  byId("contested").replaceChildren(...(contested.length ? contested.map(contest) : [element("li", {}, "None")]));
  byId("not-lively").hidden = !card.fillsUp;
  byId("not-lively").textContent = card.fillsUp ? `Lively maps ran out. This one is balanced, but ${dullness(card)}.` : "";
  byId("map").querySelector(".overlay").append(...starts.map(restaurant));
  byId("fairness").textContent =
    "A forecast in percent of the mean, by turn order, if each player takes the best place left for a first " +
    `restaurant. In a short, a usual and a long game, the worst seat keeps at least ${fairness}% of the best: ` +
    `that is the map's fairness. A typical map under these rules has ${pile.typical}. It does not tell who will win.`;
}

function picture(grid) {
  const map = drawMap(grid);
  for (const [at, place] of map.querySelectorAll(".cell").entries()) {
    if (!isLost(grid.cells[at])) continue;
    place.dataset.lost = "Lost";
    place.ariaLabel += ", lost";
  }
  return map;
}

function verdict({ pile, players, fairness, fillsUp }) {
  if (!pile) return `${players} players · Not from this deck`;
  return `${pileName(pile)} · ${fillsUp ? "Balanced, not lively" : pile.verdict} · Fairness ${fairness}`;
}

export function showCard(card) {
  byId("table").hidden = byId("notes").hidden = !card;
  if (!card) return;
  const grid = gridOf(card.code);
  byId("map").replaceChildren(picture(grid));
  byId("tags").textContent = tagKey(grid);
  byId("code").textContent = card.code;
  byId("verdict").textContent = verdict(card);
  byId("seats").hidden = !card.pile;
  if (card.pile) showSeats(card);
  showKey(grid, card);
}

/** A button for each card, with its picture. A press calls `onPick(card)`. */
export function showRecent(cards, onPick) {
  const when = { weekday: "short", hour: "numeric", minute: "2-digit" };
  const item = (card) => {
    const words = [verdict(card), element("small", {}, new Date(card.time).toLocaleString([], when))];
    const button = actionButton(element("span", {}, ...words), () => onPick(card), { title: card.code });
    button.prepend(element("span", { class: "thumbnail", "aria-hidden": true }, drawMap(gridOf(card.code))));
    return element("li", {}, button);
  };
  byId("recent").hidden = cards.length === 0;
  byId("recent-maps").replaceChildren(...cards.map(item));
}
