// The handles that move and reshape an area on a WorldMap.

const SIZES = { whole: 14, corner: 10, between: 9 };
const MOST_CORNERS = 100; // a polygon with more can only be moved

const pointsOf = (area) => area.polygon ?? area.box ?? (area.at ? [area.at] : (area.one_of ?? []).flatMap(pointsOf));

export function centreOf(map, area) {
  const points = pointsOf(area).map((point) => map.toLatLng(point));
  const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return L.latLng(mean("lat"), mean("lng"));
}

/** Each is a kind, where it is, and the area that comes of dragging it to somewhere else. */
export function handlesOf(map, area) {
  const key = ["polygon", "box", "at"].find((each) => area[each]);
  const [points, centre] = [pointsOf(area), centreOf(map, area)];
  const where = points.map((point) => map.toLatLng(point));
  // The map has no heights, so a point keeps its own.
  const put = (point, to) => (map.geo ? map.toPoint(to) : [...map.toPoint(to), ...point.slice(2)]);
  const having = (corners) => ({ [key]: key === "at" ? corners[0] : corners });
  const shifted = (to) => having(points.map((point) => shift(map, point, centre, to)));

  const handles = [{ kind: "whole", at: centre, drag: shifted, title: "Move" }];
  if (key === "at" && area.radius) {
    const [inner, outer] = Array.isArray(area.radius) ? area.radius : [0, area.radius];
    const rim = L.latLng(centre.lat, map.geo ? centre.toBounds(2 * outer).getEast() : centre.lng + outer);
    const drag = (to) => ({ radius: [inner, Math.max(inner, map.length(map.leaflet.distance(centre, to)))] });
    handles.push({ kind: "corner", at: rim, drag, title: "Radius" });
  }
  if (key === "at" || points.length > MOST_CORNERS) return handles;
  for (const [index, point] of points.entries()) {
    const drag = (to) => having(points.with(index, put(point, to)));
    const remove = points.length > 3 ? () => having(points.toSpliced(index, 1)) : null;
    handles.push({ kind: "corner", at: where[index], drag, remove, title: remove ? "Corner: a double click removes it" : "Corner" });
    if (key !== "polygon") continue;
    const at = L.latLngBounds([where[index], where[(index + 1) % points.length]]).getCenter();
    const insert = (to) => having(points.toSpliced(index + 1, 0, put(point, to)));
    handles.push({ kind: "between", at, drag: insert, title: "New corner" });
  }
  return handles;
}

/** All points move by the same rounded amount, so the shape stays exactly as it was. */
function shift(map, point, from, to) {
  const tidy = (number) => Number(number.toFixed(6));
  const [north, east] = [to.lat - from.lat, to.lng - from.lng];
  if (map.geo) return map.toPoint(L.latLng(point.lat + north, point.lon + east));
  return [tidy(point[0] + map.length(east)), tidy(point[1] + map.length(north)), ...point.slice(2)];
}

export function markerFor({ kind, at, title }) {
  const icon = L.divIcon({ className: `handle ${kind}`, iconSize: [SIZES[kind], SIZES[kind]] });
  const zIndexOffset = { whole: 2000, corner: 1000, between: 0 }[kind];
  return L.marker(at, { icon, title, zIndexOffset, draggable: true, keyboard: false, autoPan: true, autoPanPadding: [8, 8] });
}

/** As a game file spells it. */
export function spelled({ radius, ...change }) {
  return radius ? { radius: radius[0] ? radius.join("-") : radius[1] } : change;
}
