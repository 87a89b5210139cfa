// A field marked data-submit sends its form as soon as it changes.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit]")) return;
  target.form.querySelector("[data-busy]")?.removeAttribute("hidden");
  target.form.requestSubmit();
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".secret")) target.select();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
