// The labelling page. It shows the server's last offer, with the requests still on their way
// applied to it, so a key press needs no round trip and the server always has the last word.

import { connect, restoreFocus } from "./label-controls.js";
import { askForFlag, showGuideOnce, showHistory } from "./label-dialogs.js";
import { Outbox, withStorage } from "./label-outbox.js";
import { Sheet, describe, questions, several } from "./label-questions.js";
import { Stage, byId, glimpse, setText } from "./label-stage.js";
import { drawRest, drawSaving, drawTally, remark } from "./label-status.js";

const POLL_MS = { wait: 3000, no_items: 3000, finished: 15_000, paused: 15_000 };
const SETTLE_MS = 500; // after an item was replaced unasked, a key press was meant for the old one
const PROGRESS_EVERY = 20;

const desk = byId("desk");
const RELOADED = `${desk.dataset.store}reloaded`;
const stage = new Stage();
const sheet = new Sheet();
const outbox = new Outbox(desk.dataset, { answered, changed: draw });
let steps = []; // what undo can take back: {request, back}, where `back` sends the opposite
let offer = null;
let progress = null;
let aside = null; // in the queue's place: an item to revise, or one from the qualifying round
let parked = null; // what had been chosen on the queue's item, while another is revised
let heardAt = 0;
let replacedAt = -SETTLE_MS;

function queued() {
  let items = [offer?.item, offer?.upcoming].filter(Boolean);
  for (const { path, body, item } of outbox.pending) {
    if (!path.startsWith("flags")) items = items.filter(({ key }) => key !== body.item);
    if (path === "undo") items.unshift(item);
  }
  return items;
}

const canAnswer = () => Boolean(stage.item) && !aside?.inRound;
const hasOwn = () => Object.keys(stage.item?.answer_ids ?? {}).length > 0; // then only Save saves several
const canSkip = () => canAnswer() && !aside && !offer?.round;
const isSettled = () => canAnswer() && performance.now() - replacedAt > SETTLE_MS;

// `said` is shown at once, and `what` names the request if it is refused.
function act(path, item, details, { said, what, back }) {
  remark("");
  setText(byId("last"), said);
  const extra = { item: path === "undo" ? item : null, what: `${what} “${glimpse(item).replace(/^(.{60}).+/su, "$1…")}”` };
  const request = outbox.send(path, { item: item.key, ...details }, extra);
  if (back) steps.push({ request, back });
  draw();
}

function vote(item, answers, replaces, { said, back, seconds }) {
  act("votes", item, { answer_ids: answers, replaces, seconds }, { said, back, what: `“${describe(answers)}” for` });
}

function save() {
  const { item, seconds } = stage;
  const [answers, before, revising] = [{ ...sheet.answers }, item.answer_ids, Boolean(aside)];
  aside = offer?.round && !aside ? { item, inRound: true } : null;
  const blank = Object.fromEntries(questions.map(({ id }) => [id, null]));
  const added = { replaces: answers, question_ids: questions.map(({ id }) => +id).filter((id) => !before[id]) };
  const back = revising
    ? () => vote(item, { ...blank, ...before }, answers, { said: `Changed back to ${describe(before)}` })
    : () => act("undo", item, added, { said: `Undone: ${describe(answers)}`, what: "The undo for" });
  vote(item, answers, before, { said: `${revising ? "Changed to" : "Last answer:"} ${describe(answers)}`, back: !aside && back, seconds });
}

function withSheet(change) {
  if (!canAnswer()) return;
  change();
  draw();
  restoreFocus(sheet);
}

const actions = {
  pick(question, classId) {
    if (!isSettled()) return false;
    if (sheet.pick(question, classId) && !(several && hasOwn())) save();
    if (several) withSheet(() => remark(""));
    return true;
  },
  save() {
    if (!isSettled()) return;
    const [missing] = sheet.lacking;
    if (missing && !sheet.active.optional) remark("Answer each question that is not optional.");
    withSheet(() => (missing ? (sheet.active = missing) : save()));
  },
  previous: () => withSheet(() => sheet.move(-1)),
  following: () => withSheet(() => sheet.move(1)),
  unpick: () => withSheet(() => sheet.unpick()),
  turnTo(question) {
    sheet.active = question;
    draw();
  },
  skip() {
    if (!canSkip() || !isSettled()) return;
    const { item } = stage;
    const back = () => act("undo", item, { question_ids: [] }, { said: "Undone: skip", what: "The undo for" });
    act("skips", item, {}, { said: "Skipped", what: "The skip of", back });
  },
  undo() {
    if (sheet.started && canAnswer()) actions.unpick();
    else if (!aside) steps.pop()?.back();
  },
  flag() {
    const { item } = stage;
    if (!item) return;
    const unflag = (all, back) => act("flags/undo", item, { all }, { said: "The flag is taken back", what: "Taking back the flag on", back });
    const raise = (comment, back) => {
      const what = comment ? `The flag “${comment}” on` : "The flag on";
      act("flags", item, { comment }, { said: "Flagged for a reviewer", what, back });
    };
    askForFlag(outbox, item, { canSkip: canSkip() }, (choice, comment, earlier) => {
      if (choice === "unflag") return unflag(true, () => earlier.forEach((flag) => raise(flag.comment)));
      raise(comment, () => unflag(false));
      if (choice === "skip" && stage.item?.key === item.key) actions.skip();
    });
  },
  history() {
    showHistory(outbox, ({ item }) => {
      if (!aside) parked = { key: stage.item?.key, answers: sheet.answers };
      aside = { item };
      remark("");
      sheet.reset(item.answer_ids);
      draw();
    });
  },
  proceed() {
    aside = null;
    draw();
    restoreFocus(sheet);
  },
  revisit() {
    progress.skipped = 0;
    outbox.send("skips/revisit");
    draw();
  },
  dismiss: () => outbox.forgetRefusals(),
  guide: () => byId("guide").showModal(),
  play: () => stage.togglePlay(),
};

