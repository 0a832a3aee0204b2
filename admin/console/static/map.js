// A map of a flat or a geo world that shows and draws areas, spelled as in a game file.

import { BackdropLayer, STYLES } from "./backdrop-layer.js";
import { colour, onThemeChange } from "./colours.js";

const round = (number, digits) => Number(number.toFixed(digits));

export class WorldMap {
  /** The element carries data-geo, and data-tiles and data-credit if there is a tile server. */
  constructor(element) {
    const { tiles, credit } = element.dataset;
    this.geo = element.dataset.geo === "true";
    this.leaflet = L.map(element, {
      crs: this.geo ? L.CRS.EPSG3857 : L.CRS.Simple,
      minZoom: this.geo ? 1 : -16,
      maxZoom: this.geo ? 22 : 8,
      zoomSnap: 0.25,
      zoomAnimation: false,
      preferCanvas: true,
      attributionControl: false,
    }).setView([0, 0], this.geo ? 2 : 0);
    this.backdrop = new BackdropLayer(this);
    this.areas = L.featureGroup().addTo(this.leaflet);
    if (this.geo) L.control.scale({ imperial: false }).addTo(this.leaflet);
    if (this.geo && tiles) {
      const options = { maxZoom: 22, maxNativeZoom: 19, referrerPolicy: "origin" };
      L.tileLayer(tiles, options).addTo(this.leaflet);
      const text = document.createElement("span");
      text.textContent = credit;
      L.control.attribution({ prefix: false }).addAttribution(text.innerHTML).addTo(this.leaflet);
    }
    this.readColours();
    onThemeChange(() => this.readColours());
    new ResizeObserver(() => this.leaflet.invalidateSize()).observe(element);
  }

  readColours() {
    this.colours = Object.fromEntries(Object.values(STYLES).map(({ tone }) => [tone, colour(tone)]));
    this.areas.eachLayer((layer) => layer.setStyle({ color: this.colours[layer.options.tone] }));
  }

  toLatLng(point) {
    if (!this.geo) return L.latLng(point[1], point[0]);
    // Keeps what straddles the date line in one piece, on the side of the first point seen.
    this.meridian ??= Number(point.lon);
    const turns = Math.round((this.meridian - point.lon) / 360);
    return L.latLng(point.lat, Number(point.lon) + 360 * turns);
  }

  /** Where a point of the world lies at zoom 0, in pixels. */
  project(point) {
    return this.geo ? this.leaflet.project(this.toLatLng(point), 0) : { x: point[0], y: -point[1] };
  }

  toPoint(latLng) {
    if (this.geo) return { lat: round(latLng.lat, 6), lon: round(latLng.wrap().lng, 6) };
    return [this.length(latLng.lng), this.length(latLng.lat)];
  }

  /** No more digits than a pixel is worth. */
  length(units) {
    return round(units, this.geo || this.leaflet.getZoom() > 1 ? 1 : 0);
  }

  shapes(area, kind) {
    const styleOf = (kind) => ({ ...STYLES[kind], color: this.colours[STYLES[kind].tone], interactive: false });
    const style = styleOf(kind);
    const corners = (points) => points.map((point) => this.toLatLng(point));
    const shapes = [];
    if (area.one_of) shapes.push(...area.one_of.flatMap((part) => this.shapes(part, kind)));
    if (area.polygon) shapes.push(L.polygon(corners(area.polygon), style));
    if (area.box) shapes.push(L.rectangle(corners(area.box), style));
    if (area.at) {
      const centre = this.toLatLng(area.at);
      const rings = [area.radius ?? 0].flat().filter((radius) => radius > 0).reverse();
      shapes.push(...rings.map((radius, inner) => L.circle(centre, { ...styleOf(inner ? "excluded" : kind), radius })));
      if (!rings.length) shapes.push(L.circleMarker(centre, { ...style, radius: 7, opacity: 0.55 }));
    }
    return [...shapes, ...(area.except ?? []).flatMap((part) => this.shapes(part, "excluded"))];
  }

  /** Kinds are "scene", "place", "area" and "excluded". Returns a function that removes it. */
  show(area, kind = "area") {
    const shapes = this.shapes(area, kind);
    for (const shape of shapes) this.areas.addLayer(shape);
    return () => shapes.forEach((shape) => this.areas.removeLayer(shape));
  }

  /** Any number of [kind, area, name] entries. One that was given before must not have changed. */
  setBackdrop(entries) {
    this.backdrop.setEntries(entries);
  }

  /** The smallest entry of the backdrop there that has a name, or null. */
  backdropAt(latlng) {
    return this.backdrop.entryAt(this.leaflet.latLngToContainerPoint(latlng));
  }

  /** Takes null or { url, bounds }: the points of the picture's top left and bottom right corners. */
  setPicture(picture) {
    this.backdrop.setPicture(picture);
  }

  /** Brings the backdrop, the areas, and any more points, into view. */
  fit(points = []) {
    const bounds = this.areas.getBounds();
    for (const { x, y } of this.backdrop.extent()) bounds.extend(this.leaflet.unproject([x, y], 0));
    for (const point of points) bounds.extend(this.toLatLng(point));
    if (!bounds.isValid()) return;
    this.leaflet.invalidateSize();
    this.leaflet.fitBounds(bounds, { padding: [28, 28], maxZoom: this.geo ? 19 : 4, animate: false });
  }

  /**
   * Lets the user draw a "point" (one click), a "circle" or a "box" (two), or a "polygon" (ended by
   * Enter, or a click on its first or last corner). Resolves to the area, or to null on Escape.
   */
  draw(shape) {
    this.cancel?.();
    const clicks = [];
    const needed = { point: 1, circle: 2, box: 2, polygon: Infinity }[shape];
    const container = this.leaflet.getContainer();
    const spell = (corners) => {
      const points = corners.map((corner) => this.toPoint(corner));
      if (shape === "point" || points.length === 1) return { at: points[0] };
      if (shape !== "circle") return { [shape]: points };
      return { at: points[0], radius: this.length(this.leaflet.distance(...corners)) };
    };
    return new Promise((resolve) => {
      let erase = () => {};
      const preview = (corners) => {
        erase();
        erase = this.show(spell(corners));
      };
      const finish = (area) => {
        erase();
        this.leaflet.off(handlers).doubleClickZoom.enable();
        document.removeEventListener("keydown", onKey);
        container.classList.remove("drawing");
        this.cancel = null;
        resolve(area);
      };
      const onKey = (event) => {
        if (event.key === "Escape") finish(null);
        if (event.key === "Enter" && clicks.length >= 3) {
          event.preventDefault();
          finish(spell(clicks));
        }
      };
      const handlers = {
        mousemove: ({ latlng }) => clicks.length && preview([...clicks, latlng]),
        click: ({ latlng, containerPoint }) => {
          const near = (corner) =>
            corner && this.leaflet.latLngToContainerPoint(corner).distanceTo(containerPoint) < 9;
          const closes = near(clicks[0]) || near(clicks.at(-1));
          if (!closes) clicks.push(latlng);
          if (clicks.length >= (closes ? 3 : needed)) finish(spell(clicks));
          else preview(clicks);
        },
      };
      this.cancel = () => finish(null);
      this.leaflet.on(handlers).doubleClickZoom.disable();
      document.addEventListener("keydown", onKey);
      container.classList.add("drawing");
    });
  }
}
