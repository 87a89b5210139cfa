// Adds and removes the forms of further questions.
const another = document.getElementById("another");
const total = document.getElementById("id_more-TOTAL_FORMS");

function addQuestion(number) {
  another.insertAdjacentHTML("beforebegin", another.innerHTML.replaceAll("__prefix__", number));
  total.value = Math.max(total.value, number + 1);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove]")) target.closest("section").remove();
  if (target.id !== "add-question") return;
  addQuestion(+total.value);
  another.previousElementSibling.querySelector("input").focus();
});

total.form.addEventListener("draft", ({ detail: names }) => {
  for (const [, number] of names.join(" ").matchAll(/\bmore-(\d+)-/g)) {
    if (!total.form.elements[`more-${number}-prompt`]) addQuestion(+number);
  }
});
