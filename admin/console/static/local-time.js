// A time is picked by the browser's clock, and sent in UTC by the hidden field that it names.

const fieldOf = (picker) => picker.form.elements[picker.dataset.localTime];

function fillIn(root) {
  for (const picker of root.querySelectorAll("[data-local-time]")) {
    const given = new Date(fieldOf(picker).value);
    if (!Number.isNaN(given.getTime())) picker.valueAsNumber = given - given.getTimezoneOffset() * 60_000;
  }
}

function send({ target }) {
  if (target.matches("[data-local-time]")) fieldOf(target).value = target.value && new Date(target.value).toISOString();
}

document.addEventListener("input", send, { capture: true });
document.addEventListener("htmx:afterSwap", ({ detail }) => fillIn(detail.target));
fillIn(document);
