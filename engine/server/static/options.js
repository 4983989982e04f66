// What a user asks of a map, as the page keeps it, as it is put in words and as the API takes it.
// A condition on tiles is `{kind, name, range}`. The name is a list such as "A,B", or "beer@r1c1,r1c2" with a place.
// One that follows from the box has a `source`: "box" for a lost tile, "ketchup" for a tile of the missing expansion.

import { refusal } from "./api.js";
import { theBox } from "./box.js";
import { codeOf, holds } from "./cells.js";
import { sentence } from "./dom.js";
import { tileNamed } from "./tiles.js";

// `ownKetchup` is what a link or a pasted map says, and outranks the box for that map.
export const PLAIN = { preset: "balanced", ownKetchup: null, fair: false, rules: {}, conditions: [] };
export const WITH_KETCHUP = { ownKetchup: null, box: { ketchup: true } };

export const hasKetchup = ({ ketchup, players }) => ketchup || players === 6;
export const ketchupTiles = (cells) => cells.flatMap((cell) => (cell && tileNamed(cell.tile).set === "ketchup" ? cell.tile : []));

const listed = (name) => name.replaceAll(",", ", ").replace("@", " in ");
const howMany = (range) => (range === "0" ? "none" : range.replace(/^(\d+)\.\.$/, "at least $1").replace(/^\.\.(?=\d)/, "at most "));
const CONDITION_TITLES = {
  include: ({ name }) => (tileNamed(name) ? `Tile ${name} is required` : `Every tile with ${name}`),
  exclude: ({ name, source }) => (tileNamed(name) ? `Tile ${name} ${source === "ketchup" ? "needs Ketchup" : "is lost"}` : `No tile with ${name}`),
  only: ({ name }) => `Only ${listed(name)}`,
  among: ({ name, range }) => `${listed(name)}: ${howMany(range)}`,
  together: ({ name }) => `${name.replace(",", " and ")} side by side`,
  apart: ({ name, range }) => `${listed(name)} kept ${range ? `${range} steps ` : ""}apart`,
};

export const ruleTitle = (name) => sentence(name.replaceAll("_", " "));
export const conditionText = ({ name, range }) => (range ? `${name}=${range}` : name);
export const conditionTitle = (each) => sentence(CONDITION_TITLES[each.kind]?.(each) ?? `${each.kind} ${conditionText(each)}`);
export const conditionKey = ({ kind, name }) => `${kind} ${name.split("@").map((list) => list.split(",").sort()).join("@")}`;
export const without = (conditions, dropped) => conditions.filter((each) => conditionKey(each) !== conditionKey(dropped));
export const named = (conditions, wanted) => conditions.filter(({ kind }) => kind === wanted).map(({ name }) => name);

/** The page's conditions behind one that the server reports. It splits a kind into its tiles, and joins every `only`. */
export function conditionsBehind(reported, { conditions }) {
  const same = conditions.filter((each) => conditionKey(each) === conditionKey(reported));
  return same.length ? same : conditions.filter(({ kind, name }) => kind === reported.kind && (kind === "only" || !tileNamed(name)));
}

/** The changes that end a condition. */
export function dropping(condition, { conditions }) {
  if (condition.source === "ketchup") return WITH_KETCHUP;
  return condition.source ? { box: { lost: { [condition.name]: false } } } : { conditions: without(conditions, condition) };
}

/** Later changes laid over earlier ones. */
export function merged(earlier, later) {
  const box = earlier.box && later.box && { ...earlier.box, ...later.box, lost: { ...earlier.box.lost, ...later.box.lost } };
  return { ...earlier, ...later, ...(box && { box }) };
}

