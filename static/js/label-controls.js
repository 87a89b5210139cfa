// Turns keys and taps into calls of `actions`.

import { withStorage } from "./label-outbox.js";
import { questions, several } from "./label-questions.js";
import { byId } from "./label-stage.js";

const LETTERS = { u: "undo", s: "skip", f: "flag", p: "play", h: "history", i: "guide", "?": "guide" };
const AMONG_QUESTIONS = { Enter: "save", ArrowUp: "previous", ArrowDown: "following", Backspace: "unpick" };
const KEYS_OFF = "tallyard:single-keys-off";
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 30;
const typesClasses = questions.some(({ search }) => search); // then a letter alone is never a command

// By what the key says, else by where it is, so that French and Russian keyboards work too.
function keyOf({ key, code }) {
  if (/^[a-z0-9?]$/i.test(key)) return key.toLowerCase();
  return ((key.length === 1 || key === "Dead") && /^(?:Digit|Key)(.)$/.exec(code)?.[1].toLowerCase()) || key;
}

export function connect(actions, sheet) {
  const singleKeys = byId("single-keys");
  singleKeys.checked = !withStorage((storage) => storage.getItem(KEYS_OFF));
  singleKeys.addEventListener("change", () => withStorage((storage) => storage.setItem(KEYS_OFF, singleKeys.checked ? "" : "1")));
  let lastTap = {};

  function choose(question, choice) {
    if (!actions.pick(question, +choice.dataset.id)) return;
    choice.animate([{ background: "var(--accent-soft)", borderColor: "var(--accent)", offset: 0 }], 350);
  }

  // The second of a double tap would meet whatever the first one brought under the finger.
  addEventListener("click", (event) => {
    if (!event.detail || !event.target.closest("button")) return;
    const near = Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < DOUBLE_TAP_PIXELS;
    if (!near || event.timeStamp - lastTap.timeStamp > DOUBLE_TAP_MS) {
      lastTap = event;
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector("dialog[open]")) restoreFocus(sheet);
  }, { capture: true });

  byId("desk").addEventListener("click", ({ target, detail }) => {
    const button = target.closest("button");
    if (!button) return;
    if (detail) restoreFocus(sheet); // by mouse or finger; or Space would press the button again
    const question = questions.find(({ choices }) => choices.includes(button));
    if (question) choose(question, button);
    else actions[button.dataset.action]?.();
  });

  for (const question of questions) {
    question.section.addEventListener("focusin", () => question === sheet.active || actions.turnTo(question));
  }

  function commandFor(event) {
    const [key, { search, choices }] = [keyOf(event), sheet.active];
    if (event.ctrlKey || event.metaKey) return key === "z" && !event.altKey && !event.shiftKey && !search?.value && actions.undo;
    if (event.altKey) return typesClasses && !search?.value && actions[LETTERS[key]];
    if (key.startsWith("Page") && event.target === search) return () => byId("item").scrollBy(0, (key === "PageUp" ? -0.8 : 0.8) * byId("item").clientHeight);
    const pressesButton = event.target.closest("button, a, summary, audio") && ["Enter", " "].includes(event.key);
    if (pressesButton) return null;
    if (several && key in AMONG_QUESTIONS && !search?.value) return actions[AMONG_QUESTIONS[key]];
    if (search && event.key.length === 1 && event.key !== " ") search.focus(); // and the letter lands there
    if (search || !singleKeys.checked) return null;
    const choice = choices.find((each) => each.getAttribute("aria-keyshortcuts") === key);
    return choice ? () => choose(sheet.active, choice) : !typesClasses && actions[LETTERS[key]];
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") delete byId("item").dataset.quiet;
    if (!event.key || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const command = commandFor(event);
    if (command || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (command && !event.repeat) command(); // a key that is held down labels one item
  });
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener("close", () => byId("proceed") === document.activeElement || restoreFocus(sheet));
  }
  restoreFocus(sheet);
}

// Where the keyboard is of most use: in the type-ahead, else in the item, to scroll it.
export function restoreFocus({ active: { search, section } }) {
  if (several) section.scrollIntoView({ block: "nearest" });
  if (search && matchMedia("(hover: hover)").matches) return search.focus(); // a phone's keyboard would hide the item
  byId("item").dataset.quiet = ""; // the ring is for those who tab to it
  byId("item").focus();
}
