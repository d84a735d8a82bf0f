// The parts of ECharts that the card uses. The legend, the tooltip and zooming are the card's own.

import { BarChart, HeatmapChart, LineChart, PieChart, ScatterChart } from "echarts/charts";
import { GridSimpleComponent } from "echarts/components";
import { type ECharts, init, registerPostUpdate, setPlatformAPI, use } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { layOutAxes } from "./layout.ts";
import type { Plot } from "./marks.ts";
import { measureTextWidth } from "./measure.ts";
import { styleOption } from "./style.ts";
import { readTheme } from "./theme.ts";

use([LineChart, BarChart, ScatterChart, PieChart, HeatmapChart, GridSimpleComponent, CanvasRenderer]);

setPlatformAPI({
  measureText(text, font = "12px sans-serif") {
    // ECharts takes this character's width for a line's height. It is one em, and measuring it loads a Chinese font.
    if (text === "国") return { width: Number(font.match(/([\d.]+)px/)?.[1]) };
    return { width: measureTextWidth(text, font) };
  },
});

// ECharts 6.1 makes heatmap cells incremental despite `progressive: 0`. That moves them to a canvas of their own, and
// paints a cell's hatching twice.
registerPostUpdate((_, api) => {
  api.getZr().storage.traverse((element) => {
    if ("incremental" in element) element.incremental = 0;
  });
});

let sharedEngine: ECharts | undefined;

/** Moves the shared ECharts instance into `element`. It is reused, as creating one and its canvas is slow. */
export function attachEngine(element: HTMLElement, width: number, height: number): ECharts {
  sharedEngine ??= init(document.createElement("div"), null, { width, height });
  element.append(sharedEngine.getDom());
  return sharedEngine;
}

/** Draws a plot outside the page. The caller disposes of the result. */
export function drawOffscreen(plot: Plot, width: number, height: number): ECharts {
  const engine = init(document.createElement("div"), null, { width, height });
  const theme = readTheme();
  engine.setOption(styleOption(plot, theme, layOutAxes(plot, theme, width), width));
  return engine;
}
