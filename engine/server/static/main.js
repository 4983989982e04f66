// Starts the page. All that it knows of maps comes from the server.

import { request } from "./api.js";
import { startBoard } from "./board.js";
import { startConditions } from "./conditions.js";
import { byId } from "./dom.js";
import { startEditing } from "./editing.js";
import { showFailure } from "./failures.js";
import { startHistory } from "./history.js";
import { startLoading } from "./loading.js";
import { startRules } from "./rules.js";
import { startSetup } from "./setup.js";
import { startShare } from "./share.js";
import { startSpotlight } from "./spotlight.js";
import { startTabs } from "./tabs.js";
import { learnTiles } from "./tiles.js";
import { startVerdict } from "./verdict.js";

const PARTS = [startSetup, startBoard, startEditing, startVerdict, startRules, startSpotlight, startConditions, startTabs, startShare];

/** After an install the server compiles its kernels, and a request that needs one waits for it. */
async function followCompiling() {
  const { compiling, done, total } = await request("status").then((response) => response.json(), () => ({}));
  byId("compiling").textContent = compiling ? `First start: getting ready, step ${done + 1} of ${total}. Some answers may wait.` : "";
  if (compiling) setTimeout(followCompiling, 1000);
}

function start(catalog) {
  learnTiles(catalog.tiles);
  for (const startPart of PARTS) startPart(catalog);
  startLoading(catalog);
  startHistory(catalog);
  followCompiling();
}

function failToStart(failure) {
  byId("verdict-title").textContent = "No map yet";
  byId("verdict-detail").textContent = "";
  showFailure(failure, () => location.reload());
}

request("catalog")
  .then((response) => response.json())
  .then(start, failToStart);
