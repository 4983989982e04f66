// Reads the map in a link or in pasted text, and says what is wrong if there is none.

import { codeOf, gridOf } from "./cells.js";
import { counted } from "./dom.js";
import { cardOf, deck } from "./piles.js";
import { tileNamed } from "./tiles.js";

const EXAMPLE = "K3-C0-D2/G2-N0-M1/R3-F2-O1";
const MOST_CELLS = 25;

export class Unreadable extends Error {}

function refuse(why) {
  throw new Unreadable(why);
}

/** A link's parameter, whatever its case, from the query or the fragment. */
function parameter(text, name) {
  const found = text.match(new RegExp(`[?#&;]${name}=([^&#\\s]*)`, "i"));
  return found && new URLSearchParams(`value=${found[1]}`).get("value");
}

export const holdsMap = (link) => parameter(link, "map") !== null;

/** Without its label, its quotes, typography, and the end of the sentence that it stood in. */
const bare = (text) =>
  text
    .normalize("NFC")
    .replace(/^[^/]*:/, "")
    .replace(/[\u2010-\u2015−]/g, "-")
    .replace(/["'`*‘’“”«»()[\]<>\u200b\ufeff]/g, "")
    .trim()
    .replace(/(\d)[.,;!?]+$/, "$1");

/** OnlineBoardGamers lists `tile,turns,…`, row by row. */
function obgRows(text) {
  const numbers = text.match(/-?\d+/g).map(Number);
  const { rows, columns } =
    deck.boards.find((board) => 2 * board.rows * board.columns === numbers.length) ??
    refuse(`a list of ${counted(numbers.length, "number")} fits no board`);
  const word = (at) => {
    const pair = numbers.slice(at, at + 2).join();
    const face = deck.obg.indexOf(pair); // four to a tile
    return numbers[at] === -1 ? "." : face < 0 ? pair : deck.tiles[face >> 2].name + (face % 4);
  };
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => word(2 * (row * columns + column))),
  );
}

function cellOf(word) {
  if (word === ".") return null;
  const tile = /[0-3]$/.test(word) && tileNamed(word.slice(0, -1));
  if (!tile) refuse(`“${word.slice(0, 40)}” is not a tile and its turns, such as K3`);
  return { tile: tile.name, turns: Number(word.at(-1)) };
}

function gridIn(rows) {
  const [columns, cells] = [rows[0].length, rows.flat().map(cellOf)];
  const odd = rows.findIndex((row) => row.length !== columns);
  if (odd >= 0) refuse(`row ${odd + 1} has ${counted(rows[odd].length, "tile")}, and row 1 has ${columns}`);
  const names = cells.filter(Boolean).map(({ tile }) => tile);
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice) refuse(`it has tile ${twice} twice`);
  return { columns, cells };
}

/** The player count of a map from elsewhere. `stated` is its link's, which an unusual board needs. */
function playersFor({ columns, cells }, stated) {
  const rows = cells.length / columns;
  const fits = (board) => cells.length === board.rows * board.columns && [board.rows, board.columns].includes(rows);
  const players = deck.boards.find((board) => board.players === stated)?.players ?? deck.boards.find(fits)?.players;
  if (players && cells.length <= MOST_CELLS) return players;
  return refuse(`no board has ${counted(rows, "row")} of ${counted(columns, "tile")}, so it may have been cut short`);
}

/** Whether one more row would make another standard board. */
export function couldBeCut({ code }) {
  const { columns, cells } = gridOf(code);
  return deck.boards.some((board) => board.columns === columns && board.rows * columns === cells.length + columns);
}

/** A 4-player code that has lost its last row looks like a 3-player map, but the deck knows its own. */
function refuseIfCut(text) {
  const isLonger = ([code]) => code.length > text.length && code.toLowerCase().startsWith(text.toLowerCase());
  const longer = deck.piles.flatMap((pile) => pile.maps.filter(isLonger));
  if (longer.length !== 1 || !text.includes("/")) return;
  throw Object.assign(new Unreadable("its end has been cut off"), { whole: cardOf(longer[0][0]) });
}

/** The card for a code or a link. One from outside this deck has only its `code` and `players`. */
export function readCard(pasted) {
  if (!holdsMap(pasted) && pasted.includes("://")) refuse("the link has no map in it");
  const text = bare(parameter(pasted, "map") ?? pasted);
  if (!text) refuse(`it is empty. A code looks like ${EXAMPLE}`);
  refuseIfCut(text);
  const words = (row) => row.match(/[^-,\s]+/g) ?? [];
  const rows = /^-?\d+\s*,[-\d,\s]*$/.test(text) ? obgRows(text) : text.split(/\s*[/\n]\s*/).map(words);
  const grid = gridIn(rows);
  return cardOf(codeOf(grid)) ?? { code: codeOf(grid), players: playersFor(grid, Number(parameter(pasted, "players"))) };
}
