// The dialog for a level's picture: its two pins follow their fields, and can be dragged.

const dialog = document.getElementById("dialog");
const fieldOf = (pin) => document.getElementById(`field-pixel_${pin.dataset.pin}`);
const clamp = (share) => Math.min(Math.max(share, 0), 1);

function placePins() {
  for (const pin of dialog.querySelectorAll(".pin")) {
    const { width, height } = dialog.querySelector(".pinboard img").dataset;
    const [x, y] = fieldOf(pin).value.split(/[\s,;]+/).map(Number);
    Object.assign(pin.style, { left: `${clamp(x / width) * 100}%`, top: `${clamp(y / height) * 100}%` });
  }
}

document.getElementById("picture")?.addEventListener("click", ({ currentTarget }) => {
  const query = new URLSearchParams({ scene: document.getElementById("editor").dataset.scene });
  htmx.ajax("GET", `${currentTarget.dataset.url}?${query}`, dialog);
});

dialog.addEventListener("htmx:afterSwap", placePins);
dialog.addEventListener("input", placePins);
dialog.addEventListener("pointerdown", ({ target, pointerId }) => {
  if (target.matches(".pin")) target.setPointerCapture(pointerId);
});
dialog.addEventListener("pointermove", ({ target, pointerId, clientX, clientY }) => {
  if (!target.matches(".pin") || !target.hasPointerCapture(pointerId)) return;
  const image = dialog.querySelector(".pinboard img");
  const { left, top, width, height } = image.getBoundingClientRect();
  const x = clamp((clientX - left) / width) * image.dataset.width;
  const y = clamp((clientY - top) / height) * image.dataset.height;
  fieldOf(target).value = `${Math.round(x)}, ${Math.round(y)}`;
  placePins();
});
