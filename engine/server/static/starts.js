// The first restaurants with their forecast, a heat map of the free spots, and placing them by hand.

import { post } from "./api.js";
import { showCaption, showRulers } from "./board.js";
import { codeOf } from "./cells.js";
import { byId, element, rounded, sentence, shape, table } from "./dom.js";
import { newOwners } from "./judging.js";
import { note } from "./messages.js";
import { badge, gap, group, nearest, outline, restaurant } from "./overlay.js";
import { commit, onChange, state } from "./store.js";

const REACH = 2; // squares between a tap and the entrance that it means
const form = byId("starts-form");
let shown = null; // the answer, while it is of the state

const method = () => form.elements.method.value;
const isByHand = ({ entrance }) => state.entrances.some((placed) => String(placed) === String(entrance));

function heatMap(spots) {
  const best = Math.max(...spots.map(({ worth }) => worth));
  const square = ({ entrance: [y, x], worth }) =>
    shape("rect", { x: x + 0.04, y: y + 0.04, width: 0.92, height: 0.92, opacity: 0.08 + 0.8 * (worth / best || 0) ** 2 });
  return group("heat", ...spots.map(square));
}

/** With a badge for each of the players who have a claim to it. */
function markedHouse({ squares }, players) {
  const [row, column] = squares[0];
  const claims = players.map((player, at) => group(`player player-${player}`, badge([row + 0.2, column + 0.2 + 0.8 * at], String(player), 0.85)));
  return group("", group(players[1] ? "contested frontier" : `player player-${players[0]}`, outline(squares)), ...claims);
}

const spoken = (words) => new Intl.ListFormat("en-GB").format(words.map(String));
const drinksOf = ({ player, drink_kinds }) => `Player ${player}’s cart reaches ${spoken(drink_kinds) || "no drink"}.`;

function contestsOf(houses) {
  const rivals = [...new Set(houses.map(({ players }) => spoken(players)))];
  const prizesOf = (who) => houses.filter(({ players }) => spoken(players) === who).map(({ number }) => (number ? `house ${number}` : "a house"));
  const contests = rivals.map((who) => `Players ${who} fight over ${spoken(prizesOf(who))}.`);
  return contests.join(" ") || "No house is fought over.";
}

function tableRow(start) {
  const { player, entrance, resources, percents, percent_of_mean } = start;
  const resource = (name) => {
    const share = percents[name] === null ? "left out" : `${Math.round(percents[name])}%`;
    return element("span", {}, rounded(resources[name]), element("small", {}, share));
  };
  return [
    element("span", { class: `seat player-${player}` }, player),
    element("span", {}, entrance.join(", "), element("small", {}, isByHand(start) ? "placed" : "forecast")),
    ...Object.keys(resources).map(resource),
    element("strong", {}, `${Math.round(percent_of_mean)}%`),
  ];
}

/** What the last restaurant placed was worth among the spots that were free, or else each seat's value. */
function captionOf({ starts, earlier }) {
  const last = String(state.entrances.at(-1));
  const spot = earlier.find(({ entrance }) => String(entrance) === last);
  if (!spot) return `Of the mean: ${starts.map((each) => `player\u00a0${each.player}\u00a0${Math.round(each.percent_of_mean)}%`).join(", ")}.`;
  const share = Math.round((100 * spot.worth) / Math.max(...earlier.map(({ worth }) => worth)));
  const [row, column] = spot.entrance;
  return `A restaurant at row ${row}, column ${column} is worth ${spot.worth.toFixed(2)}: ${share}% of the best spot that was free.`;
}

function takeBack({ entrance, player }) {
  const before = state.entrances;
  commit({ entrances: before.filter((placed) => String(placed) !== String(entrance)) });
  note([`Player ${player}’s restaurant is taken back.`, ...newOwners(before)].join(" "));
}

export const startsView = {
  form,
  unit: "squares",
  tapHint: "Tap the map to place a restaurant",

  pictureParameters: () => [
    ["starts", method()],
    ...(form.elements.heat.checked && state.entrances.length < state.players ? [["overlay", "spots"]] : []),
  ],

  /** Places a restaurant, or takes back the one that was placed there. */
  tap(point) {
    if (!shown) return;
    const isUnder = ({ squares }) => squares.some((square) => String(square) === String(point.map(Math.floor)));
    const taken = shown.starts.filter(isByHand).find(isUnder);
    if (taken) return takeBack(taken);
    if (shown.spots.length === 0) return note("No more can be placed. Tap a restaurant to take it back.");
    const spot = nearest(shown.spots, point);
    if (gap(spot, point) > REACH) return note("No entrance can open there.");
    commit({ entrances: [...state.entrances, spot.entrance] });
  },

  async ask(signal) {
    shown = null;
    const { entrances, players } = state;
    const ask = (route, at, fields) => post(route, { map: codeOf(state), players, at, ...fields }, signal);
    const spotsAfter = async (count) => (0 <= count && count < players ? (await ask("spots", entrances.slice(0, count))).spots : []);
    const [placed, spots, earlier] = await Promise.all([
      ask("starts", entrances, { draft: method() === "draft", last_first: true }),
      spotsAfter(entrances.length),
      spotsAfter(entrances.length - 1),
    ]);
    return { ...placed, spots, earlier };
  },

  show(answer) {
    const { starts, contested, spots } = (shown = answer);
    const drawn = (start) => group(state.entrances.length && !isByHand(start) ? "guessed" : "", restaurant(start));
    const isUncontested = (house) => contested.every(({ squares }) => String(squares) !== String(house.squares));
    byId("forecast").replaceChildren(
      heatMap(form.elements.heat.checked ? spots : []),
      ...starts.flatMap(({ houses, player }) => houses.filter(isUncontested).map((house) => markedHouse(house, [player]))),
      ...contested.map((house) => markedHouse(house, house.players)),
      ...starts.map(drawn),
    );
    byId("starts-result").replaceChildren(
      table(["Seat", "At", ...Object.keys(starts[0].resources).map(sentence), "Overall"], starts.map(tableRow)),
      element("p", { class: "play" }, `${contestsOf(contested)} ${starts.map(drinksOf).join(" ")}`),
    );
    showCaption(captionOf(answer));
    showRulers("squares", state.entrances.at(-1));
  },
};

byId("clear-starts").addEventListener("click", () => commit({ entrances: [] }));
onChange(() => byId("clear-starts").setAttribute("aria-disabled", state.entrances.length === 0));
