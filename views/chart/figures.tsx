import type { Plot } from "./marks.ts";

/** Shows the one value of each series in large type, without rounding. */
export function Figures({ plot }: { plot: Plot }) {
  return (
    <dl class="figures">
      {plot.series.map(({ index, label, points }) => {
        const text = points[0] ? plot.formatY(points[0]) : "NULL";
        return (
          <div key={index}>
            <dt class="soft">{label}</dt>
            <dd class={text.length > 14 ? "long" : ""}>{text}</dd>
          </div>
        );
      })}
    </dl>
  );
}
