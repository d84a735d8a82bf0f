// ECharts' options for the axes.

import { getDurationScale } from "./duration.ts";
import { fontSize, formatXTick, formatYTick, type Layout, lineHeight } from "./layout.ts";
import { getMinMax, type Plot } from "./marks.ts";
import type { Theme } from "./theme.ts";
import { getRoundYears } from "./ticks.ts";
import { day, formatWallClock, humanize, isDuration } from "./values.ts";

/** Formats a tick as the largest calendar unit that starts at `time`. */
function formatTimeTick(time: number, span: number): string {
  const iso = new Date(time).toISOString();
  if (iso.includes("-01-01T00:00:00.000") && span > 366 * day) return formatWallClock(time, { year: "numeric" });
  if (iso.includes("-01T00:00:00.000") && span > 80 * day) {
    return formatWallClock(time, span > 366 * day ? { month: "short" } : { month: "short", year: "numeric" });
  }
  if (time % day === 0) return formatWallClock(time, { month: "short", day: "numeric" });
  if (time % 1000) return formatWallClock(time, { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 });
  return formatWallClock(time, { timeStyle: time % 60_000 ? "medium" : "short" });
}

export function styleAxes(plot: Plot, theme: Theme, { horizontal, rowLabels, ticks, rotated }: Layout, width: number) {
  const { axis, shape, type, marks, categories, heatmapRows, xColumn, binEdges } = plot;
  const text = { color: theme["text-soft"], fontFamily: theme.font, fontSize };
  const label = { ...text, hideOverlap: true, textMargin: [0, 4] };
  // ECharts draws each of these labels as it is, since layOutAxes has already fitted and thinned them.
  const styleLabels = (labels: string[] = []) => ({
    ...text,
    lineHeight,
    interval: 0,
    showMinLabel: true,
    showMaxLabel: true,
    formatter: (_: unknown, index: number) => labels[index] ?? "",
  });
  const common = { nameLocation: "middle", nameGap: 28, nameTextStyle: text, axisTick: { show: false } };
  const [first, last] = getMinMax(marks.map(({ x }) => x));
  const [minValue, maxValue] = getMinMax(marks.map(({ y }) => y));
  const formatter = (x: number) =>
    axis === "time" ? formatTimeTick(x, last - first) : formatXTick(plot, x, Math.max(last, -first));
  const lineStyle = { color: theme["line-strong"] };
  // Where only some categories or edges have a label, a tick mark shows which.
  const tickMarks = { length: 4, lineStyle, customValues: ticks?.flatMap((tick, index) => (tick ? index : [])) };

  const xSplitNumber = Math.max(3, Math.round(width / 130));
  const roundYears = axis === "time" ? getRoundYears(first, last, xSplitNumber + 3) : undefined;
  const xAxis = {
    ...common,
    type: axis,
    data: categories,
    scale: true,
    name: axis === "value" || type === "histogram" || (heatmapRows && !plot.periodGrain) ? humanize(xColumn.name) : "",
    inverse: horizontal,
    splitNumber: xSplitNumber,
    minInterval: xColumn.kind === "date" ? day : axis === "value" && marks.every(({ x }) => x % 1 === 0) ? 1 : 0,
    ...(axis === "value" && shape === "line" && { min: "dataMin", max: "dataMax" }),
    ...(axis === "value" && isDuration(xColumn) && marks.length > 0 && getDurationScale(first, last, xSplitNumber)),
    axisTick: { ...tickMarks, show: !binEdges && Boolean(ticks?.includes("")), alignWithLabel: true },
    axisLine: { show: !heatmapRows, onZero: shape === "bar", lineStyle },
    splitLine: { show: false },
    axisLabel: categories
      ? { ...styleLabels(horizontal ? rowLabels : ticks), show: !binEdges, rotate: rotated ? 45 : 0 }
      : { ...label, formatter, customValues: roundYears },
  };
  // A category axis centres its labels, so a histogram's are on a second axis that has one unit per bin.
  const edgeAxis = binEdges && {
    type: "value",
    position: "bottom",
    min: 0,
    max: binEdges.length - 1,
    interval: 1,
    axisLine: { show: false, onZero: false },
    axisTick: { ...tickMarks, show: true },
    splitLine: { show: false },
    axisLabel: styleLabels(ticks),
  };

  const startsAtZero = shape === "bar" || type === "area"; // a length or an area means nothing otherwise
  const ySplitNumber = horizontal ? Math.max(2, Math.round(width / 160)) : 4;
  const [low, high] = startsAtZero ? [Math.min(0, minValue), Math.max(0, maxValue)] : [minValue, maxValue];
  const yAxis = {
    ...common,
    type: "value",
    name: plot.yName,
    nameTruncate: { maxWidth: 200 },
    scale: !startsAtZero,
    splitNumber: ySplitNumber,
    minInterval: marks.every(({ y }) => y % 1 === 0) ? 1 : 0,
    ...(plot.hasDurationValues && !heatmapRows && marks.length > 0 && getDurationScale(low, high, ySplitNumber + 1)),
    axisLine: { show: false },
    splitLine: { show: !heatmapRows, lineStyle: { color: theme.line, type: "dashed" } },
    axisLabel: { ...label, formatter: (value: number) => formatYTick(plot, value, Math.max(maxValue, -minValue)) },
    ...(heatmapRows && {
      type: "category",
      data: heatmapRows,
      name: "",
      inverse: true,
      axisLabel: styleLabels(rowLabels),
    }),
  };
  return {
    grid: { left: 2, right: 12, top: 10, bottom: 2, outerBoundsMode: "same", outerBoundsContain: "all" },
    xAxis: horizontal ? yAxis : edgeAxis ? [xAxis, edgeAxis] : xAxis,
    yAxis: horizontal ? xAxis : yAxis,
  };
}
