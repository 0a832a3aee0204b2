// The map beside the editor: the scene, the areas of the edit, and drawing a new one.

import { WorldMap } from "../map.js";

const HINTS = {
  point: "Click the spot.",
  circle: "Click the centre, then the edge.",
  box: "Click two opposite corners.",
  polygon: "Click each corner, then the first again.",
};
const FAINT = { opacity: 0.35, dashArray: null, fill: false };
const byId = (id) => document.getElementById(id);

export class EditorMap {
  /** The editor can `hold` its answers back, and `press` one of its buttons with an area. */
  constructor(editor) {
    this.editor = editor;
    this.card = byId("map-card");
    this.map = new WorldMap(byId("map"));
    // Apart from the map's own areas, so that they do not widen the view.
    this.neighbours = L.featureGroup().addTo(this.map.leaflet);
    this.highlights = L.featureGroup().addTo(this.map.leaflet);
    this.backdrop = { areas: [], hasMap: true };
    this.own = {};
    byId("stop-drawing").addEventListener("click", () => this.map.cancel?.());
  }

  /** Takes the scene's name, and the edit's areas by the name of their line, as JSON. */
  async show({ scene, areas }) {
    const moved = scene !== this.scene;
    if (!moved && areas === this.areas) return;
    [this.scene, this.areas, this.own] = [scene, areas, JSON.parse(areas)];
    if (moved) {
      const answer = await fetch(`${this.card.dataset.backdrop}?${new URLSearchParams({ scene })}`);
      const backdrop = await answer.json().catch(() => ({}));
      if (scene !== this.scene) return;
      this.backdrop = { areas: [], hasMap: true, ...backdrop };
    }
    this.redraw(moved);
  }

  redraw(moved) {
    const { map, neighbours, backdrop } = this;
    const own = Object.values(this.own);
    this.card.hidden = !backdrop.hasMap && !own.length;
    for (const group of [map.areas, neighbours]) group.clearLayers();
    for (const [kind, area] of backdrop.areas) {
      if (kind !== "area") map.show(area, kind);
      else map.shapes(area, "scene").forEach((shape) => neighbours.addLayer(shape.setStyle(FAINT)));
    }
    for (const area of own) map.show(area, "area");
    this.highlight(this.line);
    const bounds = map.areas.getBounds();
    if (bounds.isValid()) {
      // The view stays put while somebody zoomed in is drawing.
      if (moved || !(this.justDrawn || map.leaflet.getBounds().contains(bounds))) map.fit();
    } else if (moved && neighbours.getBounds().isValid()) {
      map.leaflet.fitBounds(neighbours.getBounds(), { maxZoom: map.geo ? 19 : 4, animate: false });
    }
    this.justDrawn = false;
    this.card.dataset.ready = "";
  }

  /** Marks the areas of this line or, if it has none, of the nearest rule around it. */
  highlight(line) {
    this.line = line;
    this.highlights.clearLayers();
    const within = (name) => Object.keys(this.own).filter((key) => `${key}.`.startsWith(`${name}.`));
    const name = [line, line?.match(/^rules\.\d+/)?.[0]].find((each) => within(each).length);
    for (const key of name ? within(name) : []) {
      for (const shape of this.map.shapes(this.own[key], "area")) {
        this.highlights.addLayer(shape.setStyle({ weight: 2.5, opacity: 1, fillOpacity: 0.2 }));
      }
    }
  }

  async draw(shape) {
    this.card.hidden = false;
    const drawing = this.map.draw(shape);
    await null; // lets a drawing that this one cancels clear its hint first
    byId("map-hint").textContent = HINTS[shape];
    byId("stop-drawing").hidden = false;
    this.card.scrollIntoView({ block: "nearest" });
    document.activeElement.blur(); // Enter ends a polygon, and must not press the button again
    this.editor.hold(true);
    const area = await drawing;
    this.editor.hold(false);
    byId("map-hint").textContent = "";
    byId("stop-drawing").hidden = true;
    this.justDrawn = Boolean(area);
    return area;
  }
}
