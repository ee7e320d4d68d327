// Keeps the Entities table's boxes in step, and shows how many rows a change would apply to.
const changes = document.getElementById("changes");
const rowBoxes = [...document.querySelectorAll("[name=entity]")];
const pageBox = document.getElementById("whole-page");
const allBox = changes.elements.all;

function showChoice({ target }) {
  if (target === pageBox || target === allBox) rowBoxes.forEach((box) => (box.checked = target.checked));
  const ticked = rowBoxes.filter((box) => box.checked).length;
  pageBox.checked = ticked === rowBoxes.length;
  pageBox.indeterminate = ticked > 0 && !pageBox.checked;
  if (allBox && !pageBox.checked) allBox.checked = false;
  document.getElementById("chosen").textContent = `${allBox?.checked ? allBox.dataset.count : ticked} chosen`;
  for (const button of changes.querySelectorAll("button")) button.disabled = !ticked;
}

pageBox.hidden = false;
document.addEventListener("change", showChoice);
addEventListener("pageshow", showChoice);
