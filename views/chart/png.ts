// Renders a chart as a PNG image with its title, legend and notes.

import { formatTime } from "../shared/format.ts";
import { drawOffscreen } from "./engine.ts";
import { getPlotHeight, layOutAxes } from "./layout.ts";
import type { Plot } from "./marks.ts";
import { listLegendEntries, readTheme } from "./theme.ts";
import type { Chart } from "./tools.gen.ts";
import { describeRange } from "./zoom.ts";

const [width, margin, lineHeight, scale] = [912, 24, 20, 2];

/** Returns the file in base64. */
export function drawPng(chart: Chart, plot: Plot): string {
  const theme = readTheme();
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const drawCalls: (() => void)[] = []; // deferred until the height is known, as resizing a canvas clears it
  let [left, top] = [0, 0];

  function addText(text: string, color: string, font = "13px") {
    context.font = `${font} ${theme.font}`;
    const length = Math.min(width, context.measureText(text).width);
    if (left + length > width) startLine();
    const at = [left, top + 14] as const;
    drawCalls.push(() =>
      Object.assign(context, { font: `${font} ${theme.font}`, fillStyle: color }).fillText(text, ...at, width),
    );
    left += length;
  }
  function startLine(gap = 0) {
    [left, top] = [0, top + lineHeight + gap];
  }
  function addParagraph(text: string, color: string, font?: string) {
    for (const word of text.split(/\s+/)) addText(`${word} `, color, font);
    startLine(2);
  }

  addParagraph(chart.title, theme.text, "600 18px");
  const timestamp = chart.live ? `Live, saved ${formatTime(Date.now())}` : `As of ${formatTime(chart.ran_at)}`;
  const subtitleParts = [timestamp, `time zone ${chart.time_zone}`, (chart.from || chart.to) && describeRange(chart)];
  addParagraph(subtitleParts.filter(Boolean).join(" · "), theme["text-soft"]);
  top += 8;
  for (const { label, color, share, series } of listLegendEntries(plot, theme)) {
    const text = [label, share, series?.hidden && "(hidden)"].filter(Boolean).join(" ");
    if (left > 0 && left + context.measureText(`● ${text}`).width > width) startLine();
    addText(series?.hidden ? "○ " : "● ", color);
    addText(text, theme.text);
    left += 16;
  }
  startLine(8);

  const [plotTop, height] = [top, Math.max(420, getPlotHeight(plot, layOutAxes(plot, theme, width), width))];
  const engine = drawOffscreen(plot, width, height);
  const image = engine.renderToCanvas({ pixelRatio: scale });
  engine.dispose();
  top += height + 12;
  for (const note of chart.notes) addParagraph(note, theme["text-soft"]);

  canvas.width = (width + 2 * margin) * scale;
  canvas.height = (top + 2 * margin) * scale;
  // A host's background may be transparent.
  for (const fillStyle of [theme.paper, theme.bg])
    Object.assign(context, { fillStyle }).fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, scale, margin * scale, margin * scale);
  context.drawImage(image, 0, plotTop, width, height);
  for (const drawCall of drawCalls) drawCall();
  return canvas.toDataURL("image/png").replace(/^.*,/, "");
}
