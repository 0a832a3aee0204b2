// The ticked rows of a list. They stay ticked through a search and on its other pages.

const form = document.querySelector("[data-selection]");
const all = (selector) => [...document.querySelectorAll(selector)];
const storedAs = `selection ${location.pathname}`;
const chosen = new Set(JSON.parse(sessionStorage.getItem(storedAs)));

function show() {
  const boxes = all("[data-select]");
  for (const box of boxes) box.checked = chosen.has(box.value);
  const shown = boxes.filter((box) => box.checked).length;
  for (const box of all("[data-select-all]")) {
    box.checked = shown > 0 && shown === boxes.length;
    box.indeterminate = shown > 0 && shown < boxes.length;
  }
  const field = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: form.dataset.selection, value });
  form.querySelector("[data-selection-fields]").replaceChildren(...[...chosen].map(field));
  form.querySelector("[data-selection-count]").textContent = chosen.size;
  form.querySelector("[data-selection-unseen]").textContent = chosen.size > shown ? `(${chosen.size - shown} not shown)` : "";
  form.hidden = !chosen.size;
  sessionStorage.setItem(storedAs, JSON.stringify([...chosen]));
}

if (form) {
  document.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-select], [data-select-all]")) return;
    for (const { value } of target.matches("[data-select]") ? [target] : all("[data-select]")) {
      if (target.checked) chosen.add(value);
      else chosen.delete(value);
    }
    show();
  });
  form.addEventListener("reset", () => {
    chosen.clear();
    show();
  });
  document.addEventListener("htmx:afterSwap", show);
  show();
}
