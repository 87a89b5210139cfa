// Each control names its own keys in aria-keyshortcuts.
const typed = document.querySelector("input[list]");
let leaving = false;
window.addEventListener("pageshow", () => (leaving = false));

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key === "Escape") target.blur();
  if (event.repeat || event.ctrlKey || event.metaKey) return;
  if (target.closest("input, select, textarea, audio")) return;
  if (event.key === "Enter" && target.closest("a, button, summary")) return;

  if (!event.altKey && /^\p{L}$/u.test(event.key)) typed?.focus(); // and the letter lands there
  const plain = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const key = event.altKey ? `Alt+${event.code.replace("Key", "").toLowerCase()}` : plain;
  const control = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) return control.focus();
  // A second key before the next item has loaded would decide this one again.
  if (!leaving) control.click();
  leaving = true;
});

// A typed class is sent by its id, so that it is the one that was listed, whatever is renamed.
typed?.addEventListener("input", ({ target }) => {
  const listed = [...target.list.options].find(({ value }) => value.toLowerCase() === target.value.trim().toLowerCase());
  target.form.elements.class_id.value = listed?.dataset.id ?? "";
});
