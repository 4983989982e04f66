// The verdicts on balance and on fairness, and the steps of a repair.

import { codeOf, gridOf } from "./cells.js";
import { actionButton, byId, counted, element } from "./dom.js";
import { binds, judge, judgement, onJudgement, unmetConditions } from "./judging.js";
import { PLAIN, conditionTitle, plainWords, ruleTitle } from "./options.js";
import { tileFrame } from "./overlay.js";
import { dealFairest, repair, repairRequest } from "./searches.js";
import { commit, onChange, state } from "./store.js";

function show(id, [kind, title, detail]) {
  byId(id).className = `verdict ${kind}`;
  byId(`${id}-icon`).setAttribute("href", `#i-${kind}`);
  byId(`${id}-title`).textContent = title;
  byId(`${id}-detail`).textContent = detail;
}

function balance({ survey, refused, failure }) {
  if (state.cells.length === 0) return ["open", "No map yet", ""];
  if (failure) return ["open", "Not scored", plainWords(failure.message)];
  if (!survey) return ["open", "Scoring…", ""];
  if (refused.size) return ["open", "Not scored in full", [...refused.values()].join(" · ")];
  const broken = [...survey.score.violations.map(({ rule }) => ruleTitle(rule)), ...unmetConditions().map(conditionTitle)];
  if (broken.length) return ["bad", `Breaks ${counted(broken.length, "rule")}`, broken.join(" · ")];
  const isPlain = state.preset === PLAIN.preset && Object.keys(state.rules).length === 0;
  const inForce = survey.rules.filter(binds).length + state.conditions.length;
  return ["good", isPlain ? "Balanced" : "Meets the rules", `${counted(inForce, "rule")} in force`];
}

/** Uneven seats are a fault only once the Fair switch is on. */
function fairness({ survey }) {
  if (!survey) return ["open", "Fairness", ""];
  const { holds, seats, text } = survey.fair;
  const kind = holds ? "good" : state.fair ? "bad" : "open";
  if (seats.length === 0) return [kind, "Not fair", "No room for every restaurant"];
  // `seats` are those of a usual game, but a short or a long one may be what fails.
  const [, style = "", ...spread] = text.match(/^(in .+) the draft gives ([\d.]+)% to ([\d.]+)%/) ?? [];
  const placed = state.entrances.length ? `, with ${counted(state.entrances.length, "restaurant")} placed` : "";
  const [worst, best] = [Math.min, Math.max].map((end) => Math.round(end(...(style ? spread : seats))));
  return [kind, holds ? "Fair" : "Uneven", `Seats ${worst}–${best}%${style && ` ${style}`} · fairness ${survey.score.measures.fairness}${placed}`];
}

function renderVerdicts() {
  const verdicts = [balance(judgement), fairness(judgement)];
  show("verdict", verdicts[0]);
  show("fairness", verdicts[1]);
  const reason = judgement.survey ? `This map is ${verdicts[1][1].toLowerCase()}: ${judgement.survey.fair.text}.` : "";
  byId("fairness").title = byId("fairness-reason").textContent = reason;
  byId("repair").hidden = judgement.refused.size > 0 || verdicts.every(([kind]) => kind !== "bad");
  byId("rejudge").hidden = !judgement.failure;
}

/** The tiles on the table may still lie as they did before the repair. */
function repairAnew() {
  commit(gridOf(state.repair.from), { isNewMap: true });
  repair();
}

function renderRepair() {
  const { changed = [], steps, proved, from, request } = state.repair ?? {};
  const movesLocked = from === codeOf(state) && changed.some(([row, column]) => state.locks.includes(state.cells[row * state.columns + column].tile));
  const holds = request === repairRequest(state) && !movesLocked;
  byId("repaired").replaceChildren(...(holds ? changed.map(tileFrame) : []));
  if (!from || (!holds && from === codeOf(state))) return byId("steps").replaceChildren();
  if (!holds) {
    const again = actionButton("Repair the first map anew", repairAnew, { class: "link" });
    return byId("steps").replaceChildren(element("p", {}, "The repair’s steps were for another request. ", again));
  }
  const proof = proved ? "the fewest possible" : "though fewer may do";
  byId("steps").replaceChildren(
    element("strong", {}, `The repair changes ${counted(changed.length, "tile")}, ${proof}`),
    element("ol", {}, ...steps.map((step) => element("li", {}, step.text))),
  );
}

export function startVerdict() {
  byId("repair").addEventListener("click", repair);
  byId("rejudge").addEventListener("click", judge);
  byId("fairest").addEventListener("click", dealFairest);
  onJudgement(renderVerdicts);
  onChange(renderRepair);
}
