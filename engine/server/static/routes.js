// The best drink route from each entrance.

import { post } from "./api.js";
import { showCaption, showRulers } from "./board.js";
import { TILE_SIZE, codeOf } from "./cells.js";
import { byId, counted, element, sentence, table } from "./dom.js";
import { badge, centre, group, nearest, restaurant, stroke } from "./overlay.js";
import { state } from "./store.js";

const LISTED = 6;
const form = byId("routes-form");
let ranked = [];
let placed = []; // the restaurants placed by hand, each with its `route`
let wanted = null; // the `point` that the user chose, on the map with this `code`

const chosen = () => (wanted?.code === codeOf(state) ? nearest(ranked, wanted.point) : (placed[0]?.route ?? ranked[0]));

function driving() {
  const { buyer, milestone } = form.elements;
  return { buyer: buyer.value, milestone: milestone.checked };
}

function draw({ buyer, entrance, path, sources, drinks }) {
  const tileCentre = (tile) => tile.map((index) => (index + 0.5) * TILE_SIZE);
  const points = [centre(entrance), ...path.map(buyer === "zeppelin" ? tileCentre : centre)];
  const ring = ([row, column]) => stroke(`M${column + 0.5} ${row - 0.1}a.6 .6 0 0 0 0 1.2a.6 .6 0 0 0 0-1.2`);
  const way = group("way", stroke(`M${points.map(([y, x]) => `${x} ${y}`).join("L")}`));
  byId("forecast").replaceChildren(...placed.map(restaurant), group("trip", way, ...sources.map(ring), badge(centre(entrance), "E")));
  const taken = Object.entries(drinks).filter(([, count]) => count).map(([drink, count]) => `${count} ${drink}`);
  const haul = `${taken.join(", ") || "no drinks"} from ${counted(sources.length, "source")}`;
  showCaption(`${sentence(buyer)} from row ${entrance[0]}, column ${entrance[1]}: ${haul}.`);
  showRulers("squares", entrance);
}

function render() {
  const route = chosen();
  draw(route);
  const listed = [...new Set([...placed.map((each) => each.route), ...ranked.slice(0, LISTED), route])];
  const seatOf = (other) => placed.flatMap(({ player, route }) => (route === other ? element("span", { class: `seat player-${player}` }, player) : []));
  const rows = listed.map((other) => [
    element("button", { class: "link", "aria-pressed": other === route }, ...seatOf(other), other.entrance.join(", ")),
    other.sources.length,
    ...Object.values(other.drinks),
  ]);
  const result = byId("routes-result");
  result.replaceChildren(table(["Entrance", "Sources", ...Object.keys(route.drinks).map(sentence)], rows));
  result.querySelectorAll("tbody tr").forEach((row, index) =>
    row.addEventListener("click", () => {
      routesView.tap(centre(listed[index].entrance));
      result.querySelector("[aria-pressed=true]").focus({ preventScroll: true });
    }),
  );
}

export const routesView = {
  form,
  unit: "squares",
  tapHint: "Tap the map to choose an entrance",
  pictureParameters: () => (ranked.length ? Object.entries({ entrance: chosen().entrance, ...driving() }) : []),

  tap(point) {
    wanted = { code: codeOf(state), point };
    if (ranked.length) render();
  },

  ask(signal) {
    ranked = [];
    const [map, { players, entrances: at }] = [codeOf(state), state];
    const starts = at.length ? post("starts", { map, players, at, draft: true, last_first: true }, signal) : { starts: [] };
    return Promise.all([post("routes", { map, ...driving() }, signal), starts]);
  },

  show([{ routes }, { starts }]) {
    const isAt = (square) => (each) => String(each.entrance) === String(square);
    ranked = routes;
    placed = state.entrances.map((square) => ({ ...starts.find(isAt(square)), route: routes.find(isAt(square)) }));
    if (ranked.length) render();
    else byId("routes-result").replaceChildren(element("p", {}, "This map has no room for a restaurant."));
  },
};
