// The labelling page. It shows the server's last offer, with the requests still on their way
// applied to it, so a key press needs no round trip and the server always has the last word.

import { choices, connect, restoreFocus } from "./label-controls.js";
import { askForFlag, showGuideOnce, showHistory } from "./label-dialogs.js";
import { Outbox } from "./label-outbox.js";
import { Stage, byId, counted, element, setText } from "./label-stage.js";

const POLL_MS = { wait: 3000, finished: 15_000, paused: 15_000 };
const SETTLE_MS = 500; // after an item was replaced unasked, a key press was meant for the old one
const PROGRESS_EVERY = 20;

const desk = byId("desk");
const stage = new Stage();
const outbox = new Outbox(desk.dataset, { answered, changed: draw });
const steps = []; // what undo can take back: {item, label, before}; a skip has no label
let offer = null;
let progress = null;
let aside = null; // in the queue's place: an answer to revise, or one from the qualifying round
let heardAt = 0;
let replacedAt = -SETTLE_MS;

function queued() {
  let items = [offer?.item, offer?.upcoming].filter(Boolean);
  for (const { path, body, item } of outbox.pending) {
    if (path !== "flags") items = items.filter(({ key }) => key !== body.item);
    if (path === "undo") items.unshift(item);
  }
  return items;
}

const canAnswer = () => Boolean(stage.item) && !aside?.inRound;
const canSkip = () => canAnswer() && !aside && !offer?.round;

function act(path, item, details, said) {
  byId("remark").hidden = true;
  setText(byId("last"), said);
  outbox.send(path, { item: item.key, ...details }, path === "undo" ? item : null);
}

const actions = {
  answer(label) {
    if (!canAnswer() || performance.now() - replacedAt < SETTLE_MS) return false;
    const { item, seconds } = stage;
    const before = aside?.label;
    aside = offer?.round && !aside ? { item, label, inRound: true } : null;
    if (!aside) steps.push({ item, label, before });
    act("votes", item, { label, seconds }, `${before ? "Changed to" : "Last answer:"} ${label}`);
    return true;
  },
  skip() {
    if (!canSkip()) return;
    steps.push({ item: stage.item });
    act("skips", stage.item, {}, "Skipped");
  },
  undo() {
    if (aside || !steps.length) return;
    const { item, label, before } = steps.pop();
    if (before) act("votes", item, { label: before }, `Changed back to ${before}`);
    else act("undo", item, {}, `Undone: ${label ?? "skip"}`);
  },
  flag() {
    const { item } = stage;
    if (!item) return;
    askForFlag({ canSkip: canSkip() }, (comment, skip) => {
      act("flags", item, { comment }, "Flagged for a reviewer");
      if (skip && stage.item?.key === item.key) actions.skip();
    });
  },
  history() {
    showHistory(outbox, ({ item, label }) => {
      aside = { item, label };
      draw();
    });
  },
  proceed() {
    aside = null;
    draw();
    restoreFocus();
  },
  revisit() {
    progress.skipped = 0;
    outbox.send("skips/revisit");
  },
  guide: () => byId("guide").showModal(),
  play: () => stage.togglePlay(),
};

function remark(text) {
  setText(byId("remark"), text);
  byId("remark").hidden = false;
}

function answered({ path, body }, { reply, refusal }) {
  heardAt = Date.now();
  const isAside = aside?.inRound && path === "votes" && aside.item.key === body.item;
  if (isAside) aside = reply?.feedback ? { ...aside, feedback: reply.feedback } : null;
  if (refusal) {
    remark(`That was not saved. ${refusal} If the project has changed, reload this page.`);
    setText(byId("last"), "");
    if (path !== "next") ask();
    return;
  }
  const before = offer;
  offer = reply.next ?? reply;
  if (!aside && stage.item && stage.item.key !== queued()[0]?.key) {
    replacedAt = performance.now();
    if (offer.state !== "paused") remark("That item no longer needs your vote.");
  }
  const milestone = offer.labelled !== before?.labelled && (offer.labelled % PROGRESS_EVERY === 0 || offer.labelled > progress?.goal);
  if (offer.state !== before?.state || milestone || (!offer.item && path !== "next")) loadProgress();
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
  stage.show(aside?.item ?? items[0], items);
  drawRest();
  drawTally();
  drawSaving();
  drawMode();
  const enabled = { undo: steps.length > 0 && !aside, skip: canSkip(), flag: Boolean(stage.item) };
  for (const [id, can] of Object.entries(enabled)) byId(id).ariaDisabled = !can;
  byId("choices").ariaDisabled = !canAnswer();
}

