// Parses the server's option (apps/chart/plot) into series and selectable marks.

import { formatNumber } from "../shared/format.ts";
import { formatDuration } from "./duration.ts";
import { parseBinEdges } from "./ticks.ts";
import type { Chart, ChartType, Column, Grain } from "./tools.gen.ts";
import {
  day,
  formatExact,
  formatPeriod,
  formatValue,
  humanize,
  isDuration,
  isIdentifierColumn,
  isTemporal,
  parseWallClock,
} from "./values.ts";

/** `extra` is a scatter point's size, or a heatmap cell's index on the y axis. */
type Datum = [x: string | number, y: string | null, row: number, extra?: string | number | null];
type Shape = "line" | "bar" | "scatter" | "pie" | "heatmap" | "figure";

type ServerOption = {
  xAxis: [{ type: "value" | "time" | "category"; data?: string[] }];
  yAxis: [{ name?: string; data?: string[] }];
  series: { name: string; type: Shape; stack?: string; data: (Datum | { value: Datum })[] | null }[] | null;
};

export type Mark = {
  series: number;
  /** Its index in the series' data. */
  index: number;
  x: number;
  /** NaN at a break in a line. */
  value: number;
  /** Where it begins and ends on the y axis. A stacked mark, or a slice, begins where the one before it ends. */
  base: number;
  y: number;
  /** The values in Postgres's text form. */
  xText: string;
  yText: string | null;
  sizeText?: string | null;
};

export type Series = {
  /** Its index in the server's option, which also picks its colour. */
  index: number;
  name: string;
  label: string;
  hidden: boolean;
  /** Its marks and breaks, in order of x. */
  points: Mark[];
};

export type Plot = {
  type: ChartType;
  shape: Shape;
  stacked: boolean;
  axis: ServerOption["xAxis"][0]["type"];
  xColumn: Column;
  yName: string;
  /** The labels of a category x axis, and of a heatmap's y axis. */
  categories?: string[];
  heatmapRows?: string[];
  series: Series[];
  /** The marks of the series that are shown. */
  marks: Mark[];
  /** Whether the categories are periods in calendar order, with or without dates. */
  isSequence: boolean;
  /** Set if the categories are consecutive calendar periods. */
  periodGrain?: Grain;
  /** A histogram's bin edges: one more than it has categories. */
  binEdges?: number[];
  /** Why each partial period is partial, by the `xText` of its marks. */
  partialReasons: Map<string, string>;
  /** Whether every visible value is a duration in seconds. */
  hasDurationValues: boolean;
  formatXLabel(text: string): string;
  /** Formats a mark's value, or a scatter point's size, without rounding. */
  formatY(mark: Mark): string;
  formatSize(mark: Mark): string;
};

export type PlotInput = Pick<Chart, "type" | "x" | "y" | "series" | "size" | "aggregate" | "grain" | "hidden"> & {
  drawing: Pick<Chart["drawing"], "option" | "columns" | "periods" | "partial" | "is_sequence">;
};

/** Formats a plain decimal from the option's data, where money has no symbol and a duration is in seconds. */
function formatQuantity(text: string | null, column?: Column): string {
  return isDuration(column) ? formatDuration(text) : formatExact(text);
}

