// Maps in and out: paste, copy, download and print.

import { apiUrl, request } from "./api.js";
import { codeOf } from "./cells.js";
import { copyText } from "./clipboard.js";
import { byId, element, sentence } from "./dom.js";
import { showFailure } from "./failures.js";
import { judgement } from "./judging.js";
import { linkTo, queryOf } from "./links.js";
import { load } from "./loading.js";
import { note, showNotice } from "./messages.js";
import { onChange, state } from "./store.js";
import { openView } from "./tabs.js";

const field = byId("code");
let typing = false; // only then is a paste in the field a part of its text

async function copy(what, text) {
  if (await copyText(text)) note(`${what} copied`);
  else showNotice("The browser would not copy it. Here it is:", { points: [text] });
}

function copyObg() {
  const { survey } = judgement;
  if (!survey) showNotice("The map is not scored yet.");
  else if (survey.obg) copy("OnlineBoardGamers list", survey.obg);
  else showNotice("OnlineBoardGamers takes only official tiles on a standard board.");
}

/** The map with the starts or the route on show, for a picture and a sheet alike. */
function pictureQuery() {
  return new URLSearchParams([...queryOf(judgement.kept ?? state), ["last_first", true], ...(openView().pictureParameters?.() ?? [])]);
}

async function download(format) {
  try {
    const href = URL.createObjectURL(await (await request(`picture.${format}?${pictureQuery()}`)).blob());
    element("a", { href, download: `${codeOf(state).replaceAll("/", "_").slice(0, 120)}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (failure) {
    showFailure(failure, () => download(format));
  }
}

// A tab of its own, because phones print the whole page rather than a frame in it.
function printSheet() {
  const sheet = window.open(apiUrl(`sheet.html?${pictureQuery()}`));
  if (!sheet) return showNotice("The browser blocked the sheet. Allow pop-ups for this page.");
  sheet.addEventListener("load", () => sheet.document.contentType === "text/html" && sheet.print());
}

function showText(text, fault = "") {
  field.value = text;
  field.setAttribute("aria-invalid", Boolean(fault));
  byId("code-fault").textContent = sentence(fault);
  if (fault) byId("code-form").scrollIntoView({ block: "nearest" });
  typing = false;
  if (document.activeElement === field) field.select(); // a phone's keyboard pastes as if it typed
}

const loadText = (text) => load(text, (fault) => showText(text, fault));

function onPaste(event) {
  const text = event.clipboardData.getData("text").trim();
  const replacesAll = field.selectionEnd - field.selectionStart === field.value.length;
  const isForField = event.target === field ? typing && !replacesAll : event.target.matches?.("input[type=text]");
  if (!text || isForField) return;
  event.preventDefault();
  loadText(text);
}

export function startShare() {
  const actions = {
    "copy-link": () => copy("Link", linkTo(state)),
    "copy-code": () => copy("Code", codeOf(state)),
    "copy-obg": copyObg,
    "save-png": () => download("png"),
    "save-svg": () => download("svg"),
    print: printSheet,
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => state.cells.length && action());
  }
  byId("code-form").addEventListener("submit", () => loadText(field.value));
  field.addEventListener("focus", () => field.select());
  field.addEventListener("input", () => (typing = true));
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    loadText(field.value);
  });
  document.addEventListener("paste", onPaste);
  // Text that was typed before the first map had come is waiting for its Load.
  let isEarly = field.value !== "";
  onChange(() => {
    if (!isEarly) showText(codeOf(state));
    isEarly &&= state.cells.length === 0;
  });
}
