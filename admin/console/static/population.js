// The chart of a spawner's live objects: its recent runs, then what each refresh has seen.

import { colour, onThemeChange } from "./colours.js";

const MOST_POINTS = 2000;
const element = document.getElementById("population");
const live = document.getElementById("live");
const points = JSON.parse(element.dataset.points);
const size = () => ({ width: element.clientWidth, height: 180 });
const data = () => [points.map(([time]) => time / 1000), points.map(([, count]) => count)];

const axis = {
  stroke: () => colour("muted"),
  grid: { stroke: () => colour("line"), width: 1 },
  ticks: { show: false },
  font: `11px ${getComputedStyle(element).fontFamily}`,
};
const clock = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, {
    hourCycle: "h23",
    hour: "2-digit",
    minute: "2-digit",
    ...(points.at(-1)[0] - points[0][0] < 900_000 && { second: "2-digit" }),
    ...(points.at(-1)[0] - points[0][0] > 86_400_000 && { weekday: "short" }),
  });

const chart = new uPlot(
  {
    ...size(),
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - 60), last] },
      y: { range: (_, low, high) => [0, Math.ceil(Math.max(high, 1) * 1.1)] },
    },
    axes: [
      { ...axis, size: 24, space: 90, values: (_, ticks) => ticks.map(clock) },
      { ...axis, size: 36, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500] },
    ],
    series: [
      {},
      {
        stroke: () => colour("accent"),
        fill: () => colour("accent").replace("rgb(", "rgba(").replace(")", ", 0.1)"),
        width: 2,
        points: { show: false },
      },
    ],
  },
  data(),
  element,
);

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target !== live) return;
  points.push(JSON.parse(document.querySelector("[data-population]").dataset.population));
  points.splice(0, points.length - MOST_POINTS);
  chart.setData(data());
});
new ResizeObserver(() => chart.setSize(size())).observe(element);
onThemeChange(() => chart.redraw());
