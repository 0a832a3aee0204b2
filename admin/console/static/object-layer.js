// Live objects on one canvas over a WorldMap. Tens of thousands are too many for a layer each.

import { colour, onThemeChange } from "./colours.js";

// Each creator has a shape as well as a colour. The legend in pages.css matches them.
const MARKS = {
  spawner: { tone: "accent", corners: 0 },
  initial: { tone: "good", corners: 4, turn: Math.PI / 4 },
  manual: { tone: "warn", corners: 4, turn: 0 },
  game: { tone: "bad", corners: 3, turn: -Math.PI / 2 },
};
const RIPPLE_MS = 900;
const MOST_RIPPLES = 200;
const REACH = 12; // pixels within which a click or the pointer finds an object

function trace(context, { x, y }, radius, { corners, turn }) {
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, 2 * Math.PI);
  for (let corner = 0; corner < corners; corner++) {
    const angle = turn + (2 * Math.PI * corner) / corners;
    context.lineTo(x + 1.3 * radius * Math.cos(angle), y + 1.3 * radius * Math.sin(angle));
  }
  context.closePath();
}

export class ObjectLayer {
  /** `objects` is called for what to draw: objects that have `at` and `created_by`. */
  constructor(map, objects) {
    this.map = map;
    this.objects = objects;
    this.drawn = [];
    this.ripples = [];
    this.canvas = L.DomUtil.create("canvas", "objects", map.leaflet.createPane("objects"));
    map.leaflet.on("move zoom resize", () => this.redraw());
    const readColours = () => {
      const tones = [...Object.values(MARKS).map(({ tone }) => tone), "card"];
      this.colours = Object.fromEntries(tones.map((tone) => [tone, colour(tone)]));
      this.redraw();
    };
    readColours();
    onThemeChange(readColours);
  }

  ripple(object, appearing) {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (calm || !object.at || this.ripples.length >= MOST_RIPPLES) return;
    this.ripples.push({ object, appearing, start: performance.now() });
  }

  nearest(pixel) {
    let [best, least] = [null, REACH];
    for (const [object, point] of this.drawn) {
      const distance = point.distanceTo(pixel);
      if (distance <= least) [best, least] = [object, distance];
    }
    return best;
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.paint();
    });
  }

  paint() {
    const { leaflet } = this.map;
    const { canvas, colours } = this;
    const size = leaflet.getSize();
    const pixel = (object) => leaflet.latLngToContainerPoint(this.map.toLatLng(object.at));
    L.DomUtil.setPosition(canvas, leaflet.containerPointToLayerPoint([0, 0]));
    Object.assign(canvas, { width: size.x * devicePixelRatio, height: size.y * devicePixelRatio });
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);

    const view = L.bounds([-REACH, -REACH], size.add([REACH, REACH]));
    this.drawn = this.objects()
      .map((object) => [object, pixel(object)])
      .filter(([, point]) => view.contains(point));
    const crowded = this.drawn.length > 400;
    context.strokeStyle = colours.card;
    context.lineWidth = 2;
    for (const [object, point] of this.drawn) {
      const mark = MARKS[object.created_by];
      context.fillStyle = colours[mark.tone];
      trace(context, point, crowded ? 2 : 4.5, mark);
      if (!crowded) context.stroke();
      context.fill();
    }

    const now = performance.now();
    this.ripples = this.ripples.filter(({ start }) => now - start < RIPPLE_MS);
    for (const { object, appearing, start } of this.ripples) {
      const progress = (now - start) / RIPPLE_MS;
      context.globalAlpha = 1 - progress;
      context.strokeStyle = colours[MARKS[object.created_by].tone];
      trace(context, pixel(object), appearing ? 5 + 16 * progress : 12 * (1 - progress), {});
      context.stroke();
    }
    if (this.ripples.length) this.redraw();
  }
}
