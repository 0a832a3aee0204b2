// Sends the editor's form as it is typed in. The server owns the sentences, and answers with them.

import { EditorMap } from "./editor-map.js";

const PAUSE = 200;
const form = document.getElementById("editor");
const undo = document.getElementById("undo");
const forecast = document.getElementById("forecast");
const map = new EditorMap();
const on = (name, listener) => document.addEventListener(name, listener);
const state = () => form.elements.state.value;
const meaning = (text) => JSON.stringify(JSON.parse(text).document);

const earlier = []; // the states that Undo goes back through
let queue = Promise.resolve();
let pending = 0;
let timer;
let keystrokes = 0;
let keystrokesSent = 0;
let action = "";
let leaving = false;

function showBusy() {
  form.parentElement.ariaBusy = String(pending > 0 || keystrokes !== keystrokesSent);
}

/** One request at a time, since each carries the state that the one before left. */
function send(name, values = {}) {
  clearTimeout(timer);
  const post = async () => {
    [action, keystrokesSent] = [name, keystrokes];
    const before = state();
    if (name === "undo") values = { state: earlier.pop() ?? before };
    const request = { source: form, target: form, swap: "morph:outerHTML", values: { ...values, do: name } };
    await htmx.ajax("POST", form.getAttribute("action"), request);
    if (meaning(before) !== meaning(state())) {
      if (name !== "undo") earlier.push(before);
      forecast.classList.add("outdated");
    }
    undo.disabled = !earlier.length;
    map.show(form.dataset);
  };
  pending += 1;
  showBusy();
  queue = queue
    .then(post)
    .catch(() => {}) // the page has said so already
    .then(() => {
      pending -= 1;
      showBusy();
    });
  return queue;
}

function moveFocus(pressed) {
  const line = document.getElementById(`line-${form.dataset.focus}`);
  const blanks = [...(line?.querySelectorAll("input, textarea, select") ?? [])];
  const [, step] = pressed.match(/:(up|down)$/) ?? [];
  const moved = step && document.getElementById(`do-${form.dataset.focus}:${step}`);
  const next = moved || line?.querySelector(".wanted") || blanks[0];
  if (next) return next.focus();
  // What was pressed may be gone: keep the keyboard near where it was.
  for (let name = pressed; name && !form.contains(document.activeElement); ) {
    name = name.replace(/[.:]?[^.:]*$/, "");
    const near = document.getElementById(`line-${name}`) ?? document.getElementById(`section-${name}`);
    near?.querySelector("select, input, summary, button")?.focus({ preventScroll: true });
  }
}

async function review(values) {
  await send("review", values);
  const wrong = form.querySelector("[aria-invalid=true]");
  (wrong ?? form.querySelector(".error"))?.scrollIntoView({ block: "center" });
  wrong?.focus();
}

// A check that comes back must not close a menu that was opened meanwhile.
const { callbacks } = Idiomorph.defaults;
const mayUpdate = callbacks.beforeAttributeUpdated;
callbacks.beforeAttributeUpdated = (name, element) => name !== "open" && mayUpdate(name, element);

form.addEventListener("input", ({ target }) => {
  keystrokes += 1;
  showBusy();
  clearTimeout(timer);
  timer = setTimeout(() => send(""), target.matches("select") ? 0 : PAUSE);
});

// The blank with the focus is not redrawn, so "2-4" becomes two blanks only once it is left.
form.addEventListener("change", ({ target }) => target.matches("input") && send(""));

form.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button) return;
  const { do: name, draws } = button.dataset;
  const drawn = draws && (await map.draw(draws));
  button.focus(); // Safari leaves the focus in a blank, whose text would then be kept
  if (draws && !drawn) return;
  if (name === "undo" && keystrokes !== keystrokesSent) send(""); // it is a step of its own
  await send(name, drawn ? { drawn: JSON.stringify(drawn) } : {});
  if (!draws) moveFocus(name);
});

const showMenu = ({ target }) => target.open && target.lastElementChild.scrollIntoView({ block: "nearest" });
form.addEventListener("toggle", showMenu, { capture: true });

for (const name of ["focusin", "mouseover"]) {
  form.addEventListener(name, ({ target }) => map.highlight(target.closest(".line")?.id.replace("line-", "")));
}

on("submit", async (event) => {
  const { saves, reviews, over } = event.target.dataset;
  if (event.target === form || reviews !== undefined) {
    event.preventDefault();
    await review(over ? { over } : {});
  } else if (saves !== undefined) {
    event.preventDefault();
    event.submitter.disabled = true;
    await send("save", { over });
    event.submitter.disabled = leaving;
  }
});
on("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !undo) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) review();
});

form.addEventListener("htmx:beforeSwap", (event) => {
  // It would undo what was typed since. Another check is on its way.
  if (!action && keystrokes !== keystrokesSent) event.preventDefault();
});
forecast?.addEventListener("htmx:afterSwap", () => {
  forecast.classList.remove("outdated");
  forecast.scrollIntoView({ block: "nearest" });
});

// Saving and deleting end in a redirect. So does a sign-in that has lapsed, and that one must ask.
on("htmx:beforeOnLoad", ({ detail }) => {
  leaving ||= /^[^?]*\/games\//.test(detail.xhr.getResponseHeader("HX-Redirect"));
});
on("click", ({ target }) => {
  if (target.closest("[data-discards]")) leaving = true;
});
addEventListener("beforeunload", (event) => {
  const unsaved = "unsaved" in form.dataset || keystrokes !== keystrokesSent;
  if (unsaved && !leaving) event.preventDefault();
});

map.show(form.dataset);
