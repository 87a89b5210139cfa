// Turns keys, taps and the type-ahead into calls of `actions`.

import { withStorage } from "./label-outbox.js";
import { byId } from "./label-stage.js";

const LETTERS = { u: "undo", s: "skip", f: "flag", p: "play", h: "history", i: "guide", "?": "guide" };
const KEYS_OFF = "tallyard:single-keys-off";

const list = byId("choices");
const search = byId("search");
export const choices = [...list.children];

// By what the key says, else by where it is, so that French and Russian keyboards work too.
function keyOf({ key, code }) {
  if (/^[a-z0-9?/]$/i.test(key)) return key.toLowerCase();
  return (key.length === 1 && /^(?:Digit|Key)(.)$/.exec(code)?.[1].toLowerCase()) || key;
}

export function connect(actions) {
  const singleKeys = byId("single-keys");
  singleKeys.checked = !withStorage((storage) => storage.getItem(KEYS_OFF));
  singleKeys.addEventListener("change", () => withStorage((storage) => storage.setItem(KEYS_OFF, singleKeys.checked ? "" : "1")));
  const narrow = search && typeAhead();

  function choose(choice) {
    if (!actions.answer(choice.value)) return;
    choice.animate([{ background: "var(--accent-soft)", borderColor: "var(--accent)", offset: 0 }], 350);
    if (search) narrow((search.value = ""));
  }

  byId("desk").addEventListener("click", ({ target, pointerType }) => {
    const button = target.closest("button");
    if (button && pointerType === "mouse") restoreFocus(); // or Space would press the button again
    if (button?.dataset.action) actions[button.dataset.action]();
    else if (choices.includes(button)) choose(button);
  });

  function commandFor(event) {
    const key = keyOf(event);
    const typing = event.target === search;
    if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && !search?.value && actions.undo;
    if (event.altKey || typing || !singleKeys.checked) return null;
    if (key === "/" && search) return () => search.focus();
    const choice = choices.find((each) => each.getAttribute("aria-keyshortcuts") === key);
    return choice ? () => choose(choice) : actions[LETTERS[key]];
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") delete byId("item").dataset.quiet;
    const command = event.key && !document.querySelector("dialog[open]") && commandFor(event);
    if (command || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (command && !event.repeat) command(); // a key that is held down labels one item
  });
  restoreFocus();
}

// Where the keyboard is of most use: in the type-ahead, else in the item, to scroll it.
export function restoreFocus() {
  const frame = byId("item");
  if (search && matchMedia("(hover: hover)").matches) return search.focus(); // a phone's keyboard would hide the item
  frame.dataset.quiet = ""; // the ring is for those who tab to it
  frame.focus();
}

function typeAhead() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const entries = choices.map((choice, index) => {
    choice.id = `choice-${index}`;
    return { choice, name: plain(choice.value), text: plain(choice.textContent) };
  });
  let matches = choices;
  let active = null;

  function activate(choice) {
    active?.removeAttribute("aria-selected");
    active = choice;
    search.setAttribute("aria-activedescendant", choice?.id ?? "");
    choice?.setAttribute("aria-selected", "true");
    choice?.scrollIntoView({ block: "nearest" });
  }

  function narrow(typed) {
    const query = plain(typed);
    const words = query.split(/\s+/);
    const rank = ({ choice, name, text }) =>
      [
        choice.value === typed.trim(),
        name === query,
        name.startsWith(query),
        words.every((word) => ` ${name}`.includes(` ${word}`)),
        words.every((word) => name.includes(word)),
        words.every((word) => text.includes(word)),
      ].indexOf(true);
    const ranked = entries.map((entry) => [rank(entry), entry.choice]).filter(([place]) => place >= 0);
    matches = ranked.sort((a, b) => a[0] - b[0]).map(([, choice]) => choice);
    list.replaceChildren(...matches);
    list.scrollTop = 0;
    byId("no-match").hidden = matches.length > 0;
    activate(query ? matches[0] : null);
  }

  search.addEventListener("input", () => narrow(search.value));
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (step) activate(matches[Math.max(0, Math.min(matches.length - 1, matches.indexOf(active) + step))]);
    else if (event.key === "Enter") active?.click();
    else if (search.value) narrow((search.value = ""));
    else search.blur();
  });
  return narrow;
}
