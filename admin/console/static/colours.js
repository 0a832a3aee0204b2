// A canvas can't read the stylesheet's variables, so they are resolved for it.

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

export function onThemeChange(redraw) {
  systemIsDark.addEventListener("change", redraw);
  document.addEventListener("theme", redraw);
}

export function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  document.dispatchEvent(new Event("theme"));
}
