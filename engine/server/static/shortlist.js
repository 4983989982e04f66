// A few maps that differ widely, side by side, to pick one from. A map stays on the list while it meets the request.

import { post } from "./api.js";
import { codeOf, gridOf } from "./cells.js";
import { actionButton, byId, counted, element, table } from "./dom.js";
import { showFailure } from "./failures.js";
import { drawMap } from "./mapview.js";
import { dealFields, fairestFields, madeLively, meets, ruleTitle, surveyFields } from "./options.js";
import { mapOf, takeMap } from "./searches.js";
import { commit, state } from "./store.js";

const COUNT = 6;
const PATIENCE = 10; // seconds; with many locks there may be fewer maps than COUNT
const LISTS_KEPT = 20;
const STORED = "fcm-maps shortlists";
const form = byId("shortlist-form");
const result = byId("shortlist-result");

// The latest first, so that Undo and a reload find theirs: the `scores` and the `remark` for a `request` and a `goal`.
let lists = [];
let shown = null;
try {
  lists = JSON.parse(sessionStorage.getItem(STORED)) ?? [];
  form.elements.goal.value = lists[0]?.goal ?? "any";
  addEventListener("pagehide", () => sessionStorage.setItem(STORED, JSON.stringify(lists)));
} catch {
  // The browser keeps nothing for this page.
}

const goal = () => form.elements.goal.value;
const freeTiles = ({ cells, locks }) => cells.filter(Boolean).length - locks.length;

function requestFor(asked) {
  const differ = Math.max(1, Math.ceil(freeTiles(asked) / 2));
  if (goal() === "fairest") return ["best", { ...fairestFields(asked), differ }];
  return ["generate", { ...dealFields(asked), differ, time_limit: PATIENCE }];
}

function whyShort(count, { code }) {
  const why = code === "limit_reached" ? "The search reached its limit; Others tries again." : "No other differs enough.";
  return `Only ${counted(count, "map")} found. ${why}${state.locks.length ? " Fewer locks leave more choice." : ""}`;
}

/** The scores of those maps that meet the request, and have its locked tiles where they are. */
async function stillGood(scores, asked, signal) {
  const lockedOf = (grid) => codeOf(grid, (tile) => asked.locks.includes(tile));
  const fitting = scores.filter(({ code, players }) => players === asked.players && lockedOf(gridOf(code)) === lockedOf(asked));
  const judged = goal() === "fairest" && asked.livelyFairest ? madeLively(asked) : asked;
  const surveys = await Promise.all(fitting.map(({ code }) => post("survey", surveyFields(judged, code), signal)));
  return surveys.filter((survey) => meets(survey, asked)).map(({ score }) => score);
}

async function find(asked, earlier, signal) {
  if (freeTiles(asked) === 0) return { scores: [], remark: "Every tile is locked. Unlock some to see other maps." };
  const [[route, fields], kept] = [requestFor(asked), await stillGood(earlier, asked, signal)];
  if (kept.length === COUNT) return { scores: kept, remark: "" };
  const more = { ...fields, count: COUNT - kept.length, avoid: kept.map(({ code }) => code), measures: ["all"] };
  const { maps = [], shortfall } = await post(route, more, signal).catch((failure) => {
    if (kept.length === 0 || !["none_exists", "limit_reached"].includes(failure.code)) throw failure;
    return { shortfall: failure };
  });
  const [scores, gone] = [[...kept, ...maps], earlier.length - kept.length];
  const remarks = [
    gone && `${counted(gone, "map")} of the last list no longer met the request. Undo brings that list back.`,
    shortfall && whyShort(scores.length, shortfall),
  ];
  return { scores, remark: remarks.filter(Boolean).join(" ") };
}

function card(score, index) {
  const pick = () => takeMap(mapOf(score));
  const words = `Fairness ${score.measures.fairness ?? "none"}`;
  const button = actionButton(drawMap(gridOf(score.code)), pick, { "aria-label": `Map ${index + 1}. ${words}` });
  button.append(element("span", {}, element("b", {}, index + 1), words));
  return button;
}

/** The measures in which the maps differ. For a measure of every part it is the largest. */
function comparison(scores) {
  const shown = (value) => (value === null ? "–" : Math.round(value));
  const rows = Object.keys(scores[0]?.measures ?? {}).map((name) => [ruleTitle(name), ...scores.map(({ measures }) => shown(measures[name]))]);
  const differing = rows.filter(([, ...values]) => new Set(values).size > 1);
  return differing.length ? table(["Map", ...scores.map((_, index) => index + 1)], differing) : "";
}

export const shortlistView = {
  form,
  fail: (failure) => failure.conflict && showFailure(failure, commit, { asked: state }),

  async ask(signal) {
    const request = JSON.stringify(requestFor(state));
    const known = lists.find((list) => list.request === request);
    if (known) return known;
    shown = null;
    result.replaceChildren(element("p", { class: "waiting" }, element("span", { class: "spinner" }), "Looking for maps…"));
    const earlier = lists[0]?.goal === goal() ? lists[0].scores : [];
    return { request, goal: goal(), ...(await find(state, earlier, signal)) };
  },

  show(list) {
    const { scores, remark } = list;
    if (list !== shown) {
      const cards = element("div", { class: "cards" }, ...scores.map(card));
      result.replaceChildren(remark ? element("p", {}, remark) : "", cards, comparison(scores));
    }
    [shown, lists] = [list, [list, ...lists.filter((other) => other !== list)].slice(0, LISTS_KEPT)];
    const buttons = result.querySelector(".cards").children;
    scores.forEach(({ code }, at) => buttons[at].setAttribute("aria-pressed", code === codeOf(state)));
  },
};

// Others. An empty list in front leaves no map to keep.
form.addEventListener("submit", () => (lists = [{ goal: goal(), scores: [] }, ...lists.filter((list) => list !== shown)]));