export function parsePlot(chart: PlotInput): Plot {
  const { drawing, type = "line" } = chart;
  const option: ServerOption = JSON.parse(drawing.option ?? "");
  const [[xAxis], [yAxis], optionSeries] = [option.xAxis, option.yAxis, option.series ?? []];
  const shape = optionSeries[0]?.type ?? "line";
  const stacked = optionSeries.some(({ stack }) => stack);
  const column = (name?: string): Column => drawing.columns.find((c) => c.name === name) ?? { name: "", kind: "text" };
  const xColumn = column(chart.x);
  const seriesColumn = column(chart.series);
  // A numeric series label is prefixed with its column's name.
  const prefix =
    seriesColumn.kind === "number" && shape !== "heatmap" && !/year$/i.test(seriesColumn.name)
      ? `${humanize(seriesColumn.name)} `
      : "";
  const formatSeriesLabel = (text: string) =>
    (/^-?\d/.test(text) ? prefix : "") + formatValue(text, seriesColumn) || "(empty)";
  const stackTotals = new Map<string, number>();

  const series = optionSeries.map(({ name, data }, series) => {
    const hidden = chart.hidden?.includes(name) ?? false;
    const points = (data ?? []).map((datum, index): Mark => {
      const [xValue, yText, , extra] = Array.isArray(datum) ? datum : datum.value;
      const x = xAxis.type === "time" ? parseWallClock(String(xValue)) : Number(xValue);
      const value = yText === null ? Number.NaN : Number(yText);
      const mark = { series, index, x, value, base: 0, y: value, xText: xAxis.data?.[x] ?? String(xValue), yText };
      if (shape === "heatmap") return { ...mark, y: Number(extra) };
      if (shape === "scatter") return { ...mark, sizeText: extra as string | null | undefined };
      if (hidden || !(stacked || shape === "pie")) return mark;
      const stackKey = shape === "pie" ? "" : `${xValue} ${value < 0}`;
      const base = stackTotals.get(stackKey) ?? 0;
      stackTotals.set(stackKey, base + (value || 0));
      return { ...mark, base, y: base + value };
    });
    const label = chart.series && shape !== "heatmap" ? formatSeriesLabel(name) : humanize(name);
    return { index: series, name, label, hidden, points };
  });

  const marks = series.flatMap(({ hidden, points }) => (hidden ? [] : points.filter(({ yText }) => yText !== null)));
  const { periods, partial = [] } = drawing;
  const periodGrain = xAxis.type === "category" ? periods?.grain : undefined;
  const temporal = xAxis.type === "time" || isTemporal(xColumn);
  const isAllMidnight =
    temporal && marks.every(({ x, xText }) => !((xAxis.type === "time" ? x : parseWallClock(xText)) % day));
  const formatX = (text: string) =>
    isDuration(xColumn) || !isIdentifierColumn(xColumn.name) ? formatQuantity(text, xColumn) : text;
  function formatXLabel(text: string): string {
    if (periodGrain) return text; // the server's label, which the model is told too
    if (temporal) return formatPeriod(text, periods?.grain ?? chart.grain ?? (isAllMidnight ? "day" : undefined));
    if (type === "histogram") return text.split(" to ").map(formatX).join(" to ");
    if (xAxis.type === "value") return formatX(text);
    // Without an x column, the categories are the names of one row's measures.
    return chart.x ? formatValue(text, xColumn) || "(empty)" : humanize(text);
  }

  /** Returns the column that a mark's value comes from, or undefined for a count. */
  function getYColumn(mark: Mark): Column | undefined {
    if (chart.aggregate === "count" || type === "histogram") return undefined;
    return column(!chart.x && shape !== "figure" ? mark.xText : chart.y?.[chart.series ? 0 : mark.series]);
  }
  const isDurationMark = (mark: Mark) => isDuration(getYColumn(mark));

  const partialReasons = new Map<string, string>();
  for (const { x, reason } of partial)
    partialReasons.set(x, [partialReasons.get(x), reason].filter(Boolean).join(", "));
  return {
    type,
    shape,
    stacked,
    axis: xAxis.type,
    xColumn,
    yName: humanize(yAxis.name ?? ""),
    categories: xAxis.data?.map(formatXLabel),
    heatmapRows: yAxis.data?.map(formatSeriesLabel),
    series,
    marks,
    periodGrain,
    isSequence: drawing.is_sequence ?? false,
    binEdges: type === "histogram" ? parseBinEdges(xAxis.data ?? []) : undefined,
    partialReasons,
    hasDurationValues: marks.length > 0 && marks.every(isDurationMark),
    formatXLabel,
    formatY: (mark) => formatQuantity(mark.yText, getYColumn(mark)),
    formatSize: (mark) => formatQuantity(mark.sizeText ?? null, column(chart.size)),
  };
}

/** Formats a slice's share of its pie as a percentage. */
export function formatShare(plot: Plot, mark: Mark): string {
  return formatNumber(mark.value / (plot.marks.at(-1)?.y || 1), { style: "percent", maximumFractionDigits: 1 });
}

/** Returns the minimum and the maximum of `numbers`. */
export function getMinMax(numbers: number[]): [number, number] {
  return [numbers.reduce((a, b) => Math.min(a, b), Infinity), numbers.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** Returns the mark that minimizes `distance`. */
export function findNearestMark(marks: Mark[], distance: (mark: Mark) => number): Mark | undefined {
  let best: Mark | undefined;
  let minDistance = Number.POSITIVE_INFINITY;
  for (const mark of marks) {
    const d = distance(mark);
    if (d < minDistance) [best, minDistance] = [mark, d];
  }
  return best;
}

/** Returns the mark that `key` focuses: along a track, or on the next. A track is a series or a heatmap's row. */
export function findNextMark(plot: Plot, from: Mark | undefined, key: string, horizontal: boolean): Mark | undefined {
  const getTrack = (mark?: Mark) => (plot.heatmapRows ? mark?.y : mark?.series);
  const listTrackMarks = (track?: number) => plot.marks.filter((mark) => getTrack(mark) === track);
  const arrows: Record<string, number>[] = [
    { ArrowLeft: -1, ArrowRight: 1 },
    { ArrowUp: -1, ArrowDown: 1 },
  ];
  const [along, across] = horizontal ? arrows.reverse() : arrows;
  const trackMarks = listTrackMarks(getTrack(from ?? plot.marks[0])).sort((a, b) => a.x - b.x);
  const moves: Record<string, number> = {
    ...along,
    PageUp: -20,
    PageDown: 20,
    Home: -trackMarks.length,
    End: trackMarks.length,
  };
  const [markOffset, trackOffset] = [moves[key], across?.[key]];
  if (markOffset) {
    const index = (from ? trackMarks.indexOf(from) : -1) + markOffset;
    return trackMarks[Math.max(0, Math.min(trackMarks.length - 1, index))];
  }
  if (!trackOffset) return undefined;
  if (!from) return trackMarks[0];
  const tracks = [...new Set(plot.marks.map(getTrack))].sort((a = 0, b = 0) => a - b);
  const next = tracks.at((tracks.indexOf(getTrack(from)) + trackOffset) % tracks.length);
  return findNearestMark(listTrackMarks(next), (mark) => Math.abs(mark.x - from.x));
}
