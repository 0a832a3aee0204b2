// The map of a scene: takes a snapshot, follows the feed, and lists what happens beside it.

import { tick } from "./clock.js";
import { WorldMap } from "./map.js";
import { ObjectLayer } from "./object-layer.js";

const POLL_MS = 1000;
const MOST_ACTIVITY = 8;
const MOST_TYPES = 50;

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
    Object.assign(row, { id: `type-${type}`, value: type, ariaPressed: type === onlyType });
    row.firstElementChild.textContent = nameOf(type);
    row.lastElementChild.textContent = length.toLocaleString();
    return row;
  });
  const list = document.createElement("div");
  list.append(...rows);
  Idiomorph.morph(byId("types"), list.innerHTML, { morphStyle: "innerHTML" });
  layer.redraw();
}

function note(object, what, time) {
  if (object.parent) return;
  const row = copyOf("activity-row");
  row.value = object.id;
  row.querySelector("b").textContent = nameOf(object.type);
  row.querySelector("i").textContent = what;
  row.querySelector("time").dataset.at = Date.parse(time);
  byId("activity").prepend(row);
  byId("activity").children[MOST_ACTIVITY]?.remove();
}

function apply(event) {
  const known = objects.get(event.id);
  const arrived = event.kind !== "given" && event.object?.scene === scene && event.object;
  if (arrived) {
    objects.set(arrived.id, arrived);
    layer.ripple(arrived, true);
    note(arrived, event.kind, event.time);
  } else if (known && (event.kind === "removed" || event.scene !== scene)) {
    objects.delete(known.id);
    layer.ripple(known, false);
    note(known, event.reason === "reported" ? "removed" : (event.reason ?? "left"), event.time);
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
    byId("offline").hidden = true;
  } catch {
    byId("offline").hidden = false;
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

const tooltip = L.tooltip({ direction: "top", offset: [0, -6] });
map.leaflet.on("mousemove", ({ containerPoint }) => {
  const object = layer.nearest(containerPoint);
  byId("map").classList.toggle("pointing", Boolean(object));
  if (!object) return tooltip.close();
  const label = document.createElement("span");
  label.textContent = `${nameOf(object.type)} · ${object.spawner ?? object.created_by}`;
  tooltip.setLatLng(map.toLatLng(object.at)).setContent(label).openOn(map.leaflet);
});
map.leaflet.on("click", ({ containerPoint, latlng }) => {
  const object = layer.nearest(containerPoint);
  if (object) openDialog(withQuery(objectUrl, { id: object.id }));
  else offerActions(latlng);
});
byId("types").addEventListener("click", ({ target }) => {
  const type = target.closest("button")?.value ?? null;
  onlyType = type === onlyType ? null : type;
  showCounts();
});
byId("activity").addEventListener("click", ({ target }) => {
  const row = target.closest("button");
  if (row) openDialog(withQuery(objectUrl, { id: row.value }));
});

follow();
