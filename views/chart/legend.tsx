import type { Plot } from "./marks.ts";
import type { Session } from "./session.ts";
import { listLegendEntries, type Theme } from "./theme.ts";
import { humanize } from "./values.ts";

export function Swatch({ color }: { color: string }) {
  return <span class="swatch" style={{ color }} />;
}

/** Labels the colors. Pressing a series' entry toggles its visibility. */
export function Legend({ session: { chart, hide }, plot, theme }: { session: Session; plot: Plot; theme: Theme }) {
  const entries = listLegendEntries(plot, theme);
  const hasEntries = entries.length > 1 || chart.series || plot.shape === "pie";
  if (!hasEntries && !chart.size) return null;
  return (
    <ul class="legend small" aria-label="Legend">
      {plot.heatmapRows && <li class="soft">{plot.series[0]?.label}</li>}
      {(hasEntries ? entries : []).map(({ label, color, share, series }, i) => {
        const entry = (
          <>
            <Swatch color={color} />
            <span class="label">{label}</span>
            {share && <span class="soft share">{share}</span>}
          </>
        );
        return (
          <li key={i}>
            {series && entries.length > 1 ? (
              <button
                type="button"
                class="text-button"
                aria-pressed={!series.hidden}
                onClick={() => hide(series.name, !series.hidden)}
              >
                {entry}
              </button>
            ) : (
              entry
            )}
          </li>
        );
      })}
      {chart.size && plot.shape === "scatter" && <li class="soft">Size: {humanize(chart.size)}</li>}
    </ul>
  );
}
