import { useMemo, useRef, useState } from "preact/hooks";
import { host } from "../shared/host.ts";
import { type Point, useCanvas } from "./canvas.ts";
import { Legend } from "./legend.tsx";
import { findNextMark, type Mark, type Plot } from "./marks.ts";
import type { Session } from "./session.ts";
import { createColorScale, readTheme } from "./theme.ts";
import { Tooltip } from "./tooltip.tsx";
import { humanize } from "./values.ts";
import { scaleRange, selectRange } from "./zoom.ts";

/** Draws a plot with its legend, and handles pointer and keyboard input. */
export function PlotView({ session, plot }: { session: Session; plot: Plot }) {
  const { chart, select, adjust } = session;
  const { theme: hostTheme, styles } = host.context;
  const theme = useMemo(readTheme, [hostTheme, styles]);
  const getColor = useMemo(() => createColorScale(plot, theme), [plot, theme]);
  const { series = 0, index } = chart.selection ?? {};
  const selectedMark = index === undefined ? undefined : plot.series[series]?.points[index];
  const canvas = useCanvas(plot, theme, selectedMark);
  const [focusedMark, setFocusedMark] = useState<Mark>();
  const active = focusedMark && plot.marks.includes(focusedMark) ? focusedMark : undefined;
  const dragStart = useRef<number>(undefined);
  const [brush, setBrush] = useState<[number, number]>();
  const hasOrderedAxis = plot.axis !== "category" || (Boolean(plot.periodGrain) && plot.shape !== "pie");
  const zoomable = Boolean(chart.drawing.extent) && hasOrderedAxis && !canvas.horizontal;
  const toggleSelection = (mark?: Mark) =>
    select(mark && mark !== selectedMark ? { series: mark.series, index: mark.index } : {});

  function onPointerDown(event: PointerEvent) {
    // A touch drag must scroll the chat, so only a mouse zooms.
    if (zoomable && event.pointerType === "mouse" && event.button === 0)
      dragStart.current = canvas.getPointerPosition(event)[0];
  }

  function onPointerMove(event: PointerEvent) {
    const [start, left] = [dragStart.current, Math.max(0, Math.min(canvas.width, canvas.getPointerPosition(event)[0]))];
    const dragging = start !== undefined && event.buttons === 1 && Math.abs(left - start) > 6;
    if (dragging) (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    setBrush(dragging ? [Math.min(start, left), Math.max(start, left)] : undefined);
    setFocusedMark(dragging ? undefined : canvas.findMarkAt(event));
  }

  function onClick(event: MouseEvent) {
    if (brush) adjust(selectRange(chart, canvas.getXAt(brush[0]), canvas.getXAt(brush[1])));
    else toggleSelection(canvas.findMarkAt(event));
    dragStart.current = undefined;
    setBrush(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = findNextMark(plot, active, key, canvas.horizontal);
    if (next) setFocusedMark(next);
    else if (key === "Enter" || key === " ") toggleSelection(active);
    else if (zoomable && (key === "+" || key === "=")) adjust(scaleRange(chart, 1 / 4, active?.x));
    else if (zoomable && key === "-") adjust(scaleRange(chart, 4));
    else if (key === "Escape" && (active || selectedMark)) {
      setFocusedMark(undefined);
      if (selectedMark) toggleSelection();
    } else return;
    event.preventDefault();
  }

  const at = ([left, top]: Point) => ({ left: `${left}px`, top: `${top}px` });
  const renderDot = (mark: Mark, kind = "") => (
    <span key={mark.series} class={`dot ${kind}`} style={{ ...at(canvas.toPixel(mark)), background: getColor(mark) }} />
  );
  const sharesX = plot.shape === "line" || plot.shape === "bar";
  const marksAtX = active
    ? plot.marks.filter((m) => m === active || (sharesX && m.x === active.x && m.series !== active.series))
    : [];
  // Grouped bars are offset from their x, so they get no dot.
  const grouped = plot.shape === "bar" && !plot.stacked && plot.series.length > 1;
  const zoomHint = zoomable ? " Plus and minus zoom." : "";
  const keyboardHint = `Arrow keys move between marks, and Enter selects one.${zoomHint}`;

  return (
    <figure class={`plot-view ${plot.shape}`} aria-busy={session.busy}>
      <Legend session={session} plot={plot} theme={theme} />
      <div
        class={zoomable ? "plot zoomable" : "plot"}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys move between its marks.
        tabIndex={0}
        aria-label={`${chart.title}: ${humanize(plot.type)} chart. ${keyboardHint}`}
        aria-describedby="summary"
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setFocusedMark(undefined)}
        onBlur={() => setFocusedMark(undefined)}
        onClick={onClick}
        onKeyDown={onKeyDown}
      >
        <div ref={canvas.ref} class="canvas" aria-hidden="true" />
        {plot.marks.length === 0 && <p class="no-marks soft">Nothing to draw here.</p>}
        {brush && <div class="brush" style={{ left: `${brush[0]}px`, width: `${brush[1] - brush[0]}px` }} />}
        {active && !grouped && (canvas.hasFilledMarks ? [active] : marksAtX).map((mark) => renderDot(mark))}
        {selectedMark &&
          !canvas.hasFilledMarks &&
          canvas.width > 0 &&
          plot.marks.includes(selectedMark) &&
          renderDot(selectedMark, "selected")}
        <div role="status">
          {active && (
            <Tooltip
              {...{ chart, plot, active, getColor }}
              marks={marksAtX}
              at={canvas.toPixel(active)}
              plotSize={canvas}
            />
          )}
        </div>
      </div>
      <figcaption id="summary" class="unseen">
        {chart.summary.join(" ")}
      </figcaption>
    </figure>
  );
}