function drawRest() {
  const waiting = !offer || offer.item || outbox.unsaved;
  const state = stage.item ? "item" : !waiting ? offer.state : outbox.trouble ? "offline" : "loading";
  desk.dataset.state = state;
  for (const part of byId("rest").querySelectorAll("[data-state]")) part.hidden = part.dataset.state !== state;
  byId("revisit").hidden = !(progress?.skipped && ["finished", "wait"].includes(state));
  setText(byId("revisit"), `Look again at ${counted(progress?.skipped ?? 0, "skipped item")}`);
}

function drawTally() {
  if (!offer) return;
  const { labelled, state } = offer;
  const left = state === "finished" ? 0 : Math.max(1, (progress?.goal ?? 0) - labelled);
  setText(byId("labelled"), labelled.toLocaleString("en"));
  setText(byId("outlook"), progress && state === "item" && !offer.round ? ` · about ${left.toLocaleString("en")} to go` : "");
  byId("progress").value = progress && labelled ? labelled / (labelled + left) : 0;
}

function drawSaving() {
  const { unsaved, trouble } = outbox;
  const state = !unsaved ? "saved" : trouble ? "unsaved" : "sending";
  byId("saving").dataset.state = state;
  setText(byId("saving"), { saved: offer ? "All saved" : "", unsaved: "Not saved", sending: "Saving…" }[state]);
  const kept = unsaved ? `Not saved yet: ${counted(unsaved, "answer")}, kept in this browser. ` : "";
  const cause = trouble === "denied" ? "You are logged out, or no longer in this project. " : "The server cannot be reached. Trying again… ";
  const notice = byId("trouble");
  notice.hidden = !trouble;
  if (trouble && notice.firstChild?.textContent !== kept + cause) {
    notice.replaceChildren(kept + cause, trouble === "denied" ? element("a", { href: "" }, "Log in again") : "");
  }
}

function modeText() {
  const { feedback, inRound, label } = aside ?? {};
  if (feedback) return feedback.correct ? `Right: it is “${label}”.` : `Not quite: it is “${feedback.label}”, and you chose “${label}”.`;
  if (aside && !inRound) return `You answered “${label}”. Choose another class to change it.`;
  return offer?.round ? `Qualifying round, item ${offer.round.done + 1} of ${offer.round.of}. You will see each right answer.` : "";
}

function drawMode() {
  const [mode, proceed, feedback] = [byId("mode"), byId("proceed"), aside?.feedback];
  setText(mode, modeText());
  mode.hidden = !mode.textContent;
  mode.className = `notice ${feedback ? (feedback.correct ? "good" : "error") : ""}`;
  for (const choice of choices) {
    choice.classList.toggle("right", choice.value === feedback?.label);
    choice.classList.toggle("chosen", choice.value === aside?.label);
  }
  const wasHidden = proceed.hidden;
  proceed.hidden = !aside || (aside.inRound && !feedback);
  setText(proceed, feedback ? "Continue" : "Keep my answer");
  if (wasHidden && !proceed.hidden) proceed.focus();
}

// Someone who is still reading or listening keeps their hold; someone who has left does not.
function renewHold() {
  if (Date.now() - heardAt > (desk.dataset.holdMinutes * 60_000) / 3 && !outbox.pending.length) ask();
}

for (const sign of ["pointermove", "pointerdown", "keyup", "scroll", "timeupdate"]) {
  addEventListener(sign, renewHold, { capture: true, passive: true });
}
document.addEventListener("visibilitychange", () => document.hidden || ask());
setInterval(() => !document.hidden && Date.now() - heardAt >= POLL_MS[offer?.state] && ask(), 500);
connect(actions);
showGuideOnce(desk.dataset.store);
ask();
