// The orientation, the category labels and the height of a chart at a width.

import { formatDurationTick } from "./duration.ts";
import { fitLabels, labelGap, type Measure, measureWidest } from "./labels.ts";
import { getMinMax, type Plot } from "./marks.ts";
import { measureTextWidth } from "./measure.ts";
import type { Theme } from "./theme.ts";
import { getEdgeTicks, getPeriodTicks } from "./ticks.ts";
import { formatTick, isDuration, isIdentifierColumn } from "./values.ts";

export const [fontSize, lineHeight] = [12, 14];
/** The height of a row whose label has two lines. */
const wrappedRowHeight = 2 * lineHeight + 6;
/** The height of the axis below the rows. */
const bottomAxisHeight = 48;
const maxHeatmapHeight = 560;
/** The number of horizontal bars past which periods get thinner rows, and not all of them a label. */
const maxPeriodRows = 30;
/** The maximum width of a label that is rotated, or that has unlabelled categories beside it. */
const maxLabelWidth = 100;

export type Layout = {
  /** Whether the categories are on the vertical axis. */
  horizontal: boolean;
  /** The labels of horizontal bars or of a heatmap's rows. */
  rowLabels?: string[];
  /** The labels under the categories, or under a histogram's bin edges. "" is no label. */
  ticks?: string[];
  rotated?: boolean;
};

export function formatXTick(plot: Plot, value: number, magnitude: number): string {
  if (isDuration(plot.xColumn)) return formatDurationTick(value);
  return isIdentifierColumn(plot.xColumn.name) ? String(value) : formatTick(value, magnitude);
}

export function formatYTick(plot: Plot, value: number, magnitude: number): string {
  return plot.hasDurationValues ? formatDurationTick(value) : formatTick(value, magnitude * 1.2);
}

/** Estimates the width of the vertical value axis with its name. */
function estimateValueAxisWidth(plot: Plot, measure: Measure): number {
  const [minValue, maxValue] = getMinMax([0, ...plot.marks.map(({ y }) => y)]);
  const magnitude = Math.max(maxValue, -minValue);
  const samples = plot.hasDurationValues
    ? ["00h 00m"]
    : [minValue, maxValue].map((value) => formatYTick(plot, Number(value.toPrecision(2)), magnitude));
  return Math.max(24, measureWidest(samples, measure)) + (plot.yName ? 30 : 10);
}

/** Labels categories that are not periods: all of them, wrapped or rotated, if there is room, and else every nth. */
function layOutCategories(categories: string[], spacing: number, measure: Measure): Omit<Layout, "horizontal"> {
  const widest = measureWidest(categories, measure);
  const widestWord = measureWidest(categories.join(" ").split(" "), measure);
  // Rotation would truncate long labels too, so those are wrapped even where that splits a word.
  const minWrapWidth = Math.min(widestWord, widest > maxLabelWidth ? 52 : 72);
  if (spacing - labelGap >= minWrapWidth) {
    return { ticks: fitLabels(categories, spacing - labelGap, 3, measure) };
  }
  if (spacing >= 18 && widest > 32) return { ticks: fitLabels(categories, maxLabelWidth, 1, measure), rotated: true };
  const labelWidth = Math.min(widest, maxLabelWidth);
  // The labels at the ends extend past the axis, which ECharts shortens to make room for them.
  const reducedSpacing = Math.max(spacing / 2, spacing - labelWidth / 2 / categories.length);
  const step = Math.ceil((labelWidth + 2 * labelGap) / reducedSpacing);
  const labelled = categories.filter((_, index) => index % step === 0);
  const fitted = fitLabels(labelled, maxLabelWidth, 2, measure);
  return { ticks: categories.map((_, index) => fitted[index / step] ?? "") };
}

/** Chooses the orientation and the category labels of `plot` at `width` pixels. */
export function layOutAxes(plot: Plot, theme: Theme, width: number): Layout {
  const { type, shape, categories, heatmapRows, periodGrain, binEdges } = plot;
  if (!categories?.length || shape === "pie" || !width) return { horizontal: type === "horizontal_bar" };
  const measure = (text: string) => measureTextWidth(text, `${fontSize}px ${theme.font}`);
  const fitRows = (labels: string[], maxLines: number) =>
    fitLabels(labels, Math.min(260, width * 0.38), maxLines, measure);

  const rowLabels =
    heatmapRows &&
    fitRows(heatmapRows, heatmapRows.length * wrappedRowHeight + bottomAxisHeight > maxHeatmapHeight ? 1 : 2);
  const leftWidth = rowLabels ? measureWidest(rowLabels, measure) + 10 : estimateValueAxisWidth(plot, measure);
  const spacing = Math.max(40, width - leftWidth - 14) / categories.length;

  // Bars become horizontal if their labels do not fit side by side. Periods and bins get fewer labels instead.
  const canTranspose = shape === "bar" && type !== "histogram" && !plot.isSequence;
  if (type === "horizontal_bar" || (canTranspose && measureWidest(categories, measure) + labelGap > spacing)) {
    const step = periodGrain ? Math.ceil(categories.length / maxPeriodRows) : 1;
    const labels = fitRows(categories, step > 1 ? 1 : 2);
    return { horizontal: true, rowLabels: labels.map((label, index) => (index % step ? "" : label)) };
  }
  const vertical = { horizontal: false, rowLabels };
  if (periodGrain) return { ...vertical, ticks: getPeriodTicks(categories, periodGrain, spacing, measure) };
  if (binEdges) {
    const magnitude = Math.max(...binEdges.map(Math.abs));
    return {
      ...vertical,
      ticks: getEdgeTicks(binEdges, (edge) => formatXTick(plot, edge, magnitude), spacing, measure),
    };
  }
  return { ...vertical, ...layOutCategories(categories, spacing, measure) };
}

/** Returns the height of `plot`. Labelled rows need all of theirs; any other plot shrinks towards `maxHeight`. */
export function getPlotHeight(plot: Plot, layout: Layout, width: number, maxHeight = Infinity): number {
  const { horizontal, rowLabels = [], rotated } = layout;
  const limit = (height: number) => Math.min(height, Math.max(160, maxHeight));
  const minRowHeight = rowLabels.some((label) => label.includes("\n")) ? wrappedRowHeight : 0;
  const rotatedHeight = rotated ? maxLabelWidth / 2 : 0;
  if (plot.heatmapRows) {
    const height = plot.heatmapRows.length * Math.max(22, minRowHeight) + bottomAxisHeight;
    return Math.min(maxHeatmapHeight, Math.max(200, height)) + rotatedHeight;
  }
  if (plot.shape === "pie") return limit(width < 480 ? 200 : 260);
  if (!horizontal || !plot.categories) return limit(width < 480 ? 240 : 300) + rotatedHeight;
  const rowCount = Math.min(plot.categories.length, plot.periodGrain ? maxPeriodRows : Infinity);
  return rowCount * Math.max(26, minRowHeight, plot.stacked ? 0 : plot.series.length * 8 + 10) + bottomAxisHeight;
}
