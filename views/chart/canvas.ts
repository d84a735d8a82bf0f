// Keeps a plot drawn in an element, and converts between its marks and pixels.

import type { ECharts } from "echarts/core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { host } from "../shared/host.ts";
import { attachEngine } from "./engine.ts";
import { getPlotHeight, layOutAxes } from "./layout.ts";
import { findNearestMark, type Mark, type Plot } from "./marks.ts";
import { pieRadii, styleOption } from "./style.ts";
import type { Theme } from "./theme.ts";

export type Point = [left: number, top: number];
type MarkPosition = [...Point, baseTop: number];

/** The approximate height of the title, the legend and the toolbar, which must fit in the frame too. */
const chromeHeight = 190;

export function useCanvas(plot: Plot, theme: Theme, selectedMark?: Mark) {
  const ref = useRef<HTMLDivElement>(null);
  const engine = useRef<ECharts>(undefined);
  const hoveredShape = useRef<{ seriesName?: string; dataIndex: number }>(undefined);
  const positionCache = useRef(new Map<Mark, MarkPosition>());
  const [{ width, height, horizontal }, setGeometry] = useState({ width: 0, height: 0, horizontal: false });
  const maxHeight = host.room - chromeHeight;
  const hasFilledMarks = plot.shape !== "line" && plot.shape !== "scatter";
  const outlined = hasFilledMarks ? selectedMark : undefined;

  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    let lastSize = "";
    function draw() {
      const width = element.clientWidth;
      const layout = layOutAxes(plot, theme, width);
      (element.parentElement as HTMLElement).style.minHeight = `${getPlotHeight(plot, layout, width, maxHeight)}px`;
      const height = element.clientHeight;
      if (!width || lastSize === `${width} ${height}`) return;
      lastSize = `${width} ${height}`;
      if (!engine.current) {
        engine.current = attachEngine(element, width, height);
        engine.current.on("mousemove", (event) => {
          hoveredShape.current = event;
        });
        engine.current.on("mouseout", () => {
          hoveredShape.current = undefined;
        });
      }
      if (engine.current.getWidth() !== width || engine.current.getHeight() !== height) {
        engine.current.resize({ width, height });
      }
      engine.current.setOption(styleOption(plot, theme, layout, width, outlined), true);
      positionCache.current.clear();
      setGeometry({ width, height, horizontal: layout.horizontal });
    }
    draw();
    let frame = 0; // drawing changes the size, which inside the callback is a ResizeObserver loop
    const observer = new ResizeObserver(() => {
      frame = requestAnimationFrame(draw);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
    };
  }, [plot, theme, outlined, maxHeight]);
  useLayoutEffect(() => () => void engine.current?.off("mousemove").off("mouseout"), []);

  function toPixel({ x, y, base }: Pick<Mark, "x" | "y" | "base">): Point {
    if (plot.shape === "pie") {
      const angle = (Math.PI * (base + y)) / (plot.marks.at(-1)?.y || 1);
      const radius = (Math.min(width, height) * (pieRadii[0] + pieRadii[1])) / 4;
      return [width / 2 + radius * Math.sin(angle), height / 2 - radius * Math.cos(angle)];
    }
    return (engine.current?.convertToPixel({ gridIndex: 0 }, horizontal ? [y, x] : [x, y]) ?? [0, 0]) as Point;
  }

  /** Returns a mark's pixel position and that of its base. It is cached, as each pointer move reads every mark's. */
  function getMarkPosition(mark: Mark): MarkPosition {
    let position = positionCache.current.get(mark);
    if (!position) {
      const [left, top] = toPixel(mark);
      position = [left, top, plot.stacked ? toPixel({ ...mark, y: mark.base })[1] : top];
      positionCache.current.set(mark, position);
    }
    return position;
  }

  function getPointerPosition(event: MouseEvent): Point {
    const box = (ref.current as HTMLElement).getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /** Returns the mark under the pointer, or else the nearest: by x first, except in a scatter plot. */
  function findMarkAt(event: MouseEvent): Mark | undefined {
    const hit =
      hasFilledMarks &&
      hoveredShape.current &&
      plot.series[Number(hoveredShape.current.seriesName)]?.points[hoveredShape.current.dataIndex];
    if (hit && hit.yText !== null) return hit;
    if (plot.shape === "pie" || plot.shape === "heatmap") return undefined;
    const [left, top] = getPointerPosition(event);
    const [xWeight, yWeight] = plot.shape === "scatter" ? [1, 1] : horizontal ? [0.001, 1] : [1, 0.001];
    // On a downsampled line, a spike within a few pixels of the pointer counts as being at its x.
    const tolerance = plot.marks.length / plot.series.length > width / 2 ? 4 : 0;
    return findNearestMark(plot.marks, (mark) => {
      const [x, y, baseTop] = getMarkPosition(mark);
      const yDistance = Math.max(0, Math.min(y, baseTop) - top, top - Math.max(y, baseTop));
      return Math.hypot(Math.max(0, Math.abs(x - left) - tolerance) * xWeight, yDistance * yWeight);
    });
  }

  /** Returns the x at `left` pixels. On a category axis it is an index, which may be out of bounds. */
  function getXAt(left: number): number {
    return Number(engine.current?.convertFromPixel({ gridIndex: 0 }, [left, 0])[0]);
  }

  return { ref, width, height, horizontal, hasFilledMarks, toPixel, getPointerPosition, findMarkAt, getXAt };
}
