// The editors of a spawner and of the world. The server owns the sentences; see steps.py.

import { parseHtml, post, signedOut, staysInGame, Trouble } from "./connection.js";
import { EditorMap } from "./editor-map.js";
import { draw, focusAfter, focusProblem } from "./sheet-view.js";

const PAUSE = 200;
const RETRY = 2000;
const MOST_UNDONE = 200;
const [form, undo, trouble, forecast, dialog] = ["editor", "undo", "trouble", "forecast", "dialog"].map((id) =>
  document.getElementById(id),
);
const url = form.getAttribute("action");
const on = (name, listener) => document.addEventListener(name, listener);

let shown = form.outerHTML + (document.querySelector("#odds:not(#editor *)")?.outerHTML ?? ""); // the last answer
const earlier = []; // the answers that Undo goes back through
let steps = []; // [name, text] for all that was typed and pressed since `shown`
let reviewing = null; // what to send along, from when a review is asked for until it is shown
let typing = null; // the blank that has been typed in, until it is left
let request = null;
let timer;
let held = false;
let leaving = false;
const map = new EditorMap({ hold, press, pick }); // it fills its element, so it comes after `shown`

function values() {
  const whole = [...form.querySelectorAll("#state, #name, #yaml")].map(({ name, value }) => [name, value]);
  return { ...Object.fromEntries(whole), steps: JSON.stringify(steps) };
}

function showStanding() {
  form.parentElement.ariaBusy = String(Boolean(steps.length || reviewing));
  if (undo) undo.disabled = !(steps.length || earlier.length);
}

function showTrouble(error) {
  if (error && !(error instanceof Trouble)) throw error;
  trouble.hidden = !error;
  trouble.querySelector("span").textContent = error?.message ?? "";
  trouble.querySelector("a").hidden = !error?.signedOut;
}

/** An answer that is on its way knows nothing of what has happened since, so it is dropped. */
function sendAfter(delay) {
  request?.abort();
  clearTimeout(timer);
  if (!held && (steps.length || reviewing)) timer = setTimeout(send, delay);
  showStanding();
}

async function send() {
  const { signal } = (request = new AbortController());
  const answer = await post(url, { ...values(), ...reviewing }, { signal }).catch((error) => ({ error }));
  if (signal.aborted) return;
  showTrouble(answer.error);
  const wasReviewing = reviewing;
  reviewing = null;
  if (answer.error) {
    if (wasReviewing) dialog.close();
    if (answer.error.passing) sendAfter(RETRY);
    return showStanding();
  }
  if (answer.dialog) {
    showDialog(answer.html);
    return sendAfter(0); // the form has yet to take in the steps
  }
  const last = steps.at(-1)?.[0];
  const { activeElement } = document;
  const isStillThere = last && (activeElement === document.body || activeElement.dataset.do === last);
  const wasDrawn = steps.at(-1)?.[1];
  if (meaning(answer.html) !== meaning(shown)) {
    earlier.push(shown);
    earlier.splice(0, earlier.length - MOST_UNDONE);
    forecast?.classList.add("outdated");
  }
  show(answer.html);
  if (wasReviewing) {
    dialog.close();
    focusProblem(form);
  } else if (isStillThere && (!wasDrawn || form.dataset.focus === "name")) {
    focusAfter(form, last);
  }
}

/** All of an answer that a save would depend on. */
function meaning(html) {
  const { state, name, yaml } = parseHtml(html).forms.editor.elements;
  const { document, parts } = JSON.parse(state.value);
  return JSON.stringify(parts ?? [document, name.value, yaml?.ariaInvalid && yaml.value]);
}

function show(html) {
  steps = [];
  typing = draw(form, html, typing);
  delete form.dataset.moved;
  shown = html.replace(/ data-moved="[^"]*"/, ""); // that was about the answer before it
  if (form.dataset.url) history.replaceState(null, "", form.dataset.url);
  map.show(form.dataset);
  showStanding();
}

function showDialog(html) {
  dialog.innerHTML = html;
  htmx.process(dialog);
  htmx.trigger(dialog, "htmx:afterSwap", { target: dialog });
}

function press(name, drawn) {
  typing = null; // a drag leaves the focus in a blank, and may change it
  steps.push([name, drawn ? JSON.stringify(drawn) : ""]);
  sendAfter(0);
}

/** A place was clicked, on the map or in the plan of rooms. */
function pick(name) {
  if (undo) press(JSON.parse(form.dataset.overlay).picks, name);
  else browse({ section: "places", scene: form.dataset.scene, name });
}

/** A viewer has no edit to keep, and goes from page to page. */
function browse(query) {
  location.search = new URLSearchParams(query);
}

function search() {
  const { section = "scenes", scene = "" } = Object.fromEntries(new URL(form.dataset.url, location).searchParams);
  if (!undo) browse({ section, scene, q: form.elements.q.value });
}