/** A state with what follows from the box, as that will be after the change in `asked.box`. */
export function withBox(asked) {
  const box = theBox(asked.box);
  const ketchup = asked.ownKetchup ?? box.ketchup ?? false;
  const lost = box.lost.filter(tileNamed); // it may name another server's custom tiles
  const isOverruled = ({ kind, name }) => ["include", "exclude"].includes(kind) && lost.includes(name);
  const own = asked.conditions.filter((each) => !each.source && !isOverruled(each));
  const spokenOf = [...lost, ...asked.locks, ...own.flatMap(({ kind, name }) => (kind === "apart" ? [] : name.split(/[,@]/)))];
  const lacked = hasKetchup({ ...asked, ketchup }) ? [] : ketchupTiles(asked.cells).filter((name) => !spokenOf.includes(name));
  const excluded = (names, source) => names.map((name) => ({ kind: "exclude", name, source }));
  const conditions = [...excluded(lost, "box"), ...excluded(lacked, "ketchup"), ...own];
  const locks = asked.locks.filter((name) => holds(asked.cells, name) && !named(conditions, "exclude").includes(name));
  return { ...asked, ketchup, conditions, locks };
}

/** A combination of presets, such as "islands,lively", with one of them added or taken out. */
export function withPreset(preset, name, isWanted = true) {
  const others = preset.split(",").filter((each) => each !== name && each !== PLAIN.preset);
  return [...others, ...(isWanted ? [name] : [])].join() || PLAIN.preset;
}

/** The server's words, with rules named as the panel names them. */
export const plainWords = (message) => sentence(message.replace(/^rule (?=\w+:)/, "").replace(/(?<=[a-z])_(?=[a-z])/g, " "));

/** The fields of any request. Those that ask for nothing are left out. */
export function fieldsOf({ players, preset, ketchup, fair, rules, conditions }) {
  const fields = { players, preset, ketchup, rules, ...(fair && { fair }) };
  for (const each of conditions) {
    const { kind, name, range } = each;
    fields[kind] = kind === "among" ? { ...fields[kind], [name]: range } : [...(fields[kind] ?? []), conditionText(each)];
  }
  return fields;
}

/** The request for maps to follow a state. Only locks and holes keep its board from being the standard one. */
export function dealFields(asked) {
  const isBound = asked.locks.length > 0 || asked.cells.includes(null);
  const layout = isBound ? codeOf(asked, (tile) => asked.locks.includes(tile)) : null;
  const conditions = asked.conditions.filter(({ source }) => source !== "ketchup"); // those are not dealt anyway
  return { ...fieldsOf({ ...asked, conditions }), layout };
}

export const madeLively = (asked) => ({ ...asked, preset: withPreset(asked.preset, "lively") });
export const fairestFields = (asked) => ({ ...dealFields(asked.livelyFairest ? madeLively(asked) : asked), maximize: "fairness" });

/** Fairness gets its verdict whether or not it is asked for. */
export const surveyFields = (asked, map = codeOf(asked)) => ({ fair: true, ...fieldsOf(asked), map, measures: ["all"] });

/** Whether a surveyed map is all that was asked for. */
export const meets = ({ score, conditions, fair }, asked) =>
  score.balanced && conditions.every(({ holds }) => holds) && (!asked.fair || fair.holds);

/** Each option that holds typed text: its key, and how to add it to other options. */
const typedParts = ({ fair, rules, conditions }) => [
  ["fair", (kept) => ({ ...kept, fair })],
  ...Object.entries(rules).map(([name, range]) => [name, (kept) => ({ ...kept, rules: { ...kept.rules, [name]: range } })]),
  ...conditions.map((each) => [conditionKey(each), (kept) => ({ ...kept, conditions: [...kept.conditions, each] })]),
];

/**
 * Asks with all the options that the server accepts, as it alone judges what is typed.
 * `refused` has its reason for each other one, by "fair", a rule's name or a condition's key.
 */
export async function sift(options, ask) {
  const refused = new Map();
  let answer = await ask(options).catch(refusal);
  if (!(answer instanceof Error)) return { answer, kept: options, refused };
  let kept = { ...options, fair: false, rules: {}, conditions: [] };
  answer = await ask(kept);
  for (const [key, addTo] of typedParts(options)) {
    const outcome = await ask(addTo(kept)).catch(refusal);
    if (outcome instanceof Error) refused.set(key, plainWords(outcome.message));
    else [answer, kept] = [outcome, addTo(kept)];
  }
  return { answer, kept, refused };
}
