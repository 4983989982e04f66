// Has the server judge each state. No judgement outlives the map that it is of by more than a blink.

import { Latest, post } from "./api.js";
import { codeOf } from "./cells.js";
import { byId } from "./dom.js";
import { note } from "./messages.js";
import { conditionsBehind, sift, surveyFields } from "./options.js";
import { amend, onChange, state } from "./store.js";

const BLINK = 400; // most answers come sooner, and then nothing flickers
const NONE = { survey: null, kept: null, refused: new Map(), failure: null };

const latest = new Latest();
const listeners = [];
let judged = null;
let blink;

/** The `survey` of the map under the options `kept`, and why the others were `refused`; or a `failure`. */
export let judgement = NONE;
export const onJudgement = (listener) => listeners.push(listener);
export const binds = ({ low, high }) => low > 0 || high !== null;

/** Those of the state's conditions that the surveyed map breaks. */
export function unmetConditions() {
  const unmet = judgement.survey.conditions.filter(({ holds }) => !holds).flatMap((each) => conditionsBehind(each, state));
  return state.conditions.filter((each) => unmet.includes(each));
}

function publish(outcome) {
  clearTimeout(blink);
  judgement = { ...NONE, ...outcome };
  for (const listener of listeners) listener();
}

function settle(outcome) {
  byId("verdict").removeAttribute("aria-busy");
  publish(outcome);
}

/** The `entrances` whose restaurants can stand on the map, and the `refused` ones, each with `why`. */
export async function legalStarts(asked, signal) {
  async function faultOf(at) {
    if (at.length === 0) return null;
    const outcome = await post("starts", { map: codeOf(asked), players: asked.players, at, draft: true }, signal).catch((failure) => failure);
    if (outcome instanceof Error && !["bad_input", "none_exists"].includes(outcome.code)) throw outcome;
    return outcome.message;
  }

  if (!(await faultOf(asked.entrances))) return { entrances: asked.entrances, refused: [] };
  const [entrances, refused] = [[], []];
  for (const entrance of asked.entrances) {
    const why = await faultOf([...entrances, entrance]);
    if (why) refused.push({ entrance, why });
    else entrances.push(entrance);
  }
  return { entrances, refused };
}

/** Players place from the last, so the restaurants after one that goes each move up a seat. */
export function newOwners(before) {
  const hasMoved = (entrance, place) => String(entrance) !== String(before[place]);
  const owners = state.entrances.map((entrance, place) => `The one at ${entrance.join(", ")} is now player ${state.players - place}’s.`);
  return owners.filter((_, place) => hasMoved(state.entrances[place], place));
}

function takeBack({ entrances, refused }) {
  const before = state.entrances;
  amend({ entrances });
  const gone = refused.map(({ entrance }) => `The restaurant at ${entrance.join(", ")} no longer fits.`);
  note([...gone, ...newOwners(before), "Undo brings all back."].join(" "));
}

const askedOf = (asked) => ({ ...surveyFields(asked), ...(asked.entrances.length && { at: asked.entrances }) });

async function survey(asked, signal) {
  const starts = await legalStarts(asked, signal);
  return starts.refused.length ? { starts } : sift(asked, (kept) => post("survey", askedOf(kept), signal));
}

export function judge() {
  const fields = JSON.stringify(askedOf(state));
  if (fields === judged && judgement.survey) return publish(judgement);
  [judged, judgement] = [fields, NONE];
  latest.withdraw();
  if (state.cells.length === 0) return settle({});
  byId("verdict").setAttribute("aria-busy", true);
  clearTimeout(blink);
  blink = setTimeout(publish, BLINK);
  latest.ask(
    (signal) => survey(state, signal),
    ({ starts, answer, kept, refused }) => (starts ? takeBack(starts) : settle({ survey: answer, kept, refused })),
    (failure) => settle({ failure }),
  );
}

onChange(judge);
