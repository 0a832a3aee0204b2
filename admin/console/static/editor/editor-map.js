// The map beside an editor: the saved scene, the areas of the edit, and drawing or reshaping one.

import { colour } from "../colours.js";
import { WorldMap } from "../map.js";
import { centreOf, handlesOf, markerFor, spelled } from "./handles.js";

const HINTS = {
  point: "Click the spot.",
  circle: "Click the centre, then the edge.",
  box: "Click two opposite corners.",
  polygon: "Click each corner, then the first again.",
};
const NOTHING = { areas: [], hasMap: true, picture: null };
const MOST_WITH_HANDLES = 8; // with more areas, only those of the line in hand have handles
const LEAST_PIXELS = 24;
const byId = (id) => document.getElementById(id);

export class EditorMap {
  /** The editor can `hold` its answers back, `press` a button with an area, and `pick` a place. */
  constructor(editor) {
    this.editor = editor;
    this.card = byId("map-card");
    this.map = new WorldMap(byId("map"));
    [this.highlights, this.handles] = [0, 1].map(() => L.featureGroup().addTo(this.map.leaflet));
    this.saved = NOTHING;
    this.own = {};
    byId("stop-drawing").addEventListener("click", () => this.map.cancel?.());
    // It is added before any drawing's own listener, and so still sees that one is under way.
    this.map.leaflet.on("click", ({ latlng }) => {
      const [, , name] = (this.overlay && !this.map.cancel && this.map.backdropAt(latlng)) || [];
      if (!name) return;
      this.justUsed = true;
      editor.pick(name);
    });
    document.addEventListener("done", async () => this.overlay && (await this.load()) && this.redraw(true));
  }

