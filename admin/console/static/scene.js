// The map of a scene: takes a snapshot, follows the feed, and lists what happens beside it.

import { tick } from "./clock.js";
import { WorldMap } from "./map.js";
import { Marks } from "./marks.js";
import { ObjectLayer } from "./object-layer.js";
import { followPresence } from "./presence.js";

const POLL_MS = 1000;
const MOST_ACTIVITY = 20;
const MOST_TYPES = 300;
const MOST_LISTED = 8; // a click on more that lie apart zooms in

const byId = (id) => document.getElementById(id);
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const { scene, snapshotUrl, eventsUrl, areasUrl, presenceUrl, objectUrl, spawnersUrl } = byId("map").dataset;
const withQuery = (url, query) => `${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;
const openDialog = (url) => htmx.ajax("GET", url, { target: "#dialog" });

const map = new WorldMap(byId("map"));
const marks = new Marks();
const layer = new ObjectLayer(map, marks);
const presence = followPresence(map, presenceUrl);
const drawn = { world: { areas: [] }, spawners: { areas: [] } }; // each with the `stamp` that it is of
let objects = new Map();
let names = new Map();
let onlyType = null;
let cursor = null;
let picture = null;
let fitted = false;

const nameOf = (type) => names.get(type) ?? type;
const outermost = () => [...objects.values()].filter((object) => !object.parent);
const showObject = (id) => openDialog(withQuery(objectUrl, { id }));

function pickOf(type, value, remark) {
  const row = Object.assign(copyOf("pick-row"), { value, title: type });
  marks.show(row.querySelector("svg"), type);
  row.querySelector("span").textContent = nameOf(type);
  row.querySelector("b").textContent = remark;
  return row;
}

function showObjects() {
  const all = outermost();
  const creators = Map.groupBy(all, (object) => object.created_by);
  for (const count of document.querySelectorAll("[data-created-by]")) {
    count.textContent = (creators.get(count.dataset.createdBy)?.length ?? 0).toLocaleString();
  }
  const unplaced = all.filter((object) => !object.at).length;
  byId("unplaced").hidden = !unplaced;
  byId("unplaced").querySelector("b").textContent = unplaced.toLocaleString();

  const byType = Map.groupBy(all, (object) => object.type);
  if (!byType.has(onlyType)) onlyType = null;
  const weight = (type) => (type === onlyType ? Infinity : byType.get(type).length);
  const list = document.createElement("div");
  const types = [...byType.keys()].sort((a, b) => weight(b) - weight(a)).slice(0, MOST_TYPES);
  for (const type of types.sort((a, b) => nameOf(a).localeCompare(nameOf(b)))) {
    const row = pickOf(type, type, byType.get(type).length.toLocaleString());
    list.append(Object.assign(row, { id: `type-${type}`, ariaPressed: type === onlyType }));
  }
  byId("types").dataset.empty = "Nothing is here now.";
  Idiomorph.morph(byId("types"), list.innerHTML, { morphStyle: "innerHTML" });
  layer.show((byType.get(onlyType) ?? all).filter((object) => object.at));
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
}

async function ask(url) {
  const response = await fetch(url);
  if (response.status === 410) cursor = null;
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

/** Fetches the areas that a save or a change of version may have changed. */
async function showAreas(stamps) {
  const outdated = Object.keys(drawn).filter((part) => drawn[part].stamp !== stamps[part]);
  if (!outdated.length) return;
  for (const part of outdated) drawn[part] = { ...(await ask(withQuery(areasUrl, { of: part }))), stamp: stamps[part] };
  map.setBackdrop(drawn.spawners.areas.concat(drawn.world.areas));
  if (!fitted) map.fit(outermost().flatMap(({ at }) => (at ? [at] : [])));
  fitted = true;
}

/** Takes one step, and says whether there is more to read at once. */
async function catchUp() {
  const answer = await ask(cursor ? withQuery(eventsUrl, { cursor }) : snapshotUrl);
  const isSnapshot = !cursor;
  // Asking in this order gives a type the same mark at each visit.
  for (const type of answer.types ?? []) marks.of(type);
  if (isSnapshot) begin(answer);
  else answer.events.forEach(apply);
  cursor = answer.cursor;
  if (picture !== JSON.stringify(answer.picture)) map.setPicture(answer.picture);
  picture = JSON.stringify(answer.picture);
  try {
    await showAreas(answer.stamps);
  } finally {
    if (isSnapshot || answer.events.length) showObjects();
    tick();
  }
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
  const present = presence.areas.entryAt(map.leaflet.latLngToContainerPoint(latlng));
  const [kind, , name = "", copies = []] = present ?? map.backdropAt(latlng) ?? [];
  menu.querySelector("b").textContent = kind === "blocked" ? `${name} (blocked)` : name;
  for (const [spawner, copy] of copies) {
    const href = withQuery(`${spawnersUrl}/${encodeURIComponent(spawner)}`, { copy });
    menu.querySelector("code").before(Object.assign(document.createElement("a"), { href, textContent: `${spawner} is awake here` }));
  }
  menu.querySelector("button")?.addEventListener("click", ({ target }) => {
    map.leaflet.closePopup();
    openDialog(withQuery(target.value, { position }));
  });
  const link = menu.querySelector("a.button");
  if (link) link.href = withQuery(link.href, { at: JSON.stringify(at) });
  L.popup({ closeButton: false }).setLatLng(latlng).setContent(menu).openOn(map.leaflet);
}

function offerObjects(found) {
  const list = Object.assign(document.createElement("div"), { className: "picks" });
  for (const { id, type, spawner, created_by } of found) list.append(pickOf(type, id, spawner ?? created_by));
  list.addEventListener("click", ({ target }) => target.closest("button") && showObject(target.closest("button").value));
  L.popup({ closeButton: false, minWidth: 220 }).setLatLng(map.toLatLng(found[0].at)).setContent(list).openOn(map.leaflet);
  list.firstElementChild.focus({ preventScroll: true });
}

function choose(latlng) {
  const { leaflet } = map;
  const found = layer.under(leaflet.latLngToContainerPoint(latlng));
  if (!found.length) return offerActions(latlng);
  if (found.length === 1) return showObject(found[0].id);
  const bounds = L.latLngBounds(found.map(({ at }) => map.toLatLng(at)));
  const isStack = bounds.getNorthEast().equals(bounds.getSouthWest()) || leaflet.getZoom() === leaflet.getMaxZoom();
  if (isStack || found.length <= MOST_LISTED) offerObjects(found);
  else leaflet.setView(bounds.getCenter(), Math.max(leaflet.getZoom() + 1, leaflet.getBoundsZoom(bounds.pad(0.3))));
}

function describe(found) {
  const [{ type, spawner, created_by }] = found;
  if (found.length === 1) return `${nameOf(type)} · ${spawner ?? created_by}`;
  const types = [...Map.groupBy(found, (object) => object.type)].sort(([, a], [, b]) => b.length - a.length);
  const told = types.slice(0, 3).map(([type, { length }]) => `${length.toLocaleString()} × ${nameOf(type)}`);
  return told.join(", ") + (types.length > 3 ? " and others" : "");
}

const tooltip = L.tooltip({ direction: "top", offset: [0, -10] });
map.leaflet.on("mousemove", ({ containerPoint, latlng }) => {
  const found = layer.under(containerPoint);
  byId("map").classList.toggle("pointing", found.length > 0);
  const players = presence.players.under(containerPoint);
  if (!found.length && !players.length) return tooltip.close();
  const named = players.slice(0, 3).join(", ") + (players.length > 3 ? ` and ${players.length - 3} more` : "");
  const textContent = [named, found.length && describe(found)].filter(Boolean).join("; ");
  const label = Object.assign(document.createElement("span"), { textContent });
  tooltip.setLatLng(latlng).setContent(label).openOn(map.leaflet);
});
map.leaflet.on("mouseout zoom popupopen", () => tooltip.close());
map.leaflet.on("click", ({ latlng }) => choose(latlng));
byId("map").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target !== event.currentTarget) return;
  event.preventDefault();
  choose(map.leaflet.getCenter());
});
byId("types").addEventListener("click", ({ target }) => {
  const type = target.closest("button")?.value ?? null;
  onlyType = type === onlyType ? null : type;
  showObjects();
});
byId("activity").addEventListener("click", ({ target }) => {
  const row = target.closest("button");
  if (row?.value) showObject(row.value);
});

follow();
