// Each type of object gets a colour and a shape, so that nobody has to rely on colour alone.

export const COLOURS = 8; // --type-0 and so on, in pages.css

// SVG paths round the origin, about 10 pixels across.
const SHAPES = [
  "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
  "M0-5.6 5.4 4.2H-5.4z",
  "M-4-4h8v8h-8z",
  "M0-5.8 5.8 0 0 5.8-5.8 0z",
  "M-1.9-5.2h3.8v3.3h3.3v3.8H1.9v3.3h-3.8V1.9h-3.3v-3.8h3.3z",
  "M0 5.6 5.4-4.2H-5.4z",
  "M0-6.2 1.9-2.4 6-1.8 3 1.1 3.7 5.2 0 3.3-3.7 5.2-3 1.1-6-1.8-1.9-2.4z",
];

/** Types get their marks in the order in which they are first asked for. 56 in a row all differ. */
export class Marks {
  #byType = new Map();

  of(type) {
    if (!this.#byType.has(type)) {
      const index = this.#byType.size;
      const outline = SHAPES[index % SHAPES.length];
      this.#byType.set(type, { colour: index % COLOURS, outline, path: new Path2D(outline) });
    }
    return this.#byType.get(type);
  }

  /** Draws a type's mark in an svg element that holds one path. */
  show(svg, type) {
    const { colour, outline } = this.of(type);
    svg.setAttribute("class", `type-mark type-${colour}`);
    svg.firstElementChild.setAttribute("d", outline);
  }
}
