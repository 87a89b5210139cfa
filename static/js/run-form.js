// Show the parameters of the method that is chosen, also when the browser restores the choice.
function showParameters() {
  const chosen = document.getElementById("id_method")?.value;
  for (const fieldset of document.querySelectorAll("[data-method]")) {
    fieldset.hidden = fieldset.disabled = fieldset.dataset.method !== chosen;
  }
}

document.addEventListener("change", showParameters);
window.addEventListener("pageshow", showParameters);
