// One canvas that covers a WorldMap's view. Many thousands of things are too many for a layer each.

import { onThemeChange } from "./colours.js";

export class CanvasLayer {
  /** A subclass has `readColours()` and `paint(context, view)`. */
  constructor(map, name) {
    this.map = map;
    this.canvas = L.DomUtil.create("canvas", name, map.leaflet.createPane(name));
    map.leaflet.on("move zoom resize", () => this.redraw());
    onThemeChange(() => {
      this.readColours();
      this.redraw();
    });
    this.readColours();
  }

  /** What is at x, y at zoom 0 is at the pixel x * scale - left, y * scale - top. */
  view() {
    const { leaflet } = this.map;
    const { x: left, y: top } = leaflet.getPixelBounds().min;
    const { x: width, y: height } = leaflet.getSize();
    return { scale: 2 ** leaflet.getZoom(), left, top, width, height };
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const { canvas } = this;
      const view = this.view();
      L.DomUtil.setPosition(canvas, this.map.leaflet.containerPointToLayerPoint([0, 0]));
      Object.assign(canvas, { width: view.width * devicePixelRatio, height: view.height * devicePixelRatio });
      Object.assign(canvas.style, { width: `${view.width}px`, height: `${view.height}px` });
      const context = canvas.getContext("2d");
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = `600 11px ${getComputedStyle(canvas).fontFamily}`;
      Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
      this.paint(context, view);
    });
  }
}
