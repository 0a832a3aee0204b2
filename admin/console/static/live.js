// Refreshes the page's live region after a command, and when its filters change.

const PAUSE = 150;
const live = () => document.getElementById("live");
let underWay = false;
let wantedAgain = false;
let timer;

// htmx can queue a request, but forgets it when the reply to the one before redraws the region.
function refresh() {
  wantedAgain = underWay;
  if (!underWay && live()) htmx.trigger(live(), "fetch");
}

function narrow(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(history.state, "", `${location.pathname}${query.size ? "?" : ""}${query}`);
  refresh();
}

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.elt !== live()) return;
  underWay = true;
  detail.xhr.addEventListener("loadend", () => {
    underWay = false;
    if (wantedAgain) refresh();
  });
});
for (const name of ["done", "refresh"]) document.addEventListener(name, refresh);
addEventListener("load", () => live()?.hasAttribute("data-at-once") && refresh());

for (const name of ["input", "submit"]) {
  document.getElementById("filters")?.addEventListener(name, (event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(narrow, name === "input" ? PAUSE : 0, event.currentTarget);
  });
}
