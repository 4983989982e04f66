// Asks the server for a map to replace the one on the board.
// A change of options puts the question anew, and an edit of the map or an undo withdraws it.

import { Latest, post } from "./api.js";
import { theBox } from "./box.js";
import { codeOf, gridOf } from "./cells.js";
import { byId, counted } from "./dom.js";
import { showFailure } from "./failures.js";
import { announce, hideNotice, note, showBusy, showNotice } from "./messages.js";
import * as options from "./options.js";
import { amend, canUndo, commit, onChange, state, undo } from "./store.js";

const { conditionKey, conditionTitle, fieldsOf, meets, merged, surveyFields, withBox } = options;

const latest = new Latest();
let pending = null;

function end() {
  latest.withdraw();
  showBusy("");
  pending = null;
  document.documentElement.removeAttribute("data-loading");
}

/** Leaves the map as it is, and puts the controls back in step with it. */
function giveUp() {
  end();
  amend({});
}

/** `again(changes)` puts the question anew after those changes. While a search `isLoad`, taps wait for it. */
export function search(asking) {
  const { words, question, onAnswer, onFailure, isLoad = false } = (pending = asking);
  hideNotice();
  showBusy(words);
  document.documentElement.toggleAttribute("data-loading", isLoad);
  const after = (ending, then) => (outcome) => {
    ending();
    then(outcome);
  };
  latest.ask(question, after(end, onAnswer), after(giveUp, onFailure));
}

export const mapOf = (score) => ({ ...gridOf(score.code), players: score.players });

/** In words, what the user had set and has no longer. */
function droppedSince(before) {
  const gone = (old, now) => old.filter((each) => !now.includes(each));
  const keys = state.conditions.map(conditionKey);
  const restaurants = gone(before.entrances.map(String), state.entrances.map(String));
  return [
    ...gone(before.locks, state.locks).map((name) => `the lock on ${name}`),
    ...gone(Object.keys(before.rules), Object.keys(state.rules)).map((name) => `your range for ${options.ruleTitle(name)}`),
    ...before.conditions.filter((each) => !each.source && !keys.includes(conditionKey(each))).map((each) => `“${conditionTitle(each)}”`),
    ...(before.fair && !state.fair ? ["Fair"] : []),
    ...(restaurants.length ? [`${counted(restaurants.length, "restaurant")} placed`] : []),
  ];
}

/** Every new map comes onto the board here, so that whatever goes with the old one is named. */
export function takeMap(changes, remark = "") {
  const before = state;
  const isSame = codeOf({ ...state, ...changes }) === codeOf(state);
  commit({ dealt: false, ...(!isSame && { entrances: [] }), ...changes }, { isNewMap: true });
  const dropped = droppedSince(before);
  const flipped = before.cells.length > 0 && state.ketchup !== before.ketchup && !changes.box;
  const lines = [
    remark,
    flipped && `Ketchup is ${state.ketchup ? "on" : "off"} for this map.`,
    dropped.length && `Dropped: ${dropped.join(", ")}.`,
    dropped.length && canUndo() && `Undo brings ${dropped.length > 1 ? "them" : "it"} back.`,
  ].filter(Boolean);
  if (lines.length) note(lines.join(" "));
}

/** What still applies on a board for this many players: ranges and single cells are of one size of board. */
export function fitted({ players, rules: { asymmetry }, conditions }, newPlayers) {
  if (newPlayers === players) return {};
  return { rules: asymmetry ? { asymmetry } : {}, conditions: conditions.filter(({ name }) => !/@.*r\d/.test(name)) };
}

const ANY = {
  words: "Looking for a map…",
  find: async (asked, signal) => (await post("generate", { ...options.dealFields(asked), seed: asked.seed }, signal)).maps[0],

  take(found, changes) {
    takeMap({ ...changes, dealt: true }, found.code === codeOf(state) ? "The same map came up." : "");
    announce("New map.");
  },
};

