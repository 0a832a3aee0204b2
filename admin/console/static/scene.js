// The map of a scene: takes a snapshot, follows the feed, and lists what happens beside it.

import { tick } from "./clock.js";
import { WorldMap } from "./map.js";
import { ObjectLayer } from "./object-layer.js";

const POLL_MS = 1000;
const MOST_ACTIVITY = 8;
const MOST_TYPES = 300;

const byId = (id) => document.getElementById(id);
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const { scene, snapshotUrl, eventsUrl, objectUrl } = byId("map").dataset;
const withQuery = (url, query) => `${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;
const openDialog = (url) => htmx.ajax("GET", url, { target: "#dialog" });

const map = new WorldMap(byId("map"));
let objects = new Map();
let names = new Map();
let onlyType = null;
let cursor = null;
let fitted = false;

const nameOf = (type) => names.get(type) ?? type;
const placed = () => [...objects.values()].filter((object) => object.at && !object.parent);
const layer = new ObjectLayer(map, () => placed().filter(({ type }) => type === (onlyType ?? type)));

function showCounts() {
  const all = [...objects.values()].filter((object) => !object.parent);
  const creators = Map.groupBy(all, (object) => object.created_by);
  for (const count of document.querySelectorAll("[data-created-by]")) {
    count.textContent = (creators.get(count.dataset.createdBy)?.length ?? 0).toLocaleString();
  }
  const types = [...Map.groupBy(all, (object) => object.type)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TYPES)
    .sort(([a], [b]) => nameOf(a).localeCompare(nameOf(b)));
  const rows = types.map(([type, { length }]) => {
    const row = copyOf("type-row");
    Object.assign(row, { id: `type-${type}`, value: type, title: type, ariaPressed: type === onlyType });
    row.firstElementChild.textContent = nameOf(type);
    row.lastElementChild.textContent = length.toLocaleString();
    return row;
  });
  const list = document.createElement("div");
  list.append(...rows);
  Idiomorph.morph(byId("types"), list.innerHTML, { morphStyle: "innerHTML" });
  layer.redraw();
}

function noteOf(object, what, time) {
  if (!object.parent) note(nameOf(object.type), what, time, object.id);
}

function note(subject, what, time, id = "") {
  const row = copyOf("activity-row");
  Object.assign(row, { value: id, title: `${subject} ${what}` });
  row.querySelector("b").textContent = subject;
  row.querySelector("i").textContent = what;
  row.querySelector("time").dataset.at = Date.parse(time);
  byId("activity").prepend(row);
  byId("activity").children[MOST_ACTIVITY]?.remove();
}

function apply(event) {
  const known = objects.get(event.id);
  const arrived = event.kind !== "given" && event.object?.scene === scene && event.object;
  if (event.kind === "announced") {
    const due = new Date(event.due_at).toLocaleTimeString();
    note(event.spawner, `announced for ${due}`, event.time);
  } else if (arrived) {
    objects.set(arrived.id, arrived);
    layer.ripple(arrived, true);
    noteOf(arrived, event.kind, event.time);
  } else if (known && (event.kind === "removed" || event.scene !== scene)) {
    objects.delete(known.id);
    layer.ripple(known, false);
    noteOf(known, event.reason === "reported" ? "removed" : (event.reason ?? "left"), event.time);
  } else if (known && event.kind === "moved") {
    Object.assign(known, { at: event.at, parent: event.parent });
  }
}

function begin(snapshot) {
  objects = new Map(snapshot.objects.map((object) => [object.id, object]));
  names = new Map(Object.entries(snapshot.names));
  map.areas.clearLayers();
  for (const [kind, area] of snapshot.areas) map.show(area, kind);
  if (!fitted) map.fit(placed().map(({ at }) => at));
  fitted = true;
}

/** Takes one step, and says whether there is more to read at once. */
async function catchUp() {
  const response = await fetch(cursor ? withQuery(eventsUrl, { cursor }) : snapshotUrl);
  if (response.status === 410) cursor = null;
  if (!response.ok) throw new Error(response.statusText);
  const answer = await response.json();
  if (cursor) answer.events.forEach(apply);
  else begin(answer);
  if (!cursor || answer.events.length) showCounts();
  cursor = answer.cursor;
  tick();
  return answer.more;
}

async function follow() {
  let more = false;
  try {
    if (!document.hidden) more = await catchUp();
  } catch {
    // It tries again. The page's live region fails too, and says why.
  }
  setTimeout(follow, more ? 0 : POLL_MS);
}

function offerActions(latlng) {
  const at = map.toPoint(latlng);
  const menu = copyOf("spot-menu");
  const position = Object.values(at).join(", ");
  menu.querySelector("code").textContent = position;
  menu.querySelector("button")?.addEventListener("click", ({ target }) => {
    map.leaflet.closePopup();
    openDialog(withQuery(target.value, { position }));
  });
  const link = menu.querySelector("a");
  if (link) link.href = withQuery(link.href, { at: JSON.stringify(at) });
  L.popup({ closeButton: false }).setLatLng(latlng).setContent(menu).openOn(map.leaflet);
}

function choose(latlng) {
  const object = layer.nearest(map.leaflet.latLngToContainerPoint(latlng));
  if (object) openDialog(withQuery(objectUrl, { id: object.id }));
  else offerActions(latlng);
}

const tooltip = L.tooltip({ direction: "top", offset: [0, -6] });
map.leaflet.on("mousemove", ({ containerPoint }) => {
  const object = layer.nearest(containerPoint);
  byId("map").classList.toggle("pointing", Boolean(object));
  if (!object) return tooltip.close();
  const label = document.createElement("span");
  label.textContent = `${nameOf(object.type)} · ${object.spawner ?? object.created_by}`;
  tooltip.setLatLng(map.toLatLng(object.at)).setContent(label).openOn(map.leaflet);
});
map.leaflet.on("click", ({ latlng }) => choose(latlng));
byId("map").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target !== event.currentTarget) return;
  event.preventDefault();
  choose(map.leaflet.getCenter());
});
byId("types").addEventListener("click", ({ target }) => {
  const type = target.closest("button")?.value ?? null;
  onlyType = type === onlyType ? null : type;
  showCounts();
});
byId("activity").addEventListener("click", ({ target }) => {
  const row = target.closest("button");
  if (row?.value) openDialog(withQuery(objectUrl, { id: row.value }));
});

follow();
