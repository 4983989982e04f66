// Tells the user what happened.

import { actionButton, byId, element } from "./dom.js";

const readingTime = (text) => 3000 + 50 * text.length;
const hiddenListeners = [];
let noteTimer;
let lastPress = 0; // how far down the screen, from 0 to 1

/** For screen readers only: what the eye sees on the map. */
export function announce(text) {
  byId("announcer").textContent = text;
}

export function note(text) {
  byId("note").textContent = text;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (byId("note").textContent = ""), readingTime(text));
}

/** Its Stop button comes up in the other half of the screen than the finger, which may tap again. */
export function showBusy(text) {
  if (byId("busy").hidden) byId("busy").classList.toggle("high", lastPress > 0.5);
  byId("busy").hidden = !text;
  byId("busy-text").textContent = text;
}

export const onNoticeHidden = (listener) => hiddenListeners.push(listener);

export function hideNotice() {
  byId("notice").hidden = true;
  byId("notice").removeAttribute("aria-busy");
  for (const marked of document.querySelectorAll(".at-fault")) marked.classList.remove("at-fault");
  for (const listener of hiddenListeners) listener();
}

export function addAction(label, action) {
  byId("notice-actions").append(actionButton(label, action));
  byId("notice").scrollIntoView({ block: "nearest" }); // a way out comes later than its notice
}

/**
 * A message that stays until the next change, and covers nothing. It lists `points`, offers `actions`
 * as `[label, action]`, and marks the elements at fault. One that `isRemark` tells of no fault.
 */
export function showNotice(text, { points = [], actions = [], marks = [], isRemark = false } = {}) {
  hideNotice();
  const list = element("ul", {}, ...points.map((point) => element("li", {}, point)));
  byId("notice-text").replaceChildren(element("p", {}, text), list);
  byId("notice-actions").replaceChildren();
  for (const action of actions) addAction(...action);
  for (const marked of marks) marked?.classList.add("at-fault");
  byId("notice").classList.toggle("remark", isRemark);
  byId("notice").hidden = false;
  byId("notice").scrollIntoView({ block: "nearest" });
}

byId("dismiss").addEventListener("click", hideNotice);
addEventListener("pointerdown", ({ clientY }) => (lastPress = clientY / innerHeight), true);
