// Switches between the panels, and keeps the open one in step with the map.
//
// A view has a `form` and `show(answer)`, and `ask(signal)` if it needs the server. It may have `fail(failure)`, the
// `unit` of its rulers, `tap(point)`, which takes the map's taps from editing, and `pictureParameters()` for printing.

import { Latest } from "./api.js";
import { mapKey, showCaption, showRulers } from "./board.js";
import { tilesView } from "./conditions.js";
import { actionButton, byId, element } from "./dom.js";
import { plainWords } from "./options.js";
import { routesView } from "./routes.js";
import { shortlistView } from "./shortlist.js";
import { attend } from "./spotlight.js";
import { startsView } from "./starts.js";
import { onChange, state } from "./store.js";

const VIEWS = { tiles: tilesView, shortlist: shortlistView, starts: startsView, routes: routesView };
const tabs = [...byId("tabs").children];
const latest = new Latest();
const cramped = matchMedia("(max-width: 52rem), (max-height: 30rem)");
let current = "rules";

export const openView = () => VIEWS[current] ?? {};

function refresh() {
  const view = openView();
  latest.withdraw();
  byId("forecast").replaceChildren();
  if (state.cells.length === 0) return;
  showRulers(view.unit ?? "tiles");
  showCaption(view.unit ? "" : mapKey());
  byId("stage").classList.toggle("viewing", Boolean(view.tap));
  byId("tap-hint").textContent = view.tap ? view.tapHint : "";
  if (!view.ask) return view.show?.();

  const result = byId(`${current}-result`);
  const settled = (show) => (outcome) => {
    result.removeAttribute("aria-busy");
    show(outcome);
  };
  function explain(failure) {
    result.replaceChildren(element("p", {}, plainWords(failure.message), " ", actionButton("Try again", refresh, { class: "link" })));
    if (view.tap) showCaption(plainWords(failure.message));
    view.fail?.(failure);
  }
  result.setAttribute("aria-busy", true);
  latest.ask(view.ask, settled(view.show), settled(explain));
}

function select(chosen) {
  current = chosen.getAttribute("aria-controls");
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  attend({ pinned: null });
  refresh();
  if (cramped.matches) byId("tabs").scrollIntoView({ block: "start" });
}

export function startTabs() {
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (!step) return;
      const next = tabs.at((index + step) % tabs.length);
      next.focus();
      select(next);
    });
  });
  for (const { form } of Object.values(VIEWS)) {
    form.addEventListener("change", refresh);
    form.addEventListener("submit", refresh);
  }
  let hadEntrances = false;
  onChange(() => {
    // Restaurants that a link or an undo brings are shown.
    const arrived = !hadEntrances && state.entrances.length > 0 && !openView().unit;
    hadEntrances = state.entrances.length > 0;
    if (arrived) select(byId("starts-tab"));
    else refresh();
  });
}
