// The instructions, the flag's comment and the annotator's history.

import { withStorage } from "./label-outbox.js";
import { byId, element } from "./label-stage.js";

for (const dialog of [byId("guide"), byId("history")]) {
  dialog.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  });
}

export function showGuideOnce(store) {
  const seen = `${store}instructions`;
  if (!("firstVisit" in byId("guide").dataset) || withStorage((storage) => storage.getItem(seen))) return;
  withStorage((storage) => storage.setItem(seen, "1"));
  byId("guide").showModal();
}

export function askForFlag({ canSkip }, flagged) {
  const dialog = byId("flagging");
  const comment = byId("comment");
  comment.value = "";
  byId("flag-and-skip").hidden = !canSkip;
  comment.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    dialog.querySelector("button").click();
  };
  dialog.onsubmit = ({ submitter }) => {
    if (submitter.value) flagged(comment.value, submitter.value === "skip");
  };
  dialog.showModal();
}

function preview({ key, content, fields }) {
  const picture = fields.find((field) => field.type === "image");
  const text = fields.filter((field) => field.type !== "image").map((field) => content[field.name]).join(" · ");
  const words = element("span", { dir: "auto" }, (text || (picture ? "" : key)).slice(0, 200));
  return element("span", { className: "glimpse" }, picture ? element("img", { src: picture.url, alt: key, loading: "lazy" }) : "", words);
}

function row(vote, revise) {
  const when = new Date(vote.cast_at);
  const today = when.toDateString() === new Date().toDateString();
  const time = when.toLocaleString([], today ? { timeStyle: "short" } : { dateStyle: "medium" });
  const onclick = () => {
    byId("history").close();
    revise(vote);
  };
  const parts = [preview(vote.item), element("span", { className: "badge", dir: "auto" }, vote.label), element("time", {}, time)];
  return element("li", {}, element("button", { onclick, disabled: vote.final }, ...parts));
}

export function showHistory(outbox, revise) {
  const [list, note, more] = ["history-list", "history-note", "older"].map(byId);
  async function load(query) {
    more.hidden = true;
    try {
      const { votes, older } = await outbox.get(`history/${query}`);
      if (!query) list.replaceChildren();
      list.append(...votes.map((vote) => row(vote, revise)));
      note.textContent = list.children.length ? "Choose an answer to change it." : "You have not labelled anything yet.";
      if (query) list.children[list.children.length - votes.length]?.firstChild.focus();
      more.hidden = !older;
      more.onclick = () => load(`?before=${older}`);
    } catch {
      note.textContent = "Your answers could not be loaded. Try again shortly.";
    }
  }
  list.replaceChildren();
  note.textContent = "Loading…";
  byId("history").showModal();
  load("");
}
