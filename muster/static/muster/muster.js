// Behaviour that pages ask for through data- attributes.

// data-confirm on a button: ask its question before the form is sent.
let confirmed = null;
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (!button?.dataset.confirm || button === confirmed) return;
  event.preventDefault();
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = button.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = button.textContent;
  dialog.returnValue = "no";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    confirmed = button;
    button.form.requestSubmit(button);
    confirmed = null;
  };
  dialog.showModal();
});

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  // data-copy on a button: put its text on the clipboard, which browsers offer only to secure pages.
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  if (!navigator.clipboard) return void prompt("Copy this:", button.dataset.copy);
  await navigator.clipboard.writeText(button.dataset.copy);
  const label = button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1200);
});

// data-key on a button or link: that key presses it.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.closest("input, textarea, select, dialog")) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

// data-enter-submits on a text area: Enter sends its form, as in a one-line field. Shift and Enter starts a line.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  if (!event.target.matches("[data-enter-submits]")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

// data-one-of on a group of checkboxes: ticking one clears the others. Unlike radio buttons, all can be cleared.
document.addEventListener("change", (event) => {
  for (const box of event.target.closest("[data-one-of]")?.querySelectorAll("input[type=checkbox]") ?? []) {
    if (box !== event.target) box.checked = false;
  }
});

// A page that comes back with an error in a form opens at that error, however far down the form is.
const firstError = document.querySelector("form .error[role=alert]");
if (firstError) {
  const field = firstError.closest(".field");
  firstError.closest("details")?.setAttribute("open", "");
  field?.querySelector("input, select, textarea")?.focus({ preventScroll: true });
  (field ?? firstError).scrollIntoView({ block: "center" });
}

// Browsers keep no copy of a page that shows a secret. Once it is left, Back fetches the page without the secret,
// instead of offering to send the form again. Until then, a reload shows the secret again.
if (document.getElementById("secret")) {
  document.addEventListener("click", (event) => {
    if (event.target.closest("a, button:not([data-copy])")) history.replaceState(null, "");
  });
}
