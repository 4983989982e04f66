// Says why a search failed, in the panel's words, and offers the ways out as buttons.
// A way out is a *fix*, `{label, changes}`. None is offered until a map shows that it mends the whole request.

import { Latest, post } from "./api.js";
import { gridOf } from "./cells.js";
import { byId } from "./dom.js";
import { addAction, onNoticeHidden, showNotice } from "./messages.js";
import * as options from "./options.js";

const { conditionKey, conditionTitle, merged, plainWords, ruleTitle, withBox } = options;

const TRIAL_SECONDS = 3;
const MOST_OFFERS = 6;
const LONGEST_CHAIN = 12; // of fixes that are needed together

const trials = new Latest();
const rowOf = (kind, key) => document.querySelector(`[data-${kind}="${CSS.escape(key)}"]`);
const rangeFix = (verb, { rules }, name, range) => ({ label: `${verb} ${ruleTitle(name)} to ${range}`, changes: { rules: { ...rules, [name]: range } } });
const together = (first, then) => ({
  label: `${first.label}, and ${then.label[0].toLowerCase()}${then.label.slice(1)}`,
  changes: merged(first.changes, then.changes),
});

/** The sides of a conflict, with each condition as the user gave it. */
function asGiven(sides, asked) {
  const given = (side) => options.conditionsBehind(side, asked);
  return [...new Set(sides.flatMap((side) => (given(side).length ? given(side) : side)))];
}

/** One side of a conflict: its words, its place on the page, and the fix that drops it. */
function sideOf(side, asked) {
  const [{ kind, name, text }, { conditions, locks, cells }] = [side, asked];
  const condition = conditions.find((each) => conditionKey(each) === conditionKey(side));
  if (kind === "rule") {
    const fix = { ...rangeFix("Set", asked, name, ".."), label: `No limit on ${ruleTitle(name)}` };
    return { words: `${ruleTitle(name)}: ${text.split("=").at(-1)}`, mark: rowOf("rule", name), fix };
  }
  if (kind === "fair") return { words: plainWords(text), fix: { label: "Turn Fair off", changes: { fair: false } } };
  if (condition) {
    const fix = { label: `Drop “${conditionTitle(condition)}”`, changes: options.dropping(condition, asked) };
    return { words: conditionTitle(condition), mark: rowOf("condition", conditionKey(condition)), fix };
  }
  if (!locks.includes(name)) return { words: plainWords(text) };
  const mark = byId("board").children[cells.findIndex((cell) => cell?.tile === name)];
  return { words: `Locked: ${text}`, mark, fix: { label: `Unlock ${name}`, changes: { locks: locks.filter((other) => other !== name) } } };
}

/** The one fix that drops all these sides. */
function dropAll([side, ...others], asked) {
  const { fix } = sideOf(side, asked);
  const rest = fix && others.length > 0 && dropAll(others, withBox(merged(asked, fix.changes)));
  return others.length === 0 ? fix : rest && together(fix, rest);
}

const fixesOf = (conflict, asked) => [
  ...conflict.suggestions.map(({ rule, range }) => ({ ...rangeFix("Set", asked, rule, range), isSure: true })),
  conflict.to_drop.length > 0 && dropAll(asGiven(conflict.to_drop, asked), asked),
  ...asGiven(conflict.conditions, asked).map((side) => sideOf(side, asked).fix),
].filter((fix, at, all) => fix && all.findIndex((other) => other?.label === fix.label) === at);

/** The fix if it leads to a map, with up to `more` others that it needs. Null if it does not. */
async function proved(fix, asked, more, signal) {
  if (fix.isSure) return fix;
  const next = withBox(merged(asked, fix.changes));
  const outcome = await post("generate", { ...options.dealFields(next), time_limit: TRIAL_SECONDS }, signal).catch((failure) => failure);
  if (outcome.maps) return fix;
  const [further] = more > 0 && outcome.conflict ? fixesOf(outcome.conflict, next) : [];
  return further ? proved({ ...together(fix, further), isSure: further.isSure }, asked, more - 1, signal) : null;
}

