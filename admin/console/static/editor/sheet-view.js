// Puts the server's answer on the page, and keeps the keyboard where the user had it.

import { parseHtml } from "./connection.js";

const byId = (id) => document.getElementById(id);
const isText = (element) => element?.matches("input, textarea") ?? false;
const callbacks = {
  beforeNodeMorphed: (node) => !node.hasAttribute?.("data-keep"),
  beforeAttributeUpdated: (name) => name !== "open", // a menu stays open
};

/** `typing` is a blank that is still being typed in. Its text is left as it was typed. */
export function draw(form, html, typing) {
  const parts = [...parseHtml(html).body.children];
  const active = form.contains(document.activeElement) ? document.activeElement : null;
  const { name, value, selectionStart, selectionEnd } = active ?? {};
  const moved = JSON.parse(parts[0].dataset.moved ?? "{}");
  const stays = !Object.hasOwn(moved, name);
  const ignoreActiveValue = stays && active === typing;
  for (const part of parts) Idiomorph.morph(byId(part.id), part, { ignoreActiveValue, callbacks });

  const now = stays ? active : byId(`blank-${moved[name]}`);
  if (!stays) now ? now.focus() : document.activeElement.blur();
  if (isText(now) && !ignoreActiveValue) {
    if (active === typing) now.value = value;
    const wasAllSelected = selectionStart === 0 && selectionEnd === value.length;
    now.setSelectionRange(selectionStart, wasAllSelected ? now.value.length : selectionEnd);
  }
  return active === typing ? now : null;
}

/** Goes to what a button has added, or else stays near where the button was. */
export function focusAfter(form, pressed) {
  if (form.dataset.focus === "name") {
    byId("name").focus();
    return byId("name").select();
  }
  const line = byId(`line-${form.dataset.focus}`);
  const [, step] = pressed.match(/:(up|down)$/) ?? [];
  const moved = step && byId(`do-${form.dataset.focus}:${step}`);
  const next = moved || line?.querySelector(".wanted") || line?.querySelector("input, textarea, select");
  if (next) return next.focus();
  for (let name = pressed; name && !form.contains(document.activeElement); ) {
    name = name.replace(/[.:]?[^.:]*$/, "");
    const near = byId(`line-${name}`) ?? byId(`section-${name}`);
    near?.querySelector("select, input, summary, button")?.focus({ preventScroll: true });
  }
}

export function focusProblem(form) {
  const wrong = form.querySelector("[aria-invalid=true]");
  (wrong ?? form.querySelector(".error"))?.scrollIntoView({ block: "center" });
  wrong?.focus();
}
