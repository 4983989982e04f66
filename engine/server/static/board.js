// Shows the map that can be edited, the line under it, and the spare tiles.

import { holds } from "./cells.js";
import { byId, element, icon } from "./dom.js";
import { cellName, fitFrame, rulers } from "./mapview.js";
import { conditionTitle, hasKetchup, named } from "./options.js";
import { onChange, state } from "./store.js";
import { allTiles, cellLabel, tagKey, tileFace } from "./tiles.js";

const board = byId("board");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let shown = [];

const missingTiles = () => state.conditions.filter(({ kind, name }) => kind === "exclude" && holds(state.cells, name));

export const mapKey = () => [...missingTiles().map((each) => `${conditionTitle(each)}.`), tagKey(state)].join(" ");
export const cellButton = (at) => board.children[at].firstChild;
export const showRulers = (unit, marked) => byId("rulers").replaceChildren(...rulers(state, unit, marked));

/** The line under the map, which stays in view with it. */
export function showCaption(text) {
  byId("caption").textContent = text;
}

/** Makes this tile the one tab stop of its group. */
export function makeTabStop(button) {
  for (const other of button.closest("[role=group]").querySelectorAll(".tile")) {
    other.tabIndex = other === button ? 0 : -1;
  }
}

function newCell(at) {
  // The padlock is a shortcut for the mouse. Touch and the keyboard lock through the tile itself.
  const padlock = { class: "lock", tabindex: -1, "aria-hidden": true, title: "Lock or unlock" };
  return element(
    "div",
    { class: "cell" },
    element("button", { class: "tile", "data-cell": at, tabindex: at ? -1 : 0 }),
    element("button", padlock, icon("lock")),
  );
}

function animate(face, before, cell) {
  if (calm.matches) return;
  const quarters = before?.tile === cell.tile ? (cell.turns - before.turns + 4) % 4 : null;
  const from = quarters === null ? { opacity: 0.2 } : { rotate: `${[0, -90, -180, 90][quarters]}deg`, scale: 0.85 };
  face.animate([from, { opacity: 1, rotate: "0deg", scale: 1 }], { duration: 160, easing: "ease-out" });
}

function renderCell(cell, at) {
  const button = cellButton(at);
  const locked = state.locks.includes(cell?.tile);
  button.parentElement.classList.toggle("locked", locked);
  button.nextSibling.hidden = cell === null;
  const missing = missingTiles().find(({ name }) => name === cell?.tile);
  if (missing) button.parentElement.dataset.lost = missing.source === "ketchup" ? "Ketchup" : "Lost";
  else delete button.parentElement.dataset.lost;
  const remarks = [cellLabel(cell), locked && "locked", missing && "not in the box"].filter(Boolean);
  button.setAttribute("aria-label", `${cellName(state, at)}: ${remarks.join(", ")}`);
  if (cell === null) button.replaceChildren();
  else if (cell.tile !== shown[at]?.tile || cell.turns !== shown[at].turns) {
    button.replaceChildren(tileFace(cell));
    animate(button.firstChild, shown[at], cell);
  }
}

function renderSpares() {
  const [lost, required] = ["exclude", "include"].map((kind) => named(state.conditions, kind));
  const inBox = ({ name, set }) =>
    (set !== "ketchup" || hasKetchup(state) || required.includes(name)) && !lost.includes(name) && !holds(state.cells, name);
  const buttons = allTiles().filter(inBox).map(({ name, description }, index) => {
    const label = `spare tile ${name}, ${description}`;
    const attributes = { class: "tile", "data-spare": name, "aria-label": label, tabindex: index ? -1 : 0 };
    return element("button", attributes, tileFace({ tile: name, turns: 0 }, name));
  });
  byId("spares").replaceChildren(...buttons);
}

function render() {
  const { cells } = state;
  if (cells.length !== shown.length) {
    board.replaceChildren(...cells.map((_, at) => newCell(at)));
    shown = [];
  }
  if (cells.length === 0) return;
  fitFrame(byId("frame"), state);
  cells.forEach(renderCell);
  shown = cells;
  renderSpares();
}

export function startBoard() {
  onChange(render);
  // On a phone the map is pinned to the top, and what scrolls into view must stop below it.
  for (const id of ["table", "verdict"]) {
    const onResize = () => document.documentElement.style.setProperty(`--${id}-height`, `${byId(id).offsetHeight}px`);
    new ResizeObserver(onResize).observe(byId(id));
  }
}
