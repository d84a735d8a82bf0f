// Turns a plot into ECharts' option, adding what only the view knows: the theme, the locale and the width.

import { color as colors, type EChartsCoreOption } from "echarts/core";
import { styleAxes } from "./axes.ts";
import type { Layout } from "./layout.ts";
import { getMinMax, type Mark, type Plot, type Series } from "./marks.ts";
import { blendWithPaper, createColorScale, type Theme } from "./theme.ts";

/** A pie's inner and outer radius, as fractions of the largest that fits. */
export const pieRadii = [0.58, 0.96] as const;

type StyleContext = { plot: Plot; theme: Theme; width: number; horizontal: boolean; selectedMark?: Mark };

/**
 * A stack is drawn as marks that each reach from zero to their own top, the lowest in front. ECharts' own stacking
 * goes by index, not by x, and would not tell the pointer where a mark ends.
 */
function styleStacking({ plot }: StyleContext, { index }: Series) {
  return plot.stacked ? { z: 10 - index } : {};
}

function styleSelection({ theme, selectedMark }: StyleContext, mark: Mark) {
  return mark === selectedMark ? { borderColor: theme.text, borderWidth: 2 } : {};
}

function isPartial({ plot }: StyleContext, mark: Pick<Mark, "xText">): boolean {
  return plot.partialReasons.has(mark.xText);
}

/** A point of a line. `y` is NaN at a break. */
type Vertex = Pick<Mark, "x" | "y" | "xText">;

/** Returns `points` with a break after each one whose next period has no datum. */
function insertBreaks(points: Mark[]): Vertex[] {
  return points.flatMap((point, index): Vertex[] => {
    const precedesGap = (points[index + 1]?.x ?? point.x) > point.x + 1;
    return precedesGap ? [point, { x: point.x + 1, y: Number.NaN, xText: "" }] : [point];
  });
}

/** ECharts copies and inspects each item of an ordinary array, but takes a typed one as it is. */
function toTypedData(points: Vertex[]) {
  const data = new Float64Array(2 * points.length);
  points.forEach(({ x, y }, index) => {
    data[2 * index] = x;
    data[2 * index + 1] = y;
  });
  return { data, dimensions: ["x", "y"] };
}

/** The style of a partial period's point. ECharts' own "emptyCircle" is white inside in a dark theme too. */
function styleHollowPoint({ theme }: StyleContext, { index }: Series) {
  return { color: theme.paper, borderColor: theme.series[index], borderWidth: 2, opacity: 1 };
}

function styleLine(context: StyleContext, series: Series) {
  const { plot, theme } = context;
  const points = plot.periodGrain ? insertBreaks(series.points) : series.points;
  const color = theme.series[series.index] as string;
  const hasDots = plot.series.every(({ points }) => points.length <= 40);
  const hasValue = (index: number) => !Number.isNaN(points[index]?.y ?? Number.NaN);
  const getSymbol = (point: Vertex, index: number) => {
    if (isPartial(context, point))
      return { symbol: "circle", symbolSize: 8, itemStyle: styleHollowPoint(context, series) };
    // A point between two breaks has no line to show it.
    return hasValue(index - 1) || hasValue(index + 1) ? undefined : { symbol: "circle" };
  };
  const toItem = (point: Vertex, index: number) => {
    const [value, symbol] = [[point.x, point.y], getSymbol(point, index)];
    return symbol ? { value, ...symbol } : value;
  };
  const showSymbol = hasDots || points.some(getSymbol);
  const areaStyle = plot.stacked ? { color: blendWithPaper(theme, color, 0.55), opacity: 1 } : { opacity: 0.18 };
  return {
    ...styleStacking(context, series),
    ...(plot.type === "area" && { areaStyle }),
    ...(showSymbol ? { data: points.map(toItem) } : toTypedData(points)),
    showSymbol,
    symbol: hasDots ? "circle" : "none",
    symbolSize: 5,
    showAllSymbol: true,
    lineStyle: { width: points.length > 400 ? 1.25 : 2, join: "round" },
  };
}

