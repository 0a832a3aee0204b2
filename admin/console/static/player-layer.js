// The players of a scene over a WorldMap, each as a small figure.

import { CanvasLayer } from "./canvas-layer.js";
import { colour } from "./colours.js";

const FIGURE = new Path2D("M0-8a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 0-8zM-5.5 6.5a5.5 6.5 0 0 1 11 0z");
const MOST_FIGURES = 300; // more are dots
const MOST_NAMES = 30;
const REACH = 8;

export class PlayerLayer extends CanvasLayer {
  #players = [];
  #shown = [];

  constructor(map) {
    super(map, "players");
  }

  readColours() {
    [this.card, this.text] = [colour("card"), colour("text")];
  }

  /** Players that have `id` and `at`. */
  show(players) {
    this.#players = players.map(({ id, at }) => ({ id, ...this.map.project(at) }));
    this.redraw();
  }

  /** The ids of those under a pixel. */
  under(pixel) {
    return this.#shown.filter(({ x, y }) => Math.hypot(x - pixel.x, y - pixel.y) <= REACH).map(({ id }) => id);
  }

  paint(context, { scale, left, top, width, height }) {
    this.#shown = this.#players
      .map(({ id, x, y }) => ({ id, x: x * scale - left, y: y * scale - top }))
      .filter(({ x, y }) => x > -REACH && x < width + REACH && y > -REACH && y < height + REACH);
    Object.assign(context, { fillStyle: this.text, strokeStyle: this.card, lineWidth: 3 });
    for (const { id, x, y } of this.#shown) {
      if (this.#shown.length > MOST_FIGURES) {
        context.fillRect(x - 1.5, y - 1.5, 3, 3);
        continue;
      }
      context.save();
      context.translate(x, y);
      context.stroke(FIGURE);
      context.fill(FIGURE);
      if (this.#shown.length <= MOST_NAMES) {
        context.strokeText(id, 0, 15, 120);
        context.fillText(id, 0, 15, 120);
      }
      context.restore();
    }
  }
}
