// A time is picked by the browser's clock, and sent in UTC by the hidden field that it names.

for (const picker of document.querySelectorAll("[data-local-time]")) {
  const field = picker.form.elements[picker.dataset.localTime];
  const given = new Date(field.value);
  if (field.value) picker.valueAsNumber = given - given.getTimezoneOffset() * 60_000;
  picker.addEventListener("input", () => {
    field.value = picker.value && new Date(picker.value).toISOString();
  });
}
