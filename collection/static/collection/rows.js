// Shows a list of values or fields as rows. The server splits and checks all text: see campaign_form/rows.py.

function editInRows(editor) {
  const [store, box] = editor.querySelectorAll("textarea");
  const list = editor.querySelector("ol");
  const problem = editor.querySelector(".row-problem");
  const cellsOf = (row) => [...row.querySelectorAll("input, select")];

  function newRow(texts) {
    const row = editor.querySelector("template").content.firstElementChild.cloneNode(true);
    cellsOf(row).forEach((cell, column) => (cell.value = texts[column]));
    return row;
  }

  function save() {
    store.value = JSON.stringify([...list.children].map((row) => cellsOf(row).map((cell) => cell.value)));
  }

  function rowsChanged() {
    const count = list.children.length;
    [...list.children].forEach((row, index) => {
      for (const part of row.children) part.setAttribute("aria-label", `${part.dataset.label} ${index + 1}`);
    });
    editor.querySelector(".row-count").textContent = `${count} ${editor.dataset.noun}${count === 1 ? "" : "s"}`;
    box.rows = count ? 2 : 4;
    box.placeholder = count ? `Add a ${editor.dataset.noun}, and press Enter` : examples;
    save();
    store.dispatchEvent(new Event("input", { bubbles: true })); // The preview listens for this.
  }

  // Returns the text's rows, or null once it has shown why there are none.
  async function split(text) {
    const token = box.form.elements.csrfmiddlewaretoken.value;
    const body = new URLSearchParams({ text, format: editor.dataset.format, csrfmiddlewaretoken: token });
    const reply = await fetch(box.form.dataset.splitRows, { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({ problem: "The site did not answer. The text is kept, and is read when you save." }));
    problem.textContent = reply.problem ?? "";
    return reply.rows?.map(newRow) ?? null;
  }

  // Text stays in the box until its rows have come, so that none is lost if the form is sent meanwhile.
  let adding = Promise.resolve();
  function addFromBox(wholeLinesOnly) {
    adding = adding.then(async () => {
      const text = wholeLinesOnly ? box.value.slice(0, box.value.lastIndexOf("\n") + 1) : box.value;
      const rows = text.trim() && (await split(text));
      if (!rows || !box.value.startsWith(text)) return;
      box.setRangeText("", 0, text.length);
      list.append(...rows);
      rowsChanged();
      list.scrollTop = list.scrollHeight;
    });
  }

  async function pasteRows(row, text) {
    const rows = await split(text);
    if (!rows) return void (box.value += `${box.value && "\n"}${text}`);
    row.replaceWith(...rows);
    rowsChanged();
    rows.at(-1)?.firstElementChild.focus();
  }

  function pasteColumn(row, column, text) {
    const lines = text.split(/\r?\n/);
    const below = [...list.children].slice([...list.children].indexOf(row));
    const fits = lines.length <= below.length;
    problem.textContent = fits ? "" : `You pasted ${lines.length} lines, and only ${below.length} fit from here.`;
    if (!fits) return;
    lines.forEach((line, index) => (cellsOf(below[index])[column].value = line));
    rowsChanged();
  }

  box.addEventListener("keyup", (event) => event.key === "Enter" && addFromBox(true));
  box.addEventListener("input", (event) => event.inputType === "insertFromPaste" && addFromBox(false));
  list.addEventListener("input", save);

  // As in a spreadsheet, Enter and the arrows move within a column.
  list.addEventListener("keydown", (event) => {
    if (!event.target.matches("input") || event.isComposing) return;
    if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    const row = event.target.closest("li");
    const next = event.key === "ArrowUp" ? (row.previousElementSibling ?? row) : row.nextElementSibling;
    (next ? cellsOf(next)[cellsOf(row).indexOf(event.target)] : box).focus();
  });

  // Several cells pasted into a row's first cell replace that row. In another cell, lines fill its column.
  list.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text").trimEnd();
    if (!event.target.matches("input") || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    const row = event.target.closest("li");
    const column = cellsOf(row).indexOf(event.target);
    if (column === 0) pasteRows(row, text);
    else pasteColumn(row, column, text);
  });

  editor.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    const row = target.closest("li");
    if (target.matches("[data-move-up]")) {
      row.after(row.previousElementSibling);
      if (!row.previousElementSibling) row.firstElementChild.focus();
    } else if (target.matches("[data-remove]")) {
      (row.nextElementSibling?.lastElementChild ?? box).focus();
      row.remove();
    } else {
      list.replaceChildren();
      box.focus();
    }
    rowsChanged();
  });

  const examples = box.placeholder;
  // The store has content only if the browser has brought back a form that was being filled in.
  if (!store.value && editor.dataset.rows !== "[]") box.value = editor.dataset.text;
  list.append(...JSON.parse(store.value || editor.dataset.rows).map(newRow));
  rowsChanged();
}

addEventListener("pageshow", () => document.querySelectorAll(".row-editor").forEach(editInRows), { once: true });