function styleBar(context: StyleContext, series: Series) {
  const { plot, theme, horizontal } = context;
  const partialStyle = { color: blendWithPaper(theme, theme.series[series.index] as string, 0.45) };
  return {
    ...styleStacking(context, series),
    data: series.points.map((mark) => ({
      value: horizontal ? [mark.y, mark.x] : [mark.x, mark.y],
      itemStyle: { ...(isPartial(context, mark) && partialStyle), ...styleSelection(context, mark) },
    })),
    barGap: plot.stacked ? "-100%" : "8%",
    ...(plot.type === "histogram" ? { barCategoryGap: "6%" } : { barCategoryGap: "28%", barMaxWidth: 56 }),
    itemStyle: { borderRadius: plot.stacked ? 0 : 2 },
  };
}

/** A point's area, not its width, is proportional to its size. */
function styleScatter(context: StyleContext, series: Series) {
  const { plot, width } = context;
  const getSize = (mark: Mark) => Math.max(0, Number(mark.sizeText) || 0);
  const [, largest] = getMinMax(plot.marks.map(getSize));
  const isDense = plot.marks.length > 1000;
  const getSymbolSize = (mark: Mark) =>
    Math.max(4, Math.min(isDense ? 20 : 44, width / 12) * Math.sqrt(getSize(mark) / largest));
  return {
    data: series.points.map((mark) => {
      const value = [mark.x, mark.y];
      const item = largest > 0 ? { value, symbolSize: getSymbolSize(mark) } : undefined;
      return isPartial(context, mark)
        ? { ...item, value, itemStyle: styleHollowPoint(context, series) }
        : (item ?? value);
    }),
    symbolSize: isDense ? 5 : 8,
    itemStyle: { opacity: largest > 0 || isDense ? 0.6 : 0.75 },
  };
}

/** Marks a partial period's cell or slice, on which a paler colour would read as another value or category. */
function createHatching(background: string) {
  const color = colors.lum(background, 0) > 0.55 ? "rgba(0, 0, 0, 0.3)" : "rgba(255, 255, 255, 0.55)";
  return { color, dashArrayX: [1, 0], dashArrayY: [2, 5], rotation: Math.PI / 4 };
}

/** Slices and cells each have a colour of their own, and a gap around them. */
function styleTiles(context: StyleContext, { points }: Series, value: (mark: Mark) => unknown) {
  const getColor = createColorScale(context.plot, context.theme);
  return {
    data: points.map((mark) => ({
      value: value(mark),
      itemStyle: {
        color: mark.yText === null ? "transparent" : getColor(mark),
        ...(mark.yText !== null && isPartial(context, mark) && { decal: createHatching(getColor(mark)) }),
        ...styleSelection(context, mark),
      },
    })),
    label: { show: false },
    itemStyle: { borderColor: context.theme.bg, borderWidth: points.length > 600 ? 0 : 1.5, borderRadius: 2 },
  };
}

/** The function that styles each series type. The server's apps/chart/plot/chart_type.go maps chart types to these. */
const seriesStylers = {
  line: styleLine,
  bar: styleBar,
  scatter: styleScatter,
  heatmap: (context: StyleContext, series: Series) => styleTiles(context, series, ({ x, y, value }) => [x, y, value]),
  pie: (context: StyleContext, series: Series) => ({
    ...styleTiles(context, series, ({ value }) => value),
    radius: pieRadii.map((part) => `${part * 100}%`),
  }),
};

export function styleOption(
  plot: Plot,
  theme: Theme,
  layout: Layout,
  width: number,
  selectedMark?: Mark,
): EChartsCoreOption {
  const context = { plot, theme, width, selectedMark, horizontal: layout.horizontal };
  return {
    animation: false,
    useUTC: true,
    ...(plot.shape !== "pie" && styleAxes(plot, theme, layout, width)),
    series: plot.series
      .filter(({ hidden }) => !hidden)
      .map((series) => ({
        type: plot.shape,
        name: String(series.index),
        color: theme.series[series.index],
        emphasis: { disabled: true },
        progressive: 0,
        ...seriesStylers[plot.shape as keyof typeof seriesStylers](context, series),
      })),
  };
}
