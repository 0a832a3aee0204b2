// The upload form shows the fields of the chosen format, and never a preview of other files.

const form = document.getElementById("upload");

function reset() {
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(form.elements.format.value);
  }
  for (const stale of form.querySelectorAll("#outcome, .error")) stale.replaceChildren();
}

form.addEventListener("input", reset);
reset();
