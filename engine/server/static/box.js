// The user's box: which tiles are lost, and whether there is Ketchup. It belongs to the device, so no link
// changes it and every tab shares it. Where a browser keeps nothing, it lasts for this visit.

const PREFIX = "fcm-maps deck "; // the first decks stored their lost tiles under it
const unsaved = new Map();

export function recall(key, otherwise) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/**
 * `{lost, ketchup}` as it is now, or as it would be after a change such as `{lost: {K: true}, ketchup: false}`.
 * `ketchup` is null until the user has said.
 */
export function theBox({ lost = {}, ketchup = recall("has ketchup", null) } = {}) {
  const names = new Set([...recall("lost", []), ...Object.keys(lost)]);
  return { lost: [...names].filter((name) => lost[name] ?? true).sort(), ketchup };
}

/** Changes only what is named, so it erases nothing that another tab has marked. Returns the opposite change. */
export function changeBox(change) {
  const [before, after] = [theBox(), theBox(change)];
  remember("lost", after.lost);
  remember("has ketchup", after.ketchup);
  const lost = Object.fromEntries(Object.keys(change.lost ?? {}).map((name) => [name, before.lost.includes(name)]));
  return { lost, ...("ketchup" in change && { ketchup: before.ketchup }) };
}

/** Calls the listener when another tab has changed the box, also while this one was frozen for Back. */
export function onBoxChange(listener) {
  addEventListener("storage", ({ key }) => [null, `${PREFIX}lost`, `${PREFIX}has ketchup`].includes(key) && listener());
  addEventListener("pageshow", ({ persisted }) => persisted && listener());
}
