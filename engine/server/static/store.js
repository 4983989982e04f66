// The page's one state, and the steps to undo and redo. A state is never changed in place.
// Every state has the device's box laid over it, so a view never needs to look anywhere else.

import { changeBox, onBoxChange } from "./box.js";
import { codeOf } from "./cells.js";
import { PLAIN, withBox } from "./options.js";

const UNDO_DEPTH = 200;
const listeners = [];
let past = [];
let future = [];

export let state = {
  columns: 4,
  cells: [],
  players: 4,
  locks: [],
  ...PLAIN,
  ketchup: false,
  livelyFairest: true, // whether Fairest looks among lively maps only
  dealt: false, // at random, by the page. No switch replaces any other map, which is the user's own
  entrances: [], // of the restaurants placed by hand
  repair: null, // the server's answer, the code that it mends (`from`), and the `request` that it meets
  boxStep: null, // the changes to the box that make (`done`) and take back (`undone`) the step to this state
};

/** `listener({changes, isNewMap})`. There are no `changes` after Undo, Redo or Back. */
export const onChange = (listener) => listeners.push(listener);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

function become(next, how = {}) {
  state = withBox(next);
  for (const listener of listeners) listener(how);
}

/** A step that can be undone. Back undoes it too, if it brings a new map. `changes.box` is a change to the box. */
export function commit(changes, { isNewMap = false } = {}) {
  const { box, ...own } = changes;
  const boxStep = box ? { done: box, undone: changeBox(box) } : null;
  const moved = codeOf({ ...state, ...own }) !== codeOf(state);
  const next = withBox({ ...state, ...(moved && { dealt: false, repair: null }), ...own });
  const isStep = state.cells.length > 0 && JSON.stringify(next) !== JSON.stringify(state);
  if (isStep) [past, future, next.boxStep] = [[...past, state].slice(-UNDO_DEPTH), [], boxStep];
  become(next, { changes, isNewMap: isStep && isNewMap });
}

/** A change that is no step of its own. */
export const amend = (changes) => become({ ...state, ...changes }, { changes });

function travel(from, to, boxChange) {
  if (from.length === 0) return;
  if (boxChange) changeBox(boxChange);
  to.push(state);
  become(from.pop());
}

export const undo = () => travel(past, future, state.boxStep?.undone);
export const redo = () => travel(future, past, future.at(-1)?.boxStep?.done);
export const timeline = () => ({ past, now: state, future });

export function resume(saved) {
  [past, future] = [[...saved.past], [...saved.future]];
  become(saved.now);
}

onBoxChange(() => state.cells.length && amend({}));