  /** Takes the scene's name and, as JSON, the areas by their line and a world edit's overlay. */
  async show({ scene, areas, overlay = "null" }) {
    // Redrawing takes a while in a large scene, and would end a drag that has just begun.
    const drawn = JSON.stringify([scene, areas, overlay, this.editable(Object.keys(JSON.parse(areas)))]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const moved = scene !== this.scene;
    const changed = areas !== this.areas;
    this.areas = areas;
    [this.scene, this.own, this.overlay] = [scene, JSON.parse(areas), JSON.parse(overlay)];
    if (moved) this.saved = null;
    if (moved ? await this.load() : this.saved) this.redraw(moved, changed);
  }

  /** Says whether the scene is still the one that is wanted. */
  async load() {
    const { scene } = this;
    const url = `${this.card.dataset.backdrop}?${new URLSearchParams({ scene })}`;
    const saved = scene ? await fetch(url).then((answer) => answer.json()).catch(() => null) : NOTHING;
    if (scene !== this.scene) return false;
    if (!saved) this.scene = this.drawn = undefined; // the next answer tries again
    this.saved = { ...NOTHING, ...saved };
    // The saved spawners' areas are grey, unlike those that are being edited.
    for (const entry of this.saved.areas) if (entry[0] === "area") entry.splice(0, 3, "scene", entry[1], null, "spawner");
    return true;
  }

  backdrop() {
    if (!this.overlay) return this.saved.areas;
    const { entries, replaced } = this.overlay;
    const gone = new Set(replaced);
    const stands = ([kind, , name, owner]) => owner || (kind === "place" && replaced && !gone.has(name));
    return this.saved.areas.filter(stands).concat(entries);
  }

  redraw(moved, changed) {
    const { map, saved, overlay } = this;
    const wasHidden = this.card.hidden;
    const hasMap = overlay ? overlay.hasMap : saved.hasMap && Boolean(this.scene || !byId("workbench"));
    this.card.hidden = !(hasMap || saved.picture || Object.keys(this.own).length || map.cancel);
    map.setBackdrop(this.backdrop());
    map.setPicture(saved.picture);
    this.drawOwn();
    this.drawHandles();
    // The view stays put while somebody who has zoomed in is drawing or picking.
    if (moved || wasHidden) map.fit();
    else if (changed && !this.justUsed) this.reveal();
    this.justUsed = false;
    this.card.dataset.ready = "";
  }

  /** Brings the areas of the edit into view, unless they can be seen well where they are. */
  reveal() {
    const { leaflet, areas, geo } = this.map;
    const bounds = areas.getBounds();
    if (!bounds.isValid()) return;
    const pixels = leaflet.project(bounds.getNorthEast()).distanceTo(leaflet.project(bounds.getSouthWest()));
    const isInView = leaflet.getBounds().contains(bounds);
    if (isInView && (!pixels || pixels > LEAST_PIXELS)) return;
    const maxZoom = pixels ? (geo ? 19 : 4) : leaflet.getZoom();
    leaflet.fitBounds(bounds.pad(pixels > LEAST_PIXELS ? 0.1 : 0.5), { maxZoom, animate: false });
  }

  drawOwn() {
    const { map } = this;
    map.areas.clearLayers();
    for (const [line, area] of Object.entries(this.own)) {
      map.show(area, /\.(no_spawn|except)\.\d+$/.test(line) ? "excluded" : "area");
    }
    const route = (this.overlay?.route ?? []).map((area) => centreOf(map, area));
    const style = { color: colour("accent"), tone: "accent", weight: 2.5, interactive: false };
    if (route.length) map.areas.addLayer(L.polyline(route, style)).addLayer(L.circleMarker(route[0], { ...style, radius: 4 }));
    this.highlights.clearLayers();
    for (const line of this.inHand()) {
      for (const shape of map.shapes(this.own[line], "area")) {
        this.highlights.addLayer(shape.setStyle({ weight: 2.5, opacity: 1, fillOpacity: 0.2 }));
      }
    }
  }

  /** The areas of the line in hand or, if it has none, of the nearest rule around it. */
  inHand(line = this.line) {
    const within = (name) => Object.keys(this.own).filter((key) => `${key}.`.startsWith(`${name}.`));
    return [line, line?.match(/^rules\.\d+/)?.[0]].map(within).find((lines) => lines.length) ?? [];
  }

  highlight(line) {
    if (line === this.line || this.dragging) return;
    this.line = line;
    if (this.inHand().length) this.lastInHand = line;
    this.drawOwn();
    if (line && Object.keys(this.own).length > MOST_WITH_HANDLES) this.drawHandles();
  }

  editable(lines) {
    return lines.filter((line) => byId(`do-${line}:draw`));
  }

  drawHandles() {
    this.handles.clearLayers();
    const all = this.editable(Object.keys(this.own));
    for (const line of all.length > MOST_WITH_HANDLES ? this.editable(this.inHand(this.lastInHand)) : all) {
      for (const handle of handlesOf(this.map, this.own[line])) this.handles.addLayer(this.marker(line, handle));
    }
  }

  marker(line, handle) {
    const [marker, before] = [markerFor(handle), this.own[line]];
    const preview = (change) => {
      this.own[line] = { ...before, ...change };
      this.drawOwn();
    };
    const commit = (change) => {
      preview(change);
      [this.dragging, this.justUsed, this.drawn] = [false, true, null];
      this.editor.press(`${line}:draw`, spelled(change));
      this.editor.hold(false);
      this.drawHandles();
    };
    marker.on("dragstart", () => {
      this.dragging = true;
      this.editor.hold(true);
      this.handles.eachLayer((other) => other === marker || other.setOpacity(0));
    });
    marker.on("drag", () => preview(handle.drag(marker.getLatLng())));
    marker.on("dragend", () => commit(handle.drag(marker.getLatLng())));
    return marker.on("dblclick", () => handle.remove && commit(handle.remove()));
  }

  async draw(shape) {
    this.card.hidden = false;
    const drawing = this.map.draw(shape);
    await null; // lets a drawing that this one cancels end first
    byId("map-hint").textContent = HINTS[shape];
    byId("stop-drawing").hidden = false;
    this.card.scrollIntoView({ block: "nearest" });
    document.activeElement.blur(); // Enter ends a polygon, and must not press the button again
    this.editor.hold(true);
    const area = await drawing;
    this.editor.hold(false);
    byId("map-hint").textContent = "";
    byId("stop-drawing").hidden = true;
    this.justUsed = Boolean(area);
    if (area) this.map.show(area); // until the answer comes
    this.drawn = null;
    return area;
  }
}