/** While an area is drawn or dragged, its line must keep its name. */
function hold(isHeld) {
  held = isHeld;
  sendAfter(0);
}

function review(more = {}) {
  reviewing = { ...more, do: "review" };
  sendAfter(0);
}

async function save(dialogForm, button) {
  // The same key and values go again if the reply is lost, and then get the first answer.
  dialogForm.sent ??= values();
  dialogForm.key ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  button.disabled = true;
  try {
    const sent = { ...dialogForm.sent, ...Object.fromEntries(new FormData(dialogForm)), do: "save" };
    const { go, html } = await post(url, sent, { key: dialogForm.key });
    if (!go) return showDialog(html);
    leaving = true;
    location.assign(go);
  } catch (error) {
    const advice = error.passing ? " Press Save again: it will not be saved twice." : "";
    Object.assign(dialogForm.querySelector("[role=alert]"), { textContent: error.message + advice, hidden: false });
    button.disabled = false;
  }
}

form.addEventListener("input", ({ target }) => {
  if (!undo) return;
  const isChoice = target.matches("select");
  typing = isChoice ? null : target;
  steps = [...steps.filter(([name]) => name !== target.name), [target.name, target.id === "yaml" ? "" : target.value]];
  reviewing = null;
  sendAfter(isChoice ? 0 : PAUSE);
});

// A blank is left as it was typed while it has the focus: only now does "2-4" become two.
form.addEventListener("focusout", ({ target }) => {
  if (target !== typing || !document.hasFocus()) return;
  setTimeout(() => {
    if (target !== typing || target === document.activeElement) return;
    typing = null;
    if (!steps.length) show(shown);
  });
});

form.addEventListener("click", async (event) => {
  const { picks } = event.target.dataset;
  if (picks) return pick(picks);
  const button = event.target.closest("[data-do]");
  if (!button || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { do: name, draws } = button.dataset;
  // By the second click of a double click, the next line has come under the pointer.
  if (event.detail > 1 && /:remove$|^@delete/.test(name)) return;
  const drawn = draws && (await map.draw(draws));
  button.focus({ preventScroll: true }); // Safari would leave the focus in a blank
  if (!draws || drawn) press(name, drawn);
});

undo?.addEventListener("click", () => {
  [typing, reviewing] = [null, null];
  show(steps.length ? shown : earlier.pop());
  forecast?.classList.add("outdated");
  showTrouble(null);
  sendAfter(0);
});

trouble?.querySelector("button").addEventListener("click", () => {
  const { state, name, yaml } = values();
  const { document: spawner, parts } = JSON.parse(state);
  const edit = { name, edit: yaml ?? parts ?? spawner, typed_since: Object.fromEntries(steps) };
  const href = URL.createObjectURL(new Blob([JSON.stringify(edit, null, 2)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "unsaved-edit.json" }).click();
});

const showMenu = ({ target }) => target.open && target.lastElementChild.scrollIntoView({ block: "nearest" });
form.addEventListener("toggle", showMenu, { capture: true });

for (const name of ["focusin", "mouseover"]) {
  form.addEventListener(name, ({ target }) => map.highlight(target.closest(".line")?.id.replace("line-", "")));
}

on("submit", (event) => {
  const { saves, reviews } = event.target.dataset;
  if (event.target !== form && saves === undefined && reviews === undefined) return;
  event.preventDefault();
  if (saves !== undefined) save(event.target, event.submitter);
  else if (document.activeElement.id === "q") search();
  else if (undo) review(event.target === form ? {} : Object.fromEntries(new FormData(event.target)));
});
on("change", ({ target }) => {
  if (target.matches("dialog [data-reviews-again]")) review(Object.fromEntries(new FormData(target.form)));
});
on("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !undo) return;
  event.preventDefault();
  if (!dialog.open) review();
});

on("htmx:configRequest", ({ detail }) => {
  if (!("sendsEdit" in detail.elt.dataset)) return;
  for (const [name, value] of Object.entries(values())) detail.formData.set(name, value);
});
forecast?.addEventListener("htmx:afterSwap", () => {
  forecast.classList.remove("outdated");
  forecast.scrollIntoView({ block: "nearest" });
});

on("htmx:beforeOnLoad", (event) => {
  const go = event.detail.xhr.getResponseHeader("HX-Redirect");
  if (!go || !trouble) return;
  leaving = event.detail.requestConfig.path.includes("/delete") && staysInGame(go); // then the edit is moot
  if (staysInGame(go)) return;
  event.preventDefault();
  showTrouble(signedOut());
});
on("click", ({ target }) => {
  if (target.closest("[data-discards]")) leaving = true;
  if (target.dataset.press) press(target.dataset.press);
});
addEventListener("beforeunload", (event) => {
  const changes = steps.some(([name]) => !/^(q$|@open|@pick)/.test(name));
  if (("unsaved" in form.dataset || changes) && !leaving) event.preventDefault();
});

map.show(form.dataset);
