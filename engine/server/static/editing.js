// Turns taps, drags and keys on tiles into edits.

import { cellButton, makeTabStop, showCaption } from "./board.js";
import { placed, swapped, turned } from "./cells.js";
import { byId } from "./dom.js";
import { watchDrags } from "./dragging.js";
import { cellName } from "./mapview.js";
import { announce, note } from "./messages.js";
import { conditionTitle } from "./options.js";
import { commit, onChange, state } from "./store.js";
import { openView } from "./tabs.js";
import { tagMeaning, tileNamed } from "./tiles.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let held = null; // the button of a tile that waits for its partner in a swap

const isSpare = (button) => "spare" in button.dataset;
const cellOf = (button) => Number(button.dataset.cell);

function hold(button) {
  if (held) note("");
  held?.classList.remove("held");
  held = button;
  held?.classList.add("held");
}

/** Every way to turn, move or replace a tile asks here first. */
function mayMove(button) {
  const tile = isSpare(button) ? null : state.cells[cellOf(button)]?.tile;
  if (state.locks.includes(tile)) note(`Tile ${tile} is locked. Unlock it to change it.`);
  return !state.locks.includes(tile);
}

function turn(button, quarters = 1) {
  const at = cellOf(button);
  if (state.cells[at] === null || !mayMove(button)) return;
  commit({ cells: turned(state.cells, at, quarters) });
  announce(`Tile ${state.cells[at].tile} turned ${state.cells[at].turns}.`);
}

function look(button) {
  const { spare } = button.dataset;
  const cell = state.cells[cellOf(button)];
  if (spare) showCaption(`Spare tile ${spare} (${tileNamed(spare).description}). Choose Swap to bring it in.`);
  else if (cell) showCaption(`${tagMeaning(cell)} It lies in ${cellName(state, cellOf(button))}.`);
}

function toggleLock(button) {
  const at = cellOf(button);
  if (state.cells[at] === null) return;
  const { tile } = state.cells[at];
  const locked = state.locks.includes(tile);
  const missing = state.conditions.find(({ kind, name }) => kind === "exclude" && name === tile);
  if (missing) return note(`${conditionTitle(missing)}, so it cannot be locked.`);
  commit({ locks: locked ? state.locks.filter((name) => name !== tile) : [...state.locks, tile] });
  announce(`Tile ${tile} ${locked ? "unlocked" : "locked"}.`);
}

function exchange(one, other) {
  if (one === other || (isSpare(one) && isSpare(other)) || !mayMove(one) || !mayMove(other)) return;
  if (isSpare(other)) return exchange(other, one);
  const at = cellOf(other);
  if (isSpare(one)) {
    commit({ cells: placed(state.cells, at, { tile: one.dataset.spare, turns: 0 }) });
    announce(`Tile ${one.dataset.spare} is now in ${cellName(state, at)}.`);
  } else {
    commit({ cells: swapped(state.cells, cellOf(one), at) });
    announce(`Swapped ${cellName(state, cellOf(one))} with ${cellName(state, at)}.`);
  }
}

/** Where a click fell, as [row, column] in squares. A key falls on the middle of its tile. */
function pointOf(button, { detail, clientX, clientY }) {
  const { left, top, width, height } = button.getBoundingClientRect();
  const onScreen = detail === 0 ? new DOMPoint(left + width / 2, top + height / 2) : new DOMPoint(clientX, clientY);
  const { x, y } = onScreen.matrixTransform(byId("overlay").getScreenCTM().inverse());
  return [y, x];
}

function tap(button) {
  const mode = byId("tap").elements.tap.value;
  if (held === button) return hold(null);
  if (held && !(isSpare(held) && isSpare(button))) {
    const partner = held;
    hold(null); // even if the swap is refused
    return exchange(partner, button);
  }
  if (mode === "look" || !(isSpare(button) || mode === "swap")) return { look, turn, lock: toggleLock }[mode](button);
  if (!mayMove(button)) return;
  hold(button);
  note(isSpare(button) ? "Now tap its place on the map" : "Now tap the tile to swap it with");
}

function onClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  if (openView().tap) openView().tap(pointOf(button, event));
  else if (button.matches(".lock")) toggleLock(button.previousSibling);
  else tap(button);
}

function neighbor(button, [down, right]) {
  if (isSpare(button)) return down + right > 0 ? button.nextSibling : button.previousSibling;
  const column = (cellOf(button) % state.columns) + right;
  const at = cellOf(button) + down * state.columns + right;
  return column >= 0 && column < state.columns && at in state.cells ? cellButton(at) : null;
}

function onKey(event) {
  const button = event.target.closest(".tile");
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  const letter = isSpare(button) ? "" : event.key.toLowerCase();
  if (event.key in ARROWS) {
    const next = neighbor(button, ARROWS[event.key]);
    if (next && event.shiftKey) exchange(button, next);
    next?.focus();
  } else if (letter === "r") turn(button, event.shiftKey ? 3 : 1);
  else if (letter === "l") toggleLock(button);
  else return;
  event.preventDefault();
}

export function startEditing() {
  // A phone lies on the table while the board is laid from it, where a stray touch must change nothing.
  if (matchMedia("(any-pointer: coarse)").matches) byId("tap").elements.tap.value = "look";
  for (const group of [byId("board"), byId("spares")]) {
    watchDrags(group, (button) => !openView().tap && mayMove(button), exchange);
    group.addEventListener("click", onClick);
    group.addEventListener("keydown", onKey);
    group.addEventListener("focusin", ({ target }) => target.matches(".tile") && makeTabStop(target));
  }
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hold(null));
  byId("tap").addEventListener("change", () => hold(null));
  byId("tabs").addEventListener("click", () => hold(null));
  onChange(() => hold(null));
}
