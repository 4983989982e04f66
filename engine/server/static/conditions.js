// The Tiles panel: lost and required tiles, conditions on a group of tiles, and places. All are chosen by picture.

import { TILE_SIZE } from "./cells.js";
import { actionButton, byId, element, icon, sentence } from "./dom.js";
import { judgement, onJudgement, unmetConditions } from "./judging.js";
import { note } from "./messages.js";
import { conditionKey, conditionTitle, dropping, without } from "./options.js";
import { group, tileFrame } from "./overlay.js";
import { markPicker, tilePicker } from "./picker.js";
import { commit, state } from "./store.js";
import { tileNamed } from "./tiles.js";

const form = byId("tiles-form");
let picker;
let chosen = []; // tiles and kinds
let place = []; // cells, as "ROW,COLUMN" from 0

const marking = () => form.elements.marking.value; // "exclude", "include", "group" or "place"
const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item].sort());
const marked = (kind, name) => state.conditions.find((each) => each.kind === kind && each.name === name && each.source !== "ketchup");
const markOf = (name) => (chosen.includes(name) ? "chosen" : marked("exclude", name) ? "lost" : marked("include", name) ? "required" : "");

/** The chosen cells that this board has. */
const cellsChosen = () =>
  place.map((cell) => cell.split(",").map(Number)).filter(([row, column]) => column < state.columns && state.cells[row * state.columns + column]);

function pick(name) {
  const kind = marking();
  if (kind === "group" || kind === "place") {
    chosen = toggled(chosen, name);
    return render();
  }
  if (marked(kind, name)) return commit(dropping(marked(kind, name), state));
  const others = without(without(state.conditions, { kind: "include", name }), { kind: "exclude", name });
  const isLost = kind === "exclude";
  if (isLost && state.locks.includes(name)) note(`Tile ${name} is no longer locked.`);
  commit({ conditions: isLost ? others : [...others, { kind, name }], box: { lost: { [name]: isLost } } });
}

function add(condition) {
  [chosen, place] = [[], []];
  commit({ conditions: [...without(state.conditions, condition), condition] });
  note(`Added “${conditionTitle(condition)}”.`); // on a phone its row is below the pictures
}

function addGroup(kind) {
  const hasKind = !chosen.every(tileNamed);
  const lack = {
    together: (chosen.length !== 2 || hasKind) && "exactly two tiles",
    apart: chosen.length < 2 && !hasKind && "two tiles or more, or a kind",
    among: chosen.length < 1 && "some tiles",
  }[kind];
  if (lack) return note(`First choose ${lack}.`);
  add({ kind, name: chosen.join(), range: kind === "among" ? byId("among-range").value.trim() || byId("among-range").placeholder : undefined });
}

/** Named tiles go there as far as there is room, and of a kind at least one does. */
function addPlace(isWanted) {
  const cells = cellsChosen().map(([row, column]) => `r${row + 1}c${column + 1}`);
  if (chosen.length === 0 || cells.length === 0) return note("First choose tiles or a kind, and tap their cells on the map.");
  const range = !isWanted ? "0" : chosen.every(tileNamed) ? String(Math.min(chosen.length, cells.length)) : "1..";
  add({ kind: "among", name: `${chosen}@${cells}`, range });
}

function rowOf(condition) {
  const [key, title] = [conditionKey(condition), conditionTitle(condition)];
  const isJudged = judgement.survey && !judgement.refused.has(key);
  const verdict = !isJudged ? "open" : unmetConditions().includes(condition) ? "bad" : "good";
  const origin = condition.kind === "exclude" && !condition.source ? ", says the link" : "";
  const drop = () => commit(dropping(condition, state));
  return element(
    "li",
    { class: `condition ${verdict}`, "data-condition": key },
    icon(verdict),
    element("span", { class: "name" }, title, origin, element("span", { class: "unseen" }, verdict === "bad" ? ", broken" : "")),
    actionButton("Drop", drop, { class: "link", "aria-label": `Drop: ${title}` }),
    element("p", { class: "fault" }, judgement.refused.get(key) ?? ""),
  );
}

function render() {
  markPicker(picker, markOf);
  for (const kind of byId("kinds").children) kind.setAttribute("aria-pressed", chosen.includes(kind.value));
  for (const panel of byId("tiles").querySelectorAll("[data-for]")) panel.hidden = !panel.dataset.for.includes(marking());
  byId("forecast").replaceChildren(...cellsChosen().map((cell) => group("trip chosen", tileFrame(cell))));
}

function tapCell(point) {
  place = toggled(place, String(point.map((square) => Math.floor(square / TILE_SIZE))));
  render();
}

export const tilesView = {
  form,
  show: render,
  tapHint: "Tap the cells of the place",
  get tap() {
    return marking() === "place" ? tapCell : null;
  },
};

export function startConditions({ tiles, kinds }) {
  picker = tilePicker(tiles, pick);
  byId("picker").append(picker);
  byId("kinds").append(...kinds.map((kind) => actionButton(sentence(kind), () => pick(kind), { value: kind })));
  form.addEventListener("change", () => ([chosen, place] = [[], []]));
  for (const kind of ["together", "apart", "among"]) byId(kind).addEventListener("click", () => addGroup(kind));
  byId("there").addEventListener("click", () => addPlace(true));
  byId("not-there").addEventListener("click", () => addPlace(false));
  onJudgement(() => {
    byId("condition-list").replaceChildren(...state.conditions.map(rowOf));
    byId("tiles-count").textContent = state.conditions.length || "";
  });
}
