// Live objects over a WorldMap: a mark for each, or one ring for many that lie close together.

import { CanvasLayer } from "./canvas-layer.js";
import { colour } from "./colours.js";
import { COLOURS } from "./marks.js";

const RIPPLE_MS = 900;
const MOST_RIPPLES = 200;
const REACH = 12; // pixels within which a click or the pointer finds an object
// With more objects than this in view, or on average in a square, each square becomes one ring.
const MOST_APART = 400;
const MOST_IN_A_SQUARE = 10;
const SQUARE = 64;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const radiusOf = (count) => (count === 1 ? 0 : 8.5 + 3.5 * Math.log10(count));

export class ObjectLayer extends CanvasLayer {
  #objects = [];
  #groups = [];
  #grouped = null; // the view for which the groups were made
  #ripples = [];
  #points = new WeakMap();

  constructor(map, marks) {
    super(map, "objects");
    this.marks = marks;
  }

  readColours() {
    this.colours = Array.from({ length: COLOURS }, (_, index) => colour(`type-${index}`));
    [this.card, this.text] = [colour("card"), colour("text")];
  }

  /** Objects that have `at` and `type`. */
  show(objects) {
    [this.#objects, this.#grouped] = [objects, null];
    this.redraw();
  }

  ripple(object, appearing) {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (calm || !object.at || this.#ripples.length >= MOST_RIPPLES) return;
    this.#ripples.push({ object, appearing, start: performance.now() });
  }

  /** The objects under a pixel: those of the nearest ring, or all whose marks overlap there. */
  under(pixel) {
    const gap = (group, { x, y }) => Math.hypot(group.x - x, group.y - y) - radiusOf(group.objects.length);
    const near = this.#groups.filter((group) => gap(group, pixel) <= (group.objects.length > 1 ? 3 : REACH));
    const [nearest] = near.sort((a, b) => gap(a, pixel) - gap(b, pixel));
    return nearest ? this.#groups.filter((group) => gap(group, nearest) <= 5).flatMap(({ objects }) => objects) : [];
  }

  #pointOf({ at }) {
    let point = this.#points.get(at);
    if (!point) this.#points.set(at, (point = this.map.project(at)));
    return point;
  }

  #gather({ scale, left, top, width, height }) {
    const within = (pixel, length) => pixel > -SQUARE && pixel < length + SQUARE;
    const shown = this.#objects.filter((object) => {
      const { x, y } = this.#pointOf(object);
      return within(x * scale - left, width) && within(y * scale - top, height);
    });
    // The squares are fixed to the world, so that rings stay as they are while the map is dragged.
    const bySquare = (size) =>
      Map.groupBy(shown, (object) => {
        const { x, y } = this.#pointOf(object);
        return (Math.floor((x * scale) / size) % 8192) * 16384 + (Math.floor((y * scale) / size) % 8192);
      });
    const large = bySquare(SQUARE);
    const crowded = shown.length > Math.min(MOST_APART, large.size * MOST_IN_A_SQUARE);
    const squares = crowded ? large : bySquare(2);
    return [...squares.values()].map((objects) => {
      const mean = (axis) => objects.reduce((sum, object) => sum + this.#pointOf(object)[axis], 0) / objects.length;
      const types = [...Map.groupBy(objects, ({ type }) => this.marks.of(type).colour)].sort(([a], [b]) => a - b);
      return { objects, types, x: mean("x") * scale - left, y: mean("y") * scale - top };
    });
  }

  paint(context, view) {
    const key = Object.values(view).join();
    if (key !== this.#grouped) [this.#groups, this.#grouped] = [this.#gather(view), key];
    for (const group of this.#groups) {
      context.save();
      context.translate(group.x, group.y);
      if (group.objects.length === 1) this.#paintMark(context, group.objects[0]);
      else this.#paintRing(context, group);
      context.restore();
    }
    this.#paintRipples(context, view);
  }

  #paintMark(context, { type }) {
    const { colour, path } = this.marks.of(type);
    Object.assign(context, { strokeStyle: this.card, lineWidth: 2.5, fillStyle: this.colours[colour] });
    context.stroke(path);
    context.fill(path);
  }

  /** The count, in a ring that is shared out among the colours of the types. */
  #paintRing(context, { objects, types }) {
    const radius = radiusOf(objects.length);
    context.fillStyle = this.card;
    context.beginPath();
    context.arc(0, 0, radius + 2.5, 0, 2 * Math.PI);
    context.fill();
    context.lineWidth = 3;
    let angle = -Math.PI / 2;
    for (const [colour, { length }] of types) {
      context.strokeStyle = this.colours[colour];
      context.beginPath();
      context.arc(0, 0, radius, angle, (angle += (2 * Math.PI * length) / objects.length));
      context.stroke();
    }
    context.fillStyle = this.text;
    context.fillText(SHORT.format(objects.length), 0, 0.5, 2 * radius - 5);
  }

  #paintRipples(context, { scale, left, top }) {
    const now = performance.now();
    this.#ripples = this.#ripples.filter(({ object, start }) => object.at && now - start < RIPPLE_MS);
    context.lineWidth = 2;
    for (const { object, appearing, start } of this.#ripples) {
      const progress = (now - start) / RIPPLE_MS;
      const { x, y } = this.#pointOf(object);
      context.globalAlpha = 1 - progress;
      context.strokeStyle = this.colours[this.marks.of(object.type).colour];
      context.beginPath();
      context.arc(x * scale - left, y * scale - top, appearing ? 5 + 16 * progress : 12 * (1 - progress), 0, 2 * Math.PI);
      context.stroke();
    }
    if (this.#ripples.length) this.redraw();
  }
}
