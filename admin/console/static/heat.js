// The map of where objects were taken: squares that are stronger where more were.

import { colour, onThemeChange } from "./colours.js";
import { WorldMap } from "./map.js";

let shown = {};

function draw() {
  const holder = document.getElementById("heat-map");
  if (!holder || (holder === shown.holder && holder.dataset.heat === shown.text)) return;
  if (holder !== shown.holder) {
    shown.map?.leaflet.remove();
    const map = new WorldMap(holder.querySelector(".map"));
    map.leaflet.scrollWheelZoom.disable(); // the wheel is for the page
    shown = { holder, map, squares: L.layerGroup().addTo(map.leaflet) };
  }
  const { map, squares } = shown;
  const { scene, size, cells, areas } = JSON.parse((shown.text = holder.dataset.heat));
  const point = (x, y) => (map.geo ? { lon: x, lat: y } : [x, y]);
  const most = Math.max(...cells.map(([, , count]) => count));
  const color = colour("warn");
  squares.clearLayers();
  for (const [x, y, count] of cells) {
    const corners = [point(x, y), point(x + size, y + size)].map((corner) => map.toLatLng(corner));
    const style = { color, stroke: false, fillOpacity: 0.15 + 0.8 * (count / most) ** 0.7 };
    L.rectangle(corners, style).bindTooltip(`${count.toLocaleString()} taken`).addTo(squares);
  }
  if (scene === shown.scene) return;
  shown.scene = scene;
  map.setBackdrop(areas);
  map.fit(cells.flatMap(([x, y]) => [point(x, y), point(x + size, y + size)]));
}

document.addEventListener("htmx:afterSwap", draw);
onThemeChange(() => {
  shown.text = null;
  draw();
});
draw();
