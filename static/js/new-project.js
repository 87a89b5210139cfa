// Adds and removes the forms of further questions.
const another = document.getElementById("another");
const total = document.getElementById("id_more-TOTAL_FORMS");

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove]")) target.closest("section").remove();
  if (target.id !== "add-question") return;
  another.insertAdjacentHTML("beforebegin", another.innerHTML.replaceAll("__prefix__", total.value++));
  another.previousElementSibling.querySelector("input").focus();
});
