// The controls for players, presets and expansion, and undo.

import { byId, element, segment, sentence } from "./dom.js";
import { judgement } from "./judging.js";
import { note } from "./messages.js";
import { PLAIN, hasKetchup, withPreset } from "./options.js";
import { deal, fitted } from "./searches.js";
import { canRedo, canUndo, commit, onChange, redo, state, undo } from "./store.js";

const { preset, ketchup, fair } = byId("setup").elements;
const { symmetric, livelyFairest } = byId("style").elements;
const combination = element("option"); // in the menu while several presets are in force
const meanings = new Map();

const isSymmetric = () => state.rules.asymmetry === "0";
const presetSwitches = () => byId("style").querySelectorAll("[name=theme]");

// Read from the controls, since an earlier choice may still be waiting for its map.
function chosen() {
  const count = Number(byId("setup").elements.players.value);
  const { rules } = { ...state, ...fitted(state, count) };
  const { asymmetry: _, ...others } = rules;
  const flipsKetchup = !ketchup.disabled && ketchup.checked !== state.ketchup;
  return {
    players: count,
    preset: preset.value,
    fair: fair.checked && (state.fair || true),
    rules: symmetric.checked === isSymmetric() ? rules : { ...others, ...(symmetric.checked && { asymmetry: "0" }) },
    box: flipsKetchup ? { ketchup: ketchup.checked } : undefined,
    ...(flipsKetchup && { ownKetchup: null }),
  };
}

/** Whether the map on the board outlasts these choices. A dealt one does if only Fair changes, and it suits. */
function stays(next) {
  if (state.cells.length === 0 || next.players !== state.players) return false;
  const isSameKind = next.preset === state.preset && next.rules === state.rules && !next.box;
  return !state.dealt || Boolean(isSameKind && (!next.fair || judgement.survey?.fair.holds));
}

function showPreset(value) {
  const names = value.split(",");
  Object.assign(combination, { value, text: names.map(sentence).join(" + ") });
  if (names.length > 1) preset.append(combination);
  else combination.remove();
  preset.value = value;
  for (const input of presetSwitches()) input.checked = names.includes(input.value);
}

function onChoice({ target }) {
  if (target === livelyFairest) return commit({ livelyFairest: target.checked });
  const isOn = target === preset || target.checked;
  if (target.name === "theme") showPreset(withPreset(preset.value, target.value, isOn));
  const isKept = stays(chosen());
  // A phone shows no title, so a preset explains itself.
  const meaning = isOn && meanings.has(target.value) && `${sentence(target.value)}: ${meanings.get(target.value)}.`;
  note([meaning, isKept && "Your map stays, and is judged anew."].filter(Boolean).join(" "));
  (isKept ? commit : deal)(chosen());
}

function toggleThemes() {
  const isOpen = !byId("themes").toggleAttribute("hidden");
  byId("more-themes").setAttribute("aria-expanded", isOpen);
  byId("style").scrollIntoView({ block: "nearest" });
}

function render() {
  byId("setup").elements.players.value = state.players;
  showPreset(state.preset);
  fair.checked = Boolean(state.fair);
  ketchup.checked = hasKetchup(state);
  ketchup.disabled = state.players === 6;
  symmetric.checked = isSymmetric();
  livelyFairest.checked = state.livelyFairest;
  byId("deal-label").textContent = state.locks.length ? "Redraw" : "New map";
  byId("undo").setAttribute("aria-disabled", !canUndo());
  byId("redo").setAttribute("aria-disabled", !canRedo());
}

function onShortcut(event) {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  if (event.target.matches("textarea, input[type=text]")) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)();
}

export function startSetup({ players, presets }) {
  byId("players").append(...players.map((count) => segment("players", count, count)));
  for (const { name, meaning, first_only } of presets) {
    meanings.set(name, meaning);
    preset.append(element("option", { value: name, title: meaning }, sentence(name)));
    if (first_only || name === PLAIN.preset || byId("style").querySelector(`[value=${name}]`)) continue;
    const input = element("input", { type: "checkbox", role: "switch", name: "theme", value: name });
    livelyFairest.parentElement.before(element("label", { class: "switch", title: meaning }, input, sentence(name)));
  }
  for (const form of ["setup", "style"]) byId(form).addEventListener("change", onChoice);
  byId("setup").addEventListener("submit", () => deal(chosen()));
  byId("more-themes").addEventListener("click", toggleThemes);
  byId("undo").addEventListener("click", undo);
  byId("redo").addEventListener("click", redo);
  document.addEventListener("keydown", onShortcut);
  onChange(render);
}
