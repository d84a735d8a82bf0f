// The theme's colors, and their mapping to marks and legend entries.

import { color } from "echarts/core";
import { formatDurationTick, roundDuration } from "./duration.ts";
import { formatShare, getMinMax, type Mark, type Plot } from "./marks.ts";
import { formatTick } from "./values.ts";

const roles = ["bg", "text", "text-soft", "line", "line-strong", "paper", "heat-low", "heat-high"] as const;

export type Theme = Record<(typeof roles)[number] | "font", string> & { series: string[] };

/** Resolves the CSS variables through a temporary element, since a canvas cannot use them. */
export function readTheme(): Theme {
  const probe = document.createElement("div");
  // All elements are added before any is read, so that styles are computed once.
  const resolveColor = (name: string) => {
    const swatch = probe.appendChild(document.createElement("span"));
    swatch.style.color = `var(--${name})`;
    return getComputedStyle(swatch);
  };
  const roleStyles = roles.map((role) => [role, resolveColor(role)] as const);
  const series = Array.from({ length: 8 }, (_, i) => resolveColor(`series-${i}`));
  document.body.append(probe);
  const theme = {
    ...Object.fromEntries(roleStyles.map(([role, { color }]) => [role, color])),
    font: getComputedStyle(probe).fontFamily,
    series: series.map(({ color }) => color),
  };
  probe.remove();
  return theme as Theme;
}

/** Returns an opaque, paler color for overlapping marks. A `strength` of 1 returns `full`. */
export function blendWithPaper(theme: Theme, full: string, strength: number): string {
  return color.lerp(strength, [theme.paper, full]);
}

/** Returns a sequential color scale, or a diverging one if the values have both signs. */
function createHeatScale(plot: Plot, theme: Theme) {
  const [minValue, maxValue] = getMinMax(plot.marks.map(({ value }) => value));
  const magnitude = Math.max(-minValue, maxValue);
  const diverges = minValue < 0 && maxValue > 0;
  const [low, high] = diverges ? [-magnitude, magnitude] : [minValue, maxValue];
  const stops = diverges
    ? [theme.series[5] as string, blendWithPaper(theme, theme.series[7] as string, 0.15), theme["heat-high"]]
    : [theme["heat-low"], theme["heat-high"]];
  return { low, high, getColor: (value: number) => color.lerp(high > low ? (value - low) / (high - low) : 1, stops) };
}

/** Returns the function that gives each of a plot's marks its colour. */
export function createColorScale(plot: Plot, theme: Theme): (mark: Mark) => string {
  if (plot.shape !== "heatmap")
    return (mark) => theme.series[plot.shape === "pie" ? mark.index : mark.series] as string;
  const { getColor } = createHeatScale(plot, theme);
  return (mark) => getColor(mark.value);
}

export type LegendEntry = { label: string; color: string; share?: string; series?: Plot["series"][number] };

export function listLegendEntries(plot: Plot, theme: Theme): LegendEntry[] {
  if (plot.shape === "pie") {
    const getColor = createColorScale(plot, theme);
    return plot.marks.map((mark) => ({
      label: plot.formatXLabel(mark.xText),
      color: getColor(mark),
      share: formatShare(plot, mark),
    }));
  }
  if (plot.shape === "heatmap") {
    const { low, high, getColor } = createHeatScale(plot, theme);
    const values =
      high > low ? [0, 1, 2, 3, 4].map((i) => low + ((high - low) * i) / 4) : plot.marks.length ? [low] : [];
    const magnitude = Math.max(high, -low);
    const format = (value: number) =>
      plot.hasDurationValues ? formatDurationTick(roundDuration(value, magnitude)) : formatTick(value, magnitude, 3);
    return values.map((value) => ({ label: format(value), color: getColor(value) }));
  }
  return plot.series.map((series) => ({ label: series.label, color: theme.series[series.index] as string, series }));
}
