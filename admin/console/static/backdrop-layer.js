// What lies under everything else on a WorldMap: the level's picture, and any number of areas.

import { CanvasLayer } from "./canvas-layer.js";
import { colour } from "./colours.js";

export const STYLES = {
  scene: { tone: "muted", weight: 1.5, fillOpacity: 0.04, dashArray: "6 5" },
  area: { tone: "accent", weight: 1.25, fillOpacity: 0.08 },
  place: { tone: "info", weight: 1, fillOpacity: 0.08 },
  excluded: { tone: "bad", weight: 1, fillOpacity: 0.14, dashArray: "3 4" },
  awake: { tone: "good", weight: 1.75, fillOpacity: 0.14 },
  blocked: { tone: "warn", weight: 1.5, fillOpacity: 0.2 },
};
const POINT_RADIUS = 7; // pixels
const DOT = 3; // pixels: an area that would be smaller is drawn as a dot of this size
const MOST_OUTLINED = 2000; // with more in view, only the large ones keep their outlines
const LARGE = 24;
const ROOM_FOR_A_LABEL = 14_000; // square pixels of the view; with less for each, none is written
const EQUATOR = 40_075_017;

/** An area as circles and polygons at zoom 0. Those without a kind take their entry's. */
function partsOf(map, area, kind) {
  const project = (point) => map.project(point);
  const parts = (area.one_of ?? []).flatMap((part) => partsOf(map, part, kind));
  if (area.polygon) parts.push({ kind, corners: area.polygon.map(project) });
  if (area.box) {
    const [a, b] = area.box.map(project);
    parts.push({ kind, corners: [a, { x: b.x, y: a.y }, b, { x: a.x, y: b.y }] });
  }
  if (area.at) {
    const centre = project(area.at);
    const unit = map.geo ? 256 / EQUATOR / Math.cos((area.at.lat * Math.PI) / 180) : 1;
    const [inner, outer] = Array.isArray(area.radius) ? area.radius : [0, area.radius ?? 0];
    parts.push({ kind, centre, radius: outer * unit });
    if (inner) parts.push({ kind: "excluded", centre, radius: inner * unit, isHole: true });
  }
  for (const hole of area.except ?? []) {
    for (const part of partsOf(map, hole, "excluded")) if (!part.isHole) parts.push({ ...part, isHole: true });
  }
  return parts;
}

function shapeOf(map, entry) {
  const parts = partsOf(map, entry[1], entry[0]);
  const shape = { entry, parts, left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { corners, centre, radius = 0, isHole } of parts) {
    for (const { x, y } of isHole ? [] : (corners ?? [centre])) {
      shape.left = Math.min(shape.left, x - radius);
      shape.right = Math.max(shape.right, x + radius);
      shape.top = Math.min(shape.top, y - radius);
      shape.bottom = Math.max(shape.bottom, y + radius);
    }
  }
  shape.size = Math.max(shape.right - shape.left, shape.bottom - shape.top);
  return shape;
}

function pathOf({ corners, centre, radius }, { scale, left, top }) {
  const path = new Path2D();
  if (centre) path.arc(centre.x * scale - left, centre.y * scale - top, radius * scale || POINT_RADIUS, 0, 2 * Math.PI);
  for (const { x, y } of corners ?? []) path.lineTo(x * scale - left, y * scale - top);
  path.closePath();
  return path;
}

export class BackdropLayer extends CanvasLayer {
  shapes = [];
  #known = new WeakMap();

  constructor(map, name = "backdrop") {
    super(map, name);
  }

  readColours() {
    const tones = [...Object.values(STYLES).map(({ tone }) => tone), "card", "text"];
    this.colours = Object.fromEntries(tones.map((tone) => [tone, colour(tone)]));
  }

  setEntries(entries) {
    this.shapes = entries.map((entry) => {
      let shape = this.#known.get(entry);
      if (!shape) this.#known.set(entry, (shape = shapeOf(this.map, entry)));
      return shape;
    });
    this.redraw();
  }

  setPicture(picture) {
    this.corners = picture?.bounds.map((point) => this.map.project(point));
    if (picture && picture.url !== this.image?.getAttribute("src")) {
      this.image = Object.assign(new Image(), { onload: () => this.redraw(), src: picture.url });
    }
    this.redraw();
  }

