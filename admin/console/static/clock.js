// Keeps <time data-at> elements ticking by the server's clock, whatever the browser's says.

const UNITS = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const arrived = performance.timeOrigin + performance.getEntriesByType("navigation")[0].responseStart;
const ahead = Number(document.body.dataset.now) - arrived;

function spell(seconds) {
  const largest = UNITS.findIndex(([, size]) => seconds >= size);
  const [unit, size] = UNITS[largest];
  const first = Math.floor(seconds / size) + unit;
  if (size === 1) return first;
  const [nextUnit, nextSize] = UNITS[largest + 1];
  return `${first} ${Math.floor((seconds % size) / nextSize)}${nextUnit}`;
}

function describe(at, style) {
  if (style === "date") return DATE.format(at);
  const seconds = Math.round((at - Date.now() - ahead) / 1000);
  if (style === "countdown") return seconds > 0 ? `in ${spell(seconds)}` : "now";
  // A "recent" time is renewed by each refresh, and would only flicker between them.
  return seconds < (style === "recent" ? -5 : 0) ? `${spell(-seconds)} ago` : "just now";
}

export function tick() {
  for (const element of document.querySelectorAll("time[data-at]")) {
    const at = new Date(Number(element.dataset.at));
    if (Number.isNaN(at.getTime())) continue;
    const text = describe(at, element.dataset.style);
    if (element.textContent !== text) element.textContent = text;
    element.title ||= DATE.format(at);
  }
}

tick();
setInterval(tick, 1000);
