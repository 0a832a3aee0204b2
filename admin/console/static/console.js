// What every page does: live regions, dialogs, toasts, menus, selections and shortcuts.

import { tick } from "./clock.js";
import { switchTheme } from "./colours.js";
import "./live.js";
import "./local-time.js";
import "./requests.js";
import "./selection.js";

const UNREACHABLE = "The console can't be reached.";
const UNANSWERED = "Try again: if it went through, it will not be done twice.";

const dialog = document.getElementById("dialog");
const offline = document.getElementById("offline");
const on = (name, listener) => document.addEventListener(name, listener);
const all = (selector) => [...document.querySelectorAll(selector)];
const isPoll = (event) => event.detail.elt.hasAttribute("data-polls");
const noReply = ({ detail }) => (detail.requestConfig.verb === "post" ? `${UNREACHABLE} ${UNANSWERED}` : UNREACHABLE);

function toast(text, tone = "good") {
  const notice = document.createElement("p");
  notice.className = `notice ${tone}`;
  notice.textContent = text;
  document.getElementById("toasts").append(notice);
  setTimeout(() => notice.remove(), tone === "good" ? 4000 : 9000);
}

function showStale(cause) {
  offline.hidden = !cause;
  offline.querySelector("span").textContent = cause;
}

function fail(event, text) {
  if (isPoll(event)) return showStale(text);
  const message = dialog.open && dialog.querySelector("[role=alert]");
  if (message) Object.assign(message, { textContent: text, hidden: false });
  else toast(text, "bad");
}

// A refresh leaves alone what the user is typing, has ticked or has unfolded, and what a script draws.
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) =>
  name === "value"
    ? !element.matches("input:focus, textarea:focus")
    : !(["checked", "open"].includes(name) && element.closest("#live"));
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) => !node.hasAttribute?.("data-keep");

on("htmx:beforeRequest", (event) => {
  if (isPoll(event) && document.hidden) event.preventDefault();
});
on("htmx:beforeSwap", (event) => {
  // Forms come back with their messages. Other failures come as a toast.
  if (event.detail.xhr.getResponseHeader("HX-Reswap") === "none") event.detail.shouldSwap = false;
});
on("htmx:afterRequest", (event) => {
  const { xhr } = event.detail;
  if (xhr.getResponseHeader("HX-Reswap") === "none") fail(event, xhr.responseText);
  else if (xhr.status >= 500) fail(event, noReply(event)); // a proxy has answered
  else if (xhr.status >= 400 && ![409, 422].includes(xhr.status)) fail(event, `The request was refused with status ${xhr.status}.`);
  else if (xhr.status === 200 && isPoll(event)) showStale(null);
});
on("htmx:sendError", (event) => fail(event, noReply(event)));
on("htmx:afterSwap", (event) => {
  tick();
  if (event.detail.target !== dialog) return;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[aria-invalid=true]")?.focus();
});
// A late reply to a button of the page must not close a dialog that was opened since.
let replyIsForPage = false;
on("htmx:beforeOnLoad", ({ detail }) => {
  replyIsForPage = !dialog.contains(detail.elt);
  queueMicrotask(() => (replyIsForPage = false));
});
on("done", (event) => {
  if (!replyIsForPage) dialog.close();
  toast(event.detail.value, event.detail.tone);
});
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren()); // it may hold a secret

on("change", ({ target }) => target.matches("[data-submits]") && target.form.requestSubmit());
on("click", ({ target }) => {
  for (const menu of all(".menu[open]")) {
    if (!menu.querySelector("summary").contains(target)) menu.open = false;
  }
  if (target.closest("[data-close]")) dialog.close();
  if (target.closest("[data-switch-theme]")) switchTheme();
  const source = target.closest("[data-copy]")?.dataset.copy;
  if (source) {
    const text = document.getElementById(source);
    getSelection().selectAllChildren(text);
    // The clipboard exists only over HTTPS and on localhost.
    navigator.clipboard?.writeText(text.textContent).then(() => toast("Copied."));
  }
});

function moveFocus(step) {
  const links = all("main a.name");
  const here = links.findIndex((link) => link.closest("tr, li")?.contains(document.activeElement));
  links[Math.max(0, here + step)]?.focus();
}

const SHORTCUTS = {
  "/": () => document.querySelector("input[type=search]")?.select(),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  x: () => document.activeElement.closest("tr")?.querySelector("[data-select]")?.click(),
};

on("keydown", (event) => {
  if (event.key === "Escape") for (const menu of all(".menu[open]")) menu.open = false;
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || modified || dialog.open || !Object.hasOwn(SHORTCUTS, event.key)) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
});

// After Back, a picker would still name the page that it led to.
addEventListener("pageshow", () => all("[data-submits]").forEach((picker) => picker.form.reset()));

// On a phone, not all tabs fit.
for (const tab of all(".tabs > [aria-current]")) {
  const bar = tab.parentElement;
  bar.scrollLeft = tab.offsetLeft - bar.offsetLeft - (bar.clientWidth - tab.clientWidth) / 2;
}
