// Writes a state as a link, and reads one as people pass it on. No parameter is dropped in silence.

import { codeOf } from "./cells.js";
import { PLAIN, conditionKey, conditionText, hasKetchup, ketchupTiles, named, without } from "./options.js";
import { allTiles, tileNamed } from "./tiles.js";

const SWITCHES = new Map([
  ...["true", "1", "yes", "on", ""].map((word) => [word, true]),
  ...["false", "0", "no", "off"].map((word) => [word, false]),
]);
const SINGLE = ["map", "players", "preset", "ketchup", "fair", "seed"];
const LISTS = ["lock", "include", "exclude"]; // in which each tile stands for itself
// A sentence's punctuation, but neither the dots of a range such as `4..` nor a hole in a map.
const PUNCTUATION = /(?:[)\],;:!?'">]|%22|%27|%3E)+\.?$|(?<=[^-/.]|[-/.]\.)\.$/i;

/** The map and all that is asked of it, as the picture routes take them too. */
export function queryOf(state) {
  const query = new URLSearchParams({ map: codeOf(state), players: state.players });
  if (state.preset !== PLAIN.preset) query.set("preset", state.preset);
  const saysKetchup = state.ketchup || state.ownKetchup !== null || (ketchupTiles(state.cells).length && !hasKetchup(state));
  if (saysKetchup) query.set("ketchup", state.ketchup);
  for (const [name, range] of Object.entries(state.rules)) query.append("rule", `${name}=${range}`);
  if (state.fair) query.set("fair", state.fair);
  for (const each of state.conditions) {
    if (LISTS.includes(each.kind)) query.set(each.kind, named(state.conditions, each.kind));
    else query.append(each.kind, conditionText(each));
  }
  for (const entrance of state.entrances) query.append("at", entrance);
  return query;
}

export function linkTo(state) {
  const query = queryOf({ ...state, conditions: state.conditions.filter(({ source }) => source !== "ketchup") });
  if (state.locks.length) query.set("lock", state.locks);
  const readable = String(query).replace(/%2F|%3D|%2C|%40/g, decodeURIComponent);
  // Chat programs take a full stop at the end of a link for punctuation.
  return `${location.origin}${location.pathname}?${readable.replace(/\.$/, "%2E")}`;
}

class Misread extends Error {}

function known(value, complaint) {
  if (value === undefined) throw new Misread(complaint);
  return value;
}

function onlyOnce(earlier, value) {
  if (earlier !== undefined && earlier !== value) throw new Misread("it is given twice");
}

const tileList = (text) => text.split(/[\s,]+/).filter(Boolean);
const lower = (text) => text.trim().toLowerCase();

/** By its name, or by a house number that only it has. */
function tileName(word) {
  const housing = allTiles().filter(({ houses }) => houses.includes(word));
  return known((tileNamed(word) ?? (housing.length === 1 ? housing[0] : undefined))?.name, `${word} names no one tile`);
}

/** `NAME=RANGE`. The plus of a typed `4+` arrives as a space. */
function nameAndRange(text) {
  const [, name, range] = text.match(/^([^=<>]*)=?(.*)$/s);
  return [name, known(range.replace(/(?<=\d) $/, "+").trim() || undefined, "it has no range")];
}

/** For each parameter, what its text changes in the state that was read so far. */
const readers = (catalog) => ({
  map: (text) => ({ map: text }),
  players: (text) => ({ players: known(catalog.players.find((count) => count === Number(text)), "no such player count") }),
  preset: (text) => ({ preset: presetNames(text, catalog).join() }),
  seed: (text) => ({ seed: /^\d{1,15}$/.test(text) ? Number(text) : text }),
  ketchup: (text) => ({ ownKetchup: known(SWITCHES.get(lower(text)), "it is neither true nor false") }),
  fair: (text) => ({ fair: SWITCHES.get(lower(text)) ?? text.trim() }),
  lock: (text, { locks }) => ({ locks: [...new Set([...locks, tileName(text)])] }),

  rule(text, { rules }) {
    const [words, range] = nameAndRange(text);
    const key = lower(words).replace(/[-\s]+/g, "_").replace("neighbour", "neighbor");
    known(catalog.rules.find(({ name }) => name === key), "no such rule");
    onlyOnce(rules[key], range);
    return { rules: { ...rules, [key]: range } };
  },

  at(text, { entrances }) {
    const square = known(text.match(/^\s*(\d+)[\s,]+(\d+)\s*$/)?.slice(1), "it is not ROW,COLUMN");
    return { entrances: [...entrances, square.map(Number)] };
  },

  ...Object.fromEntries(catalog.conditions.map((kind) => [kind, (text, read) => withCondition(read, kind, text, catalog)])),
});

function presetNames(text, { presets }) {
  const found = text.split(",").map((word) => known(presets.find(({ name }) => name === lower(word)), "no such preset"));
  const late = found.slice(1).find((preset) => preset.first_only);
  if (late) throw new Misread(`${late.name} can only come first`);
  return [...new Set(found.map(({ name }) => name))];
}

/** `TILES`, where a kind can stand for its tiles, and then maybe `@CELLS` and `=RANGE`. The server judges those two. */
function withCondition({ conditions }, kind, text, { kinds }) {
  const [subject, range] = kind === "among" || text.includes("=") ? nameAndRange(text) : [text];
  const [tiles, ...place] = subject.split("@");
  const names = tileList(tiles).map((word) => (!tileNamed(word) && kinds.includes(lower(word)) ? lower(word) : tileName(word)));
  const condition = { kind, name: [names.join(), ...place.map((cells) => tileList(lower(cells).replace("center", "centre")).join())].join("@"), range };
  onlyOnce(conditions.find((each) => conditionKey(each) === conditionKey(condition))?.range, range);
  const opposite = { include: "exclude", exclude: "include" }[kind];
  if (named(conditions, opposite).includes(condition.name)) throw new Misread("a tile cannot be both lost and required");
  return { conditions: [...without(conditions, condition), condition] };
}

const parametersOf = (search) => [...new URLSearchParams(search.replaceAll("&amp;", "&").replace(PUNCTUATION, ""))];

/** Whether a query has any parameter that the page knows. */
export const isForPage = (search, catalog) => parametersOf(search).some(([word]) => Object.hasOwn(readers(catalog), lower(word)));

/** What a query asks for, and `faults`, a line for each part left out. What it does not say is null. */
export function readLink(search, catalog) {
  const read = { ...PLAIN, map: null, players: null, fair: null, locks: [], entrances: [] };
  const [faults, reader, first] = [[], new Map(Object.entries(readers(catalog))), new Map()];
  for (const [word, value] of parametersOf(search)) {
    const name = lower(word);
    if (!first.has(name)) first.set(name, value);
    for (const text of LISTS.includes(name) ? tileList(value) : [value]) {
      try {
        if (SINGLE.includes(name)) onlyOnce(first.get(name), value);
        Object.assign(read, known(reader.get(name), "the page has no such parameter")(text, read));
      } catch (error) {
        if (!(error instanceof Misread)) throw error;
        faults.push(`${word}=${text}: ${error.message}`);
      }
    }
  }
  return { ...read, faults };
}
