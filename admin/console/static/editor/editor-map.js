// The map beside the editor: the scene, the areas of the edit, and drawing a new one.

import { WorldMap } from "../map.js";

const HINTS = {
  point: "Click the spot.",
  circle: "Click the centre, then the edge.",
  box: "Click two opposite corners.",
  polygon: "Click each corner, then the first again.",
};

export class EditorMap {
  constructor() {
    this.map = new WorldMap(document.getElementById("map"));
    this.hint = document.getElementById("map-hint");
    this.stop = document.getElementById("stop-drawing");
    this.stop.addEventListener("click", () => this.map.cancel?.());
    this.erasers = [];
  }

  /** Takes pairs of a kind and an area, as JSON. */
  show(areas) {
    if (areas === this.shown) return;
    const [first, pairs] = [this.shown === undefined, JSON.parse(areas)];
    const scene = JSON.stringify(pairs.filter(([kind]) => kind !== "area"));
    for (const erase of this.erasers) erase();
    this.erasers = pairs.map(([kind, area]) => this.map.show(area, kind));
    const bounds = this.map.areas.getBounds();
    const inView = bounds.isValid() && this.map.leaflet.getBounds().contains(bounds);
    // The view stays put while somebody zoomed in is drawing.
    if (first || scene !== this.scene || !(inView || this.justDrawn)) this.map.fit();
    [this.shown, this.scene, this.justDrawn] = [areas, scene, false];
  }

  async draw(shape) {
    const drawing = this.map.draw(shape);
    await null; // lets a drawing that this one cancels clear its hint first
    this.hint.textContent = HINTS[shape];
    this.stop.hidden = false;
    document.getElementById("map-card").scrollIntoView({ block: "nearest" });
    const area = await drawing;
    this.hint.textContent = "";
    this.stop.hidden = true;
    this.justDrawn = Boolean(area);
    return area;
  }
}
