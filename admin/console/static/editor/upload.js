// The upload form shows the fields of the chosen format, and applies exactly what it previewed.

const form = document.getElementById("upload");
const pickers = [...form.querySelectorAll("input[type=file]")];
let previewed = []; // [field, file] as they were read for the preview

function reset() {
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(form.elements.format.value);
  }
  const { prune, despawn } = form.elements;
  if (prune) Object.assign(despawn, { disabled: !prune.checked, checked: despawn.checked && prune.checked });
  clearOutcome();
}

function clearOutcome() {
  for (const stale of form.querySelectorAll("#outcome, .error")) stale.replaceChildren();
}

/** A game's folder may also hold art and sound, which stay on this computer. */
function wanted(picker) {
  const endings = picker.dataset.endings?.split(" ") ?? [""];
  return [...picker.files].filter(({ name }) => endings.some((ending) => name.toLowerCase().endsWith(ending)));
}

/** Chromium refuses to read a file that has changed since it was chosen. */
async function copy(picker, file) {
  const name = file.webkitRelativePath || file.name;
  try {
    return [picker.name, new File([await file.arrayBuffer()], name)];
  } catch (error) {
    picker.value = "";
    document.getElementById(`error-${picker.name}`).textContent = `${name} has changed on disk. Choose it again.`;
    throw error;
  }
}

form.addEventListener("input", reset);

form.addEventListener("htmx:confirm", async (event) => {
  if (event.detail.triggeringEvent.submitter?.value === "apply") return;
  event.preventDefault();
  clearOutcome();
  const inUse = pickers.filter((picker) => !picker.closest("[hidden]"));
  const copies = inUse.flatMap((picker) => wanted(picker).map((file) => copy(picker, file)));
  previewed = await Promise.all(copies).catch(() => null);
  if (previewed) event.detail.issueRequest(true);
});

form.addEventListener("htmx:configRequest", ({ detail }) => {
  for (const picker of pickers) detail.formData.delete(picker.name);
  for (const [field, file] of previewed) detail.formData.append(field, file);
});

reset();
