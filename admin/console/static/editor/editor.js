// Sends the editor's form as it is typed in. The server owns the sentences, and answers with them.

import { EditorMap } from "./editor-map.js";

const PAUSE = 250;
const form = document.getElementById("editor");
const forecast = document.getElementById("forecast");
const map = new EditorMap();
const on = (name, listener) => document.addEventListener(name, listener);

let queue = Promise.resolve();
let timer;
let keystrokes = 0;
let keystrokesSent = 0;
let action = "";
let leaving = false;

/** One request at a time, since each carries the state that the one before left. */
function send(name, values = {}, target = form, swap = "morph:outerHTML") {
  clearTimeout(timer);
  const post = () => {
    [action, keystrokesSent] = [name, keystrokes];
    const request = { source: form, target, swap, values: { ...values, do: name } };
    return htmx.ajax("POST", form.getAttribute("action"), request);
  };
  queue = queue.then(post).catch(() => {}); // the page has said so already
  return queue;
}

function moveFocus(pressed) {
  const line = document.getElementById(`line-${form.dataset.focus}`);
  const blanks = [...(line?.querySelectorAll("input, textarea, select") ?? [])];
  const moved = /:(up|down)$/.test(pressed) && line?.querySelector(".tools button");
  const next = moved || blanks.find((blank) => !blank.value) || blanks[0];
  if (next) return next.focus();
  // What was pressed may be gone: keep the keyboard near where it was.
  for (let name = pressed; name && !form.contains(document.activeElement); ) {
    name = name.replace(/[.:]?[^.:]*$/, "");
    const near = document.getElementById(`line-${name}`) ?? document.getElementById(`section-${name}`);
    near?.querySelector("select, input, summary, button")?.focus({ preventScroll: true });
  }
}

// A check that comes back must not close a menu that was opened meanwhile.
const { callbacks } = Idiomorph.defaults;
const mayUpdate = callbacks.beforeAttributeUpdated;
callbacks.beforeAttributeUpdated = (name, element) => name !== "open" && mayUpdate(name, element);

form.addEventListener("input", ({ target }) => {
  keystrokes += 1;
  clearTimeout(timer);
  timer = setTimeout(() => send(""), target.matches("select") ? 0 : PAUSE);
  forecast?.classList.add("outdated");
});

form.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button) return;
  const { do: name, draws } = button.dataset;
  const drawn = draws && (await map.draw(draws));
  if (draws && !drawn) return;
  button.focus(); // Safari leaves the focus in a blank, whose text would then be kept
  forecast?.classList.add("outdated");
  await send(name, drawn ? { drawn: JSON.stringify(drawn) } : {});
  moveFocus(name);
});

on("submit", async (event) => {
  const { target } = event;
  const { saves, reviews, over } = target.dataset;
  if (target === form || reviews !== undefined) {
    event.preventDefault();
    await send("review", over ? { over } : {});
    const wrong = form.querySelector("[aria-invalid=true]");
    (wrong ?? form.querySelector(".error"))?.scrollIntoView({ block: "center" });
    wrong?.focus();
  } else if (saves !== undefined) {
    event.preventDefault();
    leaving = true;
    event.submitter.disabled = true;
    await send("save", { over });
    event.submitter.disabled = false;
  } else if (target.id === "forecasting") {
    event.preventDefault();
    forecast?.classList.add("outdated");
    await send("forecast", Object.fromEntries(new FormData(target)), forecast, "innerHTML");
    forecast.classList.remove("outdated");
  }
});

form.addEventListener("htmx:beforeSwap", (event) => {
  // It would undo what was typed since. Another check is on its way.
  if (!action && keystrokes !== keystrokesSent) event.preventDefault();
});
form.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status !== 204) leaving = false;
  map.show(form.dataset.areas);
});
on("htmx:beforeRequest", ({ detail }) => {
  if (detail.elt.matches("dialog form")) leaving = true; // deleting it
});
on("click", ({ target }) => {
  if (target.closest("[data-discards]")) leaving = true;
});
addEventListener("beforeunload", (event) => {
  const unsaved = "unsaved" in form.dataset || keystrokes !== keystrokesSent;
  if (unsaved && !leaving) event.preventDefault();
});

map.show(form.dataset.areas);