function answered(request, { reply, refusal }) {
  const { path, body } = request;
  heardAt = Date.now();
  stage.retryMedia();
  const isAside = aside?.inRound && path === "votes" && aside.item.key === body.item;
  if (isAside) aside = reply?.feedback ? { ...aside, feedback: reply.feedback } : null;
  if (refusal) {
    steps = steps.filter((step) => step.request !== request);
    setText(byId("last"), "");
    if (path !== "next") ask();
    return;
  }
  const before = offer;
  offer = reply.next ?? reply;
  if (!aside && stage.item && stage.item.key !== queued()[0]?.key) {
    replacedAt = performance.now();
    if (offer.state !== "paused" && !outbox.refused.length) remark("That item no longer needs your vote.");
  }
  const milestone = offer.labelled !== before?.labelled && (offer.labelled % PROGRESS_EVERY === 0 || offer.labelled > progress?.goal);
  if (offer.state !== before?.state || milestone || (!offer.item && path !== "next")) loadProgress();
  // Between items, so that the classes never change under someone's hand.
  const between = (path !== "next" || !stage.item || outbox.refused.length) && !aside && !sheet.started && !outbox.unsaved;
  if (offer.questions_version !== desk.dataset.version && between && !document.querySelector("dialog[open]")) reload();
}

function reload() {
  replacedAt = Infinity;
  withStorage((storage) => storage.setItem(RELOADED, "1"));
  location.reload();
}

async function loadProgress() {
  progress = await outbox.get("history/progress/").catch(() => progress);
  draw();
}

function ask() {
  if (!outbox.pending.some(({ path }) => path === "next")) outbox.send("next");
}

function draw() {
  const items = queued();
  if (stage.show(aside?.item ?? items[0], items)) {
    const returns = !aside && parked && parked.key === stage.item?.key;
    sheet.reset(returns ? parked.answers : (stage.item?.answer_ids ?? {}));
    if (!aside) parked = null;
    if (several && !document.querySelector("dialog[open]")) restoreFocus(sheet);
  }
  for (const part of [drawRest, drawTally, drawSaving]) part({ offer, progress, outbox, item: stage.item });
  sheet.draw({ enabled: canAnswer(), right: aside?.feedback?.answer_ids });
  drawMode();
  const canUndo = (sheet.started && canAnswer()) || (steps.length > 0 && !aside);
  const enabled = { undo: canUndo, skip: canSkip(), flag: Boolean(stage.item), save: canAnswer() && !sheet.lacking.length };
  for (const [id, can] of Object.entries(enabled)) byId(id)?.setAttribute("aria-disabled", !can);
}

function modeText() {
  const { feedback, inRound, item } = aside ?? {};
  if (feedback) {
    const checked = Object.fromEntries(Object.keys(feedback.answer_ids).map((id) => [id, sheet.answers[id]]));
    const right = Object.entries(feedback.answers).map(([key, name]) => `${several ? key : "it"} is “${name}”`).join(", ");
    return feedback.correct ? `Right: ${right}.` : `Not quite: ${right}, and you chose “${describe(checked)}”.`;
  }
  if (aside && !inRound) return `You answered “${Object.values(item.answers).join(" · ")}”. ${several ? "Change what you like, then save." : "Choose another class to change it."}`;
  if (!aside && hasOwn()) return "You have answered this item before, and a question is new. Answer that, then save.";
  return offer?.round ? `Qualifying round, item ${offer.round.done + 1} of ${offer.round.of}. You will see each right answer.` : "";
}

function drawMode() {
  const [mode, proceed, feedback] = [byId("mode"), byId("proceed"), aside?.feedback];
  setText(mode, modeText());
  mode.hidden = !mode.textContent;
  mode.className = `notice ${feedback ? (feedback.correct ? "good" : "error") : ""}`;
  const wasHidden = proceed.hidden;
  proceed.hidden = !aside || (aside.inRound && !feedback);
  proceed.classList.toggle("primary", !several || Boolean(feedback));
  setText(proceed, feedback ? "Continue" : `Keep my answer${several ? "s" : ""}`);
  if (several) byId("save").hidden = Boolean(aside?.inRound);
  if (wasHidden && !proceed.hidden && (feedback || !several)) proceed.focus();
}

// Someone who is still reading or listening keeps their lease; someone who has left does not.
function renewLease() {
  if (Date.now() - heardAt > (desk.dataset.holdMinutes * 60_000) / 3 && !outbox.pending.length) ask();
}

for (const sign of ["pointermove", "pointerdown", "keyup", "scroll", "timeupdate"]) {
  addEventListener(sign, renewLease, { capture: true, passive: true });
}
addEventListener("online", () => stage.retryMedia());
document.addEventListener("visibilitychange", () => document.hidden || ask());
setInterval(() => !document.hidden && Date.now() - heardAt >= (POLL_MS[offer?.reason] ?? POLL_MS[offer?.state]) && ask(), 500);
if (withStorage((storage) => storage.getItem(RELOADED))) {
  withStorage((storage) => storage.removeItem(RELOADED));
  replacedAt = performance.now();
  remark("The questions or classes have changed. Look them over before you go on.");
}
connect(actions, sheet);
showGuideOnce(desk.dataset.store);
ask();
draw();
