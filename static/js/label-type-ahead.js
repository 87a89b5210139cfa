// Narrows a question's many classes to those that match what is typed.

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

// Returns a function that empties the box.
export function typeAhead({ section, search, list, choices }) {
  const entries = choices.map((choice) => {
    choice.id = `choice-${choice.dataset.id}`;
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
    // The list keeps its height while it is narrowed, so that nothing moves under a finger.
    list.style.height = query ? list.style.height || `${list.offsetHeight}px` : "";
    list.replaceChildren(...matches);
    list.scrollTop = 0;
    section.querySelector(".no-match").hidden = matches.length > 0;
    activate(query ? matches[0] : null);
  }

  const clear = () => (search.value || active) && narrow((search.value = ""));
  const amongSeveral = Boolean(section.closest(".several"));
  search.addEventListener("input", () => narrow(search.value));
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    if (amongSeveral && !search.value) return; // these keys then move among the questions
    event.preventDefault();
    if (step) activate(matches[Math.max(0, Math.min(matches.length - 1, matches.indexOf(active) + step))]);
    else if (event.key === "Escape") clear();
    else if (!event.repeat) active?.click();
  });
  return clear;
}
