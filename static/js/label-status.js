// What the page says around the item: progress, what is saved, and why there is no item.

import { byId, counted, element, setText } from "./label-stage.js";

export function remark(text) {
  setText(byId("remark"), text);
  byId("remark").hidden = !text;
}

export function drawRest({ offer, progress, outbox, item }) {
  const waiting = !offer || offer.item || outbox.unsaved;
  const idle = offer?.reason === "no_items" ? "empty" : offer?.state;
  const state = item ? "item" : !waiting ? idle : outbox.trouble ? "offline" : "loading";
  byId("desk").dataset.state = state;
  for (const part of byId("rest").querySelectorAll("[data-state]")) part.hidden = part.dataset.state !== state;
  for (const part of byId("rest").querySelectorAll("[data-reason]")) part.hidden = part.dataset.reason !== offer?.reason;
  byId("revisit").hidden = !(progress?.skipped && ["finished", "wait"].includes(state));
  setText(byId("revisit"), `Look again at ${counted(progress?.skipped ?? 0, "skipped item")}`);
}

export function drawTally({ offer, progress }) {
  if (!offer) return;
  const { labelled, state } = offer;
  const left = state === "finished" ? 0 : Math.max(1, (progress?.goal ?? 0) - labelled);
  setText(byId("labelled"), labelled.toLocaleString("en"));
  setText(byId("to-go"), progress && state === "item" && !offer.round ? ` · about ${left.toLocaleString("en")} to go` : "");
  byId("progress").value = progress && labelled ? labelled / (labelled + left) : 0;
}

export function drawSaving({ offer, outbox: { unsaved, trouble, refused } }) {
  const state = refused.length || (unsaved && trouble) ? "unsaved" : unsaved ? "sending" : "saved";
  byId("saving").dataset.state = state;
  setText(byId("saving"), { saved: offer ? "All saved" : "", unsaved: "Not saved", sending: "Saving…" }[state]);
  const kept = unsaved ? `Not saved yet: ${counted(unsaved, "answer")}, kept in this browser. ` : "";
  const cause = trouble === "denied" ? "You are logged out, or no longer in this project. " : "The server cannot be reached. Trying again… ";
  const notice = byId("trouble");
  notice.hidden = !trouble;
  if (trouble && notice.firstChild?.textContent !== kept + cause) {
    notice.replaceChildren(kept + cause, trouble === "denied" ? element("a", { href: "" }, "Log in again") : "");
  }
  byId("refused").hidden = !refused.length;
  if (byId("refusals").children.length !== refused.length) {
    byId("refusals").replaceChildren(...refused.map((line) => element("li", { dir: "auto" }, line)));
  }
}
