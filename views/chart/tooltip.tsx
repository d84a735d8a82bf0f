import type { Point } from "./canvas.ts";
import { Swatch } from "./legend.tsx";
import { formatShare, type Mark, type Plot } from "./marks.ts";
import type { Chart } from "./tools.gen.ts";
import { humanize } from "./values.ts";

type Props = {
  chart: Chart;
  plot: Plot;
  active: Mark;
  /** The active mark and those at the same x. */
  marks: Mark[];
  getColor(mark: Mark): string;
  at: Point;
  plotSize: { width: number; height: number };
};

/** Shows exact values inside the plot, on the wider side of the active mark. */
export function Tooltip({ chart, plot, active, marks, getColor, at: [x, y], plotSize: { width, height } }: Props) {
  const availableWidth = Math.max(x, width - x) - 12;
  const maxWidth = Math.min(width, 320, Math.max(availableWidth, 220));
  const offset = `${Math.min(width - availableWidth, width - maxWidth)}px`;
  const style = {
    [x > width / 2 ? "right" : "left"]: offset,
    maxWidth: `${maxWidth}px`,
    // If it does not fit beside the mark, it moves to the farther edge so that the mark stays visible.
    ...(availableWidth < maxWidth
      ? { [y > height / 2 ? "top" : "bottom"]: 0 }
      : { top: `${y}px`, transform: `translateY(${(-100 * y) / height}%)` }),
  };
  const partialReason = plot.partialReasons.get(active.xText);
  const heading = [
    plot.shape === "scatter" && `${humanize(plot.xColumn.name)} `,
    plot.formatXLabel(active.xText),
    plot.heatmapRows && ` · ${plot.heatmapRows[active.y]}`,
    plot.shape === "pie" && ` · ${formatShare(plot, active)}`,
    partialReason && ` (${partialReason})`,
  ];
  return (
    <div class="tooltip small" style={style}>
      <b>{heading}</b>
      {marks.map((mark) => (
        <p key={mark.series} class={mark === active ? "" : "soft"}>
          <Swatch color={getColor(mark)} />
          <span class="grow">{plot.series[mark.series]?.label}</span> <b>{plot.formatY(mark)}</b>
        </p>
      ))}
      {chart.size && active.sizeText !== undefined && (
        <p>
          <span class="grow">{humanize(chart.size)}</span> <b>{plot.formatSize(active)}</b>
        </p>
      )}
    </div>
  );
}
