// Draws each element that has `data-chart`, and again whenever a refresh changes that.
//
// It holds `times` in milliseconds and `series`, each with a `label`, a `colour` and `values`. A
// value lasts until the next time, and the last one for `width`. `marks` go on the time axis.

import { colour, onThemeChange } from "./colours.js";

const DAY = 86_400;
const MARK_COLOURS = { save: "info", rate: "bad" };
const WHOLE_STEPS = [...Array(13).keys()].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
const drawn = new Map(); // by element: its spec as text, and its plot
const compact = new Intl.NumberFormat(undefined, { notation: "compact" }).format;

/** The days of statistics are those of UTC. Anything shorter is in the browser's zone. */
function clock(seconds, { date, time, second, utc }) {
  return new Date(seconds * 1000).toLocaleString(undefined, {
    ...(date && { month: "short", day: "numeric" }),
    ...(time && { hourCycle: "h23", hour: "2-digit", minute: "2-digit" }),
    ...(second && { second: "2-digit" }),
    ...(utc && { timeZone: "UTC" }),
  });
}

function drawMarks(plot, marks) {
  const { ctx, bbox } = plot;
  const size = 5 * devicePixelRatio;
  const colours = Object.fromEntries(Object.entries(MARK_COLOURS).map(([kind, name]) => [kind, colour(name)]));
  ctx.save();
  for (const { time, kind } of marks) {
    const x = plot.valToPos(time / 1000, "x", true);
    ctx.fillStyle = colours[kind];
    ctx.globalAlpha = 0.35;
    ctx.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
    ctx.globalAlpha = 1;
    ctx.fill(new Path2D(`M${x} ${bbox.top} l${size} ${-1.6 * size} h${-2 * size} z`));
  }
  ctx.restore();
}

function plotOf(holder, { times, width, series, marks = [], height = 180 }) {
  const ends = width ? [times.at(-1) + width] : [];
  const seconds = [...times, ...ends].map((time) => time / 1000);
  const utc = width >= DAY * 1000;
  const axis = {
    stroke: () => colour("muted"),
    grid: { stroke: () => colour("line"), width: 1 },
    ticks: { show: false },
    font: `11px ${getComputedStyle(holder).fontFamily}`,
  };
  const label = (tick, step) => {
    const date = step >= DAY || new Date(tick * 1000).toTimeString().startsWith("00:00:00");
    return clock(tick, { date, time: !date, second: !date && step < 60, utc });
  };
  const labels = (_, ticks, __, ___, step) => ticks.map((tick) => label(tick, step));
  const options = {
    width: holder.clientWidth,
    height,
    ...(utc && { tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "UTC") }),
    cursor: { y: false, points: { show: false }, drag: { x: false }, dataIdx: (plot, _, nearest, at) => Math.max(0, nearest - (seconds[nearest] > at)) },
    legend: { markers: { dash: (_, index) => (series[index - 1].dashed ? "dotted" : "solid") } },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - 60), last] },
      y: { range: (_, low, high) => [0, Math.ceil(Math.max(high, 1) * 1.1)] },
    },
    axes: [
      { ...axis, size: 24, space: 80, values: labels },
      { ...axis, size: 40, space: 24, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(compact) },
    ],
    series: [
      { label: " ", value: (_, time) => (time ? clock(time, { date: true, time: !utc, utc }) : "") },
      ...series.map(({ label, colour: name, dashed }) => ({
        label,
        value: (_, value) => value?.toLocaleString() ?? "",
        stroke: () => colour(name),
        fill: series.length === 1 ? () => colour(name).replace("rgb(", "rgba(").replace(")", ", 0.1)") : undefined,
        dash: dashed ? [5, 5] : undefined,
        width: 2,
        paths: uPlot.paths.stepped({ align: 1 }),
        points: { show: false },
      })),
    ],
    hooks: { draw: [(plot) => drawMarks(plot, marks)] },
  };
  const values = series.map(({ values }) => [...values, ...ends.map(() => values.at(-1))]);
  return new uPlot(options, [seconds, ...values], holder);
}

const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const plot = drawn.get(target)?.plot;
    plot?.setSize({ width: target.clientWidth, height: plot.height });
  }
});

function drawAll() {
  for (const [element, { spec, plot }] of drawn) {
    if (element.isConnected && element.dataset.chart === spec) continue;
    plot.destroy();
    drawn.delete(element);
    widths.unobserve(element);
  }
  for (const element of document.querySelectorAll("[data-chart]")) {
    if (drawn.has(element)) continue;
    const spec = element.dataset.chart;
    drawn.set(element, { spec, plot: plotOf(element.firstElementChild, JSON.parse(spec)) });
    widths.observe(element);
  }
}

document.addEventListener("htmx:afterSwap", drawAll);
onThemeChange(() => {
  for (const entry of drawn.values()) entry.spec = null;
  drawAll();
});
drawAll();