  /** Two opposite corners of all that it shows, at zoom 0, or none. */
  extent() {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const shape of this.shapes) {
      left = Math.min(left, shape.left);
      top = Math.min(top, shape.top);
      right = Math.max(right, shape.right);
      bottom = Math.max(bottom, shape.bottom);
    }
    return [...(this.corners ?? []), ...(left <= right ? [L.point(left, top), L.point(right, bottom)] : [])];
  }

  /** The smallest named entry under a pixel of the view. */
  entryAt({ x, y }) {
    const view = this.view();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    const covers = (part) => context.isPointInPath(pathOf(part, view), x, y);
    const near = this.#within({ ...view, left: view.left + x, top: view.top + y, width: 0, height: 0 });
    const distance = (shape) => Math.hypot(shape.left * view.scale - view.left - x, shape.top * view.scale - view.top - y);
    const found = near
      .filter(({ entry }) => entry[2])
      .sort((a, b) => a.size - b.size || distance(a) - distance(b))
      .find(({ parts, size }) => {
        if (size * view.scale < DOT) return true;
        const covering = parts.filter(covers);
        return covering.length && !covering.some(({ isHole }) => isHole);
      });
    return found?.entry ?? null;
  }

  #within({ scale, left, top, width, height }) {
    const [x0, x1] = [(left - POINT_RADIUS) / scale, (left + width + POINT_RADIUS) / scale];
    const [y0, y1] = [(top - POINT_RADIUS) / scale, (top + height + POINT_RADIUS) / scale];
    return this.shapes.filter((shape) => shape.right >= x0 && shape.left <= x1 && shape.bottom >= y0 && shape.top <= y1);
  }

  paint(context, view) {
    if (this.corners && this.image.naturalWidth) this.#paintPicture(context, view);
    const shown = this.#within(view);
    const crowded = shown.length > MOST_OUTLINED;
    const dots = [];
    for (const shape of shown) {
      const pixels = shape.size * view.scale;
      if (crowded ? pixels < LARGE : pixels > 0 && pixels < DOT) dots.push(shape);
      else for (const part of shape.parts) this.#paintPart(context, part, view);
    }
    this.#paintDots(context, dots, view);
    const named = crowded ? [] : shown.filter(({ entry }) => entry[2]);
    if (named.length * ROOM_FOR_A_LABEL <= view.width * view.height) this.#paintLabels(context, named, view);
  }

  #paintPicture(context, { scale, left, top }) {
    const [from, to] = this.corners;
    context.save();
    context.transform((to.x - from.x) * scale, 0, 0, (to.y - from.y) * scale, from.x * scale - left, from.y * scale - top);
    context.globalAlpha = 0.8;
    context.drawImage(this.image, 0, 0, 1, 1);
    context.restore();
  }

  #paintPart(context, part, view) {
    const { tone, weight, fillOpacity, dashArray = "" } = STYLES[part.kind];
    const path = pathOf(part, view);
    context.fillStyle = context.strokeStyle = this.colours[tone];
    context.globalAlpha = fillOpacity;
    context.fill(path);
    context.globalAlpha = part.radius === 0 ? 0.55 : 0.9;
    context.lineWidth = weight;
    context.setLineDash(dashArray.split(" ").filter(Boolean).map(Number));
    context.stroke(path);
  }

  /** At most one in each square of the size of a dot, so the work is bounded by the window. */
  #paintDots(context, dots, { scale, left, top, width, height }) {
    const columns = Math.ceil(width / DOT);
    const taken = new Uint8Array(columns * Math.ceil(height / DOT));
    let kind;
    context.globalAlpha = 0.4;
    for (const shape of dots) {
      const x = ((shape.left + shape.right) / 2) * scale - left;
      const y = ((shape.top + shape.bottom) / 2) * scale - top;
      const square = Math.floor(y / DOT) * columns + Math.floor(x / DOT);
      if (x < 0 || x >= width || taken[square] !== 0) continue;
      taken[square] = 1;
      if (kind !== shape.entry[0]) context.fillStyle = this.colours[STYLES[(kind = shape.entry[0])].tone];
      context.fillRect(Math.round(x) - 1, Math.round(y) - 1, 2, 2);
    }
  }

  #paintLabels(context, named, { scale, left, top }) {
    Object.assign(context, { globalAlpha: 1, lineWidth: 3, strokeStyle: this.colours.card });
    context.setLineDash([]);
    const written = [];
    for (const shape of named) {
      const x = ((shape.left + shape.right) / 2) * scale - left;
      const y = shape.top * scale - top - (shape.size ? 8 : 8 + POINT_RADIUS);
      const half = context.measureText(shape.entry[2]).width / 2 + 2;
      const box = L.bounds([x - half, y - 7], [x + half, y + 7]);
      if (written.some((other) => other.overlaps(box))) continue;
      written.push(box);
      context.strokeText(shape.entry[2], x, y);
      context.fillStyle = this.colours[STYLES[shape.entry[0]].tone];
      context.fillText(shape.entry[2], x, y);
    }
  }
}
