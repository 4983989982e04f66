// Keeps the address in step with the state. Each entry of the browser's history also holds the steps to
// undo, so they outlast a reload, and a new map gets an entry of its own, so Back returns to the last.

import { linkTo } from "./links.js";
import { openLink } from "./loading.js";
import { onChange, resume, state, timeline } from "./store.js";

const RETRY_TIME = 1000;

export function startHistory(catalog) {
  // A server that was restarted may know other tiles or rules than an entry names.
  const edition = String([catalog.version, ...[...catalog.tiles, ...catalog.rules].map(({ name }) => name)]);
  let retry;

  function write({ isNewMap }) {
    clearTimeout(retry);
    if (state.cells.length === 0) return;
    const link = new URL(linkTo(state)).href;
    try {
      history[isNewMap ? "pushState" : "replaceState"]({ edition, link, ...timeline() }, "", link);
    } catch {
      // After many writes in a short time Safari and Firefox refuse, and Chromium does nothing.
    }
    if (location.href !== link) retry = setTimeout(write, RETRY_TIME, { isNewMap });
  }

  function read() {
    const saved = history.state;
    if (saved?.edition !== edition || saved.link !== location.href) return openLink(location.search);
    resume(saved);
    document.documentElement.removeAttribute("data-loading");
  }

  onChange(write);
  addEventListener("popstate", read);
  read();
}
