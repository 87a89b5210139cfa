// The instructions, the flag's comment and the annotator's history.

import { withStorage } from "./label-outbox.js";
import { byId, element, glimpse } from "./label-stage.js";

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

export function askForFlag(outbox, item, { canSkip }, chosen) {
  const dialog = byId("flagging");
  const comment = byId("comment");
  if (dialog.dataset.item !== item.key) comment.value = ""; // else it was closed unsent
  dialog.dataset.item = item.key;
  let earlier;
  byId("flag-and-skip").hidden = !canSkip;
  const showOwn = (flags) => {
    earlier = flags;
    byId("flagged").hidden = byId("unflag").hidden = !flags.length;
    byId("own-flags").replaceChildren(...flags.map((flag) => element("li", { dir: "auto" }, flag.comment || "(no comment)")));
  };
  showOwn([]);
  outbox.get(`flags/?${new URLSearchParams({ item: item.key })}`).then(showOwn, () => {});
  comment.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    dialog.querySelector("button").click();
  };
  dialog.onsubmit = ({ submitter }) => {
    if (!submitter.value) return;
    chosen(submitter.value, comment.value, earlier);
    comment.value = "";
  };
  dialog.showModal();
}

function preview(item) {
  const picture = item.fields.find((field) => field.type === "image");
  const words = picture && glimpse(item) === item.key ? "" : glimpse(item).slice(0, 200);
  const image = picture ? element("img", { src: picture.url, alt: item.key, loading: "lazy" }) : "";
  return element("span", { className: "glimpse" }, image, element("span", { dir: "auto" }, words));
}

function row(vote, revise) {
  const when = new Date(vote.cast_at);
  const today = when.toDateString() === new Date().toDateString();
  const time = when.toLocaleString([], today ? { hour: "numeric", minute: "2-digit", timeZoneName: "short" } : { dateStyle: "medium" });
  const onclick = () => {
    byId("history").close();
    revise(vote);
  };
  const parts = [preview(vote.item), element("span", { className: "badge", dir: "auto" }, Object.values(vote.answers).join(" · ")), element("time", {}, time)];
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