/** The map that came nearest, and the ranges that would let it pass. */
async function offerNearest(code, { asked, take }, signal) {
  const { score, rules, conditions, fair } = await post("survey", options.surveyFields(asked, code), signal);
  const map = { ...gridOf(code), players: score.players };
  const stretched = ({ low, high, outside }) =>
    [low === null ? "" : Math.floor(Math.min(low, ...outside)), high === null ? "" : Math.ceil(Math.max(high, ...outside))].join("..");
  const broken = rules.filter(({ holds }) => !holds);
  const loosen = (fix, rule) => {
    const more = rangeFix("Loosen", { ...asked, ...fix?.changes }, rule.rule, stretched(rule));
    return fix ? together(fix, more) : more;
  };
  const loosened = broken.reduce(loosen, null);
  const isAll = broken.every(({ outside }) => outside.length) && options.meets({ score: { balanced: true }, conditions, fair }, asked);
  if (signal.aborted) return;
  addAction("Show the nearest map", () => take(map));
  if (loosened && isAll) addAction(loosened.label, () => take({ ...map, ...loosened.changes }));
}

/** Where both the box and a link lack tiles, the link should give way first. */
function ownBoxFix({ conditions }) {
  const kept = conditions.filter(({ kind, source }) => kind !== "exclude" || source);
  const areBoth = kept.length < conditions.length && kept.some(({ source }) => source === "box");
  return areBoth && { label: "Drop the link’s lost tiles", changes: { conditions: kept } };
}

async function offerFixes({ conflict, nearest }, retry, search, signal) {
  const { asked, take, fixes = [] } = search;
  if (nearest && take) await offerNearest(nearest, search, signal);
  const own = conflict ? fixesOf(conflict, asked) : [];
  const general = [
    conflict && ownBoxFix(asked),
    conflict && !options.hasKetchup(asked) && conflict.shortage && { label: "Add the Ketchup tiles", changes: options.WITH_KETCHUP },
    asked.fair && !conflict && { label: "Turn Fair off", changes: { fair: false } },
    asked.cells.includes(null) && { label: "Use the standard board", changes: { cells: [], locks: [] } },
  ];
  let offered = 0;
  for (const candidate of [...fixes, ...general.filter(Boolean), ...own]) {
    const fix = await proved(candidate, asked, offered === 0 && own.includes(candidate) ? LONGEST_CHAIN : 0, signal);
    if (signal.aborted) return;
    if (fix) addAction(fix.label, () => retry(fix.changes));
    if (fix && ++offered === MOST_OFFERS) return;
  }
}

function explain({ conditions, also, shortage, minimal }, asked) {
  const sides = asGiven([...conditions, ...also], asked).map((side) => sideOf(side, asked));
  const cause = sides.length > 1 ? "These cannot all hold" : "This cannot hold on this board";
  const text = `No such map exists. ${shortage ? `${plainWords(shortage)}.` : `${cause}${minimal ? "" : ", though some may be spare"}:`}`;
  showNotice(text, { points: sides.map(({ words }) => words), marks: sides.map(({ mark }) => mark) });
}

/**
 * `retry(changes)` asks again. A search for a map also gives `asked`, the state that was searched for,
 * and may give `take(changes)`, which puts a map on the board, and `fixes` of its own.
 */
export function showFailure(failure, retry, search) {
  const { code, conflict, nearest } = failure;
  const message = failure.message.replace(` was ${nearest}, which`, ""); // a button shows that map
  if (conflict && search) explain(conflict, search.asked);
  else showNotice(plainWords(message), { points: code === "limit_reached" ? ["Such a map may still exist."] : [] });
  if (!["none_exists", "bad_input"].includes(code)) addAction("Try again", () => retry({}));
  if (!search || !["none_exists", "limit_reached"].includes(code)) return;
  const done = () => byId("notice").removeAttribute("aria-busy");
  byId("notice").setAttribute("aria-busy", true);
  trials.ask((signal) => offerFixes(failure, retry, search, signal), done, done);
}

onNoticeHidden(() => trials.withdraw());