const FAIREST = {
  words: "Looking for the fairest map…",

  /** With it comes the `rival`: the map on the board, if that meets the request. */
  async find(asked, signal) {
    const [found] = (await post("best", options.fairestFields(asked), signal)).maps;
    if (asked.cells.length === 0) return found;
    const [plain, lively] = await Promise.all([asked, options.madeLively(asked)].map((each) => post("survey", surveyFields(each), signal)));
    return { ...found, rival: meets(plain, asked) && { value: plain.score.measures.fairness, isLively: meets(lively, asked) } };
  },

  take({ value, rival }, changes, asked) {
    const isTrade = asked.livelyFairest && !rival?.isLively;
    if (rival && rival.value >= value && !isTrade) {
      commit({ ...changes, columns: state.columns, cells: state.cells, dealt: false });
      return note(`No fairer map was found, so yours stays. Its fairness is ${rival.value}.`);
    }
    takeMap(changes);
    announce("New map.");
    if (!rival || rival.value <= value) return;
    showNotice(`This map is lively, with fairness ${value}. The last had ${rival.value}, but was not lively.`, {
      points: ["On a lively map every house is reached, and every seat has a rival and a drink."],
      actions: [["Take the last map back", undo]],
      isRemark: true,
    });
  },
};

/** A new map under changed options. A link may add `changes.seed`, and has its faults shown `afterwards`. */
export function deal(changes = {}, { goal = ANY, afterwards = () => {} } = {}) {
  const players = changes.players ?? state.players;
  const resized = players !== state.players && { cells: [], locks: [], ...fitted(state, players) };
  // A link's word on Ketchup was for its own map, of which only locked tiles are left.
  const fromBox = state.cells.length > 0 && (resized || state.locks.length === 0) && theBox().ketchup !== null;
  const { seed, ...all } = { ...resized, ...(fromBox && { ownKetchup: null }), ...changes };
  const next = withBox({ ...state, ...all });
  const find = (asked, signal) => goal.find({ ...asked, seed }, signal);
  const retry = (fix) => deal(merged(changes, fix), { goal, afterwards });

  function onFailure(failure) {
    // Options that no map meets still judge this one, and their rows are where they can be changed.
    if (failure.code === "none_exists" && next.cells.length) commit(changes);
    const isLively = goal === FAIREST && next.livelyFairest;
    showFailure(failure, retry, {
      asked: isLively ? options.madeLively(next) : next,
      take: (nearest) => takeMap({ ...all, ...nearest }),
      fixes: isLively ? [{ label: "Look among maps that are not lively too", changes: { livelyFairest: false, preset: next.preset } }] : [],
    });
  }

  search({
    goal,
    words: goal.words,
    // With no map to lose, a mistyped range is left to be flagged beside the new one.
    question: async (signal) => (state.cells.length ? find(next, signal) : (await options.sift(next, (kept) => find(kept, signal))).answer),
    onAnswer(found) {
      goal.take(found, { ...all, ...mapOf(found) }, next);
      afterwards();
    },
    onFailure,
    again: (newer) => deal(Object.fromEntries(Object.entries(changes).filter(([key]) => !(key in newer))), { goal, afterwards }),
  });
}

export const dealFairest = () => pending?.goal === FAIREST || deal({}, { goal: FAIREST });

/** What a repair's steps are an answer to, apart from the map. */
export const repairRequest = (asked) => JSON.stringify(options.dealFields({ ...asked, cells: [], locks: [] }));

export function repair() {
  const from = codeOf(state);
  note(""); // it may say that the map stays

  function onAnswer(repaired) {
    const why = state.entrances.length ? " Whatever is still amiss comes from the restaurants placed." : "";
    if (repaired.changed.length === 0) return note(`The map needs no repair.${why}`);
    amend({ repair: { ...repaired, from, request: repairRequest(state) } }); // so that the steps stay when it is undone
    takeMap({ ...gridOf(repaired.code), repair: state.repair, entrances: state.entrances });
    // The button is about to go, and the keyboard must not lose its place.
    byId("steps").focus({ preventScroll: true });
    byId("steps").scrollIntoView({ block: "nearest" });
  }

  function retry(fix) {
    commit(fix);
    repair();
  }

  search({
    words: "Repairing…",
    question: (signal) => post("repair", { ...fieldsOf(state), map: from, keep: state.locks }, signal),
    onAnswer,
    onFailure: (failure) => showFailure(failure, retry, { asked: state }),
    again: repair,
  });
}

onChange(({ changes }) => {
  const stopped = pending;
  hideNotice();
  if (!changes) note(""); // it was about the step that is undone
  if (!stopped) return;
  if (changes && !changes.cells) return stopped.again(changes);
  end();
  if (changes) note("Your edit stopped the search.");
});
byId("stop").addEventListener("click", giveUp);
