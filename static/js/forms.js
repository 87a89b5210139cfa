// What every page's forms share.

// A field marked data-submit sends its form as soon as it changes. Only filters and uploads are.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit]")) return;
  target.form.querySelector("[data-busy]")?.removeAttribute("hidden");
  target.form.requestSubmit();
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".secret")) target.select();
});

// One intention sends one request. The second click of a pair may even meet the next page.
const RESEND_AFTER_MS = 10_000;
let sent = null;

document.addEventListener("click", (event) => {
  event.target.closest("[data-cancel]")?.closest("form").reset();
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form?.method === "post") event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  const question = event.submitter?.dataset.confirm;
  if ((sent && Date.now() - sent.at < RESEND_AFTER_MS) || (question && !confirm(question))) return event.preventDefault();
  sent = { form: event.target, at: Date.now() };
});

// After Back, the browser would show the choices that led away, over what the page really is.
addEventListener("pageshow", ({ persisted }) => {
  sent = null;
  document.querySelector("[data-busy]")?.setAttribute("hidden", "");
  setTimeout(() => document.querySelectorAll("form.filters, form:has([data-submit])").forEach((form) => form.reset()));
  if (!persisted) restoreDrafts();
});

// What was typed and not saved waits for the tab's next visit to this page.
const DRAFTS = "tallyard:drafts";
const draftable = [...document.querySelectorAll("form[data-draft]")];
const draftKey = (form) => [document.body.dataset.user, location.pathname, form.dataset.draft].join(" ");
const fieldKey = ({ name, type, value }) => (type === "checkbox" ? `${name}=${value}` : name);
const property = (field) => (field.type === "checkbox" ? "checked" : "value");
const typedIn = (form) => [...form.elements].filter((field) => field.name && field.matches("textarea, select, input:not([type=hidden], [type=password])"));
const refused = new Set(); // fields that the server sent back with an error, and so has not saved

function isEdited(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

function withDrafts(change) {
  try {
    const drafts = JSON.parse(sessionStorage.getItem(DRAFTS)) ?? {};
    change(drafts);
    sessionStorage.setItem(DRAFTS, JSON.stringify(drafts));
  } catch {
    // storage is full or switched off
  }
}

addEventListener("pagehide", () =>
  withDrafts((drafts) => {
    for (const form of draftable) {
      const edited = typedIn(form).filter((field) => isEdited(field) || refused.has(field));
      const values = Object.fromEntries(edited.map((field) => [fieldKey(field), field[property(field)]]));
      if (edited.length) drafts[draftKey(form)] = { values, seen: form.elements.seen?.value, sent: form === sent?.form };
      else delete drafts[draftKey(form)];
    }
  }),
);

function restoreDrafts() {
  // A form that is saved leads to a redirect, and neither to the login page nor to a refusal.
  const saved = performance.getEntriesByType("navigation")[0]?.redirectCount && !document.querySelector("[data-not-done]");
  withDrafts((drafts) => {
    for (const [key, draft] of Object.entries(drafts)) {
      if (draft.sent && saved) delete drafts[key];
      draft.sent = false;
    }
    for (const form of draftable) {
      const draft = drafts[draftKey(form)];
      if (draft) restore(form, draft);
    }
  });
}

function restore(form, { values, seen }) {
  form.dispatchEvent(new CustomEvent("draft", { detail: Object.keys(values) })); // it may have to add fields
  const fields = typedIn(form).filter((field) => fieldKey(field) in values);
  if (form.querySelector("[aria-invalid], .notice.error")) return fields.forEach((field) => refused.add(field));
  for (const field of fields) field[property(field)] = values[fieldKey(field)];
  if (!fields.some(isEdited)) return;
  const startedFrom = form.elements.seen?.value;
  if (seen) {
    // These fields were edited from older values, so the server can tell if someone has changed them since.
    const [then, now] = [JSON.parse(seen), JSON.parse(startedFrom)];
    form.elements.seen.value = JSON.stringify({ ...now, ...Object.fromEntries(fields.map(({ name }) => [name, then[name]])) });
  }
  const notice = document.getElementById("draft-notice").content.firstElementChild.cloneNode(true);
  notice.querySelector("button").onclick = () => {
    form.reset();
    if (seen) form.elements.seen.value = startedFrom;
    notice.remove();
  };
  form.prepend(notice);
}
