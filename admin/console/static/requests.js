// A command is sent once for each time that somebody means it. `once.py` is the server's half.

const HEADER = "Idempotency-Key";
const unanswered = new WeakMap(); // for each form or button, its keys by what was sent
const on = (name, listener, options) => document.addEventListener(name, listener, options);
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

on("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "post" || HEADER in detail.headers) return;
  if (!unanswered.has(detail.elt)) unanswered.set(detail.elt, new Map());
  const keys = unanswered.get(detail.elt);
  const sent = JSON.stringify([detail.path, ...detail.formData]);
  if (!keys.has(sent)) keys.set(sent, newKey());
  detail.headers[HEADER] = keys.get(sent);
  detail.answered = () => keys.delete(sent);
});

on("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.status < 500) detail.requestConfig.answered?.();
});

// htmx would send a button's second press after the reply to its first.
const waiting = new WeakSet();
on("htmx:confirm", (event) => waiting.has(event.detail.elt) && event.preventDefault());
on("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!elt.matches("button")) return;
  waiting.add(elt);
  xhr.addEventListener("loadend", () => waiting.delete(elt));
});

// By the second click of a double click, another command may have come under the pointer.
on(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:is([hx-post], [hx-get]), dialog button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
